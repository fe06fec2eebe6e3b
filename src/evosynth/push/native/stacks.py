"""Reaching into a stack. A depth counts from the top, and is clamped."""

from evosynth.core.intrinsics import Pointer, advance, move
from evosynth.core.kernel import inlined, inner
from evosynth.push.native.memory import MAX_POINTS, floor, has_room


@inlined
def peek(m: Pointer, stack: int, depth: int) -> Pointer:
    return advance(floor(m, stack), m[stack] - 1 - max(0, min(depth, m[stack] - 1)))


@inner
def yank(m: Pointer, stack: int, depth: int) -> None:
    place = peek(m, stack, depth)
    word = place[0]
    move(place, advance(place, 1), max(0, min(depth, m[stack] - 1)))
    peek(m, stack, 0)[0] = word


@inner
def shove(m: Pointer, stack: int, depth: int) -> None:
    place, word = peek(m, stack, depth), peek(m, stack, 0)[0]
    move(advance(place, 1), place, max(0, min(depth, m[stack] - 1)))
    place[0] = word


@inner
def repeat(m: Pointer, stack: int, word: int, times: int) -> None:
    times, target = min(times, m[MAX_POINTS] - m[stack]), advance(floor(m, stack), m[stack])
    if times > 0 and has_room(m, stack, times):
        for index in range(times):
            target[index] = word
        m[stack] += times


@inner
def copy_top(m: Pointer, stack: int, count: int) -> None:
    count, target = min(count, m[stack], m[MAX_POINTS] - m[stack]), advance(floor(m, stack), m[stack])
    if count > 0 and has_room(m, stack, count):
        move(target, advance(target, -count), count)
        m[stack] += count
