"""Push programs as plain Python values, and their text. Exports copy from here: use only the standard library."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

CHAR_NAMES = {" ": "space", "\n": "newline", "\t": "tab", "\r": "return", "\f": "formfeed", "\b": "backspace"}
STRING_ESCAPES = {'"': '"', "\\": "\\", "\n": "n", "\t": "t", "\r": "r", "\f": "f", "\b": "b"}


@dataclass(frozen=True, slots=True)
class Literal:
    """A value and the stack that it goes to. An empty vector has no type: its stack is "vector"."""

    stack: str
    value: Any


@dataclass(frozen=True, slots=True)
class Call:
    """An instruction. `in2` is `Call("in", 2)` and `tagged_7` is `Call("tagged_", 7)`."""

    name: str
    operand: int | None = None


Item: TypeAlias = Literal | Call | tuple["Item", ...]
"""What the exec stack holds. A tuple is a block."""


def literal(stack: str, value: Any) -> Literal:
    return Literal("vector" if value == [] else stack, value)


def tokens(item: Item) -> Iterator[Literal | Call | str]:
    """Atoms and parentheses from left to right. Blocks can nest deeper than Python can recurse."""
    pending: list[Item | str] = [item]
    while pending:
        top = pending.pop()
        if isinstance(top, tuple):
            pending += [")", *reversed(top), "("]
        else:
            yield top


def points(item: Item) -> int:
    return sum(token != ")" for token in tokens(item))


def nesting(item: Item) -> int:
    depth = deepest = 0
    for token in tokens(item):
        depth += (token == "(") - (token == ")")
        deepest = max(deepest, depth)
    return deepest


def float_text(number: float) -> str:
    """As Java writes it."""
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    mantissa, _, exponent = repr(abs(number)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    power = int(exponent or 0) + len(digits) - len(fraction) - 1
    return f"{'-' * (number < 0)}{digits[0]}.{digits[1:].rstrip('0') or '0'}E{power}"


def value_text(value: Any) -> str:
    """A number, boolean, string or vector in Clojure's notation."""
    if isinstance(value, list):
        return f"[{' '.join(map(value_text, value))}]"
    if isinstance(value, str):
        return '"' + "".join("\\" + STRING_ESCAPES[char] if char in STRING_ESCAPES else char for char in value) + '"'
    return float_text(value) if isinstance(value, float) else str(value).lower()


def item_text(item: Item) -> str:
    """As Clojush writes it."""
    pieces = ["("]
    for token in tokens(item):
        if pieces[-1] != "(" and token != ")":
            pieces.append(" ")
        if isinstance(token, Call):
            pieces.append(token.name if token.operand is None else f"{token.name}{token.operand}")
        elif isinstance(token, str):
            pieces.append(token)
        elif token.stack == "char":
            pieces.append("\\" + CHAR_NAMES.get(token.value, token.value))
        else:
            pieces.append(value_text(token.value))
    return "".join(pieces[1:])
