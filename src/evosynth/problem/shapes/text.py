"""The shapes of text: fields between fixed marks, repeated items, numerals and words."""

import itertools
import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from evosynth.problem.shapes.calendar import Shape, calendar_shape
from evosynth.problem.shapes.codes import code_shape
from evosynth.problem.shapes.numbers import Lengths, Numbers

_RUN = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_OUTERMOST_FIRST = "\n\t;|@ ,=/\\:_-."
_CONVINCING = 12
"""What this many values have in common is taken to be meant."""
_LONGEST_NUMBER = 6
"""More digits than this are a code."""
_MOST_FIELDS = 40
_DEEPEST = 8


def text_shape(texts: Sequence[str], is_whole: bool = True, depth: int = 0) -> Shape:
    """`is_whole` is false for a part of longer texts."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) == 1 and (len(texts) >= _CONVINCING or not any(map(str.isalnum, texts[0]))):
        return lambda _: distinct[0]
    if "" in distinct:
        rest, share = text_shape(list(filter(None, texts)), is_whole, depth), texts.count("") / len(texts)
        return lambda random: "" if random.random() < share else rest(random)
    if shape := calendar_shape(texts) or code_shape(texts):
        return shape
    shape = _structure(texts, is_whole, depth + 1) if depth < _DEEPEST else _refilled(texts)
    is_category = (
        len(distinct) <= 0.7 * len(texts) and len(distinct) <= 12 and not (texts[0].isdigit() and len(distinct) > 1)
    )
    reused = 0.9 if is_category else 0.05
    return lambda random: random.choice(texts) if random.random() < reused else shape(random)


def _structure(texts: Sequence[str], is_whole: bool, depth: int) -> Shape:
    marks = sorted({c for text in texts for c in text if not c.isalnum()}, key=_precedence)
    templates = {re.sub(r"[0-9]", "0", re.sub(r"[^\W\d_]", "a", text)) for text in texts}
    if len(texts) > 1 and len(templates) == 1 and 2 < len(re.findall("[0-9]+", texts[0])) < _MOST_FIELDS:
        columns = zip(*map(_RUN.findall, texts), strict=True)
        return _joined([_fixed_field(column, depth) for column in columns], "")
    for start, cut in ((True, slice(1, None)), (False, slice(-1))):
        ends = {text[0 if start else -1] for text in texts}
        if len(texts) > 1 and len(ends) == 1 and not (end := ends.pop()).isalnum():
            parts = [text_shape([end]), text_shape([text[cut] for text in texts], False, depth)]
            return _joined(parts if start else parts[::-1], "")
    for mark in marks:
        if mark == " " and any(all(text.count(" ") == text.count(f"{c} ") for text in texts) for c in ",;"):
            continue
        counts = [text.count(mark) for text in texts]
        if len(set(counts)) == 1 and counts[0] < _MOST_FIELDS:
            return _fields([text.split(mark) for text in texts], mark, depth)
        if mark in _OUTERMOST_FIRST and 2 * counts.count(0) <= len(texts) and (max(counts) > 1 or mark == " "):
            return _repeated(texts, mark, is_whole, depth)
    runs = [_RUN.findall(text) for text in texts]
    if len({tuple(map(_kind, each)) for each in runs}) > 1 or len(runs[0]) > _MOST_FIELDS:
        return _refilled(texts)
    return _fields(runs, "", depth) if len(runs[0]) > 1 else _run(texts)


def _precedence(mark: str) -> tuple[int, str]:
    return _OUTERMOST_FIRST.index(mark) if mark in _OUTERMOST_FIRST else len(_OUTERMOST_FIRST), mark


def _kind(run: str) -> str:
    return "0" if run[0] in string.digits else "a" if run[0].isalpha() else run[0]


def _fields(rows: Sequence[Sequence[str]], mark: str, depth: int) -> Shape:
    columns = list(zip(*rows, strict=True))
    shapes = [text_shape(column, False, depth) for column in columns]
    if mark in (".", ",") and len(columns) == 2:  # perhaps a fraction
        shapes[1] = _fixed_field(columns[1], depth)
    return _joined(shapes, mark)


def _fixed_field(texts: Sequence[str], depth: int) -> Shape:
    is_numeral = len(set(texts)) > 1 and all(map(_is_numeral, texts))
    return _numeral(texts, is_fixed=True) if is_numeral else text_shape(texts, False, depth)


def _joined(shapes: Sequence[Shape], mark: str) -> Shape:
    return lambda random: mark.join([shape(random) for shape in shapes])


def _repeated(texts: Sequence[str], mark: str, is_whole: bool, depth: int) -> Shape:
    """The first and last items are often special, as in a sentence, so they are mostly drawn like their own kind."""
    if all(text.count(mark) == text.count(f"{mark} ") for text in texts):
        mark += " "
    rows = [text.split(mark) for text in texts]
    count = Lengths(list(map(len, rows)), 0 if is_whole else 1)
    inner = [item for row in rows for item in row[1:-1]] or [item for row in rows for item in row]
    ends = [row[0] for row in rows], [row[-1] for row in rows]
    first, last, middle = (text_shape(items, False, depth) for items in (*ends, inner))
    is_capitalised = all(item[:1].isupper() for item in ends[0])
    is_closed = all(item and not item[-1].isalnum() for item in ends[1])

    def draw(random: Random) -> str:
        items = [middle(random) for _ in range(count(random))]
        if items and (is_capitalised or random.random() < 0.6):
            items[0] = first(random)
        if items and (is_closed or (len(items) > 1 and random.random() < 0.6)):
            items[-1] = last(random)
        if len(items) > 2 and random.random() < 0.15:
            items[random.randrange(1, len(items) - 1)] = random.choice(items)
        return mark.join(items)

    return draw


def _refilled(texts: Sequence[str]) -> Shape:
    """The runs of one text, or the start of one and the end of another, with new letters and digits."""
    rows = [_RUN.findall(text) for text in texts]
    pools = defaultdict(list)
    for run in itertools.chain.from_iterable(rows):
        pools[_kind(run)].append(run)
    shapes = {kind: _run(pool) for kind, pool in pools.items()}
    is_free = len({tuple(map(_kind, row)) for row in rows}) > len(rows) / 2 and max(map(len, rows)) > 3

    def draw(random: Random) -> str:
        runs = random.choice(rows)
        if is_free and random.random() < 0.6:
            other = random.choice(rows)
            runs = runs[: random.randint(0, len(runs))] + other[random.randint(0, len(other)) :] or runs
        return "".join([shapes[_kind(run)](random) for run in runs])

    return draw


def _is_numeral(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _run(runs: Sequence[str]) -> Shape:
    if _is_numeral(runs[0]):
        return _numeral(runs)
    return _word(runs) if runs[0][0].isalpha() else lambda random: random.choice(runs)


def _numeral(runs: Sequence[str], is_fixed: bool = False) -> Shape:
    widths, is_padded = list(map(len, runs)), any(len(run) > 1 and run[0] == "0" for run in runs)
    is_fixed = len(set(widths)) == 1 and (is_fixed or is_padded or widths[0] > 3)
    digits = "01" if sum(widths) >= 10 and set("".join(runs)) == {"0", "1"} else string.digits
    if max(widths) <= _LONGEST_NUMBER and len(digits) > 2 and (is_fixed or not is_padded):
        numbers, width = Numbers(list(map(int, runs))), widths[0] if is_fixed else 1
        most = 10**width - 1 if is_fixed else numbers.high

        def draw(random: Random) -> str:
            number = numbers(random)
            is_anywhere = number > most or (is_padded and width > 2 and random.random() < 0.1)
            return f"{random.randint(0, most) if is_anywhere else number:0{width}}"

        return draw
    lengths, starts = Lengths(widths, 1), digits if is_padded else digits[1:]
    return lambda random: "".join(
        [random.choice(starts), *random.choices(digits, k=(widths[0] if is_fixed else lengths(random)) - 1)]
    )


def _word(words: Sequence[str]) -> Shape:
    lengths, letters = Lengths(list(map(len, words)), 1), "".join(words)
    counts = Counter(letters.lower())
    is_closed = len(letters) >= 16 and len(counts) <= 6 and len(set(words)) > len(words) / 2  # such as DNA
    alphabet = "".join(counts.elements()) + ("" if is_closed else string.ascii_lowercase * (1 + len(letters) // 80))
    is_code = len(set(map(len, words))) == 1 and len(words) > 1 and (letters.isupper() or len(words[0]) == 1)

    def draw(random: Random) -> str:
        model, kind = random.choice(words), random.random()
        if kind < 0.3 and not is_code:
            return model
        if kind < 0.5 and not is_code:
            other = random.choice(words)
            return _cased_like(model, model[: random.randint(1, len(model))] + other[random.randint(1, len(other)) :])
        return _cased_like(model, "".join(random.choices(alphabet, k=len(model) if is_code else lengths(random))))

    return draw


def _cased_like(model: str, word: str) -> str:
    if model.istitle() and len(model) > 1:
        return word.capitalize()
    pairs = zip(word, itertools.cycle(model))
    return "".join([letter.upper() if like.isupper() else letter.lower() for letter, like in pairs])
