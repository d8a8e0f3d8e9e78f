"""Sums up, by content, all that a test's result can depend on. Where that is in doubt, it takes in more."""

import hashlib
import json
import os
import re
import shutil
from pathlib import Path
from typing import Sequence

from .includes import C_AND_CPP, files_read
from .project import BUILD, ROOT, components
from .results import Check

# What is installed, with every version. The compilers, libraries, qemu and SPIN come from there.
PACKAGE_LISTS = (Path("/var/lib/dpkg/status"), BUILD / "aarch64-sysroot/packages.txt")
_SETTINGS = re.compile(r"CC|CXX|RC_PARAMS|\w*(PATH|FLAGS|SAN_OPTIONS)|(LD|GCC|GTEST|QEMU|FENCEPOST)_\w+")
_CODE = (".c", ".h", ".cpp", ".hpp", ".py")
_OF_THE_CORE = ("core", "fuzz", "properties", "tests", "models/oracles", "models/scenarios", "models/protocol")


def _files(path: Path) -> set[Path]:
    if not path.is_dir():
        return {path} if path.is_file() else set()
    return set().union(*(_files(child) for child in path.iterdir() if child.name != "__pycache__"))


def _is_script(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix == ".py" or file.read(2) == b"#!"


def _checkout(but: Sequence[str]) -> set[Path]:
    tops = [top for top in ROOT.glob("[!.]*") if top != BUILD and not (top / "CMakeCache.txt").exists()]
    files = {file for top in tops for file in _files(top)}
    return {file for file in files if not any(file.is_relative_to(ROOT / folder) for folder in but)}


def _read_by_scripts_of(component: str) -> set[Path]:
    """A script may read, build or start anything. The checker's alone know nothing of the core and its tests: they put
    neither on an include path, so their programs could reach them only by a relative path out of tests/checker."""
    own = _files(ROOT / "tests" / component) | _files(ROOT / "models/oracles" / component)
    is_apart = component == "checker" and not any(b"../../" in f.read_bytes() for f in own if f.suffix in C_AND_CPP)
    return own | _checkout(but=_OF_THE_CORE if is_apart else ())


def _headers(check: Check, files: set[Path], support: set[Path]) -> set[Path] | None:
    """What the C and C++ among the files include, with the flags that follow "--" in the test's command."""
    flags = check.command[check.command.index("--") + 1 :] if "--" in check.command else ()
    own_headers = [f"-isystem{folder}/headers" for folder in sorted(support)]
    folder = json.loads(check.properties or "{}").get("WORKING_DIRECTORY", str(ROOT))
    headers = files_read([file for file in files if file.suffix in C_AND_CPP], [*own_headers, *flags], folder)
    if headers is not None and ("CC" in os.environ or "CXX" in os.environ):
        headers |= _checkout(but=())  # Another compiler or library may take other branches of an #if.
    return headers


class Inputs:
    """Each file is read once, so make another Inputs to see later edits."""

    def __init__(self) -> None:
        self._digests: dict[Path, str] = {}

    def key(self, check: Check) -> str | None:
        """None if the test must always be run."""
        files = self._read_by(check)
        if files is None or not PACKAGE_LISTS[0].exists():
            return None
        settings = sorted(f"{name}={value}" for name, value in os.environ.items() if _SETTINGS.fullmatch(name))
        programs = ["gcc", "g++", *os.environ.get("CC", "").split(), *os.environ.get("CXX", "").split()]
        files |= {Path(found) for program in programs if (found := shutil.which(program))}
        files |= {path for path in PACKAGE_LISTS if path.exists()}
        parts = [check.command, check.properties, settings, [(str(file), self._digest(file)) for file in sorted(files)]]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _read_by(self, check: Check) -> set[Path] | None:
        words = [word.removeprefix("--only=") for word in check.command]
        named = {Path(word).resolve() for word in words if word.startswith("/")}
        # A folder of the build changes with every run. A fuzzer's holds only inputs that passed.
        changing = {path for path in named if path.is_dir() and path.is_relative_to(BUILD)}
        if not check.command or check.deep or (changing and check.instrument != "fuzz"):
            return None
        sources = {path for path in named if path.is_relative_to(ROOT) and not path.is_relative_to(BUILD)}
        others = named - sources - changing
        support = {lib for path in others if path.name == "fencepost" for lib in path.parent.glob("../lib*/fencepost")}
        others |= support

        is_script = check.instrument == "tool" or any(map(_is_script, named))
        if check.instrument in ("unit", "property", "stress") and not is_script:
            # The program holds its code, and may read data.
            data = {file for each in components() for file in _files(ROOT / "tests" / each)}
            others |= {file for file in data if file.suffix not in _CODE and file.name != "CMakeLists.txt"}
        elif check.instrument == "schedules":
            sources.add(ROOT / f"fuzz/schedules/{check.component}.cpp")
            others.add(ROOT / f"fuzz/corpus/{check.component}_schedules")
        elif check.instrument == "spin":
            others |= {ROOT / "models/protocol", ROOT / "docs" / f"{check.component}.md"}
        elif is_script and not check.saves_survey:
            others |= _read_by_scripts_of(check.component)
        elif check.instrument not in ("checker", "orders", "fuzz"):
            return None
        files = set[Path]().union(*map(_files, sources))
        # A built program holds its headers. The checker compiles its sources while the test runs.
        headers = _headers(check, files, support) if check.instrument in ("checker", "orders", "schedules") else set()
        return None if headers is None else files.union(headers, *map(_files, others))

    def _digest(self, file: Path) -> str:
        if file not in self._digests:
            self._digests[file] = hashlib.sha256(file.read_bytes()).hexdigest()
        return self._digests[file]
