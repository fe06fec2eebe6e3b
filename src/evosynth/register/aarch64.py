"""Slots of AArch64 code, for its standard calling convention.

x19 points below the frame, since a load takes no large negative offset. An operation finds its operands in x1, x2 and
x3, and leaves its result in x0. A loop over lifted operands keeps its index in x20, its length in x21, its output in
x22 and the number of items kept in x23.
"""

from evosynth.core.words import LENGTH_BITS, MAX_LENGTH
from evosynth.primitives.heap import FUEL, TOP
from evosynth.register.processor import Field
from evosynth.register.steps import JUMP, LOOP_FUEL, NEXT, REPEAT

TITLE = "AArch64"
CAPSTONE = ("CS_ARCH_ARM64", "CS_MODE_ARM")

_BELOW = 2048
_FUEL, _TOP = f"[x19, #{_BELOW + 8 * FUEL}]", f"[x19, #{_BELOW + 8 * TOP}]"
_LEAVE = "ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldr x23, [sp, #48]; ldp x29, x30, [sp], #64; ret"


def _spend(amount: str) -> str:
    return f"ldr x9, {_FUEL}; subs x9, x9, {amount}; str x9, {_FUEL}"


def _for_each_line(cache: str, size_at: int, maintain: str) -> str:
    """ctr_el0, in x2, holds the logarithm of the number of words in each cache's shortest line."""
    return (
        f"ubfx x3, x2, #{size_at}, #4; mov x4, #4; lsl x4, x4, x3; neg x3, x4; and x3, x0, x3;"
        f"{cache}:; {maintain}, x3; add x3, x3, x4; cmp x3, x1; b.lo #<{cache}>; dsb ish"
    )


HEADER = (
    "stp x29, x30, [sp, #-64]!; mov x29, sp; stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; str x23, [sp, #48];"
    f"sub x19, x0, #{_BELOW}"
)
FOOTER = f"mov x0, #0; {_LEAVE}"
FAULT_EXIT = f"mov x0, #1; {_LEAVE}"
SYNCHRONISE = (
    f"mrs x2, ctr_el0; {_for_each_line('data', 16, 'dc cvau')}; {_for_each_line('code', 0, 'ic ivau')}; isb; ret"
)
"""Instructions are not fetched through the data cache: write that back, then drop the stale ones."""

CONTROL = {
    JUMP: "b #<destination>",
    REPEAT: f"{_spend(f'#{LOOP_FUEL}')}; b.pl #<destination>; b #<fault>",
    NEXT: f"ldr x1, [x19, #<a>]; tst x1, #{MAX_LENGTH}; b.eq #<destination>; mov x0, #{MAX_LENGTH};"
    f"add x0, x0, x1; str x0, [x19, #<a>]; lsr x1, x1, #{LENGTH_BITS}; lsl x1, x1, #3; ldr x0, [x1];"
    "str x0, [x19, #<target>]",
}

ARGUMENTS = ("x1", "x2", "x3")
LOAD = "ldr {register}, [x19, #<{operand}>]"
LOAD_ITEM = f"add x9, x20, {{register}}, lsr #{LENGTH_BITS}; lsl x9, x9, #3; ldr {{register}}, [x9]"
CALL = (
    f"add x0, x19, #{_BELOW}; mov x4, #<item>; mov x16, #<address>; movk x16, #<address>, lsl #16;"
    "movk x16, #<address>, lsl #32; blr x16; cbnz x1, #<fault>"
)
STORE = "str x0, [x19, #<target>]"
BRANCH = "cbz x0, #<destination>"

EACH = (
    f"mov x21, #{MAX_LENGTH}; {{shorten}}; {_spend('x21')}; b.mi #<fault>;"
    f"ldr x22, {_TOP}; add x9, x22, x21, lsl #3; str x9, {_TOP};"
    "mov x20, #0; mov x23, #0; cbz x21, #<done>;"
    "again:; {body}; add x20, x20, #1; cmp x20, x21; b.lt #<again>;"
    f"done:; add x0, {{count}}, x22, lsl #{LENGTH_BITS - 3}"
)
SHORTEN = f"ldr x1, [x19, #<{{operand}}>]; and x9, x1, #{MAX_LENGTH}; cmp x9, x21; csel x21, x9, x21, lt"
PUT = "str x0, [x22, x20, lsl #3]"
KEEP = "str x1, [x22, x23, lsl #3]; add x23, x23, x0"
INVERT = "eor x0, x0, #1"
LENGTH, KEPT = "x21", "x23"

