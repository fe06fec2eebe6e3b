"""Every strategy, and when it is tried."""

from collections.abc import Sequence

from evosynth.core.types import Type
from evosynth.derivation import (
    arithmetic,
    bit_fields,
    concatenation,
    conditionals,
    evolved,
    loops,
    spellings,
    stretches,
    tables,
)
from evosynth.derivation.solver import Strategy

_NUMBERS = (Type.INT, Type.FLOAT)
_LISTS = (Type.INTS, Type.FLOATS, Type.BOOLS, Type.STRS)
_SEQUENCES = (Type.STR, *_LISTS)
STRATEGIES: list[tuple[Strategy, Sequence[Type], int]] = [
    (tables.ready_made, tuple(Type), 0),
    (arithmetic.sums, _NUMBERS, 0),
    (bit_fields.moved_bits, [Type.INT], 0),
    (arithmetic.roundings, [Type.INT], 0),
    (arithmetic.remainders, [Type.INT], 0),
    (concatenation.pieces, _SEQUENCES, 0),
    (spellings.numerals, [Type.STR], 0),
    (spellings.other_bases, [Type.STR], 0),
    (stretches.repeated, _SEQUENCES, 0),
    (tables.calendar_names, [Type.STR], 0),
    (spellings.character_codes, [Type.CHAR], 0),
    (concatenation.single_item, _SEQUENCES, 0),
    (conditionals.usual_answers, tuple(Type), 0),
    (concatenation.cuts, _SEQUENCES, 0),
    (loops.expanded, [Type.STR], 1),
    (spellings.separated, [Type.STR], 1),
    (stretches.sliced, _SEQUENCES, 1),
    (loops.mapped, _SEQUENCES, 1),
    (loops.filtered, _SEQUENCES, 1),
    (loops.summed, [Type.INT], 1),
    (loops.counted, _LISTS, 1),
    (arithmetic.factors, [Type.FLOAT], 1),
    (arithmetic.powers, [Type.FLOAT], 1),
    (tables.tables, (*_NUMBERS, Type.BOOL, Type.CHAR, Type.STR), 0),
    (conditionals.branches, tuple(Type), 0),
    (conditionals.halves, tuple(Type), 2),
    (evolved.evolved, (Type.INT, Type.BOOL, Type.STR, Type.INTS, Type.STRS), 0),
]
"""In the order that they are tried, each with its types of goal and the depth that it needs."""


def by_type() -> dict[Type, list[tuple[int, Strategy]]]:
    return {kind: [(depth, each) for each, kinds, depth in STRATEGIES if kind in kinds] for kind in Type}
