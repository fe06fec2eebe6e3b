"""Dates and times of day, in the spelling of the values."""

import datetime
import re
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

from evosynth.problem.shapes.numbers import Numbers

Shape: TypeAlias = Callable[[Random], str]

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_DATES = (
    (re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", re.ASCII), ("ymd",)),
    (re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", re.ASCII), ("dmy", "mdy")),
    (re.compile(r"((?:19|20)\d\d)()(\d\d)(\d\d)", re.ASCII), ("ymd",)),
    (re.compile(r"(\d{4})([-/])(\d\d)", re.ASCII), ("ym",)),
    (re.compile(r"(\d\d?)([-/])(\d{4})", re.ASCII), ("my",)),
)
_WORDED = (
    (re.compile(r"(?P<d>\d\d?)(?P<mark>[ -])(?P<m>\w+)(?P=mark)(?P<y>[12]\d{3})", re.ASCII), "{d}{mark}{m}{mark}{y}"),
    (re.compile(r"(?P<m>\w+) (?P<d>\d\d?)(?P<mark>,? )(?P<y>[12]\d{3})", re.ASCII), "{m} {d}{mark}{y}"),
)
_TIME = re.compile(r"(\d\d?)(:[0-5]\d){1,2}", re.ASCII)


def calendar_shape(texts: Sequence[str]) -> Shape | None:
    return _date(texts) or _time(texts) or _moment(texts) or _worded_date(texts) or _name(texts)


def _moment(texts: Sequence[str]) -> Shape | None:
    """As ISO 8601 writes one."""
    dates, _, times = zip(*(text.partition("T") for text in texts), strict=True)
    zone = "Z" * all(time.endswith("Z") for time in times)
    date, time = _date(dates), _time([time.removesuffix(zone) for time in times])
    return (lambda random: f"{date(random)}T{time(random)}{zone}") if date and time else None


def _worded_date(texts: Sequence[str]) -> Shape | None:
    for pattern, template in _WORDED:
        found = [match for match in map(pattern.fullmatch, texts) if match]
        months = _names([match["m"] for match in found]) if len(found) == len(texts) else None
        if months and len(months) == 12:
            return _worded_like(found, months, template)
    return None


def _worded_like(found: Sequence[re.Match[str]], months: Sequence[str], template: str) -> Shape:
    numeric = _dates_like([(match["y"], "01", "01") for match in found], " ", ["ymd"])
    width = min(len(match["d"]) for match in found)

    def draw(random: Random) -> str:
        year, month, day = map(int, numeric(random).split())
        return template.format(y=year, m=months[month - 1], d=f"{day:0{width}}", mark=found[0]["mark"])

    return draw


def _date(texts: Sequence[str]) -> Shape | None:
    for pattern, orders in _DATES:
        found = [match.groups() for match in map(pattern.fullmatch, texts) if match]
        if len(found) == len(texts) and len({groups[1] for groups in found}) == 1:
            fields = [(groups[0], *groups[2:]) for groups in found]
            if fitting := [order for order in orders if all(_is_date(each, order) for each in fields)]:
                return _dates_like(fields, found[0][1], fitting)
    return None


def _is_date(fields: Sequence[str], order: str) -> bool:
    named = dict(zip(order, map(int, fields), strict=True))
    try:
        return datetime.date(named["y"], named["m"], named.get("d", 1)).year >= 1000
    except ValueError:
        return False


def _dates_like(fields: Sequence[Sequence[str]], mark: str, orders: Sequence[str]) -> Shape:
    """Where the values do not tell the day from the month, each date is valid either way."""
    order, width = orders[0], min(2, *(len(field) for each in fields for field in each))
    years = Numbers([int(each[order.index("y")]) for each in fields])

    def draw(random: Random) -> str:
        while True:
            day = random.randint(1, 31) if random.random() < 0.8 else random.choice((1, 28, 29, 30, 31))
            named = {"y": years(random), "m": random.randint(1, 12), "d": day}
            drawn = [f"{named[letter]:0{width}}" for letter in order]
            if all(_is_date(drawn, each) for each in orders):
                return mark.join(drawn)

    return draw


def _time(texts: Sequence[str]) -> Shape | None:
    if not all(map(_TIME.fullmatch, texts)) or len({text.count(":") for text in texts}) > 1:
        return None
    firsts = [text.partition(":")[0] for text in texts]
    most = next(limit for limit in (23, 59, 99) if max(map(int, firsts)) <= limit)
    width, further = 1 + any(len(first) == 2 and first[0] == "0" for first in firsts), texts[0].count(":")
    width = 2 if min(map(len, firsts)) == 2 else width

    def draw(random: Random) -> str:
        rest = (random.randint(0, 59) if random.random() < 0.8 else random.choice((0, 30, 59)) for _ in range(further))
        return f"{random.randint(0, most):0{width}}" + "".join(f":{number:02}" for number in rest)

    return draw


def _name(texts: Sequence[str]) -> Shape | None:
    names = _names(texts)
    return (lambda random: random.choice(names)) if names else None


def _names(texts: Sequence[str]) -> list[str] | None:
    spellings = (
        [case(name[:length]) for name in names]
        for names in (_MONTHS, _DAYS)
        for length in (None, 3)
        for case in (str.title, str.lower, str.upper)
    )
    return next((names for names in spellings if set(texts) <= set(names)), None)
