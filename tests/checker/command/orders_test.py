"""fencepost orders."""

import shutil
import unittest
from pathlib import Path
from typing import Any

from fencepost_command import CLANG, GCC, INCONCLUSIVE, PROGRAMS, VERIFIED, VIOLATION
from fencepost_command import at, line_of, main, new_folder, run, run_json

Row = tuple[int, str, str, str, str | None]


def table(report: Any) -> list[Row]:
    return [(s["line"], s["operation"], s["order"], s["status"], s["suggested"]) for s in report["sites"]]


def site_at(report: Any, source: str, mark: str) -> Any:
    return next(site for site in report["sites"] if (site["file"], site["line"]) == (source, line_of(source, mark)))


def statuses(report: Any) -> set[str]:
    return {site["status"] for site in report["sites"]}


class Orders(unittest.TestCase):
    def test_every_status_with_both_compilers(self) -> None:
        expected = [
            ("wrapper", "store", "release", "needed", None),
            ("template", "update", "seq_cst", "can-weaken", "relaxed"),
            ("uninstantiated", "update", "acq_rel", "unreached", None),
            ("default-order", "store", "seq_cst", "unreached", None),
            ("static", "load", "relaxed", "relaxed", None),
            ("passed-on", "store", "release", "can-weaken", "relaxed"),
            ("too-strong", "load", "seq_cst", "can-weaken", "acquire"),
            ("cas", "cas", "acq_rel", "can-weaken", "relaxed"),
            ("cas", "cas-failure", "relaxed", "relaxed", None),
            ("macro", "load", "relaxed", "relaxed", None),
            ("dead-branch", "store", "seq_cst", "unreached", None),
        ]
        for compiler in (GCC, CLANG):
            code, report = run_json("orders", "orders.cpp", env=compiler)
            self.assertEqual((code, report["verdict"]), (VERIFIED, "verified"))
            self.assertEqual(table(report), [(line_of("orders.cpp", mark), *rest) for mark, *rest in expected])

            wrapper = site_at(report, "orders.cpp", "wrapper")
            callers = {caller["line"]: caller["status"] for caller in wrapper["callers"]}
            needy, idle = (line_of("orders.cpp", mark) for mark in ("needy-caller", "idle-caller"))
            self.assertEqual(callers, {needy: "needed", idle: "can-weaken"})
            (evidence,) = wrapper["evidence"]
            self.assertEqual((evidence["order"], evidence["kind"]), ("relaxed", "data-race"))
            self.assertIn("stores ready = 1 (relaxed)", evidence["counterexample"])
            self.assertTrue(evidence["graph"].startswith("digraph"))

    def test_suggestions_are_verified_together(self) -> None:
        result = run("orders", "--strict", "either_order.cpp")
        self.assertEqual(result.returncode, VIOLATION)
        for phrase in (
            f"{at('either_order.cpp', 'fence')}: can-weaken: fence release -> relaxed\n",
            f"{at('either_order.cpp', 'store')}: needed: store release, once the suggestions above are taken\n",
            "hold for the scenarios given",
        ):
            self.assertIn(phrase, result.stdout)

    def test_says_whether_x86_would_hide_it(self) -> None:
        _, report = run_json("orders", "dekker.c")
        self.assertEqual(site_at(report, "dekker.c", "store")["evidence"][0]["x86_64"], "shown")
        self.assertEqual(site_at(report, "dekker.c", "load")["evidence"][0]["x86_64"], "hidden")

    def test_strict_fails_on_unreached_alone(self) -> None:
        self.assertEqual(run("orders", "--strict", "dekker.c").returncode, VIOLATION)
        self.assertEqual(run("orders", "--strict", "dekker.c", "--", "-DALL_USED").returncode, VERIFIED)

    def test_a_failure_order_and_load_buffering_count_as_needs(self) -> None:
        _, report = run_json("orders", "weakened.c", "--", "-DFAILED_CAS")
        line = line_of("weakened.c", "cas")
        self.assertIn((line, "cas-failure", "acquire", "needed", None), table(report))
        self.assertIn((line, "cas", "acquire", "can-weaken", "relaxed"), table(report))
        _, report = run_json("orders", "weakened.c", "--", "-DLOAD_BUFFERING")
        self.assertEqual(site_at(report, "weakened.c", "buffered")["evidence"][0]["kind"], "load-buffering")

    def test_copies_that_only_a_weakened_search_reaches_are_weakened_too(self) -> None:
        _, report = run_json("orders", "weakened.c", "--", "-DSECOND_COPY")
        self.assertEqual(site_at(report, "weakened.c", "acquire")["status"], "needed")

    def test_a_cut_search_never_suggests(self) -> None:
        words = ("--time-limit-each", "1", "weakened.c", "--", "-DEXPLODES")
        code, report = run_json("orders", "--strict", *words)
        self.assertEqual((code, report["verdict"]), (INCONCLUSIVE, "verified"))
        self.assertEqual(site_at(report, "weakened.c", "acquire")["status"], "unknown")
        self.assertNotIn("can-weaken", statuses(report))

    def test_a_faulty_scenario_is_shown_and_nothing_is_judged(self) -> None:
        result = run("orders", "dekker.c", "volatile_flag.c")
        self.assertEqual(result.returncode, VIOLATION)
        self.assertIn("volatile_flag.c: violation as written: data race on flag", result.stdout)
        self.assertNotRegex(result.stdout, "needed|can-weaken|unreached")


class Library(unittest.TestCase):
    """Two scenarios over one header. Only the second needs its orders."""

    folder: Path

    def setUp(self) -> None:
        self.folder = new_folder()
        shutil.copytree(PROGRAMS / "library", self.folder, dirs_exist_ok=True)

    def survey(self, *words: str, env: dict[str, str] = GCC) -> list[tuple[str, str, str]]:
        _, report = run_json("orders", *words, cwd=self.folder, env=env)
        return [(site["file"], site["operation"], site["status"]) for site in report["sites"]]

    def test_only_keeps_to_a_folder_and_reads_all_of_it(self) -> None:
        flag, unused = "include/flag.h", ("include/unused.h", "fence", "unreached")
        alone = self.survey("--only", "include", "alone.c")
        self.assertEqual(alone, [(flag, "store", "can-weaken"), (flag, "load", "can-weaken"), unused])
        both = self.survey("--only", "include", "alone.c", "shared.c")
        self.assertEqual(both, [(flag, "store", "needed"), (flag, "load", "needed"), unused])

    def test_wrappers_are_reported_at_their_callers(self) -> None:
        sites = self.survey("--wrappers", "include", "shared.c")
        self.assertEqual(sites, [("shared.c", "store", "needed"), ("shared.c", "load", "needed")])

    def test_builds_once(self) -> None:
        compiler = self.folder / "logging-gcc"
        compiler.write_text('#!/bin/sh\necho "$@" >>log\nexec gcc "$@"\n')
        compiler.chmod(0o755)
        self.survey("shared.c", env={"CC": str(compiler)})
        self.assertEqual((self.folder / "log").read_text().count("libfencepost_runtime.so"), 1)


if __name__ == "__main__":
    main("fencepost orders, with g++ and clang")
