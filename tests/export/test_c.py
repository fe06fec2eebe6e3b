"""The C module as its user meets it, and the translation of operations from Python."""

import functools
import itertools
import math
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from c_programs import gcc, run_c
from random_programs import featured_population, linked_functions, random_population

from evosynth.api.program import Program
from evosynth.api.register_engine import RegisterCode
from evosynth.core.errors import InputError
from evosynth.core.types import Column, Signature, Type
from evosynth.export import ir
from evosynth.export.c.definitions import UntranslatableError
from evosynth.export.c.derived import Library
from evosynth.export.c.module import BAD_INPUT, NEEDS_UNICODE, public_name, write_c
from evosynth.primitives.heap import BEYOND, RAISED
from evosynth.primitives.operation import Float, Int, operation
from evosynth.register.program import call_operation, subfunction_signature

NUMBER, OTHER, TEXT = ir.Variable(0, Type.INT), ir.Variable(1, Type.INT), ir.Variable(2, Type.STR)
FLOATS = ir.Variable(3, Type.FLOATS)


def returning(value, *parameters):
    return ir.Function({parameter: f"v{parameter.number}" for parameter in parameters}, (ir.Return((value,)),))


def run(folder, *subjects, **options):
    """Each subject is a function and its inputs."""
    calls = {}
    for number, (function, rows) in enumerate(subjects):
        sides = function.parameters, ir.heads(function.body[-1])
        calls[f"p{number}"] = Signature(*(tuple(Column("", v.type) for v in side) for side in sides)), rows
    return run_c(write_c(dict(zip(calls, (s[0] for s in subjects), strict=True))), calls, folder, **options)


def saved_program(seed, population=random_population):
    """The longest of some random programs."""
    examples, machine, _, genomes = population(seed, 30)
    program = max((machine.program(genomes[[index]]) for index in range(30)), key=lambda each: len(repr(each)))
    return Program("register", examples.signature, RegisterCode(program))


@pytest.mark.parametrize("seed", range(5))
def test_a_module_compiles_alone_with_no_unused_helper(seed, tmp_path):
    population = random_population if seed % 2 else functools.partial(featured_population, externals=False)
    program = replace(saved_program(seed, population), caveat="it fails */ 3 examples ??/ \\")
    (tmp_path / "solution.c").write_text(program.export("c"))
    gcc(["-O2", "-O3", "-Os", "-std=gnu17", "-O2"][seed], "-c", tmp_path / "solution.c", "-o", tmp_path / "solution.o")
    assert program.export("c").startswith("// Partial: it fails")


def test_the_documented_example(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "exports.md").read_text()
    first_letters = ir.Comprehension(ir.apply("letter", TEXT, ir.Literal(0, Type.INT)), (TEXT,), ())
    name = ir.Variable(9, Type.STR)
    joined = ir.apply("join", replace(first_letters, sources=(ir.apply("words", name),)), ir.Literal("", Type.STR))
    source = write_c({"solution": ir.Function({name: "name"}, (ir.Return((joined,)),))})
    (caller,) = (block for block in re.findall(r"```c\n(.*?)```", page, re.DOTALL) if "int main" in block)
    assert re.search(r"int solution\(.*\);", caller)[0] in source
    (tmp_path / "solution.c").write_text(source)
    (tmp_path / "main.c").write_text(caller)
    gcc("-O2", tmp_path / "main.c", tmp_path / "solution.c", "-o", tmp_path / "main", "-lm")
    assert subprocess.run([tmp_path / "main"], capture_output=True, timeout=60).stdout == b"AL\n"


def test_the_command_prints_the_module(tmp_path):
    program = saved_program(1)
    program.save(tmp_path / "program.json")
    command = [sys.executable, "-m", "evosynth", "export", tmp_path / "program.json", "--to", "c"]
    assert subprocess.run(command, capture_output=True, text=True, timeout=300).stdout == program.export("c")
    with pytest.raises(InputError, match="python, c or asm"):
        program.export("push")


def test_a_program_that_cannot_fail_has_no_machinery():
    source = write_c({"solution": returning(ir.apply("word_multiply", NUMBER, OTHER), NUMBER, OTHER)})
    assert not re.search(r"setjmp\(|malloc|_Thread_local", source)


def test_names_and_text_stay_text(tmp_path):
    names = ["int", "size_t", "EOF", "*/ x", "名前", "", "op", "op_add", "a", "A", "a_size", "result", "call", "2", "_"]
    parameters = {ir.Variable(number, Type.STR): name for number, name in enumerate([*names, "ev_tuple_word"])}
    value = text = '"); exit(1); /* op_add ??/ \\ \n\0001 é😀\ud800 %s, ' * 4
    joined = ir.Literal(text, Type.STR)
    for parameter in parameters:
        joined, value = ir.apply("concatenate", joined, parameter, item=Type.CHAR), f"{value}{parameter.number}"
    function = ir.Function(parameters, (ir.Return((joined,)),))
    assert run(tmp_path, (function, [[str(parameter.number) for parameter in parameters]])) == [(value,)]


