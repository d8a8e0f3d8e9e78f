"""The ways in which source code reads a place, writes it, or only seems to.

In the text here, $x is the place, $o the object that holds it, and $x_of_that the same place in `*that`. See places.py
for the rest, and prelude.h for the names that all cases share.
"""

import enum
from dataclasses import dataclass

from places import Place


class Effect(enum.Enum):
    NONE = enum.auto()
    READS = enum.auto()
    WRITES = enum.auto()


@dataclass(frozen=True)
class Operation:
    name: str
    effect: Effect
    statements: str
    functions: str = ""
    needs_number: bool = False
    needs_bytes: bool = False
    needs_cpp: bool = False

    def suits(self, place: Place) -> bool:
        return (place.is_number or not self.needs_number) and (place.owns_its_bytes or not self.needs_bytes)


NONE, READS, WRITES = Effect.NONE, Effect.READS, Effect.WRITES
FRESH = "Value@ value = {}; keep(&value);"
TAKE = "void take@(Value@ value) { keep(&value); }"
MAKE = f"Value@ make@(void) {{ {FRESH} return value; }}"
GET = "Value@ get@(Shared@* that) { return $x_of_that; }"
# More arguments than either ABI has registers for, of both kinds.
MANY_PARAMETERS = ", ".join(f"long i{index}, double d{index}" for index in range(8))
MANY_ARGUMENTS = ", ".join(["0"] * 16)
TAKE_VARIADIC = """OUTLINED void take@(int count, ...) {
  va_list list;
  va_start(list, count);
  keep(&list);
  va_end(list);
}"""
CHOOSE = "Shared@ mine = {}; Shared@* that = %s ? &mine : &$o;"

OPERATIONS = [
    Operation("copy", READS, "Value@ value = $x; keep(&value);"),
    Operation("assignment from", READS, f"{FRESH} value = $x; keep(&value);"),
    Operation("unused read", READS, "Value@ unused = $x; (void)unused;"),
    Operation("read that cancels out", READS, "keep_number((long)$x * 0);", needs_number=True),
    Operation("argument", READS, "take@($x);", f"OUTLINED {TAKE}"),
    Operation("inlined argument", READS, "take@($x);", f"INLINED {TAKE}"),
    Operation("unused argument", READS, "take@($x);", "static void take@(Value@ unused) {}"),
    Operation("indirect argument", READS, "pointer@($x);", f"{TAKE}\nvoid (*pointer@)(Value@) = take@;"),
    Operation("variadic argument", READS, "take@(1, $x);", TAKE_VARIADIC),
    Operation(
        "argument on the stack",
        READS,
        f"take@({MANY_ARGUMENTS}, $x);",
        f"OUTLINED void take@({MANY_PARAMETERS}, Value@ value) {{ keep(&value); }}",
    ),
    Operation(
        "argument beside another load",
        READS,
        "take@(zero, $x, one);",
        "OUTLINED void take@(int a, Value@ value, int b) { keep(&value); keep_number(a + b); }",
    ),
    Operation(
        "argument that the callee changes",
        READS,
        "take@($x);",
        f"static void take@(Value@ copy) {{ {FRESH} copy = value; keep(&copy); }}",
    ),
    Operation("result", READS, "Value@ value = get@(&$o); keep(&value);", f"OUTLINED {GET}"),
    Operation("unused result", READS, "get@(&$o);", f"INLINED {GET}"),
    Operation("memcpy from", READS, "Value@ value; memcpy(&value, &$x, sizeof value);", needs_bytes=True),
    Operation("memmove from", READS, f"{FRESH} memmove(&value, &$x, sizeof value + zero);", needs_bytes=True),
    Operation("capture", READS, "auto closure = [value = $x] { keep(&value); }; closure();", needs_cpp=True),
    Operation("unused capture", READS, "[[maybe_unused]] auto closure = [value = $x] {};", needs_cpp=True),
    Operation("chosen read", READS, f"{CHOOSE % 'zero'} Value@ value = $x_of_that; keep(&value);"),
    Operation("read in a loop", READS, f"{FRESH} for (int i = 0; i <= one; ++i) value = $x; keep(&value);"),
    Operation("assignment", WRITES, f"{FRESH} $x = value;"),
    Operation("assignment of zeros", WRITES, "Value@ value = {}; $x = value;"),
    Operation("overwritten write", WRITES, f"{FRESH} Value@ zeros = {{}}; $x = value; $x = zeros;"),
    Operation("write of what was read", WRITES, "Value@ value = $x; $x = value;"),
    Operation("compound assignment", WRITES, "$x += 0;", needs_number=True),
    Operation("assigned result", WRITES, "$x = make@();", f"OUTLINED {MAKE}"),
    Operation("assigned inlined result", WRITES, "$x = make@();", f"INLINED {MAKE}"),
    Operation("assigned indirect result", WRITES, "$x = pointer@();", f"{MAKE}\nValue@ (*pointer@)(void) = make@;"),
    Operation(
        "result made in place",
        WRITES,
        "new (&$x) Value@(make@());",
        f"OUTLINED {MAKE}",
        needs_bytes=True,
        needs_cpp=True,
    ),
    Operation("memcpy to", WRITES, f"{FRESH} memcpy(&$x, &value, sizeof value);", needs_bytes=True),
    Operation("memmove to", WRITES, f"{FRESH} memmove(&$x, &value, sizeof value + zero);", needs_bytes=True),
    Operation("memset", WRITES, "memset(&$x, 0, sizeof(Value@));", needs_bytes=True),
    Operation("memset of a dynamic size", WRITES, "memset(&$x, 0, sizeof(Value@) + zero);", needs_bytes=True),
    Operation("write in a loop", WRITES, f"{FRESH} for (int i = 0; i <= one; ++i) $x = value;"),
    Operation("read not chosen", NONE, f"{CHOOSE % 'one'} Value@ value = $x_of_that; keep(&value);"),
    Operation("write not chosen", NONE, f"{CHOOSE % 'one'} {FRESH} $x_of_that = value;"),
    Operation("read not reached", NONE, "Value@ value = {}; if (zero) value = $x; Value@ copy = value; keep(&copy);"),
    Operation("write not reached", NONE, f"{FRESH} if (zero) $x = value;"),
    Operation(
        "read in a loop of no rounds",
        NONE,
        "long sum = 0; for (int i = 0; i < zero; ++i) sum += (long)$x; keep_number(sum);",
        needs_number=True,
    ),
    Operation("copy in a loop of no rounds", NONE, f"{FRESH} for (int i = 0; i < zero; ++i) value = $x; keep(&value);"),
    Operation("write in a loop of no rounds", NONE, f"{FRESH} for (int i = 0; i < zero; ++i) $x = value;"),
    Operation("memcpy of no bytes", NONE, f"{FRESH} memcpy(&$x, &value, zero);", needs_bytes=True),
]
