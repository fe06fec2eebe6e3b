"""Case schedules on a machine whose errors are a table, so that every addition and every charge can be predicted."""

from collections import Counter

import numpy as np
import pytest

from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers
from evosynth.search.judge import Judge
from evosynth.search.methods.counterexamples import InformalCDGP
from evosynth.search.methods.downsampling import DownSampled, InformedDownSampled, farthest_first


class Table:
    """A genome is the number of its row. Each case has two errors, of which the first is zero."""

    def __init__(self, rows):
        self.rows, self.case_count, self.executions = np.array(rows, float), len(rows[0]), 0

    def errors(self, genomes, cases, workers):
        errors = self.rows[genomes.genes[:, 0]][:, cases]
        self.executions += errors.size
        return np.stack([0 * errors, errors], axis=2).reshape(len(errors), -1)

    def sizes(self, genomes):
        return genomes.lengths


def history(schedule, rows, generations, seed=0):
    """The active cases and the executions of each generation, and the judge."""
    judge = Judge(Table(rows), Workers())
    score, genomes = schedule.start(judge), Genomes(np.arange(len(rows))[:, None], np.ones(len(rows), np.int64))
    active, totals = [], [0]
    for number in range(generations):
        active.append(score(genomes, Key(seed).child(number))[0].tolist())
        totals.append(judge.executions)
    assert judge.executions == judge.machine.executions
    return active, np.diff(totals).tolist(), judge


def first_cases(count=30, seed=0, **options):
    active = history(InformalCDGP(**options), np.ones((1, count)), 1, seed)[0][0]
    return active, sorted(set(range(count)) - set(active))


def failing(*case_lists, count=30):
    return [np.isin(np.arange(count), cases) for cases in case_lists]


def test_ten_random_cases_stay_while_nobody_passes_them():
    active, spent, _ = history(InformalCDGP(), np.ones((4, 30)), 5)
    assert len(set(active[0])) == 10 and active == [active[0]] * 5
    assert first_cases(seed=1)[0] != active[0]
    assert spent == [4 * 10 + 30] + [4 * 10] * 4


def test_every_passer_is_checked_and_adds_a_case_that_it_fails():
    first, rest = first_cases()
    active, spent, judge = history(InformalCDGP(), failing(rest[:1], rest[:1], rest[5:6], [first[0], rest[9]]), 3)
    assert active[1] == active[2] == [*first, rest[0], rest[5]]
    assert spent == [4 * 10 + 3 * 30, 4 * 12, 4 * 12]
    assert judge.champion.failures == 1


def test_the_counterexample_is_uniform_among_the_failures():
    places = Counter()
    for seed in range(300):
        failures = first_cases(seed=seed)[1][3:6]
        places[failures.index(history(InformalCDGP(), failing(failures), 2, seed)[0][1][-1])] += 1
    assert all(65 < places[place] < 135 for place in range(3))


def test_a_solution_becomes_the_champion():
    assert history(InformalCDGP(), failing(range(30), []), 1)[2].champion.solved


def test_a_timed_addition_is_the_hardest_inactive_case_and_is_charged():
    first, rest = first_cases()
    rows = failing([*first, rest[2], rest[7]], [*first, rest[2], rest[7]], [*first, rest[7], rest[1]])
    active, spent, _ = history(InformalCDGP(every=3), rows, 7)
    assert [cases[10:] for cases in active] == [[]] * 3 + [[rest[7]]] * 3 + [[rest[7], rest[2]]]
    assert spent[1:] == [30, 3 * 30, 33, 33, 3 * 30, 36]


def test_timed_additions_break_ties_at_random_and_end_with_the_cases():
    runs = [history(InformalCDGP(initial=1, every=1), np.ones((2, 4)), 6, seed)[0] for seed in range(150)]
    assert all(sorted(run[3]) == sorted(run[5]) == [0, 1, 2, 3] for run in runs)
    assert len({tuple(run[1]) for run in runs}) == 12


def test_a_counterexample_restarts_the_clock():
    rest = first_cases()[1]
    active = history(InformalCDGP(every=2), failing(rest[:2]), 4)[0]
    assert list(map(len, active)) == [10, 11, 11, 12]


def test_the_threshold_admits_near_passers():
    first, rest = first_cases()
    rows = failing([*first[:2], rest[0]], [*first[:3], rest[1]], first[:1])
    active, spent, _ = history(InformalCDGP(threshold=0.8), rows, 2)
    assert active[1] == [*first, rest[0]] and spent[0] == 3 * 10 + 2 * 30


def test_the_cap_drops_the_cases_that_most_pass():
    first, rest = first_cases()
    active = history(InformalCDGP(cap=10), failing(rest[:1], rest[1:2], first[2:], first[1:], first[2:]), 2)[0]
    assert active[1] == [*first[2:], *active[1][-2:]] and set(active[1][-2:]) == set(rest[:2])
    assert len(history(InformalCDGP(cap=10), failing(*([case] for case in rest)), 2)[0][1]) == 10


def test_random_samples_are_even_and_checks_are_charged():
    active, spent, _ = history(DownSampled(rate=0.25), np.ones((3, 20)), 400)
    assert all(len(set(cases)) == 5 for cases in active) and spent[:3] == [3 * 5 + 20, 15, 15]
    assert all(60 < count < 140 for count in np.bincount(np.ravel(active)))
    _, spent, judge = history(DownSampled(rate=0.25, checks=2), np.zeros((3, 20)), 1)
    assert spent == [3 * 5 + 2 * 20] and judge.champion.solved


def test_informed_samples_take_one_case_of_each_kind():
    kinds = np.repeat([0, 1, 2], [17, 2, 1])
    active, spent, _ = history(InformedDownSampled(0.15, parent_rate=1, every=4), np.eye(3)[:, kinds], 6)
    assert all(sorted(kinds[cases]) == [0, 1, 2] for cases in active)
    assert spent[1:] == [9, 9, 9, 9 + 3 * 20, 9]


@pytest.mark.parametrize("programs", [2, 9, 300])
def test_each_informed_case_is_a_farthest_one(programs):
    random = np.random.default_rng(programs)
    failed = random.random((programs, 40)) < 0.5
    distances = (failed[:, :, None] != failed[:, None]).sum(axis=0)
    chosen = farthest_first(failed, 25, random)
    assert len(set(chosen)) == 25
    for place in range(1, 25):
        nearest = distances[chosen[:place]].min(axis=0)
        assert nearest[chosen[place]] == nearest.max()
