"""The loop, on a toy machine: a genome is a list of numbers, and it passes case k when it holds k."""

import math
from dataclasses import replace

import numpy as np
import pytest

from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers
from evosynth.search.attempts import Budget, Progress, Restarts, search
from evosynth.search.cases import AllCases, Sampled
from evosynth.search.judge import Judge
from evosynth.search.loop import Plan, evolve
from evosynth.search.selection import Lexicase
from evosynth.search.simplify import Effort, simplify
from evosynth.search.variation import Crossover


class Collector:
    def __init__(self, case_count):
        self.case_count, self.executions = case_count, 0

    def create(self, count, key, workers):
        return Genomes(key.generator().integers(20, size=(count, 60), dtype=np.int16), np.full(count, 3))

    def errors(self, genomes, cases, workers):
        self.executions += len(genomes) * len(cases)
        held = [set(genes[:length]) for genes, length in zip(genomes.genes.tolist(), genomes.lengths, strict=True)]
        return np.array([[float(case not in numbers) for case in cases] for numbers in held]).reshape(len(held), -1)

    def sizes(self, genomes):
        return genomes.lengths


def plan(cases):
    return Plan(40, cases, Lexicase(), [(1.0, Crossover())])


def finished(machine, budget, threads):
    start = Progress(next(evolve(Collector(99), plan(AllCases()), Key(0), Workers())).champion)
    return list(search(machine, plan(Sampled(4, 2)), Restarts(3), budget, start, Key(1), threads))[-1]


def test_restart_lengths_follow_luby():
    assert [Restarts(10, longest=4).length(n) for n in range(15)] == [10 * k for k in (1, 1, 2, 1, 1, 2, 4) * 2] + [40]


@pytest.mark.parametrize("budget", [Budget(), Budget(generations=2), Budget(executions=400)])
def test_threads_change_nothing(budget):
    outcomes = [finished(Collector(8), budget, threads) for threads in (1, 2, 5)]
    assert outcomes == [outcomes[0]] * 3
    assert outcomes[0].champion.solved == (budget == Budget())
    assert outcomes[0].generations == budget.generations or budget.generations == math.inf


def test_every_execution_is_counted():
    machine = Collector(25)
    assert finished(machine, Budget(generations=20), 1).executions == machine.executions


def test_a_failure_in_a_thread_reaches_the_caller():
    machine = Collector(5)
    machine.create = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        finished(machine, Budget(), 2)


def test_a_counterexample_joins_the_active_cases():
    score = Sampled(size=2, counterexamples=1).start(Judge(Collector(50), Workers()))
    all_but_one = Genomes(np.array([[case for case in range(50) if case != 31]]), np.array([49]))
    assert 31 not in score(all_but_one, Key(9))[0]
    assert all(31 in score(all_but_one, Key(number))[0] for number in range(1, 9))


@pytest.mark.parametrize("dtype", [np.int8, np.int64, "V12"])
def test_crossover_splices_runs_of_any_width(dtype):
    width = np.dtype(dtype).itemsize
    parents = Genomes(np.repeat(np.arange(16, dtype=np.uint8), width).view(dtype).reshape(2, 8), np.array([5, 8]))
    children = parents.blank(2000)
    Crossover()(parents, np.tile([0, 1], (2000, 1)), children, Key(1), Workers(2))
    numbers = children.genes.view(np.uint8)[:, ::width].tolist()
    made = {tuple(row[:length]) for row, length in zip(numbers, children.lengths, strict=True)}
    cuts = [(a, b, c, d) for b in range(6) for a in range(b + 1) for d in range(8, 17) for c in range(8, d + 1)]
    possible = {(*range(a), *range(c, d)[: 3 + b - a], *range(b, 5)) for a, b, c, d in cuts}
    assert made <= possible
    assert len(made) > 0.8 * len(possible)


def test_simplifying_keeps_every_case_though_it_probes_few():
    needed = np.random.default_rng(1).permutation(np.arange(100) % 70)
    genome = Genomes(needed[None], np.array([100]))
    *_, smallest = simplify(Judge(Collector(80), Workers()), genome, Crossover(), Effort(300, patience=60), Key(1))
    assert smallest.lengths[0] < 90
    assert set(smallest.genes[0, : smallest.lengths[0]]) == set(range(70))


@pytest.mark.parametrize("restarts", [Restarts(3), None])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_search_goes_on_from_any_progress_as_it_would_have(monkeypatch, restarts, threads):
    monkeypatch.setattr("evosynth.search.attempts._BOOKMARK_SECONDS", 0)
    marked, budget = replace(plan(Sampled(4, 2)), bookmarks=True), Budget(generations=14)
    first = Progress(next(evolve(Collector(99), marked, Key(0), Workers())).champion)

    def steps(start):
        return list(search(Collector(25), marked, restarts, budget, start, Key(1), threads))

    unbroken = steps(first)
    assert any(step.bookmark for step in unbroken)
    for step in unbroken[:-1]:
        assert steps(step)[-1] == steps(replace(step, bookmark=None))[-1] == unbroken[-1]
