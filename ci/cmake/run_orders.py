#!/usr/bin/python3
"""Runs `fencepost orders --json`, saves its output for the audit's report, and prints what needs attention.

Usage: run_orders.py --save=FILE COMMAND...
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def main() -> int:
    saved = Path(sys.argv[1].removeprefix("--save="))
    saved.unlink(missing_ok=True)
    # File names come out relative to the checkout.
    result = subprocess.run(sys.argv[2:], cwd=Path(__file__).resolve().parents[2], stdout=subprocess.PIPE)
    if not result.stdout:
        return result.returncode or 1
    survey = json.loads(result.stdout)
    saved.write_bytes(result.stdout)
    for scenario in survey["scenarios"]:
        if scenario["verdict"] != "verified":
            print(f"{scenario['file']}: {scenario['verdict']} as written: {scenario['message']}")
    for site in survey["sites"]:
        if site["status"] not in ("needed", "relaxed"):
            advice = f" -> {site['suggested']}" if site["suggested"] else f" ({site['cause']})" if site["cause"] else ""
            print(f"{site['file']}:{site['line']}: {site['status']}: {site['operation']} {site['order']}{advice}")
    counts = Counter(site["status"] for site in survey["sites"])
    print(f"covered: {', '.join([f'{counts.total()} orders', *(f'{n} {word}' for word, n in sorted(counts.items()))])}")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
