"""The kinds of fuzz target, behind one interface. Paths in commands are relative to the checkout, because libFuzzer
passes them to a shell unquoted."""

import json
import re
import secrets
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .presets import preset
from .project import ROOT, run, succeeds

FENCEPOST = Path("build/release/bin/fencepost")
SCHEDULE_FLAGS = ("--", "-Icore", "-I.")
SECONDS_TO_MINIMISE_A_CRASH = 30


@dataclass(frozen=True)
class Session:
    """What one fuzzing process did."""

    executions: int
    failure: str = ""  # Its report, if it found a fault or could not go on.
    crash: Path | None = None


def _run_tied(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """The command ends when this process does, however that ends."""
    return run("setpriv", "--pdeathsig=TERM", *command)


@dataclass(frozen=True)
class Target(ABC):
    name: str
    source: Path

    @property
    def committed(self) -> Path:
        """Crashes are written here at once, so that ci/test replays them from then on."""
        return Path("fuzz/corpus") / self.name

    @property
    def corpus(self) -> Path:
        return Path("build/corpus") / self.name

    @abstractmethod
    def fuzz(self, seconds: int, megabytes: int) -> Session:
        ...

    @abstractmethod
    def merge(self, into: Path, megabytes: int) -> bool:
        """Fills an empty folder with a part of the corpus that covers as much."""

    @abstractmethod
    def minimise(self, crash: Path, into: Path, megabytes: int) -> None:
        """Writes a smaller input that fails too, if it finds one."""

    @abstractmethod
    def reproduce(self, crash: Path) -> list[str | Path]:
        ...


class Sequential(Target):
    @property
    def program(self) -> Path:
        return Path("build/fuzz/fuzzers") / f"fuzz_{self.name}"

    def _run(self, megabytes: int, artifacts: Path, *words: str | Path) -> subprocess.CompletedProcess[str]:
        limits = [f"-rss_limit_mb={megabytes}", "-timeout=60", "-report_slow_units=60"]
        return _run_tied(self.program, *limits, f"-artifact_prefix={artifacts}/", *words)

    def fuzz(self, seconds: int, megabytes: int) -> Session:
        result = self._run(megabytes, self.committed, f"-max_total_time={seconds}", "-print_final_stats=1", self.corpus)
        count = re.search(r"^stat::number_of_executed_units: (\d+)", result.stdout, re.MULTILINE)
        crash = re.search(r"Test unit written to (.+)", result.stdout)
        report = re.sub(r"^#\d+\t.*\n", "", result.stdout, flags=re.MULTILINE) or f"status {result.returncode}"
        return Session(
            int(count[1]) if count else 0, report if result.returncode else "", Path(crash[1]) if crash else None
        )

    def merge(self, into: Path, megabytes: int) -> bool:
        control = f"-merge_control_file={into.parent / 'control'}"
        return self._run(megabytes, self.committed, "-merge=1", control, into, self.corpus).returncode == 0

    def minimise(self, crash: Path, into: Path, megabytes: int) -> None:
        options = ["-minimize_crash=1", f"-max_total_time={SECONDS_TO_MINIMISE_A_CRASH}"]
        self._run(megabytes, into.parent, *options, f"-exact_artifact_path={into}", crash)

    def reproduce(self, crash: Path) -> list[str | Path]:
        return [self.program, crash]


class Schedules(Target):
    @property
    def program(self) -> Path:
        return Path("build/release") / self.name

    def compile(self) -> bool:
        return succeeds(f"building {self.name}", FENCEPOST, "build", "-o", self.program, self.source, *SCHEDULE_FLAGS)

    def _run(self, megabytes: int, *words: str) -> Session:
        crash = self.committed / f"crash-{secrets.token_hex(8)}"
        options = ["--json", "--jobs=1", f"--memory-limit={megabytes}", f"--save-input={crash}"]
        result = _run_tied(FENCEPOST, "fuzz", "--built", self.program, *options, *words)
        if not result.stdout.startswith("{"):
            return Session(0, result.stdout or f"status {result.returncode}")
        report = json.loads(result.stdout.splitlines()[0])
        failure = "" if report["message"] == "the executions were only sampled" else report["text"]
        return Session(report["executions"], failure, crash if (ROOT / crash).exists() else None)

    def fuzz(self, seconds: int, megabytes: int) -> Session:
        seed = secrets.randbits(32)
        return self._run(megabytes, f"--time-limit={seconds}", f"--seed={seed}", f"--corpus={self.corpus}")

    def merge(self, into: Path, megabytes: int) -> bool:
        return not self._run(megabytes, f"--input={self.corpus}", f"--corpus={into}").failure

    def minimise(self, crash: Path, into: Path, megabytes: int) -> None:
        """`fencepost fuzz` has shrunk it already."""

    def reproduce(self, crash: Path) -> list[str | Path]:
        return [FENCEPOST, "fuzz", self.source, "--input", crash, *SCHEDULE_FLAGS]


@dataclass(frozen=True)
class Oracle:
    """A seeded property test of the checker. It keeps no corpus, since its seed reproduces a failure."""

    name: str
    script: Path

    def fuzz(self, seconds: int, _megabytes: int) -> Session:
        end, programs = time.monotonic() + seconds, 0
        while time.monotonic() < end:
            command = ["/usr/bin/python3", "-B", str(self.script), str(FENCEPOST), f"--seed={secrets.randbits(32)}"]
            result = _run_tied(*command)
            if result.returncode:
                return Session(programs, f"{result.stdout}To reproduce it:\n  {' '.join(command)}\n")
            programs += int(re.findall(r"^covered: (\d+)", result.stdout, re.MULTILINE)[0])
        return Session(programs)


def all_oracles() -> dict[str, Oracle]:
    """The checker's tests that generate their programs from a seed."""
    seeded = [path for folder in ("library", "marks") for path in ROOT.glob(f"tests/checker/{folder}/*_test.py")]
    oracles = [Oracle(f"checker_{path.parent.name}", path.relative_to(ROOT)) for path in seeded]
    return {oracle.name: oracle for oracle in oracles}


def all_targets() -> dict[str, Target]:
    targets: list[Target] = [Sequential(path.stem, path.relative_to(ROOT)) for path in ROOT.glob("fuzz/*.cpp")]
    targets += [
        Schedules(f"{path.stem}_schedules", path.relative_to(ROOT)) for path in ROOT.glob("fuzz/schedules/*.cpp")
    ]
    return {target.name: target for target in sorted(targets, key=lambda target: target.name)}


def build(targets: Sequence[Target | Oracle], jobs: int) -> bool:
    schedules = [target for target in targets if isinstance(target, Schedules)]
    wanted = {
        "fuzz": [f"fuzz_{target.name}" for target in targets if isinstance(target, Sequential)],
        "release": ["fencepost"] if any(not isinstance(target, Sequential) for target in targets) else [],
    }
    built = all(preset(name).configure() and preset(name).build(what, jobs) for name, what in wanted.items() if what)
    return built and all(target.compile() for target in schedules)
