"""PushGP on the problems: published gene weights, guessed hints, settings, and whole searches."""

import collections
import itertools
import json
from pathlib import Path

import pytest

from evosynth import benchmarks, push
from evosynth.api.push_engine import PushEngine
from evosynth.api.settings import resolve_settings
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.types import Type
from evosynth.core.workers import Workers
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Constant
from evosynth.push.gp.choices import choices_for
from evosynth.push.gp.guess import guess_hints
from evosynth.push.matrix import task_of
from evosynth.push.memory import Limits
from evosynth.push.reference import reference_page
from evosynth.push.tree import Call, Literal, item_text, tokens
from evosynth.search.judge import Judge
from evosynth.search.loop import Plan, evolve

KEY = Key.from_seed(1)


def typed(pairs):
    return task_of(pairs, [], Limits(), 1000).examples


def generations(examples, hints=None, threads=1, **given):
    settings = resolve_settings({"engine": "push", "seed": 1, **given})
    engine = PushEngine(examples, settings, hints)
    plan = Plan(settings.population, settings.cases, settings.selection, engine.variation, engine.tolerance)
    return engine, evolve(engine.machine, plan, KEY, Workers(threads))


def test_gene_weights_are_the_published_ones(reference_data):
    for published in json.loads((reference_data / "push" / "catalogue.json").read_text())["problems"]:
        problem = benchmarks.load(f"{published['suite']}/{published['problem']}")
        choices = choices_for(problem.hints, len(problem.signature.inputs))
        fixed = collections.Counter()
        for weight, choice in choices:
            if isinstance(choice, Call | Literal):
                fixed[item_text(choice)] += weight
        assert dict(fixed) == published["instruction_weights"] | published["constant_weights"], problem.name
        assert sum(weight for weight, _ in choices) == published["atom_generator_count"], problem.name


@pytest.mark.parametrize("problem", benchmarks.select(["psb1", "psb2"]), ids=lambda problem: problem.name)
def test_genomes_score_as_their_programs_do(problem):
    examples = Examples(problem.signature, problem.cases(1).train.rows[::10])
    for hints in (problem.hints, None):
        engine, run = generations(examples, hints, population=20, cases="all")
        _, second = itertools.islice(run, 2)
        programs = engine.machine.programs(second.genomes)
        assert (second.errors >= 0).all()
        assert (second.errors == engine.machine.scorer.errors(programs, Workers())).all()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"preset": "psb2", "genome": "plushy", "simplifier": "genome"},
        {"preset": "helmuth2016", "printed": [0]},
    ],
)
def test_a_search_solves_and_simplifies(settings):
    pairs = [((a, b), max(a, b)) for a in range(-30, 40, 13) for b in range(-20, 50, 17)]
    engine, run = generations(typed(pairs), population=300, **settings)
    found = next(each.champion for each in itertools.islice(run, 100) if each.champion.solved)
    *_, smallest = engine.simplify(Judge(engine.machine, Workers()), found.genome, KEY, brief=False)
    code = engine.code(smallest)
    assert code.program.points < min(found.size, 12)
    assert (push.errors([code.export("push", "")], pairs, settings.get("printed", [])) == 0).all()
    assert PushEngine.load(json.loads(json.dumps(code.to_json())), code.wiring.signature) == code


def test_threads_do_not_change_a_run():
    problem = benchmarks.load("psb1/replace-space-with-newline")
    runs = [generations(problem.cases(1).train, problem.hints, n, preset="helmuth2016", population=60) for n in (1, 3)]
    alone, shared = (list(itertools.islice(run, 4))[-1].errors for _, run in runs)
    assert (alone == shared).all()


def test_choosing_genes():
    weights = {"integer_add": 0, '"hello"': 5}
    engine, run = generations(typed([(1, 2)]), stacks=["integer"], gene_weights=weights, instruction_set="march2016")
    used = {token for program in engine.machine.programs(next(run).genomes[:100]) for token in tokens(program.tree)}
    assert {Call("integer_sub"), Call("in", 1), Literal("string", "hello")} <= used
    assert not used & {Call("integer_add"), Call("integer_pow"), Call("integer_lt"), Call("exec_if")}


def test_constants_are_read_off_the_examples():
    examples = typed([("a b", "Dr a-b"), ("c d", "Dr c-d"), ("é", "Dr é")])
    constants = guess_hints(examples, ()).constants
    assert {Constant(Type.CHAR, "-"), Constant(Type.CHAR, " "), Constant(Type.STR, "Dr ")} <= set(constants)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variation": "umadd"}, "did you mean 'umad'"),
        ({"variation": {"name": "umad", "rat": 0.1}}, "did you mean 'rate'"),
        ({"variation": {"name": "umad", "rate": 2}}, "from 0 to 1"),
        ({"variation": [{"operators": ["umad", "alternation"]}]}, "must come first"),
        ({"stacks": ["integers"]}, "did you mean 'integer'"),
        ({"gene_weights": {"integer_ad": 1}}, "did you mean 'integer_add'"),
        ({"max_genome_size": 10, "max_initial_genome_size": 20}, "from 1 to 10"),
        ({"printed": [1]}, "from 0 to 0"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        generations(typed([(1, 2)]), **settings)


def test_text_beyond_latin_1_is_refused_with_its_place():
    examples = typed([("a", "b")] * 3)
    examples.rows[1:] = [examples.rows[0]._replace(outputs=("Łukasz",))] * 2
    with pytest.raises(InputError, match=r"example 2: .*'Ł'; the register engine"):
        generations(examples)


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "push-instructions.md"
    assert page.read_text(encoding="utf-8").rstrip() == reference_page()
