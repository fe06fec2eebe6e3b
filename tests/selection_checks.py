"""Error matrices, and ways to compare how often programs are selected with how often they should be."""

import functools

import numpy as np
import pytest

from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers
from evosynth.search.generation import Generation

DRAWS = 400_000


def select(selection, errors, lengths=None, threads=1, count=DRAWS, behaviours=None):
    errors = np.array(errors, np.float64)
    lengths = np.ones(len(errors), np.int64) if lengths is None else np.array(lengths)
    genomes = Genomes(np.zeros((len(errors), 1)), lengths)
    generation = Generation(0, genomes, np.arange(errors.shape[1]), errors, 0, None, outputs=behaviours)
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
