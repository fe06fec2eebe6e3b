"""Writing new instructions into a program, wired to values that exist at that point."""

import numpy as np

from evosynth.core.intrinsics import Pointer, count_ones, trailing_zeros
from evosynth.core.kernel import inlined, inner
from evosynth.core.keys import below, uniform
from evosynth.primitives.operation import Role
from evosynth.register.flow import FLOW
from evosynth.register.language import CONSTANT_DRAWS, OPCODE_DRAWS
from evosynth.register.layout import (
    CAPACITY,
    FIRST_CONSTANT,
    FIRST_INPUT,
    ZERO,
    Record,
    body,
    form,
    opcode,
    operand,
    otherwise,
    packed,
    reads,
    register_set,
    target,
    with_blocks,
    with_operand,
)
from evosynth.register.variants import Form

NOTHING = -1
_MAX_OWED = 8
_MAX_DEPTH = 4
_TRIES = 24
_FIXED_COST = 14
_COMPUTED_PATTERN_COST = 6
"""What is looked for or stripped is seldom computed, unless by a program that leans on an accident."""
_CONSTANT_ODDS = np.array([0.03, 0.45, 0.65, 0.85])
"""By role."""
_NEW_VALUE_ODDS = np.array([0.15, 0.08, 0.04, 0.0, 0.0])
"""By depth: the chance of computing an operand afresh though one is at hand."""
_MISSING_ODDS = np.array([0.5, 0.3, 0.15, 0.0, 0.0])
"""By depth: the chance of accepting an operation whose subject must first be computed."""
_INDIRECT_ODDS = 0.25
"""The chance that a value to be used goes through one more new instruction first."""

DRAFT = np.dtype(
    [
        ("flow", FLOW),
        ("words", np.int64, CAPACITY + 1),
        ("count", np.int64),
        ("at_hand", np.int64),  # the set of registers that hold a computed value
        ("busy", np.int64),  # the set of registers that new instructions must not overwrite
        ("owed_count", np.int64),
        ("owed", np.int64, (_MAX_OWED, 3)),  # registers still to be computed, each with a value to use and a depth
    ]
)


@inlined
def size_of(words: Pointer, count: int, language: Record) -> int:
    size = 0
    for index in range(count):
        word, costs = words[index], language.slot_cost
        size += (
            language.cost[opcode(word)] + costs[operand(word, 0)] + costs[operand(word, 1)] + costs[operand(word, 2)]
        )
        # An operation on constants alone hides a number that was fitted to the examples, such as a longest length.
        is_fixed = min(operand(word, 0), operand(word, 1), operand(word, 2)) >= FIRST_CONSTANT
        size += _FIXED_COST * (is_fixed and language.cost[opcode(word)] > 2)
        for place in range(1, 3):
            is_pattern = language.role[opcode(word), place] == Role.PATTERN
            size += _COMPUTED_PATTERN_COST * (is_pattern and operand(word, place) < FIRST_INPUT)
    return size


@inlined
def any_member(members: int, stream: Pointer) -> int:
    for _ in range(below(stream, count_ones(members))):
        members ^= 1 << trailing_zeros(members)
    return trailing_zeros(members)


@inner
def focus(draft: Record, place: int) -> None:
    """Get ready to write before an instruction of an analysed draft, or at its end."""
    stop, around = place, draft.flow.parent[place] if place < draft.count else -1
    if place < draft.count and form(draft.words[place]) == Form.WHILE:
        stop = draft.flow.stop[place]
    while around >= 0:  # in a loop, later instructions have run too
        stop = draft.flow.stop[around] if form(draft.words[around]) != Form.IF else stop
        around = draft.flow.parent[around]
    draft.at_hand, draft.busy, draft.owed_count = 0, draft.flow.live[place], 0
    for index in range(stop):
        kind = form(draft.words[index])
        draft.at_hand |= 0 if kind == Form.IF or kind == Form.WHILE else 1 << target(draft.words[index])


@inner
def insert(draft: Record, place: int, word: int) -> None:
    """Put a word before an instruction, in the same block. A full draft loses its last instruction."""
    for index in range(place):
        block = draft.words[index]
        if form(block) >= Form.IF and place <= index + body(block) + otherwise(block):
            in_body = place <= index + body(block)
            draft.words[index] = with_blocks(block, body(block) + in_body, otherwise(block) + 1 - in_body)
    index = draft.count = min(draft.count + 1, CAPACITY)
    while index > place:
        draft.words[index] = draft.words[index - 1]
        index -= 1
    draft.words[min(place, CAPACITY)] = word


@inner
def spare_register(draft: Record, language: Record, kind: int, stream: Pointer) -> int:
    """Claim a register, if possible one whose value nothing could use."""
    free = language.registers[kind] & ~draft.busy
    if free == 0:
        return NOTHING
    unwritten = free & ~draft.at_hand & ~language.outputs
    register = any_member(unwritten if unwritten else free, stream)
    draft.busy |= 1 << register
    return register


@inner
def owe(draft: Record, language: Record, kind: int, used: int, depth: int, stream: Pointer) -> int:
    """A register that `settle` will compute, from the slot `used` if there is one."""
    if draft.owed_count == _MAX_OWED or depth > _MAX_DEPTH:
        return NOTHING
    register = spare_register(draft, language, kind, stream)
    if register != NOTHING:
        entry = draft.owed[draft.owed_count]
        entry[0], entry[1], entry[2] = register, used, depth
        draft.owed_count += 1
    return register


