"""Where features meet: subfunctions with the search's methods, and linked functions with files of settings."""

import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

import evosynth
from evosynth import InputError
from evosynth.api.settings import read_settings
from evosynth.cli import app
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.register.segments import segment
from evosynth.search.selection import Lexicase

EXAMPLES = [((a, b), a * a * b - 7) for a in range(-3, 4) for b in range(4)]
SMALL = {"seed": 1, "threads": 1, "population": 40, "subfunctions": 2}

needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


def functions_of(genomes, row):
    parts = (segment(genomes, function) for function in range(3))
    return [part.genes[row, : part.lengths[row]].tolist() for part in parts]


def extended(parent, new_gene, random):
    return [*parent, new_gene()]


@pytest.mark.parametrize("population", [2, 40])
def test_an_own_variation_changes_one_function_and_keeps_the_others(population):
    run = evosynth.generations(EXAMPLES, variation=extended, **{**SMALL, "population": population})
    before, after, changed = next(run), next(run), set()
    for row, (parent,) in enumerate(after.parents):
        old, new = functions_of(before.genomes, parent), functions_of(after.genomes, row)
        (function,) = (index for index in range(3) if old[index] != new[index])
        assert new[function][:-1] == old[function]
        changed.add(function)
    assert population == 2 or changed == {0, 1, 2}


def test_sizes_and_parsimony_count_subfunctions():
    run = evosynth.generations(EXAMPLES, **SMALL)
    generation = next(run)
    lengths = [sum(map(len, functions_of(generation.genomes, row))) for row in range(40)]
    metrics = run.metrics(generation)
    assert (metrics["mean_size"], metrics["max_size"]) == (sum(lengths) / 40, max(lengths))
    generation.errors[:] = 1
    chosen = Lexicase(parsimony=2000)(generation, 400, Key(1), Workers())
    assert np.median(np.array(lengths)[chosen]) == min(lengths)


@pytest.mark.parametrize("setting", [{"subfunctions": 1}, {"recursion": True}, {"memory": 4}, {"jumps": True}])
def test_push_refuses_a_feature_that_it_would_ignore(setting):
    with pytest.raises(InputError, match="needs the register engine"):
        evosynth.synthesize(EXAMPLES, preset="icdgp", generations=1, **setting)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "f.c").write_text("long scramble(short x) { return x * 7919L % 1013; }")
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{x},{x * 7919 % 1013}\n" for x in range(30)))
    return tmp_path


def test_a_link_in_a_file_of_settings_is_relative_to_it(folder):
    (folder / "s.toml").write_text('link = ["f.c: long scramble(short)", "libm.so.6: double cbrt(double)"]')
    expected = [f"{folder / 'f.c'}: long scramble(short)", "libm.so.6: double cbrt(double)"]
    assert read_settings(folder / "s.toml")["link"] == expected


@needs_compiler
def test_a_study_refuses_a_bad_link_before_it_starts(folder):
    (folder / "s.toml").write_text('problems = ["t.csv"]\n[settings]\nlink = "f.c: int absent(int)"')
    with pytest.raises(InputError, match="has no function absent"):
        evosynth.run_study(folder / "s.toml", folder / "out")
    assert not (folder / "out").exists()


@needs_compiler
def test_bench_links(folder):
    (folder / "g.c").write_text("int euclid(int a, int b) { return b > 0 && a >= 0 ? euclid(b, a % b) : a; }")
    options = ["--link", str(folder / "g.c"), "--generations", "3", "--seed", "1", "--threads", "1", "--json"]
    assert json.loads(CliRunner().invoke(app, ["bench", "psb2/gcd", *options]).stdout)["generalised"]


def test_solve_does_not_overwrite_a_linked_file(folder):
    helpers, text = folder / "helpers.py", "def twice(x: int) -> int:\n    return 2 * x\n"
    helpers.write_text(text)
    options = ["--link", str(helpers), "-o", str(helpers), "--generations", "1"]
    done = CliRunner().invoke(app, ["solve", str(folder / "t.csv"), *options])
    assert "would be overwritten" in f"{done.output}{done.exception}" and helpers.read_text() == text
