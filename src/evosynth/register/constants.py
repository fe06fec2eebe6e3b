"""Constants worth trying, read off the examples."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from evosynth.core.types import Type, Value
from evosynth.primitives.operation import Role
from evosynth.problem.examples import Example, Examples
from evosynth.register.calendar_names import CALENDAR_NAMES
from evosynth.register.language import Candidate
from evosynth.register.program import Constant

_SAMPLE = 300
_LONGEST = 200
"""Text and lists are looked at up to this length."""
_LONGEST_CONSTANT = 80
"""A longer one is likely to be a table of the answers, which a program would only cut to size."""
_MOST = {Type.INT: 320, Type.FLOAT: 160, Type.CHAR: 100, Type.STR: 200}
_MOST_OTHERWISE = 16
_MAX_DECIMALS = 6
_MAX_CLASSES, _MAX_STEPS = 12, 4
_MARKS = re.compile(r"[\W_]{2,}")

_SMALL = {
    0: 20.0,
    1: 26.0,
    2: 16.0,
    -1: 14.0,
    3: 7.0,
    -2: 4.0,
    4: 3.5,
    5: 2.5,
    -3: 1.5,
    6: 1.5,
    -4: 0.7,
    7: 1.0,
    8: 1.0,
}
_USUAL: dict[Type, dict[Value, float]] = {
    Type.INT: {**dict.fromkeys(range(-10, 101), 0.08), **dict.fromkeys(range(4, 10), 1.5)}
    | dict.fromkeys((15, 16, 20, 24, 25, 32, 50, 64, 128, 256, 360, 365, 1024, 3600), 0.4)
    | {0: 16, 1: 20, 2: 13, -1: 4, 3: 5, 5: 2.5, 10: 4, 12: 0.8, 60: 1.5, 100: 1.5, 255: 0.8, 1000: 0.6},
    Type.FLOAT: {float(n): 0.6 for n in range(3, 10)}
    | {0.0: 8, 1.0: 14, 2.0: 9, 0.5: 3, -1.0: 1, 10.0: 2, 100.0: 5, 1000.0: 1, 60.0: 0.5, 0.1: 1, 0.01: 1, math.pi: 1},
    Type.BOOL: {False: 1, True: 1},
    Type.CHAR: {" ": 2, "0": 1},
    Type.STR: {"": 10, " ": 4, "aeiou": 0.6, "0123456789": 0.3, "0": 0.3},
}


class _Pool:
    def __init__(self) -> None:
        self.weights: dict[Type, dict[Value, Counter[Role]]] = defaultdict(lambda: defaultdict(Counter))

    def offer(self, kind: Type, value: Value, weight: float, *roles: Role) -> None:
        if kind in (Type.INT, Type.FLOAT) and not abs(value) < 2**62:
            return
        if isinstance(value, str | list | tuple) and len(value) > _LONGEST_CONSTANT:
            return
        for role in roles or (Role.VALUE,):
            self.weights[kind][tuple(value) if isinstance(value, list) else value][role] += weight  # type: ignore[assignment]

    def share(self, kind: Type, counts: Counter[Value], total: float, *roles: Role, least: int = 1) -> None:
        """Divide a weight among the commonest values, by their counts."""
        common = [(value, count) for value, count in counts.most_common(40) if count >= least]
        whole = sum(count for _, count in common)
        for value, count in common:
            self.offer(kind, value, total * count / whole, *roles)

    def candidates(self) -> Iterator[Candidate]:
        """In order of value, so that a constant's neighbours are near it."""
        for kind in Type:
            weights = self.weights[kind]
            best = sorted(weights, key=lambda value: (-max(weights[value].values()), value))
            for value in sorted(best[: _MOST.get(kind, _MOST_OTHERWISE)]):
                roles = {role: float(weights[value][role]) for role in (Role.VALUE, Role.SMALL, Role.PATTERN)}
                yield Candidate(Constant(kind, list(value) if isinstance(value, tuple) else value), roles)


