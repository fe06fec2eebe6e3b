"""Values and code as text.

A writer returns the length. Given `room`, it may stop as soon as it has passed it, and the slack takes the excess.
"""

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, as_float, as_word, local, move, pointer_at
from evosynth.core.kernel import inlined, inner
from evosynth.push.native.code import points_of, unbox
from evosynth.push.native.memory import (
    BASE,
    BLOCK,
    BOOLEAN,
    BYTE,
    CHAR,
    COUNT,
    FLOAT,
    HEADER,
    INTEGER,
    MAX_LENGTH,
    NAMES,
    PRINTED,
    STRING,
    VECTOR_INTEGER,
    VECTOR_STRING,
    WORD,
    cells,
    claim,
    frontier,
    low,
    operand_of,
)
from evosynth.push.native.numerals import round_to_ten_places, write_float, write_integer
from evosynth.push.tree import STRING_ESCAPES, Literal, item_text

OPEN, CLOSE, OPEN_VECTOR, CLOSE_VECTOR, QUOTE, BACKSLASH, SPACE = b'()[]"\\ '

# `m[NAMES]` points to strings: these, then the name of each instruction by its opcode.
FIXED_NAMES = ("false", "true", *(item_text(Literal("char", chr(code))) for code in range(256)))
_CHAR_NAMES, _INSTRUCTION_NAMES = 2, len(FIXED_NAMES)
_ESCAPES = np.array([ord(STRING_ESCAPES.get(chr(code), "\0")) for code in range(256)], np.uint8)
_FRAME_WORDS = 2 * MAX_LENGTH + 4


@inlined
def _write_name(m: Pointer, target: Pointer, index: int) -> int:
    name = pointer_at(m[NAMES], WORD)[index]
    move(target, cells(name, BYTE), low(name))
    return low(name)


@inner
def _write_element(m: Pointer, target: Pointer, stack: int, word: int, room: int) -> int:
    if stack <= FLOAT:
        return write_integer(target, word) if stack == INTEGER else write_float(target, word)
    if stack <= CHAR:
        return _write_name(m, target, word if stack == BOOLEAN else _CHAR_NAMES + word)
    if low(word) > room:
        return low(word)
    target[0], written = QUOTE, 1
    for index in range(low(word)):
        char = cells(word, BYTE)[index]
        target[written] = BACKSLASH
        written += _ESCAPES[char] != 0
        target[written] = _ESCAPES[char] or char
        written += 1
    target[written] = QUOTE
    return written + 1


@inner
def _write_value(m: Pointer, target: Pointer, stack: int, word: int, room: int) -> int:
    if stack < VECTOR_INTEGER:
        return _write_element(m, target, stack, word, room)
    kind, written = STRING if stack == VECTOR_STRING else stack - VECTOR_INTEGER, 0
    for index in range(low(word)):
        if written + 2 * (low(word) - index) > room:
            return room + 1
        target[written] = SPACE
        written += 1 + _write_element(m, advance(target, written + 1), kind, cells(word, WORD)[index], room - written)
    written = max(written, 1)
    target[0], target[written] = OPEN_VECTOR, CLOSE_VECTOR
    return written + 1


@inner
def _write_item(m: Pointer, target: Pointer, item: int, room: int) -> int:
    if 2 * points_of(item) - 1 > room:
        return room + 1
    frames = local(_FRAME_WORDS, np.int64)  # for each open block, its item and how many of its items are left
    depth = written = 0
    while written <= room:
        opcode, end = low(item), advance(target, written)
        if opcode == BLOCK:
            end[0], frames[depth], frames[depth + 1] = OPEN, item, cells(item, WORD)[COUNT]
            written, depth = written + 1, depth + 2
        elif opcode < BLOCK:
            written += _write_value(m, end, opcode, unbox(item), room - written)
        else:
            written += _write_name(m, end, _INSTRUCTION_NAMES + opcode)
            if operand_of(item) >= 0:
                written += write_integer(advance(target, written), operand_of(item))
        while depth and frames[depth - 1] == 0:
            target[written] = CLOSE
            written, depth = written + 1, depth - 2
        if depth == 0:
            break
        if frames[depth - 1] < cells(frames[depth - 2], WORD)[COUNT]:
            target[written] = SPACE
            written += 1
        frames[depth - 1] -= 1
        item = cells(frames[depth - 2], WORD)[HEADER + frames[depth - 1]]
    return written


@inner
def to_text(m: Pointer, stack: int, word: int) -> int:
    """A number or a boolean as a string."""
    return claim(m, _write_element(m, frontier(m, BYTE), stack, word, MAX_LENGTH), BYTE)


@inlined
def _print_end(m: Pointer) -> Pointer:
    return advance(pointer_at(m[BASE + PRINTED], BYTE), m[PRINTED])


@inlined
def _keep(m: Pointer, count: int) -> bool:
    """Accept what was written at the end of the printed text, if it fits."""
    if m[PRINTED] + count > MAX_LENGTH:
        return False
    m[PRINTED] += count
    return True


@inlined
def print_value(m: Pointer, stack: int, word: int) -> bool:
    """Print, and say whether there was room."""
    target, room = _print_end(m), MAX_LENGTH - m[PRINTED]
    if stack == CHAR:
        target[0] = word
        return _keep(m, 1)
    if stack == STRING:
        if low(word) <= room:
            move(target, cells(word, BYTE), low(word))
        return _keep(m, low(word))
    word = as_word(round_to_ten_places(as_float(word))) if stack == FLOAT else word
    return room > 0 and _keep(m, _write_value(m, target, stack, word, room))


@inner
def print_item(m: Pointer, item: int) -> bool:
    if low(item) < BLOCK:
        return print_value(m, low(item), unbox(item))
    return _keep(m, _write_item(m, _print_end(m), item, MAX_LENGTH - m[PRINTED]))
