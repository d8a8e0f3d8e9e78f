#!/usr/bin/python3
"""Searches collector.pml in full with SPIN, then plants each of its faults and expects the named property to fail.
Also checks that the diagram in the docs is the one that the table prints.

Usage: check.py PATH_OF_collector_table
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MODEL = Path(__file__).resolve().with_name("collector.pml")
DOCS = MODEL.parents[2] / "docs" / "collector.md"
COMPILE = ["gcc", "-O1", "-w", "-DMEMLIM=2000", "pan.c"]


@dataclass(frozen=True)
class Search:
    """What pan printed. Its exit status says nothing, and a search that was cut short also reports no errors."""

    text: str

    @property
    def errors(self) -> int:
        return int(self.field(r"errors: (\d+)"))

    @property
    def states(self) -> int:
        return int(float(self.field(r"(\S+) states, stored")))

    @property
    def complete(self) -> bool:
        return "Full statespace search" in self.text and not re.search(
            r"Search not completed|max search depth too small|out of memory|MEMLIM", self.text
        )

    def field(self, pattern: str) -> str:
        match = re.search(pattern, self.text)
        if match is None:
            sys.exit(f"pan's report has nothing like {pattern!r}:\n{self.text}")
        return match[1]

    def require(self, holds: bool, problem: str) -> None:
        if not holds:
            sys.exit(f"{self.text}\n{problem}")


def run(folder: Path, *command: str, fault: str = "0") -> str:
    environment = {**os.environ, "FAULT": fault}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def search(folder: Path, claim: str | None, fault: str = "0") -> Search:
    """With a claim, looks for a weakly fair cycle that breaks it; without, for a failed assertion."""
    program = ["./liveness", "-a", "-f", "-N", claim] if claim else ["./safety"]
    return Search(run(folder, *program, "-m100000", "-w22", fault=fault))


def prove(folder: Path, claim: str | None) -> Search:
    result = search(folder, claim)
    result.require(result.errors == 0, f"{claim or 'a safety property'} fails")
    result.require(result.complete, f"the search for {claim or 'safety'} was cut short")
    return result


def check(folder: Path, table_program: str) -> None:
    model = MODEL.read_text()
    shutil.copy(MODEL, folder)
    table = run(folder, table_program, "promela")
    (folder / "table.pml").write_text(table)
    run(folder, "spin", "-a", MODEL.name)
    run(folder, *COMPILE, "-DSAFETY", "-DNOCLAIM", "-o", "safety")
    run(folder, *COMPILE, "-DNFAIR=3", "-o", "liveness")

    claims = re.findall(r"^ltl (\w+)", model, re.MULTILINE)
    assertions = set(re.findall(r"^ +(?:.*[;>] )?check\((\w+),", model, re.MULTILINE))
    safety = prove(folder, None)
    for claim in claims:
        prove(folder, claim)
    safety.require(not re.search(r"table\.pml:.*\bstate ?=", safety.text), "the model never takes a row of the table")

    faults = re.findall(r"^#define (\w+) (\d+) +/\* breaks (\w+) \*/", model, re.MULTILINE)
    for name, number, broken in faults:
        result = search(folder, broken if broken in claims else None, number)
        expected = "acceptance cycle" if broken in claims else f"assertion violated ({broken}&&"
        result.require(result.errors > 0 and f"pan:1: {expected}" in result.text, f"{name} does not break {broken}")
    unshown = (assertions | set(claims)) - {broken for _, _, broken in faults}
    if unshown:
        sys.exit(f"no planted fault shows that these can fail: {', '.join(sorted(unshown))}")
    if run(folder, table_program, "mermaid") not in DOCS.read_text(encoding="utf-8"):
        sys.exit(f"the diagram in {DOCS} is out of date: replace it with the output of {table_program} mermaid")

    print(
        f"covered: {len(assertions)} safety and {len(claims)} liveness properties by full search of "
        f"{safety.states} states and all {table.count('-> state =')} transitions (2 mutators, 2 workers, a requester, "
        f"shutdown; weak fairness); {len(faults)} planted faults caught"
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder), os.path.abspath(sys.argv[1]))


if __name__ == "__main__":
    main()
