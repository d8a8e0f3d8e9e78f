"""Holds the marks to two oracles, on generated programs that move values about in every way that C has.

Time: a function of the elapsed time, where that is known to be K, must give what the machine computes from K itself.
Memory: a branch on a member of a structure is a fault just if nothing has initialised that member.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CASES_IN_A_BATCH = 25  # Of each kind.
INTEGERS = [f"{sign}int{width}_t" for sign in ("", "u") for width in (8, 16, 32, 64)]
PRELUDE = """
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#define OWN_FRAME static __attribute__((noinline))
static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}
static volatile int taken;
"""
# Each is the body of a function that returns its argument `x`, of the type T.
MOVES = [
    "return x;",
    "T* p = malloc(sizeof x); *p = x; p = realloc(p, 100); T y = *p; free(p); return y;",
    "static T global; global = x; return global;",
    "char bytes[sizeof x + 8]; T y; memcpy(bytes + 1, &x, sizeof x); memmove(bytes + 4, bytes + 1, sizeof x);"
    " memcpy(&y, bytes + 4, sizeof x); return y;",
    "T y; for (unsigned i = 0; i < sizeof x; ++i) ((char*)&y)[i] = ((char*)&x)[i]; return y;",
    "T row[3]; for (int i = 0; i < 3; ++i) row[i] = x; return row[taken * 0 + 1];",
]
MOVES_OF_INTEGERS = [
    "volatile T y = x; return y;",
    "static _Atomic T y; y = x; return y;",
    "_Atomic T y = 0; y += x; return y;",
    "static T y; __atomic_exchange_n(&y, x, __ATOMIC_RELAXED); return y;",
]


@dataclass(frozen=True)
class Case:
    body: str
    expected: str


class Batch:
    """One program, whose argument picks a case."""

    def __init__(self, source: random.Random) -> None:
        self.source = source
        self.definitions: list[str] = []
        self.cases = [case for _ in range(CASES_IN_A_BATCH) for case in (*self.time_cases(), self.memory_case())]

    def define(self, text: str) -> str:
        """The text calls what it defines @."""
        name = f"d{len(self.definitions)}"
        self.definitions.append(text.replace("@", name))
        return name

    def structure(self, members: list[str]) -> str:
        return self.define("typedef struct {" + "".join(f" {member};" for member in members) + " } @;")

    def moved(self, value: str, kind: str) -> str:
        body = self.source.choice(MOVES + MOVES_OF_INTEGERS * (kind in INTEGERS))
        frame = self.source.choice(["OWN_FRAME", "static"])
        return self.define(f"#define T {kind}\n{frame} T @(T x) {{ {body} }}\n#undef T") + f"({value})"

    def boxed(self, value: str, kind: str) -> str:
        others = [f"{self.source.choice(INTEGERS)} other{index}" for index in range(self.source.randint(0, 3))]
        others.insert(self.source.randint(0, len(others)), f"{kind} value")
        box = self.structure(others)
        return self.moved(f"({box}){{.value = {value}}}", box) + ".value"

    def expression(self, depth: int) -> str:
        """Of `t`, with no undefined behaviour under -fwrapv."""
        if depth == 0:
            return "t"
        kind = self.source.choice(INTEGERS)
        inner = f"({kind}){self.expression(depth - 1)}"
        number = self.source.choice([3, 7, 255, 1000, 4096, 0xFF00, 1_000_000])
        form = self.source.choice(["binary", "binary", "shift", "two", "move", "box"])
        if form == "binary":
            return f"({inner} {self.source.choice('+ - * / % & | ^ < >='.split())} {number})"
        if form == "shift":
            return f"({inner} {self.source.choice(['<<', '>>'])} {self.source.randint(1, 20)})"
        if form == "two":
            return f"({inner} {self.source.choice('+ - <= != >'.split())} ({self.source.choice(INTEGERS)})t)"
        return self.moved(inner, kind) if form == "move" else self.boxed(inner, kind)

    def time_cases(self) -> Iterator[Case]:
        function = self.define(f"static int64_t @(int64_t t) {{ return {self.expression(3)}; }}")
        known = self.source.randrange(1 << self.source.choice([8, 20, 33, 45]))
        start = f"int64_t start = now(), t = now() - start; if (t != {known}) return;"
        # Were the mark lost, the first would fail on the bits that stand in for the time, and the second be verified.
        yield Case(f"{start} assert({function}(t) == {function}({known}));", "verified")
        yield Case(f"{start} assert({function}(t) != {function}({known}));", "assertion")

    def memory_case(self) -> Case:
        kinds = self.source.choices([*INTEGERS, "double", "float", "void*", "bits"], k=self.source.randint(1, 5))
        members = [f"unsigned m{at} : 3" if kind == "bits" else f"{kind} m{at}" for at, kind in enumerate(kinds)]
        box = self.structure(members)
        body = self.source.choice([f"{box} local, *p = &local;", f"{box}* p = malloc(sizeof *p);"])
        written = [at for at in range(len(kinds)) if self.source.random() < 0.6]
        for at in written:  # Some values look like the fills.
            value = 0 if kinds[at] == "void*" else self.source.choice([0, 1, 0xAA, 0xBE, 0xAAAAAAAA, 0xBEBEBEBE])
            body += f" p->m{at} = {value};"
        value_text = "(*p)"
        for _ in range(self.source.randint(0, 2)):
            value_text = self.moved(value_text, box)
        read = self.source.randrange(len(kinds))
        expected = "verified" if read in written else "invalid-access"
        return Case(f"{body} if ({value_text}.m{read}) taken = 1;", expected)

    def text(self) -> str:
        cases = [f"static void case{index}(void) {{ {case.body} }}" for index, case in enumerate(self.cases)]
        table = ", ".join(f"case{index}" for index in range(len(cases)))
        main = f"int main(int count, char** words) {{ void (*all[])(void) = {{{table}}}; all[atoi(words[1])](); }}"
        return "\n".join([PRELUDE, *self.definitions, *cases, main])


def wrong_results(fencepost: str, batch: Batch, folder: Path) -> Iterator[str]:
    source, program = folder / "marks.c", folder / "marks"
    source.write_text(batch.text())
    subprocess.run([fencepost, "build", "-o", program, source, "--", "-fwrapv"], check=True)
    for index, case in enumerate(batch.cases):
        command = [fencepost, "check", "--json", "--jobs=1", "--built", str(program), "--", str(index)]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        result = report["kind"] if report["verdict"] == "violation" else report["verdict"]
        if result != case.expected:
            yield f"case{index} must be {case.expected}, and is {result}: {report['message']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fencepost")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--batches", type=int, default=1, help="how many")
    parser.add_argument("--print", type=int, metavar="BATCH", help="print the program of a batch, and check nothing")
    arguments = parser.parse_args()
    if arguments.print is not None:
        print(Batch(random.Random(f"{arguments.seed} {arguments.print}")).text())
        return 0
    failures = cases = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.batches):
            batch = Batch(random.Random(f"{arguments.seed} {number}"))
            cases += len(batch.cases)
            for wrong in wrong_results(arguments.fencepost, batch, Path(scratch)):
                failures += 1
                print(f"FAILED --seed={arguments.seed} --print={number}: {wrong}", flush=True)
    print(f"covered: {cases} generated programs")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
