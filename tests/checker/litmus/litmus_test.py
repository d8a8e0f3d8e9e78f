"""Runs litmus cases through `fencepost check` under every model, and compares with what each is known to allow."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, Iterator, Sequence

from litmus_cases import Case, interleaved_outcomes, read_cases, to_c

MODELS = ("rc11", "x86-64", "sc", "c++20")
BATCH = 250
LEAST_VERIFIED = 0.99


def mistakes(case: Case, model: str, result: dict[str, Any]) -> Iterator[str]:
    found = {outcome["output"].strip() for outcome in result["outcomes"]}
    allowed = set(case.outcomes)
    if model == "x86-64":
        allowed -= set(case.not_on_x86_64)
    elif model == "sc":
        allowed = interleaved_outcomes(case)
    elif model == "rc11" and result["executions"] != case.executions:
        yield f"{result['executions']} executions, not {case.executions}"
    required = allowed
    if model == "c++20":
        allowed = allowed | set(case.only_on_aarch64)
        required = allowed if result["verdict"] == "verified" else required
    if required - found:
        yield f"misses {sorted(required - found)}"
    if found - allowed:
        yield f"wrongly allows {sorted(found - allowed)}"
    doubts_rightly = model == "c++20" and result["verdict"] == "inconclusive" and result["load_buffering"]
    if result["verdict"] != "verified" and not doubts_rightly:
        yield f"{result['verdict']}: {result['message']}"


def results(
    fencepost: Sequence[str], cases: Sequence[Case], models: Sequence[str]
) -> Iterator[tuple[Case, str, dict[str, Any]]]:
    with tempfile.TemporaryDirectory(prefix="fencepost litmus ") as folder:
        source, program = Path(folder, "cases.c"), Path(folder, "cases")
        for first in range(0, len(cases), BATCH):
            batch = cases[first : first + BATCH]
            source.write_text(to_c(batch))
            subprocess.run([*fencepost, "build", "-o", program, source], check=True)
            for index, case in enumerate(batch):
                for model in models:
                    options = ["--json", "--jobs=1", f"--model={model}", f"--built={program}", "--", str(index)]
                    ran = subprocess.run([*fencepost, "check", *options], stdout=subprocess.PIPE)
                    yield case, model, json.loads(ran.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("cases.jsonl"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth case")
    parser.add_argument("--model", action="append", choices=MODELS, help="default: all")
    parser.add_argument("fencepost", nargs="+", help="the command")
    options = parser.parse_args()
    cases = read_cases(options.cases)[:: options.every]
    models = options.model or MODELS

    tally: Counter[str] = Counter()
    for case, model, result in results(options.fencepost, cases, models):
        for mistake in mistakes(case, model, result):
            print(f"{case.name} under --model {model}: {mistake}")
            tally["mistakes"] += 1
        if model == "c++20" and not case.only_on_aarch64:
            tally["plain"] += 1
            tally["verified"] += result["verdict"] == "verified"
    print(f"covered: {len(cases):,} litmus cases under {', '.join(models)}")
    if tally["plain"]:
        print(f"verified by default: {tally['verified']:,} of the {tally['plain']:,} with no AArch64-only outcome")
    # One false doubt is more than a hundredth of a small sample.
    too_many_doubts = tally["plain"] - tally["verified"] > max(1, (1 - LEAST_VERIFIED) * tally["plain"])
    return 1 if tally["mistakes"] or too_many_doubts else 0


if __name__ == "__main__":
    sys.exit(main())
