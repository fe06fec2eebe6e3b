"""Rivals, questions, oracles and checks: whether the function is the one that was meant."""

import itertools
import pickle
import random

import pytest

import evosynth
from evosynth.api.program import Fault
from evosynth.api.settings import resolve_settings
from evosynth.api.solve import solve
from evosynth.api.synthesize import as_examples

QUICK = {"seed": 1, "threads": 1, "generations": 400}
NAMES = [("Grace Hopper", "Grace"), ("Linus Pauling", "Linus"), ("Marie Curie", "Marie")]
DISTANCES = [((7, 2), 5), ((9, 4), 5), ((20, 3), 17)]
LARGEST = [([1, 2, 9], 9), ([3, 5, 7], 7), ([0, 4, 20], 20)]
PAIRS = list(itertools.product(range(1, 25), repeat=2))


def answer(program, inputs):
    try:
        return program(*inputs)
    except (ArithmeticError, LookupError, ValueError):
        return None


@pytest.mark.parametrize(("examples", "engine"), [(NAMES, "register"), (LARGEST, "register"), (DISTANCES, "push")])
def test_rivals_fit_and_disagree_as_stated(examples, engine):
    result = evosynth.synthesize(examples, engine=engine, **QUICK)
    evidence, programs = result.evidence, [result.program, *(rival.program for rival in result.evidence.rivals)]
    assert evidence.rivals and all(not program.check(result.examples).failures for program in programs)
    for question in evidence.disagreements:
        stated = [None if isinstance(each, Fault) else each for each in question.answers]
        assert stated == [answer(program, question.inputs) for program in programs]
    for place in range(1, len(programs)):
        assert any(each.answers[place] != each.answers[0] for each in evidence.disagreements)
    assert "also fit" in result.verdict == pickle.loads(pickle.dumps(result)).verdict


def test_evidence_repeats_and_changes_nothing_else():
    first, again = (evosynth.synthesize(NAMES, **QUICK | {"threads": threads}) for threads in (1, 2))
    plain = solve(as_examples(NAMES), resolve_settings(QUICK))
    assert first.evidence.disagreements == again.evidence.disagreements
    assert (first.source, first.generations, first.executions) == (plain.source, plain.generations, plain.executions)
    assert plain.evidence.compared == evosynth.synthesize(NAMES, **QUICK, rivals=0).evidence.compared == 0


def test_finding_no_rival_is_not_proof():
    result = evosynth.synthesize([((a, b), a + b) for a in range(-40, 40, 7) for b in range(-30, 30, 9)], **QUICK)
    assert (result.evidence.compared, result.evidence.rivals) == (200, ())
    assert "may still be one" in result.verdict


def test_answers_settle_it():
    result = evosynth.synthesize(NAMES, ask=lambda question: question.inputs[0].split()[0], questions=4, **QUICK)
    assert 1 <= result.added <= 4 and result.solved
    assert [result.program(name) for name in ("Jo March", "Rosalind Franklin")] == ["Jo", "Rosalind"]


def test_questions_come_from_the_unlabelled_rows():
    rows, asked = ["Tim Lee", "Katherine Johnson", "Niels Bohr"], []
    result = evosynth.synthesize(NAMES, inputs=rows, ask=lambda question: asked.append(question.inputs[0]), **QUICK)
    assert asked and set(asked) <= set(rows) and len(set(asked)) == len(asked)
    assert (result.added, result.evidence.compared) == (0, 3)


@pytest.mark.parametrize("engine", ["register", "push"])
def test_an_oracle_corrects_misleading_examples(engine):
    result = evosynth.synthesize(DISTANCES, oracle=lambda a, b: abs(a - b), engine=engine, **QUICK)
    assert result.solved and result.evidence.verified > 100
    assert all(result.program(a, b) == abs(a - b) for a, b in PAIRS)


def test_an_oracle_finds_the_exact_threshold():
    def is_heavy(grams):
        return grams > 73_412

    result = evosynth.synthesize([(n, is_heavy(n)) for n in (900, 41_000, 88_000, 130_500)], oracle=is_heavy, **QUICK)
    assert all(result.program(n) == is_heavy(n) for n in range(73_000, 74_000))


def test_the_budget_covers_every_stage():
    result = evosynth.synthesize([(0, 0)], oracle=lambda n: n**7 % 11, **QUICK | {"generations": 9, "simplify": False})
    assert (result.solved, result.generations) == (False, 9)
    assert result.source.startswith("# Partial") and result.train.failures[0].place.startswith(("oracle", "example"))


