"""Mutations that rewrite, insert or delete instructions. Each one changes live code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, advance, data, local, move
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.keys import Key, below, start_stream, uniform
from evosynth.core.population import Genomes, Indices
from evosynth.core.types import Type
from evosynth.core.workers import Workers
from evosynth.primitives.operation import Role
from evosynth.register.drafting import (
    DRAFT,
    NOTHING,
    any_member,
    any_operand,
    compose,
    focus,
    insert,
    owe,
    recompose,
    settle,
    size_of,
    spare_register,
)
from evosynth.register.flow import analyse, compact, prune, span
from evosynth.register.language import TYPES, Language
from evosynth.register.layout import (
    CAPACITY,
    FIRST_CONSTANT,
    ZERO,
    Record,
    body,
    form,
    opcode,
    operand,
    otherwise,
    packed,
    reads,
    target,
    with_blocks,
    with_operand,
    with_target,
)
from evosynth.register.variants import Form, opcode_of


class Edit(IntEnum):
    OPERAND = 0
    """Read another value."""
    NUDGE = 1
    """Move a constant to one near it."""
    WRAP_OPERAND = 2
    """Pass an operand through a new instruction."""
    OPERATION = 3
    """Do something else with the same operands."""
    REPLACE = 4
    """Compute the same register in a new way."""
    DELETE = 5
    HOIST = 6
    """Skip from an earlier instruction to this one's target."""
    BLOCK = 7
    """Change a block's extent, or an instruction's target."""
    WRAP = 8
    """Pass a result through a new instruction."""
    INSERT = 9
    """Set a live register."""
    BRANCH = 10
    """Give a register another value under a new condition."""
    LOOP = 11
    """Update a register in a new loop."""


EXPLORING = {
    Edit.OPERAND: 16,
    Edit.NUDGE: 4,
    Edit.WRAP_OPERAND: 14,
    Edit.OPERATION: 12,
    Edit.REPLACE: 8,
    Edit.DELETE: 7,
    Edit.HOIST: 4,
    Edit.BLOCK: 2,
    Edit.WRAP: 18,
    Edit.INSERT: 3,
    Edit.BRANCH: 8,
    Edit.LOOP: 3,
}
SHRINKING = EXPLORING | {
    Edit.DELETE: 20,
    Edit.HOIST: 12,
    Edit.OPERAND: 30,
    Edit.OPERATION: 25,
    Edit.WRAP: 8,
    Edit.LOOP: 0,
}

_EDITS = len(Edit)
_TRIES = 2
_FIRST_LONGEST = 4
_IF, _WHILE, _FOR = range(TYPES, TYPES + 3)
_EMPTY_IF = opcode_of("copy", Type.BOOL, Form.IF)
_COPIES = np.array([opcode_of("copy", kind) for kind in Type])


@dataclass(frozen=True, slots=True)
class Mutation:
    language: Language
    edits: Mapping[Edit, float] = field(default_factory=lambda: EXPLORING)
    again: float = 0.3
    """After each edit, the chance of one more."""
    growth: float = 1.0
    """The chance that children may be one instruction longer than the population's longest. At 1 there is no bound."""
    largest: int = 2**31
    """The most that a child's size may be."""
    graft: bool = False
    """Whether the first edit instead makes use of a value that a second parent computes."""

    @property
    def parents(self) -> int:
        return 1 + self.graft

    def __call__(self, genomes: Genomes, parents: Indices, children: Genomes, key: Key, workers: Workers) -> None:
        odds = np.cumsum([self.edits.get(edit, 0.0) for edit in Edit], dtype=np.float64)
        longest = CAPACITY
        if self.growth < 1:
            longest = max(_FIRST_LONGEST, int(genomes.lengths.max()) + (key.word % 1000 < 1000 * self.growth))
        rules = (odds, self.again, longest, self.largest, self.graft)
        source = (genomes.genes, genomes.lengths, parents, self.language.tables, *rules)
        workers.split(
            len(children),
            lambda *span: _mutate(*source, key.word, np.empty(1, DRAFT), children.genes, children.lengths, *span),
            most=50_000,
            least=200,
        )


