"""How often each program is selected, against probabilities that are computed exactly."""

import itertools

import numpy as np
import pytest
from selection_checks import MATRICES, assert_frequencies, lexicase_chances, rivals, select

from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.search import lexicase
from evosynth.search.selection import Lexicase, Tournament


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


def test_selections_that_share_their_first_steps_choose_as_they_would_alone():
    errors = rivals(4, 5000, 12).astype(float)
    assert len(np.unique(errors, axis=0)) > 64 * lexicase._FEW_WORDS

    class OneAtATime(Workers):
        def split(self, count, job, most=1, least=1):
            super().split(count, job, most=1)

    given = errors, np.arange(5000) % 7, 3, 3000, Key(1)
    chosen = lexicase.lexicase(*given, Workers())
    assert np.array_equal(chosen, lexicase.lexicase(*given, OneAtATime()))
    assert np.array_equal(chosen[:100], lexicase.lexicase(*given[:3], 100, Key(1), Workers()))
