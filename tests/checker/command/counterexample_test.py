"""What a counterexample says, in text and as a graph."""

import unittest
from pathlib import Path
from xml.etree import ElementTree

from fencepost_command import CLANG, INCONCLUSIVE, VERIFIED, VIOLATION, at, built, main, new_folder, run, run_json


def where(mark: str) -> str:
    return at("faults.cpp", mark)


class Wording(unittest.TestCase):
    def assert_says(self, text: str, *phrases: str) -> None:
        for phrase in phrases:
            self.assertIn(phrase, text)

    def fault(self, name: str, *options: str, code: int = VIOLATION) -> str:
        result = run("check", "-j1", "--built", built("faults.cpp"), *options, "--", name)
        self.assertEqual(result.returncode, code, result.stdout)
        self.assertNotIn("/usr/", result.stdout)
        return result.stdout

    def test_names_every_kind_of_storage_with_both_compilers(self) -> None:
        for result in (run("check", "--built", built("names.cpp")), run("check", "names.cpp", env=CLANG)):
            self.assert_says(
                result.stdout,
                "stores padded.count = 5",
                "stores local = 1",
                "stores Node#1.next = &sentinel",
                "stores head = &Node#1 ",
                f"Node#1: 16 bytes that main allocated at {at('names.cpp', 'new')}",
                "stores atomic#2[2] = 7",
                "stores Node#3.next = null",
                "locks table.lock\n",
                "stores table.slots[3] = -2",
                "stores table.grid[1][2] = 9",
                "stores phase = kMarking",
                "stores span = {begin=1, end=-1}",
                "loads main's own = 0",
                "stores counter = 3",
            )
            self.assertNotRegex(result.stdout, r"_M_|0x|guard|/usr/|\.h:")

    def test_stale_read_names_the_write_that_it_missed(self) -> None:
        code, report = run_json("check", "stale_read.cpp")
        self.assertEqual((code, report["kind"], report["x86_64"]), (VIOLATION, "assertion", "hidden"))
        steps = [(step["thread"], step["action"], step["note"]) for step in report["steps"]]
        self.assertEqual(
            steps,
            [
                ("main", "starts thread 1", ""),
                ("thread 1", "stores data = -42 (relaxed)", ""),
                ("thread 1", "stores ready = true (relaxed)", ""),
                ("main", "loads ready = true (acquire)", "from step 3, not synchronized"),
                ("main", "loads data = 0 (relaxed)", "the initial value; stale, misses the newer -42 of step 2"),
                ("main", "fails the assertion", ""),
            ],
        )
        marks = (at("stale_read.cpp", mark) for mark in ("data-store", "data-load", "assert"))
        self.assert_says(report["text"], *marks, "allowed by C++, cannot happen on x86-64, may on AArch64")

    def test_store_buffering_can_happen_on_x86(self) -> None:
        self.assertIn("This can happen on x86-64", self.fault("store_buffering"))

    def test_a_fault_that_x86_has_elsewhere_is_not_called_hidden(self) -> None:
        text = self.fault("two_faults")
        self.assertNotIn("cannot happen on x86-64", text)
        self.assertIn("--model x86-64 finds another fault", text)

    def test_a_cut_search_under_x86_shows_nothing(self) -> None:
        text = self.fault("fault_before_endless", "--time-limit", "1")
        self.assertNotIn("cannot happen on x86-64", text)
        self.assertIn("is not known", text)

    def test_race_has_both_sides(self) -> None:
        text = self.fault("race")
        self.assert_says(
            text,
            "violation: data race on account.balance\n",
            f"{where('deposit')}: thread 1 writes account.balance",
            f"called from {where('call-deposit')}",
            f"{where('read-balance')}: main reads account.balance",
            "undefined behaviour on every machine",
            "faulty on x86-64 hardware too",
        )
        self.assertNotIn("#", text, "the stop state of a jthread is noise")

    def test_race_with_a_long_copy_names_the_part_that_clashes(self) -> None:
        self.assert_says(self.fault("race_with_a_copy"), "data race on accounts[5].balance\n")

    def test_race_that_x86_hides_is_still_undefined(self) -> None:
        self.assert_says(self.fault("hidden_race"), "undefined behaviour on every machine", "cannot happen on x86-64")

    def test_deadlock_says_who_waits_for_whom(self) -> None:
        self.assert_says(
            self.fault("deadlock"),
            f"{where('wants-left')}: main waits for left, which thread 1 holds",
            f"{where('wants-right')}: thread 1 waits for right, which main holds",
        )

    def test_lost_wakeup_names_the_notification(self) -> None:
        text = self.fault("lost_wakeup")
        self.assertIn(f"{where('wait')}: main waits on changed", text)
        self.assertRegex(text, r"(\d+) +thread 1 .* notifies all .*\n>.* misses the notification of step \1\n")

    def test_livelock_names_the_loop(self) -> None:
        self.assertIn(f"{where('spin')}: main spins for ever on x", self.fault("livelock"))

    def test_use_after_free_has_both_sides(self) -> None:
        self.assert_says(
            self.fault("use_after_free"),
            f"{where('delete')}: main frees Account#1",
            f"{where('use')}: main reads Account#1.balance",
        )

    def test_the_programs_output_stays_text(self) -> None:
        self.assert_says(self.fault("uncaught"), where("throw"), "no such account", r"about to \x1b[31m throw \xff")

    def test_load_buffering_names_the_lines_and_the_cure(self) -> None:
        text = self.fault("load_buffering", code=INCONCLUSIVE)
        cures = [
            f"read at {where(f'read-{a}')} acquire, or the write at {where(f'write-{b}')} release"
            for a, b in (("x", "y"), ("y", "x"))
        ]
        self.assertRegex(text, "|".join(cures))
        self.assert_says(text, where("write-x"), where("write-y"), "does not cover AArch64")
        self.fault("load_buffering", "--model", "rc11", code=VERIFIED)

    def test_a_long_execution_is_shortened(self) -> None:
        text = self.fault("long_story")
        self.assertLess(len(text.splitlines()), 25)
        self.assert_says(text, "Left out: 100 steps", "stale")
        self.assertEqual(self.fault("long_story", "--all-steps").count("updates mine"), 100)


