"""The methods of `str` that search, split, join, trim and pad."""

from evosynth.core.intrinsics import advance
from evosynth.core.kernel import inlined, inner
from evosynth.core.words import MAX_LENGTH, handle, items, length, view
from evosynth.primitives.characters import has
from evosynth.primitives.heap import Heap, allocate, limit, require, spend
from evosynth.primitives.operation import Bool, Char, Int, Pattern, Small, Str, Strs, SubjectStr, operation
from evosynth.primitives.runs import find, same
from evosynth.primitives.sequences import joined, sliced
from evosynth.primitives.unicode import SPACE

_LEFT, _RIGHT = 1, 2
_WHITESPACE = -1
_PLUS, _MINUS, _ZERO = b"+-0"


@inlined
def _lies_at(s: int, part: int, position: int) -> bool:
    return 0 <= position <= length(s) - length(part) and same(advance(items(s), position), items(part), length(part))


@inner
def _search(heap: Heap, s: int, part: int, start: int) -> int:
    spend(heap, max(0, length(s) - length(part) - start + 1) * (length(part) >> 4))  # the worst case, if long
    position = find(items(s), length(s), items(part), length(part), start)
    spend(heap, max(0, (length(s) if position < 0 else position) - start) >> 1)
    return position


@inner
def _search_back(heap: Heap, s: int, part: int) -> int:
    position = length(s) - length(part)
    while position >= 0 and not _lies_at(s, part, position):
        spend(heap, 1 + (length(part) >> 4))
        position -= 1
    return max(position, -1)


@inner
def _pieces(heap: Heap, s: int, separator: int, most: int) -> int:
    """Split at no more than `most` places. An empty separator is found in every gap, as `replace` finds it."""
    out, count, start = allocate(heap, 0), 0, 0
    position = _search(heap, s, separator, 0)
    while position >= 0 and count < most:
        allocate(heap, 1)[0] = view(s, start, position - start)
        count += 1
        start = position + length(separator)
        position = _search(heap, s, separator, max(start, position + 1))
    limit(count < MAX_LENGTH)
    allocate(heap, 1)[0] = view(s, start, length(s) - start)
    return handle(out, count + 1)


@inner
def glued(heap: Heap, separator: int, parts: int) -> int:
    spend(heap, length(parts))
    count = length(separator) * max(0, length(parts) - 1)
    for index in range(length(parts)):
        count += length(items(parts)[index])
    out, place = allocate(heap, count), 0
    for index in range(2 * length(parts) - 1):
        part = separator if index & 1 else items(parts)[index >> 1]
        offset = 0
        while offset < length(part):
            out[place + offset] = items(part)[offset]
            offset += 1
        place += offset
    return handle(out, count)


@inner
def _batches(heap: Heap, xs: int, n: int) -> int:
    require(n != 0)
    count = (length(xs) - 1) // n + 1 if n > 0 else 0
    out = allocate(heap, count)
    for index in range(count):
        out[index] = view(xs, index * n, min(n, length(xs) - index * n))
    return handle(out, count)


@inner
def _strippable(heap: Heap, c: int, characters: int) -> bool:
    if characters == _WHITESPACE:
        spend(heap, 1)
        return has(heap, c, SPACE)
    spend(heap, 1 + (length(characters) >> 2))
    index = 0
    while index < length(characters) and items(characters)[index] != c:
        index += 1
    return index < length(characters)


@inner
def _stripped(heap: Heap, s: int, characters: int, ends: int) -> int:
    start, stop = 0, length(s)
    while ends & _LEFT and start < stop and _strippable(heap, items(s)[start], characters):
        start += 1
    while ends & _RIGHT and start < stop and _strippable(heap, items(s)[stop - 1], characters):
        stop -= 1
    return view(s, start, stop - start)


@inner
def _padding(heap: Heap, s: int, width: int, fill: int) -> int:
    count = max(width, length(s)) - length(s)
    out = allocate(heap, count)
    for index in range(count):
        out[index] = fill
    return handle(out, count)


@inner
def _beside(heap: Heap, s: int, separator: int, found_from: int, side: int) -> int:
    """One side of `partition` or `rpartition`."""
    require(length(separator) > 0)
    position = _search(heap, s, separator, 0) if found_from == _LEFT else _search_back(heap, s, separator)
    if position < 0:
        return s if side == found_from else 0
    return view(s, 0, position) if side == _LEFT else sliced(s, position + length(separator), length(s))


@operation("part in s", weight=2)
def occurs(heap: Heap, s: Str, part: Pattern) -> Bool:
    return _search(heap, s, part, 0) >= 0


@operation("s.startswith(part)")
def starts_with(heap: Heap, s: Str, part: Pattern) -> Bool:
    spend(heap, length(part) >> 2)
    return _lies_at(s, part, 0)


@operation("s.endswith(part)")
def ends_with(heap: Heap, s: Str, part: Pattern) -> Bool:
    spend(heap, length(part) >> 2)
    return _lies_at(s, part, length(s) - length(part))


@operation("s.find(part)", weight=2)
def first_place(heap: Heap, s: Str, part: Pattern) -> Int:
    return _search(heap, s, part, 0)


@operation("s.rfind(part)", weight=0.8)
def last_place(heap: Heap, s: Str, part: Pattern) -> Int:
    return _search_back(heap, s, part)


