"""The declarations, against the published cases and Clojush's settings."""

import functools
import gzip
import json
from collections import Counter

import numpy as np
import pytest

from evosynth import benchmarks
from evosynth.core.types import Type
from evosynth.problem.examples import Example
from evosynth.problem.hints import Binding, Source
from evosynth.problem.measures import Distance

pytestmark = pytest.mark.parametrize("problem", benchmarks.select(["psb1", "psb2"]), ids=lambda problem: problem.name)

STACKS = dict(
    zip(
        Type,
        [
            "integer",
            "float",
            "boolean",
            "char",
            "string",
            "vector_integer",
            "vector_float",
            "vector_boolean",
            "vector_string",
        ],
        strict=True,
    )
)
NOISE = {"psb2/bouncing-balls": 1e-9, "psb2/snow-day": 1e-9, "psb2/vector-distance": 1e-9, "psb2/dice-game": 1e-7}
KINDS = {
    "levenshtein": Distance.EDITS,
    "exact_match": Distance.MISMATCH,
    "abs_diff": Distance.DIFFERENCE,
    "vector_abs_diff": Distance.DIFFERENCE,
}
OPERATORS = {
    "alternation": "alternation",
    "uniform-mutation": "uniform_mutation",
    "uniform-close-mutation": "close_mutation",
    "alternation+uniform-mutation": "alternation_then_mutation",
    "uniform-addition-and-deletion": "umad",
}


@functools.cache
def entries(path, key):
    return {f"{entry['suite']}/{entry[key]}": entry for entry in json.loads(path.read_text())["problems"]}


@pytest.fixture
def facts(problem, reference_data):
    return entries(reference_data / "psb/problems.json", "name")[problem.name]


@pytest.fixture
def published(facts, reference_data):
    """Each case, and whether it is an edge case."""
    with gzip.open(reference_data / "psb" / facts["reference_cases"]["file"]) as file:
        return [
            (
                Example(*(tuple(row[column["key"]] for column in facts[side]) for side in ("inputs", "outputs"))),
                "edge" in row,
            )
            for row in map(json.loads, file)
        ]


def test_the_reference_reproduces_every_case(problem, published):
    for (inputs, outputs), _ in published:
        wanted = pytest.approx(outputs, abs=NOISE[problem.name], rel=0) if problem.name in NOISE else outputs
        assert problem.examples([inputs]).rows[0].outputs == wanted, inputs


def test_types_and_sizes(problem, facts):
    assert [(column.name, STACKS[column.type]) for column in problem.signature.inputs] == [
        (column["name"], column["type"]) for column in facts["inputs"]
    ]
    assert [STACKS[column.type] for column in problem.signature.outputs] == [
        column["type"] for column in facts["outputs"]
    ]
    assert len(problem.edges) == facts["sizes"]["train_edge"]
    assert [group.train for group in problem.groups] == [group["train"] for group in facts["random_inputs"]]
    assert sum(group.test for group in problem.groups) == facts["sizes"]["test"]
    if problem.name != "psb2/find-pair":  # where the data differ from the code, and are followed
        assert [group.test for group in problem.groups] == [group["test"] for group in facts["random_inputs"]]


def test_errors(problem, facts):
    hints, places = problem.hints, {"print": Source.PRINTED, "top": Source.STACK, "output": Source.SLOT}
    assert list(hints.sources) == [places[column["read_from"].split()[0]] for column in facts["outputs"]]
    assert hints.tolerance == facts["success_total_error"]
    for measure, error in zip(hints.measures, facts["errors"], strict=True):
        assert measure.output == error["output"] - 1
        assert measure.distance == KINDS.get(error["kind"], measure.distance)
        assert error["penalty_no_output"] in (None, measure.penalty)
        assert measure.length_cost == error.get("per_length_difference", measure.length_cost)
        assert measure.decimals == error.get("round_error_decimals", 5 if "5 decimals" in facts["task"] else -1)


def test_instructions_constants_and_limits(problem, facts):
    hints = problem.hints
    assert [list(hints.stacks), list(hints.tag_stacks)] == [facts["stacks"], facts["tag_stacks"]]
    assert set(hints.extra_instructions) == set(facts["extra_instructions"])
    assert Counter(
        (STACKS[kind] if value != [] else "empty_vector", repr(value)) for kind, value in hints.constants
    ) == Counter((constant["type"], repr(constant["value"])) for constant in facts["constants"])
    assert [
        (STACKS[each.type], getattr(each, "low", None), getattr(each, "high", None)) for each in hints.random_constants
    ] == [(each["type"], each.get("min"), each.get("max")) for each in facts["random_constants"]]
    assert (hints.binding is Binding.REVERSED) == any("binds in1" in note for note in facts["disagreements"])
    assert hints.max_points == facts["max_program_points"]
    for name in ("step_limit", "max_genome_size", "max_initial_genome_size", "generations", "population"):
        assert getattr(hints, name) == facts[name]


def test_weights_and_breeding(problem, reference_data):
    hints, entry = problem.hints, entries(reference_data / "push/catalogue.json", "problem")[problem.name]
    weights = entry["instruction_weights"]
    assert weights.get("in1") == (None if hints.binding is Binding.FILE else hints.input_weight)
    assert all(weights[name] == count for name, count in Counter(hints.extra_instructions).items())
    assert sum(entry["constant_weights"].values()) == hints.constant_weight * len(hints.constants)
    assert sum(erc["weight"] for erc in entry["ercs"]) == hints.constant_weight * len(hints.random_constants) + 2
    shares = {name: getattr(hints.breeding, field) for name, field in OPERATORS.items()}
    assert {name: share for name, share in shares.items() if share} == entry["operators"]
    assert hints.breeding.alignment_deviation == entry["alignment-deviation"]


def features(value):
    """Numbers that describe a value."""
    if not isinstance(value, str | list):
        return [float(value)]
    items = [ord(item) if isinstance(value, str) else len(item) if isinstance(item, str) else item for item in value]
    spread = [sum(items) / len(items), min(items), max(items), items[0], items[-1]] if items else [0] * 5
    return [len(items), len(set(items)), *spread]


def test_the_generator_draws_like_the_published_cases(problem, published):
    ours = problem.cases(1).test.rows
    if problem.name in ("psb1/checksum", "psb1/vector-average"):  # the published rows predate the other groups
        ours = ours[-problem.groups[-1].test :]
    theirs = [example for example, edge in published if not edge]
    a, b = (
        np.array([[x for value in inputs + outputs for x in features(value)] for inputs, outputs in rows])
        for rows in (ours, theirs)
    )
    # Kolmogorov-Smirnov on each feature, at about one false alarm in 30,000.
    limit = 2.35 * np.sqrt(1 / len(a) + 1 / len(b))
    for column, (x, y) in enumerate(zip(np.sort(a.T), np.sort(b.T), strict=True)):
        points = np.concatenate([x, y])
        gap = np.abs(np.searchsorted(x, points, "right") / len(x) - np.searchsorted(y, points, "right") / len(y))
        assert gap.max() < limit, f"feature {column}"
