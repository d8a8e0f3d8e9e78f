"""Memory locations of many shapes, each with the lvalues that overlap it and those that lie next to it.

In the text here, @ stands for the case's number and $o for the shared object. That has the type Shared@, and the place
in it has the type Value@.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Place:
    declarations: str
    lvalue: str
    overlapping: list[str]  # Numbers that share a memory location with it. Both of its ends are among them.
    neighbours: list[str]  # The nearest other memory locations, on either side.
    is_number: bool = False
    owns_its_bytes: bool = True  # Whether memcpy may be given its address and sizeof(Value@).
    needs_cpp: bool = False


@dataclass(frozen=True)
class Type:
    typedef: str
    last_byte: str = "sizeof(Value@) - 1"  # The last that is not padding.
    is_number: bool = False


def number(name: str) -> Type:
    return Type(f"typedef {name} Value@;", is_number=True)


def structure(members: str, attribute: str = "") -> Type:
    """The final member must be called `last`."""
    last_byte = "offsetof(Value@, last) + sizeof(((Value@*)0)->last) - 1"
    return Type(f"typedef struct {attribute}{{ {members} }} Value@;", last_byte)


def vector(element: str, size: int) -> Type:
    return Type(f"typedef {element} Value@ __attribute__((vector_size({size})));")


PACKED = "__attribute__((packed)) "
NUMBERS = [number(name) for name in ("char", "short", "int", "long", "float", "double")]
WIDE_NUMBERS = [
    number("__int128"),
    replace(number("long double"), last_byte="LONG_DOUBLE_BYTES - 1"),
    Type("typedef _Complex float Value@;"),
    Type("typedef _Complex double Value@;"),
    Type("typedef _Complex long double Value@;", "sizeof(long double) + LONG_DOUBLE_BYTES - 1"),
]
ODD_SIZES = [structure(f"char last[{size}];") for size in (3, 5, 6, 7, 9, 11, 12, 15, 17, 33)] + [
    structure("short last[3];"),
    structure("int last[3];"),
    structure("float last[3];"),
]
# Both ABIs pass these in registers: general ones, vector ones or some of each.
SMALL_STRUCTURES = [
    structure(members)
    for members in (
        "char last;",
        "int first, last;",
        "long first, last;",
        "float first, last;",
        "double first, last;",
        "double first; int last;",
        "int first; char last;",
        "char first; long last;",
        "long first; char last;",
        "float last[4];",
    )
]
# x86-64 passes these on the stack, and they are aligned as it is, so no temporary copy is needed.
LARGE_STRUCTURES = [
    structure(members)
    for members in ("long last[3];", "double last[4];", "long first[8]; char last;", "long last[40];")
]
PACKED_STRUCTURES = [
    structure(members, PACKED)
    for members in (
        "char first; short last;",
        "char first; int last;",
        "long first; char last;",
        "char a; double last;",
    )
]
VECTORS = [vector(*shape) for shape in (("char", 4), ("short", 8), ("int", 16), ("float", 16), ("double", 32))]
UNIONS = [
    Type(f"typedef union {{ {members} }} Value@;")
    for members in ("char a; int b;", "float a; long b;", "char a[3]; char b;", "double a; int b[6];")
]
ALL_TYPES = (
    NUMBERS + WIDE_NUMBERS + ODD_SIZES + SMALL_STRUCTURES + LARGE_STRUCTURES + PACKED_STRUCTURES + VECTORS + UNIONS
)


def ends(lvalue: str, of: Type) -> list[str]:
    return [f"BYTE({lvalue}, 0)", f"BYTE({lvalue}, {of.last_byte})"]


def between_bytes(rng: random.Random, of: Type, member: str = "Value@ target;", attribute: str = "") -> Place:
    """No padding lies on either side of the member, and its offset within a word varies."""
    before = f"{rng.randint(1, 8)}" + ("" if attribute else " * __alignof__(Value@)")
    shared = f"typedef struct {attribute}{{ char before[{before}]; {member} char after[16]; }} Shared@;"
    neighbours = [f"$o.before[{before} - 1]", "$o.after[0]"]
    return Place(f"{of.typedef}\n{shared}", "$o.target", ends("$o.target", of), neighbours, of.is_number)


def member_of(types: list[Type]) -> Callable[[random.Random], Place]:
    return lambda rng: between_bytes(rng, rng.choice(types))


def misaligned(rng: random.Random) -> Place:
    return replace(between_bytes(rng, rng.choice(ALL_TYPES), attribute=PACKED), owns_its_bytes=False)


def volatile(rng: random.Random) -> Place:
    place = between_bytes(rng, rng.choice(NUMBERS + WIDE_NUMBERS[:2]), "volatile Value@ target;")
    return replace(place, owns_its_bytes=False)


def array_element(rng: random.Random) -> Place:
    of = rng.choice(ALL_TYPES)
    index = rng.randint(1, 3)
    neighbours = [f"BYTE($o.target[{index - 1}], sizeof(Value@) - 1)", f"BYTE($o.target[{index + 1}], 0)"]
    place = between_bytes(rng, of, "Value@ target[5];")
    overlapping = ends(f"$o.target[{index}]", of)
    return replace(place, lvalue=f"$o.target[zero + {index}]", overlapping=overlapping, neighbours=neighbours)


def union_member(rng: random.Random) -> Place:
    of = rng.choice(ALL_TYPES)
    place = between_bytes(rng, of, "union { Value@ target; unsigned char bytes[sizeof(Value@)]; };")
    return replace(place, overlapping=["$o.bytes[0]", f"$o.bytes[{of.last_byte}]"])


def vector_lane(rng: random.Random) -> Place:
    """No standard says whether two lanes are two memory locations, so the neighbours lie outside the vector."""
    lane = rng.randrange(4)
    declarations = (
        f"{rng.choice(NUMBERS[:3] + NUMBERS[4:5]).typedef}\n"
        "typedef Value@ Vector@ __attribute__((vector_size(4 * sizeof(Value@))));\n"
        "typedef struct { char before[16]; Vector@ target; char after[16]; } Shared@;"
    )
    overlapping = [f"BYTE($o.target, {lane} * sizeof(Value@))", f"BYTE($o.target, {lane + 1} * sizeof(Value@) - 1)"]
    lvalue = f"$o.target[{rng.choice(['', 'zero + '])}{lane}]"
    return Place(declarations, lvalue, overlapping, ["$o.before[15]", "$o.after[0]"], True, owns_its_bytes=False)


def bit_field(rng: random.Random, unit: str, widths: list[int]) -> Place:
    """A run of bit-fields is one memory location. A field of zero width ends it, as does any other member."""
    run = " ".join(f"Value@ field{index} : {width};" for index, width in enumerate(widths))
    before = rng.choice(["char before;", "Value@ before : 3; Value@ : 0;", "Value@ before : 3; char : 0;"])
    after = rng.choice(["char after;", "Value@ : 0; Value@ after : 3;", "char : 0; Value@ after : 3;"])
    attribute = rng.choice(["", "", PACKED])
    declarations = f"typedef {unit} Value@;\ntypedef struct {attribute}{{ {before} {run} {after} }} Shared@;"
    lvalue = f"$o.field{rng.randrange(len(widths))}"
    overlapping = ["$o.field0", f"$o.field{len(widths) - 1}"]
    return Place(declarations, lvalue, overlapping, ["$o.before", "$o.after"], True, owns_its_bytes=False)


def short_bit_field_run(rng: random.Random) -> Place:
    """The run fits in its declared type."""
    unit, bits = rng.choice([("unsigned char", 8), ("unsigned short", 16), ("unsigned", 32), ("unsigned long", 64)])
    return bit_field(rng, unit, [rng.randint(1, bits // 4) for _ in range(rng.randint(1, 3))])


def long_bit_field_run(rng: random.Random) -> Place:
    """The run is wider than a register, so a compiler accesses only part of it."""
    return bit_field(rng, "unsigned", [rng.choice([16, 24, 31, 32]) for _ in range(rng.randint(5, 6))])


def reused_tail_padding(rng: random.Random) -> Place:
    """The constructor makes the class no POD, so that the next member is put in its tail padding."""
    first = rng.choice(["short first", "int first", "long first", "long first[3]"])
    value = f"struct Value@ {{ constexpr Value@() {{}} {first}{{}}; char last{{}}; }};"
    shared, lvalue = rng.choice(
        [
            ("struct Shared@ : Before, Value@ { char after; };", "static_cast<Value@&>($o)"),
            ("struct Shared@ : Before { [[no_unique_address]] Value@ target; char after; };", "$o.target"),
        ]
    )
    declarations = f"{value}\n{shared}"
    overlapping = [f"BYTE({lvalue}, 0)", f"{lvalue}.last"]
    return Place(declarations, lvalue, overlapping, ["$o.before", "$o.after"], owns_its_bytes=False, needs_cpp=True)


PLACES: dict[str, Callable[[random.Random], Place]] = {
    "number": member_of(NUMBERS),
    "wide number": member_of(WIDE_NUMBERS),
    "odd size": member_of(ODD_SIZES),
    "small structure": member_of(SMALL_STRUCTURES),
    "large structure": member_of(LARGE_STRUCTURES),
    "packed structure": member_of(PACKED_STRUCTURES),
    "vector": member_of(VECTORS),
    "union": member_of(UNIONS),
    "misaligned member": misaligned,
    "volatile": volatile,
    "array element": array_element,
    "union member": union_member,
    "vector lane": vector_lane,
    "bit-field in a short run": short_bit_field_run,
    "bit-field in a long run": long_bit_field_run,
    "class with reused tail padding": reused_tail_padding,
}
