"""What ci/audit keeps from earlier runs, takes from the `orders` run, and reports, on a toy with a mock checker."""

import json
import os
import re
import shutil
import subprocess
import unittest
from typing import Any
from unittest import mock

from toy import ToyProject

# It logs its subcommand. A scenario that says "faulty" has a violation. With -DDEEP, so has one that says "rare".
CHECKER = """#!/usr/bin/python3
import json, pathlib, sys
print(sys.argv[1], file=open(pathlib.Path(__file__).parents[1] / "calls", "a"))
faults = ["faulty", "rare"] if "-DDEEP" in sys.argv else ["faulty"]
scenarios = [
    {"file": name, "verdict": "violation" if any(word in open(name).read() for word in faults) else "verified",
     "executions": 7, "message": None} for name in sys.argv if name.endswith(".cpp")]
site = {"file": "core/fencepost/flag/flag.hpp", "line": 2, "column": 1, "operation": "store", "order": "relaxed",
        "status": "relaxed", "suggested": None, "cause": None, "evidence": []}
print(json.dumps({"model": "c++20", "scenarios": scenarios, "sites": [site]}))
sys.exit(any(each["verdict"] != "verified" for each in scenarios))
"""
COMPONENT = """add_executable(fencepost IMPORTED)
set_target_properties(fencepost PROPERTIES IMPORTED_LOCATION "${PROJECT_SOURCE_DIR}/build/bin/fencepost")
fencepost_scenarios(other ORDERS flag)
"""
FLAG = "#include <base/inner.hpp>\nvoid raise() { flag.store(true, std::memory_order_%s); }\n"
TABLE = 'extern "C" int puts(const char*);\nint main() { puts("%s"); }\n'
ROW = "state == Idle && event == Start -> state = %s; flags = flags & ~0 | 0"