_NEGATE = "negs x0, x1; b.vs #<fault>"
# Leaves the truncated quotient in x0, its remainder in x9, and in x10 -1 if Python's quotient is one lower, else 0.
_DIVIDE = (
    f"cbz x2, #<fault>; {_NEGATE}; sdiv x0, x1, x2; msub x9, x0, x2, x1;"
    "eor x10, x9, x2; asr x10, x10, #63; cmp x9, #0; csel x10, xzr, x10, eq"
)
_FLOATS = "fmov d0, x1; fmov d1, x2"
_FINITE = "fmov x0, d0; fsub d0, d0, d0; fcmp d0, d0; b.vs #<fault>"

INLINE = {
    **dict.fromkeys(("copy", "truth_value", "code_point"), "mov x0, x1"),
    "choose": "cmp x1, #0; csel x0, x2, x3, ne",
    "add": "adds x0, x1, x2; b.vs #<fault>",
    "subtract": "subs x0, x1, x2; b.vs #<fault>",
    "multiply": "mul x0, x1, x2; smulh x9, x1, x2; cmp x9, x0, asr #63; b.ne #<fault>",
    "floor_divide": f"{_DIVIDE}; add x0, x0, x10",
    "modulo": f"{_DIVIDE}; and x10, x10, x2; add x0, x9, x10",
    "is_multiple": f"{_DIVIDE}; cset x0, eq",
    "negate": _NEGATE,
    "absolute": f"{_NEGATE}; csel x0, x1, x0, mi",
    "minimum": "cmp x1, x2; csel x0, x2, x1, gt",
    "maximum": "cmp x1, x2; csel x0, x2, x1, lt",
    **dict.fromkeys(("bit_and", "both"), "and x0, x1, x2"),
    **dict.fromkeys(("bit_or", "either"), "orr x0, x1, x2"),
    "bit_xor": "eor x0, x1, x2",
    "bit_invert": "mvn x0, x1",
    **{
        f"word_{name}": f"{mnemonic} w0, w1, w2; sxtw x0, w0"
        for name, mnemonic in {
            "add": "add",
            "subtract": "sub",
            "multiply": "mul",
            "shift_left": "lsl",
            "shift_right": "lsr",
            "xor": "eor",
            "and": "and",
            "or": "orr",
        }.items()
    },
    "negation": "eor x0, x1, #1",
    **{
        name: f"cmp x1, x2; cset x0, {condition}"
        for name, condition in {"equal": "eq", "unequal": "ne", "less": "lt", "at_most": "le"}.items()
    },
    **{
        f"float_{name}": f"{_FLOATS}; {mnemonic} d0, d0, d1; {_FINITE}"
        for name, mnemonic in {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}.items()
    },
    **{
        f"float_{name}": f"{_FLOATS}; fcmp d0, d1; cset x0, {condition}"
        for name, condition in {"equal": "eq", "less": "lt", "at_most": "le"}.items()
    },
    "float_minimum": f"{_FLOATS}; fcmp d0, d1; csel x0, x2, x1, gt",
    "float_maximum": f"{_FLOATS}; fcmp d0, d1; csel x0, x2, x1, lt",
    "float_negate": f"eor x0, x1, #{2**63}",
    "float_absolute": f"and x0, x1, #{2**63 - 1}",
    "size": f"and x0, x1, #{MAX_LENGTH}",
    "has_items": f"tst x1, #{MAX_LENGTH}; cset x0, ne",
    "item": f"and x9, x1, #{MAX_LENGTH}; add x10, x2, x9; cmp x2, #0; csel x2, x10, x2, lt; cmp x2, x9; b.hs #<fault>;"
    f"add x9, x2, x1, lsr #{LENGTH_BITS}; lsl x9, x9, #3; ldr x0, [x9]",
}

FIELDS = {
    "slot": Field(12, position=10, dropped=3, bias=_BELOW),
    "jump": Field(19, position=5, dropped=2),
    "b #<>": Field(26, dropped=2),
    "item": Field(16, position=5),
    "address": Field(16, position=5),
    "movk x16, #<>, lsl #16": Field(16, position=5, dropped=16),
    "movk x16, #<>, lsl #32": Field(16, position=5, dropped=32),
}

