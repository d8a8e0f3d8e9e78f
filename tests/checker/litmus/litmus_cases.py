"""Reads cases.jsonl, writes its cases as C, and works out what they can do under sequential consistency.

A case has threads of atomic operations. An outcome is its registers, then the final value of each location.
`executions` and `outcomes` are what herd7 7.57 gives under RC11. `not_on_x86_64` lists the outcomes that a
store-buffer machine cannot produce, and `only_on_aarch64` the further ones of herd7's Arm model."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Sequence

Operation = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    locations: list[str]
    registers: int
    threads: list[list[Operation]]
    executions: int
    outcomes: list[str]
    not_on_x86_64: list[str]
    only_on_aarch64: list[str]

    @property
    def register_names(self) -> list[str]:
        return [f"r{number}" for number in range(self.registers)]


def read_cases(path: Path) -> list[Case]:
    return [Case(**json.loads(line)) for line in path.read_text().splitlines()]


def _statement(op: Operation) -> str:
    order, failure = (f"__ATOMIC_{op.get(key, '').upper()}" for key in ("order", "failure"))
    register, at, value = f"r{op.get('reg')}", f"&{op.get('loc')}", op.get("value")
    text = {
        "fence": f"__atomic_thread_fence({order});",
        "load": f"{register} = __atomic_load_n({at}, {order});",
        "store": f"__atomic_store_n({at}, {value}, {order});",
        "exchange": f"{register} = __atomic_exchange_n({at}, {value}, {order});",
        "fetch_add": f"{register} = __atomic_fetch_add({at}, {value}, {order});",
        "cas": f"{register} = {op.get('expected')}; "
        f"__atomic_compare_exchange_n({at}, &{register}, {value}, 0, {order}, {failure});",
    }[op["op"]]
    return f"if (r{op['if'][0]} == {op['if'][1]}) {{ {text} }}" if "if" in op else text


_MAIN = """
int main(int count, char** arguments) {
  const struct litmus* chosen = &cases[atoi(arguments[count - 1])];
  pthread_t threads[MOST_THREADS];
  for (int i = 0; chosen->threads[i]; ++i) pthread_create(&threads[i], NULL, chosen->threads[i], NULL);
  for (int i = 0; chosen->threads[i]; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; i < chosen->registers; ++i) printf("%d ", *registers[i]);
  for (int i = 0; chosen->locations[i]; ++i) printf("%d ", __atomic_load_n(chosen->locations[i], __ATOMIC_RELAXED));
  return 0;
}
"""


def to_c(cases: Sequence[Case]) -> str:
    """One program for all the cases. Its argument is the index of the one to run."""
    registers = max(cases, key=lambda case: case.registers).register_names
    locations = sorted({location for case in cases for location in case.locations})
    lines = [f"#include <{header}.h>" for header in ("pthread", "stdio", "stdlib")]
    lines += [
        f"#define MOST_THREADS {max(len(case.threads) for case in cases)}",
        f"static int {', '.join(locations + registers)};",
        f"static int* const registers[] = {{{', '.join('&' + register for register in registers)}}};",
        "struct litmus { void* (*threads[MOST_THREADS + 1])(void*); int registers; "
        f"int* locations[{len(locations) + 1}]; }};",
    ]
    table = []
    for case in cases:
        names = [f"{case.name}_{number}" for number in range(len(case.threads))]
        for name, ops in zip(names, case.threads):
            lines += [f"static void* {name}(void* unused) {{", *map(_statement, ops), "return unused; }"]
        addresses = ", ".join("&" + location for location in case.locations)
        table.append(f"{{{{{', '.join(names)}}}, {case.registers}, {{{addresses}}}}},")
    return "\n".join([*lines, "static const struct litmus cases[] = {", *table, "};", _MAIN])


def _perform(op: Operation, values: dict[str, int]) -> None:
    if op["op"] == "fence" or ("if" in op and values[f"r{op['if'][0]}"] != op["if"][1]):
        return
    old = values[op["loc"]]
    if op["op"] != "store":
        values[f"r{op['reg']}"] = old
    if op["op"] == "fetch_add":
        values[op["loc"]] += op["value"]
    elif op["op"] != "load" and op.get("expected", old) == old:
        values[op["loc"]] = op["value"]


def interleaved_outcomes(case: Case) -> set[str]:
    """The outcomes of running the operations one at a time, in every order, on one memory."""
    names = case.register_names + case.locations
    State = tuple[tuple[int, ...], tuple[int, ...]]  # How far each thread is, and the value of each name.

    def successors(state: State) -> Iterator[State]:
        places, before = state
        for thread, (ops, place) in enumerate(zip(case.threads, places)):
            if place < len(ops):
                values = dict(zip(names, before))
                _perform(ops[place], values)
                yield (*places[:thread], place + 1, *places[thread + 1 :]), tuple(values.values())

    states: set[State] = {((0,) * len(case.threads), (0,) * len(names))}
    for _ in range(sum(map(len, case.threads))):
        states = {successor for state in states for successor in successors(state)}
    return {" ".join(map(str, values)) for _, values in states}
