"""A table of what the running Python says about each character that a program can meet."""

import functools
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import pointer_at
from evosynth.core.kernel import inlined
from evosynth.primitives.heap import CHARACTERS, Heap

CREATABLE = 0x500
"""`chr` makes characters below this (Latin, Greek and Cyrillic). All others come from the examples."""

PROPERTIES, UPPER_FORM, LOWER_FORM, TITLE_FORM = range(4)
CODE_BITS = 21
"""A form holds up to three characters, the first in its lowest bits."""

KNOWN, ALPHA, DIGIT, ALNUM, SPACE, UPPER, LOWER, CASED, CASE_IGNORABLE, DECIMAL = (1 << bit for bit in range(10))
VALUE_SHIFT = 10


@inlined
def look_up(heap: Heap, character: int, column: int) -> int:
    return pointer_at(heap[CHARACTERS], np.int64)[4 * character + column]


def character_table(characters: Iterable[str]) -> NDArray[np.int64]:
    """The process's one table, with rows for these characters and all that they can become."""
    table = _table()
    _learn(table, characters)
    return table


@functools.cache
def _table() -> NDArray[np.int64]:
    table = np.zeros((0x110000, 4), np.int64)  # pages that are never touched take no memory
    _learn(table, map(chr, range(CREATABLE)))
    return table


def _learn(table: NDArray[np.int64], characters: Iterable[str]) -> None:
    rows: dict[int, list[int]] = {}
    waiting = set(characters)
    while waiting:
        character = waiting.pop()
        if ord(character) not in rows and not table[ord(character), PROPERTIES]:
            forms = (character.upper(), character.lower(), character.title())
            packed = (sum(ord(c) << CODE_BITS * place for place, c in enumerate(form)) for form in forms)
            rows[ord(character)] = [_properties(character), *packed]
            waiting.update(*forms)
    if rows:
        table[list(rows)] = list(rows.values())


def _properties(c: str) -> int:
    # Python shows which characters are case-ignorable only through its rule for a final sigma.
    ignorable = f"A{c}Σ".lower().endswith("ς") and not f"{c}Σ".lower().endswith("ς")
    return (
        KNOWN
        | ALPHA * c.isalpha()
        | DIGIT * c.isdigit()
        | ALNUM * c.isalnum()
        | SPACE * c.isspace()
        | UPPER * c.isupper()
        | LOWER * c.islower()
        | CASED * (c.istitle() or c.islower())
        | CASE_IGNORABLE * ignorable
        | DECIMAL * c.isdecimal()
        | unicodedata.decimal(c, 0) << VALUE_SHIFT
    )