ENCODINGS = {
    "add w0, w1, w2": "20 00 02 0b",
    "add x0, x0, x1": "00 00 01 8b",
    "add x0, x0, x10": "00 00 0a 8b",
    "add x0, x19, #2048": "60 02 20 91",
    "add x0, x21, x22, lsl #16": "a0 42 16 8b",
    "add x0, x23, x22, lsl #16": "e0 42 16 8b",
    "add x0, x9, x10": "20 01 0a 8b",
    "add x10, x2, x9": "4a 00 09 8b",
    "add x20, x20, #1": "94 06 00 91",
    "add x23, x23, x0": "f7 02 00 8b",
    "add x3, x3, x4": "63 00 04 8b",
    "add x9, x2, x1, lsr #19": "49 4c 41 8b",
    "add x9, x20, x1, lsr #19": "89 4e 41 8b",
    "add x9, x20, x2, lsr #19": "89 4e 42 8b",
    "add x9, x20, x3, lsr #19": "89 4e 43 8b",
    "add x9, x22, x21, lsl #3": "c9 0e 15 8b",
    "adds x0, x1, x2": "20 00 02 ab",
    "and w0, w1, w2": "20 00 02 0a",
    "and x0, x1, #524287": "20 48 40 92",
    "and x0, x1, #9223372036854775807": "20 f8 40 92",
    "and x0, x1, x2": "20 00 02 8a",
    "and x10, x10, x2": "4a 01 02 8a",
    "and x3, x0, x3": "03 00 03 8a",
    "and x9, x1, #524287": "29 48 40 92",
    "asr x10, x10, #63": "4a fd 7f 93",
    "b #<>": "00 00 00 14",
    "b.eq #<>": "00 00 00 54",
    "b.hs #<>": "02 00 00 54",
    "b.lo #<>": "03 00 00 54",
    "b.lt #<>": "0b 00 00 54",
    "b.mi #<>": "04 00 00 54",
    "b.ne #<>": "01 00 00 54",
    "b.pl #<>": "05 00 00 54",
    "b.vs #<>": "06 00 00 54",
    "blr x16": "00 02 3f d6",
    "cbnz x1, #<>": "01 00 00 b5",
    "cbz x0, #<>": "00 00 00 b4",
    "cbz x2, #<>": "02 00 00 b4",
    "cbz x21, #<>": "15 00 00 b4",
    "cmp x1, #0": "3f 00 00 f1",
    "cmp x1, x2": "3f 00 02 eb",
    "cmp x2, #0": "5f 00 00 f1",
    "cmp x2, x9": "5f 00 09 eb",
    "cmp x20, x21": "9f 02 15 eb",
    "cmp x3, x1": "7f 00 01 eb",
    "cmp x9, #0": "3f 01 00 f1",
    "cmp x9, x0, asr #63": "3f fd 80 eb",
    "cmp x9, x21": "3f 01 15 eb",
    "csel x0, x1, x0, mi": "20 40 80 9a",
    "csel x0, x2, x1, gt": "40 c0 81 9a",
    "csel x0, x2, x1, lt": "40 b0 81 9a",
    "csel x0, x2, x3, ne": "40 10 83 9a",
    "csel x10, xzr, x10, eq": "ea 03 8a 9a",
    "csel x2, x10, x2, lt": "42 b1 82 9a",
    "csel x21, x9, x21, lt": "35 b1 95 9a",
    "cset x0, eq": "e0 17 9f 9a",
    "cset x0, le": "e0 c7 9f 9a",
    "cset x0, lt": "e0 a7 9f 9a",
    "cset x0, ne": "e0 07 9f 9a",
    "dc cvau, x3": "23 7b 0b d5",
    "dsb ish": "9f 3b 03 d5",
    "eor w0, w1, w2": "20 00 02 4a",
    "eor x0, x0, #1": "00 00 40 d2",
    "eor x0, x1, #1": "20 00 40 d2",
    "eor x0, x1, #9223372036854775808": "20 00 41 d2",
    "eor x0, x1, x2": "20 00 02 ca",
    "eor x10, x9, x2": "2a 01 02 ca",
    "fadd d0, d0, d1": "00 28 61 1e",
    "fcmp d0, d0": "00 20 60 1e",
    "fcmp d0, d1": "00 20 61 1e",
    "fdiv d0, d0, d1": "00 18 61 1e",
    "fmov d0, x1": "20 00 67 9e",
    "fmov d1, x2": "41 00 67 9e",
    "fmov x0, d0": "00 00 66 9e",
    "fmul d0, d0, d1": "00 08 61 1e",
    "fsub d0, d0, d0": "00 38 60 1e",
    "fsub d0, d0, d1": "00 38 61 1e",
    "ic ivau, x3": "23 75 0b d5",
    "isb": "df 3f 03 d5",
    "ldp x19, x20, [sp, #16]": "f3 53 41 a9",
    "ldp x21, x22, [sp, #32]": "f5 5b 42 a9",
    "ldp x29, x30, [sp], #64": "fd 7b c4 a8",
    "ldr x0, [x1]": "20 00 40 f9",
    "ldr x0, [x9]": "20 01 40 f9",
    "ldr x1, [x19, #<>]": "61 02 40 f9",
    "ldr x1, [x9]": "21 01 40 f9",
    "ldr x2, [x19, #<>]": "62 02 40 f9",
    "ldr x2, [x9]": "22 01 40 f9",
    "ldr x22, [x19, #2040]": "76 fe 43 f9",
    "ldr x23, [sp, #48]": "f7 1b 40 f9",
    "ldr x3, [x19, #<>]": "63 02 40 f9",
    "ldr x3, [x9]": "23 01 40 f9",
    "ldr x9, [x19, #2032]": "69 fa 43 f9",
    "lsl w0, w1, w2": "20 20 c2 1a",
    "lsl x1, x1, #3": "21 f0 7d d3",
    "lsl x4, x4, x3": "84 20 c3 9a",
    "lsl x9, x9, #3": "29 f1 7d d3",
    "lsr w0, w1, w2": "20 24 c2 1a",
    "lsr x1, x1, #19": "21 fc 53 d3",
    "mov x0, #0": "00 00 80 d2",
    "mov x0, #1": "20 00 80 d2",
    "mov x0, #524287": "e0 4b 40 b2",
    "mov x0, x1": "e0 03 01 aa",
    "mov x16, #<>": "10 00 80 d2",
    "mov x20, #0": "14 00 80 d2",
    "mov x21, #524287": "f5 4b 40 b2",
    "mov x23, #0": "17 00 80 d2",
    "mov x29, sp": "fd 03 00 91",
    "mov x4, #4": "84 00 80 d2",
    "mov x4, #<>": "04 00 80 d2",
    "movk x16, #<>, lsl #16": "10 00 a0 f2",
    "movk x16, #<>, lsl #32": "10 00 c0 f2",
    "mrs x2, ctr_el0": "22 00 3b d5",
    "msub x9, x0, x2, x1": "09 84 02 9b",
    "mul w0, w1, w2": "20 7c 02 1b",
    "mul x0, x1, x2": "20 7c 02 9b",
    "mvn x0, x1": "e0 03 21 aa",
    "neg x3, x4": "e3 03 04 cb",
    "negs x0, x1": "e0 03 01 eb",
    "orr w0, w1, w2": "20 00 02 2a",
    "orr x0, x1, x2": "20 00 02 aa",
    "ret": "c0 03 5f d6",
    "sdiv x0, x1, x2": "20 0c c2 9a",
    "smulh x9, x1, x2": "29 7c 42 9b",
    "stp x19, x20, [sp, #16]": "f3 53 01 a9",
    "stp x21, x22, [sp, #32]": "f5 5b 02 a9",
    "stp x29, x30, [sp, #-64]!": "fd 7b bc a9",
    "str x0, [x19, #<>]": "60 02 00 f9",
    "str x0, [x22, x20, lsl #3]": "c0 7a 34 f8",
    "str x1, [x22, x23, lsl #3]": "c1 7a 37 f8",
    "str x23, [sp, #48]": "f7 1b 00 f9",
    "str x9, [x19, #2032]": "69 fa 03 f9",
    "str x9, [x19, #2040]": "69 fe 03 f9",
    "sub w0, w1, w2": "20 00 02 4b",
    "sub x19, x0, #2048": "13 00 20 d1",
    "subs x0, x1, x2": "20 00 02 eb",
    "subs x9, x9, #8": "29 21 00 f1",
    "subs x9, x9, x21": "29 01 15 eb",
    "sxtw x0, w0": "00 7c 40 93",
    "tst x1, #524287": "3f 48 40 f2",
    "ubfx x3, x2, #0, #4": "43 0c 40 d3",
    "ubfx x3, x2, #16, #4": "43 4c 50 d3",
}
