"""Native code, the interpreter and the exported Python give the same answers. Python itself is the reference."""

import ast
import copy
import ctypes
import functools
import operator
import os
import random
from dataclasses import replace

import numpy as np
import pytest
from random_programs import examples_of, featured_population, machines, random_population

from evosynth.core.types import Type
from evosynth.core.workers import Workers
from evosynth.export.from_register import lower
from evosynth.export.python import write_python
from evosynth.export.tidy import tidy
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.heap import BEYOND, RAISED
from evosynth.register import saving
from evosynth.register.language import Language, empty_program
from evosynth.register.program import Input, Instruction
from evosynth.register.variants import VARIANTS, Form

PROGRAMS = int(os.environ.get("EVOSYNTH_RANDOM_PROGRAMS", 4000))
BATCH = 100
# Python may evaluate in another order, and meet first what is beyond the machine: an endless recursion (wrapped by
# `ctypes` in a linked call), a huge string, or the float of a negative power where it needs an integer.
MET_FIRST = (RecursionError, ctypes.ArgumentError, MemoryError, TypeError, AttributeError)


def same(ours, python):
    if isinstance(ours, list | tuple):
        return type(ours) is type(python) and len(ours) == len(python) and all(map(same, ours, python))
    # An empty sum of floats is the integer 0.
    return ours == python and (type(ours) is type(python) or (type(ours), type(python)) == (float, int))


class Bounded(ast.NodeTransformer):
    """Python may evaluate in another order than the machine, and so meet an overflow before the machine's fault."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if not isinstance(node.op, ast.Mult | ast.Pow | ast.LShift):
            return node
        name = {ast.Mult: "mul", ast.Pow: "pow", ast.LShift: "lshift"}[type(node.op)]
        return ast.Call(ast.Name("bounded", ast.Load()), [ast.Constant(name), node.left, node.right], [])

    def visit_Call(self, node):
        self.generic_visit(node)
        if getattr(node.func, "attr", "") in ("zfill", "rjust", "ljust", "factorial"):
            node.args[0] = ast.Call(ast.Name("modest", ast.Load()), [node.args[0]], [])
        if getattr(node.func, "id", "") == "format" and isinstance(places := node.args[1], ast.BinOp):
            places.right = ast.Call(ast.Name("modest", ast.Load()), [places.right], [])
        return node


def modest(number):
    if number > 10**6:
        raise OverflowError
    return number


def bounded(name, a, b):
    grows = isinstance(a, str | list) if name == "mul" else isinstance(a, int)
    return getattr(operator, name)(a, modest(b) if grows and a else b)


def bounded_range(*bounds):
    modest(len(range(*bounds)))
    return range(*bounds)


def compare(interpreter, native, genome, examples):
    """Gives the number of cases on which the program had a value."""
    source = write_python(tidy(lower(interpreter.program(genome))), "solution")
    # From Python 3.12 on, `sum` corrects its rounding. The plain sum lets all else be compared exactly.
    module = {"sum": lambda items: functools.reduce(operator.add, items, 0)}
    module |= {"bounded": bounded, "range": bounded_range, "modest": modest}
    exec(compile(ast.fix_missing_locations(Bounded().visit(ast.parse(source))), "solution", "exec"), module)
    values = 0
    for case, (inputs, _) in enumerate(examples.rows):
        expected, where = interpreter.outputs(genome, case), f"{source}on {inputs!r}"
        given = native.outputs(genome, case)
        assert isinstance(given, int) if isinstance(expected, int) else repr(given) == repr(expected), where
        arguments = copy.deepcopy(inputs)
        if expected == RAISED:
            with pytest.raises((ArithmeticError, LookupError, ValueError, *MET_FIRST)):
                pytest.fail(f"{where} gave {module['solution'](*arguments)!r}")
        elif expected != BEYOND:
            try:
                result = module["solution"](*arguments)
            except Exception as error:
                pytest.fail(f"{where} raised {error!r}")
            assert same(expected, result if len(expected) > 1 else (result,)), f"{where}: {expected!r} {result!r}"
            assert arguments == inputs, where
            values += 1
    return values


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_instruction(name):
    chance = random.Random(name)
    for variant in VARIANTS:
        if variant.operation.name == name and variant.form < Form.IF:
            examples = examples_of(variant.operands, [variant.target], 40 if variant.lifted else 400, chance)
            empty = empty_program(examples.signature, {})
            operands = tuple(map(Input, range(len(variant.operands))))
            program = replace(empty, instructions=(Instruction(variant, empty.results[0], operands),))
            interpreter, native = machines(Language(program), examples)
            assert compare(interpreter, native, interpreter.genome(program), examples) > 0


POPULATIONS = [(random_population, seed) for seed in range(PROGRAMS // BATCH)]
POPULATIONS += [(featured_population, seed) for seed in range(PROGRAMS // BATCH // 3)]


@pytest.mark.parametrize(("population", "seed"), POPULATIONS)
def test_random_programs(population, seed):
    examples, interpreter, native, genomes = population(seed, BATCH)
    cases = np.arange(len(examples))
    assert np.array_equal(interpreter.errors(genomes, cases, Workers()), native.errors(genomes, cases, Workers(2)))
    assert sum(compare(interpreter, native, genomes[[index]], examples) for index in range(BATCH)) > BATCH


@pytest.mark.parametrize("seed", range(8))
def test_saving_keeps_a_program(seed):
    examples, machine, _, genomes = random_population(seed, 50)
    for index in range(len(genomes)):
        program = machine.program(genomes[[index]])
        loaded = saving.from_json(saving.to_json(program), examples.signature)
        assert loaded == program
        again = machines(Language(loaded), examples)[0]
        assert repr(again.outputs(again.genome(loaded), 0)) == repr(machine.outputs(genomes[[index]], 0))


def test_random_programs_use_every_form_and_type():
    used = set()
    for seed in range(20):
        _, machine, _, genomes = random_population(seed, BATCH)
        for index in range(BATCH):
            used |= {step.variant for step in machine.program(genomes[[index]]).instructions}
    assert {variant.form for variant in used} == set(Form)
    assert {variant.target for variant in used} == {*Type, None}
