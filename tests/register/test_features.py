"""Subfunctions, recursion, jumps and memory do what the same code in Python does, and evolution finds uses for them."""

import json
import random
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from random_programs import examples_of, featured_language, featured_population, machines, random_population

import evosynth
from evosynth.api.register_engine import RegisterCode
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.types import Column, Signature, Type
from evosynth.core.workers import Workers
from evosynth.primitives.catalogue import GROUPS
from evosynth.primitives.heap import BEYOND
from evosynth.problem.examples import Example, Examples
from evosynth.register import saving
from evosynth.register.features import Features
from evosynth.register.language import Language
from evosynth.register.populations import population_from_json, population_to_json
from evosynth.register.program import added_operations, flattened
from evosynth.register.segments import segment
from evosynth.register.structure import suited
from evosynth.register.variants import Jump
from evosynth.search.variation import Crossover

EXAMPLES = Path(__file__).parents[2] / "examples"
SIGNATURE = Signature((Column("n", Type.INT),), (Column("result", Type.INT),))
N, R, K, CELLS = "input_0", "int_0", "int_1", "ints_0"


def step(operation, target, *operands, **parts):
    operands = [operand if isinstance(operand, str) else {"constant": operand} for operand in operands]
    return {"operation": operation, "target": target, "operands": operands, **parts}


def when(operation, *operands, **parts):
    return step(operation, None, *operands, form="if", **parts)


def counting(*body):
    return step("range_to", K, N, form="for", body=list(body))


def function(*instructions, **parts):
    initial = {R: {"constant": 0}, K: {"constant": 0}, CELLS: {"constant": [0, 0, 0]}}
    return {"initial": initial, "instructions": list(instructions), "results": [R], "decimals": [None], **parts}


def subfunction(*instructions):
    return {"arguments": ["int"], "result": "int", "function": function(*instructions)}


def parity_step(at_zero, other):
    recur = [step("subtract", K, N, 1), step(other, R, K)]
    return subfunction(when("equal", N, 0, body=[step("copy", R, at_zero)], otherwise=recur))


def outputs(saved, inputs, features=None):
    """Of the interpreter and of native code."""
    program = saving.from_json(saved, SIGNATURE)
    examples = Examples(SIGNATURE, [Example((n,), (0,)) for n in inputs])
    for machine in machines(Language(program, features=features), examples):
        yield [machine.outputs(machine.genome(program), case) for case in range(len(inputs))]


def repeated(n):
    total = 0
    while True:
        total += 1
        if total % 2 == 0:
            total += 2
        if total >= n:
            return total


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


