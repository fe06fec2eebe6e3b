"""Make a program smaller without making it worse on any case."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices, Variation
from evosynth.search.judge import Judge

_FIRST_CASES = 3
_PROBE_CASES = 48
_MAX_SURVIVORS = 96


@dataclass(frozen=True, slots=True)
class Effort:
    batch: int = 1000
    """Candidates in a round."""
    patience: int = 30
    """It ends after this many rounds without a smaller program."""
    rounds: int = 400
    slack: int = 0
    """How much larger than the best an equivalent program may be, as a step towards a smaller one."""


def simplify(judge: Judge, genome: Genomes, vary: Variation, effort: Effort, key: Key) -> Iterator[Genomes]:
    """Ever smaller genomes. A passed case stays passed, and no other error grows."""
    sizes = judge.machine.sizes
    allowed = np.maximum(judge.errors(genome, judge.all_cases), judge.tolerance).reshape(len(judge.all_cases), -1)
    # Candidates meet these cases first, and the most telling of them lead.
    probes = key.generator().permutation(len(allowed))[:_PROBE_CASES]
    pool, best_size, improved = genome, sizes(genome)[0], 0
    for number in range(effort.rounds):
        if number - improved >= effort.patience:
            return
        candidates = pool.blank(effort.batch)
        parents = key.child("parents", number).generator().integers(len(pool), size=(effort.batch, vary.parents))
        parents[::3] = 0
        vary(pool, parents, candidates, key.child("vary", number), judge.workers)
        candidates = candidates[np.flatnonzero(sizes(candidates) <= best_size + effort.slack)]
        candidates = _passing(judge, candidates, probes[:_FIRST_CASES], allowed)
        candidates = _varied(candidates, sizes(candidates))
        candidates = _passing(judge, candidates, probes[_FIRST_CASES:], allowed)
        if len(candidates) and sizes(candidates[:1])[0] < best_size:
            worse = np.flatnonzero(_worse(judge, candidates[:1], judge.all_cases, allowed)[0])
            if len(worse):
                probes, pool = np.concatenate([worse[:1], probes]), genome
                continue
            genome, best_size, improved = candidates[[0]], sizes(candidates[:1])[0], number
            yield genome
        pool = Genomes(
            np.concatenate([genome.genes, candidates.genes]), np.concatenate([genome.lengths, candidates.lengths])
        )


def _worse(judge: Judge, genomes: Genomes, cases: Indices, allowed: Errors) -> Indices:
    errors = judge.errors(genomes, cases).reshape(len(genomes), len(cases), -1)
    return (errors > allowed[cases]).sum(axis=2)


def _passing(judge: Judge, genomes: Genomes, cases: Indices, allowed: Errors) -> Genomes:
    if len(genomes) == 0 or len(cases) == 0:
        return genomes
    return genomes[np.flatnonzero(~_worse(judge, genomes, cases, allowed).any(axis=1))]


def _varied(genomes: Genomes, sizes: Indices) -> Genomes:
    """The smallest first. Each size gets its share of the places, so that larger steps are not crowded out."""
    order = np.argsort(sizes, kind="stable")
    rank_in_size = np.arange(len(order)) - np.searchsorted(sizes[order], sizes[order])
    return genomes[order[np.sort(np.argsort(rank_in_size, kind="stable")[:_MAX_SURVIVORS])]]
