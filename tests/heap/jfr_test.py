"""Runs the example, and checks that what the JDK's jfr tool reads in its recording agrees with its GC log.

usage: [JFR=PATH_OF_JFR] jfr_test.py EXAMPLE
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
EXAMPLE = sys.argv.pop(1)


def jfr(*arguments: str | Path) -> str:
    return subprocess.run([os.environ.get("JFR", "jfr"), *arguments], check=True, capture_output=True, text=True).stdout


def milliseconds(duration: str) -> float:
    return float(duration.removeprefix("PT").removesuffix("S")) * 1000


class Recording(unittest.TestCase):
    log: str
    summary: str
    printed: str
    view: str | None
    events: list[dict[str, Any]]
    began: float
    ended: float

    @classmethod
    def setUpClass(cls) -> None:
        with tempfile.TemporaryDirectory(prefix="fencepost jfr ") as folder:
            log, recording = Path(folder, "gc.log"), Path(folder, "gc.jfr")
            cls.began = time.time()
            subprocess.run([EXAMPLE, log, recording], check=True)
            cls.ended = time.time()
            cls.log = log.read_text()
            cls.summary = jfr("summary", recording)
            cls.printed = jfr("print", "--categories", "GC", recording)
            has_views = "jfr view" in jfr("help")
            cls.view = jfr("view", "--width", "200", "gc", recording) if has_views else None
            cls.events = json.loads(jfr("print", "--json", recording))["recording"]["events"]
        chunks = re.findall(r"Chunks: (\d+)", cls.summary)[0]
        print(f"covered: {len(cls.events)} events in {chunks} chunks, read by jfr and compared with the GC log")

    def of(self, pattern: str) -> list[dict[str, Any]]:
        found = [event["values"] for event in self.events if re.fullmatch(f"jdk.{pattern}", event["type"])]
        self.assertTrue(found, pattern)
        return found

    def of_control_thread(self, pattern: str) -> list[dict[str, Any]]:
        return [event for event in self.of(pattern) if event["eventThread"]["osName"] == "GC Control Thread"]

    def test_summary_counts_the_events(self) -> None:
        rows = re.findall(r"(jdk\.G\w+) +([1-9]\d*)", self.summary)
        self.assertNotIn("Chunks: 1\n", self.summary)
        self.assertEqual({name: int(count) for name, count in rows}, Counter(event["type"] for event in self.events))

    def test_print_shows_units(self) -> None:
        for line in (r"heapUsed = [\d.]+ MB", r"sumOfPauses = [\d.]+ ms", r"startTime = \d\d:\d\d:\d\d\.\d+"):
            self.assertRegex(self.printed, line)

    def test_every_event_is_in_the_category(self) -> None:
        self.assertEqual(len(re.findall(r"^jdk\.\w+ {", self.printed, re.MULTILINE)), len(self.events))

    def test_the_view_has_each_collection(self) -> None:
        if self.view is None:
            self.skipTest("this JDK has no `jfr view`")
        rows = re.findall(r"^\S+ +(\d+) .* [\d.]+ \w+ +[\d.]+ \w+ +[\d.]+ ms", self.view, re.MULTILINE)
        self.assertEqual(rows, [str(event["gcId"]) for event in self.of("GarbageCollection")])

    def test_log_analysers_know_each_line_that_they_read(self) -> None:
        """These are the forms that GCViewer accepts, of the lines whose level and tags it does not pass over."""
        sizes = r"(Pause Full|Pause Degenerated GC \([\w ]+\)|Concurrent reset bitmaps) \d+M->\d+M\(\d+M\)"
        no_sizes = r"Pause (Init|Final) (Mark|Update Refs)|Concurrent (marking|evacuation|update references)"
        known = rf"Using Shenandoah|Trigger: .*|GC\(\d+\) (Cancelling GC.*|({sizes}|{no_sizes}) [\d.]+ms)"
        for line in re.findall(r"\[info *\]\[gc(?:,phases|,heap|,start)? *\] (.*)", self.log):
            self.assertTrue(re.fullmatch(known, line), line)

    def test_each_concurrent_phase_has_its_heap_sizes(self) -> None:
        timed = re.findall(r"(GC\(\d+\) Concurrent [a-z ]+) .*ms", self.log)
        self.assertEqual(re.findall(r"(GC\(\d+\) Concurrent [a-z ]+) \d+M->", self.log), timed)

    def test_events_lie_within_the_run(self) -> None:
        for event in self.of(".*"):
            self.assertTrue(self.began <= datetime.fromisoformat(event["startTime"]).timestamp() <= self.ended, event)

    def test_phases_are_those_of_the_log(self) -> None:
        for tags, types in (("gc", "GCPhase(Pause|Concurrent)"), ("gc,phases", r"GCPhase\w+Level\d")):
            logged = re.findall(rf"\[{tags} *\] GC\((\d+)\) (.+?)(?: \d+M->\S+)? ([\d.]+)ms\n", self.log)
            for (gc_id, name, length), event in zip(logged, self.of_control_thread(types), strict=True):
                self.assertEqual((event["gcId"], event["name"]), (int(gc_id), name))
                self.assertAlmostEqual(milliseconds(event["duration"]), float(length), delta=0.00051)
        self.assertTrue(all(event["name"].startswith("Pause") for event in self.of("GCPhasePause")))
        self.assertIn("Compact", {event["name"] for event in self.of("GCPhasePauseLevel1")})
        self.assertIn("Mark Objects", {event["name"] for event in self.of("GCPhaseConcurrentLevel1")})

    def test_collections_add_up_their_pauses(self) -> None:
        collections = self.of("GarbageCollection")
        self.assertEqual([event["gcId"] for event in collections], list(range(self.log.count("Trigger:"))))
        self.assertEqual((collections[-1]["name"], collections[-1]["cause"]), ("Shenandoah", "System.gc()"))
        for collection in collections:
            pauses = [milliseconds(p["duration"]) for p in self.of("GCPhasePause") if p["gcId"] == collection["gcId"]]
            self.assertAlmostEqual(milliseconds(collection["sumOfPauses"]), sum(pauses))
            self.assertAlmostEqual(milliseconds(collection["longestPause"]), max(pauses))
            self.assertGreater(milliseconds(collection["duration"]), sum(pauses))

    def test_each_worker_has_its_events_and_thread(self) -> None:
        logged = re.findall(r"\[gc,phases *\] GC\((\d+)\) (.+) \(ms\):.*Workers: 2", self.log)
        parallel = self.of("GCPhaseParallel")
        concurrent = [event for event in self.of("GCPhaseConcurrent") if not event["name"].startswith("Concurrent")]
        self.assertEqual(
            Counter((e["gcId"], e["name"], e["eventThread"]["osName"]) for e in parallel + concurrent),
            Counter((int(gc_id), name, f"GC Thread#{n}") for gc_id, name in logged for n in (0, 1)),
        )
        self.assertTrue(all(e["eventThread"]["osName"] == f"GC Thread#{e['gcWorkerId']}" for e in parallel))
        self.assertEqual(len(concurrent), 2 * len(self.of("GCPhaseConcurrentLevel1")))

    def test_reference_counts_are_those_of_the_log(self) -> None:
        logged = re.findall(r"GC\((\d+)\) +(\w+)Reference:\n.*Discovered: (\d+)", self.log)
        recorded = [(event["gcId"], event["type"], event["count"]) for event in self.of("GCReferenceStatistics")]
        self.assertEqual(recorded, [(int(gc_id), f"{kind} reference", int(count)) for gc_id, kind, count in logged])
        self.assertTrue(any(count for _, _, count in recorded))

    def test_heap_summary_of_the_last_full_collection(self) -> None:
        before, after = self.of("GCHeapSummary")[-2:]
        self.assertEqual((before["when"], after["when"], after["heapUsed"]), ("Before GC", "After GC", 0))
        sizes = f"{before['heapUsed'] >> 20}M->0M({after['heapSpace']['committedSize'] >> 20}M)"
        self.assertIn(f"GC({after['gcId']}) Pause Full {sizes}", self.log)


class Example(unittest.TestCase):
    def test_failed_writes_are_reported_and_the_collector_goes_on(self) -> None:
        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        with tempfile.TemporaryDirectory() as folder:
            files = [f"{folder}/gc.log", f"{folder}/gc.jfr"]
            run = subprocess.run([EXAMPLE, *files], preexec_fn=limit_files, capture_output=True, text=True)
        self.assertCountEqual(
            run.stderr.splitlines(), [f"fencepost: stopped writing {f}: File too large" for f in files]
        )
        self.assertRegex(run.stdout, r"\d+ collections, 0 damaged entries")
        self.assertEqual(run.returncode, 1)

    def test_the_manual_shows_it(self) -> None:
        source = (HERE / "example.cpp").read_text()
        self.assertLess(source.count("\n"), 80)
        self.assertIn(source, (HERE / "../../docs/heap.md").read_text())


if __name__ == "__main__":
    unittest.main()
