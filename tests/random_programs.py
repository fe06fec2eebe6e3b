"""Random register programs and edge-heavy inputs for them."""

import functools
import math
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.types import Column, Signature, Type
from evosynth.core.workers import Workers
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.linked.links import link_all
from evosynth.primitives.operation import Role
from evosynth.problem.examples import Example, Examples
from evosynth.problem.measures import WORST, default_measures
from evosynth.register.constants import infer_constants
from evosynth.register.features import Features
from evosynth.register.language import Candidate, Language, empty_program
from evosynth.register.machine import RegisterMachine
from evosynth.register.mutation import EXPLORING, Edit, Mutation
from evosynth.register.native import why_unavailable
from evosynth.register.program import Constant, Input, Instruction, Register, subfunction_signature
from evosynth.register.structure import Jumps, suited
from evosynth.register.variants import VARIANTS, Form, opcode_of
from evosynth.search.variation import Crossover

INTEGERS = [0, 1, -1, 2, 3, -2, 5, 7, 10, 63, 64, 97, -100, 2**31, 2**53 + 1, 3037000500, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -1.5, 2.675, 0.1, 1e-7, 1e15, 1e308, -1e308, 5e-324, 1234.565, math.pi]
LETTERS = "aab AB-0172 ,.+_\t\n\0\x1c\xa0'\"\\{éßİıǆǅΣσςﬁŉ٣²中😀\u0301\u0345\u2028"
WORDS = [
    "",
    " ",
    "12",
    "101",
    "0010",
    "fF0",
    "-7",
    " +03 ",
    "1_0",
    "1.50",
    ".5",
    "1e3",
    "٣4",
    "inf",
    "ΑΣ",
    "aΣ.b",
    "9" * 19,
    "a a  b",
    "it's",
]
VALUE_TYPES = [kind for kind in Type if kind is not Type.CHAR]


def value(kind, chance):
    if kind is Type.INT:
        return chance.choice(INTEGERS) if chance.random() < 0.4 else chance.randint(-4, 9)
    if kind is Type.FLOAT:
        return chance.choice(FLOATS) if chance.random() < 0.5 else round(chance.uniform(-99, 99), chance.randrange(5))
    if kind is Type.BOOL:
        return chance.random() < 0.5
    if kind is Type.CHAR:
        return chance.choice(LETTERS)
    if kind is Type.STR and chance.random() < 0.3:
        return chance.choice(WORDS)
    items = [value(kind.element, chance) for _ in range(chance.choice([0, 1, 1, 2, 3, 4, 6, 9, 40]))]
    return "".join(items) if kind is Type.STR else items


def examples_of(inputs, outputs, count, chance):
    columns = (tuple(Column(f"v{index}", kind) for index, kind in enumerate(side)) for side in (inputs, outputs))
    rows = [Example(*(tuple(value(kind, chance) for kind in side) for side in (inputs, outputs))) for _ in range(count)]
    return Examples(Signature(*columns), rows)


def machines(language, examples):
    measures = default_measures(examples)
    backends = ("interpreter", "auto" if why_unavailable() else "native")
    return [RegisterMachine(language, examples, measures, backend) for backend in backends]


def variant_programs(chance, case_count, variants=VARIANTS):
    """For each variant, a program that shows what it does, `case_count(variant)` examples and an interpreter."""

    @functools.cache
    def setting(operands, result, count):
        examples = examples_of(operands, [result], count, chance)
        return examples, machines(Language(empty_program(examples.signature, {})), examples)[0]

    for variant in variants:
        shown = variant.target.sequence if variant.form is Form.FOR else variant.target
        examples, interpreter = setting(variant.operands, Type.INT if shown is None else shown, case_count(variant))
        empty = interpreter.language.model
        result, operands = empty.results[0], tuple(map(Input, range(len(variant.operands))))
        target, body = result, ()
        if variant.form is Form.FOR:
            target = Register(variant.target, 1)
            body = (Instruction(VARIANTS[opcode_of("append", variant.target)], result, (result, target)),)
        elif variant.target is None:
            target, body = None, (Instruction(VARIANTS[opcode_of("bit_invert")], result, (result,)),)
        yield replace(empty, instructions=(Instruction(variant, target, operands, body),)), examples, interpreter