@inner
def settle(draft: Record, language: Record, place: int, stream: Pointer) -> None:
    """Insert the instructions that compute what is owed."""
    settled = 0
    while settled < draft.owed_count:
        register, used, depth = draft.owed[settled, 0], draft.owed[settled, 1], draft.owed[settled, 2]
        insert(draft, place, compose(draft, language, language.slot_type[register], register, used, depth, stream))
        settled += 1
    draft.owed_count = 0


@inlined
def _available(draft: Record, language: Record, kind: int) -> bool:
    return (draft.at_hand & language.registers[kind]) | language.inputs[kind] != 0


@inner
def any_operand(draft: Record, language: Record, kind: int, role: int, depth: int, stream: Pointer) -> int:
    """A constant, an input, a register at hand, or one that is then owed."""
    registers, inputs = draft.at_hand & language.registers[kind], language.inputs[kind]
    constant = language.constant_draws[kind, role, below(stream, CONSTANT_DRAWS)]
    if constant != ZERO and uniform(stream) < _CONSTANT_ODDS[role]:
        return constant
    if registers | inputs == 0 or uniform(stream) < _NEW_VALUE_ODDS[depth]:
        register = owe(draft, language, kind, NOTHING, depth + 1, stream)
        if register != NOTHING or registers | inputs == 0:
            return constant if register == NOTHING else register
    if below(stream, count_ones(registers) + count_ones(inputs)) < count_ones(inputs):
        return FIRST_INPUT + any_member(inputs, stream)
    register = any_member(registers, stream)
    draft.busy |= 1 << register
    return register


@inner
def _any_opcode(draft: Record, language: Record, group: int, taking: int, depth: int, stream: Pointer) -> int:
    """An opcode of a class, favouring those whose subjects are at hand, and that take the type `taking`."""
    code = 0
    for _ in range(_TRIES):
        code = language.opcode_draws[group, below(stream, OPCODE_DRAWS)]
        takes, missing = taking == NOTHING, False
        for index in range(language.arity[code]):
            kind = language.operand_type[code, index]
            takes |= kind == taking
            missing |= (
                kind != taking and language.role[code, index] == Role.SUBJECT and not _available(draft, language, kind)
            )
        if takes and (not missing or uniform(stream) < _MISSING_ODDS[depth]):
            break
    return code


@inner
def compose(draft: Record, language: Record, group: int, register: int, used: int, depth: int, stream: Pointer) -> int:
    """A new instruction of a class. It reads the slot `used`, if there is one, itself or through an owed register."""
    direct = used != NOTHING and (depth >= 2 or uniform(stream) >= _INDIRECT_ODDS)
    code = _any_opcode(draft, language, group, language.slot_type[used] if direct else NOTHING, depth, stream)
    word = packed(code, language.form[code], register, ZERO, ZERO, ZERO)
    arity, taken = language.arity[code], NOTHING
    if used != NOTHING:
        draft.busy |= register_set(used)
        taken = _place_for(language, code, language.slot_type[used], 0, stream) if direct else NOTHING
        if taken == NOTHING:
            taken = below(stream, arity)
            used = owe(draft, language, language.operand_type[code, taken], used, depth + 1, stream)
        taken = NOTHING if used == NOTHING else taken
        word = word if used == NOTHING else with_operand(word, taken, used)
    return _completed(draft, language, word, code, 0 if taken == NOTHING else 1 << taken, depth, stream)


@inner
def recompose(draft: Record, language: Record, group: int, old: int, stream: Pointer) -> int:
    """Another instruction in the place of `old`, with as many of its operands as fit."""
    kept = operand(old, 0)
    code = _any_opcode(draft, language, group, language.slot_type[kept], 0, stream)
    word = with_blocks(packed(code, language.form[code], target(old), ZERO, ZERO, ZERO), body(old), otherwise(old))
    draft.busy |= reads(old)
    filled = 0
    for index in range(3):
        slot = operand(old, index)
        same_place = language.operand_type[code, index] == language.slot_type[slot] and not filled >> index & 1
        place = index if same_place else _place_for(language, code, language.slot_type[slot], filled, stream)
        if slot != ZERO and place != NOTHING and (index == 0 or uniform(stream) < 0.75):
            word, filled = with_operand(word, place, slot), filled | 1 << place
    return _completed(draft, language, word, code, filled, 0, stream)


@inner
def _place_for(language: Record, code: int, kind: int, filled: int, stream: Pointer) -> int:
    """An unfilled operand of a type. Subjects are preferred."""
    places = subjects = 0
    for index in range(language.arity[code]):
        if language.operand_type[code, index] == kind and not filled >> index & 1:
            places |= 1 << index
            subjects |= (language.role[code, index] == Role.SUBJECT) << index
    if places == 0:
        return NOTHING
    return any_member(subjects if subjects and uniform(stream) < 0.5 else places, stream)


@inner
def _completed(draft: Record, language: Record, word: int, code: int, filled: int, depth: int, stream: Pointer) -> int:
    arity, varies = language.arity[code], False
    for index in range(arity):
        if not filled >> index & 1:
            # An operation on constants alone would be one more constant.
            role = Role.SUBJECT.value if 0 < index == arity - 1 and not varies else language.role[code, index]
            slot = any_operand(draft, language, language.operand_type[code, index], role, depth, stream)
            word = with_operand(word, index, slot)
        varies |= operand(word, index) < FIRST_CONSTANT or filled >> index > 1
    return word
