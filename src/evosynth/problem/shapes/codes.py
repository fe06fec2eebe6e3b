"""Common notations whose fields have limits that a few values do not show."""

import re
from collections.abc import Sequence
from random import Random

from evosynth.problem.shapes.calendar import Shape
from evosynth.problem.shapes.numbers import Numbers

_HEXADECIMAL = re.compile(r"(#|0x|)([0-9a-f]+|[0-9A-F]+)")
_AMOUNT = re.compile(r"([$€£]?)(\d{1,3}(?:,\d{3}){0,4})(\.\d{1,4}|)", re.ASCII)
_ADDRESS = re.compile(r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.(?!$)|$)){4}", re.ASCII)


def code_shape(texts: Sequence[str]) -> Shape | None:
    if all(map(_ADDRESS.fullmatch, texts)):
        return lambda random: ".".join(str(random.randrange(random.choice((10, 256, 256)))) for _ in range(4))
    return _amount(texts) or _hexadecimal(texts)


def _amount(texts: Sequence[str]) -> Shape | None:
    """With commas between the thousands."""
    found = [match for match in map(_AMOUNT.fullmatch, texts) if match]
    if len(found) < len(texts) or len({(match[1], len(match[3])) for match in found}) > 1 or "," not in "".join(texts):
        return None
    whole, places = Numbers([int(match[2].replace(",", "")) for match in found]), len(found[0][3]) - 1

    def draw(random: Random) -> str:
        fraction = f".{random.randrange(10**places):0{places}}" if places > 0 else ""
        return f"{found[0][1]}{whole(random):,}{fraction}"

    return draw


def _hexadecimal(texts: Sequence[str]) -> Shape | None:
    found = [match for match in map(_HEXADECIMAL.fullmatch, texts) if match]
    if len(found) < len(texts) or len({match[1] for match in found}) > 1:
        return None
    bodies, prefix = [match[2] for match in found], found[0][1]
    is_mixed = any(re.search(r"\d\D+\d", body) for body in bodies) and len("".join(bodies)) > 10
    if not (is_mixed or (prefix and not "".join(bodies).isdigit())):
        return None
    digits = "0123456789" + ("ABCDEF" if "".join(bodies).isupper() else "abcdef")
    return lambda random: prefix + "".join(random.choices(digits, k=len(random.choice(bodies))))
