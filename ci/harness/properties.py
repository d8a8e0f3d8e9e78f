"""The properties that the scenarios state in their first comments, each with the searches behind it."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping

from .project import ROOT, relative
from .results import Check, Outcome, Result, covered_lines, worst


@dataclass(frozen=True)
class Search:
    instrument: str
    source: str
    claim: str
    bounds: str
    outcome: Outcome

    @property
    def covered(self) -> str:
        return self.outcome.reason or "; ".join(covered_lines(self.outcome.output))


@dataclass(frozen=True)
class Property:
    component: str
    name: str
    searches: list[Search] = field(default_factory=list)

    @property
    def result(self) -> Result:
        """A deep search that was not asked for does not take away from the others."""
        return worst(search.outcome for search in self.searches if not search.outcome.by_choice)


def read_heading(source: str, stem: str, deep: bool = False) -> tuple[list[str], str, str]:
    """The names, claim and bounds in `// [name [and name]: ]claim. Bounds: ... [Deep bounds: ...]`. The file's name is
    the default."""
    comment = itertools.takewhile(lambda line: line.startswith("//"), source.splitlines())
    claim, _, bounds = " ".join(line.lstrip("/ ") for line in comment).partition("Bounds:")
    usual, _, larger = bounds.partition("Deep bounds:")
    named = re.match(r"(\w+_\w+(?:(?:, | and )\w+_\w+)*): (.*)", claim)
    names, claim = (re.split(", | and ", named[1]), named[2]) if named else ([stem], claim)
    return names, claim[:1].upper() + claim[1:].strip(), (larger if deep else usual).strip()


def _modelled(model: str) -> dict[str, str]:
    """Each property that a SPIN model names, and in what sense it is checked."""
    safety = set(re.findall(r"(?<!#define )\bcheck\((\w+),", model))
    liveness = {name.removesuffix("_in_time") for name in re.findall(r"^ltl (\w+)", model, re.MULTILINE)}
    kinds = {"safety": safety, "liveness": liveness}
    return {name: " and ".join(kind for kind in kinds if name in kinds[kind]) for name in sorted(safety | liveness)}


def properties_of(outcomes: Mapping[Check, Outcome]) -> list[Property]:
    found: dict[tuple[str, str], Property] = {}

    def add(check: Check, name: str, source: str, claim: str, bounds: str) -> None:
        instrument = f"{check.instrument} (deep)" if check.deep else check.instrument
        search = Search(instrument, source, claim, bounds, outcomes[check])
        found.setdefault((check.component, name), Property(check.component, name)).searches.append(search)

    for check in outcomes:
        if check.scenario:
            source = ROOT / check.scenario
            names, claim, bounds = read_heading(source.read_text(errors="replace"), source.stem, check.deep)
            for name in names:
                add(check, name, check.scenario, claim, bounds or "not stated")
        elif check.instrument == "spin" and check.command:
            # Its bounds are in what it says that it covered.
            for model in sorted(Path(check.command[0]).parent.glob("*.pml")):
                for name, kinds in _modelled(model.read_text()).items():
                    add(check, name, relative(model), f"In a model of the whole protocol, as {kinds}.", "")
    return [found[key] for key in sorted(found)]
