"""Fuzzes the core's operations and schedules, resuming from build/corpus, and the checker against its oracles. A crash
is minimised, saved in fuzz/corpus for ci/test to replay, and shown with the command that reproduces it. Killing this
loses nothing."""

import argparse
import hashlib
import math
import re
import shlex
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Sequence

from tabulate import tabulate

from .fuzz_targets import Oracle, Session, Target, all_oracles, all_targets, build
from .project import BUILD, ROOT, command_line, positive_number, progress


def _seconds(text: str) -> int:
    match = re.fullmatch(r"(\d+)([smh]?)", text)
    if not match or int(match[1]) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a time such as 90, 90s, 10m or 2h")
    return int(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


def share(targets: Sequence[Target | Oracle], seconds: int, jobs: int) -> tuple[list[Target | Oracle], int]:
    """The processes to run, `jobs` at a time, and the time of each. Spare places go to the first targets again."""
    waves = math.ceil(len(targets) / jobs)
    return [targets[index % len(targets)] for index in range(waves * jobs)], max(seconds // waves, 1)


def _minimise_corpus(target: Target, scratch: Path, megabytes: int) -> None:
    """Adds what is to stay before it removes anything, so the corpus covers as much at every moment."""
    corpus, merged = ROOT / target.corpus, scratch / "merged"
    before = list(corpus.iterdir())
    (ROOT / merged).mkdir()
    if not target.merge(merged, megabytes):
        return progress(f"{target.name}: the corpus could not be minimised, and stays as it is")
    kept = {file.replace(corpus / file.name) for file in list((ROOT / merged).iterdir())}
    for file in set(before) - kept:
        file.unlink(missing_ok=True)


def _minimise_crash(target: Target, crash: Path, scratch: Path, megabytes: int) -> Path:
    """The original is kept too, since a smaller input may fail for another reason."""
    smaller = ROOT / scratch / f"smaller-{crash.name}"
    target.minimise(crash, smaller.relative_to(ROOT), megabytes)
    if not smaller.exists() or smaller.stat().st_size >= (ROOT / crash).stat().st_size:
        return crash
    name = target.committed / f"crash-{hashlib.sha1(smaller.read_bytes()).hexdigest()}"
    shutil.move(smaller, ROOT / name)
    return name


def _finish(target: Target | Oracle, sessions: Sequence[Session], megabytes: int) -> list[str]:
    """Returns a report for each failure."""
    if isinstance(target, Oracle):
        return [f"{target.name} FAILED:\n{session.failure}" for session in sessions if session.failure]
    reports = []
    with tempfile.TemporaryDirectory(dir=BUILD, prefix="minimising-") as folder:
        scratch = Path(folder).relative_to(ROOT)
        for crash, failure in {session.crash: session.failure for session in sessions if session.failure}.items():
            reports.append(f"{target.name} FAILED:\n{failure}")
            if crash:
                command = target.reproduce(_minimise_crash(target, crash, scratch, megabytes))
                reports[-1] += f"\nTo reproduce it:\n  cd {shlex.quote(str(ROOT))} && {shlex.join(map(str, command))}\n"
        if not reports:
            _minimise_corpus(target, scratch, megabytes)
    return reports


def fuzz(targets: Sequence[Target | Oracle], seconds: int, jobs: int, megabytes: int) -> bool:
    for target in (each for each in targets if isinstance(each, Target)):
        (ROOT / target.committed).mkdir(parents=True, exist_ok=True)
        shutil.copytree(ROOT / target.committed, ROOT / target.corpus, dirs_exist_ok=True)
    runs, each = share(targets, seconds, jobs)

    def run_one(target: Target | Oracle) -> Session:
        progress(f"fuzzing {target.name} for {each} s")
        session = target.fuzz(each, megabytes)
        if session.crash:
            progress(f"{target.name} crashed on {session.crash}")
        return session

    with ThreadPoolExecutor(jobs) as pool:
        ran = list(zip(runs, pool.map(run_one, runs)))
        sessions = {target: [session for run, session in ran if run is target] for target in targets}
        progress("minimising")
        reports = dict(zip(targets, pool.map(lambda target: _finish(target, sessions[target], megabytes), targets)))

    print("".join(f"{report}\n" for target in targets for report in reports[target]), end="")
    rows = [
        [
            target.name,
            "FAIL" if reports[target] else "pass",
            f"{len(sessions[target])} x {each} s",
            f"{sum(session.executions for session in sessions[target]):,}",
            len(list((ROOT / target.corpus).iterdir())) if isinstance(target, Target) else "",
        ]
        for target in targets
    ]
    print(tabulate(rows, ["target", "result", "time allowed", "executions", "corpus"], disable_numparse=True))
    return not any(reports.values())


def main() -> int:
    known: dict[str, Target | Oracle] = {**all_targets(), **all_oracles()}
    parser = command_line("fuzz", __doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of: {', '.join(known)} (default: all)")
    parser.add_argument(
        "--time", type=_seconds, default="10m", metavar="T", help="shared by all targets: 90s, 10m (the default), 2h"
    )
    parser.add_argument(
        "--memory", type=positive_number, default=2048, metavar="MB", help="for each job (default: 2048)"
    )
    options = parser.parse_intermixed_args()
    for name in set(options.targets).difference(known):
        parser.error(f"no target '{name}': choose from {', '.join(known)}")
    targets = [known[name] for name in dict.fromkeys(options.targets or known)]

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # There is nothing to save, and no further target should start.
    return 0 if build(targets, options.jobs) and fuzz(targets, options.time, options.jobs, options.memory) else 1


if __name__ == "__main__":
    sys.exit(main())
