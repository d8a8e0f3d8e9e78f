"""Each token in released_tokens.jsonl was printed by a released version, and must still lead to its fault.

A token is for a program in pairs/, or for one case of a file in cases/.
"""

import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main(command: str, scratch: Path) -> int:
    @functools.cache
    def built(name: str) -> Path:
        (source,) = HERE.glob(f"*/{name}")
        subprocess.run([command, "build", "-o", scratch / name, source], check=True)
        return scratch / name

    tokens = [json.loads(line) for line in (HERE / "released_tokens.jsonl").read_text().splitlines()]
    failures = 0
    for each in tokens:
        replay = [command, "check", "--json", "--replay", each["token"], "--built", built(each["program"])]
        report = json.loads(subprocess.run([*replay, "--", each.get("case", "")], capture_output=True).stdout)
        if report["kind"] != each["kind"]:
            print(f"FAILED {each}: {report['message']}")
            failures += 1
    print(f"covered: {len(tokens)} replay tokens of released versions")
    return 0 if tokens and failures == 0 else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(sys.argv[1], Path(folder)))
