"""The faithful export against the compiled machine."""

import ast
import random
import sys

import pytest
from push.plain_machine import random_block, random_call, random_literal

from evosynth import push
from evosynth.core.types import Column, Signature, Type
from evosynth.export.push_faithful import write_faithful
from evosynth.problem.hints import Binding, Source
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.push.memory import Limits
from evosynth.push.native.memory import STACKS
from evosynth.push.task import Wiring


def wired(inputs, outputs, sources=None, binding=Binding.IN_ORDER, limits=Limits(200, 60)):  # noqa: B008
    sides = (tuple(Column(f"x{at}", kind) for at, kind in enumerate(side)) for side in (inputs, outputs))
    return Wiring(Signature(*sides), sources or (Source.STACK,) * len(outputs), limits, binding)


def exported(item, wiring, name="solution"):
    module = {}
    exec(write_faithful(push.parse(item).tree if isinstance(item, str) else item, wiring, name), module)
    return module[name]


def check(item, source):
    """The printed text, and the two top items of each stack as far as there are any."""
    inputs = [random_literal(source, "string").value, 3, source.choice([[], [1.5]])]
    state = push.run(push.Program(item), inputs, step_limit=200, max_points=60)
    tops = [(kind, value) for kind in Type for value in state.stacks[STACKS[kind]][:2]]
    sources = (Source.PRINTED, *[Source.STACK] * len(tops))
    wiring = wired([Type.STR, Type.INT, Type.FLOATS], [Type.STR, *(kind for kind, _ in tops)], sources)
    expected = (state.output, *(value for _, value in tops)) if tops else state.output
    assert repr(exported(item, wiring)(*inputs)) == repr(expected), push.tree.item_text(item)


def test_each_instruction_brings_all_that_it_needs():
    source = random.Random(1)
    for name, instruction in INSTRUCTIONS.items():
        stacks = sorted(instruction.stacks - {"exec", "output"})
        arguments = [random_literal(source, stack) for stack in stacks for _ in range(3)]
        check((*arguments, random_call(source, name), *(random_literal(source, "float") for _ in range(3))), source)


def test_random_programs():
    source = random.Random(2)
    for _ in range(60):
        check(random_block(source, 60), source)


def test_it_holds_only_the_instructions_used_and_imports_only_the_standard_library():
    text = write_faithful(push.parse("(in1 exec_do*times (2 print_float))").tree, wired([Type.INT], [Type.INT]), "f")
    nodes = list(ast.walk(ast.parse(text)))
    cases = {node.value.value for node in nodes if isinstance(node, ast.MatchValue)}
    assert cases == {"in", "exec_do*times", "exec_do*range", "integer_pop", "print_float"}
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    assert modules <= sys.stdlib_module_names


def test_a_missing_output_raises():
    with pytest.raises(LookupError, match="no integer"):
        exported("(in1 integer_pop)", wired([Type.INT], [Type.INT]))(3)


def test_slots_and_reversed_inputs():
    wiring = wired([Type.INT] * 2, [Type.INT] * 2, (Source.SLOT,) * 2, Binding.REVERSED)
    assert exported("(in1 output_integer1 in2 output_integer2 7)", wiring)(1, 2) == (2, 1)


@pytest.mark.parametrize("value", [-3, 2.5e-7, False, "a b", [1, 2], [1e9], [True], ['a "b"\n', ""], []])
def test_printed_text_is_read_back_as_the_type_of_the_output(value):
    stack = push.encoding.as_literal(value if value != [] else [1]).stack
    kind = Type(STACKS.index(stack))
    assert exported(f"(in1 print_{stack})", wired([kind], [kind], (Source.PRINTED,)))(value) == value


@pytest.mark.parametrize("name", ["words", "re", "run_push", "Literal", "PROGRAM", "clamp", "stacks", "points"])
def test_the_function_may_have_the_name_of_a_helper(name):
    function = exported("(in1 string_split integer_fromstring integer_inc)", wired([Type.STR], [Type.INT]), name)
    assert function("41 a") == 42


def test_blocks_may_nest_deeper_than_python_parses():
    wiring = wired([Type.INT], [Type.INT], limits=Limits(2000, 2000))
    assert exported("(" * 1000 + "in1" + ")" * 1000, wiring)(5) == 5
