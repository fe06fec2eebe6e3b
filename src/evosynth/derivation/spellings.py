"""Strategies for text that spells something else: a number, a character's code, or a list."""

import re
import string
from collections import Counter
from collections.abc import Iterator

from evosynth.core.types import Type
from evosynth.derivation.goal import Goal
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Choice, Term, call, literal, walk

_MOST_BINARY_DIGITS, _MOST_HEXADECIMAL_DIGITS = 62, 15
_WHOLE = re.compile(r"-?[0-9]{1,18}")
_NUMBER = re.compile(r"-?(?:[0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3}){1,4})(?:\.([0-9]{1,12}))?")
_SEPARATOR = re.compile(r"[,;] | ?[-+|/] ?|[\W_]")


def numerals(task: Task) -> Iterator[Term]:
    goal = task.goal
    matches = list(map(_NUMBER.fullmatch, goal.known))
    if not all(matches):
        return
    places = {len(match[1] or "") for match in matches if match}
    is_grouped = any("," in text for text in goal.known)
    if places == {0}:
        if number := task.part(goal.changed(lambda text: int(text.replace(",", "")), Type.INT), 2, deeper=False):
            text = call("grouped_integer_text" if is_grouped else "integer_text", number)
            yield text
            yield call("zero_fill", text, literal(min(map(len, goal.known)), Type.INT))
    elif 0 not in places:
        values = goal.changed(lambda text: float(text.replace(",", "")), Type.FLOAT).values
        digits = literal(max(places), Type.INT)
        if number := task.part(Goal.of(Type.FLOAT, values, 0.5 * 10.0 ** -max(places), 1e-12), 3, deeper=False):
            yield call("grouped_fixed_text" if is_grouped else "fixed_text", number, digits)
            yield call("float_text", number)
            yield call("float_text", call("round_to", number, digits))


def other_bases(task: Task) -> Iterator[Term]:
    goal, digits = task.goal, set("".join(task.goal.known))
    longest = _MOST_BINARY_DIGITS if digits <= set("01") else _MOST_HEXADECIMAL_DIGITS
    if goal.variety < 4 or not all(0 < len(text) <= longest for text in goal.known):
        return
    is_hexadecimal = any(
        digits <= set(string.digits + letters) and digits & set(letters) for letters in ("abcdef", "ABCDEF")
    )
    if is_hexadecimal or digits == set("01"):
        base, name = (16, "hexadecimal_text") if is_hexadecimal else (2, "binary_text")
        if number := task.part(goal.changed(lambda text: int(text, base), Type.INT), 4, deeper=False):
            for text in (
                call(name, number),
                call("zero_fill", call(name, number), literal(min(map(len, goal.known)), Type.INT)),
            ):
                yield from (text, call("upper", text))


def character_codes(task: Task) -> Iterator[Term]:
    """Arithmetic on codes can reach any character, so only a plain sum, quotient or remainder is accepted."""
    with task.solver.effort.without_breeding():
        code = task.part(task.goal.changed(ord, Type.INT), 6, deeper=False) if task.goal.variety > 6 else None
    if code and not any(isinstance(part, Choice) for part in walk(code)):
        yield call("character", code)


def separated(task: Task) -> Iterator[Term]:
    """The items of a list, with the commonest separator between them."""
    goal = task.goal
    counts = Counter(mark for text in goal.known for mark in _SEPARATOR.findall(text))
    # Where the number of items never changes, they are fields, which are cut apart instead.
    counts = Counter({mark: n for mark, n in counts.items() if len({text.count(mark) for text in goal.known}) > 1})
    marks = sorted(
        (mark for mark, count in counts.items() if 4 * count > len(goal.known)),
        key=lambda mark: (mark != "\n", -counts[mark]),
    )
    for mark in marks[:2] if not goal.is_categorical else ():
        parts = goal.changed(lambda text: text.split(mark) if text else [], Type.STRS)  # noqa: B023 - used at once
        separator = literal(mark, Type.STR)
        if 4 * sum(each.count("") for each in parts.known) > sum(map(len, parts.known)):
            continue
        if all(_WHOLE.fullmatch(part) and str(int(part)) == part for each in parts.known for part in each):
            numbers = parts.changed(lambda each: list(map(int, each)), Type.INTS)
            if term := task.part(numbers, 2 + separator.cost, deeper=False):
                yield call("join_integers", term, separator)
        elif term := task.part(parts, 2 + separator.cost, deeper=False):
            yield call("join", term, separator)
