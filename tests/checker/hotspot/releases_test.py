"""`fencepost hotspot` on OpenJDK 17, 21 and 25, as they are and with faults planted in scratch copies.

The second argument is the folder that keeps the sources."""

import json
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any, NamedTuple

from fencepost_command import FENCEPOST, main
from trees import Tree

SOURCES = Path(sys.argv.pop(1)).resolve()
PARTS = ("share/utilities", "share/gc/shared", "share/memory", "os/linux")
FENCE = r"OrderAccess::fence\(\);"
QUEUE = "taskqueue.inline.hpp"


class Fault(NamedTuple):
    unit: str
    file: str
    after: str
    pattern: str
    replacement: str = ""
    versions: tuple[str, ...] = ("25",)


ALL = ("17", "21", "25")
FAULTS = (
    Fault("GlobalCounter", "globalCounter.inline.hpp", "", "::release_store_fence", "::release_store", ALL),
    Fault("TaskQueue", QUEUE, "::pop_local(E", FENCE, "", ALL),
    Fault("TaskQueue", QUEUE, "::pop_local(E", r"OrderAccess::loadload\(\);", "", ALL),
    Fault("TaskQueue", QUEUE, "::pop_global(E", r"OrderAccess::loadload_for_IRIW\(\);", "", ALL),
    # JDK-8279294: a null link is taken for an empty queue.
    Fault(
        "NonblockingQueue",
        "nonblockingQueue.inline.hpp",
        "::try_pop(",
        r"(\w+) = Atomic::load_acquire\(next_ptr.*",
        r"\g<0> if (\1 == nullptr) { *node_ptr = nullptr; return true; }",
        ("21", "25"),
    ),
    Fault("TaskQueue", QUEUE, "::push(E", "release_set_bottom", "set_bottom_relaxed"),
    Fault("TaskQueue", QUEUE, "::pop_global(E", r"bottom_acquire\(", "bottom_relaxed("),
    Fault("TaskQueue", QUEUE, "::pop_local_slow(", r"tag\(\) \+ 1", "tag()"),
    Fault("TaskQueue", QUEUE, "::pop_global(E", r"\? 1 : 0", "? 0 : 0"),
    Fault("GlobalCounter", "globalCounter.inline.hpp", "::critical_section_end", "::release_store", "::store"),
    Fault("GlobalCounter", "globalCounter.cpp", "", "::load_acquire", "::load"),
    Fault("GlobalCounter", "globalCounter.cpp", "::Iterator", r"\w+\.do_thread\(.*;", ";"),
    Fault("LockFreeStack", "lockFreeStack.hpp", "", r"(Atomic::cmpxchg\(.*)\);", r"\1, memory_order_relaxed);"),
    Fault("LockFreeQueue", "lockFreeQueue.inline.hpp", "::try_pop(", "::load_acquire", "::load", ("17",)),
    Fault("SingleWriterSynchronizer", "singleWriterSynchronizer.cpp", "_waiting_for =", FENCE),
    Fault("GenericWaitBarrier", "waitBarrier_generic.cpp", "GenericWaitBarrier::wait(", FENCE),
    Fault("GenericWaitBarrier", "waitBarrier_generic.cpp", "Cell::arm(", r"sp\.wait\(\);", "break;"),
    Fault("LinuxWaitBarrier", "waitBarrier_linux.cpp", "::arm(", FENCE),
    Fault("LinuxWaitBarrier", "waitBarrier_linux.cpp", "::disarm(", "INT_MAX", "1"),
    Fault("SuspendibleThreadSet", "suspendibleThreadSet.cpp", "::join(", "while", "if"),
    Fault("SuspendibleThreadSet", "suspendibleThreadSet.cpp", "::desynchronize(", "notify_all", "notify"),
    Fault("TaskTerminator", "taskTerminator.cpp", "::prepare_for_return(", r"\w+\.notify_all\(\)", ""),
    Fault("FreeListAllocator", "freeListAllocator.cpp", "::allocate(", "GlobalCounter::CriticalSection .*"),
    Fault("FreeListAllocator", "freeListAllocator.cpp", "::release(", "GlobalCounter::CriticalSection .*"),
    Fault("FreeListAllocator", "freeListAllocator.cpp", "", r"::release_store(\(&_transfer_lock)", r"::store\1"),
)


def hotspot(*words: str | Path) -> Any:
    result = subprocess.run([FENCEPOST, "hotspot", "--json", *words], stdout=subprocess.PIPE, text=True)
    return json.loads(result.stdout)


class Releases(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        subprocess.run([Path(__file__).with_name("fetch_jdk"), SOURCES], check=True)

    def test_unchanged_trees_are_verified(self) -> None:
        for version, units in (("17", 9), ("21", 10), ("25", 10)):
            with self.subTest(version):
                report = hotspot(SOURCES / version)
                self.assertEqual(report["verdict"], "verified", report["markdown"])
                self.assertEqual(sum(unit["verdict"] == "verified" for unit in report["units"]), units)
                seconds = report["seconds"]["total"]
                print(f"covered: JDK {version}, {units} units, {report['executions']} executions in {seconds:.0f} s")

    def test_each_fault_gives_a_counterexample(self) -> None:
        for fault in FAULTS:
            for version in fault.versions:
                with self.subTest(version=version, fault=fault):
                    tree = Tree(SOURCES / version, PARTS)
                    tree.edit(fault.file, fault.pattern, fault.replacement, fault.after)
                    report = hotspot(tree.root, fault.unit)
                    self.assertEqual(report["verdict"], "violation", report["markdown"])
        print(f"covered: {len(FAULTS)} faults planted in HotSpot")

    def test_the_fence_in_pop_local_is_needed(self) -> None:
        tree = Tree(SOURCES / "25", PARTS).commit()
        line = tree.edit(QUEUE, FENCE, r"\g<0>  // Changed.", "::pop_local(E")
        report = hotspot(tree.root, "--base", "HEAD")
        self.assertEqual(report["verdict"], "verified", report["markdown"])
        self.assertEqual([(site["line"], site["status"]) for site in report["sites"]], [(line, "needed")])


if __name__ == "__main__":
    main("fencepost hotspot on OpenJDK's releases")
