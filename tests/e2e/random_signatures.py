"""Writes random C programs whose functions take and return all kinds of values, and says what each
call was given and gave back."""

import random

PRELUDE = """
#include <stdbool.h>
#define OWN __attribute__((noinline))
enum unit { GRAM = -1, LITRE = 7 };
struct point { int x, y; };
struct mixed { double weight; char tag; };
struct floats { float a, b, c; };
struct flags { unsigned low : 3; int high : 9; bool on; };
struct large { long a, b, c; };
struct nested { struct point at; short sizes[2]; };
struct __attribute__((packed)) packed { char c; int i; };
volatile int sink;
void use(const void* value) { sink += *(const char*)value; }
"""
STRUCTURES = {
    "struct point": {"x": "int", "y": "int"},
    "struct mixed": {"weight": "double", "tag": "char"},
    "struct floats": {"a": "float", "b": "float", "c": "float"},
    "struct flags": {"low": "bits", "high": "signed char", "on": "bool"},
    "struct large": {"a": "long", "b": "long", "c": "long"},
    "struct nested": {"at": "struct point", "sizes": "array"},
    "struct packed": {"c": "char", "i": "int"},
}
INTEGERS = {
    "int": (-(2**31) + 1, 2**31),
    "long": (-(2**63) + 1, 2**63),
    "short": (-(2**15), 2**15),
    "signed char": (-128, 128),
    "unsigned": (0, 2**32),
    "bits": (0, 8),
}
SCALARS = [*list(INTEGERS)[:-1], "double", "float", "bool", "char", "enum unit", "void*"]


def value(chance, kind):
    """As C spells it, and as a view should."""
    if kind in STRUCTURES:
        fields = {name: value(chance, each) for name, each in STRUCTURES[kind].items()}
        shown = ", ".join(f"{name}={pair[1]}" for name, pair in fields.items())
        return f"{{{', '.join(pair[0] for pair in fields.values())}}}", f"{{{shown}}}"
    if kind == "array":
        both = f"{chance.randrange(99)}, {chance.randrange(99)}"
        return f"{{{both}}}", f"[{both}]"
    if kind == "void*":
        address = hex(chance.randrange(1, 2**40))
        return chance.choice([("0", "nullptr"), (f"(void*){address}", address)])
    choices = {"bool": ["true", "false"], "char": ["'a'", "'Z'"], "enum unit": ["GRAM", "LITRE"]}
    if kind in INTEGERS:
        text = str(chance.randrange(*INTEGERS[kind]))
    else:
        text = chance.choice(choices.get(kind) or [f"{chance.randrange(-99, 99)}.25"])
    return text, text


def program(seed, count=60):
    """The source, and for each function a list of its calls' arguments and results."""
    chance = random.Random(seed)
    source, body, calls = PRELUDE, "", {}
    for number in range(count):
        name = f"f{number}"
        result, *kinds = chance.choices(SCALARS * 2 + list(STRUCTURES), k=chance.randrange(1, 14))
        returned = value(chance, result)
        # What is unused or always the same in a static function makes the compiler clone it.
        uses = [
            chance.choice([f"{kind} c{i} = p{i}; use(&c{i});", f"use(&p{i});", ""])
            for i, kind in enumerate(kinds)
        ]
        parameters = ", ".join(f"{kind} p{i}" for i, kind in enumerate(kinds)) or "void"
        source += f"""
            {chance.choice(["static", ""])} OWN {result} {name}({parameters}) {{
                {" ".join(uses)} sink += {number}; return ({result}){returned[0]};
            }}"""
        values = [value(chance, kind) for kind in kinds]
        for _ in range(2):
            values = [
                chance.choice([old, value(chance, k)]) for old, k in zip(values, kinds, strict=True)
            ]
            given = ", ".join(f"({k}){pair[0]}" for k, pair in zip(kinds, values, strict=True))
            body += f"{name}({given});\n"
            calls.setdefault(name, []).append(([pair[1] for pair in values], returned[1]))
    return f"{source}\nint main(void) {{ {body} }}\n", calls
