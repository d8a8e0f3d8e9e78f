"""Applies a patch to a scratch copy of the source, and succeeds if the bug that it plants is caught. With no catcher
named, it succeeds if the patch applies. A patch that does not apply or compile is an error, never a catch."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
PRESETS = {"unit": "asan", "property": "asan", "stress": "tsan", "fuzz": "fuzz"}
VIOLATION = 1  # The exit status of `fencepost check`.


def require(step: str, folder: Path, *command: str | Path) -> None:
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}\nError: the patch does not {step}.")


def catch_with_scenario(source: Path, fencepost: str, scenario: str) -> str:
    command = [fencepost, "check", "--json", scenario, "--", "-Icore", "-I."]
    result = subprocess.run(command, cwd=source, stdout=subprocess.PIPE, text=True)
    if result.returncode != VIOLATION:
        sys.exit(f"{result.stdout}\nNot caught: the check of {scenario} ended with status {result.returncode}.")
    report = json.loads(result.stdout)
    return f"{Path(scenario).stem} ({report['kind']}) in {report['seconds']['explore']:.2f} s"


def catch_with_schedules(source: Path, fencepost: str, component: str) -> str:
    limits = ["--jobs=1", "--time-limit=600"]
    command = [fencepost, "fuzz", "--json", *limits, f"fuzz/schedules/{component}.cpp", "--", "-Icore", "-I."]
    result = subprocess.run(command, cwd=source, stdout=subprocess.PIPE, text=True)
    if result.returncode != VIOLATION:
        sys.exit(f"{result.stdout}\nNot caught: fuzzing the schedules ended with status {result.returncode}.")
    report = json.loads(result.stdout)
    return f"schedules ({report['kind']}) in {report['seconds']['explore']:.2f} s, from an empty corpus"


def build_instrument(source: Path, component: str, instrument: str) -> Path:
    preset = PRESETS.get(instrument, "release")
    build = source / "build" / preset
    settings = [f"-DFENCEPOST_INSTRUMENTS={instrument}", "-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF"]
    require("configure", source, "cmake", "--preset", preset, *settings)
    require("compile", build, "ninja", "-j1", component)
    return build


def catch_with_instrument(source: Path, component: str, instrument: str) -> str:
    build = build_instrument(source, component, instrument)
    select = ["--label-regex", f"^component:{component}$", "--label-exclude", "^deep$", "--stop-on-failure"]
    subprocess.run(["ctest", *select, "--output-junit", build / "junit.xml"], cwd=build)
    # CTest's own status does not tell a test that failed from one that could not start.
    failed = ElementTree.parse(build / "junit.xml").find("testcase[@status='fail']")
    if failed is None:
        sys.exit(f"Not caught: no {instrument} test of {component} failed.")
    return f"{instrument} in {float(failed.attrib['time']):.2f} s"


def apply(patch: Path, source: Path, *options: str) -> None:
    require("apply", source, "patch", "--strip=1", "--fuzz=0", "--force", f"--input={patch.resolve()}", *options)


@contextmanager
def planted(patch: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="planted bug ") as scratch:
        source = Path(scratch)
        skipped = {".git", "build", *(cache.parent.name for cache in ROOT.glob("*/CMakeCache.txt"))}
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(*skipped), dirs_exist_ok=True)
        apply(patch, source)
        yield source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patch", type=Path)
    catcher = parser.add_mutually_exclusive_group()
    catcher.add_argument("--scenario", nargs=2, metavar=("FENCEPOST", "SCENARIO"))
    catcher.add_argument("--schedules", nargs=2, metavar=("FENCEPOST", "COMPONENT"))
    catcher.add_argument("--instrument", nargs=2, metavar=("COMPONENT", "INSTRUMENT"))
    options = parser.parse_args()

    if not (options.scenario or options.schedules or options.instrument):
        return apply(options.patch, ROOT, "--dry-run")
    with planted(options.patch) as source:
        if options.scenario:
            how = catch_with_scenario(source, *options.scenario)
        elif options.schedules:
            how = catch_with_schedules(source, *options.schedules)
        else:
            how = catch_with_instrument(source, *options.instrument)
    print(f"covered: {options.patch.stem} is caught by {how}")


if __name__ == "__main__":
    main()
