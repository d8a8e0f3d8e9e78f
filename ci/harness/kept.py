"""Remembers the tests that passed, so that one whose inputs are the same need not run again."""

import json
import time
from pathlib import Path
from typing import Any, Callable, Sequence

from .inputs import Inputs
from .results import Check, Outcome, Result

Runner = Callable[[Sequence[Check]], dict[Check, Outcome]]


def _load(store: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(store.read_text()))
    except (FileNotFoundError, ValueError):
        return {}


def _save(store: Path, passes: dict[str, Any]) -> None:
    store.parent.mkdir(parents=True, exist_ok=True)
    store.write_text(json.dumps(passes))


def run_unless_kept(checks: Sequence[Check], run: Runner, store: Path, fresh: bool) -> dict[Check, Outcome]:
    passes, before = _load(store), Inputs()
    keys = {check: before.key(check) for check in checks}
    kept = {}
    for check, key in keys.items():
        if not fresh and key and passes.get(check.name, {}).get("key") == key:
            kept[check] = Outcome(Result.PASS, **passes[check.name]["outcome"])
        else:
            passes.pop(check.name, None)
    # Saved now too, so that a test that fails in a run which is then interrupted has no earlier pass to fall back on.
    _save(store, passes)

    ran = run([check for check in checks if check not in kept])
    after = Inputs()
    for check, outcome in ran.items():
        # If a file was edited during the run, nobody knows which version passed.
        if outcome.result is Result.PASS and keys[check] and keys[check] == after.key(check):
            fields = {"output": outcome.output, "survey": outcome.survey, "kept_from": time.strftime("%Y-%m-%d %H:%M")}
            passes[check.name] = {"key": keys[check], "outcome": fields}
    _save(store, passes)
    return kept | ran
