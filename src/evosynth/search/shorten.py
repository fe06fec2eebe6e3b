"""After a first solution, spend a bounded effort on smaller ones. They are easier to read, and more often right."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Machine, Variation
from evosynth.core.workers import Workers
from evosynth.search.judge import Judge
from evosynth.search.loop import Plan, evolve
from evosynth.search.simplify import Effort, simplify

_GENERATIONS = 40
_LANES = 2
"""Attempts in a round: one that repairs cut-down copies of the solution, and one from a random population."""
_QUICK_ROUNDS, _MOST_PATIENCE, _SIZE_FOR_ONE_ROUND = 6, 32, 24
_SIZE_FOR_A_BIT, _LEAST_DOUBT, _MOST_DOUBT = 0.5, 0.5, 4


def shorten(
    machine: Machine,
    genome: Genomes,
    shrink: Variation,
    effort: Effort,
    plan_below: Callable[[int], Plan],
    key: Key,
    workers: Workers,
    favourite: tuple[Genomes, float] | None = None,
    keeper: Judge | None = None,
    evidence: float = math.inf,
) -> Iterator[Genomes]:
    """Ever smaller genomes, none worse on any case. `plan_below(size)` breeds only programs under that size.

    The `favourite` is another solution, with the size that one must be under to take its place. The `keeper`
    remembers the latest round, and a later call goes on from there. `evidence` is how many bits the outputs hold.
    """
    alone = replace(workers, threads=1)
    judge = Judge(machine, alone)
    keeper = keeper or judge
    numbers, kept = keeper.memory.numbers, keeper.memory.genomes
    size = numbers.get("size", favourite[1] if favourite else math.inf)
    if "shortened" not in kept:
        if favourite and machine.sizes(genome)[0] >= size:
            yield favourite[0]
        for smaller in simplify(judge, genome, shrink, effort, key):
            if machine.sizes(genome := smaller)[0] < size:
                yield genome
    genome = kept.get("shortened", genome)[:1]
    if judge.check(genome).any():
        return
    size, failed_rounds = max(0, int(min(size, machine.sizes(genome)[0]))), max(0, numbers.get("failed rounds", 0))
    for number in itertools.count(int(numbers.get("round", 0))):
        if failed_rounds >= _patience(size, evidence):
            return
        kept["shortened"] = genome
        numbers.update({"size": size, "failed rounds": failed_rounds, "round": number})
        keeper.offer_checkpoint()
        plan, rivals = plan_below(size), [genome] * _LANES

        def attempt(lane: int, _: int, plan: Plan = plan, rivals: list[Genomes] = rivals, number: int = number) -> None:
            own_key = key.child("shorten", number, lane)
            found = _solution(machine, plan, None if lane else rivals[lane], own_key, alone)
            if found is not None:
                rivals[lane] = [found, *simplify(Judge(machine, alone), found, shrink, effort, own_key)][-1]

        workers.split(_LANES, attempt, most=1)
        failed_rounds += 1
        for rival in rivals:
            if (rival_size := int(machine.sizes(rival)[0])) < size:
                genome, size, failed_rounds = rival, rival_size, 0
                yield genome


def _patience(size: int, evidence: float) -> int:
    """A large solution is likely to have a smaller rival, and one that is large beside the evidence to be wrong."""
    doubt = min(_MOST_DOUBT, max(_LEAST_DOUBT, size / (_SIZE_FOR_A_BIT * evidence)))
    usual = min(_MOST_PATIENCE, size**2 / _SIZE_FOR_ONE_ROUND**2)
    return int(max(doubt * usual, min(usual, _QUICK_ROUNDS)))


def _solution(machine: Machine, plan: Plan, parent: Genomes | None, key: Key, workers: Workers) -> Genomes | None:
    """`parent` has no children that fit the plan unchanged, so they are all cut down."""
    parents = machine.create(plan.population, key, workers) if parent is None else parent
    first, vary = parents.blank(plan.population), plan.variation[0][1]
    chosen = np.arange(plan.population).reshape(-1, 1) % len(parents)
    vary(parents, chosen, first, key.child("first"), workers)
    for generation in itertools.islice(evolve(machine, plan, key, workers, first), _GENERATIONS):
        if generation.champion.solved:
            return generation.champion.genome
    return None
