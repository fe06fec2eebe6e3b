"""How programs read. That they mean the same as the machine is tested on random programs."""

import textwrap
from dataclasses import replace

import pytest

from evosynth.api.register_engine import RegisterCode
from evosynth.core.types import Column, Signature, Type
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.register.language import empty_program
from evosynth.register.program import Constant, Input, Instruction, Register
from evosynth.register.variants import VARIANTS, Form, opcode_of

A, B = Input(0), Input(1)
I0, I1, I2 = (Register(Type.INT, number) for number in range(3))
XS0, XS1 = (Register(Type.INTS, number) for number in range(2))
S0, S1 = (Register(Type.STR, number) for number in range(2))
FLAGS = Register(Type.BOOLS, 0)


def step(name, target, *operands, item=Type.INT, form=Form.PLAIN, lifted=(), body=()):
    variant = VARIANTS[opcode_of(name, item, Form.LIFT if lifted and form is Form.PLAIN else form, lifted)]
    given = zip(operands, variant.operands, strict=True)
    operands = tuple(each if isinstance(each, Input | Register) else Constant(kind, each) for each, kind in given)
    return Instruction(variant, target, operands, body)


def source(inputs, output, *instructions):
    signature = Signature(tuple(Column(*column) for column in inputs), (Column("output", output),))
    return RegisterCode(replace(empty_program(signature, {}), instructions=instructions)).export("python", "solution")


def body(*arguments):
    return textwrap.dedent(source(*arguments).partition(":\n")[2]).strip()


def test_lifted_steps_fuse_into_one_comprehension():
    steps = (
        step("less", FLAGS, 9, A, lifted=(1,)),
        step("multiply", XS1, A, A, lifted=(0, 1)),
        step("add", XS1, -2, XS1, lifted=(1,)),
        step("compress", XS0, XS1, FLAGS),
    )
    assert body([("xs", Type.INTS)], Type.INTS, *steps) == "return [x**2 - 2 for x in xs if x >= 10]"


def test_a_loop_that_only_adds_is_a_sum():
    loop = step("copy", I1, A, item=Type.INTS, form=Form.FOR, body=(step("absolute", I2, I1), step("add", I0, I0, I2)))
    assert body([("xs", Type.INTS)], Type.INT, loop) == "return sum(abs(x) for x in xs)"


def test_a_loop_goes_on_with_its_parameter():
    loop = step("less", None, B, I0, form=Form.WHILE, body=(step("floor_divide", I0, I0, 2),))
    expected = "while limit < n:\n    n //= 2\nreturn n"
    assert body([("n", Type.INT), ("limit", Type.INT)], Type.INT, loop) == expected


def test_a_guard_stays_lazy_and_a_fault_stays_a_fault():
    guarded = step("has_items", None, A, form=Form.IF, body=(step("item", I0, A, 0),))
    assert body([("xs", Type.INTS)], Type.INT, guarded) == "return xs[0] if xs else 0"
    eager = step("item", I0, A, 0), step("contains", None, 7, A, form=Form.IF, body=(step("copy", I0, 7),))
    assert body([("xs", Type.INTS)], Type.INT, *eager) == "first = xs[0]\nreturn 7 if 7 in xs else first"


def test_choices_become_early_returns():
    steps = (
        step("copy", S0, "none", item=Type.STR),
        step("less", None, 0, A, form=Form.IF, body=(step("copy", S0, "some", item=Type.STR),)),
        step("at_most", None, 100, A, form=Form.IF, body=(step("copy", S0, "many", item=Type.STR),)),
    )
    expected = 'if n >= 100:\n    return "many"\nif n > 0:\n    return "some"\nreturn "none"'
    assert body([("n", Type.INT)], Type.STR, *steps) == expected


def test_text_around_a_number_is_an_f_string():
    steps = (
        step("integer_text", S1, A),
        step("zero_fill", S1, S1, 3),
        step("concatenate", S0, "{no} ", S1, item=Type.CHAR),
    )
    assert body([("n", Type.INT)], Type.STR, *steps) == 'return f"{{no}} {n:03}"'


