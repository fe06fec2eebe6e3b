"""The published selection methods, against exact probabilities or plain versions."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from selection_checks import DRAWS, MATRICES, assert_frequencies, lexicase_chances, select

from evosynth.core.workers import Workers
from evosynth.search.catalogue import SELECTIONS, method_at
from evosynth.search.methods.batch import BatchLexicase
from evosynth.search.methods.dalex import DALex
from evosynth.search.methods.epsilon import EpsilonLexicase
from evosynth.search.methods.novelty import Novelty, NoveltyLexicase, novelty
from evosynth.search.methods.objectives import ClusteredObjectives, crowded_order, x_means
from evosynth.search.methods.plexicase import Plexicase
from evosynth.search.methods.sharing import FitnessSharing

RANDOM = np.random.default_rng(5)
SMALL = {name: np.array(rows, float) for name, rows in MATRICES.items() if len(rows) < 10} | {
    "whole numbers": RANDOM.integers(5, size=(70, 5)).astype(float),
    "real numbers": RANDOM.exponential(size=(41, 4)),
    "many copies": RANDOM.exponential(size=(9, 5))[RANDOM.integers(9, size=30)],
}


def over_all_orders(errors, survivors_of):
    orders = list(itertools.permutations(range(errors.shape[1])))
    pools = [survivors_of(list(order)) for order in orders]
    return sum(np.bincount(pool, minlength=len(errors)) / len(pool) for pool in pools) / len(orders)


def tournament_chances(costs, size):
    costs = np.round(costs, 12)
    no_better, worse = ((costs >= costs[:, None]).mean(axis=1), (costs > costs[:, None]).mean(axis=1))
    return (no_better**size - worse**size) / (costs == costs[:, None]).sum(axis=1)


@pytest.mark.parametrize("form", ["static", "semi-dynamic", "dynamic"])
@pytest.mark.parametrize("name", SMALL)
def test_epsilon_lexicase(name, form):
    errors = SMALL[name]

    def survivors_of(order):
        pool = np.arange(len(errors))
        for case in order:
            spread = errors[pool, case] if form == "dynamic" else errors[:, case]
            lowest = errors[:, case].min() if form == "static" else errors[pool, case].min()
            near = pool[errors[pool, case] <= lowest + np.median(np.abs(spread - np.median(spread)))]
            pool = near if len(near) else pool
        return pool

    assert_frequencies(select(EpsilonLexicase(form), errors), over_all_orders(errors, survivors_of))


@pytest.mark.parametrize("size", [1, 2, 3, 99])
@pytest.mark.parametrize("name", ["all equal", "copies", "whole numbers", "many copies"])
def test_batch_lexicase(name, size):
    errors = SMALL[name]

    def survivors_of(order):
        pool = np.arange(len(errors))
        for first in range(0, len(order), size):
            sums = errors[pool][:, order[first : first + size]].sum(axis=1)
            pool = pool[sums == sums.min()]
        return pool

    assert_frequencies(select(BatchLexicase(size), errors), over_all_orders(errors, survivors_of))


@pytest.mark.parametrize("deviation", [0.5, 5, 5.01])
@pytest.mark.parametrize("name", ["one program", "specialists and a generalist", "real numbers", "many copies"])
def test_dalex_against_a_plain_product(name, deviation):
    errors = SMALL[name]
    vectors, owners, copies = np.unique(errors, axis=0, return_inverse=True, return_counts=True)
    weights = np.exp(np.random.default_rng(1).normal(0, deviation, (DRAWS, errors.shape[1])))
    expected = (np.bincount((weights @ vectors.T).argmin(axis=1), minlength=len(vectors)) / copies)[owners.ravel()]
    counts = np.bincount(select(DALex(deviation), errors), minlength=len(errors))
    assert np.all(np.abs(counts - expected) <= 5 * np.sqrt(counts + expected))


def test_dalex_keeps_weights_that_floats_would_lose():
    errors, draws = [[5, 5, 1, 9], [5, 5, 2, 0], [5, 6, 0, 0], [1e30, 0, 0, 1], [1e30, 0, 1, 0]], 4000
    exact = Counter()
    for weights in np.exp(np.random.default_rng(1).normal(0, 100, (draws, 4))).tolist():
        sums = [sum(Fraction(w) * Fraction(e) for w, e in zip(weights, row, strict=True)) for row in errors]
        exact[sums.index(min(sums))] += 1
    shares = np.bincount(select(DALex(100), errors), minlength=5) / DRAWS
    assert shares == pytest.approx([exact[row] / draws for row in range(5)], abs=0.025)


@pytest.mark.parametrize("name", MATRICES)
def test_dalex_tends_to_lexicase(name):
    assert_frequencies(select(DALex(1e9), MATRICES[name]), lexicase_chances(MATRICES[name]))


@pytest.mark.parametrize("alpha", [0, 1, 2.5])
@pytest.mark.parametrize("errors", [*SMALL.values(), (RANDOM.random((150, 60)) < np.linspace(0.01, 0.3, 150)[:, None])])
def test_plexicase(errors, alpha):
    vectors, owners, copies = np.unique(errors, axis=0, return_inverse=True, return_counts=True)
    best = vectors == vectors.min(axis=0)
    for b, a in itertools.permutations(range(len(vectors)), 2):
        if (vectors[a] <= vectors[b]).all():
            best[b] = False
    marks = best * best.sum(axis=1, keepdims=True)
    weights = (marks / marks.sum(axis=0)).sum(axis=1)
    weights = np.where(weights > 0, weights**alpha, 0)
    assert_frequencies(select(Plexicase(alpha), errors), (weights / weights.sum() / copies)[owners.ravel()])


@pytest.mark.parametrize("name", SMALL)
def test_fitness_sharing(name):
    rewards = [[1 / (1 + error) for error in row] for row in SMALL[name]]
    fitness = [sum(own / sum(row[case] for row in rewards) for case, own in enumerate(mine)) for mine in rewards]
    assert_frequencies(select(FitnessSharing(3), SMALL[name]), tournament_chances(-np.array(fitness), 3))


def plain_novelty(behaviours, neighbours):
    distances = (behaviours[:, None] != behaviours).sum(axis=2)
    return np.sort(distances, axis=1)[:, 1 : neighbours + 1].mean(axis=1)


@pytest.mark.parametrize("shape", [(2, 1), (30, 3), (90, 32), (90, 75)])
def test_novelty(shape):
    behaviours = np.random.default_rng(2).integers(3, size=shape).astype(float)
    assert novelty(behaviours, 25, Workers()) == pytest.approx(plain_novelty(behaviours, 25))
    chosen = select(Novelty(neighbours=4, size=2), np.zeros(shape), behaviours=behaviours)
    assert_frequencies(chosen, tournament_chances(-plain_novelty(behaviours, 4), 2))


def test_novelty_lexicase():
    behaviours = np.random.default_rng(3).integers(-2, 3, size=(40, 3)).astype(float)
    scores = np.hstack([np.abs(behaviours), (behaviours[:, None] == behaviours).sum(axis=1)])
    assert_frequencies(select(NoveltyLexicase(), np.abs(behaviours), behaviours=behaviours), lexicase_chances(scores))


@pytest.mark.parametrize("skills", [1, 2, 3, 4])
def test_clustering_finds_planted_skills(skills):
    random = np.random.default_rng(skills)
    skill_of_case = np.arange(60) % skills
    passes = (random.random((skills, 200)) < 0.5)[skill_of_case] ^ (random.random((60, 200)) < 0.02)
    found = sorted(cluster.tolist() for cluster in x_means(passes, 6, random))
    assert found == [np.flatnonzero(skill_of_case == skill).tolist() for skill in range(skills)]
    assert len(x_means(passes, 2, random)) == min(2, skills)


def test_fronts_match_peeling():
    points = np.random.default_rng(4).integers(6, size=(120, 3)).astype(float)
    dominates = (points[:, None] >= points).all(axis=2) & (points[:, None] > points).any(axis=2)
    fronts, left = np.zeros(120, int), np.ones(120, bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        fronts += left
    assert np.array_equal(np.floor(crowded_order(points)), fronts)


def test_crowding_prefers_the_ends_and_then_the_lonely():
    order = crowded_order(np.array([[0, 10], [1, 9], [2, 8], [7, 3], [10, 0]], float))
    assert order[0] == order[4] < order[3] < order[2] < order[1]


@pytest.mark.parametrize(("combine", "costs"), [("product", [0, 1, 1, 1, 1]), ("pareto", [0, 1, 1, 2, 1])])
def test_clustered_objectives(combine, costs):
    errors = np.repeat([[0, 0], [0, 3], [2, 0], [1, 1], [0, 1]], [9, 3], axis=1)
    assert_frequencies(select(ClusteredObjectives(4, combine, 2), errors), tournament_chances(np.array(costs), 2))


@pytest.mark.parametrize(
    "selection",
    [*(method_at(place)() for place in SELECTIONS.values()), DALex(1), *map(EpsilonLexicase, ("static", "dynamic"))],
    ids=repr,
)
def test_threads_do_not_change_the_result(selection):
    errors = np.random.default_rng(6).integers(4, size=(300, 20)).astype(float)[np.arange(500) % 300]
    alone, *shared = (select(selection, errors, None, threads, 3001, errors) for threads in (1, 2, 3))
    assert all(np.array_equal(alone, chosen) for chosen in shared)
