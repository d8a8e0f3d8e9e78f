"""Asks Clang which files a source reads. clang-scan-deps gives the list of `clang -M`, and reads each header once."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Collection, Sequence

C_AND_CPP = (".c", ".h", ".cc", ".hh", ".cpp", ".hpp", ".cxx", ".hxx", ".inl", ".ipp")


def _prerequisites(rule: str) -> list[str]:
    """In a Make rule, a backslash escapes a blank or "#", and "$" is doubled."""
    words = re.findall(r"(?:\\ |\S)+", rule.partition(": ")[2])
    return [re.sub(r"\\(?=[ #])|\$(?=\$)", "", word) for word in words]


def files_read(sources: Collection[Path], flags: Sequence[str], folder: str) -> set[Path] | None:
    """The sources and all their headers, if compiled from `folder` with the checker's defaults and then `flags`. A file
    that `__has_include` finds is among them. None if that cannot be told, as when a header is missing."""
    if not sources:
        return set()
    compiler, scanner = shutil.which("clang-19"), shutil.which("clang-scan-deps-19")
    if not compiler or not scanner:
        return None

    def entry(source: Path) -> dict[str, object]:
        language = ["-xc", "-std=gnu17"] if source.suffix == ".c" else ["-xc++", "-std=gnu++20"]
        arguments = [compiler, *language, "-O1", "-pthread", *flags, "-w", "-c", str(source)]
        return {"directory": folder, "file": str(source), "arguments": arguments}

    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump([entry(source) for source in sources], database)
        database.flush()
        # Its JSON would leave out what __has_include finds.
        command = [scanner, "--format=make", f"--compilation-database={database.name}"]
        scan = subprocess.run(command, capture_output=True)
    if scan.returncode != 0:
        return None
    rules = os.fsdecode(scan.stdout).replace("\\\n", " ").splitlines()
    names = {name for rule in rules for name in _prerequisites(rule)}
    files = {Path(folder, name) for name in names}
    return files if len(rules) == len(sources) and all(file.is_file() for file in files) else None
