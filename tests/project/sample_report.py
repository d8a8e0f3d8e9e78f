"""A small report in which all text from outside is markup, if it is not escaped."""

import json

from harness.changes import Base
from harness.machine import Machine, Transition
from harness.project import ROOT
from harness.report import Report, Subject
from harness.results import Check, Outcome, Result, into_rows

MARKUP = "</pre><script>document.title='run'</script><img src=x> **b** `c` [d](e) | @f &lt;"
FILE = "core/fencepost/a <i>/flag.hpp"
SOURCE = f'// {MARKUP}\nvoid raise() {{ flags["{MARKUP}"].store(1, std::memory_order_%s); }}\n'
SCENARIO = ROOT / "models/scenarios/collector/request_served.cpp"


def sample_report(result: Result = Result.PASS) -> Report:
    evidence = {
        "order": "relaxed",
        "scenario": MARKUP,
        "message": MARKUP,
        "x86_64": "hidden",
        "counterexample": f"1 main {MARKUP}",
        "graph": f'digraph {{ a [label="step {MARKUP.replace("&", "&amp;")}"]; a -> b }}',
    }
    site = {"file": FILE, "line": 2, "column": 9, "operation": "store", "order": "release", "status": "needed"}
    survey = {"sites": [site | {"suggested": None, "cause": None, "evidence": [evidence]}]}
    protocol = ROOT / "models/protocol/check.py"

    def check(instrument: str, *command: str, deep: bool = False) -> Check:
        return Check(f"collector.{instrument}", "collector", instrument, "x86-64", "g++", deep, command=command)

    outcomes = {
        check("orders"): Outcome(Result.PASS, f"covered: {MARKUP}", survey=json.dumps(survey)),
        check("checker", str(SCENARIO)): Outcome(
            result, f"start\nviolation: {MARKUP}\ncovered: 12 executions under --model c++20"
        ),
        check("spin", str(protocol)): Outcome(Result.PASS, "covered: 99 states", kept_from="2027-01-01 12:00"),
        check("fuzz", deep=True): Outcome(Result.NOT_RUN, reason="needs --deep", by_choice=True),
    }
    table = Machine((Transition("Idle", "Start", "Mark", sets=("marking",)),), frozenset({"Mark"}))
    sources = {FILE: SOURCE % "release", "core/fencepost/b/unjudged.hpp": "x.load(std::memory_order_acquire);\n"}
    base = Base(MARKUP, "0" * 40, sources | {FILE: SOURCE % "seq_cst"}, Machine())
    return Report(Subject("abc123", "2027-01-02 09:00 UTC", sources, table), into_rows(outcomes), ["heap"], base)
