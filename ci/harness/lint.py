"""Checks the format of all code and runs the linters on it: clang-format, clang-tidy, shellcheck, black, flake8 and
mypy."""

import itertools
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Sequence

from .presets import preset
from .project import ROOT, command_line, progress, succeeds

CODE_FOLDERS = (".ci", ".clusterfuzzlite", "ci", "core", "docs", "fuzz", "models", "properties", "tests")
# Input to the checker, with faults put in on purpose, and code that needs a JDK's headers. They are only formatted.
NOT_TIDIED = ("tests/checker/programs", "tests/checker/hotspot/jdk", "models/hotspot")
# Compiled by custom commands, with the headers of the library that their names start with.
LIBRARY_FLAGS = {"libcxx": ["-stdlib=libc++"]}
# For C++ that CMake does not build, such as the checker's scenarios.
PLAIN_FLAGS = (
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    f"-I{ROOT}/core",
    f"-I{ROOT}",
    f"-idirafter{ROOT}/models/checker/headers",
)

Command = list[str | Path]


def _is_shell(path: Path) -> bool:
    with path.open("rb") as file:
        return re.match(rb"#!.*\b(ba)?sh\b", file.readline()) is not None


def _units(database: Path) -> dict[Path, list[Path]]:
    """Each file that the compiler is given, with the sources in it: more than itself for a unity build."""
    units = {}
    for entry in json.loads((database / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        is_unity = unit.parent.name == "Unity"
        members = re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE) if is_unity else [unit]
        units[unit] = [Path(member).resolve() for member in members]
    return units


def _joined(scenarios: Sequence[Path], folder: Path) -> Path:
    """A component's scenarios as one unit, each in a namespace. Most of clang-tidy's time goes on headers."""
    lines = [line for file in scenarios for line in file.read_text().splitlines() if line.startswith("#include")]
    text = "".join(f"{line}\n" for line in dict.fromkeys(lines))
    text += "".join(f'namespace of_{file.stem} {{\n#include "{file}"\n}}\n' for file in scenarios)
    unit = folder / f"{scenarios[0].parent.name}_scenarios.cpp"
    unit.write_text(text)
    return unit


def _tidy_commands(files: Sequence[Path], database: Path) -> list[Command]:
    tidy: Command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy", "--checks=clang-diagnostic-*"]
    sources = {
        file
        for file in files
        if file.suffix == ".cpp" and not any(file.is_relative_to(ROOT / folder) for folder in NOT_TIDIED)
    }
    units = _units(database)
    built = [[*tidy, "-p", database, unit] for unit, members in units.items() if sources.intersection(members)]
    plain = sorted(sources.difference(*units.values()))
    scenarios = [file for file in plain if file.parent.parent == ROOT / "models/scenarios"]
    groups = [list(group) for _, group in itertools.groupby(scenarios, lambda file: file.parent)]
    # In a namespace, main is no longer excused from returning a value. The checker's Clang still gives that warning.
    flags = ["--", *PLAIN_FLAGS, "-Wno-return-type"]
    joined = [[*tidy, _joined(group, database), *flags, "-iquote", group[0].parent] for group in groups]
    return (
        built
        + joined
        + [
            [*tidy, file, "--", *PLAIN_FLAGS, *LIBRARY_FLAGS.get(file.stem.split("_")[0], [])]
            for file in plain
            if file not in scenarios
        ]
    )


def _quick_commands(files: Sequence[Path]) -> list[Command]:
    cpp = [file for file in files if file.suffix in (".c", ".h", ".cpp", ".hpp")]
    python = [file for file in files if file.suffix == ".py"]
    linters: list[tuple[Command, list[Path]]] = [
        (["clang-format-19", "--dry-run", "--Werror"], cpp),
        (["shellcheck"], [file for file in files if _is_shell(file)]),
        ([sys.executable, "-m", "black", "--quiet", "--diff", "--check", "--line-length=120"], python),
        ([sys.executable, "-m", "flake8", "--max-line-length=120", "--extend-ignore=E203"], python),
        ([sys.executable, "-m", "mypy", "--config-file=ci/mypy.ini"], python),
    ]
    return [[*linter, *its_files] for linter, its_files in linters if its_files]


def lint(paths: Sequence[Path], jobs: int) -> bool:
    """Lints the files at or under `paths`, or all. A header is tidied through the sources that include it."""
    roots = [path.resolve() for path in paths] or [ROOT / folder for folder in CODE_FOLDERS]
    files = sorted(file for root in roots for file in (root, *root.rglob("*")) if file.is_file())
    clang = preset("clang")
    if not clang.configure():
        return False
    commands = _quick_commands(files) + _tidy_commands(files, clang.folder)
    progress(f"linting, in {len(commands)} runs")
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(lambda command: succeeds("lint", *command), commands)))


def main() -> int:
    parser = command_line("lint", __doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: all code")
    options = parser.parse_args()
    for path in options.paths:
        if not path.exists():
            parser.error(f"no such file or folder: {path}")
    return 0 if lint(options.paths, options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
