"""Runs the real ci/audit and ci/bench on a toy project."""

import json
import unittest

from toy import ToyProject


class Commands(ToyProject):
    def test_a_pass_says_what_was_covered(self) -> None:
        result = self.command("audit", "good")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"good +unit +aarch64 +pass .*\n +seven things\n\nVerdict: PASS")

    def test_one_failure_fails_its_row_and_the_audit(self) -> None:
        self.component("other", "fencepost_test(other unit a COMMAND true)\nfencepost_test(other unit b COMMAND false)")
        self.assertEqual(self.audit(), (1, {"unit": "fail"}))
        self.assertEqual(self.audit("good"), (0, {}))

    def test_a_deep_test_is_not_run_until_asked_for(self) -> None:
        self.component("other", "fencepost_test(other checker long COMMAND false DEEP)")
        self.assertEqual(self.audit(), (0, {"checker (deep)": "not run"}))
        self.assertEqual(self.audit("--deep"), (1, {"checker (deep)": "fail"}))

    def test_planted_bugs_wait_for_a_deep_audit(self) -> None:
        self.component("other", "fencepost_test(other planted bug COMMAND true)")
        self.assertEqual(self.audit(), (0, {"planted (deep)": "not run"}))

    def test_a_broken_build_runs_none_of_its_tests(self) -> None:
        self.component("other", "add_custom_target(bad false)\nfencepost_test(other unit a COMMAND true DEPENDS bad)")
        self.assertEqual(self.audit(), (1, {"build": "fail", "unit": "not run"}))
        self.assertRegex(self.command("audit").stdout, r"good +unit +aarch64 +pass")

    def test_what_cannot_run_is_never_a_pass(self) -> None:
        cases = {
            "": {"any": "not run"},
            "fencepost_test(other unit a COMMAND no-such-program)": {"unit": "not run"},
            "fencepost_test(other checker a COMMAND true DEPENDS fencepost)": {"checker": "not run"},
            'if(FENCEPOST_INSTRUMENTS STREQUAL "stress")\nmessage(FATAL_ERROR no)\nendif()': {"stress": "not run"},
        }
        for text, rows in cases.items():
            with self.subTest(text):
                self.component("other", text)
                self.assertEqual(self.audit(), (1, rows))

    def test_an_unknown_component_is_refused_by_name(self) -> None:
        for name in ("audit", "bench"):
            result = self.command(name, "bufers")
            self.assertEqual(result.returncode, 2)
            self.assertIn("no component 'bufers': choose from good, other", result.stderr)

    def test_bench_passes_genmc_to_the_checker_and_shows_a_miss(self) -> None:
        self.component("checker", "")
        self.component("other", "add_custom_target(checker_bench)")
        program = self.root / "build/release/benchmarks/checker_bench"
        program.parent.mkdir(parents=True)
        row = '{"component": "checker", "name": "%s", "peer": "%s", "ratio": 1.5, "target": 2}'
        program.write_text(f"#!/bin/sh\nprintf '[{row}]' \"$@\"\n")
        program.chmod(0o755)
        rows = json.loads(self.command("bench", "--json", "--genmc", str(program)).stdout)
        self.assertEqual([(row["name"], row["peer"]) for row in rows], [("--genmc", str(program))])
        self.assertRegex(self.command("bench").stdout, "1.50x +2x MISSED")
        program.write_text("#!/bin/sh\nexit 1\n")
        self.assertEqual(self.command("bench").returncode, 1)


if __name__ == "__main__":
    unittest.main()
