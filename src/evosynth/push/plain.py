"""The helpers that the Python spellings of instructions call. Exports copy them, as they do those of `tree`."""

import math
import re
from fractions import Fraction
from typing import Any

from evosynth.push.tree import Item, Literal, float_text, item_text, tokens


def clamp(number: int) -> int:
    return max(-1_000_000_000_000, min(number, 1_000_000_000_000))


def clamp_float(number: float) -> float:
    return max(-1e12, min(number, 1e12)) if abs(number) >= 1e-10 else 0.0


def within(index: int, highest: int) -> int:
    return max(0, min(index, highest))


def truncate(number: float) -> int:
    if abs(number) < 9.223372036854775808e18:
        return int(number)
    return 9223372036854775807 if number > 0 else -9223372036854775807 - 1


def quotient(dividend: int, divisor: int) -> int:
    """Rounded toward zero."""
    return dividend // divisor + (dividend % divisor != 0 and (dividend < 0) != (divisor < 0))


def power(base: int, exponent: int) -> int:
    if base == 0 or (exponent < 0 and base != 1):
        return 0
    sign = -1 if base < 0 and exponent % 2 else 1
    return sign * int(min(abs(float(base)) ** float(min(exponent, 41 if -9999 < base < 9999 else 4)), 1e12))


def float_power(base: float, exponent: float) -> float:
    if base == 0 or exponent < -40:
        return 0.0
    huge = -1e12 if base < 0 and exponent % 2 != 0 else 1e12
    if exponent > 40 and abs(base) >= 2:
        return huge
    if base < 0 and exponent % 1 != 0:
        return 0.0
    return huge if exponent * math.log(abs(base)) > 99 else clamp_float(math.pow(base, exponent))


def log2(number: float) -> float:
    return math.log(number) / math.log(2.0) if number > 0 else -1e12 if number == 0 else 0.0


def log10(number: float) -> float:
    return math.log10(number) if number > 0 else -1e12 if number == 0 else 0.0


def is_integer(text: str) -> bool:
    return re.fullmatch(r"[-+]?0*[0-9]{1,19}", text) is not None and -(2**63) <= to_integer(text) < 2**63


def to_integer(text: str) -> int:
    return int(re.sub(r"^([-+]?)0+(?=[0-9])", r"\1", text))


def is_float(text: str) -> bool:
    return re.fullmatch(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?", text) is not None


def upper(text: str) -> str:
    """Only ASCII letters have a case."""
    return text.encode().upper().decode()


def lower(text: str) -> str:
    return text.encode().lower().decode()


def words(text: str) -> list[str]:
    return [word.decode() for word in text.encode().split()]


def file_text(inputs: list[Literal]) -> str:
    """The first of the inputs, if it is a string."""
    return inputs[0].value if inputs and inputs[0].stack == "string" else ""


def first_line(text: str) -> str:
    return text[: text.find("\n") + 1 or len(text)]


def replace_at(sequence: Any, index: int, piece: Any) -> Any:
    """`piece` is a sequence of one element. The index wraps round."""
    return sequence and sequence[: index % len(sequence)] + piece + sequence[index % len(sequence) + 1 :]


def rounded(number: float) -> float:
    """To ten places, with halves going up."""
    return math.floor(Fraction(number) * 10**10 + Fraction(1, 2)) / 10**10


def printed_text(item: Item) -> str:
    if isinstance(item, Literal) and item.stack == "float":
        return float_text(rounded(item.value))
    return item.value if isinstance(item, Literal) and item.stack in ("char", "string") else item_text(item)


def same_item(first: Item, second: Item) -> bool:
    return list(tokens(first)) == list(tokens(second))


def nearest_tag(tags: dict[int, Item], number: int) -> int:
    return min((tag for tag in tags if tag >= number), default=min(tags))


COMPILED_AS_WRITTEN = (clamp, clamp_float, within, truncate, power, float_power, log2, log10)


def own_result(function: Any, stack: str, *arguments: Any) -> Any:
    """What a researcher's own instruction pushes, held to Push's limits, or None if it does nothing."""
    try:
        return held_to(stack, function(*[list(each) if isinstance(each, list) else each for each in arguments]))
    except (ArithmeticError, LookupError, ValueError):
        return None


def held_to(stack: str, value: Any) -> Any:
    if value is None or value != value:
        return None
    if stack == "integer":
        return clamp(int(value))
    if stack == "float":
        return clamp_float(float(value))
    if stack == "boolean":
        return bool(value)
    if stack in ("char", "string"):
        fits = len(str.encode(value, "latin-1")) <= 5000 and (stack == "string" or len(value) == 1)
        return value if fits else None
    elements = [held_to(stack.removeprefix("vector_"), element) for element in value]
    return None if len(elements) > 5000 or None in elements else elements