@kernel
def _mutate(
    genes: Indices,
    lengths: Indices,
    parents: Indices,
    tables: NDArray[np.void],
    odds: NDArray[np.float64],
    again: float,
    longest: int,
    largest: int,
    graft: bool,
    key: int,
    drafts: NDArray[np.void],
    child_genes: Indices,
    child_lengths: Indices,
    start: int,
    stop: int,
) -> None:
    language, draft, stream = tables[0], drafts[0], local(1, np.int64)
    words, outputs, flow = data(draft["words"]), language["outputs"], draft["flow"]
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        mother, father = parents[slot, 0], parents[slot, parents.shape[1] - 1]
        for _ in range(_TRIES):
            draft["count"] = prune(advance(data(genes), mother * CAPACITY), lengths[mother], outputs, flow, words)
            donor = advance(data(genes), father * CAPACITY)
            if not (graft and _graft(draft, language, donor, lengths[father], stream)):
                _apply(draft, language, _any_edit(odds, stream), stream)
            draft["count"] = prune(words, draft["count"], outputs, flow, words)
            while uniform(stream) < again:
                _apply(draft, language, _any_edit(odds, stream), stream)
                draft["count"] = prune(words, draft["count"], outputs, flow, words)
            if _fits(draft, language, longest, largest):
                break
        while not _fits(draft, language, longest, largest):
            _apply(draft, language, Edit.DELETE.value if below(stream, 2) else Edit.HOIST.value, stream)
            draft["count"] = prune(words, draft["count"], outputs, flow, words)
        move(advance(data(child_genes), slot * CAPACITY), words, draft["count"])
        child_lengths[slot] = draft["count"]


@inlined
def _any_edit(odds: NDArray[np.float64], stream: Pointer) -> int:
    draw, edit = uniform(stream) * odds[_EDITS - 1], 0
    for index in range(_EDITS - 1):
        edit += odds[index] <= draw
    return edit


@inlined
def _fits(draft: Record, language: Record, longest: int, largest: int) -> bool:
    return draft.count <= longest and size_of(data(draft.words), draft.count, language) <= largest


@inlined
def _class_of(language: Record, word: int) -> int:
    return TYPES + form(word) - Form.IF.value if form(word) >= Form.IF else language.target_type[opcode(word)]


@inner
def _apply(draft: Record, language: Record, edit: int, stream: Pointer) -> None:
    if edit >= Edit.WRAP or draft.count == 0:
        _extend(draft, language, max(edit, Edit.WRAP.value), NOTHING, 0, stream)
        return
    place = below(stream, draft.count)
    word, group = draft.words[place], _class_of(language, draft.words[place])
    focus(draft, place)
    if edit <= Edit.WRAP_OPERAND:
        word = _with_other_operand(draft, language, word, edit, stream)
    elif edit == Edit.OPERATION or (edit == Edit.REPLACE and group == _FOR):
        word = recompose(draft, language, group, word, stream)
    elif edit == Edit.REPLACE:
        word = with_blocks(
            compose(draft, language, group, target(word), NOTHING, 0, stream), body(word), otherwise(word)
        )
    elif edit == Edit.DELETE or (edit == Edit.HOIST and group >= TYPES):
        gone = 1 << place if edit == Edit.DELETE else span(place, draft.flow.stop[place])
        draft.count = compact(data(draft.words), draft.count, ~gone, draft.flow, data(draft.words))
        return
    elif edit == Edit.HOIST:
        alike = 0
        for index in range(place):
            alike |= (_class_of(language, draft.words[index]) == group) << index
        word = with_target(draft.words[any_member(alike, stream)], target(word)) if alike else word
    elif group >= TYPES:
        word = with_blocks(
            word, max(1, body(word) + below(stream, 3) - 1), max(0, otherwise(word) + below(stream, 3) - 1)
        )
    else:
        word = with_target(word, any_member(language.registers[group], stream))
    if word == draft.words[place] or (group == _FOR and not _fits_target(language, word)):
        draft.owed_count = 0
        word = _with_other_operand(draft, language, draft.words[place], Edit.OPERAND.value, stream)
    draft.words[place] = word
    settle(draft, language, place, stream)


@inlined
def _fits_target(language: Record, word: int) -> bool:
    return language.target_type[opcode(word)] == language.slot_type[target(word)]


@inner
def _with_other_operand(draft: Record, language: Record, word: int, edit: int, stream: Pointer) -> int:
    code = opcode(word)
    index = below(stream, language.arity[code])
    old, kind = operand(word, index), language.operand_type[code, index]
    new = NOTHING
    if edit == Edit.WRAP_OPERAND:
        new = owe(draft, language, kind, old if old < FIRST_CONSTANT else NOTHING, 0, stream)
    elif edit == Edit.NUDGE and FIRST_CONSTANT <= old < language.drawn_slots:
        near = old + (2 * below(stream, 2) - 1) * (1 + below(stream, 1 << below(stream, 4)))
        new = near if FIRST_CONSTANT < near < language.drawn_slots and language.slot_type[near] == kind else NOTHING
    for _ in range(4):
        if new in (NOTHING, old):
            new = any_operand(draft, language, kind, language.role[code, index], 0, stream)
    return with_operand(word, index, new)


