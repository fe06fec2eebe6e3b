"""Which instructions can affect an output. A program means what it does once the others are gone."""

import numpy as np

from evosynth.core.intrinsics import Pointer, count_ones
from evosynth.core.kernel import inlined, inner
from evosynth.register.layout import CAPACITY, Record, body, form, otherwise, reads, target, with_blocks, with_target
from evosynth.register.variants import Form, Jump

MAX_DEPTH = 8
_NEXT_ITEM = CAPACITY + 1

FLOW = np.dtype(
    [
        ("parent", np.int64, CAPACITY),  # the block around each instruction, or -1
        ("depth", np.int64, CAPACITY),
        ("middle", np.int64, CAPACITY),  # where its body ends
        ("stop", np.int64, CAPACITY),  # where its else part ends
        ("follower", np.int64, CAPACITY),  # the point that comes after all of it
        ("loop", np.int64, CAPACITY),  # the innermost loop around it, or -1
        ("jump", np.int64, CAPACITY),  # for a block, its `Jump`
        ("onward", np.int64, CAPACITY),  # for a block, the point that comes after its body
        ("governed", np.int64, CAPACITY),  # for a block, the set of instructions that it can keep from running
        ("live", np.int64, 2 * _NEXT_ITEM),  # the registers needed at each instruction, and at each loop's next item
    ]
)


@inlined
def span(start: int, stop: int) -> int:
    """The set of instructions from `start` up to `stop`."""
    return ~(-1 << stop) & (-1 << start)


@inlined
def _test_of(words: Pointer, loop: int) -> int:
    return loop + _NEXT_ITEM * (form(words[loop]) == Form.FOR)


@inner
def _trace_jump(words: Pointer, count: int, index: int, flow: Record) -> None:
    """Note where a block's jump leads and what it skips, if it is one that can be taken there."""
    kind, jump, loop = form(words[index]), target(words[index]), flow.loop[index]
    if kind == Form.IF and jump == Jump.RETURN:
        first = index
        while flow.loop[first] >= 0:
            first = flow.loop[first]
        flow.onward[index], flow.governed[index] = count, span(first + 1, count)
    elif kind == Form.IF and jump == Jump.BREAK and loop >= 0:
        flow.onward[index], flow.governed[index] = flow.follower[loop], span(loop + 1, flow.stop[loop])
    elif kind == Form.IF and jump == Jump.CONTINUE and loop >= 0:
        flow.onward[index], flow.governed[index] = _test_of(words, loop), span(index + 1, flow.stop[loop])
    elif kind != Form.WHILE or jump != Jump.REPEAT:
        return
    flow.jump[index] = jump


@inlined
def _outline(words: Pointer, count: int, flow: Record) -> bool:
    """Find each block's extent, and say whether any is a loop."""
    around, loops = -1, False
    for index in range(count):
        while around >= 0 and index >= flow.stop[around]:
            around = flow.parent[around]
        bound, leave, depth, loop = count, count, 0, -1
        if around >= 0:
            bound = flow.middle[around] if index < flow.middle[around] else flow.stop[around]
            leave = flow.onward[around] if index < flow.middle[around] else flow.follower[around]
            depth, loop = flow.depth[around] + 1, flow.loop[around] if form(words[around]) == Form.IF else around
        word, middle, stop = words[index], index + 1, index + 1
        flow.parent[index], flow.depth[index], flow.loop[index] = around, depth, loop
        if form(word) >= Form.IF and depth < MAX_DEPTH:
            middle = min(middle + body(word), bound)
            stop = min(middle + otherwise(word), bound) if form(word) == Form.IF else middle
            around, loops = index, loops or form(word) != Form.IF
        flow.middle[index], flow.stop[index] = middle, stop
        flow.follower[index] = stop if stop < bound else leave
        flow.live[index] = flow.live[index + _NEXT_ITEM] = 0
        if form(word) >= Form.IF:
            flow.onward[index] = flow.follower[index] if form(word) == Form.IF else _test_of(words, index)
            flow.jump[index], flow.governed[index] = Jump.NONE.value, span(index + 1, stop)
            if target(word) >= Jump.BREAK:
                _trace_jump(words, count, index, flow)
    return loops


@inner
def analyse(words: Pointer, count: int, outputs: int, flow: Record) -> int:
    """Fill `flow`, and give the set of live instructions."""
    loops = _outline(words, count, flow)
    flow.live[count] = outputs
    needed, changed = 0, True
    while changed:
        changed, index, known, jumps = False, count, needed, False
        while index:
            index -= 1
            word, middle, stop = words[index], flow.middle[index], flow.stop[index]
            before = after = flow.live[flow.follower[index]]
            written, next_item = 1 << target(word), after
            if form(word) < Form.IF:
                if after & written:
                    before = after & ~written | reads(word)
                    needed |= 1 << index
            elif needed & flow.governed[index]:
                entered = flow.live[index + 1 if middle > index + 1 else flow.onward[index]]
                entered &= ~written if form(word) == Form.FOR else -1
                next_item = entered | (flow.live[middle] if stop > middle else after)
                before = next_item | reads(word)
                needed |= 1 << index
            jumps |= form(word) == Form.IF and flow.jump[index] != Jump.NONE
            changed |= loops and (before != flow.live[index] or next_item != flow.live[index + _NEXT_ITEM])
            flow.live[index], flow.live[index + _NEXT_ITEM] = before, next_item
        changed |= loops and jumps and needed != known  # a jump can be needed for instructions before it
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
                word = word if form(word) == Form.FOR else with_target(word, flow.jump[index])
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
