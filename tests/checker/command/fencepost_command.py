"""Runs the fencepost command, whose path is each test program's first argument."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).resolve().parent / "programs"
FENCEPOST = Path(sys.argv.pop(1)).resolve()
GCC = {"CXX": "g++", "CC": "gcc"}
CLANG = {"CXX": "clang++-19", "CC": "clang-19"}
VERIFIED, VIOLATION, USAGE, INCONCLUSIVE = range(4)

_scratch = tempfile.TemporaryDirectory(prefix="fencepost test ")


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch.name)).resolve()


def run(
    *words: str | Path, env: dict[str, str] = GCC, cwd: Path = PROGRAMS, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [FENCEPOST, *words], env=os.environ | env, cwd=cwd, input=stdin, capture_output=True, text=True, timeout=120
    )


def run_json(command: str, *words: str | Path, env: dict[str, str] = GCC, cwd: Path = PROGRAMS) -> tuple[int, Any]:
    result = run(command, "--json", *words, env=env, cwd=cwd)
    assert result.returncode != USAGE, result.stderr
    return result.returncode, json.loads(result.stdout)


@functools.cache
def built(source: str) -> Path:
    """Compiles a program once, for all the tests that pass it to --built."""
    program = new_folder() / "program"
    result = run("check", source, "--save", program)
    assert result.returncode != USAGE, result.stderr
    return program


def line_of(source: str, mark: str) -> int:
    """The number of the line that ends in "// @mark"."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"// @{mark}"))
    return number


def at(source: str, mark: str) -> str:
    return f"{source}:{line_of(source, mark)}"


def main(subject: str) -> None:
    result = unittest.main(exit=False).result
    print(f"covered: {result.testsRun} tests of {subject}")
    sys.exit(not result.wasSuccessful())