class Audit(ToyProject):
    def setUp(self) -> None:
        super().setUp()
        self.component("other", COMPONENT)
        self.write("build/bin/fencepost", CHECKER)
        self.write("build/lib/fencepost/runtime.so", "")
        self.write("core/fencepost/flag/flag.hpp", FLAG % "relaxed")
        self.write("core/base/inner.hpp", "")
        self.write("models/scenarios/other/first.cpp", '// It holds.\n// Bounds: two threads.\n#include "help.hpp"\n')
        self.write("models/scenarios/other/help.hpp", "#include <fencepost/flag/flag.hpp>\n")
        self.write("models/scenarios/other/second.cpp", "")

    def calls(self) -> list[str]:
        """What the checker was asked since the last look."""
        log = self.root / "build/calls"
        words = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return words

    def rows(self, *arguments: str) -> dict[str, Any]:
        return {row["instrument"]: row for row in json.loads(self.command("audit", "--json", *arguments).stdout)}

    def git(self, *words: str) -> None:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *words], cwd=self.root, check=True, capture_output=True)

    def test_a_scenario_is_searched_once_unless_it_fails(self) -> None:
        self.assertIn("14 executions (release)", self.rows("other")["checker"]["covered"])
        self.assertEqual(self.calls(), ["orders"])
        self.write("models/scenarios/other/second.cpp", "faulty")
        for _ in range(2):
            self.assertEqual(self.audit("other"), (1, {"checker": "fail", "orders": "fail"}))
            self.assertEqual(self.calls(), ["orders", "check"])

    def test_a_scenario_with_deep_bounds_is_searched_again_with_them(self) -> None:
        usual = {"checker": "pass", "orders": "pass"}
        self.write("models/scenarios/other/second.cpp", "// It lasts.\nint rare;\n// Deep bounds: not in the heading")
        self.assertEqual(self.audit("other", "--deep"), (0, usual))

        heading = "// It lasts. Bounds: three ids. Deep\n// bounds: nine ids.\n"
        self.write("models/scenarios/other/second.cpp", heading)
        self.calls()
        self.assertEqual(self.audit("other", "--deep"), (0, usual | {"checker (deep)": "pass"}))
        self.assertEqual(sorted(self.calls()), ["check", "orders"])
        page = (self.root / "build/audit/report.html").read_text()
        self.assertEqual(
            re.findall(r"Bounds: ([^<]*)</small></td>\s*<td>(.*)", page),
            [("two threads.", "checker"), ("three ids.", "checker"), ("nine ids.", "checker (deep)")],
        )

        self.write("models/scenarios/other/second.cpp", heading + "int rare;")
        self.assertEqual(self.audit("other"), (0, usual | {"checker (deep)": "not run"}))
        self.assertEqual(self.audit("other", "--deep"), (1, usual | {"checker (deep)": "fail"}))

    def test_a_pass_is_kept_until_any_input_changes(self) -> None:
        self.assertFalse(self.rows("other")["orders"]["kept"])
        self.calls()
        self.write("core/base/not_included.hpp", "")
        (self.root / "core/fencepost/flag/flag.hpp").touch()
        for row in self.rows("other").values():
            self.assertEqual(row["result"], "pass")
            self.assertRegex(row["covered"][0], "^kept from an earlier run")
        self.assertEqual(self.calls(), [])
        self.assertIn("1 memory orders judged", (self.root / "build/audit/report.html").read_text())

        for name in (
            "models/scenarios/other/second.cpp",
            "core/base/inner.hpp",
            "core/fencepost/flag/new.hpp",
            "build/bin/fencepost",
            "build/lib/fencepost/runtime.so",
        ):
            with self.subTest(name):
                with (self.root / name).open("a") as file:
                    print(file=file)
                os.utime(file.name, (0, 0))
                self.assertFalse(self.rows("other")["checker"]["kept"])
                self.assertEqual(self.calls(), ["orders"])
        self.assertFalse(self.rows("other", "--fresh")["orders"]["kept"])
        with mock.patch.dict(os.environ, CXX="another-compiler"):
            self.assertFalse(self.rows("other")["orders"]["kept"])

    def is_kept(self) -> bool:
        return bool(self.rows("other")["orders"]["kept"])

    def test_the_compiler_says_which_headers_are_inputs(self) -> None:
        self.write("core/by macro é.hpp", "")
        self.write("core/by_judged.hpp", "")
        self.write("core/disabled.hpp", "")
        self.write("core/fencepost/flag/alone.hpp", "#include <by_judged.hpp>\n")
        self.write(
            "models/scenarios/other/second.cpp",
            '#define NAME "by macro é.hpp"\n# /**/ include \\\n NAME\n'
            "#if __has_include(<optional.hpp>)\n#endif\n#if 0\n#include <disabled.hpp>\n#endif\n",
        )
        self.assertFalse(self.is_kept())
        self.write("core/disabled.hpp", "// Edited.")
        self.assertTrue(self.is_kept())
        hides_another = "models/scenarios/other/by macro é.hpp"
        for name in ("core/by macro é.hpp", "core/by_judged.hpp", "core/optional.hpp", hides_another):
            with self.subTest(name):
                self.write(name, "// Edited.")
                self.assertFalse(self.is_kept())
        self.assertTrue(self.is_kept())

    def test_nothing_is_kept_while_the_headers_are_in_doubt(self) -> None:
        with mock.patch.dict(os.environ, CXX="another-compiler"):
            self.assertEqual([self.is_kept(), self.is_kept()], [False, True])
            self.write("core/for_another_compiler.hpp", "")
            self.assertFalse(self.is_kept())
        self.write("models/scenarios/other/second.cpp", '#include "missing.hpp"\n')
        self.assertEqual([self.is_kept(), self.is_kept()], [False, False])

    def test_a_program_is_run_again_when_it_or_its_data_changes(self) -> None:
        shutil.copy("/bin/grep", self.root / "build/program")
        self.write("tests/other/data.log", "right")
        command = '"${PROJECT_SOURCE_DIR}/build/program" right ../../../../tests/other/data.log'
        self.component("other", f"fencepost_test(other unit all COMMAND {command})")
        self.assertEqual([self.rows("other")["unit"]["kept"] for _ in range(2)], [False, True])
        self.write("tests/other/data.log", "wrong")
        self.assertEqual(self.audit("other"), (1, {"unit": "fail"}))
        self.write("tests/other/data.log", "right")
        self.assertFalse(self.rows("other")["unit"]["kept"], "a failure ends the earlier pass")
        shutil.copy("/bin/false", self.root / "build/program")
        self.assertEqual(self.audit("other"), (1, {"unit": "fail"}))

    def test_a_script_is_run_again_when_any_file_changes(self) -> None:
        self.write("tests/other/script", '#!/bin/sh\ngrep -q right "$(dirname "$0")/../../docs/page.md"\n')
        self.write("docs/page.md", "right")
        self.component("other", 'fencepost_test(other unit all COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/script")')
        self.assertEqual([self.rows("other")["unit"]["kept"] for _ in range(2)], [False, True])
        self.write("core/fencepost/flag/flag.hpp", "")
        self.assertFalse(self.rows("other")["unit"]["kept"])
        self.write("docs/page.md", "wrong")
        self.assertEqual(self.audit("other"), (1, {"unit": "fail"}))

    def test_a_deep_test_is_always_run(self) -> None:
        self.component("other", "fencepost_test(other unit long COMMAND true DEEP)")
        self.assertEqual([self.rows("other", "--deep")["unit (deep)"]["kept"] for _ in range(2)], [False, False])

    def test_an_edit_during_the_run_voids_it(self) -> None:
        self.write("build/bin/fencepost", CHECKER.replace("\n", '\nopen("core/fencepost/flag/flag.hpp", "w")\n', 1))
        self.assertEqual(self.rows("other")["any"]["covered"], ["the core was edited during the audit: run it again"])
        self.write("core/fencepost/flag/flag.hpp", FLAG % "relaxed")
        self.assertFalse(self.rows("other")["orders"]["kept"])

    def test_a_folder_whose_orders_nobody_judges_fails_the_audit(self) -> None:
        self.assertEqual(self.audit()[0], 0)
        self.write("core/fencepost/forgotten/counter.hpp", "std::atomic<int> count;")
        result = self.command("audit")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, "core +orders .* fail +FAILED: core/fencepost/forgotten")

    def test_base_leads_with_committed_and_uncommitted_changes_and_touches_nothing(self) -> None:
        self.write("core/fencepost/flag/flag.hpp", FLAG % "release")
        self.write("models/protocol/print_table.cpp", TABLE % (ROW % "Mark"))
        self.git("init")
        self.git("add", "core", "models")
        self.git("commit", "-m", "First")
        self.write("models/protocol/print_table.cpp", TABLE % (ROW % "Full"))
        self.git("commit", "-am", "Second")
        self.write("core/fencepost/flag/flag.hpp", FLAG % "relaxed")
        self.write("core/fencepost/flag/untracked.hpp", "int get() { return count.load(); }\n")

        def files() -> dict[str, tuple[bytes, int]]:
            paths = [path for top in (".git", "core", "models") for path in (self.root / top).rglob("*")]
            return {str(path): (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}

        before = files()
        text = self.command("audit", "--base", "HEAD~1").stdout
        self.assertEqual(files(), before)
        self.assertRegex(text, r"^Changed since HEAD~1 .*\n\ncore/fencepost/flag/flag.hpp:2: release → relaxed\n")
        self.assertIn("untracked.hpp:1: added\n    + return count.load();\n    not judged", text)
        for report in (
            text,
            *((self.root / "build/audit" / name).read_text() for name in ("report.html", "summary.md")),
        ):
            self.assertIn("release → relaxed", report)
            self.assertIn("Idle on Start: now leads to Full; it led to Mark", report)

        for revision in ("nowhere", "--all"):
            refused = self.command("audit", f"--base={revision}")
            self.assertEqual(refused.returncode, 2)
            self.assertIn(f"'{revision}' is not a commit", refused.stderr)


if __name__ == "__main__":
    unittest.main()
