"""One CTest run over several build folders."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Sequence
from xml.etree import ElementTree

from .presets import Preset
from .project import ROOT, progress
from .results import Check, Outcome, Result

# No verdict on the core rests on the planted bugs, or on the checker's other interfaces and its AArch64 build.
# In an audit they are deep.
_LEFT_TO_CI_TEST = re.compile(r"\.planted\.|^checker\.tool\.(command|hotspot|suites)|^aarch64/checker\.")


@dataclass(frozen=True)
class Suite:
    """The tests of some configured presets. CTest's own files go in `folder`."""

    folder: Path
    presets: Sequence[Preset]

    def command(self, jobs: int) -> list[str]:
        self.folder.mkdir(parents=True, exist_ok=True)
        lines = [f"subdirs([==[{preset.folder}]==])\n" for preset in self.presets]
        (self.folder / "CTestTestfile.cmake").write_text("".join(lines))
        return ["ctest", "--test-dir", str(self.folder), f"-j{jobs}", "--output-on-failure", "--no-tests=error"]

    def run(self, checks: Sequence[Check], jobs: int) -> dict[Check, Outcome]:
        """Runs those tests, with progress on standard error. One that CTest does not report on is left out."""
        wanted = {check.name: check for check in checks}
        if not wanted:
            return {}
        everything = [check for preset in self.presets for check in list_checks(preset)]
        numbers = [str(number) for number, check in enumerate(everything, 1) if check.name in wanted]
        report = self.folder / "junit.xml"
        for stale in [report, *(check.saves_survey for check in checks if check.saves_survey)]:
            stale.unlink(missing_ok=True)
        progress(f"running {len(wanted)} tests")
        keep_output = ["--test-output-size-passed", str(1 << 22), "--test-output-size-failed", str(1 << 22)]
        select = ["-I", ",".join(["0", "0", "0", *numbers])]
        subprocess.run(
            [*self.command(jobs), *select, *keep_output, "--no-label-summary", "--output-junit", str(report)],
            stdout=sys.stderr,
        )
        if not report.exists():
            return {}
        cases = {case.attrib["name"]: case for case in ElementTree.parse(report).iter("testcase")}
        return {check: _with_survey(check, _outcome(cases[check.name])) for check in checks if check.name in cases}


def _with_survey(check: Check, outcome: Outcome) -> Outcome:
    saved = check.saves_survey
    return replace(outcome, survey=saved.read_text()) if saved and saved.exists() else outcome


def _outcome(case: ElementTree.Element) -> Outcome:
    output, seconds = case.findtext("system-out", "").replace(f"{ROOT}/", ""), float(case.attrib["time"])
    if case.attrib["status"] == "run":
        return Outcome(Result.PASS, output, seconds)
    if case.attrib["status"] == "fail":
        return Outcome(Result.FAIL, output, seconds)
    return Outcome(Result.NOT_RUN, output, seconds, reason="its program is missing, or was not built")


def list_checks(preset: Preset) -> list[Check]:
    """In CTest's order. Every test has the labels that ci/cmake/Instruments.cmake gives."""
    listing = subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=preset.folder)
    checks = []
    for test in json.loads(listing)["tests"]:
        properties = {entry["name"]: entry["value"] for entry in test.get("properties", [])}
        labels = dict(label.partition(":")[::2] for label in properties.get("LABELS", []))
        if "component" not in labels:
            sys.exit(f"The test {test['name']} has no component: register it with fencepost_test().")
        deep = "deep" in labels or _LEFT_TO_CI_TEST.search(test["name"]) is not None
        check = Check(test["name"], labels["component"], labels["instrument"], preset.arch, preset.tools, deep)
        command = tuple(test.get("command", []))
        checks.append(replace(check, surveyed="surveyed" in labels, command=command, properties=json.dumps(properties)))
    return checks
