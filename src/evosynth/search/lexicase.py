"""Lexicase selection on bit sets of the distinct error vectors."""

from typing import NamedTuple

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, as_word, data, local, trailing_zeros, wrapping_multiply
from evosynth.core.kernel import inlined, kernel
from evosynth.core.keys import Key, below, scramble, start_stream
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers

_SELECTIONS_PER_CALL = 4096
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


def group_rows(errors: Errors) -> tuple[Indices, Indices]:
    """Programs ordered so that equal error vectors lie together, and the bounds of each group."""
    members, groups = np.empty(len(errors), np.int64), np.empty(len(errors), np.int64)
    bounds = np.zeros(len(errors) + 2, np.int64)
    table = np.full(2 << len(errors).bit_length(), -1, np.int64)
    return members, bounds[: _group(errors, table, groups, members, bounds) + 1]


class Distinct(NamedTuple):
    """The distinct error vectors of a population. The programs that share one are a group."""

    members: Indices
    bounds: Indices
    """Group `g` is the members from `bounds[g]` up to `bounds[g + 1]`."""
    by_case: Errors
    """Errors by groups."""
    elites: Indices
    """For each error, a bit set of the groups in which it is lowest."""

    @property
    def groups(self) -> Indices:
        """Of each program."""
        groups = np.empty_like(self.members)
        groups[self.members] = np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))
        return groups

    def any_member(self, groups: Indices, random: np.random.Generator) -> Indices:
        return self.members[random.integers(self.bounds[groups], self.bounds[groups + 1])]


def distinct_rows(errors: Errors) -> Distinct:
    members, bounds = group_rows(errors)
    distinct, cases = len(bounds) - 1, errors.shape[1]
    by_case = np.empty((cases, distinct))
    elites = np.zeros((cases, -(-distinct // 64)), np.int64)
    _mark_elites(errors, members, bounds, by_case, elites)
    return Distinct(members, bounds, by_case, elites)


def lexicase(errors: Errors, lengths: Indices, parsimony: int, count: int, key: Key, workers: Workers) -> Indices:
    members, bounds, by_case, elites = distinct_rows(errors)
    chosen = np.empty(count, np.int64)

    def choose(start: int, stop: int) -> None:
        scratch = np.empty(2 * len(by_case) + 2 * elites.shape[1], np.int64)
        _choose(by_case, elites, members, bounds, lengths, parsimony, key.word, scratch, chosen, start, stop)

    workers.split(count, choose, _SELECTIONS_PER_CALL, least=_SELECTIONS_PER_CALL * 8 // len(by_case))
    return chosen


@kernel
def _group(errors: Errors, table: Indices, groups: Indices, members: Indices, bounds: Indices) -> int:
    count, width = errors.shape
    distinct = 0
    for program in range(count):
        row = advance(data(errors), program * width)
        digest = 0
        for case in range(width):
            word = as_word(row[case])
            digest ^= wrapping_multiply(word ^ (word >> 32) ^ case, _HASH_MULTIPLIER + 2 * case * case)
        place = scramble(digest) & (len(table) - 1)
        while table[place] >= 0 and not _equal(row, advance(data(errors), table[place] * width), width):
            place = (place + 1) & (len(table) - 1)
        if table[place] < 0:
            table[place], groups[program] = program, distinct
            distinct += 1
        groups[program] = groups[table[place]]
        bounds[groups[program] + 2] += 1
    for group in range(distinct):
        bounds[group + 2] += bounds[group + 1]
    for program in range(count):
        members[bounds[groups[program] + 1]] = program
        bounds[groups[program] + 1] += 1
    return distinct


@inlined
def _equal(a: Pointer, b: Pointer, width: int) -> bool:
    differences = 0
    for case in range(width):
        differences |= as_word(a[case]) ^ as_word(b[case])
    return differences == 0


@kernel
def _mark_elites(errors: Errors, members: Indices, bounds: Indices, by_case: Errors, elites: Indices) -> None:
    cases, distinct = by_case.shape
    for group in range(distinct):
        row = advance(data(errors), members[bounds[group]] * cases)
        for case in range(cases):
            data(by_case)[case * distinct + group] = row[case]
    for case in range(cases):
        column = advance(data(by_case), case * distinct)
        lowest = column[0]
        for group in range(distinct):
            lowest = column[group] if column[group] < lowest else lowest
        for word in range(elites.shape[1]):
            bits = 0
            for bit in range(min(64, distinct - 64 * word)):
                bits |= (1 if column[64 * word + bit] == lowest else 0) << bit
            elites[case, word] = bits


@kernel
def _choose(
    by_case: Errors,
    elites: Indices,
    members: Indices,
    bounds: Indices,
    lengths: Indices,
    parsimony: int,
    key: int,
    scratch: Indices,
    chosen: Indices,
    start: int,
    stop: int,
) -> None:
    (cases, distinct), words = by_case.shape, elites.shape[1]
    order, swaps = data(scratch), advance(data(scratch), cases)
    pool, places = advance(swaps, cases), advance(swaps, cases + words)
    stream = local(1, np.int64)
    for case in range(cases):
        order[case] = case
    for slot in range(start, stop):
        start_stream(stream, key, slot)
        for word in range(words):
            pool[word], places[word] = -1, word
        filled, used = words, 0
        while used < cases and (filled > 1 or pool[0] ^ (1 << trailing_zeros(pool[0]))):
            swap = swaps[used] = used + below(stream, cases - used)
            order[used], order[swap] = order[swap], order[used]
            case = order[used]
            elite = advance(data(elites), case * words)
            filled = _keep_best(pool, places, filled, elite, advance(data(by_case), case * distinct))
            used += 1
        while used:  # restore the order, so that a slot's draws do not depend on the slots before it
            used -= 1
            order[used], order[swaps[used]] = order[swaps[used]], order[used]
        group = 64 * places[0] + trailing_zeros(pool[0])
        first, size = bounds[group], bounds[group + 1] - bounds[group]
        winner = members[first + below(stream, size)]
        for _ in range(min(parsimony, size) - 1):
            rival = members[first + below(stream, size)]
            winner = rival if lengths[rival] < lengths[winner] else winner
        chosen[slot] = winner


@inlined
def _keep_best(pool: Pointer, places: Pointer, filled: int, elite: Pointer, column: Pointer) -> int:
    """Filter the pool on one case. It is a bit set that lists only its `filled` non-empty words."""
    shared = 0
    for word in range(filled):
        shared |= pool[word] & elite[places[word]]
    kept = 0
    if shared:
        for word in range(filled):
            bits = pool[word] & elite[places[word]]
            pool[kept], places[kept] = bits, places[word]
            kept += bits != 0
        return kept
    lowest = np.inf
    for word in range(filled):
        rest, place, bits = pool[word], places[word], 0
        while rest:
            bit = trailing_zeros(rest)
            rest ^= 1 << bit
            error = column[64 * place + bit]
            if error < lowest:
                lowest, kept, bits = error, 0, 0
            bits |= (1 if error == lowest else 0) << bit
        pool[kept], places[kept] = bits, place
        kept += bits != 0
    return kept