@operation("s.count(part)", weight=1.5)
def occurrences(heap: Heap, s: Str, part: Pattern) -> Int:
    return length(_pieces(heap, s, part, MAX_LENGTH)) - 1


@operation("s.replace(old, new)", weight=4)
def replace(heap: Heap, s: Str, old: Pattern, new: Pattern) -> Str:
    return glued(heap, new, _pieces(heap, s, old, MAX_LENGTH))


@operation("s.replace(old, new, 1)", weight=0.5)
def replace_first(heap: Heap, s: Str, old: Pattern, new: Pattern) -> Str:
    return glued(heap, new, _pieces(heap, s, old, 1))


@operation("s.split(separator)", weight=6, raises="separator")
def split(heap: Heap, s: Str, separator: Pattern) -> Strs:
    require(length(separator) > 0)
    return _pieces(heap, s, separator, MAX_LENGTH)


@operation("s.split()", weight=4)
def words(heap: Heap, s: Str) -> Strs:
    out, count, start = allocate(heap, (length(s) + 1) // 2), 0, 0
    for index in range(length(s) + 1):
        if index == length(s) or has(heap, items(s)[index], SPACE):
            if start < index:
                out[count] = view(s, start, index - start)
                count += 1
            start = index + 1
    return handle(out, count)


@operation("separator.join(parts)", weight=7)
def join(heap: Heap, parts: Strs, separator: Pattern) -> Str:
    return glued(heap, separator, parts)


@operation("[s[i : i + n] for i in range(0, len(s), n)]", weight=0.5, raises="n")
def batches(heap: Heap, s: Str, n: Small) -> Strs:
    return _batches(heap, s, n)


@operation("[separator.join(parts[i : i + n]) for i in range(0, len(parts), n)]", weight=0.5, raises="n")
def joined_batches(heap: Heap, parts: Strs, n: Small, separator: Pattern) -> Strs:
    groups = _batches(heap, parts, n)
    out = items(groups)
    for index in range(length(groups)):
        out[index] = glued(heap, separator, out[index])
    return groups


@operation("a + separator + b", weight=4)
def join_two(heap: Heap, a: Str, separator: Pattern, b: SubjectStr) -> Str:
    return joined(heap, joined(heap, a, separator), b)


@operation("before + s + after", weight=2)
def surround(heap: Heap, before: Pattern, s: SubjectStr, after: Pattern) -> Str:
    return joined(heap, joined(heap, before, s), after)


@operation("s.partition(separator)[0]", weight=1.5, raises="separator")
def before_first(heap: Heap, s: Str, separator: Pattern) -> Str:
    return _beside(heap, s, separator, _LEFT, _LEFT)


@operation("s.partition(separator)[2]", weight=1.5, raises="separator")
def after_first(heap: Heap, s: Str, separator: Pattern) -> Str:
    return _beside(heap, s, separator, _LEFT, _RIGHT)


@operation("s.rpartition(separator)[0]", weight=0.8, raises="separator")
def before_last(heap: Heap, s: Str, separator: Pattern) -> Str:
    return _beside(heap, s, separator, _RIGHT, _LEFT)


@operation("s.rpartition(separator)[2]", raises="separator")
def after_last(heap: Heap, s: Str, separator: Pattern) -> Str:
    return _beside(heap, s, separator, _RIGHT, _RIGHT)


@operation("s.removeprefix(part)", weight=0.5)
def remove_prefix(heap: Heap, s: Str, part: Pattern) -> Str:
    spend(heap, length(part) >> 2)
    return sliced(s, length(part), length(s)) if _lies_at(s, part, 0) else s


@operation("s.removesuffix(part)", weight=0.5)
def remove_suffix(heap: Heap, s: Str, part: Pattern) -> Str:
    spend(heap, length(part) >> 2)
    rest = length(s) - length(part)
    return view(s, 0, rest) if _lies_at(s, part, rest) else s


@operation("s.strip()")
def trim(heap: Heap, s: Str) -> Str:
    return _stripped(heap, s, _WHITESPACE, _LEFT | _RIGHT)


@operation("s.strip(characters)", weight=0.5)
def strip(heap: Heap, s: Str, characters: Pattern) -> Str:
    return _stripped(heap, s, characters, _LEFT | _RIGHT)


@operation("s.lstrip(characters)", weight=0.5)
def strip_left(heap: Heap, s: Str, characters: Pattern) -> Str:
    return _stripped(heap, s, characters, _LEFT)


@operation("s.rstrip(characters)", weight=0.5)
def strip_right(heap: Heap, s: Str, characters: Pattern) -> Str:
    return _stripped(heap, s, characters, _RIGHT)


@operation("s.rjust(width, fill)", weight=0.3)
def pad_left(heap: Heap, s: Str, width: Small, fill: Char) -> Str:
    return joined(heap, _padding(heap, s, width, fill), s)


@operation("s.ljust(width, fill)", weight=0.2)
def pad_right(heap: Heap, s: Str, width: Small, fill: Char) -> Str:
    return joined(heap, s, _padding(heap, s, width, fill))


@operation("s.zfill(width)", weight=0.4)
def zero_fill(heap: Heap, s: Str, width: Small) -> Str:
    sign = 1 if length(s) and (items(s)[0] == _PLUS or items(s)[0] == _MINUS) else 0
    front = joined(heap, view(s, 0, sign), _padding(heap, s, width, _ZERO))
    return joined(heap, front, sliced(s, sign, length(s)))
