"""fencepost fuzz: what it finds, how that is run again, and its corpus."""

import functools
import unittest
from pathlib import Path
from typing import Any

from fencepost_command import INCONCLUSIVE, USAGE, VIOLATION, built, line_of, main, new_folder, run, run_json

SAMPLED = "the executions were only sampled"


@functools.cache
def fixed() -> Path:
    program = new_folder() / "fixed"
    assert run("build", "-o", program, "chosen.c", "--", "-DFIXED").returncode == 0
    return program


def fuzz(program: Path, *words: str | Path, executions: int = 20_000, jobs: int = 1) -> tuple[int, Any]:
    return run_json("fuzz", "--built", program, f"--jobs={jobs}", f"--max-executions={executions}", *words)


class Faults(unittest.TestCase):
    def test_an_input_and_a_token_both_repeat_the_counterexample(self) -> None:
        crash = new_folder() / "the input"
        code, found = fuzz(built("chosen.c"), "--save-input", crash, jobs=2)
        self.assertEqual((code, found["kind"]), (VIOLATION, "assertion"))
        self.assertEqual(found["steps"][-1]["line"], line_of("chosen.c", "fault"))
        self.assertIn("stale", found["text"])
        for command, *how in (
            ["fuzz", "--input", str(crash)],
            ["fuzz", "--replay", found["replay"]],
            ["check", "--replay", found["replay"]],
        ):
            code, again = run_json(command, "--built", built("chosen.c"), *how)
            self.assertEqual((code, again["steps"], again["replay"]), (VIOLATION, found["steps"], found["replay"]))
        self.assertEqual(fuzz(fixed(), "--input", crash)[0], INCONCLUSIVE)

    def test_a_faulty_input_is_shrunk(self) -> None:
        folder = new_folder()
        fuzz(built("chosen.c"), "--save-input", folder / "found")
        found = (folder / "found").read_bytes()
        sets_a_byte_that_nothing_reads = bytes([3 + 4 * 5, 200, 1])
        (folder / "padded").write_bytes(found + sets_a_byte_that_nothing_reads * 20)
        fuzz(built("chosen.c"), "--input", folder / "padded", "--save-input", folder / "shrunk")
        self.assertLessEqual(len((folder / "shrunk").read_bytes()), len(found))

    def test_a_seed_repeats_the_run_and_another_does_not(self) -> None:
        def counts(seed: int) -> tuple[int, int]:
            report = fuzz(built("chosen.c"), f"--seed={seed}")[1]
            return report["executions"], report["reads_from_pairs"]

        self.assertEqual(counts(0), counts(0))
        self.assertGreater(len({counts(seed) for seed in range(3)}), 1)

    def test_the_model_is_obeyed(self) -> None:
        self.assertEqual(fuzz(built("chosen.c"), "--model=x86-64", executions=3000)[0], INCONCLUSIVE)

    def test_threads_that_wait_for_ever_are_found_and_others_are_not_blamed(self) -> None:
        for how, kind in (("sleep", "deadlock"), ("spin", "livelock")):
            self.assertEqual(fuzz(built("stuck.c"), "--", how)[1]["kind"], kind)
            report = fuzz(built("stuck.c"), "--", how, "correctly", executions=300)[1]
            self.assertEqual((report["message"], report["executions"]), (SAMPLED, 300))


class NoProof(unittest.TestCase):
    def test_a_correct_program_is_never_verified(self) -> None:
        code, report = fuzz(fixed(), executions=1001, jobs=2)
        self.assertEqual((code, report["message"], report["executions"]), (INCONCLUSIVE, SAMPLED, 1001))

    def test_the_time_limit_ends_it(self) -> None:
        code, report = run_json("fuzz", "--built", fixed(), "--time-limit=0.5", "--jobs=1")
        self.assertEqual((code, report["verdict"]), (INCONCLUSIVE, "inconclusive"))

    def test_check_proves_nothing_of_a_program_that_reads_the_input(self) -> None:
        code, report = run_json("check", "--built", built("chosen.c"), "--jobs=1")
        self.assertEqual(code, INCONCLUSIVE)
        self.assertIn("fencepost_input", report["message"])

    def test_the_memory_limit_ends_it(self) -> None:
        self.assertIn("more than 1 MB", fuzz(fixed(), "--memory-limit=1")[1]["message"])


class Corpus(unittest.TestCase):
    def test_it_is_kept_resumed_and_minimised(self) -> None:
        corpus, small = new_folder() / "new corpus", new_folder()
        pairs = fuzz(fixed(), "--corpus", corpus, executions=2000)[1]["reads_from_pairs"]
        inputs = list(corpus.iterdir())
        self.assertGreater(len(inputs), 1)
        self.assertEqual(fuzz(fixed(), "--corpus", corpus, executions=len(inputs) + 1)[1]["reads_from_pairs"], pairs)

        (corpus / "twin").write_bytes(inputs[0].read_bytes())
        fuzz(fixed(), "--input", corpus, "--corpus", small)
        self.assertLessEqual(len(list(small.iterdir())), len(inputs))
        self.assertEqual(fuzz(fixed(), "--input", small)[1]["reads_from_pairs"], pairs)
        self.assertTrue(all(path.exists() for path in inputs))

    def test_bad_paths_are_named(self) -> None:
        empty = new_folder()
        for option, path, complaint in (
            ("--corpus", "chosen.c", "cannot keep a corpus in 'chosen.c'"),
            ("--input", "no such input", "no such input"),
            ("--input", str(empty), "holds no file"),
            ("--save-input", "chosen.c", "already exists"),
            ("--save-input", "no folder/input", "there is no folder"),
        ):
            result = run("fuzz", "--built", fixed(), option, path)
            self.assertEqual(result.returncode, USAGE)
            self.assertIn(complaint, result.stderr)


if __name__ == "__main__":
    main("fencepost fuzz")
