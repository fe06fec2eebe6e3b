"""Items of the exec stack: making, opening and comparing them, and the inputs, tags and slots that hold them."""

from evosynth.core.intrinsics import Pointer, advance, as_float, move, pointer_at
from evosynth.core.kernel import inlined, inner
from evosynth.push.native.memory import (
    BLOCK,
    CODE,
    COUNT,
    EMPTY_VECTOR,
    EXEC,
    FILE_OPENED,
    FLOAT,
    HEADER,
    INPUT_COUNT,
    INPUTS,
    MAX_POINTS,
    NESTING,
    POINTS,
    READ_INPUT,
    STRING,
    TAGS,
    UNREAD,
    VECTOR_INTEGER,
    WORD,
    cells,
    floor,
    has_room,
    low,
    pack,
    push,
)
from evosynth.push.native.sequences import same_text, same_vector

MAX_NESTING = 200


@inlined
def _reserve(m: Pointer, count: int) -> Pointer:
    first = advance(floor(m, CODE), m[CODE])
    m[CODE] += count
    return first


@inlined
def box(m: Pointer, stack: int, word: int) -> int:
    """A value of the stack as an item."""
    if stack == EXEC:
        return word
    if stack >= VECTOR_INTEGER and low(word) == 0:
        return EMPTY_VECTOR
    cell = _reserve(m, 1)
    cell[0] = word
    return pack(cell, stack)


@inlined
def unbox(item: int) -> int:
    return cells(item, WORD)[0]


@inlined
def points_of(item: int) -> int:
    return cells(item, WORD)[POINTS] if low(item) == BLOCK else 1


@inlined
def nesting_of(item: int) -> int:
    return cells(item, WORD)[NESTING] if low(item) == BLOCK else 0


@inlined
def seal(block: Pointer, count: int, points: int, nesting: int) -> int:
    """The item of a block, given the total points and the deepest nesting of its items."""
    block[COUNT], block[POINTS], block[NESTING] = count, points + 1, nesting + 1
    return pack(block, BLOCK)


@inlined
def pair_fits(m: Pointer, first: int, second: int) -> bool:
    return (
        points_of(first) + points_of(second) < m[MAX_POINTS]
        and max(nesting_of(first), nesting_of(second)) < MAX_NESTING
    )


@inlined
def pair(m: Pointer, first: int, second: int) -> int:
    points, nesting = points_of(first) + points_of(second), max(nesting_of(first), nesting_of(second))
    block = _reserve(m, HEADER + 2)
    block[HEADER], block[HEADER + 1] = second, first
    return seal(block, 2, points, nesting)


@inlined
def range_loop(m: Pointer, counter: int, target: int, instruction: int, body: int) -> int:
    """The block `(counter target instruction body)`, with the two integers stored after it."""
    block = _reserve(m, HEADER + 6)
    block[HEADER], block[HEADER + 1] = body, instruction
    block[HEADER + 2], block[HEADER + 3] = pack(advance(block, HEADER + 4), 0), pack(advance(block, HEADER + 5), 0)
    block[HEADER + 4], block[HEADER + 5] = target, counter
    return seal(block, 4, points_of(body) + 3, nesting_of(body))


@inner
def prefixed(m: Pointer, instruction: int, body: int) -> int:
    if low(body) != BLOCK:
        return pair(m, instruction, body)
    old = cells(body, WORD)
    count = old[COUNT]
    if not has_room(m, CODE, count):
        return body
    block = _reserve(m, HEADER + count + 1)
    move(block, old, HEADER + count)
    block[HEADER + count] = instruction
    return seal(block, count + 1, old[POINTS], old[NESTING] - 1)


@inlined
def open_block(m: Pointer, item: int) -> None:
    """Most blocks are short, and copying four words whatever the count saves a call. All code is padded for this."""
    source, depth = advance(cells(item, WORD), HEADER), m[EXEC]
    count, target = cells(item, WORD)[COUNT], advance(floor(m, EXEC), depth)
    if count <= 4:
        target[0], target[1], target[2], target[3] = source[0], source[1], source[2], source[3]
    elif has_room(m, EXEC, count):
        move(target, source, count)
    else:
        return
    m[EXEC] = depth + count


@inlined
def push_empty_vectors(m: Pointer) -> None:
    for stack in range(VECTOR_INTEGER, EXEC):
        push(m, stack, 0)


@inlined
def same_value(stack: int, a: int, b: int) -> bool:
    if stack < STRING:
        return as_float(a) == as_float(b) if stack == FLOAT else a == b
    return same_text(a, b) if stack == STRING else same_vector(stack, a, b)


@inner
def same_code(m: Pointer, a: int, b: int) -> bool:
    """The pairs still to compare are kept past the end of the code region."""
    if points_of(a) != points_of(b) or not has_room(m, CODE, 2 * points_of(a)):
        return False
    pending, count = advance(floor(m, CODE), m[CODE]), 2
    pending[0], pending[1] = a, b
    while count:
        count -= 2
        a, b = pending[count], pending[count + 1]
        if a == b:
            continue
        if low(a) != low(b) or low(a) > BLOCK:
            return False
        if low(a) < BLOCK:
            if not same_value(low(a), unbox(a), unbox(b)):
                return False
            continue
        ours, theirs = cells(a, WORD), cells(b, WORD)
        if ours[COUNT] != theirs[COUNT]:
            return False
        for index in range(HEADER, HEADER + ours[COUNT]):
            pending[count], pending[count + 1] = ours[index], theirs[index]
            count += 2
    return True


@inlined
def _input(m: Pointer, number: int) -> int:
    m[READ_INPUT] = 1
    return pointer_at(m[INPUTS], WORD)[number - 1]


@inlined
def push_input(m: Pointer, number: int) -> None:
    item = _input(m, number)
    if item == EMPTY_VECTOR:
        push_empty_vectors(m)
    else:
        push(m, low(item), unbox(item))


@inner
def open_file(m: Pointer, number: int) -> None:
    """Begin reading an input. One that is missing, or no string, reads as empty."""
    item = _input(m, number) if m[INPUT_COUNT] else EMPTY_VECTOR
    m[FILE_OPENED], m[UNREAD] = 1, unbox(item) if low(item) == STRING else 0


@inlined
def unread_text(m: Pointer) -> int:
    if not m[FILE_OPENED]:
        open_file(m, 1)
    return m[UNREAD]


@inlined
def _tag_place(m: Pointer, tag: int) -> int:
    """Tags are kept in rising order, each followed by its item."""
    place = 0
    while place < m[TAGS] and floor(m, TAGS)[place] < tag:
        place += 2
    return place


@inner
def set_tag(m: Pointer, tag: int, item: int) -> None:
    place = _tag_place(m, tag)
    entry = advance(floor(m, TAGS), place)
    if place == m[TAGS] or entry[0] != tag:
        move(advance(entry, 2), entry, m[TAGS] - place)
        m[TAGS] += 2
    entry[0], entry[1] = tag, item


@inlined
def tagged(m: Pointer, tag: int) -> int:
    place = _tag_place(m, tag)
    return floor(m, TAGS)[place + 1 if place < m[TAGS] else 1]
