"""Populations of both machines, to JSON and back."""

import itertools
import json

import numpy as np
import pytest

from evosynth import benchmarks
from evosynth.api.engine import engine_named
from evosynth.api.settings import resolve_settings
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.search.loop import Plan, evolve

KINDS = [{"engine": "register"}, {"engine": "push"}, {"engine": "push", "genome": "plushy", "variation": "umad"}]


def engine_for(problem, kind, seed=1, cases=1):
    problem = benchmarks.load(problem)
    settings = resolve_settings(kind, {"seed": seed})
    hints = problem.hints if settings.engine == "push" else None
    return engine_named(settings.engine)(problem.cases(cases).train, settings, hints)


def evolved(engine):
    settings = resolve_settings()
    plan = Plan(60, settings.cases, settings.selection, engine.variation)
    return next(itertools.islice(evolve(engine.machine, plan, Key(1), Workers()), 4, None)).genomes


def errors(engine, genomes):
    return engine.machine.errors(genomes, np.arange(20), Workers())


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("problem", ["psb1/replace-space-with-newline", "psb1/vector-average", "psb2/find-pair"])
def test_a_population_comes_back_gene_for_gene(problem, kind):
    engine, other = engine_for(problem, kind), engine_for(problem, kind, seed=2)
    genomes = evolved(engine)
    saved = json.loads(json.dumps(engine.save_population(genomes)))
    loaded = other.load_population(saved)
    assert loaded.lengths.tolist() == genomes.lengths.tolist()
    assert (errors(other, loaded) == errors(engine, genomes)).all()
    assert other.save_population(loaded) == saved


def test_a_register_constant_that_the_search_would_not_infer_is_admitted():
    engine = engine_for("psb2/gcd", KINDS[0])
    saved = engine.save_population(evolved(engine))
    copied = {"operation": "copy", "target": "int_0", "operands": [{"constant": 987654321}]}
    fresh = engine_for("psb2/gcd", KINDS[0])
    loaded = fresh.load_population(saved | {"genes": [{"instruction": copied}], "genomes": [[0]]})
    assert fresh.machine.outputs(loaded, 0) == (987654321,)


def test_a_long_push_constant_widens_the_genes():
    engine = engine_for("psb2/gcd", KINDS[1])
    loaded = engine.load_population({"plushy": False, "genes": [{"atom": f'"{"x" * 99}"'}], "genomes": [[0], []]})
    for _, vary in engine.variation:
        vary(loaded, np.zeros((2, vary.parents), np.int64), loaded.blank(2), Key(1), Workers())
    assert "x" * 99 in str(engine.machine.programs(loaded)[0])


def _gene(**parts):
    return {"genes": [parts], "genomes": [[0]]}


def _copy(operand, target="int_0", **parts):
    return _gene(instruction={"operation": "copy", "target": target, "operands": [operand]}, **parts)


@pytest.mark.parametrize(
    ("kind", "damage", "complaint"),
    [
        (0, {"genomes": [[10**6]]}, "not listed"),
        (0, {"genomes": [[-1]]}, "greater than"),
        (0, {"genomes": [[0] * 64]}, "at most 63"),
        (0, {"genomes": []}, "at least 1"),
        (0, _copy("int_1", target="ints_0"), "not a register of int"),
        (0, _copy("input_7"), "not an input"),
        (0, _copy({"constant": [1]}), "not of int"),
        (0, _copy("int_1", body=3), "do not fit"),
        (0, _gene(instruction={"operation": "launch", "operands": []}), "no instruction"),
        (1, {"genomes": [[10**6]]}, "not listed"),
        (1, {"genomes": [[0] * 5000]}, "max_genome_size"),
        (1, {"plushy": True}, "plushy"),
        (1, _gene(atom="integer_launch"), "unknown instruction"),
        (1, _gene(atom="(1 2)"), "block"),
        (1, _gene(atom="1", close=2**20), "closes"),
    ],
)
def test_damage_is_refused(kind, damage, complaint):
    engine = engine_for("psb2/gcd", KINDS[kind])
    saved = engine.save_population(engine.machine.create(5, Key(1), Workers()))
    with pytest.raises(ValueError, match=complaint):
        engine.load_population(saved | damage)
