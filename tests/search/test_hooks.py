"""Recording, observing, starting from a population, and the loop as an iterator."""

import re
import subprocess
import sys

import numpy as np
import pytest

import evosynth
from evosynth.api.settings import resolve_settings
from evosynth.api.solve import solve
from evosynth.api.synthesize import as_examples
from evosynth.search.catalogue import SCHEDULES, SELECTIONS
from evosynth.search.generation import Generation
from evosynth.search.metrics import METRICS, hyperselection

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


@pytest.mark.parametrize("engine", ["register", "push"])
@pytest.mark.parametrize(
    "method", [*({"selection": name} for name in SELECTIONS), *({"cases": name} for name in SCHEDULES)], ids=str
)
def test_every_method_runs_alike_on_any_threads(method, engine):
    settings = {"engine": engine, "metrics": list(METRICS), "generations": 5, **method}
    assert rows_of(threads=1, **settings)[0] == rows_of(threads=2, observe=lambda _: None, **settings)[0]


@pytest.mark.parametrize("engine", ["register", "push"])
@pytest.mark.parametrize("output", [lambda x: x * x % 7, lambda x: "ab"[: x % 3], lambda x: (x > 2, ["a"] * x)])
def test_behaviours_are_equal_where_outputs_are(engine, output):
    examples, outputs = [(x, output(x)) for x in range(6)], []
    settings = {"engine": engine, "seed": 2, "population": 60, "generations": 3, "cases": "all", "threads": 1}
    plain = list(evosynth.generations(examples, **settings))[-1]
    kept = list(evosynth.generations(examples, metrics="behavioural_diversity", **settings))[-1]
    assert np.array_equal(plain.errors, kept.errors) and plain.executions == kept.executions

    def number_of(actual, expected):
        outputs.append(repr(actual))
        return 1 + outputs.index(repr(actual))

    named = next(evosynth.generations(examples, measure=number_of, start=kept.genomes, **settings))
    for names, hashes in zip(named.errors.reshape(60, 6, -1).transpose(1, 0, 2), kept.behaviours.T, strict=True):
        assert np.array_equal((names[:, None] == names).all(axis=2), hashes[:, None] == hashes)


def test_hyperselection_counts_shares_of_the_selections():
    parents = np.array([0] * 10 + [1] * 9 + [2] * 5 + [3] * 4 + list(range(4, 76))).repeat(2)
    generation = Generation(1, None, None, None, 0, None, np.stack([parents, np.full(200, -1)], axis=1))
    assert hyperselection(generation) == {"hyperselection_1": 76, "hyperselection_5": 3, "hyperselection_10": 1}


@pytest.mark.parametrize(("cases", "extra"), [("all", [0] * 5), ("downsampled", [0, 0, 12, 20, 20])])
def test_the_archive_is_run_again_and_charged_when_the_cases_change(cases, extra):
    selection = {"name": "novelty", "additions": 3, "archive": 5}
    run = list(evosynth.generations(NOISE, **SMALL | {"generations": 5, "selection": selection, "cases": cases}))
    assert [each.executions - 40 * len(each.cases) for each in run[1:]] == extra[1:]


def test_the_default_search_imports_no_other_method():
    script = "import evosynth, sys; evosynth.synthesize([(1, 2), (2, 3)], generations=1); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not re.search(r"evosynth\.(search\.(methods|outputs)|api\.own_operators|push)", modules)


def test_kernels_load_from_the_cache_without_the_rest_of_the_compiler():
    script = "import evosynth, sys; evosynth.synthesize([(1, 2), (2, 3)], generations=1); print(*sys.modules)"
    for _ in range(2):  # the first may compile
        modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"scipy.linalg", "numba.np.linalg"} & set(modules.split())