def infer_constants(examples: Examples) -> list[Candidate]:
    rows = examples.rows[:: -(-len(examples) // _SAMPLE)]
    pool = _Pool()
    for kind, usual in _USUAL.items():
        for value, weight in usual.items():
            pool.offer(kind, value, weight, Role.VALUE, Role.PATTERN)
            pool.offer(kind, value, _SMALL.get(value, weight / 4), Role.SMALL)
    for kind in (Type.INTS, Type.FLOATS, Type.BOOLS, Type.STRS):
        pool.offer(kind, [], 1)
    given = [
        (column.type, [row.inputs[index] for row in rows]) for index, column in enumerate(examples.signature.inputs)
    ]
    for kind, values in given:
        _offer_from_input(pool, kind, values, 1 / len(given))
    for index, column in enumerate(examples.signature.outputs):
        wanted = [row.outputs[index] for row in rows]
        _offer_from_output(pool, column.type, wanted, rows)
        for kind, values in given:
            _offer_from_relation(pool, kind, values, column.type, wanted, 1 / len(given))
    texts = (text for row in rows for text in _leaves((*row.inputs, *row.outputs)) if isinstance(text, str))
    words = set(re.findall("[A-Za-z]+", " ".join(texts)))
    for names in CALENDAR_NAMES:
        if len(words.intersection(names)) > 2:
            pool.offer(Type.STRS, names, 20)
    return list(pool.candidates())


def infer_decimals(examples: Examples) -> dict[int, int]:
    """The float outputs that look rounded, each with its number of decimal places."""
    found = {}
    for index, column in enumerate(examples.signature.outputs):
        if column.type in (Type.FLOAT, Type.FLOATS):
            numbers = list(_leaves(row.outputs[index] for row in examples.rows))
            for places in range(_MAX_DECIMALS + 1):
                if all(abs(number) < 10 ** (13 - places) and round(number, places) == number for number in numbers):
                    found[index] = places
                    break
    return found


def _leaves(values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        yield from (
            value[:_LONGEST] if isinstance(value, list) else [value[:_LONGEST] if isinstance(value, str) else value]
        )


def _leaf_type(kind: Type) -> Type:
    return kind if kind <= Type.STR or kind.element is None else kind.element


def _by_row(groups: Iterable[Iterable[Value]]) -> Counter[Value]:
    """In how many of the groups each value is."""
    return Counter(value for group in groups for value in dict.fromkeys(group))


def _offer_text(pool: _Pool, counts: Counter[str], weight: float, least: int = 1) -> None:
    pool.share(Type.STR, counts, weight, Role.VALUE, Role.PATTERN, least=least)
    single = Counter({text: count for text, count in counts.items() if len(text) == 1})
    pool.share(Type.CHAR, single, weight, least=least)


def _offer_from_input(pool: _Pool, kind: Type, values: Sequence[Value], share: float) -> None:
    if _leaf_type(kind) is Type.STR:
        texts = ["\0".join(_leaves([value]))[:_LONGEST] for value in values]
        letters = _by_row(text.replace("\0", "") for text in texts)
        marks = Counter({c: count**2 for c, count in letters.items() if not c.isalnum()})
        _offer_text(pool, marks, 25 * share)
        _offer_text(pool, letters, (25 if len(letters) <= _MAX_CLASSES else 2) * share)
        tokens = _by_row(re.findall(r"[^\W\d_]{2,}|[^\w\0]{2,}", text) for text in texts)
        _offer_text(pool, tokens, 4 * share, least=max(2, len(values) // 10))
        if kind is Type.STR and len(categories := Counter(values)) <= min(_MAX_CLASSES, len(values) // 2):
            _offer_text(pool, categories, 30)
    elif _leaf_type(kind) in (Type.INT, Type.FLOAT):
        pool.share(_leaf_type(kind), _by_row(_leaves([value]) for value in values), 4 * share, least=2)


def _offer_from_output(pool: _Pool, kind: Type, wanted: Sequence[Value], rows: Sequence[Example]) -> None:
    leaf = _leaf_type(kind)
    whole = Counter(tuple(value) if isinstance(value, list) else value for value in wanted)
    repeated = sum(count for count in whole.values() if count > 1) / len(wanted)
    flattened = Counter({value: 1 + int(math.sqrt(count)) for value, count in whole.items() if count > 1})
    pool.share(kind, flattened, (40 if kind is Type.STR else 10) * repeated)
    for row, value in zip(rows, wanted, strict=True):
        if not any(row.inputs):  # the answer for nothing at all is often a case of its own
            pool.offer(kind, value, 5)
    if kind.element is not None:
        for end in _shared_ends([value[:_LONGEST] for value in wanted], [value[-_LONGEST:] for value in wanted]):
            pool.offer(kind, end, 20, Role.VALUE, Role.PATTERN)
    if leaf is Type.STR:
        sources = ["\0".join(map(str, _leaves(row.inputs))) for row in rows]
        texts = [list(_leaves([value])) for value in wanted]
        novel = _by_row(
            (piece for text in group for piece in _novel_pieces(text, source))
            for group, source in zip(texts, sources, strict=True)
        )
        _offer_text(pool, novel, 30, least=max(2, len(rows) // 30) if len(rows) > 3 else 1)
        marks = _by_row(
            (m for text in group for m in re.findall(r"[\W_]", text) + _MARKS.findall(text)) for group in texts
        )
        _offer_text(pool, Counter({c: count**2 for c, count in marks.items()}), 12)
        removed = _by_row(_novel_pieces(source, "\0".join(group)) for group, source in zip(texts, sources, strict=True))
        _offer_text(pool, removed, 8, least=2)
    elif kind in (Type.INTS, Type.FLOATS):
        added = _by_row(
            (number for number in value[:_LONGEST] if number not in known)
            for value, known in zip(wanted, (set(_leaves(row.inputs)) for row in rows), strict=True)
        )
        pool.share(leaf, added, 25, least=max(2, len(rows) // 4))


def _shared_ends(heads: Sequence[Value], tails: Sequence[Value]) -> Iterator[Value]:
    """The start and the end that all values share, and those that most of them share."""
    for values, step in ((heads, 1), (tails, -1)):
        ordered = sorted({tuple(value[::step]) for value in values})
        reach = len(ordered) // 2
        majority = max((_shared_start(a, b) for a, b in zip(ordered, ordered[reach:], strict=False)), key=len)
        for end in dict.fromkeys((_shared_start(ordered[0], ordered[-1]), majority)):
            if end and len(ordered) > 1:
                yield "".join(end[::step]) if isinstance(values[0], str) else list(end[::step])


def _shared_start(a: tuple[Value, ...], b: tuple[Value, ...]) -> tuple[Value, ...]:
    return tuple(item for item, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))


def _novel_pieces(text: str, source: str) -> Iterator[str]:
    """Stretches of `text` that are not copied from `source`: whole, and as words and marks."""
    known = source[: 4 * _LONGEST].casefold()
    tokens = re.findall(r"[^\W\d_]+|\d+|.", text[:_LONGEST], re.DOTALL)

    def is_copied(token: str) -> bool:
        return token == "\0" or (token.isalnum() and token.casefold() in known)

    for copied, run in itertools.groupby(tokens, is_copied):
        if not copied:
            parts = list(run)
            yield "".join(parts)
            yield from filter(None, re.split(r"\d+", "".join(parts)))
            yield from (part for part in parts if part.casefold() not in known and not part.isdigit())


def _offer_from_relation(
    pool: _Pool, kind: Type, values: Sequence[Value], wanted_kind: Type, wanted: Sequence[Value], share: float
) -> None:
    """Lines through neighbouring examples, and the places where an output changes class."""
    numeric = (Type.INT, Type.FLOAT)
    if kind.element in numeric and wanted_kind.element in numeric:
        pairs = [
            pair
            for a, b in zip(values, wanted, strict=True)
            if len(a) == len(b)
            for pair in zip(a[:8], b, strict=False)
        ]
        _offer_lines(pool, sorted(set(pairs))[:_SAMPLE], share)
    if kind is Type.BOOL:
        return
    measured = values if kind in numeric else [len(value) for value in values]
    if wanted_kind in numeric:
        _offer_lines(pool, sorted(set(zip(measured, wanted, strict=True))), share)
    labels = [repr(value) for value in wanted]
    ordered = sorted(zip(measured, labels, strict=True))
    for label, count in Counter(labels).most_common(_MAX_CLASSES):
        changes = itertools.pairwise((place, own == label) for place, own in ordered)
        steps = [(low, high) for (low, before), (high, after) in changes if before != after]
        if count > 1 and len(steps) <= _MAX_STEPS:
            for low, high in steps:
                for edge in dict.fromkeys((low, high, *_roundest(low, high))):
                    weight = 15 * share * count / len(labels) / len(steps)
                    pool.offer(Type.FLOAT if kind is Type.FLOAT else Type.INT, edge, weight + share)


def _offer_lines(pool: _Pool, points: Sequence[tuple[float, float]], share: float) -> None:
    found: Counter[float] = Counter()
    for (x, y), (next_x, next_y) in itertools.pairwise(points):
        slope = (next_y - y) / (next_x - x) if next_x != x else 0.0
        numbers = [slope, y - slope * x, y - x, y / x if x else 0.0, x / y if y else 0.0]
        found.update(dict.fromkeys((float(f"{abs(n):.{digits}g}") for n in numbers for digits in (3, 9) if n), 1))
    least = max(2, len(points) // 10)
    pool.share(Type.FLOAT, found, 30 * share, least=least)
    whole = Counter({int(number): count for number, count in found.items() if number.is_integer()})
    pool.share(Type.INT, whole, 12 * share, least=least)


def _roundest(low: Value, high: Value) -> list[Value]:
    """Up to three of the numbers between two that have the fewest digits."""
    for places in range(-18, 9):
        rounded = (round(near, places) for near in (low, type(low)(low / 2 + high / 2), high))
        if found := [number for number in rounded if low <= number <= high]:
            return found
    return []
