"""One attempt: score, select, vary, for ever. Stopping, logging and saving belong to the caller."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Indices, Machine, Regressor, Seeder, Segmented, Variation
from evosynth.core.types import Value
from evosynth.core.workers import Workers
from evosynth.search.cases import Schedule
from evosynth.search.generation import Bookmark, Generation
from evosynth.search.judge import Judge
from evosynth.search.regression import FitJudge
from evosynth.search.selection import Selection


@dataclass(frozen=True, slots=True)
class Plan:
    population: int
    cases: Schedule
    selection: Selection
    variation: Sequence[tuple[float, Variation]]
    """Each child is made by one of these, drawn by weight."""
    tolerance: float = 0.0
    """The largest error that still counts as a pass."""
    behaviours: bool = False
    """Whether each generation keeps a hash of its outputs."""
    measure: Callable[[Value, Value], float] | None = None
    """How far a wrong output is from the expected one, in place of the machine's own errors."""
    bookmarks: bool = False
    """Whether each generation has one."""
    resumable: bool = True
    """Whether a bookmark holds all that the methods remember."""
    heirs: Genomes | None = None
    """Earlier programs, the best first. They take up to half the places at the start of every third attempt."""


def evolve(
    machine: Machine,
    plan: Plan,
    key: Key,
    workers: Workers,
    start: Genomes | None = None,
    attempt: int | None = None,
    resume: Bookmark | None = None,
) -> Iterator[Generation]:
    """Only an `attempt` of the main search gets the machine's seeds and the plan's heirs."""
    seeder = machine if isinstance(machine, Seeder) and start is None and not plan.measure else None
    segmented = machine if isinstance(machine, Segmented) else None
    judge = judge_for(machine, plan, workers)
    if resume:
        judge.resume(resume)
        start = resume.genomes
    score = plan.cases.start(judge)
    if hasattr(plan.selection, "start"):
        plan = replace(plan, selection=plan.selection.start(judge))
    genomes = machine.create(plan.population, key.child("create"), workers) if start is None else start
    if plan.heirs and attempt is not None and attempt % 3 == 0 and start is None:
        genomes = _with_heirs(genomes, plan.heirs, judge)
    if seeder and attempt is not None and not resume and (seeded := seeder.seeds(attempt, workers)):
        _sow(genomes, *seeded, judge)
    parents, counted = np.empty((len(genomes), 0), np.int64), 0
    for number in itertools.count(resume.number if resume else 0):
        bookmark = judge.bookmark(number, genomes) if plan.bookmarks else None
        if plan.behaviours:
            judge.watch(genomes)
        cases, errors = score(genomes, key.child("cases", number))
        spent, counted = judge.executions - counted, judge.executions
        lengths = segmented.whole_lengths(genomes) if segmented else None
        extras = judge.seen(cases), lengths, bookmark
        generation = Generation(number, genomes, cases, errors, spent, judge.champion, parents, plan.tolerance, *extras)
        yield generation
        genomes, parents = breed(generation, plan, key.child("breed", number), workers)


def judge_for(machine: Machine, plan: Plan, workers: Workers) -> Judge:
    regressor = machine if isinstance(machine, Regressor) else None
    if plan.behaviours or plan.measure:
        from evosynth.search.outputs import Inspected

        machine = Inspected(machine, plan.measure, plan.tolerance)
    return (
        FitJudge(machine, regressor, workers, plan.tolerance) if regressor else Judge(machine, workers, plan.tolerance)
    )


def _with_heirs(created: Genomes, heirs: Genomes, judge: Judge) -> Genomes:
    judge.check(heirs[[0]])
    genomes, rows = created[np.arange(len(created))], np.arange(len(created) // 2) % len(heirs)
    genomes.genes[-len(rows) :], genomes.lengths[-len(rows) :] = heirs.genes[rows], heirs.lengths[rows]
    return genomes


def _sow(genomes: Genomes, seeds: Genomes, executions: int, judge: Judge) -> None:
    judge.executions += executions
    if len(seeds):
        judge.check(seeds)  # a schedule might overlook them, and no child is an exact copy
        count = min(len(seeds), len(genomes))
        genomes.genes[:count], genomes.lengths[:count] = seeds.genes[:count], seeds.lengths[:count]


def breed(generation: Generation, plan: Plan, key: Key, workers: Workers) -> tuple[Genomes, Indices]:
    """The children, and the parents of each."""
    if len(plan.variation) == 1:  # nothing to draw, and the couples are the lineage
        vary, children = plan.variation[0][1], generation.genomes.blank(plan.population)
        couples = plan.selection(generation, len(children) * vary.parents, key.child("select"), workers)
        couples = couples.reshape(len(children), vary.parents)
        vary(generation.genomes, couples, children, key.child("vary", 0), workers)
        return children, couples
    weights = np.array([weight for weight, _ in plan.variation])
    counts = key.generator().multinomial(plan.population, weights / weights.sum()).tolist()
    broods = [(count, vary) for count, (_, vary) in zip(counts, plan.variation, strict=True) if count]
    needed = sum(count * vary.parents for count, vary in broods)
    parents = plan.selection(generation, needed, key.child("select"), workers)
    children = generation.genomes.blank(plan.population)
    lineage = np.full((plan.population, max(vary.parents for _, vary in plan.variation)), -1)
    born = used = 0
    for count, vary in broods:
        couples = parents[used : used + count * vary.parents].reshape(count, vary.parents)
        vary(generation.genomes, couples, children[born : born + count], key.child("vary", born), workers)
        lineage[born : born + count, : vary.parents] = couples
        born, used = born + count, used + couples.size
    return children, lineage
