"""The checkout, and the conventions that all the commands follow."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"

# Folders of tests/ that have a CMakeLists.txt and hold no component: planted bugs, and tests of the build and of ci/.
NOT_COMPONENTS = ("planted", "project")

_START = time.monotonic()


def components() -> list[str]:
    folders = {path.parent.name for path in ROOT.glob("tests/*/CMakeLists.txt")}
    return sorted(folders.difference(NOT_COMPONENTS))


def relative(path: str | Path) -> str:
    """A file's name from the top of the checkout, if it lies there."""
    whole = (ROOT / path).resolve()
    return str(whole.relative_to(ROOT) if whole.is_relative_to(ROOT) else whole)


def core_sources(checkout: Path) -> dict[str, str]:
    files = sorted(path for path in checkout.glob("core/fencepost/**/[!.]*") if path.is_file())
    return {str(file.relative_to(checkout)): file.read_text(errors="replace") for file in files}


def progress(message: str) -> None:
    """Standard output is kept for the result."""
    minutes, seconds = divmod(int(time.monotonic() - _START), 60)
    sys.stderr.write(f"[{minutes:2}:{seconds:02}] {message}\n")


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a command in the checkout, with both its outputs in `stdout`. A missing program fails as in a shell."""
    try:
        return subprocess.run(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, 127, f"{command[0]}: command not found\n")


def succeeds(what: str, *command: str | Path) -> bool:
    """Runs a command, and shows its output only if it fails."""
    result = run(*command)
    if result.returncode != 0:
        progress(f"{what} FAILED:\n{result.stdout}")
    return result.returncode == 0


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def command_line(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"ci/{name}", description=description)
    parser.add_argument(
        "--jobs", type=positive_number, default=len(os.sched_getaffinity(0)), metavar="N", help="default: every core"
    )
    return parser


def add_table_options(parser: argparse.ArgumentParser, known: Sequence[str]) -> None:
    def component(name: str) -> str:
        if name not in known:
            raise argparse.ArgumentTypeError(f"no component '{name}': choose from {', '.join(known)}")
        return name

    parser.add_argument(
        "components", nargs="*", type=component, default=known, metavar="COMPONENT", help=f"of: {', '.join(known)}"
    )
    parser.add_argument("--json", action="store_true", help="print the table as JSON")
