"""Builds the project, runs every instrument on it and prints one table. Exits 0 only if all that was asked for ran and
passed."""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Sequence

from . import table
from .ctest import Suite, list_checks
from .presets import HOST_ARCH, Preset, tested_presets
from .project import BUILD, add_table_options, command_line, components, progress
from .results import Check, Outcome, Result, Row, into_rows, verdict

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
    }


def _build(preset: Preset, wanted: Sequence[str], deep: bool, jobs: int) -> Plan:
    plan: Plan = {
        check: _not_run("needs --deep", by_choice=True) if check.deep and not deep else None
        for check in list_checks(preset)
        if check.component in wanted
    }
    targets = sorted({check.component for check in plan if plan[check] is None})
    if not targets or preset.build(targets, jobs):
        return plan
    # A program left from an earlier build would still pass, so no test of a broken component is run.
    for broken in [target for target in targets if len(targets) == 1 or not preset.build([target], jobs)]:
        for check in plan:
            if check.component == broken and plan[check] is None:
                plan[check] = _not_run(f"the {preset.name} build failed")
        plan[Check(f"the {preset.name} build", broken, "build", preset.arch, preset.tools)] = Outcome(Result.FAIL)
    return plan


def audit(presets: Sequence[Preset], wanted: Sequence[str], deep: bool, jobs: int) -> list[Row]:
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

    ready = [check for check in plan if plan[check] is None]
    progress(f"running {len(ready)} tests")
    ran = Suite(BUILD / "audit", configured).run(ready, jobs)
    lost = _not_run("CTest gave no result")
    return into_rows({check: ran.get(check.name, lost) if known is None else known for check, known in plan.items()})


def main() -> int:
    parser = command_line("audit", __doc__)
    add_table_options(parser, components())
    parser.add_argument("--deep", action="store_true", help="also run the long searches, fuzzing and planted bugs")
    options = parser.parse_intermixed_args()

    rows = audit(tested_presets(), options.components, options.deep, options.jobs)
    progress(table.verdict_line(rows) if options.json else "done\n")
    print(table.as_json(rows) if options.json else table.as_text(rows))
    return 0 if verdict(rows) is Result.PASS else 1


if __name__ == "__main__":
    sys.exit(main())
