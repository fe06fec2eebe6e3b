"""A researcher's own operators: the manual's examples, what they do to a run, and how they travel."""

import contextlib
import json
import math
import pickle
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numba
import numpy as np
import polars as pl
import pytest

import evosynth
from evosynth import InputError, push
from evosynth.api.settings import read_settings, resolve_settings
from evosynth.core.types import Column, Signature, Type
from evosynth.export.push_faithful import write_faithful
from evosynth.problem.hints import Source
from evosynth.push import own
from evosynth.push.instructions import table
from evosynth.push.memory import Limits
from evosynth.push.native.memory import STACKS
from evosynth.push.task import Wiring
from evosynth.studies.launch import run_study

DOCS = Path(__file__).parents[2] / "docs"
NUMBERS = [(x, (x * 7919) % 101 ^ 37) for x in range(20)]
WORDS = [(word, word[::-1] + "!") for word in ("tea", "coffee", "a b", "milk", "")]
SMALL = {"seed": 1, "population": 60, "generations": 3, "cases": "all"}
ENGINES = pytest.mark.parametrize("engine", ["register", "push"])


@pytest.fixture(autouse=True)
def forget_instructions():
    """Other tests go through all instructions."""
    with contextlib.ExitStack() as stack:
        for known in (table.INSTRUCTIONS, table.OPCODES, table.NAMES, table.OWN_SOURCES, own._functions):
            stack.enter_context(mock.patch.dict(known))
        yield


def run(examples=NUMBERS, **settings):
    return list(evosynth.generations(examples, **SMALL | settings))


@pytest.mark.parametrize("page", ["extending.md", "methods.md"])
def test_the_manual_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = ""
    for language, block in re.findall(r"```(python|toml)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL):
        named = re.match(r"# (\w+\.\w+)\n", block)
        path = tmp_path / (named[1] if named else "unnamed.toml")
        if named or language == "toml":
            path.write_text(block)
        else:
            script += block
        if language == "toml":
            run(**read_settings(path))
    (tmp_path / "script.py").write_text(script)
    runpy.run_path("script.py")


@ENGINES
def test_a_variation_builds_the_children(engine):
    def joined(mother, father, new_gene, random):
        return [*mother[:2], new_gene(), *father[-1:]]

    first, second, _ = run(engine=engine, variation=joined)
    genes, lengths = first.genomes.genes, first.genomes.lengths
    for child, length, (mother, father) in zip(
        second.genomes.genes, second.genomes.lengths, second.parents, strict=True
    ):
        head, tail = genes[mother, : lengths[mother]][:2], genes[father, : lengths[father]][-1:]
        assert length == len(head) + 1 + len(tail)
        assert np.array_equal(np.delete(child[:length], len(head)), np.concatenate([head, tail]))


@ENGINES
@pytest.mark.parametrize("compiler", [lambda function: function, numba.njit])
def test_a_measure_grades_wrong_answers(engine, compiler):
    usual = run(engine=engine)[0].errors
    graded = run(engine=engine, measure=compiler(lambda actual, expected: 2.0 * abs(actual - expected)))[0].errors
    answered = (graded < 1e30) & (usual < 1e9)
    assert answered.sum() > 100
    assert np.array_equal(graded[answered], 2 * usual[answered])


@ENGINES
def test_a_measure_cannot_pass_a_wrong_answer(engine):
    seen = []
    graded = run(WORDS, engine=engine, measure=lambda actual, expected: seen.append(expected) or 0)[0]
    assert np.array_equal(graded.passed, run(WORDS, engine=engine)[0].passed)
    assert set(seen) == {output for _, output in WORDS}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"selection": lambda generation, count, random: [60] * count}, "from 0 to 59"),
        ({"selection": lambda generation, count, random: [0.5] * count}, "whole numbers"),
        ({"selection": lambda generation, count, random: [0]}, "parents, not 1"),
        ({"selection": lambda errors: [0]}, r"must take \(generation, count, random\)"),
        ({"selection": {"name": lambda generation, count, random: [0], "size": 2}}, "size"),
        ({"selection": "math:pi"}, "not a selection"),
        ({"selection": "math:sqr"}, "did you mean 'sqrt'"),
        ({"selection": "missing.py:best"}, "cannot read missing.py"),
        ({"cases": lambda round, random: [-1]}, "from 0 to 19"),
        ({"cases": lambda round, random: []}, "at least one"),
        ({"variation": lambda parent, new_gene, random: [10**9]}, "a child from"),
        ({"variation": lambda parent, new_gene, random: [gene + 1 for gene in parent]}, "parents' genes"),
        ({"variation": "umad"}, "register operator"),
        ({"measure": lambda actual, expected: math.nan}, "NaN"),
        ({"engine": "cgps", "variation": "crossover"}, "takes no variation"),
        ({"measure": "squared"}, "file.py:name"),
        ({"metrics": ["error_diversty"]}, "did you mean"),
        ({"selection": lambda generation, count, random: generation.behaviours}, "needs_behaviours"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        run(**settings)


def test_an_exception_in_a_measure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        evosynth.synthesize(NUMBERS, measure=lambda actual, expected: 1 / 0, threads=2, **SMALL)
    assert run()


def test_code_travels_to_a_process_that_cannot_see_it(tmp_path):
    (tmp_path / "mine.py").write_text("def pick(generation, count, random, row): return [row] * count")
    (tmp_path / "s.toml").write_text('selection = { name = "mine.py:pick", row = 7 }')
    written = read_settings(tmp_path / "s.toml") | SMALL
    settings = resolve_settings(written, {"metrics": [lambda generation: {"first": int(generation.parents.max())}]})
    stored = json.loads(settings.model_dump_json())["selection"]
    assert stored.keys() == {"name", "sha256", "row"}
    (tmp_path / "mine.py").write_text("def pick(generation, count, random, row): return [0] * count")
    assert resolve_settings(read_settings(tmp_path / "s.toml")).model_dump()["selection"] != stored
    worker = (
        "import evosynth, pickle, sys; "
        f"run = evosynth.generations({NUMBERS}, **dict(pickle.load(sys.stdin.buffer)));"
        "print(run.metrics(list(run)[1]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", worker], input=pickle.dumps(settings), capture_output=True, timeout=300
    )
    assert done.stdout.strip() == b"{'first': 7}", done.stderr


