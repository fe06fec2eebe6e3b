"""Lexicase selection on bit sets of the distinct error vectors."""

from typing import NamedTuple

import numpy as np

from evosynth.core.intrinsics import Pointer, advance, as_word, data, local, trailing_zeros, wrapping_multiply
from evosynth.core.kernel import inlined, kernel
from evosynth.core.keys import Key, below, scramble, start_stream
from evosynth.core.population import Errors, Indices
from evosynth.core.workers import Workers

_SELECTIONS_PER_CALL = 4096
_SHARED_STEPS = 6
"""Selections that begin with the same cases share the pools of up to this many steps."""
_FEW_WORDS = 24
"""So small a pool is filtered sooner than the selections are sorted."""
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
    chosen, slots, words = np.empty(count, np.int64), np.arange(count), elites.shape[1]
    if words > _FEW_WORDS:  # otherwise time would grow with the square of the population
        openings = np.empty(count)
        _number_openings(len(by_case), key.word, openings)
        slots = np.argsort(openings)

    def choose(start: int, stop: int) -> None:
        scratch = np.empty(2 * len(by_case) + 2 * words * (_SHARED_STEPS + 2), np.int64)
        _choose(by_case, elites, members, bounds, lengths, parsimony, key.word, scratch, slots[start:stop], chosen)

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
def _number_openings(cases: int, key: int, openings: Errors) -> None:
    """For each selection, its first draws as the digits of one number."""
    stream = local(1, np.int64)
    for slot in range(len(openings)):
        start_stream(stream, key, slot)
        opening = 0.0
        for used in range(min(cases, _SHARED_STEPS)):
            opening = opening * cases + below(stream, cases - used)
        openings[slot] = opening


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
    slots: Indices,
    chosen: Indices,
) -> None:
    """A pool is a bit set that lists only its non-empty words: `words` places for them, and as many for where they lie.

    Each of the first steps leaves a pool of its own, which serves the next selection too if its `path` is the same.
    """
    (cases, distinct), words = by_case.shape, elites.shape[1]
    order, swaps, pools = data(scratch), advance(data(scratch), cases), advance(data(scratch), 2 * cases)
    stream, path, sizes = local(1, np.int64), local(_SHARED_STEPS, np.int64), local(_SHARED_STEPS, np.int64)
    for case in range(cases):
        order[case] = case
    for word in range(words):
        pools[word], pools[words + word] = -1, word
    known = 0
    for slot in slots:
        start_stream(stream, key, slot)
        pool, filled, used = pools, words, 0
        while used < cases and (filled > 1 or pool[0] ^ (1 << trailing_zeros(pool[0]))):
            swap = swaps[used] = used + below(stream, cases - used)
            order[used], order[swap] = order[swap], order[used]
            case, kept = order[used], advance(pools, 2 * words * (min(used, _SHARED_STEPS) + 1))
            if used < known and path[used] == case:
                filled = sizes[used]
            else:
                elite, column = advance(data(elites), case * words), advance(data(by_case), case * distinct)
                filled = _keep_best(pool, kept, words, filled, elite, column)
                if used < _SHARED_STEPS:
                    path[used], sizes[used], known = case, filled, used + 1
            pool, used = kept, used + 1
        while used:  # restore the order, so that a slot's draws do not depend on the slots before it
            used -= 1
            order[used], order[swaps[used]] = order[swaps[used]], order[used]
        group = 64 * pool[words] + trailing_zeros(pool[0])
        first, size = bounds[group], bounds[group + 1] - bounds[group]
        winner = members[first + below(stream, size)]
        for _ in range(min(parsimony, size) - 1):
            rival = members[first + below(stream, size)]
            winner = rival if lengths[rival] < lengths[winner] else winner
        chosen[slot] = winner


@inlined
def _keep_best(pool: Pointer, best: Pointer, words: int, filled: int, elite: Pointer, column: Pointer) -> int:
    """Filter a pool of `filled` words on one case, into `best`, which may be the same."""
    places, best_places = advance(pool, words), advance(best, words)
    shared = 0
    for word in range(filled):
        shared |= pool[word] & elite[places[word]]
    kept = 0
    if shared:
        for word in range(filled):
            bits = pool[word] & elite[places[word]]
            best[kept], best_places[kept] = bits, places[word]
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
        best[kept], best_places[kept] = bits, place
        kept += bits != 0
    return kept
