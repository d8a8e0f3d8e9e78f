"""All that the page and the summary say, as plain values."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Sequence

from . import machine, table
from .changes import Base, Changes, changes_since
from .machine import Machine
from .project import ROOT, core_sources, run
from .properties import Property, properties_of
from .results import Check, Outcome, Result, Row, verdict
from .statements import statements
from .survey import Site, sites_of

LIMITS = (
    "Scenarios are small, of a few threads. A search is complete within its bounds, and no proof beyond them.",
    "An order is needed if one scenario fails without it. It is strong enough only as far as the scenarios go.",
    "SPIN searches a model of the protocol, under sequential consistency. Only its transitions come from the code.",
    "Unit, property, fuzz, schedule and stress tests sample inputs and schedules.",
    "Runs under qemu show that the code is portable to AArch64. They are no evidence about ordering there.",
)


@dataclass(frozen=True)
class Subject:
    """What is audited."""

    revision: str
    time: str
    sources: dict[str, str]
    machine: Machine | None


def read_subject() -> Subject:
    head = run("git", "rev-parse", "--short=12", "HEAD")
    # A plain `git status` would rewrite the index.
    edits = " with uncommitted edits" if run("git", "--no-optional-locks", "status", "--porcelain").stdout else ""
    revision = head.stdout.strip() + edits if head.returncode == 0 else "a tree outside git"
    return Subject(revision, time.strftime("%Y-%m-%d %H:%M %Z"), core_sources(ROOT), machine.read(ROOT))


@dataclass(frozen=True)
class Report:
    subject: Subject
    rows: Sequence[Row]
    not_asked: Sequence[str]
    base: Base | None = None

    @property
    def result(self) -> Result:
        return verdict(self.rows)

    @property
    def verdict(self) -> str:
        return table.VERDICTS[self.result]

    @cached_property
    def outcomes(self) -> dict[Check, Outcome]:
        return {check: outcome for row in self.rows for check, outcome in row.outcomes.items()}

    @cached_property
    def sites(self) -> list[Site]:
        return sites_of(self.outcomes.values())

    @cached_property
    def properties(self) -> list[Property]:
        return properties_of(self.outcomes)

    @cached_property
    def changes(self) -> Changes | None:
        return changes_since(self.base, self.subject.sources, self.subject.machine, self.sites) if self.base else None

    @property
    def components(self) -> list[str]:
        return list(dict.fromkeys(row.component for row in self.rows))

    @property
    def failures(self) -> dict[Check, Outcome]:
        return {check: outcome for check, outcome in self.outcomes.items() if outcome.result is Result.FAIL}

    @property
    def totals(self) -> list[str]:
        asked = [outcome for outcome in self.outcomes.values() if not outcome.by_choice]
        kept = sum(1 for outcome in asked if outcome.kept_from)
        verified = sum(1 for each in self.properties if each.result is Result.PASS)
        statuses = sorted(Counter(site.status for site in self.sites).items())
        return [
            f"{sum(1 for outcome in asked if outcome.result is Result.PASS)} of {len(asked)} checks passed"
            + (f", {kept} of them kept from an earlier run with the same inputs" if kept else ""),
            f"{verified} of {len(self.properties)} properties verified within their bounds",
            f"{len(self.sites)} memory orders judged" + "".join(f", {count} {status}" for status, count in statuses),
        ]

    @cached_property
    def not_checked(self) -> list[str]:
        gaps = [f"These components were not asked for: {', '.join(self.not_asked)}."] if self.not_asked else []
        unrun: dict[str, list[str]] = {}
        for row in self.rows:
            for reason in dict.fromkeys(got.reason for got in row.outcomes.values() if got.result is Result.NOT_RUN):
                unrun.setdefault(reason, []).append(f"{row.component} {row.instrument} on {row.arch}")
        gaps += [f"Not run ({reason}): {', '.join(names)}." for reason, names in unrun.items()]
        judged = {site.file for site in self.sites}
        sources = {file: text for file, text in self.subject.sources.items() if file not in judged}
        if unjudged := [file for file, text in sources.items() if any(each.orders for each in statements(text))]:
            gaps.append(f"The orders of these files were not judged: {', '.join(unjudged)}.")
        open_sites = [site for site in self.sites if site.status in ("unreached", "unknown")]
        if places := dict.fromkeys(f"{site.file}:{site.line}" for site in open_sites):
            gaps.append(f"These orders are unreached or unknown: {', '.join(places)}.")
        return [*gaps, *LIMITS]
