"""Recording, observing, starting from a population, and the loop as an iterator."""

import numpy as np
import pytest

import evosynth
from evosynth.api.settings import resolve_settings
from evosynth.api.solve import solve
from evosynth.api.synthesize import as_examples

NOISE = as_examples([(x, (x * 7919) % 101 ^ 37) for x in range(40)])
SMALL = {"seed": 1, "population": 40, "generations": 12, "simplify": False, "restarts": {"generations": 3}}


def rows_of(observe=None, start=None, **settings):
    rows = []
    result = solve(NOISE, resolve_settings(SMALL, settings), record=rows.append, observe=observe, start=start)
    return rows, result


def test_rows_come_in_order_whatever_the_threads():
    rows, result = rows_of(threads=1)
    assert [row["generation"] for row in rows] == list(range(12))
    assert [row["attempt"] for row in rows] == [0] * 3 + [1] * 3 + [2] * 6
    assert rows[-1]["executions"] == result.executions
    assert rows_of(threads=3)[0] == rows_of(threads=3, observe=lambda _: None)[0] == rows


def test_an_observer_ends_the_run():
    seen = []
    rows, result = rows_of(lambda generation: seen.append(generation) or len(seen) == 5, threads=2)
    assert result.generations == len(rows) == 5
    assert [generation.number for generation in seen] == [0, 1, 2, 0, 1]
    assert rows[4]["error_diversity"] == len(np.unique(seen[4].errors, axis=0)) / 40


def test_a_run_starts_from_a_given_population():
    *_, last = evosynth.generations(NOISE, **SMALL)
    seen = []
    rows_of(seen.append, last.genomes, seed=2)
    assert seen[0].genomes is last.genomes
    with pytest.raises(evosynth.InputError, match="first population"):
        rows_of(start=last.genomes[:0])


def test_the_iterator_gives_the_first_attempt():
    run = evosynth.generations(NOISE, **SMALL)
    rows = [run.metrics(generation) for generation in run]
    recorded, _ = rows_of(restarts=False)
    assert all(row.items() <= full.items() for row, full in zip(rows, recorded, strict=True))
