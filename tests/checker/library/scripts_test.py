"""Holds the checker to two oracles, on random scripts of calls to the thread library: see scripts.cpp.

Natively: whatever a script does in an ordinary build, with delays, must be among the explored outcomes.
Unreduced: with its loops unrolled, so that no round is left out, it must have the same outcomes.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "scripts.cpp"
# The steps of a family meet on one object.
FAMILIES = ["LlS", "LlSMmB", "WwRrT", "Kk", "PPpG", "O", "A", "I", "UXY", "UXYH", "HY", "UXYCcEF"]
LOOPS = set("SBTUH")
AWAITS_THE_FIRST_THREAD = set("HCEF")
MOST_ROUNDS = 6
MOST_EXECUTIONS = 30_000

Script = list[str]


class Undecided(Exception):
    """The checker rightly or wrongly says inconclusive, which neither oracle can dispute."""


def draw_script(source: random.Random) -> Script:
    """It cannot deadlock: the first thread waits for nobody but at the barrier, and then ends all other waits."""
    letters = "".join(source.choices(FAMILIES, k=source.choice([1, 1, 2])))
    threads = source.choice([2, 2, 3])
    has_barrier = source.random() < 0.15
    never_waits = [letter for letter in letters if letter not in AWAITS_THE_FIRST_THREAD]
    script = []
    for thread in range(threads):
        before = source.choices(never_waits, k=source.randint(0, 1))
        after = source.choices(letters if thread else never_waits, k=source.randint(1, 4 - threads))
        script.append("".join(before) + "Z" * has_barrier + "".join(after))
    if set("".join(script)) & {*AWAITS_THE_FIRST_THREAD, "c"}:
        script[0] += "D"
    return script


@dataclass(frozen=True)
class Programs:
    fencepost: str
    checked: Path
    native: Path

    def build(self) -> None:
        subprocess.run([self.fencepost, "build", "-o", self.checked, SOURCE], check=True)
        subprocess.run(["g++", "-std=c++20", "-pthread", "-DNATIVE", "-o", self.native, SOURCE], check=True)

    def observed(self, script: Script) -> set[str]:
        output = subprocess.check_output([self.native, "0", *script], text=True, timeout=120)
        return set(output.splitlines())

    def explored(self, script: Script, rounds: int = 0) -> set[str]:
        """The outcomes, or a false alarm."""
        options = ["--json", "--jobs=1", f"--max-executions={MOST_EXECUTIONS}", "--built", str(self.checked)]
        command = [self.fencepost, "check", *options, "--", str(rounds), *script]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        if report["verdict"] == "verified":
            return {each["output"].rstrip("\n") for each in report["outcomes"] if "!" not in each["output"]}
        if report["verdict"] == "inconclusive":
            raise Undecided
        return {report["message"]}

    def disagreements(self, script: Script) -> Iterator[str]:
        explored = self.explored(script)
        if missed := self.observed(script) - explored:
            yield f"a native run gave {sorted(missed)}, and the checker only {sorted(explored)}"
        if not LOOPS & set("".join(script)):
            return
        for rounds in range(3, MOST_ROUNDS + 1):
            unrolled = self.explored(script, rounds)
            if not unrolled < explored:
                break
        if unrolled != explored:
            yield f"only unrolled: {sorted(unrolled - explored)}; only reduced: {sorted(explored - unrolled)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fencepost")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scripts", type=int, default=80, help="how many")
    arguments = parser.parse_args()
    source = random.Random(arguments.seed)
    failures = undecided = 0
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(arguments.fencepost, Path(scratch, "checked"), Path(scratch, "native"))
        programs.build()
        for _ in range(arguments.scripts):
            script = draw_script(source)
            try:
                for disagreement in programs.disagreements(script):
                    failures += 1
                    print(f"FAILED {' '.join(script)}: {disagreement}", flush=True)
            except Undecided:
                undecided += 1
    print(f"covered: {arguments.scripts - undecided} scripts; {undecided} more were inconclusive")
    return 1 if failures or undecided > arguments.scripts // 8 else 0


if __name__ == "__main__":
    sys.exit(main())