@inner
def _extend(draft: Record, language: Record, edit: int, given: int, earliest: int, stream: Pointer) -> None:
    """Add instructions that set a live register. They use the slot `given`, if there is one."""
    place = draft.count if uniform(stream) < 0.4 else draft.count - below(stream, draft.count + 1)
    focus(draft, place)
    live = draft.flow.live[place]
    if live == 0 or place < earliest:
        place, live = draft.count, language.outputs
        focus(draft, place)
    register = any_member(live, stream)
    kind, old = language.slot_type[register], register
    if edit == Edit.WRAP:
        word = compose(draft, language, kind, register, old if draft.at_hand >> old & 1 else NOTHING, 0, stream)
        for index in range(language.arity[opcode(word)]):
            if (
                given != NOTHING
                and operand(word, index) != old
                and language.operand_type[opcode(word), index] == language.slot_type[given]
            ):
                word, given = with_operand(word, index, given), NOTHING
        if given != NOTHING:
            draft.owed_count = 0
            word = compose(draft, language, kind, register, given, 0, stream)
        insert(draft, place, word)
        settle(draft, language, place, stream)
        return
    before, head = draft.count, NOTHING
    if edit == Edit.LOOP:
        draft.at_hand |= 1 << register
        head = compose(draft, language, _FOR if uniform(stream) < 0.75 else _WHILE, 0, NOTHING, 0, stream)
        if form(head) == Form.FOR:
            given = spare_register(draft, language, language.target_type[opcode(head)], stream)
            if given == NOTHING:
                return
            head = with_target(head, given)
    elif edit == Edit.BRANCH:
        head = compose(draft, language, _IF, 0, NOTHING, 0, stream)
    if head != NOTHING:
        insert(draft, place, head)
        settle(draft, language, place, stream)
        place += draft.count - before
        draft.at_hand |= 1 << target(head) if form(head) == Form.FOR else 0
    if draft.count + 1 >= CAPACITY:
        return
    word = _assignment(draft, language, register, given, edit == Edit.LOOP, stream)
    if head == NOTHING:
        insert(draft, place, word)
    else:
        place -= 1
        insert(draft, place, with_blocks(head, 1, 0))  # the head's first copy becomes its body
        place += 1
        draft.words[place] = word
    settle(draft, language, place, stream)


@inner
def _assignment(draft: Record, language: Record, register: int, given: int, updates: bool, stream: Pointer) -> int:
    """An instruction that sets a register: from its own value if it `updates`, else often to a plain copy."""
    kind = language.slot_type[register]
    if updates:
        return compose(draft, language, kind, register, register, 0, stream)
    fits = given != NOTHING and language.slot_type[given] == kind
    if (fits or given == NOTHING) and uniform(stream) < (0.8 if fits else 0.5):
        source = given if fits else any_operand(draft, language, kind, Role.VALUE.value, 1, stream)
        return packed(_COPIES[kind], Form.PLAIN.value, register, source, ZERO, ZERO)
    return compose(draft, language, kind, register, given, 0, stream)


@inner
def _graft(draft: Record, language: Record, donor: Pointer, donor_count: int, stream: Pointer) -> bool:
    """Put the start of another program first, keep its last result in a register of its own, and use that."""
    taken = donor_count if uniform(stream) < 0.5 else below(stream, donor_count + 1)
    if taken == 0 or draft.count + taken + 1 >= CAPACITY or form(donor[taken - 1]) >= Form.IF:
        return False
    draft.busy = draft.at_hand = language.outputs
    for index in range(draft.count):
        draft.busy |= reads(draft.words[index]) | 1 << target(draft.words[index])
    result = target(donor[taken - 1])
    kept = spare_register(draft, language, language.slot_type[result], stream)
    if kept == NOTHING:
        return False
    words = data(draft.words)
    move(advance(words, taken + 1), words, draft.count)
    nested = False
    for index in range(taken):
        inside = min(body(donor[index]), taken - 1 - index)
        words[index] = with_blocks(donor[index], inside, min(otherwise(donor[index]), taken - 1 - index - inside))
        nested |= inside + otherwise(words[index]) > 0
    words[taken] = packed(_COPIES[language.slot_type[result]], Form.PLAIN.value, kept, result, ZERO, ZERO)
    if not nested:
        words[taken] = with_target(words[taken - 1], kept)
        words[taken - 1] = packed(_EMPTY_IF, Form.IF.value, 0, ZERO, ZERO, ZERO)
    draft.count += taken + 1
    analyse(words, draft.count, language.outputs, draft.flow)
    _extend(draft, language, Edit.BRANCH.value if uniform(stream) < 0.4 else Edit.WRAP.value, kept, taken + 1, stream)
    return True
