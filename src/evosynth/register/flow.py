"""Which instructions can affect an output. A program means what it does once the others are gone."""

import numpy as np

from evosynth.core.intrinsics import Pointer, count_ones
from evosynth.core.kernel import inlined, inner
from evosynth.register.layout import CAPACITY, Record, body, form, otherwise, reads, target, with_blocks
from evosynth.register.variants import Form

MAX_DEPTH = 8
_NEXT_ITEM = CAPACITY + 1

FLOW = np.dtype(
    [
        ("parent", np.int64, CAPACITY),  # the block around each instruction, or -1
        ("depth", np.int64, CAPACITY),
        ("middle", np.int64, CAPACITY),  # where its body ends
        ("stop", np.int64, CAPACITY),  # where its else part ends
        ("follower", np.int64, CAPACITY),  # the point that comes after all of it
        ("live", np.int64, 2 * _NEXT_ITEM),  # the registers needed at each instruction, and at each loop's next item
    ]
)


@inlined
def span(start: int, stop: int) -> int:
    """The set of instructions from `start` up to `stop`."""
    return ~(-1 << stop) & (-1 << start)


@inlined
def _outline(words: Pointer, count: int, flow: Record) -> bool:
    """Find each block's extent, and say whether any is a loop."""
    around, loops = -1, False
    for index in range(count):
        while around >= 0 and index >= flow.stop[around]:
            around = flow.parent[around]
        bound, leave, depth = count, count, 0
        if around >= 0:
            bound = flow.middle[around] if index < flow.middle[around] else flow.stop[around]
            depth, kind = flow.depth[around] + 1, form(words[around])
            leave = flow.follower[around] if kind == Form.IF else around + _NEXT_ITEM * (kind == Form.FOR)
        word, middle, stop = words[index], index + 1, index + 1
        flow.parent[index], flow.depth[index] = around, depth
        if form(word) >= Form.IF and depth < MAX_DEPTH:
            middle = min(middle + body(word), bound)
            stop = min(middle + otherwise(word), bound) if form(word) == Form.IF else middle
            around, loops = index, loops or form(word) != Form.IF
        flow.middle[index], flow.stop[index] = middle, stop
        flow.follower[index] = stop if stop < bound else leave
        flow.live[index] = flow.live[index + _NEXT_ITEM] = 0
    return loops


@inner
def analyse(words: Pointer, count: int, outputs: int, flow: Record) -> int:
    """Fill `flow`, and give the set of live instructions."""
    loops = _outline(words, count, flow)
    flow.live[count] = outputs
    needed, changed = 0, True
    while changed:
        changed, index = False, count
        while index:
            index -= 1
            word, middle, stop = words[index], flow.middle[index], flow.stop[index]
            before = after = flow.live[flow.follower[index]]
            written, next_item = 1 << target(word), after
            if form(word) < Form.IF:
                if after & written:
                    before = after & ~written | reads(word)
                    needed |= 1 << index
            elif needed & span(index + 1, stop):
                entered = flow.live[index + 1] if middle > index + 1 else after
                entered &= ~written if form(word) == Form.FOR else -1
                next_item = entered | (flow.live[middle] if stop > middle else after)
                before = next_item | reads(word)
                needed |= 1 << index
            changed |= loops and (before != flow.live[index] or next_item != flow.live[index + _NEXT_ITEM])
            flow.live[index], flow.live[index + _NEXT_ITEM] = before, next_item
    return needed


@inner
def compact(words: Pointer, count: int, kept: int, flow: Record, out: Pointer) -> int:
    """Copy the set `kept` of analysed instructions, mending the blocks. `out` may be `words`."""
    written = 0
    for index in range(count):
        if kept >> index & 1:
            word, middle = words[index], flow.middle[index]
            if form(word) >= Form.IF:
                inside = count_ones(kept & span(index + 1, middle))
                word = with_blocks(word, inside, count_ones(kept & span(middle, flow.stop[index])))
            out[written] = word
            written += 1
    return written


@inner
def prune(words: Pointer, count: int, outputs: int, flow: Record, out: Pointer) -> int:
    """Copy the live instructions, and leave `flow` describing the copy."""
    live = compact(words, count, analyse(words, count, outputs, flow), flow, out)
    if live < count:
        analyse(out, live, outputs, flow)
    return live
