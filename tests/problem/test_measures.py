"""The compiled measures, against plain Python written from their descriptions."""

import math
import re
from decimal import Decimal
from random import Random

import numba
import numpy as np
import pytest

from evosynth.core.intrinsics import data
from evosynth.core.types import Column, Signature, Type
from evosynth.core.words import Store
from evosynth.problem.distance import BUCKETS, MAX_COMPARED
from evosynth.problem.examples import Examples
from evosynth.problem.measures import WORST, Distance, Measure, default_measures, measure_table
from evosynth.problem.text_measures import any_error
from evosynth.problem.tolerance import matches


@numba.njit
def measure_errors(measures, words, buckets, result):
    for row in range(len(words)):
        result[row] = any_error(measures[0], words[row, 0], words[row, 1], words[row, 2], data(buckets))


def errors(measure, kind, pairs, argument=0):
    store, result, buckets = Store(), np.empty(len(pairs)), np.zeros(BUCKETS, np.int64)
    words = store.table([(*pair, argument) for pair in pairs], [kind, kind, Type.INT])
    measure_errors(measure_table([measure], [kind]), words, buckets, result)
    assert not buckets.any()
    return result.tolist()


def edits(a, b):
    row = list(range(len(b) + 1))
    for x in a:
        above, row = row, [row[0] + 1]
        for column, y in enumerate(b):
            row.append(min(above[column] + (x != y), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def half_up(number, decimals):
    return math.floor(number * 10**decimals + 0.5) / 10**decimals


def edited(random, run, pieces):
    run = list(run)
    for _ in range(random.choice([0, 1, 1, 2, 5, 20])):
        start = random.randint(0, len(run))
        run[start : start + random.randint(0, 2)] = random.choices(pieces, k=random.randint(0, 2))
    return run


@pytest.mark.parametrize("alphabet", [[0, 1], list(range(97, 123)), [1, 257, -255, 2**40 + 1, -1, 255]])
def test_edit_distance_across_word_boundaries_and_shared_buckets(alphabet):
    random, sizes = Random(1), [0, 1, 5, 63, 64, 65, 128, 129, 200]
    pairs = [(random.choices(alphabet, k=a), random.choices(alphabet, k=b)) for a in sizes for b in sizes]
    pairs += [(a, edited(random, a, alphabet)) for a, _ in pairs]
    assert errors(Measure(0, Distance.EDITS), Type.INTS, pairs) == [edits(*pair) for pair in pairs]


def test_edit_distance_of_very_long_text():
    size = MAX_COMPARED + 100
    pairs = [("a" * size, "b" * size), ("a" * size + "x", "a" * size + "y"), ("é" * size, "")]
    assert errors(Measure(0, Distance.EDITS), Type.STR, pairs) == [size, 1, size]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (Type.INT, [0, -1, 2**62, 2**62 + 1, -(2**63), 2**63 - 1]),
        (Type.FLOAT, [0.0, -0.0, 1e-10, 1e-8, 1.0, 1.0000005, 1.00001, 1e308, -1e308]),
        (Type.BOOL, [False, True]),
        (Type.CHAR, ["a", "b"]),
        (Type.STR, ["", "a", "ab", "š"]),
        (Type.INTS, [[], [0], [0, 0], [256]]),
        (Type.FLOATS, [[], [0.0], [1.0], [1.0000005], [1.0, 0.0]]),
        (Type.BOOLS, [[], [False], [True]]),
        (Type.STRS, [[], [""], ["", ""], ["ab"], ["a", "b"]]),
    ],
)
def test_a_default_error_is_zero_exactly_where_values_match(kind, values):
    (measure,) = default_measures(Examples(Signature((), (Column("output", kind),)), []))
    pairs = [(a, b) for a in values for b in values]
    found = errors(measure, kind, pairs)
    assert [error == 0 for error in found] == [matches(*pair) for pair in pairs]
    assert all(0 <= error <= WORST for error in found)


def test_floats_that_are_not_finite_are_worst():
    pairs = [(math.nan, 1.0), (math.inf, 1.0)]
    assert errors(Measure(0, Distance.DIFFERENCE, decimals=3), Type.FLOAT, pairs) == [WORST, WORST]


def test_mismatch_and_list_differences():
    assert errors(Measure(0, Distance.MISMATCH), Type.STR, [("12", "12"), ("12", "345")]) == [0, 1]
    pairs = [([1, 5], [2, 3]), ([1, 5, 9], [2]), ([], [])]
    assert errors(Measure(0, Distance.DIFFERENCE, length_cost=100), Type.INTS, pairs) == [3, 201, 0]


@pytest.mark.parametrize("decimals", [0, 2, 4])
def test_the_difference_is_rounded_with_halves_going_up(decimals):
    random = Random(2)
    pairs = [(0.125, 0.0), (0.0, 2.5)] + [(random.gauss(1, 10**-power), 1.0) for power in range(-2, 7)] * 3
    found = errors(Measure(0, Distance.DIFFERENCE, decimals=decimals), Type.FLOAT, pairs)
    assert found == [half_up(abs(a - b), decimals) for a, b in pairs]


