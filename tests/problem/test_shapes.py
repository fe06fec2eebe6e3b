"""Fresh inputs are valid by independent parsers, and varied."""

import datetime
import ipaddress
import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evosynth.core.types import Column, Signature, Type, is_value
from evosynth.problem.given import unlabelled
from evosynth.problem.readers import from_python
from evosynth.problem.shapes.rows import Rows


def drawn(inputs, count=400):
    shape, random = Rows(from_python([(each, 0) for each in inputs])), Random(1)
    return [row if len(row) > 1 else row[0] for row in (shape(random) for _ in range(count))]


def dated(form):
    return lambda text: datetime.datetime.strptime(text, form)


@pytest.mark.parametrize(
    ("texts", "parse"),
    [
        (["2021-03-04", "1999-12-31", "2005-06-15"], datetime.date.fromisoformat),
        (["04/03/2021", "11/12/1999"], lambda text: dated("%d/%m/%Y")(text) and dated("%m/%d/%Y")(text)),
        (["March 5, 2021", "July 17, 1999"], dated("%B %d, %Y")),
        (["5 Mar 2021", "17 Jul 1999"], dated("%d %b %Y")),
        (["2021-03-04T10:20:30Z", "1999-12-31T23:59:00Z"], datetime.datetime.fromisoformat),
        (["2021-03-04 9:20", "1999-12-31 23:59"], dated("%Y-%m-%d %H:%M")),
        (["192.168.0.1", "10.0.0.254"], ipaddress.ip_address),
        (["(555) 123-4567", "(212) 555-0199"], re.compile(r"\(\d{3}\) \d{3}-\d{4}").fullmatch),
        (["AB-0042", "XY-1311", "QR-0007"], re.compile(r"[A-Z]{2}-\d{4}").fullmatch),
        (["Ada Lovelace", "Alan Turing"], re.compile(r"[A-Z][a-z]* [A-Z][a-z]*").fullmatch),
        (["ada@math.org", "alan@park.uk"], re.compile(r"[a-z]+@[a-z]+\.[a-z]+").fullmatch),
        (["$1,234.50", "$12.00"], re.compile(r"\$\d{1,3}(,\d{3})*\.\d\d").fullmatch),
        (["#ff00aa", "#12ab9c"], re.compile(r"#[0-9a-f]{6}").fullmatch),
        (["1, 2, 3", "10, 5"], re.compile(r"(\d+(, \d+)*)?").fullmatch),
    ],
)
def test_text_keeps_its_notation(texts, parse):
    fresh = drawn(texts)
    assert all(map(parse, fresh))
    assert len(set(fresh)) > 150


def test_numbers_keep_sign_and_decimals_and_reach_round_ones():
    prices = drawn([19.99, 72.5, 41.03, 8.25], 5000)
    assert min(prices) >= 0 and max(prices) > 100 and all(round(price, 2) == price for price in prices)
    assert {49.99, 50.0, 50.01} <= set(prices)


def test_what_a_few_examples_share_by_chance_varies():
    assert len({name.index(" ") for name in drawn(["Grace Hopper", "Linus Pauling", "Marie Curie"])}) > 4
    lists = drawn([[1, 2, 9], [3, 5, 7], [0, 4, 20]])
    assert 0.7 < sum(each == sorted(each) for each in lists) / len(lists) < 1
    assert {0, 1, 3, 5} <= set(map(len, lists))


def test_relations_between_columns_hold():
    assert all(len(a) == len(b) for a, b in drawn([([1, 5], [2, 2]), ([7], [3]), ([4, 0, 2], [9, 1, 1])]))
    assert sum(0 <= at < len(xs) for xs, at in drawn([([5, 1], 1), ([7], 0), ([4, 0, 2, 8], 2)])) > 360
    assert sum(part in whole for whole, part in drawn([("banana", "nan"), ("cherry", "xy"), ("plum", "lu")])) > 200


def test_edges_straddle_a_threshold():
    def fee(amount):
        return amount * 0.02 + 3 * (amount > 617.43)

    shape = Rows(from_python([(amount, 0) for amount in (12.5, 480.99, 950.0)]))
    assert {(617.43,), (617.44,)} <= set(shape.edges(lambda rows: [fee(*row) for row in rows], 20, Random(1)))


SCALARS = {
    Type.INT: st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 12),
    Type.FLOAT: st.floats(allow_nan=False, allow_infinity=False),
    Type.BOOL: st.booleans(),
    Type.STR: st.text(max_size=12) | st.text("019aZ -:/.,T#@ß٣", max_size=12),
}
VALUES = SCALARS | {kind.sequence: st.lists(values, max_size=4) for kind, values in SCALARS.items()}


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.data(), st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3))
def test_any_examples_give_inputs_of_their_types(data, kinds):
    inputs = data.draw(st.lists(st.tuples(*(VALUES[kind] for kind in kinds)), min_size=1, max_size=5))
    signature = Signature(tuple(Column("x", kind) for kind in kinds), (Column("y", Type.INT),))
    shape, random = Rows(unlabelled(signature, inputs)), Random(1)
    rows = [shape(random) for _ in range(30)] + shape.edges(lambda rows: [row[0] for row in rows], 2, random)
    assert all(is_value(value, kind) for row in rows for value, kind in zip(row, kinds, strict=True))
