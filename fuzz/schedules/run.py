"""Replays a schedule target's committed corpus and fuzzes on from there, with a fixed seed. Fails on a fault, and if
anything but the limit cut the run short.

Usage: run.py FENCEPOST COMPONENT EXECUTIONS -- FLAG...
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def main(fencepost: str, component: str, executions: str, *flags: str) -> None:
    committed = ROOT / "fuzz" / "corpus" / f"{component}_schedules"
    inputs = len(list(committed.iterdir()))
    with tempfile.TemporaryDirectory() as corpus:
        shutil.copytree(committed, corpus, dirs_exist_ok=True)
        options = ["--json", "--jobs=1", f"--corpus={corpus}", f"--max-executions={inputs + int(executions)}"]
        command = [fencepost, "fuzz", *options, f"fuzz/schedules/{component}.cpp", *flags]
        output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE).stdout
    report = json.loads(output) if output else sys.exit(1)
    if report["message"] != "the executions were only sampled":
        sys.exit(report["text"])
    print(
        f"covered: {report['executions']:,} sampled executions of 4 to 8 threads, {inputs} of them from the corpus, "
        f"with {report['reads_from_pairs']:,} reads-from pairs"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
