import itertools

import pytest

from evosynth.problem.readers import from_python
from evosynth.register.constants import infer_constants, infer_decimals

NAMES = ["Ada", "Niels", "Rosalind", "Tim", "Marie", "Edsger"]


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        ([(name, f"Dear {name}, hello") for name in NAMES], ["Dear ", ", hello"]),
        ([((a, b), f"{a[0]}. {b}") for a, b in itertools.pairwise(NAMES)], [". "]),
        ([(f"{name}=>{len(name)}", name) for name in NAMES], ["=>", "="]),
        ([(n, "low" if n < 2500 else "high") for n in range(17, 5000, 131)], [2500, "low", "high"]),
        ([(x / 3, x / 3 * 1.8 + 32) for x in range(20)], [1.8, 32.0]),
        ([(n, 365 * n + 117) for n in range(9)], [365, 117]),
        ([([n, n + 1], [n, 404, 505]) for n in range(9)], [[404, 505], 404]),
    ],
)
def test_constants_are_read_off_the_examples(examples, expected):
    found = [repr(candidate.constant.value) for candidate in infer_constants(from_python(examples))]
    assert set(map(repr, expected)) <= set(found)


def test_a_table_of_the_answers_is_no_constant():
    examples = [(n, " ".join(str(k * k) for k in range(n // 2))) for n in range(100)]
    assert max(len(str(candidate.constant.value)) for candidate in infer_constants(from_python(examples))) <= 80


def test_extreme_numbers_give_only_constants_that_fit():
    examples = [((2**63 - 1, 1e308), -1e308), ((-(2**63), 5e-324), 1e308), ((0, -1e308), 0.0), ((1, 0.0), 0.0)]
    numbers = [c.constant.value for c in infer_constants(from_python(examples)) if c.constant.type <= 1]
    assert all(abs(number) < 2**63 for number in numbers)


@pytest.mark.parametrize(("outputs", "expected"), [([1.25, 3.5], {0: 2}), ([1 / 3, 0.5], {}), ([[0.1], [2.0]], {0: 1})])
def test_rounded_outputs_are_noticed(outputs, expected):
    assert infer_decimals(from_python(list(enumerate(outputs)))) == expected
