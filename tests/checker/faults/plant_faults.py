"""Plants each fault of faults.py in a scratch copy of the checker, and succeeds if the tests catch them all.

The copy is built once. An environment variable turns on one fault at a time, and with none the same tests must pass.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from faults import FAULTS, Fault

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parents[1]
RUNTIME = Path("models/checker/runtime")


def with_fault(text: str, fault: Fault) -> str:
    if text.count(fault.right) != 1:
        sys.exit(f"Error: {fault.name} does not apply: {fault.file} must hold `{fault.right}` once.")
    choice = f'(std::getenv("{fault.name}") != nullptr ? ({fault.wrong}) : ({fault.right}))'
    return "#include <cstdlib>\n" + text.replace(fault.right, choice)


def build(source: Path, planted: dict[str, str]) -> Path:
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", "build"), dirs_exist_ok=True)
    for file, text in planted.items():
        (source / RUNTIME / file).write_text(text)
    subprocess.run(["cmake", "--preset", "release"], cwd=source, stdout=subprocess.DEVNULL, check=True)
    subprocess.run(["ninja", "--quiet", "-j1", "fencepost"], cwd=source / "build/release", check=True)
    return source / "build/release/bin/fencepost"


def first_failure(fencepost: Path, catcher: str, *faults: str) -> str | None:
    """A test that cannot start has caught nothing, so only a line that reports a wrong result counts."""
    words: list[str | Path] = [TESTS / "library/scripts_test.py", fencepost]
    if catcher == "marks":
        words = [TESTS / "marks/marks_test.py", fencepost, "--batches=2"]
    elif catcher != "scripts":
        words = [TESTS / "programs/run_programs.py", fencepost, "g++", TESTS / f"programs/cases/{catcher}.cpp"]
    environment = os.environ | dict.fromkeys(faults, "1")
    run = subprocess.run([sys.executable, "-B", *words], env=environment, stdout=subprocess.PIPE, text=True)
    return next((line for line in run.stdout.splitlines() if line.startswith("FAILED")), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dry-run", action="store_true", help="only check that each fault applies")
    parser.add_argument("names", nargs="*", help="of the faults to try (default: all)")
    options = parser.parse_args()
    chosen = [fault for fault in FAULTS if fault.name in options.names or not options.names]
    planted = {fault.file: (ROOT / RUNTIME / fault.file).read_text() for fault in FAULTS}
    for fault in FAULTS:
        planted[fault.file] = with_fault(planted[fault.file], fault)
    if options.dry_run:
        print(f"covered: {len(FAULTS)} faults apply")
        return 0
    caught = 0
    with tempfile.TemporaryDirectory() as scratch:
        fencepost = build(Path(scratch), planted)
        for catcher in sorted({fault.catcher for fault in chosen}):
            if failure := first_failure(fencepost, catcher):
                sys.exit(f"Error: with no fault, {failure}")
        for fault in chosen:
            failure = first_failure(fencepost, fault.catcher, fault.name)
            caught += failure is not None
            print(f"{fault.name}: {failure or 'NOT CAUGHT'}", flush=True)
    print(f"covered: {caught} of {len(chosen)} faults in the checker are caught")
    return 0 if chosen and caught == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
