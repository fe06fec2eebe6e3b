"""What only strings do."""

import numpy as np

from evosynth.core.intrinsics import Pointer, address, advance, local, move, trailing_zeros
from evosynth.core.kernel import inlined, inner
from evosynth.push.native.library import LANES, memchr, memcmp, where_equal
from evosynth.push.native.memory import (
    BYTE,
    MAX_LENGTH,
    RESULT,
    STRING,
    cells,
    claim,
    floor,
    frontier,
    has_room,
    low,
    pack,
    push,
)
from evosynth.push.native.sequences import nth, remove, replace

SMALL_A, CAPITAL_A, SPACE, TAB, NEWLINE, RETURN = b"aA \t\n\r"
_SHORT = 24


@inlined
def is_letter(char: int) -> bool:
    return SMALL_A <= char | 32 < SMALL_A + 26


@inlined
def recase_char(char: int, alphabet: int) -> int:
    """Change the case of a letter of the alphabet that begins at `SMALL_A` or `CAPITAL_A`."""
    return char ^ 32 if BYTE(char - alphabet) < BYTE(26) else char


@inner
def recase(m: Pointer, text: int, alphabet: int) -> int:
    chars, target = cells(text, BYTE), frontier(m, BYTE)
    for index in range(low(text)):
        target[index] = recase_char(chars[index], alphabet)
    return claim(m, low(text), BYTE)


@inner
def capitalize(m: Pointer, text: int) -> int:
    result = recase(m, text, CAPITAL_A)
    if low(result):
        cells(result, BYTE)[0] = recase_char(cells(result, BYTE)[0], SMALL_A)
    return result


@inner
def sort_text(m: Pointer, text: int) -> int:
    chars, count, target = cells(text, BYTE), low(text), frontier(m, BYTE)
    if count <= _SHORT:
        for index in range(count):
            place = index
            while place and target[place - 1] > chars[index]:
                target[place] = target[place - 1]
                place -= 1
            target[place] = chars[index]
        return claim(m, count, BYTE)
    tally = local(256, np.uint16)
    for char in range(256):
        tally[char] = 0
    for index in range(count):
        tally[chars[index]] += 1
    for char in range(256):
        for index in range(tally[char]):
            target[index] = char
        target = advance(target, tally[char])
    return claim(m, count, BYTE)


@inner
def find(text: int, pattern: int, start: int) -> int:
    """Like `str.find`."""
    first, wanted, last = address(cells(text, BYTE)), cells(pattern, BYTE), low(text) - low(pattern)
    if low(pattern) == 0:
        return start if start <= last else -1
    end = low(pattern) - 1
    while start + LANES <= last:
        here = advance(cells(text, BYTE), start)
        likely = where_equal(here, wanted[0]) & where_equal(advance(here, end), wanted[end])
        while likely:
            offset = trailing_zeros(likely)
            if end < 2 or memcmp(address(here) + offset, address(wanted), end) == 0:
                return start + offset
            likely ^= 1 << offset
        start += LANES
    while start <= last:
        found = memchr(first + start, wanted[0], last - start + 1)
        if found == 0:
            break
        if memcmp(found, address(wanted), low(pattern)) == 0:
            return found - first
        start = found - first + 1
    return -1


@inner
def substitute(m: Pointer, text: int, old: int, new: int, most: int) -> bool:
    """Like `str.replace`. Says whether the result is short enough, and if so leaves it in `m[RESULT]`."""
    chars, target = cells(text, BYTE), frontier(m, BYTE)
    found, read, written = find(text, old, 0), 0, 0
    if found < 0 or low(old) + low(new) == 0:
        m[RESULT] = text
        return low(text) <= MAX_LENGTH
    if low(old) == 1 and low(new) <= 1 and most > low(text):
        char = nth(old, 0, BYTE)
        if low(new):
            m[RESULT] = replace(m, STRING, text, char, nth(new, 0, BYTE), BYTE)
        else:
            m[RESULT] = remove(m, STRING, text, char, BYTE)
        return low(m[RESULT]) <= MAX_LENGTH
    if low(old) == 0 and low(text) + min(most, low(text) + 1) * low(new) > MAX_LENGTH:
        return False
    while found >= 0 and written <= MAX_LENGTH:
        move(advance(target, written), advance(chars, read), found - read)
        written += found - read
        move(advance(target, written), cells(new, BYTE), low(new))
        read, written, most = found + low(old), written + low(new), most - 1
        found = find(text, old, max(read, found + 1)) if most else -1
    if written + low(text) - read > MAX_LENGTH:
        return False
    move(advance(target, written), advance(chars, read), low(text) - read)
    m[RESULT] = claim(m, written + low(text) - read, BYTE)
    return True


@inner
def push_letters(m: Pointer, text: int) -> None:
    if has_room(m, STRING, low(text)):
        target, last = advance(floor(m, STRING), m[STRING]), advance(cells(text, BYTE), low(text) - 1)
        for index in range(low(text)):
            target[index] = pack(advance(last, -index), 1)
        m[STRING] += low(text)


@inner
def push_words(m: Pointer, text: int) -> None:
    chars, stop = cells(text, BYTE), low(text)
    if has_room(m, STRING, stop):
        for index in range(stop - 1, -2, -1):
            if index < 0 or chars[index] == SPACE or TAB <= chars[index] <= RETURN:
                if index + 1 < stop:
                    push(m, STRING, pack(advance(chars, index + 1), stop - index - 1))
                stop = index


@inner
def line_length(text: int) -> int:
    """Of the first line, with its line feed."""
    first = address(cells(text, BYTE))
    found = memchr(first, NEWLINE, low(text))
    return found - first + 1 if found else low(text)
