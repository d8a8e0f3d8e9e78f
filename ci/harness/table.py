"""An audit's rows as text and as JSON."""

import json
import textwrap
from collections import Counter
from typing import Sequence

from tabulate import tabulate

from .results import Result, Row, verdict

VERDICTS = {Result.PASS: "PASS", Result.FAIL: "FAIL", Result.NOT_RUN: "INCOMPLETE"}


def verdict_line(rows: Sequence[Row]) -> str:
    counts = Counter(row.result for row in rows)
    return f"Verdict: {VERDICTS[verdict(rows)]} ({', '.join(f'{counts[each]} {each.value}' for each in Result)})"


def as_text(rows: Sequence[Row]) -> str:
    def cells(row: Row) -> list[str]:
        covered = "\n".join(textwrap.fill(line, 64, subsequent_indent="  ") for line in row.covered)
        time = f"{row.seconds:.1f} s" if row.seconds else ""
        return [row.component, row.instrument, row.arch, row.result.value, time, covered]

    table = tabulate(map(cells, rows), ["component", "instrument", "arch", "result", "time", "covered"])
    return f"{table}\n\n{verdict_line(rows)}"


def as_json(rows: Sequence[Row]) -> str:
    return json.dumps(
        [
            {
                "component": row.component,
                "instrument": row.instrument,
                "arch": row.arch,
                "result": row.result.value,
                "covered": row.covered,
                "kept": bool(row.kept),
                "seconds": round(row.seconds, 2),
            }
            for row in rows
        ],
        indent=1,
    )