ADD_K = step("add", R, R, K)
FIBONACCI = function(
    step("copy", R, N),
    when("less", N, 2, jump="return"),
    *(
        part
        for back, kept in ((1, R), (2, K))
        for part in (step("subtract", kept, N, back), step("call_0", kept, kept))
    ),
    ADD_K,
)
KNOWN = {
    "break": (function(counting(ADD_K, when("equal", K, 3, jump="break"))), lambda n: sum(range(min(n, 4)))),
    "continue": (
        function(counting(when("is_multiple", K, 2, jump="continue"), ADD_K)),
        lambda n: sum(range(1, n, 2)),
    ),
    "inner break": (
        function(counting(counting(when("less", 1, K, jump="break"), step("add", R, R, 1)), step("add", R, R, 10))),
        lambda n: n * (min(n, 2) + 10),
    ),
    "return": (
        function(counting(when("less", 5, R, jump="return"), ADD_K), step("negate", R, R)),
        lambda n: 6 if n > 4 else -sum(range(n)),
    ),
    "repeat": (
        function(
            step(
                *("less", None, R, N),
                form="while",
                jump="repeat",
                body=[
                    step("add", R, R, 1),
                    step("modulo", K, R, 2),
                    when("equal", K, 1, jump="continue"),
                    step("add", R, R, 2),
                ],
            )
        ),
        repeated,
    ),
    "memory": (
        function(
            counting(step("memory_add", CELLS, CELLS, K, K), step("memory_write", CELLS, CELLS, -1, 7)),
            step("memory_read", R, CELLS, N),
        ),
        lambda n: 7 if n % 3 == 2 else sum(range(n % 3, n, 3)),
    ),
    "protected": (function(step("protected_divide", R, 12, N)), lambda n: 12 // n if n else 12),
    "recursion": (FIBONACCI, fibonacci),
    "recursion in a loop": (
        function(step("copy", R, 1), when("less", 6, N, jump="return"), counting(step("call_0", K, K), ADD_K)),
        lambda n: 2**n if n <= 6 else 1,
    ),
    "mutual recursion": (
        function(step("call_1", R, N), subfunctions=[parity_step(1, "call_2"), parity_step(0, "call_1")]),
        lambda n: int(n % 2 == 0),
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_written_program_does_what_python_does(name):
    saved, reference = KNOWN[name]
    expected = [reference(n) for n in range(10)]
    for given in outputs(saved, range(10)):
        assert given == [(value,) for value in expected]
    for called in ("solution", "helper_1"):
        module = {}
        exec(RegisterCode(saving.from_json(saved, SIGNATURE)).export("python", called), module)
        assert [module[called](n) for n in range(10)] == expected


def test_the_call_budget_counts_the_calls_that_one_call_leads_to():
    # The main function of fibonacci(6) calls fibonacci(5), which is 15 calls in all.
    for budget, expected in ((15, (8,)), (14, BEYOND)):
        interpreted, native = outputs(FIBONACCI, [6, 2], Features(recursion=True, call_budget=budget))
        assert interpreted == [expected, (1,)]
        assert native[1] == (1,) and isinstance(native[0], int) == (expected == BEYOND)


def test_endless_recursion_is_a_fault():
    for given in outputs(function(step("call_0", R, N)), [1]):
        assert isinstance(given[0], int)


@pytest.mark.parametrize(
    ("saved", "complaint"),
    [
        (function(when("less", N, 2, jump="break")), "jump 'break' cannot be"),
        (function(step("copy", R, N, jump="return")), "jump 'return' cannot be"),
        (function(step("call_1", R, N)), "no instruction 'call_1'"),
        (function(step("call_1", R, N, N), subfunctions=[subfunction()]), "do not fit"),
        (function(subfunctions=[subfunction() | {"result": "set"}]), "no type 'set'"),
    ],
)
def test_a_damaged_program_is_refused(saved, complaint):
    with pytest.raises(InputError, match=complaint):
        saving.from_json(saved, SIGNATURE)


def programs_of(population, seeds, count=100):
    for seed in seeds:
        _, machine, _, genomes = population(seed, count)
        yield from ((machine.language, machine.program(genomes[[index]])) for index in range(count))


def steps_of(program):
    return [step for each in program.functions for step in flattened(each.instructions)]


def test_the_default_language_has_none_of_it():
    steps = [step for _, program in programs_of(random_population, range(5)) for step in steps_of(program)]
    assert {step.jump for step in steps} == {Jump.NONE}
    assert {step.variant.operation for step in steps} <= set(GROUPS["default"])


def test_random_programs_use_every_feature_and_survive_saving():
    jumps, operations, recurs = set(), set(), {False: set(), True: set()}
    for language, program in programs_of(featured_population, range(13)):
        saved = json.loads(json.dumps(saving.to_json(program)))
        assert saving.from_json(saved, program.signature, language.features.externals) == program
        jumps |= {step.jump for step in steps_of(program)}
        operations |= {step.variant.operation for step in steps_of(program)}
        for caller, each in enumerate(program.functions):
            callees = (step.variant.operation.callee for step in flattened(each.instructions))
            recurs[language.features.recursion] |= {np.sign(k - caller) for k in callees if k is not None}
    assert jumps == set(Jump)
    assert operations >= {*GROUPS["memory"], *GROUPS["protected"], *GROUPS["wrapping"], *language.features.externals}
    assert recurs == {False: {1}, True: {-1, 0, 1}}


def test_crossover_moves_code_between_subfunctions_and_keeps_the_hierarchy():
    chance = random.Random(3)
    examples = examples_of([Type.INT], [Type.INT], 4, chance)
    language = next(
        each for each in iter(lambda: featured_language(examples, chance), None) if not each.features.recursion
    )
    machine = machines(language, examples)[0]
    parents = machine.create(3000, Key(1), Workers())
    children, couples = parents.blank(3000), np.repeat(np.arange(3000), 2).reshape(-1, 2)
    suited(Crossover(), language)(parents, couples, children, Key(2), Workers())

    def words(genomes, place):
        own = segment(genomes, place)
        return [set(row[:length]) for row, length in zip(own.genes.tolist(), own.lengths, strict=True)]

    assert any(map(lambda child, own: child - own, words(children, 2), words(parents, 2)))
    assert all(map(lambda child, a, b: child <= a | b, words(children, 2), words(parents, 1), words(parents, 2)))
    assert all(map(set.issubset, words(children, 0), words(parents, 0)))
    for index in range(0, 3000, 10):
        program = machine.program(children[[index]])
        again = machines(Language(program), examples)[0] if added_operations(program) and index < 600 else None
        assert again is None or again.outputs(again.genome(program), 0) == machine.outputs(children[[index]], 0)


def test_a_population_comes_back_with_its_subfunctions():
    _, machine, _, genomes = featured_population(1, 40)
    loaded = population_from_json(
        json.loads(json.dumps(population_to_json(genomes, machine.language))), machine.language
    )
    assert [machine.program(loaded[[index]]) for index in range(40)] == [
        machine.program(genomes[[index]]) for index in range(40)
    ]


@pytest.mark.parametrize(
    ("name", "sign", "simplify"),
    [
        ("subfunction", "helper_1(third)", True),
        ("recursion", "solution(", False),
        ("memory", "] += ", True),
        ("linked", "is_prime(", True),
    ],
)
def test_evolution_finds_what_an_example_promises(name, sign, simplify):
    if name == "linked" and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    example = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    settings = {
        "seed": 2 + (name == "memory"),
        "threads": 1,
        "generations": 5000,
        "simplify": simplify,
        **example["SETTINGS"],
    }
    result = evosynth.synthesize(example["EXAMPLES"], **settings)
    assert result.solved and sign in result.source.partition("def solution(")[2]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"subfunctions": 8}, "0 to 7"),
        ({"subfunctions": ["int"]}, "not of the form"),
        ({"subfunctions": ["(integer) -> int"]}, "did you mean 'int'"),
        ({"operations": ["ad"]}, "did you mean 'add'"),
        ({"recursion": True}, "can call itself"),
        ({"link": 3}, "path of a C file"),
        ({"link": "f.c", "engine": "push"}, "cannot call linked"),
    ],
)
def test_bad_settings_are_refused(settings, complaint):
    with pytest.raises(InputError, match=complaint):
        evosynth.synthesize([(1, (2, 3)), (2, (3, 4))], generations=1, **settings)
