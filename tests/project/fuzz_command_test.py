"""Runs the real ci/fuzz, with libFuzzer, on a toy project whose one target has a bug when it is told to."""

import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOP = """cmake_minimum_required(VERSION 3.25)
project(toy CXX)
add_executable(fuzz_toy fuzz/toy.cpp)
target_compile_options(fuzz_toy PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz_toy PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzz_toy PROPERTIES RUNTIME_OUTPUT_DIRECTORY fuzzers)
"""
TARGET = """#include <stdlib.h>
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const bool kBuggy = getenv("TOY_BUG") != nullptr;
  for (size_t at = 0; at < size; ++at) {
    if (data[at] == '!' && kBuggy) abort();
  }
  return 0;
}
"""
PRESET = {
    "name": "fuzz",
    "displayName": "fuzz",
    "generator": "Ninja",
    "binaryDir": "${sourceDir}/build/fuzz",
    "cacheVariables": {"CMAKE_CXX_COMPILER": "clang++-19", "FENCEPOST_INSTRUMENTS": "fuzz"},
}


class Fuzz(unittest.TestCase):
    root: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="toy project ")))
        shutil.copytree(ROOT / "ci", cls.root / "ci")
        (cls.root / "ci/setup").write_text("#!/bin/sh\n")
        (cls.root / "fuzz").mkdir()
        (cls.root / "fuzz/toy.cpp").write_text(TARGET)
        (cls.root / "CMakeLists.txt").write_text(TOP)
        (cls.root / "CMakePresets.json").write_text(json.dumps({"version": 6, "configurePresets": [PRESET]}))

    def setUp(self) -> None:
        self.committed, self.kept = self.root / "fuzz/corpus/toy", self.root / "build/corpus/toy"
        for folder in (self.committed, self.kept):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)

    def start(self, *words: str, **environment: str) -> subprocess.Popen[str]:
        command = [str(self.root / "ci/fuzz"), "--jobs=1", *words]
        return subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def fuzz(self, *words: str, **environment: str) -> tuple[int, str]:
        with self.start(*words, **environment) as process:
            output = process.communicate()[0]
            return process.returncode, output

    def test_the_corpus_is_minimised_and_the_committed_one_left_alone(self) -> None:
        (self.committed / "seed").write_text("a")
        for letter in "bcdefghijklmnopqrstuvwxyz":
            (self.kept / letter).write_text(letter)
        code, output = self.fuzz("--time=1")
        self.assertEqual(code, 0, output)
        self.assertRegex(output, r"toy +pass +1 x 1 s +[1-9]")
        # All 26 take one path, though the first to run in a process also sets up a static.
        self.assertIn(sum(file.stat().st_size == 1 for file in self.kept.iterdir()), range(1, 5))
        self.assertEqual([file.name for file in self.committed.iterdir()], ["seed"])

    def test_a_crash_in_the_kept_corpus_is_minimised_saved_and_reproduced(self) -> None:
        (self.kept / "old").write_text("a long input that ends badly!")
        code, output = self.fuzz("--time=30", TOY_BUG="1")
        self.assertEqual(code, 1, output)
        self.assertEqual(
            {file.read_text() for file in self.committed.iterdir()}, {"!", "a long input that ends badly!"}
        )
        command = output.partition("To reproduce it:\n")[2].splitlines()[0]
        self.assertNotEqual(
            subprocess.run(f"export TOY_BUG=1; {command}", shell=True, capture_output=True).returncode, 0
        )
        self.assertEqual(subprocess.run(command, shell=True, capture_output=True).returncode, 0)

    def test_killing_it_ends_the_fuzzer_and_keeps_its_finds(self) -> None:
        with self.start("--time=10m") as process:
            while process.poll() is None and not any(self.kept.iterdir()):
                time.sleep(0.05)
            (child,) = "".join(
                file.read_text() for file in Path(f"/proc/{process.pid}/task").glob("*/children")
            ).split()
            fuzzer = os.pidfd_open(int(child))
            self.addCleanup(os.close, fuzzer)
            process.kill()
        self.assertEqual(select.select([fuzzer], [], [], 30)[0], [fuzzer])
        self.assertTrue(any(self.kept.iterdir()))

    def test_bad_arguments_are_named(self) -> None:
        for word, complaint in (("--time=soon", "'soon' is not a time"), ("nothing", "no target 'nothing'")):
            code, output = self.fuzz(word)
            self.assertEqual(code, 2)
            self.assertIn(complaint, output)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    print(f"covered: {result.testsRun} tests of ci/fuzz")
    sys.exit(not result.wasSuccessful())
