"""The audit's page and summary, and what --base finds in two versions of a source. Nothing needs to be built."""

import re
import unittest
from html.parser import HTMLParser

import cmarkgfm  # type: ignore[import]
from harness import machine
from harness.changes import order_changes, transition_changes
from harness.machine import Machine, Transition
from harness.project import ROOT
from harness.properties import read_heading
from harness.render import as_page, as_summary
from harness.results import Result
from harness.survey import Site
from sample_report import FILE, MARKUP, sample_report


class Parsed(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.attributes: list[tuple[str, str | None]] = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data: str) -> None:
        self.text += data


class Page(unittest.TestCase):
    def test_its_parts_come_in_order_and_it_stands_alone(self) -> None:
        page = Parsed(as_page(sample_report()))
        ids = [value for name, value in page.attributes if name == "id" and ":" not in str(value)]
        self.assertEqual(ids, ["verdict", "changes", "properties", "orders", "states", "not-checked"])
        self.assertEqual(page.tags.count("svg"), 3)  # The counterexample, among the changes too, and the states.
        links = [str(value) for name, value in page.attributes if name in ("src", "href", "xlink:href")]
        self.assertEqual([link for link in links if not link.startswith("#")], [])

    def test_text_stays_text(self) -> None:
        page = Parsed(as_page(sample_report(Result.FAIL)))
        self.assertEqual({"script", "img", "i"}.intersection(page.tags), set())
        for text in (f"// {MARKUP}", f"step {MARKUP}", f"1 main {MARKUP}", f"since {MARKUP}", FILE):
            self.assertIn(text, page.text)

    def test_one_failed_search_fails_its_property_and_the_verdict(self) -> None:
        for result, verdict in {Result.PASS: "PASS", Result.FAIL: "FAIL", Result.NOT_RUN: "INCOMPLETE"}.items():
            report = sample_report(result)
            (served,) = [each for each in report.properties if each.name == "request_served"]
            self.assertEqual([search.instrument for search in served.searches], ["checker", "spin"])
            self.assertEqual(served.result, result)
            self.assertIn(f"<h1>Verdict: {verdict}</h1>", as_page(report))
            self.assertTrue(as_summary(report).startswith(f"## fencepost audit: {verdict}\n"))

    def test_it_says_what_was_not_checked_or_was_kept(self) -> None:
        for text in (as_page(sample_report()), as_summary(sample_report())):
            for gap in (
                "not asked for: heap",
                "needs --deep",
                "not judged: core/fencepost/b/unjudged",
                "1 of them kept",
            ):
                self.assertIn(gap, text)

    def test_a_heading_gives_names_claim_and_bounds(self) -> None:
        heading = "// a_b and c_d: it holds,\n// always. Bounds: two\n// threads.\n#include <x>\n// Bounds: no"
        self.assertEqual(read_heading(heading, "file"), (["a_b", "c_d"], "It holds, always.", "two threads."))
        self.assertEqual(read_heading("// Note: it holds.\n", "file"), (["file"], "Note: it holds.", ""))

    def test_a_scenario_states_deep_bounds_exactly_if_it_has_them(self) -> None:
        scenarios = {path: path.read_text() for path in ROOT.glob("models/scenarios/*/*.cpp")}
        stated = {path for path, text in scenarios.items() if read_heading(text, path.stem, deep=True)[2]}
        self.assertTrue(stated)
        self.assertEqual(stated, {path for path, text in scenarios.items() if re.search(r"\bbound\(", text)})


class Summary(unittest.TestCase):
    def test_text_stays_text_in_githubs_markdown(self) -> None:
        summary = as_summary(sample_report(Result.FAIL))
        html = cmarkgfm.github_flavored_markdown_to_html(summary)
        shown = Parsed(html)
        self.assertNotIn("raw HTML omitted", html)
        self.assertEqual({"script", "img", "a", "em"}.intersection(shown.tags), set())
        self.assertEqual(shown.tags.count("td"), 4)
        for text in (
            f"since {MARKUP}",
            f'now flags["{MARKUP}"].store',
            f"as relaxed: {MARKUP}",
            f"checker: violation: {MARKUP}",
        ):
            self.assertIn(text, shown.text)
        self.assertNotIn("@", re.sub("<code>.*?</code>", "", html), "it would notify someone")


def changes(old: str, new: str, *site_lines: int) -> list[tuple[int, str]]:
    sites = [Site("f", line, 1, "store", "seq_cst", "needed") for line in site_lines]
    found = order_changes("f", old.replace("$", "std::memory_order_"), new.replace("$", "std::memory_order_"), sites)
    return [(change.line, change.summary) for change in found]


class ChangedOrders(unittest.TestCase):
    def test_layout_comments_and_plain_code_are_no_change(self) -> None:
        old = "void f() { x.store(1, $release); }"
        self.assertEqual(
            changes(old, "// Not $relaxed; no.\nvoid f() {\n  g();\n  x.store(1,\n   $release);\n}", 4), []
        )

    def test_each_kind_of_change(self) -> None:
        cases = [
            ("x.load($acquire);", "\n\nx.load($relaxed);", [(3, "acquire → relaxed")]),
            ("x.load();", "x.load(std::memory_order::acquire);", [(1, "no order written → acquire")]),
            (
                "x.cas(a,\n$release, $acquire);",
                "x.cas(a,\n$release, $relaxed);",
                [(1, "release, acquire → release, relaxed")],
            ),
            ("#define O $acquire\nint a;", "#define O $relaxed\nint a;", [(1, "acquire → relaxed")]),
            ("auto k = $acquire;", "auto k = $consume;", [(1, "acquire → consume")]),
            ("count.store(1, $release);", "count.store(2, $release);", [(1, "edited")]),
            ("a();\nb();\nx.store(1, $release);", "x.store(1, $release);\na();\nb();", [(1, "moved")]),
            ("a();\nstd::atomic_thread_fence($seq_cst);", "a();", [(2, "removed")]),
            ("", "p->fetch_add(1);", [(1, "added")]),
        ]
        for old, new, expected in cases:
            with self.subTest(new):
                self.assertEqual(changes(old, new), expected)

    def test_a_write_that_moves_past_its_release_is_seen(self) -> None:
        write, release = "data = 1;\n", "x.store(1, $release);\n"
        self.assertEqual(changes(write + release, release + write), [(1, "moved")])
        self.assertEqual(changes(release + write, write + release), [(2, "moved")])

    def test_an_operator_counts_if_the_checker_saw_it(self) -> None:
        self.assertEqual(changes("", "plain = 1;\nflag = true;", 2), [(2, "added")])


class ChangedTransitions(unittest.TestCase):
    def test_targets_flags_and_pauses_count(self) -> None:
        old = Machine(tuple(Transition("A", event, "B") for event in ("Same", "Flag", "Gone")))
        rows = (old.transitions[0], Transition("A", "Flag", "B", ("marking",)), Transition("A", "New", "C"))
        self.assertEqual(
            [change.summary for change in transition_changes(old, Machine(rows, frozenset("C")))],
            [
                "A on Flag: now leads to B, clears marking; it led to B",
                "A on New: added, and leads to C (a pause)",
                "A on Gone: removed; it led to B",
            ],
        )

    def test_the_real_table_is_read(self) -> None:
        table = machine.read(ROOT)
        assert table
        self.assertIn(Transition("InitMark", "Done", "Mark", (), ("marking",)), table.transitions)
        self.assertEqual({"InitMark", "Mark"} & table.pauses, {"InitMark"})


if __name__ == "__main__":
    unittest.main()
