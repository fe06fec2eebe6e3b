"""Whether the first row of a table of text holds the columns' names, or is an example."""

import re
from collections.abc import Sequence

from evosynth.problem.cells import is_scalar

_NAMING_WORDS = frozenset(
    "address after answer before camel case code col column date domain email expected ext extension file "  # noqa: SIM905
    "filename first full id in initials input key label last line mail name new noun number old original out output "
    "path phone phrase result sentence short snake source str string surname target text title url user username "
    "value verb word x y".split()
)
_LONGEST = 100
_SHARED = 3


def seems_example(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """It is written like the rows below, and either unlike any name, or with an output that is made from its inputs."""
    if _has_naming_words(first) or any(all(map(is_scalar, cells)) for cells in zip(*rows, strict=True)):
        return False
    looks = list(map(_look, first))
    if not all(any(look == _look(cells[column]) for cells in rows) for column, look in enumerate(looks)):
        return False
    has_marks = any(look - set("Aa _") for look in looks)
    return has_marks or (_is_derived(first) and 2 * sum(map(_is_derived, rows)) >= len(rows))


def positional_names(width: int, expected: Sequence[str]) -> list[str]:
    """For a table without a header."""
    if expected:
        return [*expected[:width], *(f"column {number + 1}" for number in range(len(expected), width))]
    return [*(f"input{number if width > 2 else ''}" for number in range(1, width)), "output"]


def _has_naming_words(first: Sequence[str]) -> bool:
    words = [re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower()) for cell in first]
    letters = [sorted("".join(each)) for each in words]
    is_rearranged = letters[-1] in letters[:-1] and not first[-1][-1:].isdigit()  # as in word,WORD
    is_plain = all(re.fullmatch(r"[\w ()#?-]*", cell) for cell in first)
    names_inputs = all(each and _NAMING_WORDS.issuperset(each) for each in words[:-1])
    is_named = is_plain and not is_rearranged and (names_inputs or not any(map(_NAMING_WORDS.isdisjoint, words)))
    return is_named or any(cell.lower().startswith("output") for cell in first[1:])


def _look(cell: str) -> frozenset[str]:
    return frozenset(
        "A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else c for c in cell.strip()[:_LONGEST]
    )


def _is_derived(cells: Sequence[str]) -> bool:
    """Whether the last has only the others' letters, or a stretch of them."""
    *inputs, output = (cell.lower()[:_LONGEST] for cell in cells)
    text = " ".join(inputs)
    stretches = (output[start : start + _SHARED] for start in range(len(output) - _SHARED + 1))
    return set(filter(str.isalnum, output)) <= set(text) or any(stretch in text for stretch in stretches)