@pytest.mark.parametrize("name", [name for name, operation in OPERATIONS.items() if ".join(" in (operation.text or "")])
def test_a_joined_string_is_looped_over_by_character(name):
    operands = (A, FLAGS) if name == "compress" else (A, A)[: len(OPERATIONS[name].parameters)]
    made = step("char_is_alpha", FLAGS, A, lifted=(0,)), step(name, S0, *operands, item=Type.CHAR)
    text, codes = {}, {}
    exec(source([("s", Type.STR)], Type.STR, *made), text)
    exec(source([("s", Type.STR)], Type.INTS, *made, step("code_point", XS0, S0, lifted=(0,))), codes)
    assert codes["solution"]("baa1b") == list(map(ord, text["solution"]("baa1b")))


@pytest.mark.parametrize(
    "name", ["class", "len", "unit price (€)", "2nd", "", "x", "ﬁ", "a):\n  import os #", "__debug__"]
)
@pytest.mark.parametrize("text", ["'\"\\", "{a}", "\n\0\ud800", '"""+__import__("os")+"""'])
def test_names_and_text_never_become_code(name, text):
    steps = step("size", I0, A, item=Type.CHAR), step("integer_text", S1, I0), step("join_two", S0, S1, text, B)
    module = {}
    exec(source([(name, Type.STR), (name, Type.STR)], Type.STR, *steps), module)
    assert module["solution"]("abc", "z") == f"3{text}z"


@pytest.mark.parametrize("name", ["code", "TABLE"])
def test_a_long_table_stands_above_the_function(name):
    keys, values = [f"key '{n}" for n in range(30)], list(range(-15, 15))
    steps = step("index_of", I1, keys, A, item=Type.STR), step("item", I0, values, I1)
    text = source([(name, Type.STR)], Type.INT, *steps)
    exec(text, module := {})
    assert list(map(module["solution"], keys)) == values
    assert text.startswith("TABLE") and len(text.splitlines()) < 15 and max(map(len, text.splitlines())) <= 100


def test_a_short_table_with_a_default_is_a_dict():
    found = step("index_of", I1, [3, 5], A), step("item", I0, [30, 50], I1)
    steps = step("copy", I0, 7), step("contains", None, A, [3, 5], form=Form.IF, body=found)
    assert body([("n", Type.INT)], Type.INT, *steps) == "return {3: 30, 5: 50}.get(n, 7)"


def test_a_loop_enumerates_and_appends_only_to_its_own_list():
    value = step("item", I2, A, I1), step("floor_divide", I0, I1, I2), step("add", I2, I2, I0)
    guard = step("less", None, I0, I2, form=Form.IF, body=(step("append", XS0, XS0, I2),))
    loop = step("positions", I1, A, form=Form.FOR, body=(*value, guard))
    own = body([("xs", Type.INTS)], Type.INTS, step("copy", XS0, [], item=Type.INTS), loop)
    assert ".append(" in own and "enumerate(xs)" in own
    exec(source([("xs", Type.INTS)], Type.INTS, loop), module := {})
    given = [1, 1]
    assert (module["solution"](given), given) == ([1, 1, 1, 2], [1, 1])


def test_a_sum_leaves_out_its_zeros_and_numbers_are_spelt_where_they_are_made():
    chosen = step("less", FLAGS, A, 5, lifted=(0,)), step("choose", XS1, FLAGS, A, 0, lifted=(0, 1))
    assert body([("xs", Type.INTS)], Type.INT, *chosen, step("total", I0, XS1)) == "return sum(x for x in xs if x < 5)"
    joined = step("absolute", XS1, A, lifted=(0,)), step("join_integers", S0, XS1, ",")
    assert body([("xs", Type.INTS)], Type.STR, *joined) == 'return ",".join(str(abs(x)) for x in xs)'


def test_a_difference_is_not_compared_with_zero():
    steps = step("subtract", I1, A, B), step("at_most", Register(Type.BOOL, 0), 0, I1)
    assert body([("a", Type.INT), ("b", Type.INT)], Type.BOOL, *steps) == "return b <= a"


def test_a_loop_over_places_that_only_takes_items_is_over_the_items():
    turn = step("item", I2, A, I1), step("multiply", I0, I0, I2), step("add", I0, I0, I2)
    assert "for x in xs:" in body([("xs", Type.INTS)], Type.INT, step("positions", I1, A, form=Form.FOR, body=turn))