class Graph(unittest.TestCase):
    def labels(self, program: str, *arguments: str) -> list[str]:
        graph = new_folder() / "a graph.svg"
        result = run("check", "--built", built(program), "--graph", graph, "--", *arguments)
        self.assertEqual((result.returncode, result.stderr), (VIOLATION, ""))
        return [text.text or "" for text in ElementTree.parse(graph).iterfind(".//{*}text")]

    def test_draws_threads_steps_and_edges(self) -> None:
        labels = self.labels("faults.cpp", "hidden_race")
        self.assertLessEqual({"main", "thread 1", "read by", "clash", where("deposit")}, set(labels))
        self.assertIn("waits for", self.labels("faults.cpp", "deadlock"))

    def test_the_users_text_stays_text(self) -> None:
        self.assertIn(r'assertion failed: local == 0 && "<b>&amp;\"\\N"', self.labels("names.cpp"))

    def test_says_why_there_is_none(self) -> None:
        graph = new_folder() / "graph.svg"
        words: list[str | Path] = ["check", "--built", built("faults.cpp"), "--graph", graph, "--"]
        verified = run(*words)
        self.assertEqual(verified.returncode, VERIFIED)
        self.assertIn("no counterexample", verified.stderr)
        without_dot = run(*words, "race", env={"PATH": str(graph.parent)})
        self.assertEqual(without_dot.returncode, VIOLATION)
        self.assertIn("cannot run 'dot'", without_dot.stderr)
        self.assertFalse(graph.exists())


if __name__ == "__main__":
    main("counterexamples' wording and graphs, names with g++ and clang")
