"""How fencepost orders finds, in the source, the operations that no scenario performs."""

import unittest

from fencepost_command import CLANG, PROGRAMS, VERIFIED, main, new_folder, run_json

Site = tuple[str, int, str]
EMPTY = "int main() {}\n"
FENCE = "inline void fence() { std::atomic_thread_fence(std::memory_order_release); }"


def listed(name: str, text: str) -> list[Site]:
    """The sites that the text's comments list, as in `// sites: cas acq_rel, cas-failure acquire`."""
    comments = [line.partition("// sites: ")[2] for line in text.splitlines()]
    return [(name, number, site) for number, each in enumerate(comments, 1) if each for site in each.split(", ")]


class Unreached(unittest.TestCase):
    maxDiff = None

    def found(self, files: dict[str, str], *words: str) -> list[Site]:
        folder = new_folder()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        code, report = run_json("orders", *words, cwd=folder, env=CLANG)
        self.assertEqual(code, VERIFIED)
        unreached = [site for site in report["sites"] if site["status"] == "unreached"]
        return [(site["file"], site["line"], f"{site['operation']} {site['order']}") for site in unreached]

    def test_each_way_to_write_an_operation_and_nothing_else(self) -> None:
        for source in ("unreached.cpp", "unreached.c"):
            with self.subTest(source):
                text = (PROGRAMS / source).read_text()
                self.assertEqual(self.found({source: text}, source), listed(source, text))

    def test_line_ends_and_file_names_make_no_difference(self) -> None:
        text = (PROGRAMS / "unreached.cpp").read_text().replace("\n", "\r\n")
        name = 'un dossier/"déjà" 3.cpp'
        self.assertEqual(self.found({name: text}, name), listed(name, text))

    def test_a_header_is_read_in_each_form_that_a_scenario_gives_it(self) -> None:
        header = """#include <atomic>
        inline void signal(std::atomic<int>& word) {
          word.load(std::memory_order_acquire);  // sites: load acquire
        #ifdef STRONG
          word.store(1);  // sites: store seq_cst
        #else
          word.store(1, std::memory_order_release);  // sites: store release
        #endif
        }"""
        weak = '#include "lib/signal.hpp"\n' + EMPTY
        files = {"lib/signal.hpp": header, "a.cpp": weak, "b.cpp": weak, "c.cpp": "#define STRONG\n" + weak}
        self.assertEqual(self.found(files, "--only=lib", "a.cpp", "b.cpp", "c.cpp"), listed("lib/signal.hpp", header))

    def test_a_system_header_is_read_if_it_is_asked_for(self) -> None:
        files = {"lib/fence.hpp": f"#include <atomic>\n{FENCE}\n", "a.cpp": "#include <fence.hpp>\n" + EMPTY}
        sites = self.found(files, "--only=lib", "a.cpp", "--", "-isystem", "lib")
        self.assertEqual(sites, [("lib/fence.hpp", 2, "fence release")])

    def test_files_that_no_scenario_includes_are_read_even_if_they_do_not_compile(self) -> None:
        files = {
            "lib/a fragment é.inl": """void Queue::close() {\r
              // open_.load(std::memory_order_acquire);\r
            #define UNUSED \\\r
              open_.load(std::memory_order_acquire)\r
              log(R"(" open_.load(std::memory_order_acquire))");\r
              open_.compare_exchange_weak(  // sites: cas release, cas-failure relaxed\r
                  was, f(1, 2), std::memory_order::release, std::memory_order_relaxed);\r
            }""",
            "lib/outer.hpp": '#include <atomic>\n#include "part.ipp"\n',
            "lib/part.ipp": "inline void set(std::atomic<bool>& flag) { flag = true; }  // sites: store seq_cst\n",
            "lib/windows.hpp": f"#include <no_such_header.h>\n{FENCE}  // sites: fence release\n",
        }
        expected = [site for name, text in files.items() for site in listed(name, text)]
        self.assertEqual(self.found(files | {"a.cpp": EMPTY}, "--only=lib", "a.cpp"), expected)

    def test_an_operator_that_is_performed_is_not_listed(self) -> None:
        body = "int main(void) {\n  word =\n    1;\n  word++;\n  word |= 2;\n  return 2 -\n    word;\n}\n"
        for source, start in (("a.c", "_Atomic int word;\n"), ("a.cpp", "#include <atomic>\nstd::atomic<int> word;\n")):
            for level in ("-O0", "-O2"):
                with self.subTest(source + level):
                    self.assertEqual(self.found({source: start + body}, source, "--", level), [])


if __name__ == "__main__":
    main("the unreached sites of fencepost orders")
