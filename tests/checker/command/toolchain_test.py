"""How checked code is compiled: its macros, the user's compiler and flags, and code that the pass has not seen."""

import re
import subprocess
import unittest
from pathlib import Path

from fencepost_command import (
    CLANG,
    GCC,
    INCONCLUSIVE,
    USAGE,
    VERIFIED,
    VIOLATION,
    built,
    main,
    new_folder,
    run,
    run_json,
)

HEADERS = "".join(f"#include <{name}>\n" for name in ("atomic", "condition_variable", "future", "semaphore", "string"))
ONLY_GCC = [
    "-fno-tree-vrp",
    "-fconcepts-diagnostics-depth=2",
    "-fipa-pta",
    "-mtune=intel",
    "-static-libstdc++",
    "-Wlogical-op",
    "-Werror",
    "-fdiagnostics-color=always",
]


def source(text: str, name: str = "program.cpp") -> Path:
    path = new_folder() / name
    path.write_text(text)
    return path


def macros_of(program: Path, *flags: str) -> dict[str, str]:
    listing = subprocess.check_output(
        [CLANG["CXX"], "-std=gnu++20", "-pthread", *flags, "-dM", "-E", program], text=True
    )
    return dict(re.findall(r"^#define (\w+)(.*)$", listing, re.MULTILINE))


class Macros(unittest.TestCase):
    def test_are_those_of_an_ordinary_build(self) -> None:
        """Fails to compile if a macro that instrumenting is apt to change is set otherwise than Clang sets it."""
        watched = """__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__ __FAST_MATH__ __PIE__ __SANITIZE_THREAD__
            _FORTIFY_SOURCE __USE_FORTIFY_LEVEL __GCC_HAVE_SYNC_COMPARE_AND_SWAP_16 _GLIBCXX_EXTERN_TEMPLATE
            _GLIBCXX_USE_POSIX_SEMAPHORE _GLIBCXX_TSAN no_sanitize __atomic_compare_exchange_n
            __builtin_memcpy""".split()
        for flags in map(str.split, ["", "-O0", "-O2 -D_FORTIFY_SOURCE=2", "-Os", "-Ofast"]):
            ordinary = macros_of(source(HEADERS), *flags)
            wrong = [
                f"{n} - 0 != ({ordinary[n] or 0}) || !defined {n}" if n in ordinary else f"defined {n}" for n in watched
            ]
            wrong += ["__has_feature(thread_sanitizer)", "!__has_builtin(memcpy)"]
            program = source(
                HEADERS + "".join(f"#if {each}\n#error {each}\n#endif\n" for each in wrong) + "int main() {}"
            )
            with self.subTest(flags):
                result = run("check", program, "--", *flags)
                self.assertEqual((result.returncode, result.stderr), (VERIFIED, ""))

    def test_fortified_functions_keep_their_checks(self) -> None:
        program = source(
            "#include <stdio.h>\n#include <string.h>\n_Atomic int size = SIZE;\n"
            'int main(void) { char to[4], from[9] = ""; memcpy(to, from, size); printf("%d", size + *to); }\n',
            "program.c",
        )
        flags = ["--", "-O2", "-D_FORTIFY_SOURCE=2"]
        self.assertEqual(run_json("check", program, *flags, "-DSIZE=4")[1]["outcomes"][0]["output"], "4")
        self.assertIn("buffer overflow", run_json("check", program, *flags, "-DSIZE=5")[1]["message"])


