"""`fencepost hotspot`, on a small tree of our own."""

import unittest
from pathlib import Path
from typing import Any

from fencepost_command import CLANG, INCONCLUSIVE, USAGE, VERIFIED, VIOLATION, main, new_folder, run, run_json
from trees import OWN_TREE, Tree

COUNTER = "globalCounter.inline.hpp"
STACK = "lockFreeStack.hpp"


def results(report: Any) -> dict[str, str]:
    return {unit["name"]: unit["result"] for unit in report["units"]}


def review(tree: Tree, base: str = "HEAD") -> tuple[int, Any]:
    return run_json("hotspot", tree.root, "LockFreeStack", "GlobalCounter", "--base", base)


def unreached(report: Any) -> dict[str, Any]:
    return {Path(each["file"]).name: each["lines"] or each["cause"] for each in report["unreached"]}


class WholeTree(unittest.TestCase):
    def test_correct_units_are_verified_with_their_assumptions(self) -> None:
        result = run("hotspot", OWN_TREE, "lock_free_stack", "globalcounter", "FreeListAllocator", env=CLANG)
        self.assertEqual(result.returncode, VERIFIED, result.stdout)
        self.assertIn("verified: 2 of 2 units", result.stdout)
        self.assertRegex(result.stdout, "FreeListAllocator +not in this tree")
        self.assertIn("LockFreeStack: utilities/lockFreeStack.hpp, top(): the load is an acquire", result.stdout)

    def test_a_fault_is_shown_at_the_trees_line_in_its_words(self) -> None:
        tree = Tree()
        line = tree.edit(COUNTER, "release_store_fence", "release_store")
        result = run("hotspot", tree.root, "GlobalCounter", "--markdown", "--", "-DNOTE=a b")
        self.assertEqual(result.returncode, VIOLATION)
        self.assertIn("| GlobalCounter | violation |", result.stdout)
        self.assertRegex(result.stdout, rf"{COUNTER}:{line} .*in release_store\)")
        self.assertIn(f"--jdk '{tree.root}'", result.stdout)
        self.assertRegex(result.stdout, "This scenario alone: .* -- '-DNOTE=a b'")

    def test_a_fence_that_only_an_assert_supplies_is_missed(self) -> None:
        tree = Tree()
        tree.edit("globalCounter.cpp", r"OrderAccess::fence\(\);", 'static int n; assert(Atomic::add(&n, 1), "once");')
        code, report = run_json("hotspot", tree.root, "GlobalCounter")
        self.assertEqual(code, VIOLATION)
        failing = {each["build"] for each in report["units"][0]["scenarios"] if each["check"]["kind"]}
        self.assertEqual(failing, {"product"})

    def test_a_missing_unit_is_shown_with_the_compilers_error(self) -> None:
        result = run("hotspot", OWN_TREE, "TaskTerminator")
        self.assertEqual(result.returncode, INCONCLUSIVE)
        self.assertRegex(result.stdout, "TaskTerminator +does not compile")
        self.assertIn("taskTerminator.cpp' file not found", result.stdout)

    def test_no_unit_is_no_proof(self) -> None:
        self.assertEqual(run("hotspot", OWN_TREE, "NonblockingQueue").returncode, INCONCLUSIVE)

    def test_bad_usage_names_its_cause(self) -> None:
        cases: list[tuple[list[str | Path], str]] = [
            (["hotspot", new_folder()], "looked for src/hotspot/share/utilities/macros.hpp"),
            (["check", "--jdk", "/nowhere", __file__], "'/nowhere' is not a JDK source tree"),
            (["hotspot", OWN_TREE, "Heap"], "no unit 'Heap'. The units are FreeListAllocator, GlobalCounter"),
            (["hotspot", Tree().root, "--base", "HEAD"], "not a git repository"),
            (["hotspot", Tree().commit().root, "--base", "nonesuch"], "nonesuch"),
            (["hotspot", OWN_TREE, "--base=--all"], "'--all' is not a revision"),
        ]
        for words, cause in cases:
            with self.subTest(cause):
                result = run(*words)
                self.assertEqual((result.returncode, result.stdout), (USAGE, ""))
                self.assertIn(cause, result.stderr)


