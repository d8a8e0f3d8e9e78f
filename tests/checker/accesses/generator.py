"""Writes programs of two threads whose result is known by construction.

One thread applies an operation to a place in a shared object. The other, the probe, reads or writes a number in the
same object. They race if and only if they touch one memory location, one of them writes, and nothing orders them.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from string import Template

from operations import OPERATIONS, Effect, Operation
from places import PLACES, Place

SHARE_IN_C = 0.3


@dataclass(frozen=True)
class Ordering:
    """What surrounds the statements of each thread."""

    name: str
    first: str
    second: str
    prevents_races: bool


def by_flag(store: str, load: str, prevents_races: bool) -> Ordering:
    first = f"%s\n  __atomic_store_n(&flag, 1, __ATOMIC_{store});"
    second = f"if (__atomic_load_n(&flag, __ATOMIC_{load})) %s"
    return Ordering(f"a {store.lower()} store", first, second, prevents_races)


LOCKED = "pthread_mutex_lock(&mutex);\n  %s\n  pthread_mutex_unlock(&mutex);"
UNORDERED = Ordering("nothing", "%s", "%s", False)
ORDERINGS = [
    Ordering("a mutex", LOCKED, LOCKED, True),
    by_flag("RELEASE", "ACQUIRE", True),
    by_flag("RELAXED", "RELAXED", False),
]


@dataclass(frozen=True)
class Storage:
    name: str
    outside: str  # Declarations, outside and inside the main thread's function.
    inside: str
    to_main: str  # How each thread names the object.
    to_other: str


STORAGES = [
    Storage("a global", "Shared@ object@;\n", "", "object@", "object@"),
    Storage("a static", "static Shared@ object@;\n", "", "object@", "(*shared)"),
    Storage("the heap", "", "Shared@* shared = (Shared@*)allocate(sizeof *shared);", "(*shared)", "(*shared)"),
    Storage("the stack", "", "Shared@ object = {};", "object", "(*shared)"),
]


@dataclass(frozen=True)
class Subject:
    shape: str
    place: Place
    operation: Operation
    language: str  # As the suffix of a file.


@dataclass(frozen=True)
class Probe:
    lvalue: str
    writes: bool
    ordering: Ordering = UNORDERED


@dataclass(frozen=True)
class Case:
    number: int
    subject: Subject
    expected: str
    source: str


def subjects(rng: random.Random) -> Iterator[Subject]:
    """Each operation on some place, and each shape of place both read and written."""

    def in_either_language(shape: str, place: Place, operation: Operation) -> Subject:
        is_c = not place.needs_cpp and not operation.needs_cpp and rng.random() < SHARE_IN_C
        return Subject(shape, place, operation, "c" if is_c else "cpp")

    for operation in OPERATIONS:
        places = [(shape, make(rng)) for shape, make in PLACES.items()]
        yield in_either_language(*rng.choice([pair for pair in places if operation.suits(pair[1])]), operation)
    for shape, make in PLACES.items():
        for effect in (Effect.READS, Effect.WRITES):
            place = make(rng)
            operations = [each for each in OPERATIONS if each.effect is effect and each.suits(place)]
            yield in_either_language(shape, place, rng.choice(operations))
    # In C++, Clang copies a structure before it passes it. Only in C does the call itself read the shared object.
    calls = [each for each in OPERATIONS if each.name in ("argument", "argument on the stack")]
    for shape in ("odd size", "small structure", "large structure"):
        for operation in calls:
            yield Subject(shape, PLACES[shape](rng), operation, "c")


def probes(rng: random.Random, subject: Subject) -> Iterator[Probe]:
    place, effect = subject.place, subject.operation.effect
    if effect is Effect.NONE:
        yield Probe(rng.choice(place.overlapping), writes=True)
        return
    # The weakest probe that races: only a read shows that a write was not taken for a read.
    writes = effect is Effect.READS
    for lvalue in place.overlapping:
        yield Probe(lvalue, writes)
    for lvalue in place.neighbours:
        yield Probe(lvalue, writes=True)
    ordered = Probe(rng.choice(place.overlapping), True, rng.choice(ORDERINGS))
    yield rng.choice([ordered, Probe(ordered.lvalue, not writes)])


def races(subject: Subject, probe: Probe) -> bool:
    effect = subject.operation.effect
    overlaps = effect is not Effect.NONE and probe.lvalue in subject.place.overlapping
    return overlaps and (probe.writes or effect is Effect.WRITES) and not probe.ordering.prevents_races


def make_case(rng: random.Random, number: int, subject: Subject, probe: Probe) -> Case:
    def expand(text: str, shared: str) -> str:
        lvalue = Template(subject.place.lvalue)
        names = {"o": shared, "x": lvalue.substitute(o=shared), "x_of_that": lvalue.substitute(o="(*that)")}
        return Template(text).substitute(names)

    probing = f"{probe.lvalue} = 1;" if probe.writes else f"keep_number({probe.lvalue});"
    first, second = rng.sample([f"{{ {subject.operation.statements} }}", f"{{ {probing} }}"], 2)
    in_main, in_other = rng.sample([probe.ordering.first % first, probe.ordering.second % second], 2)
    storage = rng.choice(STORAGES)
    expected = "data-race" if races(subject, probe) else "verified"
    source = f"""\
// {subject.operation.name}; {subject.shape}; in {storage.name}; ordered by {probe.ordering.name}: {expected}
{subject.place.declarations}
{storage.outside}{expand(subject.operation.functions, "")}
static void* other@(void* argument) {{
  Shared@* shared = (Shared@*)argument;
  {expand(in_other, storage.to_other)}
  return NULL;
}}
static void case@(void) {{
  {storage.inside}
  pthread_t thread;
  pthread_create(&thread, NULL, other@, &{storage.to_main});
  {expand(in_main, storage.to_main)}
  pthread_join(thread, NULL);
}}
"""
    return Case(number, subject, expected, source.replace("@", str(number)))


def generate(seed: int) -> list[Case]:
    rng = random.Random(seed)
    pairs = [(subject, probe) for subject in subjects(rng) for probe in probes(rng, subject)]
    return [make_case(rng, number, *pair) for number, pair in enumerate(pairs)]


def program(cases: list[Case]) -> str:
    """Its argument is the number of the case to run."""
    choices = "".join(f"    case {case.number}: run = case{case.number}; break;\n" for case in cases)
    sources = "\n".join(case.source for case in cases)
    return f"""\
#include "prelude.h"

int zero = 0, one = 1, flag = 0;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

{sources}
int main(int count, char** arguments) {{
  void (*volatile run)(void) = abort;
  switch (atoi(arguments[1])) {{
{choices}  }}
  run();
}}
"""
