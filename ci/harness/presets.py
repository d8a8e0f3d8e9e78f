"""Configures and builds the presets of CMakePresets.json."""

import json
import platform
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .project import BUILD, ROOT, progress, succeeds

HOST_ARCH = platform.machine().replace("x86_64", "x86-64")


@dataclass(frozen=True)
class Preset:
    name: str
    tools: str  # What its tests run under, in a word or two.
    arch: str
    instruments: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return BUILD / self.name

    def configure(self) -> bool:
        return succeeds(f"configuring {self.name}", "cmake", "--preset", self.name)

    def build(self, targets: Sequence[str], jobs: int) -> bool:
        """Shows how far it has come every few seconds, and the compiler's output if it fails."""
        progress(f"building {self.name}: {' '.join(targets)}")
        command = ["ninja", "-C", str(self.folder), "-k0", f"-j{jobs}", *targets]
        shown, output = time.monotonic(), ""
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as ninja:
            for line in ninja.stdout or []:
                if not (status := re.match(r"\[(\d+)/(\d+)\] ", line)):
                    output += line
                elif time.monotonic() - shown > 10:
                    shown = time.monotonic()
                    progress(f"building {self.name}: {status[1]} of {status[2]} steps")
        if ninja.returncode != 0:
            progress(f"building {self.name} FAILED:\n{output}")
        return ninja.returncode == 0


def preset(name: str) -> Preset:
    entries = json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"]
    entry = next(entry for entry in entries if entry["name"] == name)
    arch = "aarch64" if name.startswith("aarch64") else HOST_ARCH
    return Preset(name, entry["displayName"], arch, tuple(entry["cacheVariables"]["FENCEPOST_INSTRUMENTS"].split(";")))


def tested_presets() -> list[Preset]:
    """The presets whose tests are run, slowest to build first. An AArch64 host has nothing to emulate."""
    emulated = [] if HOST_ARCH == "aarch64" else ["aarch64", "aarch64-tsan"]
    return [preset(name) for name in ["release", "asan", *emulated, "tsan", "fuzz"]]