class UsersCompiler(unittest.TestCase):
    def refusal(self, *words: str | Path, env: dict[str, str] = GCC) -> str:
        result = run(*words, env=env)
        self.assertEqual((result.returncode, result.stdout), (USAGE, ""))
        return result.stderr

    def test_flags_that_only_gcc_knows_are_left_out(self) -> None:
        program = source("int main() { long wide = 1; int unused[] = {wide}; }\n")
        self.assertEqual(run("check", program, "--", *ONLY_GCC).returncode, VERIFIED)
        launched = run("launch", "--", "g++", *ONLY_GCC, "-o", program.with_suffix(".o"), "-c", program)
        self.assertEqual((launched.returncode, launched.stderr), (0, ""))

    def test_flags_may_be_in_a_response_file(self) -> None:
        inner = source("""-fipa-pta\r\n-DTEXT='"a $b"' -DSIZE=1\\ +\\ 4\r\n""", "inner flags")
        outer = source(f'"@{inner}"', "outer")
        program = source("static_assert(sizeof TEXT == SIZE);\nint main() {}\n")
        self.assertEqual(run("check", program, "--", f"@{outer}").returncode, VERIFIED)
        inner.write_text(f'"@{outer}"')
        self.assertIn("includes itself", self.refusal("check", program, "--", f"@{outer}"))

    def test_gccs_way_to_clear_padding_is_there(self) -> None:
        program = source(
            """#include <cassert>
            #include <cstring>
            #if !__has_builtin(__builtin_clear_padding)
            #error
            #endif
            struct Base { char c; short s; };
            struct Padded : Base { unsigned char bits : 3; union { char small; short large; } either; Base more[2]; };
            int main() {
              Padded object;
              std::memset(&object, 0xff, sizeof object);
              __builtin_clear_padding(&object);
              const unsigned char right[] = {255, 0, 255, 255, 7, 0, 255, 255, 255, 0, 255, 255, 255, 0, 255, 255};
              assert(sizeof object == sizeof right && std::memcmp(&object, right, sizeof right) == 0);
            }"""
        )
        self.assertEqual(run("check", program).returncode, VERIFIED)

    def test_an_atomic_pointer_moves_as_the_users_compiler_moves_it(self) -> None:
        program = source(
            """#include <stdatomic.h>
            #include <stdio.h>
            int array[16];
            _Atomic(int*) cursor = array;
            int main(void) {
              atomic_fetch_add(&cursor, 12);
              atomic_fetch_sub_explicit(&cursor, 4, memory_order_relaxed);
              printf("%td", cursor - array);
            }""",
            "program.c",
        )
        for compiler in (GCC, CLANG):
            subprocess.run([compiler["CC"], program, "-o", program.with_suffix("")], check=True)
            native = subprocess.check_output([program.with_suffix("")], text=True)
            self.assertEqual(run_json("check", program, env=compiler)[1]["outcomes"][0]["output"], native)

    def test_a_flag_that_nobody_knows_is_refused(self) -> None:
        self.assertIn("-fnonsense", self.refusal("check", "dekker.c", "--", "-fnonsense"))

    def test_a_flag_that_changes_the_meaning_is_refused(self) -> None:
        self.assertIn("-fsso-struct", self.refusal("check", "dekker.c", "--", "-fsso-struct=big-endian"))

    def test_clang_keeps_its_warnings(self) -> None:
        program = source("int main() { int unused; }\n")
        self.assertIn("unused", self.refusal("check", program, "--", "-Wall", "-Werror", env=CLANG))

    def test_chooses_the_headers_and_may_have_flags(self) -> None:
        headers = source("#define FOUND 0\n", "own header.h").parent
        compiler = source(f'#!/bin/sh\nexec g++ -isystem "{headers}" "$@"\n', "compiler")
        compiler.chmod(0o755)
        program = source("#include <own header.h>\nint main() { return FOUND + GIVEN; }\n")
        self.assertEqual(run("check", program, "--", "-DGIVEN=0", env={"CXX": str(compiler)}).returncode, VERIFIED)
        self.assertEqual(
            run("check", source("int main() { return GIVEN; }"), env={"CXX": "g++ -DGIVEN=1"}).returncode, VIOLATION
        )

    def test_an_untested_library_gets_one_line(self) -> None:
        for macro, line in [
            ("_GLIBCXX_RELEASE 17", "libstdc++ 17 is untested: fencepost checks programs with libstdc++ 12 to 16"),
            ("_LIBCPP_VERSION 140006", "libc++ 14 is untested: fencepost checks programs with libc++ 19"),
        ]:
            program = source(f"#define {macro}\nint main() {{}}\n")
            self.assertEqual(self.refusal("check", program), f"fencepost: {line}\n")

    def test_assembly_is_no_source(self) -> None:
        self.assertIn("was not compiled for checking", self.refusal("check", "dekker.c", source("nop\n", "more.s")))

    def test_a_source_cannot_come_in_with_the_link(self) -> None:
        program = source("int main() {}\n")
        self.assertIn(
            "was not compiled for checking", self.refusal("launch", "--", "g++", program, "-o", f"{program}.out")
        )

    def test_what_another_version_built_is_refused(self) -> None:
        """Version 0.1.0 marked its objects with other words, and linked programs to a runtime of the same name."""
        program = new_folder() / "old"
        program.write_bytes(
            built("dekker.c").read_bytes().replace(b"instrumented for fencepost ABI", b"    compiled for fencepost 0.1")
        )
        self.assertRegex(self.refusal("check", "--built", program), "^fencepost: .*old .*: build it again\n$")
        old = source(
            'asm(".ident \\"compiled for fencepost 0.1.0\\"");\n'
            "void __tsan_init(void);\nvoid f(void) { __tsan_init(); }\n",
            "old.c",
        )
        subprocess.run(["gcc", "-c", old, "-o", old.with_suffix(".o")], check=True)
        self.assertIn("build it again", self.refusal("check", "dekker.c", "--", old.with_suffix(".o")))

    def test_a_function_in_assembly_is_inconclusive(self) -> None:
        program = source('asm(".text\\nunseen: ret");\nvoid unseen(void);\nint main(void) { unseen(); }\n', "program.c")
        code, report = run_json("check", program)
        self.assertEqual(code, INCONCLUSIVE)
        self.assertIn("a function that is written in assembly", report["message"])


if __name__ == "__main__":
    main("compiling for checking")