def random_examples(seed, count, chance):
    inputs, outputs = chance.choices(VALUE_TYPES, k=chance.randint(1, 5)), chance.choices(VALUE_TYPES, k=1 + seed % 2)
    return examples_of(inputs, outputs, count, chance)


def random_population(seed, count, cases=8):
    """Examples of a random signature, both machines for them, and programs that were grown, grafted and crossed."""
    chance = random.Random(seed)
    examples = random_examples(seed, cases, chance)
    language = Language(empty_program(examples.signature, {}), infer_constants(examples))
    blocks = Mutation(language, EXPLORING | {Edit.LOOP: 25, Edit.BRANCH: 25, Edit.BLOCK: 15}, again=0.6)
    varieties = [blocks, Mutation(language, again=0.7), Mutation(language, graft=True), Crossover()]
    return _population(seed, count, examples, language, chance.choices(varieties, k=chance.randrange(5)))


def _population(seed, count, examples, language, varieties, culls=False):
    """If it `culls`, a program that faults on every case seldom has children."""
    interpreter, native = machines(language, examples)
    key = Key.from_seed(seed)
    genomes = interpreter.create(count, key, Workers())
    for step, vary in enumerate(varieties):
        children = genomes.blank(count)
        parents = np.random.default_rng([seed, step]).integers(count, size=(count, vary.parents))
        if culls:
            odds = 0.05 + (native.errors(genomes, np.arange(len(examples)), Workers()) < WORST).any(axis=1)
            parents = np.random.default_rng([seed, step]).choice(count, parents.shape, p=odds / odds.sum())
        vary(genomes, parents, children, key.child(step), Workers())
        genomes = children
    return examples, interpreter, native, genomes


def share(words: str, numbers: list[int]) -> int:
    """A Python function to link. It raises where the list is empty."""
    return len(words.strip()) // len(numbers)


@functools.cache
def linked_functions():
    """Those in C only where there is a compiler."""
    return link_all([share, *[Path(__file__).with_name("linked_functions.c")] * bool(shutil.which("cc"))])


def featured_language(examples, chance, externals=True):
    """Has every feature, with subfunctions of random signatures, two of them alike so that crossover mixes them."""
    kinds = [Type.INT, Type.INT, *Type, *(column.type for column in examples.signature.inputs)]
    signatures = [
        subfunction_signature(chance.choices(kinds, k=chance.randint(1, 3)), result)
        for result in (examples.signature.outputs[0].type, chance.choice([Type.INT, Type.BOOL, chance.choice(kinds)]))
    ]
    subfunctions = tuple(empty_program(signature, {}) for signature in [signatures[0], *signatures])
    features = Features(
        operations=frozenset(OPERATIONS.values()),
        externals=linked_functions() if externals else (),
        jumps=True,
        memory=4,
        recursion=chance.random() < 0.5,
        call_budget=40,
    )
    candidates = [*infer_constants(examples), Candidate(Constant(Type.INTS, [0] * 4), {Role.VALUE: 9})]
    return Language(replace(empty_program(examples.signature, {}), subfunctions=subfunctions), candidates, features)


def featured_varieties(language):
    mutation = Mutation(language, largest=250)
    loops = replace(mutation, edits={Edit.LOOP: 1}, again=0.1)
    blocks = replace(mutation, edits=EXPLORING | {Edit.LOOP: 30, Edit.BRANCH: 30, Edit.BLOCK: 20}, again=0.6)
    branch = replace(mutation, edits={Edit.BRANCH: 1}, again=0.1)
    plain = [loops, blocks, Jumps(branch), Jumps(), replace(mutation, graft=True), Crossover(grows=False)]
    return [suited(vary, language) for vary in plain]


def featured_population(seed, count, cases=8, externals=True):
    """As `random_population`, with subfunctions, recursion, jumps, memory, every operation and linked functions."""
    chance = random.Random(seed)
    examples = random_examples(seed, cases, chance)
    language = featured_language(examples, chance, externals)
    varieties = featured_varieties(language)
    return _population(seed, count, examples, language, varieties * 2 + chance.choices(varieties, k=6), culls=True)
