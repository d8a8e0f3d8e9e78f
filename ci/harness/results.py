"""What an audit found, as plain values. Every report is made from a list of Rows."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Iterable, Mapping

from .project import relative

INSTRUMENT_ORDER = ("build", "checker", "orders", "spin", "unit", "property", "fuzz", "schedules", "stress", "planted")


class Result(Enum):
    PASS = "pass"
    FAIL = "fail"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Check:
    """One CTest test, or a build that tests depend on."""

    name: str
    component: str
    instrument: str
    arch: str
    tools: str
    deep: bool = False
    surveyed: bool = False  # Its component's `orders` test makes the same search.
    command: tuple[str, ...] = ()
    properties: str = ""  # All else that CTest knows of it, such as its environment.

    def _values(self, option: str) -> list[str]:
        return [word.removeprefix(option) for word in self.command if word.startswith(option)]

    @property
    def scenario(self) -> str | None:
        sources = [word for word in self.command if word.endswith(".cpp") and self.instrument == "checker"]
        return relative(sources[0]) if sources else None

    @property
    def saves_survey(self) -> Path | None:
        """Where an `orders` test leaves its JSON."""
        return next(map(Path, self._values("--save=")), None) if self.instrument == "orders" else None

    @property
    def only(self) -> list[str]:
        """The folders whose orders it judges."""
        return self._values("--only=")


@dataclass(frozen=True)
class Outcome:
    result: Result
    output: str = ""
    seconds: float = 0.0
    reason: str = ""  # Why it did not run.
    by_choice: bool = False  # It was not asked for, so it does not count against the verdict.
    survey: str = ""  # The JSON of `fencepost orders`.
    kept_from: str = ""  # When it passed, if that was in an earlier run with the same inputs.

    @property
    def headline(self) -> str:
        """The line that best says why it failed."""
        telling = re.findall(
            r"^.*(?:violation|inconclusive|SUMMARY:|\[  FAILED  \]|error).*", self.output, re.MULTILINE
        )
        return self.reason or next(iter(telling), self.output.strip().rpartition("\n")[2]) or "failed"


@dataclass(frozen=True)
class Row:
    """The checks of one component, instrument and architecture. Deep checks have a row of their own."""

    component: str
    instrument: str
    arch: str
    outcomes: Mapping[Check, Outcome]

    @property
    def result(self) -> Result:
        return worst(self.outcomes.values())

    @property
    def seconds(self) -> float:
        return sum(outcome.seconds for outcome in self.outcomes.values())

    @property
    def kept(self) -> str:
        times = [outcome.kept_from for outcome in self.outcomes.values() if outcome.kept_from]
        share = "" if len(times) == len(self.outcomes) else f"{len(times)} of {len(self.outcomes)} "
        return f"{share}kept from an earlier run ({min(times)})" if times else ""

    @property
    def covered(self) -> list[str]:
        """What failed, why anything did not run, and what the checks that passed say that they covered."""
        lines = [f"FAILED: {check.name}" for check, got in self.outcomes.items() if got.result is Result.FAIL]
        lines += [got.reason for got in self.outcomes.values() if got.reason]
        lines += [self.kept] if self.kept else []
        passed = {check: got.output for check, got in self.outcomes.items() if got.result is Result.PASS}
        claims: list[str] = []
        for tools in dict.fromkeys(check.tools for check in passed):
            outputs = {check: output for check, output in passed.items() if check.tools == tools}
            lines.append(f"{_totals(outputs)} ({tools})")
            # A second build of the same tests would only say the same again.
            claims = claims or _claims(outputs)
        return list(dict.fromkeys(lines + claims))


# What GoogleTest, libFuzzer and `fencepost check` count in their own closing lines. Each is added up over a row.
_COUNTS = {
    r"^\[  PASSED  \] (\d+) test": "tests",
    r"^\[  SKIPPED \] (\d+) test": "tests SKIPPED",
    r"^Done (\d+) runs": "inputs",
    r"^covered: ([\d,]+) executions? under": "executions",
}


def _totals(passed: Mapping[Check, str]) -> str:
    text = "\n".join(passed.values())
    totals = []
    for pattern, unit in _COUNTS.items():
        if counts := re.findall(pattern, text, re.MULTILINE):
            total = sum(int(count.replace(",", "")) for count in counts)
            totals.append(f"{total:,} {re.sub(r's(?= |$)', '', unit) if total == 1 else unit}")
    return ", ".join(totals) or f"{len(passed)} passed"


def covered_lines(output: str) -> list[str]:
    return re.findall(r"^covered: (.*)", output, re.MULTILINE)


def _claims(passed: Mapping[Check, str]) -> list[str]:
    """A scenario is named for its property. Any other test speaks for itself."""
    scenarios = [check.name.split(".")[-1] for check, output in passed.items() if output.startswith("verified: no ")]
    lines = [line for output in passed.values() for line in covered_lines(output)]
    own = [line for line in lines if not any(re.match(count, f"covered: {line}") for count in _COUNTS)]
    return [f"verified: {', '.join(scenarios)}", *own] if scenarios else own


def worst(outcomes: Iterable[Outcome]) -> Result:
    results = {outcome.result for outcome in outcomes}
    if Result.FAIL in results:
        return Result.FAIL
    return Result.PASS if results == {Result.PASS} else Result.NOT_RUN


def into_rows(outcomes: Mapping[Check, Outcome]) -> list[Row]:
    def place(check: Check) -> tuple[str, int, str, bool, bool]:
        rank = (*INSTRUMENT_ORDER, check.instrument).index(check.instrument)
        return check.component, rank, check.instrument, check.deep, check.arch == "aarch64"

    groups: dict[tuple[str, str, str], dict[Check, Outcome]] = {}
    for check in sorted(outcomes, key=place):
        instrument = f"{check.instrument} (deep)" if check.deep else check.instrument
        groups.setdefault((check.component, instrument, check.arch), {})[check] = outcomes[check]
    return [Row(*key, group) for key, group in groups.items()]


def verdict(rows: Iterable[Row]) -> Result:
    """A pass only if something ran, and all that was asked for ran and passed."""
    return worst(outcome for row in rows for outcome in row.outcomes.values() if not outcome.by_choice)
