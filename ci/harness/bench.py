"""Times each component beside its peers, in one run. A ratio is the peer's cost over ours, so higher is better.
A missed target is shown and is not an error, because timings depend on the machine."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Sequence

from tabulate import tabulate

from .presets import preset
from .project import ROOT, add_table_options, command_line, components, progress, run

Ratio = dict[str, Any]


def as_text(ratios: Sequence[Ratio]) -> str:
    def cells(row: Ratio) -> list[str]:
        costs = [f"{row[side]:,.2f} {row.get('unit', '')}" if side in row else "" for side in ("ours", "theirs")]
        target = row["target"]
        goal = "" if target is None else f"{target:g}x {'met' if row['ratio'] >= target else 'MISSED'}"
        return [row["component"], row["name"], row["peer"], *costs, f"{row['ratio']:,.2f}x", goal]

    return tabulate(map(cells, ratios), ["component", "name", "peer", "ours", "theirs", "ratio", "target"])


def main() -> int:
    parser = command_line("bench", __doc__)
    add_table_options(parser, components())
    parser.add_argument("--genmc", type=Path, metavar="PATH", help="a GenMC binary, to time the checker beside")
    options = parser.parse_intermixed_args()
    if options.genmc and not options.genmc.is_file():
        parser.error(f"--genmc: no such file: {options.genmc}")

    bench = preset("release")
    if not bench.configure():
        return 1
    known = run("ninja", "-C", bench.folder, "-t", "targets", "all").stdout.splitlines()
    programs = []
    for component in options.components:
        if f"{component}_bench: phony" in known:
            programs.append(f"{component}_bench")
        else:
            progress(f"{component} has no benchmark")
    if not programs or not bench.build(programs, options.jobs):
        return 1

    ratios: list[Ratio] = []
    failed = False
    for program in programs:
        progress(f"running {program}")
        arguments = ["--genmc", options.genmc.resolve()] if options.genmc and program == "checker_bench" else []
        result = subprocess.run([bench.folder / "benchmarks" / program, *arguments], cwd=ROOT, stdout=subprocess.PIPE)
        if result.returncode == 0:
            ratios += json.loads(result.stdout)
        else:
            progress(f"{program} FAILED with status {result.returncode}")
            failed = True
    print(json.dumps(ratios, indent=1) if options.json else as_text(ratios))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