STUDY = """
problems = ["cases.csv"]
runs = 2
[settings]
engine = "push"
population = 100
generations = 30
instructions = ["mine.py:integer_scramble"]
gene_weights = { integer_scramble = 20 }
metrics = ["parents", "behavioural_diversity", "mine:longest"]
selection = "mine.py:fittest"
"""
MINE = """
def integer_scramble(x: int) -> int: return (x * 7919) % 101 ^ 37
def longest(generation): return generation.genomes.lengths.max()
def fittest(generation, count, random): return random.choice(generation.errors.sum(axis=1).argsort()[:9], count)
"""


def test_a_study_uses_the_file_beside_it_and_notices_an_edit(tmp_path):
    (tmp_path / "cases.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in NUMBERS))
    (tmp_path / "study.toml").write_text(STUDY)
    (tmp_path / "mine.py").write_text(MINE)
    run_study(tmp_path / "study.toml", tmp_path / "out", workers=2)
    assert pl.read_parquet(tmp_path / "out/runs.parquet")["solved"].to_list() == [True, True]
    rows = pl.read_parquet(tmp_path / "out/generations.parquet")
    assert rows["parents"].list.len().min() == 100 and rows["longest"].min() > 0
    assert (rows["behavioural_diversity"] > 0).all()
    (tmp_path / "mine.py").write_text(MINE.replace("9]", "8]"))
    with pytest.raises(InputError, match="sha256"):
        run_study(tmp_path / "study.toml", tmp_path / "out")


def test_settings_alone_run_nothing(tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit")
    assert resolve_settings({"selection": f"{tmp_path}/mine.py:pick"}).selection.sha256


GAP = "-"


def doubled(text):
    return text * 2


def string_spread(text: str, mark: push.Char, times: int) -> list[str]:
    return [doubled(text) + GAP + mark] * times


def vector_mean(numbers: list[int]) -> float | None:
    numbers.reverse()
    return None if 13 in numbers else math.fsum(numbers) / len(numbers)


def integer_huge(a: int, b: int) -> int:
    return a**b


def string_wide(code: int) -> str:
    return chr(code)


@pytest.mark.parametrize(
    ("text", "stack", "expected"),
    [
        ('("ab" \\c 2 string_spread)', "vector_string", [["abab-c", "abab-c"]]),
        ('("ab" 2 string_spread)', "string", ["ab"]),
        ("([1 2] vector_mean)", "float", [1.5]),
        ("([1 13] vector_mean)", "vector_integer", [[1, 13]]),
        ("([] vector_mean)", "vector_integer", [[]]),
        ("(2 3 integer_huge)", "integer", [8]),
        ("(10 30 integer_huge)", "integer", [10**12]),
        ("(300 string_wide 65 string_wide)", "string", ["A"]),
    ],
)
def test_instructions_agree_with_their_export(text, stack, expected):
    for function in (string_spread, vector_mean, integer_huge, string_wide):
        push.define(function)
    assert push.run(text).stacks[stack] == expected
    signature = Signature((Column("x", Type.INT),), (Column("y", Type(STACKS.index(stack))),))
    module = {}
    exec(write_faithful(push.parse(text).tree, Wiring(signature, (Source.STACK,), Limits()), "doubled"), module)
    assert module["doubled"](0) == expected[0]


def test_a_large_result_gets_more_memory_and_an_instruction_prints_its_name():
    push.define(string_spread)
    state = push.run(f'("{"a" * 1000}" \\c 2000 string_spread print_exec string_spread)')
    assert state.stacks["vector_string"] == [["a" * 2000 + "-c"] * 2000]
    assert state.output == "string_spread"


def test_bad_instructions_are_refused():
    def integer_add(a: int) -> int:
        return a

    def unannotated(a):
        return a

    def mistaken(a: int) -> int:
        return a.upper()

    for function, message in ((integer_add, "already means"), (unannotated, "annotated"), (math.gcd, "made with def")):
        with pytest.raises(InputError, match=message):
            push.define(function)
    push.define(mistaken)
    with pytest.raises(AttributeError):
        push.run("(1 mistaken)")
