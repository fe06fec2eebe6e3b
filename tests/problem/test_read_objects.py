"""Examples given as Python objects."""

import numpy as np
import pytest

from evosynth.core.errors import InputError
from evosynth.problem.readers import from_python, from_python_test


@pytest.mark.parametrize(
    ("examples", "signature", "first"),
    [
        ([("12", "007")], "(text: str) -> str", (("12",), ("007",))),
        ([((1, 2.5, 3), (1, True))], "(a: int, b: float, c: int) -> int, bool", ((1, 2.5, 3), (1, True))),
        (
            [(("a", "b", 1), 2), (("", "", 2), 0.5)],
            "(text1: str, text2: str, n: int) -> float",
            (("a", "b", 1), (2.0,)),
        ),
        ([(["a"], [])], "(words: list[str]) -> list[str]", ((["a"],), ([],))),
        ([(np.array([1, 2]), np.float32(0.5))], "(numbers: list[int]) -> float", (([1, 2],), (0.5,))),
        ([([np.str_("a")], np.True_)], "(words: list[str]) -> bool", ((["a"],), (True,))),
        (np.array([[1, 2, 3], [4, 5, 9]]), "(a: int, b: int) -> int", ((1, 2), (3,))),
        (np.array([(1, 0.5)], dtype=[("k", int), ("y", float)]), "(k: int) -> float", ((1,), (0.5,))),
        ([{"output": 1, "word": "a"}], "(word: str) -> int", (("a",), (1,))),
        ({1: 2}.items(), "(n: int) -> int", ((1,), (2,))),
    ],
)
def test_signatures_and_values(examples, signature, first):
    read = from_python(examples)
    assert str(read.signature) == signature
    assert repr(tuple(read.rows[0])) == repr(first)
    assert from_python_test(examples, read.signature) == read


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    frame = pytest.importorskip(library).DataFrame({"total": [3, 0], "xs": [[1, 2], []], "code": ["01", "2"]})
    examples = from_python(frame, outputs=["total"])
    assert str(examples.signature) == "(xs: list[int], code: str) -> int"
    assert examples.rows == [(([1, 2], "01"), (3,)), (([], "2"), (0,))]


def test_names_and_types():
    examples = from_python([((1, []), 2)], ["size", "tags"], types={"size": "float", "tags": "list[str]"})
    assert str(examples.signature) == "(size: float, tags: list[str]) -> int"
    assert repr(from_python_test([((2, ["a"]), 3)], examples.signature).rows[0].inputs) == "(2.0, ['a'])"
    with pytest.raises(InputError, match="do not have the inputs and outputs"):
        from_python_test([(2, 3)], examples.signature)
    with pytest.raises(InputError, match="'2' is not a number"):
        from_python_test([(("2", []), 3)], examples.signature)
    with pytest.raises(InputError, match="have 1 inputs"):
        from_python([(1, 2)], ["a", "b"])


def test_lists_are_copied():
    numbers = [1]
    examples = from_python([(numbers, 1)])
    numbers.append("changed")
    assert examples.rows[0].inputs == ([1],)


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "no examples"),
        ({1: 2}, r"pass its \.items"),
        ([(1, 2, 3)], "example 1: .* not an .* pair"),
        ([((1, 2), 3), ((1,), 2)], "example 2 has 1 inputs"),
        ([((), 3)], "need an input column"),
        ([(1, 2), (2, "3")], "example 2, column 'output': '3' mixes types"),
        ([(1, 2), (1, 3)], "example 2, column 'output': 3 contradicts example 1"),
        ([(1, float("nan"))], "not a finite number"),
        ([(10**5000, 1)], "64 bits"),
        ([([[1]], 1)], "nested"),
        ([({1}, 1)], "is not an integer, float"),
        ([(np.datetime64(1, "ns"), 1)], "is not an integer, float"),
        (np.zeros((1_000_001, 2)), "more than 1,000,000 rows"),
    ],
    ids=range(13),
)
def test_refusals(examples, message):
    with pytest.raises(InputError, match=message):
        from_python(examples)
