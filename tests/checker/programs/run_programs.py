"""Checks programs whose right result is known, through the fencepost command.

A file in pairs/ names its fault on its first line, and is correct with -DFIXED. A file in cases/ holds many programs:
see cases.hpp. One in timed/ or structures/ is correct.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

SECONDS_ALLOWED = 60
# Programs on which a reduction that stops working would show: the most executions, blocked ones included.
MOST_RUNS = {"mutex": 113_400, "ticket_lock": 40_320, "linked_queue": 50_000, "ring_queue": 40_000}


@dataclass(frozen=True)
class Expectation:
    name: str
    allowed: list[str]
    arguments: list[str]


def expectations(command: str, source: Path, scratch: Path, flags: list[str]) -> Iterator[Expectation]:
    text = source.read_text()
    if first_line := re.match(r"// expect: (.+)", text):
        yield Expectation(source.stem, first_line[1].split("|"), [str(source), "--", *flags])
        yield Expectation(f"{source.stem} -DFIXED", ["verified"], [str(source), "--", "-DFIXED", *flags])
        return
    if source.parent.name in ("timed", "structures"):
        yield Expectation(source.stem, ["verified"], [str(source), "--", *flags])
        return
    program = str(scratch / source.stem)
    subprocess.run([command, "build", "-o", program, str(source), "--", *flags], check=True)
    for name, allowed in re.findall(r'^CASE\((\w+),\s+"(.+?)"\)', text, re.MULTILINE):
        yield Expectation(name, allowed.split("|"), ["--built", program, "--", name])


def is_allowed(result: str, message: str, allowed: list[str]) -> bool:
    """An inconclusive result must be for the right reason, or a crash of the runtime would pass for one."""
    if result != "inconclusive":
        return result in allowed
    causes = [each.removeprefix("inconclusive: ") for each in allowed if each.startswith("inconclusive: ")]
    return any(cause in message for cause in causes)


def compiles(compiler: str, source: Path, flags: list[str]) -> bool:
    return subprocess.run([compiler, "-fsyntax-only", *flags, "-DFIXED", source], capture_output=True).returncode == 0


def meets(command: str, expectation: Expectation) -> bool:
    options = ["check", "--json", "--jobs", "1", "--time-limit", str(SECONDS_ALLOWED)]
    run = subprocess.run([command, *options, *expectation.arguments], capture_output=True, text=True, check=False)
    if not run.stdout:
        print(f"FAILED {expectation.name}: {run.stderr}")
        return False
    report = json.loads(run.stdout)
    result = report["kind"] if report["verdict"] == "violation" else report["verdict"]
    seconds = report["seconds"]["explore"]
    passed = is_allowed(result, report["message"], expectation.allowed)
    passed = passed and report["executions"] + report["blocked"] <= MOST_RUNS.get(expectation.name, math.inf)
    counts = f"{report['executions']} executions, {report['blocked']} blocked, {seconds:.2f} s"
    summary = f"{expectation.name}: {result} ({counts})"
    print(f"ok {summary}" if passed else f"FAILED {summary} {report['message']}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fencepost")
    parser.add_argument("compiler")
    parser.add_argument("--flag", action="append", default=[], help="for the compiler")
    parser.add_argument("--where-it-compiles", action="store_true", help="skip C, and C++ that needs a later standard")
    parser.add_argument("--instead", action="append", default=[], metavar="CASE=RESULT", help="with this library")
    parser.add_argument("sources", nargs="+", type=Path)
    arguments = parser.parse_intermixed_args()
    os.environ["CXX"] = arguments.compiler
    os.environ["CC"] = re.sub(r"g\+\+$", "gcc", arguments.compiler.replace("clang++", "clang"))
    sources = arguments.sources
    if arguments.where_it_compiles:
        sources = [
            each for each in sources if each.suffix != ".c" and compiles(arguments.compiler, each, arguments.flag)
        ]
    instead = {name: [result] for name, _, result in (each.partition("=") for each in arguments.instead)}
    with tempfile.TemporaryDirectory() as scratch:
        results = [
            meets(arguments.fencepost, replace(each, allowed=instead.get(each.name, each.allowed)))
            for source in sources
            for each in expectations(arguments.fencepost, source, Path(scratch), arguments.flag)
        ]
    toolchain = " ".join([Path(arguments.compiler).name, *arguments.flag])
    print(f"covered: {len(results)} programs with known results, for {toolchain}")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