class Patches(unittest.TestCase):
    def test_changed_orderings_are_judged_and_the_tree_is_left_alone(self) -> None:
        tree = Tree()
        tree.edit("globalCounter.cpp", "depth_acquire", "depth_relaxed")
        tree.edit("globalCounter.cpp", r"OrderAccess::fence\(\);", "// None yet.")
        tree.commit()
        tree.edit("globalCounter.cpp", "depth_relaxed", "depth_acquire")
        tree.commit()
        fence = tree.edit("globalCounter.cpp", "// None yet.", "OrderAccess::fence();\n  OrderAccess::loadload();")
        tree.file(STACK).touch()

        def snapshot() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in tree.root.rglob("*")}

        before = snapshot()
        code, report = review(tree, "HEAD~")
        self.assertEqual(snapshot(), before)
        self.assertEqual((code, report["unreached"]), (VERIFIED, []))
        self.assertEqual(results(report), {"GlobalCounter": "verified", "LockFreeStack": "not touched by the patch"})
        *direct, wrapped = report["sites"]
        self.assertEqual([(s["line"], s["status"]) for s in direct], [(fence, "needed"), (fence + 1, "can-weaken")])
        self.assertEqual((wrapped["wrapper"], wrapped["status"]), ("load_acquire", "needed"))

    def test_changes_that_nothing_reaches_are_named(self) -> None:
        tree = Tree().commit()
        tree.edit(STACK, "size_t count = 0;", "// A comment.\n    size_t count;\n    count =\n        0;")
        rare = (
            "if (count > 9) {\n      count = 9;  // ```\n    }\n#ifdef PPC64\n    --count;\n#endif\n    return count;"
        )
        branch = tree.edit(STACK, "return count;", rare)
        removal = tree.edit(STACK, r" *OrderAccess::storeload\(\);\n", "")
        tree.edit(STACK, " private:", " private:\n  int _unused;")
        for name in ("src/hotspot/os_cpu/linux_arm/atomic_linux_arm.hpp", "src/hotspot/share/new é.cpp", "README"):
            (tree.root / name).parent.mkdir(parents=True, exist_ok=True)
            (tree.root / name).write_text("int added;\n")
        code, report = review(tree)
        self.assertEqual((code, results(report)["LockFreeStack"]), (INCONCLUSIVE, "verified"))
        expected = {
            STACK: [branch + 1, branch + 4, removal - 1],
            "atomic_linux_arm.hpp": "the adapter replaces this file",
            "new é.cpp": "no scenario includes this file",
            "README": "not part of HotSpot",
        }
        self.assertEqual(unreached(report), expected)
        self.assertIn("\n````text\n", report["markdown"])

    def test_comments_directives_and_raw_strings_are_not_code_to_reach(self) -> None:
        tree = Tree().commit()
        rare = [
            "if (count > 9) {",
            "      /* count = 1;",
            "         } */",
            "#define TWO_LINES \\\\",
            "      count = 2;",
            '      count = sizeof(R"(" /*)");',
            "    }",
            "    return count;",
        ]
        branch = tree.edit(STACK, "return count;", "\n".join(rare))
        tree.file(STACK).write_bytes(tree.file(STACK).read_bytes().replace(b"TWO_LINES \\\n", b"TWO_LINES \\\r\n"))
        self.assertEqual(unreached(review(tree)[1]), {STACK: [branch + 5]})

    def test_an_empty_patch_proves_nothing(self) -> None:
        code, report = review(Tree().commit())
        self.assertEqual((code, set(results(report).values())), (INCONCLUSIVE, {"not touched by the patch"}))


if __name__ == "__main__":
    main("fencepost hotspot")
