"""The orders and transitions that differ between a revision and the work tree. Git is only ever read."""

import difflib
import itertools
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from . import machine
from .machine import Machine, Transition
from .project import ROOT, core_sources, run
from .statements import Statement, statements
from .survey import Site


@dataclass(frozen=True)
class OrderChange:
    file: str
    before: Statement | None
    after: Statement | None
    sites: Sequence[Site] = ()  # How the audit judged `after`.

    @property
    def line(self) -> int:
        """In the work tree, unless the statement is gone."""
        return next(each.first_line for each in (self.after, self.before) if each)

    @property
    def summary(self) -> str:
        def orders(statement: Statement) -> str:
            return ", ".join(statement.orders) or "no order written"

        if not self.before or not self.after:
            return "added" if self.after else "removed"
        if self.before.code == self.after.code:
            return "moved"
        return "edited" if self.before.orders == self.after.orders else f"{orders(self.before)} → {orders(self.after)}"


@dataclass(frozen=True)
class TransitionChange:
    source: str
    event: str
    before: str | None
    after: str | None

    @property
    def summary(self) -> str:
        start = f"{self.source} on {self.event}:"
        if self.before and self.after:
            return f"{start} now leads to {self.after}; it led to {self.before}"
        return (
            f"{start} added, and leads to {self.after}" if self.after else f"{start} removed; it led to {self.before}"
        )


@dataclass(frozen=True)
class Base:
    """The core at some revision. `machine` is None if its table could not be read."""

    name: str
    commit: str
    sources: dict[str, str]
    machine: Machine | None


@dataclass(frozen=True)
class Changes:
    base: Base
    orders: list[OrderChange]
    transitions: list[TransitionChange] | None  # None if either table could not be read.

    @property
    def changed_rows(self) -> set[tuple[str, str]]:
        return {(change.source, change.event) for change in self.transitions or []}


def read_base(revision: str) -> Base:
    """Raises ValueError if there is no such commit."""
    found = run("git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if found.returncode != 0:
        raise ValueError(f"'{revision}' is not a commit of this checkout. {found.stdout}".strip())
    commit = found.stdout.split()[-1]
    listing = ["git", "ls-tree", "-r", "-z", "--name-only", commit, "core", machine.PRINTER]
    with tempfile.TemporaryDirectory() as folder:
        for name in map(os.fsdecode, subprocess.check_output(listing, cwd=ROOT).split(b"\0")[:-1]):
            copy = Path(folder, name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(subprocess.check_output(["git", "cat-file", "blob", f"{commit}:./{name}"], cwd=ROOT))
        return Base(revision, commit, core_sources(Path(folder)), machine.read(Path(folder)))


def order_changes(file: str, old_source: str, new_source: str, sites: Sequence[Site]) -> list[OrderChange]:
    """Every atomic statement that was added, removed, moved or edited. `sites` are those of the new source."""
    old, new = list(statements(old_source)), list(statements(new_source))

    def sites_in(statement: Statement) -> list[Site]:
        return [site for site in sites if statement.first_line <= site.line <= statement.last_line]

    gone: list[Statement] = []
    come: list[Statement] = []
    matcher = difflib.SequenceMatcher(None, [each.code for each in old], [each.code for each in new], autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            gone += old[old_start:old_end]
            come += new[new_start:new_end]
    # Of two statements that change places, the matcher may blame either.
    for before, after in _passed_by_plain_code(old, new):
        if before not in gone and after not in come:
            gone.append(before)
            come.append(after)

    def take_earlier_version(after: Statement) -> Statement | None:
        """Of those that are gone, the one that differs in its orders alone, or else in little."""
        alike = [each for each in gone if each.shape == after.shape] or [
            each
            for each in gone
            if each.looks_atomic and difflib.SequenceMatcher(None, each.shape, after.shape).ratio() > 0.8
        ]
        return gone.pop(gone.index(alike[0])) if alike else None

    # An atomic's operators look like any others, so only the checker knows those sites.
    atomic = [each for each in come if each.looks_atomic or (sites_in(each) and not _shares_line(each, new))]
    shapes = {each.shape for each in gone}
    atomic.sort(key=lambda each: each.shape not in shapes)
    changes = [OrderChange(file, take_earlier_version(each), each, sites_in(each)) for each in atomic]
    changes += [OrderChange(file, each, None) for each in gone if each.looks_atomic]
    return sorted(changes, key=lambda change: change.line)


def _passed_by_plain_code(old: list[Statement], new: list[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """Both versions of each atomic statement that has changed places with another in its run of simple statements."""

    def places(version: list[Statement]) -> dict[str, int]:
        counts = Counter(each.code for each in version)
        return {each.code: index for index, each in enumerate(version) if counts[each.code] == 1}

    was, now = places(old), places(new)
    for _, block in itertools.groupby(new, lambda each: each.code.endswith(";")):
        codes = [each.code for each in block if each.code in was and each.code in now]
        for code in codes:
            swapped = any((was[other] < was[code]) != (now[other] < now[code]) for other in codes)
            if swapped and new[now[code]].looks_atomic:
                yield old[was[code]], new[now[code]]


def _shares_line(statement: Statement, others: Sequence[Statement]) -> bool:
    """Whether a site on its lines is explained by another statement."""
    return any(
        other.looks_atomic and other.first_line <= statement.last_line and statement.first_line <= other.last_line
        for other in others
    )


def transition_changes(old: Machine, new: Machine) -> list[TransitionChange]:
    def effects(table: Machine) -> dict[tuple[str, str], str]:
        def effect(row: Transition) -> str:
            return ", ".join([row.target + (" (a pause)" if row.target in table.pauses else ""), *row.flag_changes])

        return {(row.source, row.event): effect(row) for row in table.transitions}

    before, after = effects(old), effects(new)
    keys = [key for key in after | before if before.get(key) != after.get(key)]
    return [TransitionChange(*key, before.get(key), after.get(key)) for key in keys]


def changes_since(base: Base, sources: dict[str, str], table: Machine | None, sites: Sequence[Site]) -> Changes:
    orders = []
    for file in sorted(base.sources | sources):
        old, new = base.sources.get(file, ""), sources.get(file, "")
        if old != new:
            orders += order_changes(file, old, new, [site for site in sites if site.file == file])
    return Changes(base, orders, transition_changes(base.machine, table) if base.machine and table else None)
