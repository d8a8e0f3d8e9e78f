"""What the runs of `fencepost orders` found."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

from .project import ROOT, relative
from .results import Check, Outcome, Result


@dataclass(frozen=True)
class Evidence:
    """The counterexample for one weaker order. The fields are those of docs/orders.md."""

    order: str
    scenario: str
    message: str
    x86_64: str
    counterexample: str
    graph: str | None


@dataclass(frozen=True)
class Site:
    file: str
    line: int
    column: int
    operation: str
    order: str
    status: str
    suggested: str | None = None
    cause: str | None = None
    evidence: tuple[Evidence, ...] = ()

    @property
    def is_justified(self) -> bool:
        return self.status in ("needed", "relaxed")

    @property
    def remark(self) -> str:
        """Why it has its status, in a line."""
        if self.suggested:
            return f"the scenarios also pass with {self.suggested}"
        return self.cause or "; ".join(f"as {each.order}: {each.message}" for each in self.evidence)


def _site(entry: dict[str, Any]) -> Site:
    evidence = tuple(
        Evidence(e["order"], relative(e["scenario"]), e["message"], e["x86_64"], e["counterexample"], e["graph"])
        for e in entry["evidence"]
    )
    fields = {name: entry[name] for name in ("line", "column", "operation", "order", "status", "suggested", "cause")}
    return Site(relative(entry["file"]), evidence=evidence, **fields)


def sites_of(outcomes: Iterable[Outcome]) -> list[Site]:
    sites = [_site(entry) for outcome in outcomes if outcome.survey for entry in json.loads(outcome.survey)["sites"]]
    return sorted(sites, key=lambda site: (site.file, site.line, site.column))


def verified_on_the_way(checks: Iterable[Check], outcomes: Mapping[Check, Outcome]) -> dict[Check, Outcome]:
    """`orders` first searches each scenario as written, so the check of one that it verified need not be run too."""
    verified = {}
    for check, outcome in outcomes.items():
        survey = json.loads(outcome.survey or '{"scenarios": []}')
        for scenario in survey["scenarios"]:
            if scenario["verdict"] == "verified":
                covered = f"covered: {scenario['executions']:,} executions under --model {survey['model']}"
                passed = Outcome(Result.PASS, f"verified: no execution is faulty\n{covered}\n")
                verified[check.component, relative(scenario["file"])] = replace(passed, kept_from=outcome.kept_from)
    keys = {check: (check.component, check.scenario or "") for check in checks if check.surveyed}
    return {check: verified[key] for check, key in keys.items() if key in verified}


def _only_includes(path: Path) -> bool:
    line = r"(|//.*[^\\]|#pragma once|#include <fencepost/[\w/]+\.hpp>)"
    return path.is_file() and all(re.fullmatch(line, each) for each in path.read_text(errors="replace").splitlines())


def left_out(checks: Sequence[Check]) -> list[str]:
    """The folders of the core, and any files beside them, whose orders none of these tests judges."""
    judged = {relative(path) for check in checks if check.saves_survey and not check.deep for path in check.only}
    return sorted({relative(path) for path in ROOT.glob("core/fencepost/[!.]*") if not _only_includes(path)} - judged)


def left_out_advice(path: str) -> str:
    return f"no test judges the orders of {path}: name its folder after ORDERS in a call of fencepost_scenarios()"
