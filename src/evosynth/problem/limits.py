"""How large a table of examples may be."""

import itertools
from collections.abc import Iterable
from typing import TypeVar

from evosynth.core.errors import InputError

MOST_INPUTS = 64
MOST_OUTPUTS = 12
MOST_EXAMPLES = 1_000_000
MOST_INPUT_ROWS = 10_000_000
MOST_ITEMS = 100_000
"""Characters in a string, or items in a list."""
MOST_BYTES = 2**30
"""Of a file, once it is unpacked."""

_Row = TypeVar("_Row")


def limited(rows: Iterable[_Row], most: int, source: str) -> list[_Row]:
    """The rows, without reading far beyond the limit: there may be no end to them."""
    taken = list(itertools.islice(rows, most + 1))
    if len(taken) > most:
        raise InputError(f"{source}: more than {most:,} rows, which is the limit; use a part of them")
    return taken


def too_large(source: str) -> InputError:
    return InputError(f"{source} holds more than {MOST_BYTES >> 30} GiB, which is the limit; use a part of it")


def check_width(source: str, inputs: int, outputs: int) -> None:
    for side, count, most in (("input", inputs, MOST_INPUTS), ("output", outputs, MOST_OUTPUTS)):
        if count > most:
            raise InputError(f"{source}: {count} {side} columns, and the limit is {most}; join related ones in a list")
