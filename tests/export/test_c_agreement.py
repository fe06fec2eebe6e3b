"""Exported C, under the address and undefined-behaviour sanitizers, gives what the interpreter gives."""

import heapq
import os
import random
from collections import Counter

import pytest
from c_programs import LIMITS, LINKED, run_c
from random_programs import featured_population, random_population, variant_programs

from evosynth.export import ir
from evosynth.export.c.derived import Library
from evosynth.export.c.module import NEEDS_UNICODE, write_c
from evosynth.export.from_register import lower
from evosynth.export.tidy import tidy
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.heap import BEYOND, RAISED
from evosynth.primitives.linked.external import PythonFunction
from evosynth.register.program import added_operations, flattened

PROGRAMS = int(os.environ.get("EVOSYNTH_C_PROGRAMS", 200))
BATCH, SIGNATURES = 20, 10
LIBRARY = Library()


def compare(subjects, folder):
    """Each subject is a program, its examples and the interpreter's outputs. Counts the values of each operation."""
    functions = {f"p{number}": tidy(lower(program)) for number, (program, _, _) in enumerate(subjects)}
    calls = {
        name: (examples.signature, [row.inputs for row in examples.rows])
        for name, (_, examples, _) in zip(functions, subjects, strict=True)
    }
    results, values = iter(run_c(write_c(functions), calls, folder, [*LIMITS, LINKED])), Counter()
    for (name, function), (_, _, outputs) in zip(functions.items(), subjects, strict=True):
        for inputs, expected, given in zip(calls[name][1], outputs, results, strict=False):
            where = f"{name} in {folder} on {inputs!r}"
            if given == NEEDS_UNICODE:
                assert may_need_unicode(function, inputs), where
            elif expected == RAISED:  # C may evaluate in another order, and so meet another fault first
                assert given in (RAISED, BEYOND), where
            elif expected != BEYOND:
                assert repr(given) == repr(expected), where
                values[name] += 1
    return values


def may_need_unicode(function, inputs):
    heads = [head for each in (function, *function.helpers) for s in ir.statements(each.body) for head in ir.heads(s)]
    nodes = [node for head in heads for node in ir.walk(head)]
    texts = [*inputs, *(node.value for node in nodes if isinstance(node, ir.Literal))]
    flat = [item for text in texts for item in (text if isinstance(text, list | tuple) else [text])]
    return any(ir.is_call(node, "character") for node in nodes) or not "".join(map(str, flat)).isascii()


def outputs_of(interpreter, genome):
    return [interpreter.outputs(genome, case) for case in range(interpreter.case_count)]


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_operation_has_a_c_form(name):
    callee = LIBRARY.operation(OPERATIONS[name])
    assert callee.name in LIBRARY.needed_by(callee.name)


def test_each_variant(tmp_path):
    subjects = []
    for program, examples, interpreter in variant_programs(
        random.Random(1), lambda variant: 120 if variant.form == 0 else 8
    ):
        subjects.append((program, examples, outputs_of(interpreter, interpreter.genome(program))))
    values = compare(subjects, tmp_path)
    plain = [f"p{n}" for n, (program, _, _) in enumerate(subjects) if program.instructions[0].variant.form == 0]
    assert all(values[name] for name in plain)


@pytest.mark.parametrize("population", [random_population, featured_population])
@pytest.mark.parametrize("group", range(PROGRAMS // (BATCH * SIGNATURES)))
def test_random_programs(population, group, tmp_path):
    subjects = []
    for seed in range(group * SIGNATURES, (group + 1) * SIGNATURES):
        examples, interpreter, _, genomes = population(seed, 5 * BATCH)
        pairs = ((interpreter.program(genomes[[index]]), genomes[[index]]) for index in range(len(genomes)))
        exportable = (pair for pair in pairs if not any(map(is_python, added_operations(pair[0]))))
        for program, genome in heapq.nlargest(BATCH, exportable, key=lambda pair: richness(pair[0])):
            subjects.append((program, examples, outputs_of(interpreter, genome)))
    assert compare(subjects, tmp_path).total() > len(subjects)
    if population is featured_population and group == 0:
        source = (tmp_path / "module.c").read_text()
        assert all(part in source for part in ("break;", "continue;", "rt_enter();", "op_linked_", "op_memory_"))


def richness(program):
    """Compiling is slow, so it is kept for the programs with most kinds of block, jump and call."""
    steps = [step for function in program.functions for step in flattened(function.instructions)]
    return len({(step.variant.form, step.jump, step.variant.operation.callee) for step in steps})


def is_python(operation):
    return isinstance(getattr(operation, "origin", None), PythonFunction)