@pytest.mark.parametrize(
    "source",
    [
        {"generator": lambda random: (random.randint(100, 120), 1000)},
        {"inputs": ((n, 1000) for n in itertools.cycle(range(100, 121)))},
        {"inputs": [{"b": 1000, "a": n} for n in range(100, 121)]},
    ],
)
def test_the_users_inputs_take_the_place_of_shaped_ones(source):
    seen = set()
    result = evosynth.synthesize(DISTANCES, oracle=lambda a, b: seen.add((a, b)) or abs(a - b), **source, **QUICK)
    assert seen == {(n, 1000) for n in range(100, 121)} | {inputs for inputs, _ in DISTANCES}
    assert result.program(110, 1000) == 890


def test_an_oracle_that_raises_is_reported_with_its_input(caplog):
    def largest(numbers):
        found = max(numbers)
        numbers.clear()
        return found

    result = evosynth.synthesize(LARGEST, oracle=largest, fresh_inputs=500, **QUICK)
    assert result.program([4, 30, 2]) == 30
    assert [refusal.inputs for refusal in result.evidence.refusals] == [([],)]
    assert "for [] it raised ValueError" in caplog.text


@pytest.mark.parametrize(
    ("guide", "message"),
    [
        ({"oracle": lambda a, b: 1 // 0}, "for 7, 2 the oracle raised ZeroDivisionError"),
        ({"oracle": lambda a, b: dict(DISTANCES)[a, b]}, r"for \d+, \d+ it raised KeyError"),
        ({"oracle": lambda a, b: 5}, "example 3: for 20, 3 the oracle gives 5, but the example has 17"),
        ({"oracle": lambda a, b: "5"}, "the oracle gave '5', but the output is int"),
        ({"oracle": lambda a: 5}, r"must take \(a, b\)"),
        ({"oracle": "no_such_module:f"}, "cannot load"),
        ({"check": lambda a, b, output: output == 5}, "example 3: .* fails the check"),
        ({"loss": lambda a, b, output: -1}, "must not be negative"),
        ({"check": lambda a, b, output: True, "engine": "cgps"}, "register or Push"),
        ({"inputs": [(1, 2), (1, "x")]}, "row 2, column 'b'"),
        ({"inputs": [1]}, "one value for each of: a, b"),
        ({"generator": lambda random: 1 / 0}, "the generator raised"),
        ({"ask": lambda question: "five"}, "the answer"),
    ],
)
def test_bad_guidance(guide, message):
    with pytest.raises(evosynth.InputError, match=message):
        evosynth.synthesize(DISTANCES, **guide, **QUICK)


@pytest.mark.parametrize(
    "guide",
    [
        {"check": lambda xs, output: output in xs and all(x <= output for x in xs)},
        {"loss": lambda xs, output: abs(max(xs) - output)},
    ],
)
def test_a_property_needs_no_labels(guide):
    result = evosynth.synthesize(LARGEST, fresh_inputs=500, **guide, **QUICK)
    lists = [random.Random(seed).choices(range(30), k=1 + seed % 6) for seed in range(200)]
    assert result.solved and result.added == 0
    assert all(result.program(xs) == max(xs) for xs in lists)


def test_a_property_with_several_outputs_on_push():
    def is_split(n, parts):
        return parts[0] + parts[1] == n and min(parts) >= 0

    options = QUICK | {"generations": 5, "population": 200, "engine": "push", "fresh_inputs": 30}
    result = evosynth.synthesize([(4, (4, 0)), (4 + 3, (7, 0))], check=is_split, inputs=range(-3, 9), **options)
    assert not result.solved  # no parts do for a negative number
    assert {failure.inputs for failure in result.train.failures} >= {(-1,), (-2,), (-3,)}
    assert "counterexample 1: for" in result.verdict


@pytest.mark.parametrize("generator", [lambda random: 1 / 0, lambda random: (1, "x")])
def test_a_broken_generator_is_refused_before_the_search(generator):
    with pytest.raises(evosynth.InputError, match="the generator"):
        evosynth.synthesize(DISTANCES, generator=generator, watch=lambda _: pytest.fail("it searched"), **QUICK)


def test_the_verdict_says_when_the_function_raises_on_every_input():
    quotients = [((a, b), a // b) for a, b in [(70, 2), (9, 4), (200, 3), (51, 7), (88, 11)]]
    result = evosynth.synthesize(quotients, inputs=[(5, 0), (7, 0)], **QUICK)
    assert set(result.evidence.faults) == {(5, 0), (7, 0)}
    assert "no answer on 2 of the fresh inputs" in result.verdict
