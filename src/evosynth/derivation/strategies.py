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
    summaries,
    tables,
)
from evosynth.derivation.solver import Strategy
from evosynth.derivation.terms import LISTS, NUMBERS, SEQUENCES

STRATEGIES: list[tuple[Strategy, Sequence[Type], int]] = [
    (tables.ready_made, tuple(Type), 0),
    (arithmetic.sums, NUMBERS, 0),
    (bit_fields.moved_bits, [Type.INT], 0),
    (arithmetic.roundings, [Type.INT], 0),
    (arithmetic.remainders, [Type.INT], 0),
    (concatenation.pieces, SEQUENCES, 0),
    (spellings.numerals, [Type.STR], 0),
    (spellings.other_bases, [Type.STR], 0),
    (stretches.repeated, SEQUENCES, 0),
    (tables.calendar_names, [Type.STR], 0),
    (spellings.character_codes, [Type.CHAR], 0),
    (concatenation.single_item, SEQUENCES, 0),
    (conditionals.usual_answers, tuple(Type), 0),
    (concatenation.cuts, SEQUENCES, 0),
    (loops.expanded, [Type.STR], 1),
    (spellings.separated, [Type.STR], 1),
    (stretches.sliced, SEQUENCES, 1),
    (loops.mapped, SEQUENCES, 1),
    (loops.filtered, SEQUENCES, 1),
    (loops.summed, [Type.INT], 1),
    (summaries.summarised, (Type.BOOL, Type.INT), 2),
    (loops.counted, LISTS, 1),
    (arithmetic.factors, [Type.FLOAT], 1),
    (arithmetic.powers, [Type.FLOAT], 1),
    (tables.tables, (*NUMBERS, Type.BOOL, Type.CHAR, Type.STR), 0),
    (conditionals.branches, tuple(Type), 0),
    (conditionals.halves, tuple(Type), 2),
    (evolved.evolved, (Type.INT, Type.BOOL, Type.STR, Type.INTS, Type.STRS), 0),
]
"""In the order that they are tried, each with its types of goal and the depth that it needs."""


def by_type() -> dict[Type, list[tuple[int, Strategy]]]:
    return {kind: [(depth, each) for each, kinds, depth in STRATEGIES if kind in kinds] for kind in Type}