def java(number):
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number + 0.0)
    digits, exponent = f"{Decimal(repr(number)).normalize():E}".split("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


def test_errors_of_a_rounded_result():
    random = Random(3)
    numbers = [0.0, -1e-7, 1e-5, 0.001, 0.00099, 100.0, 1e7, 9999999.0, 1e12, -1e12, 0.785404]
    numbers += [random.uniform(-1, 1) * 10 ** random.randint(-5, 9) for _ in range(300)]
    pairs = [(number, 0.7854) for number in numbers]
    results = [half_up(number, 5) for number in numbers]
    assert errors(Measure(0, Distance.ROUNDED, decimals=5), Type.FLOAT, pairs) == [
        float(np.float32(abs(result - 0.7854))) for result in results
    ]
    spelling = Measure(0, Distance.SPELLING, penalty=14, decimals=5)
    assert errors(spelling, Type.FLOAT, pairs) == [edits(java(result), "0.7854") for result in results]
    assert errors(spelling, Type.FLOAT, [(math.nan, 1.0), (1e300, 1.0)]) == [14, 14]


PENALTY = 777.0
WORDS = 3


def int32(text):
    return int(text) if -(2**31) <= int(text) < 2**31 else None


def found_by(regex, convert):
    def error(actual, expected):
        ours, theirs = (re.search(regex, text) for text in (actual, expected))
        if ours is None or convert(ours[1]) is None:
            return PENALTY
        return min(WORST, abs(convert(ours[1]) - convert(theirs[1])))

    return error


def lines(text):
    return text.rstrip("\n").split("\n") if text.rstrip("\n") else []


def integers(text):
    return [line for line in lines(text) if re.fullmatch(r"-?\d+", line)]


def integer_line_count(actual, expected):
    return abs(len(lines(expected)) - len(integers(actual))) + len(lines(actual)) - len(integers(actual))


def integer_lines(actual, expected):
    partners = [int32(line) for line in integers(actual)] + [None] * len(lines(expected))
    return sum(100 if a is None else abs(a - int(b)) for a, b in zip(partners, lines(expected), strict=False))


def words_per_line(actual, expected):
    ours, theirs = ([len(line.split()) or 1 for line in lines(text) or [""]] for text in (actual, expected))
    return sum(abs(count - WORDS) for count in ours[:-1]) + abs(ours[-1] - theirs[-1])


def matching_lines(actual, expected):
    ours, theirs = (len(re.findall(r"^\d+ \S \S$", text, re.MULTILINE)) for text in (actual, expected))
    return abs(ours - theirs)


def whole_number(actual, expected):
    return min(PENALTY, found_by(r"\A\s*([+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)\s*\Z", float)(actual, expected))


@pytest.mark.parametrize(
    ("distance", "pattern", "texts", "reference"),
    [
        (Distance.LAST_CHARACTER, "", ["Sum is K", " "], found_by(r"(?s)(.)\Z", ord)),
        (Distance.CHARACTER_AFTER, "a ", ["a B c."], found_by(r"^a (.) c.$", ord)),
        (Distance.NUMBER, "", ["-12.5", "1.0E-4", "3"], whole_number),
        (Distance.LAST_INTEGER, "", ["it is 12", "7"], found_by(r"(?<!\S)([+-]?\d+)\s*\Z", int32)),
        (Distance.INTEGER_AFTER, "n: ", ["n: x\nn: 12\nn: 3"], found_by(r"n: (-?\d+)", int32)),
        (
            Distance.DECIMAL_AFTER,
            "n: ",
            ["n: 1\nn: 2.3333333333"],
            found_by(r"n: (-?\d+\.\d+)", lambda text: float(np.float32(text))),
        ),
        (Distance.NEWLINES, "", ["", "a\nb\nc"], lambda a, b: abs(a.count("\n") - b.count("\n"))),
        (Distance.MATCHING_LINES, "# ? ?", ["", "0 a ?\n12 # 3"], matching_lines),
        (Distance.INTEGER_LINE_COUNT, "", ["", "4\n16\n36"], integer_line_count),
        (Distance.INTEGER_LINES, "", ["", "4\n16\n36"], integer_lines),
        (Distance.WORDS_PER_LINE, "", ["", "a", "a b c\nd e f\ng h"], words_per_line),
    ],
    ids=lambda value: value.name if isinstance(value, Distance) else "",
)
def test_text_measures_agree_with_regular_expressions(distance, pattern, texts, reference):
    random, pieces = Random(4), [*"\n\n \t-+.0159Ee?#x", "2147483648", "1" * 25]
    pairs = [("".join(edited(random, text, pieces)), text) for text in texts for _ in range(1500)]
    pairs += [(actual, text) for text in texts for actual in ("", "\n", text, text + "\n", text + "\n\n")]
    measure = Measure(0, distance, PENALTY, length_cost=100, pattern=pattern)
    with np.errstate(over="ignore"):
        wanted = [reference(*pair) for pair in pairs]
    assert errors(measure, Type.STR, pairs, WORDS) == pytest.approx(wanted, rel=1e-12, abs=1e-12)
    assert not any(errors(measure, Type.STR, [(text, text) for text in texts], WORDS))
