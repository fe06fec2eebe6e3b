"""How often each program is selected, against probabilities that are computed exactly."""

import functools
import itertools

import numpy as np
import pytest

from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation
from evosynth.search.selection import Lexicase, Tournament

DRAWS = 400_000


def select(selection, errors, lengths=None, threads=1, count=DRAWS):
    errors = np.array(errors, np.float64)
    lengths = np.ones(len(errors), np.int64) if lengths is None else np.array(lengths)
    genomes = Genomes(np.zeros((len(errors), 1)), lengths)
    generation = Generation(0, genomes, np.arange(errors.shape[1]), errors, 0, None)
    return selection(generation, count, Key.from_seed(1), Workers(threads))


def assert_frequencies(chosen, chances):
    """Each count is within five standard deviations, so one with no chance is zero."""
    counts = np.bincount(chosen, minlength=len(chances))
    assert sum(chances) == pytest.approx(1)
    assert np.all(np.abs(counts - DRAWS * chances) <= 5 * np.sqrt(DRAWS * chances * np.abs(1 - chances)) + 1e-3)


def lexicase_chances(errors):
    """Every order of the errors is as likely, and so is every survivor."""
    errors = np.array(errors)

    @functools.cache
    def chances(pool, cases):
        if not cases:
            return np.bincount(pool, minlength=len(errors)) / len(pool)
        best = errors[list(pool)].min(axis=0)
        kept = {case: tuple(row for row in pool if errors[row, case] == best[case]) for case in cases}
        return np.mean([chances(kept[case], cases - {case}) for case in cases], axis=0)

    return chances(tuple(range(len(errors))), frozenset(range(errors.shape[1])))


def rivals(seed, count, width):
    """Rows of equal total, so that none is dominated and many can win."""
    return np.random.default_rng(seed).multinomial(width + 2, np.ones(width) / width, count)


MATRICES = {
    "one program": [[3, 1]],
    "one error": [[2], [1], [1], [5]],
    "all equal": [[1, 2]] * 5,
    "specialists and a generalist": [[0, 9, 9], [9, 0, 9], [9, 9, 0], [1, 1, 1], [0, 9, 8]],
    "copies": [[0, 1, 2], [0, 1, 2], [0, 1, 2], [1, 0, 2], [0, 2, 0], [0, 2, 0]],
    "fractions and penalties": [[0.1, 1e30, 0], [0.1 + 1e-12, 0, 0], [0.1, 1e30, 1e-300], [1e30, 0, 0]],
    "exactly 64 rows": np.unique(rivals(1, 200, 6), axis=0)[:64],
    "65 rows": np.unique(rivals(1, 200, 6), axis=0)[:65],
    "hundreds of rows": rivals(2, 500, 7),
}


@pytest.mark.parametrize("name", MATRICES)
def test_lexicase_frequencies(name):
    assert_frequencies(select(Lexicase(), MATRICES[name]), lexicase_chances(MATRICES[name]))


def test_parsimony_prefers_the_shortest_of_equal_programs():
    chosen = select(Lexicase(parsimony=2), [[0, 1], [0, 1], [0, 1], [1, 0], [1, 1]], lengths=[5, 3, 9, 50, 1])
    assert_frequencies(chosen, np.array([3 / 18, 5 / 18, 1 / 18, 1 / 2, 0]))


@pytest.mark.parametrize("size", [1, 2, 5])
def test_tournament_frequencies(size):
    errors = np.array([[4, 4], [0, 3], [2, 1], [9, 0], [1, 1]])
    tournaments = itertools.product(range(len(errors)), repeat=size)
    winners = [min(entrants, key=lambda row: errors[row].sum()) for entrants in tournaments]
    assert_frequencies(select(Tournament(size), errors), np.bincount(winners) / len(winners))


@pytest.mark.parametrize("selection", [Lexicase(), Lexicase(parsimony=3), Tournament()])
def test_threads_do_not_change_the_result(selection):
    errors, lengths = np.tile(rivals(3, 300, 20), (2, 1)), np.arange(600) % 7
    alone, *shared = (select(selection, errors, lengths, threads, 10_001) for threads in (1, 2, 3))
    assert all(np.array_equal(alone, chosen) for chosen in shared)
