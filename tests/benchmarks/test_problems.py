"""What every problem must satisfy, with no outside data."""

import pytest

from evosynth import benchmarks
from evosynth.core.errors import InputError
from evosynth.core.types import Type

PROBLEMS = benchmarks.select(["psb1", "psb2"])


def has_type(value, kind):
    if kind > Type.STR:
        return type(value) is list and all(has_type(item, kind.element) for item in value)
    return type(value) is type(kind.zero)


def test_suites_and_names():
    assert [len(benchmarks.select([suite])) for suite in ("psb1", "psb2")] == [29, 25]
    assert [problem.name for problem in benchmarks.select(["psb2/gcd", "psb1/grade", "psb2/gcd"])] == [
        "psb2/gcd",
        "psb1/grade",
    ]
    with pytest.raises(InputError, match="did you mean 'psb2/gcd'"):
        benchmarks.load("gcd")
    with pytest.raises(InputError, match="did you mean 'psb2/bowling'"):
        benchmarks.select(["psb2/bowlin"])


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_cases_have_the_declared_types(problem):
    train, test = problem.cases(1)
    columns = problem.signature.inputs + problem.signature.outputs
    for inputs, outputs in [*train.rows, *test.rows[::20]]:
        assert all(has_type(value, column.type) for value, column in zip(inputs + outputs, columns, strict=True))
    assert len(set(map(repr, problem.edges))) == len(problem.edges)
    assert train.rows[: len(problem.edges)] == problem.examples(problem.edges).rows
    assert all(constant.value == [] or has_type(constant.value, constant.type) for constant in problem.hints.constants)


def test_the_seed_alone_decides_the_cases():
    problem = benchmarks.load("psb2/camel-case")
    assert problem.cases(7) == problem.cases(7)
    assert problem.cases(7).test != problem.cases(8).test


@pytest.mark.parametrize(
    ("name", "arguments", "result"),
    [
        ("psb1/collatz-numbers", (27,), 112),
        ("psb1/digits", (-482,), "2\n8\n-4"),
        ("psb1/even-squares", (36,), "4\n16"),
        ("psb1/pig-latin", ("yes i can",), "esyay iay ancay"),
        ("psb1/replace-space-with-newline", ("a bc",), ("a\nbc", 3)),
        ("psb1/scrabble-score", ("Quiz!",), 22),
        ("psb1/wallis-pi", (3,), 0.71111),
        (
            "psb1/word-stats",
            ("I won?!",),
            "words of length 1: 1\nwords of length 2: 0\nwords of length 3: 0\nwords of length 4: 0\n"
            "words of length 5: 1\nnumber of sentences: 2\naverage sentence length: 1.0",
        ),
        ("psb2/bowling", ("X" * 12,), 300),
        ("psb2/bowling", ("0/" * 10 + "5",), 105),
        ("psb2/coin-sums", (44,), (4, 1, 1, 1)),
        ("psb2/cut-vector", ([1, 0, 1],), ([1], [0, 1])),
        ("psb2/cut-vector", ([1, 1, 1],), ([1, 1], [1])),
        ("psb2/gcd", (12, 18), 6),
        ("psb2/mastermind", ("BBRW", "BRBB"), (2, 1)),
        ("psb2/solve-boolean", ("t|t&f",), False),
    ],
)
def test_worked_examples(name, arguments, result):
    assert benchmarks.load(name).reference(*arguments) == result


def test_results_are_judged_to_the_published_precision():
    cents, whole, pair = (benchmarks.load(f"psb2/{name}") for name in ("shopping-list", "gcd", "find-pair"))
    results = [3.0049, 3, 3.0051, float("nan"), 10**400, "3.0"]
    assert [cents.accepts(result, 3.0) for result in results] == [True, True] + [False] * 4
    assert [whole.accepts(result, 1) for result in (1, True, 1.0, (1,))] == [True] + [False] * 3
    assert [pair.accepts(result, (1, 2)) for result in ((1, 2), (2, 1), [1, 2])] == [True, False, False]
