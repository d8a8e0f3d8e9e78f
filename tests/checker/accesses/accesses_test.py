"""Checks that the fencepost command sees every plain access that the source makes, and no other.

The programs come from generator.py. $CXX and $CC reach the command unchanged.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from generator import Case, generate, program

SECONDS_ALLOWED = 60


def result_of(fencepost: str, built: Path, case: Case) -> str:
    options = ["--json", "--jobs", "1", "--time-limit", str(SECONDS_ALLOWED)]
    command = [fencepost, "check", *options, "--built", str(built), "--", str(case.number)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if not run.stdout:
        return f"no report ({run.stderr.strip()})"
    report = json.loads(run.stdout)
    if report["verdict"] == "inconclusive":
        return f"inconclusive ({report.get('cause')})"
    return str(report["kind"] if report["verdict"] == "violation" else report["verdict"])


def count_failures(fencepost: str, source: Path, level: str, cases: list[Case]) -> int:
    source.write_text(program(cases))
    built = source.with_suffix("")
    flags = [f"-O{level}", "-w", f"-I{Path(__file__).resolve().parent}"]
    subprocess.run([fencepost, "build", "-o", str(built), str(source), "--", *flags], check=True)
    failures = 0
    for case in cases:
        result = result_of(fencepost, built, case)
        if result != case.expected:
            failures += 1
            print(f"FAILED case {case.number} of {source.name} at -O{level}: {result}, not {case.expected}")
            print(case.source, flush=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fencepost")
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--seeds", type=int, default=1, help="how many")
    parser.add_argument("--levels", default="02", help="of optimisation, a character each (default: %(default)s)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="check only one case in N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the programs there")
    arguments = parser.parse_args()
    checked: list[Case] = []
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(arguments.seed, arguments.seed + arguments.seeds):
            cases = generate(seed)[:: arguments.every]
            checked += cases
            for language in sorted({case.subject.language for case in cases}):
                source = folder / f"seed{seed}_{language}.{language}"
                its_cases = [case for case in cases if case.subject.language == language]
                for level in arguments.levels:
                    failures += count_failures(arguments.fencepost, source, level, its_cases)
    racy = sum(case.expected != "verified" for case in checked)
    operations = {case.subject.operation.name for case in checked}
    shapes = {case.subject.shape for case in checked}
    levels = ", ".join(f"-O{level}" for level in arguments.levels)
    print(
        f"covered: {len(checked)} generated programs, {racy} with a race, at {levels}: "
        f"{len(operations)} kinds of access to {len(shapes)} shapes of place"
    )
    if failures:
        print(f"{failures} checks failed")
    return 0 if checked and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
