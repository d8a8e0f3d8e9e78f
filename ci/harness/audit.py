"""Builds the project, runs every instrument on it, prints one table and writes a report. Exits 0 only if all that was
asked for ran and passed."""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Sequence

from . import table
from .changes import read_base
from .ctest import Suite, list_checks
from .kept import run_unless_kept
from .presets import HOST_ARCH, Preset, tested_presets
from .project import BUILD, ROOT, add_table_options, command_line, components, core_sources, progress
from .render import as_page, as_summary, changes_as_text
from .report import Report, read_subject
from .results import Check, Outcome, Result, Row, into_rows, verdict
from .survey import left_out, left_out_advice, verified_on_the_way

FOLDER = BUILD / "audit"
PAGE = FOLDER / "report.html"
SUMMARY = FOLDER / "summary.md"

# Each check of a preset, with its outcome if that is already settled, or None if it is ready to run.
Plan = dict[Check, Outcome | None]


def _not_run(reason: str, by_choice: bool = False) -> Outcome:
    return Outcome(Result.NOT_RUN, reason=reason, by_choice=by_choice)


def _unconfigured(preset: Preset, wanted: Sequence[str]) -> Plan:
    """CTest cannot say which tests there would have been, so each of the preset's instruments stands for them."""
    outcome = _not_run(f"the {preset.name} preset could not be configured")
    return {
        Check(f"{preset.name}/{component}.{instrument}", component, instrument, preset.arch, preset.tools): outcome
        for component in wanted
        for instrument in preset.instruments
        if instrument != "bench"
    }


def _build(preset: Preset, wanted: Sequence[str], deep: bool, jobs: int) -> Plan:
    def listed() -> Plan:
        return {
            check: _not_run("needs --deep", by_choice=True) if check.deep and not deep else None
            for check in list_checks(preset)
            if check.component in wanted
        }

    targets = sorted({check.component for check, known in listed().items() if known is None})
    built = not targets or preset.build(targets, jobs)
    plan = listed()  # CTest gives a test's command only once its program exists.
    if built:
        return plan
    # A program left from an earlier build would still pass, so no test of a broken component is run.
    for broken in [target for target in targets if len(targets) == 1 or not preset.build([target], jobs)]:
        for check in plan:
            if check.component == broken and plan[check] is None:
                plan[check] = _not_run(f"the {preset.name} build failed")
        plan[Check(f"the {preset.name} build", broken, "build", preset.arch, preset.tools)] = Outcome(Result.FAIL)
    return plan


def _left_out_of_orders(plan: Plan) -> Plan:
    checks = list(plan)
    if any(check.instrument == "orders" and not check.saves_survey for check in checks):
        return {}  # It could not be set up, which is reported already.
    return {
        Check(path, "core", "orders", HOST_ARCH, ""): Outcome(Result.FAIL, reason=left_out_advice(path))
        for path in left_out(checks)
    }


def _run(ready: Sequence[Check], suite: Suite, jobs: int, fresh: bool) -> dict[Check, Outcome]:
    def run(checks: Sequence[Check]) -> dict[Check, Outcome]:
        return run_unless_kept(checks, lambda rest: suite.run(rest, jobs), FOLDER / "kept.json", fresh)

    outcomes = run([check for check in ready if not check.surveyed])
    outcomes |= verified_on_the_way(ready, outcomes)
    return outcomes | run([check for check in ready if check.surveyed and check not in outcomes])


def audit(presets: Sequence[Preset], wanted: Sequence[str], deep: bool, jobs: int, fresh: bool) -> list[Row]:
    plan: Plan = {}
    # Presets build side by side, since one component gives each too few programs to fill the cores.
    with ThreadPoolExecutor(jobs) as pool:
        progress(f"configuring {' '.join(preset.name for preset in presets)}")
        configured = [preset for preset, ok in zip(presets, pool.map(Preset.configure, presets)) if ok]
        for part in pool.map(lambda preset: _build(preset, wanted, deep, jobs), configured):
            plan |= part
    for preset in presets:
        if preset not in configured:
            plan |= _unconfigured(preset, wanted)
    for component in set(wanted) - {check.component for check in plan}:
        plan[Check(component, component, "any", HOST_ARCH, "")] = _not_run("it has no tests")
    if set(wanted) == set(components()):
        plan |= _left_out_of_orders(plan)

    ran = _run([check for check in plan if plan[check] is None], Suite(FOLDER, configured), jobs, fresh)
    lost = _not_run("CTest gave no result")
    return into_rows({check: ran.get(check, lost) if known is None else known for check, known in plan.items()})


def main() -> int:
    parser = command_line("audit", __doc__)
    add_table_options(parser, components())
    parser.add_argument("--deep", action="store_true", help="also run the long searches, fuzzing and planted bugs")
    parser.add_argument("--base", metavar="REV", help="lead with the orders and transitions that changed since REV")
    parser.add_argument("--fresh", action="store_true", help="also run the tests that passed with the same inputs")
    options = parser.parse_intermixed_args()
    try:
        base = None if options.base is None else read_base(options.base)
    except ValueError as error:
        parser.error(f"--base: {error}")

    # An audit that is cut short must not leave an earlier verdict standing.
    PAGE.unlink(missing_ok=True)
    SUMMARY.unlink(missing_ok=True)
    subject = read_subject()
    rows = audit(tested_presets(), options.components, options.deep, options.jobs, options.fresh)
    if core_sources(ROOT) != subject.sources:
        edited = Check("core", "core", "any", HOST_ARCH, "")
        rows += into_rows({edited: _not_run("the core was edited during the audit: run it again")})

    progress("writing the report")
    report = Report(subject, rows, sorted(set(components()) - set(options.components)), base)
    FOLDER.mkdir(parents=True, exist_ok=True)
    PAGE.write_text(as_page(report), encoding="utf-8")
    SUMMARY.write_text(as_summary(report), encoding="utf-8")
    where = f"Report: {PAGE}\nSummary for a pull request: {SUMMARY}"
    progress(f"{table.verdict_line(rows)}\n{where}" if options.json else f"done\n{where}\n")
    print(table.as_json(rows) if options.json else changes_as_text(report) + table.as_text(rows))
    return 0 if verdict(rows) is Result.PASS else 1


if __name__ == "__main__":
    sys.exit(main())
