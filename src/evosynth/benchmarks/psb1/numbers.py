"""The PSB1 problems whose arguments are numbers."""

import math
from fractions import Fraction
from functools import partial
from random import Random

from evosynth.benchmarks.declare import (
    BASIC,
    CHARACTERS,
    CLOSE_ALTERNATION,
    EDITS,
    FLOATS,
    MISMATCH,
    differences,
    half_up,
    lines,
    psb,
)
from evosynth.benchmarks.problem import Drawn, Listed
from evosynth.problem.hints import Breeding, RandomFloat, RandomInteger
from evosynth.problem.measures import Distance, Measure

_SMALL = RandomInteger(-100, 100)


@psb(
    edges=[*range(1, 11), 27, 703, 6171, 8192, 9999, 10000],
    groups=[Drawn(184, 2000, RandomInteger(11, 9998))],
    errors=differences(1e6),
    stacks=FLOATS,
    constants=[0, 1],
    random_constants=[_SMALL],
    steps=15000,
    genome=600,
)
def collatz_numbers(n: int) -> int:
    terms = 1
    while n > 1:
        n, terms = 3 * n + 1 if n % 2 else n // 2, terms + 1
    return terms


def _any_width(random: Random) -> int:
    width = random.randint(1, 10)
    return random.choice((-1, 1)) * random.randrange(10 ** (width - 1), 10**width)


@psb(
    edges=[0, *(sign * n for n in (1, 9, 10, 707, 4000, 1234567890, 9999999999) for sign in (1, -1))],
    groups=[Drawn(85, 1000, _any_width)],
    errors=[EDITS],
    printed=True,
    stacks=CHARACTERS,
    characters="\n",
    random_constants=[RandomInteger(-10, 10)],
    steps=600,
    genome=300,
)
def digits(n: int) -> str:
    *rest, leading = reversed(str(abs(n)))
    return lines([*rest, "-" * (n < 0) + leading])


@psb(
    edges=[1, 2, 3, *(root**2 + offset for root in (2, 4, 6, 8, 50, 98) for offset in (0, 1)), 10, 9999],
    groups=[Drawn(83, 1000, RandomInteger(20, 9999))],
    errors=[EDITS, Measure(0, Distance.INTEGER_LINE_COUNT), Measure(0, Distance.INTEGER_LINES, length_cost=100)],
    printed=True,
    stacks=BASIC,
    genome=400,
)
def even_squares(n: int) -> str:
    return lines(root**2 for root in range(2, math.isqrt(n - 1) + 1, 2))


def _any_range(random: Random) -> tuple[int, int, int]:
    start, step = random.randint(-500, 499), random.randint(1, 10)
    return start, start + random.randint(1, 20 * step), step


def _range_across_zero(random: Random) -> tuple[int, int, int]:
    step = random.randint(1, 10)
    return random.randint(-10 * step, -1), random.randrange(10 * step), step


