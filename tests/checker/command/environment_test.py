"""Leaks, tokens that hold the environment's choices, and a command that is started in odd surroundings."""

import json
import signal
import subprocess
import unittest
from typing import Any

from fencepost_command import FENCEPOST, INCONCLUSIVE, PROGRAMS, USAGE, VERIFIED, VIOLATION
from fencepost_command import at, built, main, run, run_json


def check(program: str, *options: str) -> tuple[int, Any]:
    return run_json("check", "--built", built("environment.cpp"), *options, "--", program)


class Leaks(unittest.TestCase):
    def test_are_faults_only_on_request(self) -> None:
        self.assertEqual(check("loser_leaks")[0], VERIFIED)
        code, report = check("loser_leaks", "--leaks")
        self.assertEqual((code, report["kind"]), (VIOLATION, "leak"))
        self.assertIn(at("environment.cpp", "leaked"), report["text"])

    def test_a_block_that_a_global_points_to_is_none(self) -> None:
        self.assertEqual(check("loser_frees", "--leaks")[0], VERIFIED)

    def test_a_local_of_a_function_that_calls_exit_may_hold_the_block(self) -> None:
        self.assertEqual(check("exits_with_a_local", "--leaks")[0], INCONCLUSIVE)

    def test_a_cycle_is_one(self) -> None:
        self.assertEqual(check("cycle_leaks", "--leaks")[1]["kind"], "leak")


class Choices(unittest.TestCase):
    def test_a_token_repeats_them(self) -> None:
        for program in ("loser_leaks", "address_is_reused", "ids_are_in_another_order", "permit_comes_early"):
            with self.subTest(program):
                _, found = check(program, "--leaks")
                code, again = check(program, "--replay", found["replay"])
                self.assertEqual((code, again["kind"], again["steps"]), (VIOLATION, found["kind"], found["steps"]))

    def test_a_released_token_keeps_the_semaphores_steps_that_it_has(self) -> None:
        code, report = check("permit_comes_early", "--replay", "fp1-eJxjYGBgYGQAAw4GRkZGHgYAAHwAGQ")
        self.assertEqual((code, report["kind"]), (VIOLATION, "assertion"))

    def test_wake_counts_are_tried_in_combination(self) -> None:
        code, report = check("both_wakes_find_a_waiter")
        self.assertEqual(code, INCONCLUSIVE)
        self.assertIn("futex wake", report["message"])


class Surroundings(unittest.TestCase):
    def from_shell(self, redirections: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["sh", "-c", f'exec "$0" check --json dekker.c {redirections}', FENCEPOST],
            cwd=PROGRAMS,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def test_sigchld_is_ignored(self) -> None:
        result = subprocess.run(
            [FENCEPOST, "check", "--json", "dekker.c"],
            cwd=PROGRAMS,
            capture_output=True,
            timeout=120,
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        )
        self.assertEqual(json.loads(result.stdout)["verdict"], "verified")

    def test_input_and_errors_are_closed(self) -> None:
        self.assertEqual(json.loads(self.from_shell("<&- 2>&-").stdout)["verdict"], "verified")

    def test_output_is_closed(self) -> None:
        result = self.from_shell(">&-")
        self.assertEqual((result.returncode, result.stderr), (USAGE, "fencepost: cannot write to standard output\n"))

    def test_the_temporary_folder_cannot_be_written(self) -> None:
        result = run("check", "dekker.c", env={"TMPDIR": "/proc"})
        self.assertEqual(result.returncode, USAGE)
        self.assertRegex(result.stderr, r"\Afencepost: .*\$TMPDIR.*\n\Z")


if __name__ == "__main__":
    main("leaks, the environment's choices and odd surroundings")
