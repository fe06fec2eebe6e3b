"""Priors: how often each instruction is tried, and how much it adds to a program's size."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evosynth.core.types import Signature, Type, Value
from evosynth.register.calendar_names import CALENDAR_NAMES
from evosynth.register.variants import Form, Variant

_FORM_WEIGHTS = {Form.LIFT: 0.5, Form.KEEP: 0.5, Form.DROP: 0.3}
_FORM_COSTS = {Form.PLAIN: 0, Form.LIFT: 3, Form.KEEP: 5, Form.DROP: 6, Form.IF: 6, Form.WHILE: 16, Form.FOR: 14}
_SLIGHT = {"copy": 1, "to_float": 2, "size": 5, "item": 6, "split": 6, "words": 6, "read_integer": 7, "read_float": 7}
_SLIGHT |= {"integer_text": 5, "zero_fill": 8, "join_two": 7, "surround": 7, "integer_in_text": 10}
"""The cost of operations that vanish in the exported source, or are read at a glance."""
_TEXT_JOINT = 4


def variant_weights(signature: Signature, variants: Sequence[Variant]) -> NDArray[np.float64]:
    """Instructions on types that the examples lack are tried less often."""
    present = {column.type for column in (*signature.inputs, *signature.outputs)}
    floats = 1.0 if present & {Type.FLOAT, Type.FLOATS} else 0.03
    text = 1.0 if present & {Type.STR, Type.STRS} else 0.08
    lists = 1.0 if any(kind.element is not None for kind in present) else 0.3
    relevance = {
        Type.INT: 1.0,
        Type.FLOAT: floats,
        Type.BOOL: 1.0,
        Type.CHAR: text * 0.7,
        Type.STR: text,
        Type.INTS: lists if present & {Type.INT, Type.INTS} else 0.4,
        Type.FLOATS: floats * (1.0 if Type.FLOATS in present else 0.3),
        Type.BOOLS: lists * 0.5,
        Type.STRS: text * (1.0 if Type.STRS in present else 0.7),
    }
    weights = []
    for variant in variants:
        weight = variant.operation.weight * min(relevance[kind] for kind in variant.operands)
        weight *= _FORM_WEIGHTS.get(variant.form, 1.0) * (0.5 if variant.lifted and variant.lifted[0] else 1.0)
        if variant.item is Type.BOOL and variant.operation.name != "copy" and Type.BOOLS not in present:
            weight *= 0.2  # lists of truth values are mostly a means to filter and count
        weights.append(weight * (4 if variant.form is Form.FOR and variant.operation.name == "copy" else 1))
    return np.array(weights)


def instruction_cost(variant: Variant) -> int:
    """About 10 for a common operation and more for a rare one, so that the plainer of two programs is the smaller."""
    operation = variant.operation
    if operation.name == "concatenate" and variant.target is Type.STR:
        return _TEXT_JOINT
    rarity = round(2.5 * math.log2(max(1.0, 4 / operation.weight)))
    rarity += max(0, len(operation.spelling(variant.item)) - 20) // 3
    rarity += 4 * (len(variant.operands) == 3 and variant.operation.result is Type.STR)
    return _SLIGHT.get(operation.name, 8 + rarity) + oddness(variant) + _FORM_COSTS[variant.form]


def oddness(variant: Variant) -> int:
    """Ordering characters, or comparing and counting truth values, is seldom the plain way to say a thing."""
    name = variant.operation.name
    if variant.item is Type.CHAR and name in ("less", "at_most"):
        return 8
    if variant.item in (Type.CHAR, Type.STR) and name in ("lowest", "highest"):
        return 6
    return 4 * (variant.item is Type.BOOL and name not in ("index_of", "copy", "size"))


def constant_cost(value: Value) -> int:
    """Higher for a constant that is more likely to fit the examples by accident."""
    if isinstance(value, str):
        # One letter of a word fits by accident more often than the whole word does.
        return 7 if any(map(str.isalnum, value)) else 1 + min(len(value), 6)
    if isinstance(value, list):
        return 1 + (2 * len(value) if tuple(value) not in CALENDAR_NAMES else 6)
    more_digits = min(len(f"{abs(value):g}".strip("0.")[1:]), 4)
    return 1 + (value < 0) + (abs(value) > 1) + 2 * (abs(value) > 2) + 2 * more_digits
