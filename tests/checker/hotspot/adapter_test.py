"""The adapter orders what HotSpot's primitives promise and no more, as `check --jdk` and `orders --jdk` show."""

import unittest
from pathlib import Path
from typing import Any

from fencepost_command import CLANG, GCC, VERIFIED, VIOLATION, main, new_folder, run, run_json
from trees import OWN_TREE

PROLOGUE = """#include "fencepost/scenario.hpp"
using fencepost::hotspot::in_parallel;
volatile int x, y;
int data, a, b;
"""


def source(text: str) -> Path:
    file = new_folder() / "scenario.cpp"
    file.write_text(text)
    return file


def check(text: str, *flags: str, env: dict[str, str] = GCC) -> tuple[int, Any]:
    return run_json("check", "--jobs=1", "--jdk", OWN_TREE, source(text), "--", *flags, env=env)


def message_passing(publish: str, observe: str) -> str:
    reader = f"int seen; {observe}; if (seen == 1) a = data;"
    return PROLOGUE + f"int main() {{ in_parallel([] {{ data = 1; {publish}; }}, [] {{ {reader} }}); }}"


def store_buffering(store: str) -> str:
    threads = f"[] {{ {store.replace('@', 'x')}; a = y; }}, [] {{ {store.replace('@', 'y')}; b = x; }}"
    return PROLOGUE + f'int main() {{ in_parallel({threads}); guarantee(a || b, "one store is seen"); }}'


class Orders(unittest.TestCase):
    def test_message_passing(self) -> None:
        release, acquire = "Atomic::release_store(&x, 1)", "seen = Atomic::load_acquire(&x)"
        for publish, observe, expected in (
            (release, acquire, VERIFIED),
            ("Atomic::store(&x, 1)", acquire, VIOLATION),
            (release, "seen = Atomic::load(&x)", VIOLATION),
            ("OrderAccess::storestore(); x = 1", "seen = x; OrderAccess::loadload()", VERIFIED),
            ("OrderAccess::loadload(); x = 1", acquire, VIOLATION),
            ("Atomic::inc(&x)", "seen = Atomic::cmpxchg(&x, 5, 6)", VERIFIED),
            ("Atomic::xchg(&x, 1, memory_order_release)", "seen = Atomic::add(&x, 0, memory_order_acquire)", VERIFIED),
            ("Atomic::cmpxchg(&x, 0, 1, memory_order_relaxed)", acquire, VIOLATION),
            # A release store heads a sequence on its own location, and is no fence for any other.
            ("Atomic::release_store(&x, 2); x = 1", acquire, VERIFIED),
            ("Atomic::release_store(&y, 1); x = 1", acquire, VIOLATION),
        ):
            with self.subTest(publish=publish, observe=observe):
                self.assertEqual(check(message_passing(publish, observe))[0], expected)

    def test_store_buffering(self) -> None:
        for store, expected in (
            ("Atomic::release_store_fence(&@, 1)", VERIFIED),
            ("Atomic::release_store(&@, 1)", VIOLATION),
            ("@ = 1; OrderAccess::storeload()", VERIFIED),
            ("Atomic::xchg(&@, 1)", VERIFIED),
            ("Atomic::xchg(&@, 1, memory_order_acq_rel)", VIOLATION),
        ):
            with self.subTest(store):
                self.assertEqual(check(store_buffering(store))[0], expected)

    def test_orders_uses_hotspots_words(self) -> None:
        scenario = source(store_buffering("Atomic::xchg(&@, 1)"))
        output = run("orders", "--jobs=1", "--jdk", OWN_TREE, scenario).stdout
        self.assertIn("scenario.cpp:5: needed: fence seq_cst (in xchg with memory_order_conservative)", output)


class StandIns(unittest.TestCase):
    def test_updates_return_what_hotspots_do(self) -> None:
        program = """int main() {
          long cells[4];
          long* volatile at = cells;
          assert(Atomic::add(&at, 3) == cells + 3 && Atomic::sub(&at, 1) == cells + 2, "pointers move by elements");
          assert(Atomic::fetch_then_add(&x, 4) == 0 && Atomic::or_then_fetch(&x, 1) == 5, "old and new values");
          assert(Atomic::cmpxchg(&x, 4, 9) == 5 && Atomic::cmpxchg(&x, 5, 9) == 5 && x == 9, "the value seen");
          assert(!Atomic::replace_if_null(&at, cells), "not null");
        }"""
        for compiler in (GCC, CLANG):
            self.assertEqual(check(PROLOGUE + program, env=compiler)[0], VERIFIED)

    def test_asserts_are_on_unless_the_build_is_product(self) -> None:
        program = PROLOGUE + 'int main() { assert(x == 1, "x is %d", x); }'
        self.assertIn("x == 1: x is %d", check(program)[1]["message"])
        self.assertEqual(check(program, "-DPRODUCT")[0], VERIFIED)

    def test_a_load_in_an_assert_is_no_load_buffering_race(self) -> None:
        threads = '[] { assert(x != 1, "not yet"); y = 1; }, [] { if (y == 1) x = 1; }'
        self.assertEqual(check(PROLOGUE + f"int main() {{ in_parallel({threads}); }}")[0], VERIFIED)

    def test_a_monitor_may_wake_early(self) -> None:
        program = """#include "runtime/mutexLocker.hpp"
        Monitor monitor(Mutex::nosafepoint, "test");
        int main() {
          in_parallel([] { MonitorLocker lock(&monitor); data = 1; lock.notify(); },
                      [] { MonitorLocker lock(&monitor); TEST (data == 0) lock.wait(); guarantee(data == 1, "set"); });
        }"""
        self.assertEqual(check(PROLOGUE + program, "-DTEST=while")[0], VERIFIED)
        self.assertEqual(check(PROLOGUE + program, "-DTEST=if")[0], VIOLATION)

    def test_standard_threads_and_asserts_mix_with_the_trees_code(self) -> None:
        program = """#include "utilities/lockFreeStack.hpp"
        #include <cassert>
        #include <thread>
        #include "utilities/globalCounter.cpp"
        struct Item { Item* volatile link = nullptr; static Item* volatile* link_of(Item& it) { return &it.link; } };
        int main() {
          LockFreeStack<Item, &Item::link_of> stack;
          Item item;
          std::thread pusher([&] { GlobalCounter::CriticalSection section(Thread::current()); stack.push(item); });
          GlobalCounter::write_synchronize();
          pusher.join();
          assert(stack.pop() == &item);
        }"""
        code, report = check(program)
        self.assertEqual(code, VERIFIED)
        self.assertIn("top(): the load is an acquire", " ".join(report["assumptions"]))


if __name__ == "__main__":
    main("the HotSpot adapter")