@psb(
    edges=[(-step * (11 - step) + step // 3, step * (step - 1), step) for step in range(1, 11)],
    groups=[Drawn(90, 900, _any_range), Drawn(0, 100, _range_across_zero)],
    errors=[EDITS],
    printed=True,
    stacks=BASIC,
    steps=600,
    genome=300,
)
def for_loop_index(start: int, end: int, step: int) -> str:
    return lines(range(start, end, step))


def _marks(random: Random) -> tuple[int, ...]:
    return *sorted(random.sample(range(101), 4), reverse=True), random.randint(0, 100)


@psb(
    edges=[
        *((85, 65, 45, 25, limit + offset) for limit in (85, 65, 45, 25) for offset in (-1, 0, 1)),
        *((92, 71, 33, 8, limit + offset) for limit in (92, 71, 33, 8) for offset in (-1, 0, 1)),
        *((top, top - 1, top - 2, top - 3, top - below) for top in (4, 52, 100) for below in range(5)),
        (3, 2, 1, 0, 100),
        (100, 60, 30, 0, 0),
    ],
    groups=[Drawn(159, 2000, _marks)],
    errors=[EDITS, Measure(0, Distance.CHARACTER_AFTER, 1000, pattern="Student has a ")],
    printed=True,
    stacks=f"{BASIC} string",
    constants=["Student has a ", " grade.", *"ABCDF"],
    random_constants=[RandomInteger(0, 100)],
    steps=800,
    genome=400,
)
def grade(a_min: int, b_min: int, c_min: int, d_min: int, score: int) -> str:
    missed = sum(score < limit for limit in (a_min, b_min, c_min, d_min))
    return f"Student has a {'ABCDF'[missed]} grade."


def _repeated(times: int, count: int, random: Random) -> tuple[int, ...]:
    values = [_SMALL.draw(random)] * times + [_SMALL.draw(random) for _ in range(count - times)]
    return tuple(random.sample(values, count))


@psb(
    groups=[
        Drawn(60, 600, (_SMALL,) * 3),
        Drawn(30, 300, partial(_repeated, 2, 3)),
        Drawn(10, 100, partial(_repeated, 3, 3)),
    ],
    errors=[MISMATCH],
    printed=True,
    stacks=BASIC,
    random_constants=[_SMALL],
    steps=200,
    genome=200,
    generations=200,
    breeding=CLOSE_ALTERNATION,
)
def median(a: int, b: int, c: int) -> int:
    return sorted((a, b, c))[1]


@psb(
    groups=[Drawn(25, 1000, (RandomFloat(-100, 100), _SMALL))],
    errors=[Measure(0, Distance.NUMBER, 1000, decimals=4), EDITS],
    tolerance=1e-4,
    printed=True,
    stacks="float integer",
    random_constants=[_SMALL, RandomFloat(-100, 100)],
    steps=200,
    genome=200,
    generations=200,
    breeding=Breeding(alternation=0.3, uniform_mutation=0.2, alternation_then_mutation=0.5, alignment_deviation=5),
)
def number_io(x: float, n: int) -> float:
    return x + n


@psb(
    edges=[-10000, -1500, 0, 1500, 10000, *range(995, 1006), *range(1995, 2006)],
    groups=[Drawn(73, 920, RandomInteger(-10000, 10000)), Listed(0, 80, [*range(980, 1020), *range(1980, 2020)])],
    errors=[EDITS],
    printed=True,
    stacks=f"{BASIC} string",
    constants=["small", "large"],
    random_constants=[RandomInteger(-10000, 10000)],
    steps=300,
    genome=200,
    breeding=CLOSE_ALTERNATION,
)
def small_or_large(n: int) -> str:
    return "small" if n < 1000 else "large" if n >= 2000 else ""


@psb(
    edges=[(0, 0, 0, 0), (-100, 100, 3, -99), (8, 7, 9, 8), (1, 0, -1, 0), (100, 100, 100, 99)],
    groups=[
        Drawn(10, 100, partial(_repeated, 3, 4)),
        Drawn(5, 100, partial(_repeated, 4, 4)),
        Drawn(20, 200, (RandomInteger(0, 100),) * 4),
        Drawn(60, 600, (_SMALL,) * 4),
    ],
    errors=[MISMATCH],
    printed=True,
    stacks=BASIC,
    random_constants=[_SMALL],
    steps=200,
    genome=200,
    generations=200,
    breeding=CLOSE_ALTERNATION,
)
def smallest(a: int, b: int, c: int, d: int) -> int:
    return min(a, b, c, d)


@psb(
    edges=[*range(1, 6), 100],
    groups=[Drawn(44, 0, RandomInteger(6, 99)), Listed(0, 100, range(1, 101))],
    errors=differences(1e9),
    stacks=BASIC,
    constants=[0, 1],
    random_constants=[_SMALL],
    steps=4000,
    genome=400,
)
def sum_of_squares(n: int) -> int:
    return sum(k * k for k in range(n + 1))


@psb(
    edges=[*range(1, 13), *range(198, 201)],
    groups=[Listed(135, 50, range(13, 198))],
    errors=[Measure(0, Distance.ROUNDED, 1e6, decimals=5), Measure(0, Distance.SPELLING, 14, decimals=5)],
    tolerance=0.001,
    stacks=FLOATS,
    random_constants=[RandomInteger(-500, 500), RandomInteger(-10, 10), RandomFloat(-500, 500), RandomFloat(0, 1)],
    steps=8000,
    genome=600,
)
def wallis_pi(n: int) -> float:
    return half_up(float(math.prod(Fraction((k + 1) // 2 * 2 + 2, k // 2 * 2 + 3) for k in range(n))), 5)
