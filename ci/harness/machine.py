"""The collector's state machine, as the transition table of some checkout prints it."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Collection

from .project import run

PRINTER = "models/protocol/print_table.cpp"
_ROW = re.compile(r"state == (\w+) && event == (\w+) -> state = (\w+); flags = flags & ~(\d+) \| (\d+)")


@dataclass(frozen=True)
class Transition:
    source: str
    event: str
    target: str
    clears: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()

    @property
    def flag_changes(self) -> list[str]:
        return [f"clears {name}" for name in self.clears] + [f"sets {name}" for name in self.sets]


@dataclass(frozen=True)
class Machine:
    transitions: tuple[Transition, ...] = ()
    pauses: frozenset[str] = frozenset()

    def as_dot(self, marked: Collection[tuple[str, str]]) -> str:
        """Rows whose state and event are in `marked` stand out. The other ways to shut down are left out."""
        lines = [
            "digraph states { ranksep=0.22; nodesep=0.3;",
            'node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, fontsize=11, height=0.3];',
            'edge [fontname=Helvetica, fontsize=9, arrowsize=0.7, color="#6e7781"];',
        ]
        for row in self.transitions:
            is_marked = (row.source, row.event) in marked
            if row.event != "Shutdown" or row.source == "Idle" or is_marked:
                style = ', color="#bc4c00", fontcolor="#bc4c00", penwidth=3' if is_marked else ""
                label = "" if row.event == "Done" else f" {row.event}"
                lines.append(f'"{row.source}" -> "{row.target}" [label="{label}"{style}];')
        lines += [f'"{state}" [penwidth=2.5, fillcolor="#ddf4ff"];' for state in sorted(self.pauses)]
        return "\n".join([*lines, "}"])


def parse(promela: str) -> Machine | None:
    # The flags are the numbers with names in capitals.
    bits = {name.lower(): int(bit) for name, bit in re.findall(r"^#define ([A-Z_]+) (\d+)$", promela, re.MULTILINE)}

    def flags(mask: str) -> tuple[str, ...]:
        return tuple(name for name, bit in bits.items() if int(mask) & bit)

    rows = [Transition(old, event, new, flags(off), flags(on)) for old, event, new, off, on in _ROW.findall(promela)]
    paused = "".join(re.findall(r"^#define PAUSED .*", promela, re.MULTILINE))
    return Machine(tuple(rows), frozenset(re.findall(r"state == (\w+)", paused))) if rows else None


def read(checkout: Path) -> Machine | None:
    """The table is computed by the compiler, so only a program can tell its rows. None if that program fails."""
    if not (checkout / PRINTER).exists():
        return Machine()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "table"
        compiled = run("g++", "-std=c++20", f"-I{checkout / 'core'}", checkout / PRINTER, "-o", program)
        return parse(run(program, "promela").stdout) if compiled.returncode == 0 else None