def test_a_name_that_c_has_already_gets_a_prefix(tmp_path):
    names = ["main", "log", "free", "double", "isless", "op_add", "größe", "solution"]
    assert [public_name(name) for name in ("solution", "log", "double")] == [
        "solution",
        "evolved_log",
        "evolved_double",
    ]
    (tmp_path / "names.c").write_text(write_c(dict.fromkeys(names, returning(ir.apply("negate", NUMBER), NUMBER))))
    gcc("-std=gnu17", "-fsyntax-only", tmp_path / "names.c")


def test_each_status(tmp_path):
    broken = [b"\x80", b"\xc3", b"\xc0\x80", b"\xe2\x82x", b"\xf4\x90\x80\x80", b"\xff"]
    endless = ir.Function({NUMBER: "n"}, (ir.While(ir.Literal(True, Type.BOOL), ()), ir.Return((NUMBER,))))
    subjects = {
        "upper": (returning(ir.apply("upper", TEXT), TEXT), [("ab1",), ("é",), *((text,) for text in broken)]),
        "reverse": (returning(ir.apply("reverse", TEXT, item=Type.CHAR), TEXT), [("é😀" * 9000,), ("a" * 2**19,)]),
        "divide": (returning(ir.apply("floor_divide", NUMBER, OTHER), NUMBER, OTHER), [(1, 0), (-(2**63), -1)]),
        "floats": (returning(FLOATS, FLOATS), [([1.0, math.nan],), ([],)]),
        "endless": (endless, [(1,)]),
    }
    assert run(tmp_path, *subjects.values()) == [
        *[("AB1",), NEEDS_UNICODE, *[BAD_INPUT] * len(broken)],
        *[("😀é" * 9000,), BEYOND, RAISED, BEYOND, BAD_INPUT, ([],), BEYOND],
    ]


def test_a_failed_call_leaves_nothing_to_free(tmp_path):
    long_text = ir.apply("repeat", TEXT, ir.Literal(300, Type.INT), item=Type.CHAR)
    copies = ir.apply("repeat", ir.apply("singleton", long_text, item=Type.STR), NUMBER, item=Type.STR)
    function = ir.Function({TEXT: "text", NUMBER: "count"}, (ir.Return((TEXT, copies)),))
    results = run(tmp_path, (function, [("a", 2), ("a", 100), ("a", 10000)]), options=["-DEVOSYNTH_MAX_BYTES=20000"])
    assert results == [("a", ["a" * 300] * 2), BEYOND, BEYOND]


def test_recursion_is_bounded(tmp_path):
    one, signature = ir.Literal(1, Type.INT), subfunction_signature([Type.INT], Type.INT)
    again = ir.Apply(call_operation(0, signature), Type.INT, (ir.apply("subtract", NUMBER, one),))
    total = ir.apply("choose", ir.apply("less", NUMBER, one), NUMBER, ir.apply("add", NUMBER, again))
    subjects = (returning(total, NUMBER), [(2000,), (900,)]), (returning(again, NUMBER), [(1,)])
    assert run(tmp_path, *subjects) == [BEYOND, (sum(range(901)),), BEYOND]


def test_a_linked_python_function_is_refused():
    numbers = ir.Variable(4, Type.INTS)
    (linked,) = (each for each in linked_functions() if each.symbol == "share")
    with pytest.raises(InputError, match="the Python function share"):
        write_c({"solution": returning(ir.Apply(linked, Type.INT, (TEXT, numbers)), TEXT, numbers)})


@operation("")
def unlike_c(a: Int, b: Int) -> Int:
    total = (a // b) * 1000 + a % b + (a << 40 >> 3) + (1 << 35 + (a > b)) + (a & 3 == 3) - -a
    total += (a < b + 1 < 3) + 2 * (a - 1 or b) + 5 * (a and b + 2) + (100000 if a else 1) * 100000
    for long in range(a, b - 9, -2):
        b, long = b + 1, long * 2
        if long == 4:
            continue
        total, a = total + a + long, total % 7
    return total


@operation("")
def widening(a: Int, b: Int) -> Float:
    ratio = 0
    ratio += a / b
    return max(ratio, 0.25, -1) + abs(a) + math.atan2(a, b)


def test_a_new_operation_keeps_its_meaning(tmp_path):
    rows = [(a, b) for a, b in itertools.product(range(-7, 8), repeat=2) if b]
    operations = unlike_c, widening
    subjects = [(returning(ir.Apply(each, Type.INT, (NUMBER, OTHER)), NUMBER, OTHER), rows) for each in operations]
    assert run(tmp_path, *subjects) == [(each.function(*row),) for each in operations for row in rows]


def test_what_has_no_c_form_is_refused():
    @operation("")
    def listed(a: Int) -> Int:
        return [a, a][0]

    @operation("")
    def narrowed(a: Float) -> Int:
        return a

    for each in (listed, narrowed):
        with pytest.raises(UntranslatableError):
            Library().operation(each)
