"""A program as both backends take it: its live instructions in a row, with blocks turned into jumps."""

import numpy as np

from evosynth.core.intrinsics import Pointer, data, trailing_zeros
from evosynth.core.kernel import inlined, inner
from evosynth.register.flow import FLOW, prune
from evosynth.register.layout import (
    CAPACITY,
    FIRST_LOOP,
    MAX_OPCODES,
    REGISTERS,
    ZERO,
    Record,
    form,
    opcode,
    operand,
    target,
)
from evosynth.register.variants import Form, Jump, opcode_of

OPCODE, A, B, C, TARGET, DESTINATION = range(6)
"""The columns of a step. `DESTINATION` is the step that a jump or a false test goes to."""

JUMP, REPEAT, NEXT = range(MAX_OPCODES - 3, MAX_OPCODES)
"""Steps that no instruction names: go on elsewhere; the same for `LOOP_FUEL`; take a loop's next item, or leave."""
LOOP_FUEL = 8

MAX_STEPS = 3 * CAPACITY + 2 * REGISTERS
LINKED = np.dtype(
    [
        ("flow", FLOW),
        ("words", np.int64, CAPACITY),
        ("open_jump", np.int64, CAPACITY),  # for each block, the step that is still to learn its destination
        ("head", np.int64, CAPACITY),  # for each block, the step that tests
        ("exits", np.int64, CAPACITY + 1),  # for each loop and then the whole, the last of a chain of jumps out of it
        ("count", np.int64),
        ("steps", np.int64, (MAX_STEPS, 6)),
    ]
)

_COPY = opcode_of("copy")


@inlined
def _add(linked: Record, code: int, a: int, b: int, c: int, result: int) -> int:
    step = linked.steps[linked.count]
    step[OPCODE], step[A], step[B], step[C], step[TARGET] = code, a, b, c, result
    linked.count += 1
    return linked.count - 1


@inlined
def _add_word(linked: Record, word: int, result: int) -> int:
    return _add(linked, opcode(word), operand(word, 0), operand(word, 1), operand(word, 2), result)


@inner
def _add_jump(linked: Record, block: int) -> None:
    """End the body of an `if` with its jump. Forward jumps are chained through their destinations until they land."""
    jump, loop = linked.flow.jump[block], linked.flow.loop[block]
    step = _add(linked, REPEAT if jump == Jump.CONTINUE else JUMP, ZERO, ZERO, ZERO, ZERO)
    if jump == Jump.CONTINUE:
        linked.steps[step, DESTINATION] = linked.head[loop]
    else:
        left = CAPACITY if jump == Jump.RETURN else loop
        linked.steps[step, DESTINATION], linked.exits[left] = linked.exits[left], step


@inlined
def _land(linked: Record, left: int) -> None:
    step = linked.exits[left]
    while step >= 0:
        earlier = linked.steps[step, DESTINATION]
        linked.steps[step, DESTINATION], step = linked.count, earlier


@inner
def link(genes: Pointer, gene_count: int, language: Record, linked: Record) -> None:
    flow, words = linked.flow, data(linked.words)
    count = prune(genes, gene_count, language.outputs, flow, words)
    linked.count = 0
    unset = flow.live[0]
    while unset:
        register = trailing_zeros(unset)
        unset ^= 1 << register
        _add(linked, _COPY, language.initial[register], ZERO, ZERO, register)
    around = linked.exits[CAPACITY] = -1
    for index in range(count + 1):
        while around >= 0 and (index == flow.middle[around] or index == flow.stop[around]):
            waiting = linked.open_jump[around]
            if index == flow.middle[around] and Jump.BREAK <= flow.jump[around] <= Jump.RETURN:
                _add_jump(linked, around)
            if index < flow.stop[around]:
                linked.open_jump[around] = _add(linked, JUMP, ZERO, ZERO, ZERO, ZERO)
            elif form(words[around]) != Form.IF:
                linked.steps[_add(linked, REPEAT, ZERO, ZERO, ZERO, ZERO), DESTINATION] = waiting
                _land(linked, around)
            linked.steps[waiting, DESTINATION] = linked.count
            if index < flow.stop[around]:
                break
            around = flow.parent[around]
        if index < count:
            word = words[index]
            if form(word) == Form.WHILE and flow.jump[index] == Jump.REPEAT:
                step = _add(linked, JUMP, ZERO, ZERO, ZERO, ZERO)
                linked.steps[step, DESTINATION] = step + 2
            step = _add_word(linked, word, FIRST_LOOP - index if form(word) == Form.FOR else target(word))
            if form(word) == Form.FOR:
                step = _add(linked, NEXT, FIRST_LOOP - index, ZERO, ZERO, target(word))
            if form(word) >= Form.IF:
                around, linked.open_jump[index], linked.head[index], linked.exits[index] = index, step, step, -1
    _land(linked, CAPACITY)
    for index in range(language.footer_count):
        _add_word(linked, language.footer[index], target(language.footer[index]))
