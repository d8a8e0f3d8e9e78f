"""Sums up, by content, all that a test's result can depend on. Where that is in doubt, it takes in more."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from typing import Iterable, Sequence

from .project import BUILD, ROOT, components
from .results import Check

# What is installed, with every version. The compilers, libraries, qemu and SPIN come from there.
PACKAGE_LISTS = (Path("/var/lib/dpkg/status"), BUILD / "aarch64-sysroot/packages.txt")
_SETTINGS = re.compile(r"CC|CXX|RC_PARAMS|\w*(PATH|FLAGS|SAN_OPTIONS)|(LD|GCC|GTEST|QEMU|FENCEPOST)_\w+")
_INCLUDE = re.compile(rb'(?:#\s*include\w*|__has_include\s*\()\s*(?:[<"]([^>"\n]+)[>"]|([A-Z_]))')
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


class Inputs:
    """Each file is read once, so make another Inputs to see later edits."""

    def __init__(self) -> None:
        self._digests: dict[Path, str] = {}
        self._includes: dict[Path, set[Path]] = {}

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
        # Sources stand for the headers that they include, too.
        sources = {path for path in named if path.is_relative_to(ROOT) and not path.is_relative_to(BUILD)}
        others = named - sources - changing
        others |= {lib for path in others if path.name == "fencepost" for lib in path.parent.glob("../lib*/fencepost")}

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
            # It may read, build or start anything. The checker alone knows nothing of the core and its tests.
            sources.add(ROOT / "tests" / check.component)
            others |= _checkout(but=_OF_THE_CORE if check.component == "checker" else ())
        elif check.instrument not in ("checker", "orders", "fuzz"):
            return None
        return self._with_includes(sources).union(*map(_files, others))

    def _with_includes(self, paths: Iterable[Path]) -> set[Path]:
        seen: set[Path] = set()
        pending = [file for path in paths for file in _files(path)]
        while pending:
            if (file := pending.pop()) not in seen:
                seen.add(file)
                pending += self._included_by(file)
        return seen

    def _included_by(self, file: Path) -> set[Path]:
        """Every header of the checkout that any #include could mean, whatever #if it stands under."""
        if file not in self._includes:
            found: set[Path] = set()
            for name, macro in _INCLUDE.findall(file.read_bytes()) if file.suffix != ".md" else []:
                if macro:
                    found = found.union(*(_files(ROOT / folder) for folder in ("core", "models", "tests")))
                else:
                    places = [folder / os.fsdecode(name) for folder in (file.parent, ROOT / "core", ROOT)]
                    found |= {Path(os.path.normpath(place)) for place in places if os.path.isfile(place)}
            self._includes[file] = found
        return self._includes[file]

    def _digest(self, file: Path) -> str:
        if file not in self._digests:
            self._digests[file] = hashlib.sha256(file.read_bytes()).hexdigest()
        return self._digests[file]
