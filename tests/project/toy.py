"""A toy project with the real ci/, whose tests pass, fail and break as each case needs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INSTRUMENTS = {"release": "unit;checker;orders;planted;tool", "aarch64": "unit"}
TOP = """cmake_minimum_required(VERSION 3.25)
project(toy NONE)
enable_testing()
# The toy has no compiler, and needs no library.
macro(find_package)
endmacro()
include(ci/cmake/Instruments.cmake)
add_subdirectory(tests/good)
add_subdirectory(tests/other)
"""


class ToyProject(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="toy project ")))
        shutil.copytree(ROOT / "ci", self.root / "ci")
        presets = [
            {
                "name": name,
                "displayName": name,
                "generator": "Ninja",
                "binaryDir": "${sourceDir}/build/" + name,
                "cacheVariables": {
                    "FENCEPOST_INSTRUMENTS": INSTRUMENTS.get(name, "stress"),
                    "FENCEPOST_TEST_PREFIX": f"{name}/",
                },
            }
            for name in ("release", "asan", "tsan", "fuzz", "aarch64", "aarch64-tsan")
        ]
        (self.root / "CMakePresets.json").write_text(json.dumps({"version": 6, "configurePresets": presets}))
        (self.root / "CMakeLists.txt").write_text(TOP)
        self.component("good", 'fencepost_test(good unit all COMMAND echo "covered: seven things")')
        self.component("other", "")

    def component(self, name: str, text: str) -> None:
        self.write(f"tests/{name}/CMakeLists.txt", text + "\n")

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)

    def command(self, name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"PYTHONPATH": str(self.root / "ci")}
        command = [sys.executable, "-m", f"harness.{name}", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def audit(self, *arguments: str) -> tuple[int, dict[str, str]]:
        """The exit status, and the results of the component `other`, by instrument."""
        result = self.command("audit", "--json", *arguments)
        rows = [row for row in json.loads(result.stdout) if row["component"] == "other"]
        return result.returncode, {row["instrument"]: row["result"] for row in rows}
