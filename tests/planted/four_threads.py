"""Shows what schedule fuzzing adds, on a planted bug that needs weak memory and, at one move a thread, four threads.
The checker shows that it needs both. The fuzzer must find it within a minute in nine seeds of ten, from an empty
corpus, and the stress tests under ThreadSanitizer must not in the same time."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from plant import build_instrument, planted, require

PATCH = Path(__file__).with_name("id_stripe_taken_for_private.patch")
FOUR = "aaad"
SECONDS = 60
SEEDS = range(1, 11)


def stress_passes(program: Path) -> int:
    """How many times it passed before the time was up."""
    end = time.monotonic() + SECONDS
    for passes in itertools.count():
        environment = os.environ | {"TSAN_OPTIONS": "halt_on_error=1"}
        try:
            result = subprocess.run([program], env=environment, capture_output=True, timeout=end - time.monotonic())
        except subprocess.TimeoutExpired:
            break
        if result.returncode != 0:
            sys.exit(f"{(result.stdout + result.stderr).decode()}\nStress found it too, so it shows nothing.")
    return passes


def main(fencepost: str) -> None:
    with planted(PATCH) as source:
        program = source / "four_threads"
        build = ["build", "-o", str(program), "tests/planted/four_threads.cpp", "--", "-Icore", "-I."]
        require("compile", source, fencepost, *build)

        def report(moves: str, *command: str) -> Any:
            words = [fencepost, *command, "--json", "--jobs=1", f"--built={program}", "--", moves]
            return json.loads(subprocess.run(words, stdout=subprocess.PIPE).stdout)

        threes = [("".join(moves), "rc11") for moves in itertools.combinations_with_replacement("ad", 3)]
        for moves, model in [*threes, (FOUR, "x86-64")]:
            if (result := report(moves, "check", f"--model={model}"))["verdict"] != "verified":
                sys.exit(f"{result['text']}\nThe bug is not hidden from the threads {moves} under {model}.")
        print("covered: the bug is in no execution of three threads, and in none of four on x86-64", flush=True)

        runs = [report(FOUR, "fuzz", f"--seed={seed}", f"--time-limit={SECONDS}") for seed in SEEDS]
        times = [run["seconds"]["explore"] for run in runs if run["kind"] == "assertion"]
        print("executions:", *(run["executions"] for run in runs))
        if len(times) < 9:
            sys.exit(f"Only {len(times)} seeds found it.")
        print(
            f"covered: {len(times)} of {len(runs)} seeds find it, in {min(times):.2f} to {max(times):.2f} s", flush=True
        )

        passes = stress_passes(build_instrument(source, "method_ids", "stress") / "tests/method_ids/method_ids_stress")
        print(f"covered: stress under TSan does not in {SECONDS} s, and passes {passes} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
