"""Whatever a loader is given, it refuses with an `InputError`, or gives something that kernels and writers can use."""

import contextlib
import functools
import io
import itertools
import json
import zipfile

import numpy as np
import pytest
from damage import chances, damaged, fuzz, garbled
from hypothesis import given
from hypothesis import strategies as st

from evosynth import InputError, generations, load_program, push, run_study
from evosynth.api.engine import engine_named
from evosynth.api.settings import read_settings, resolve_settings
from evosynth.core.keys import Key
from evosynth.core.packing import loading, pack, unpack
from evosynth.core.workers import Workers
from evosynth.problem.examples import Example, Examples
from evosynth.problem.readers import from_python, read_examples
from evosynth.problem.workbook_writer import workbook_bytes
from evosynth.push.instructions.table import INSTRUCTIONS
from evosynth.studies.definition import read_study, study_from
from evosynth.studies.populations import load_population
from evosynth.studies.results import load_results

MIXED = from_python([((f"ab {n}", [n, 7, n * n], n / 4), (f"{n * 31 % 7}!", n * 1.7 % 1)) for n in range(1, 7)])
WHOLE = from_python([((n, n % 3), n * 37 % 11) for n in range(8)])
REAL = from_python([((n / 2, n % 3 + 0.5), n * 1.37 % 2) for n in range(8)])
KINDS = {
    "register": (MIXED, {"jumps": True}),
    "subfunctions": (WHOLE, {"subfunctions": 1, "recursion": True, "memory": 4}),
    "push": (MIXED, {"engine": "push", "max_initial_genome_size": 12}),
    "cgps": (WHOLE, {"preset": "cgps", "subfunctions": 1, "max_length": 6}),
    "regression": (REAL, {"preset": "regression", "max_length": 6}),
}
STUDY = {
    "problems": [{"source": "sums.csv", "types": {"a": "int"}}],
    "runs": 1,
    "settings": {"generations": 2, "population": 6, "simplify": False, "metrics": ["error_diversity"], "threads": 1},
    "save": {"from_generation": 1},
    "treatments": {"small": {"selection": {"name": "tournament", "size": 2}, "restarts": {"generations": 9}}},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def engine_of(kind):
    examples, settings = KINDS[kind]
    settings = resolve_settings(settings, {"seed": 1, "threads": 1})
    return engine_named(settings.engine)(examples, settings, None)


@functools.cache
def evolved(kind):
    """A saved population, and its longest programs."""
    examples, settings = KINDS[kind]
    run = generations(examples, **settings, population=30, seed=1, threads=1)
    genomes = next(itertools.islice(run, 8, None)).genomes
    longest = [genomes[index : index + 1] for index in np.argsort(-genomes.lengths)[:8]]
    return engine_of(kind).save_population(genomes[:5]), [run.program(genome).to_json() for genome in longest]


@pytest.mark.parametrize("kind", KINDS)
@fuzz(40)
@given(chance=chances)
def test_programs(folder, kind, chance):
    (folder / "program.json").write_text(json.dumps(damaged(chance.choice(evolved(kind)[1]), chance)))
    try:
        program = load_program(folder / "program.json")
    except InputError:
        return
    signature = program.signature
    blank = Example(*(tuple(column.type.zero for column in side) for side in (signature.inputs, signature.outputs)))
    assert callable(program.function)
    assert program.check(Examples(signature, [blank])).total == 1
    for language in ("c", "asm", "push"):
        with contextlib.suppress(InputError):
            assert program.export(language)


@pytest.mark.parametrize("kind", KINDS)
@fuzz(40)
@given(chance=chances)
def test_populations(kind, chance):
    engine, cases = engine_of(kind), np.arange(6)
    try:
        with loading("it", "a population"):
            genomes = engine.load_population(damaged(evolved(kind)[0], chance))
    except InputError:
        return
    assert len(genomes)
    errors = engine.machine.errors(genomes, cases, Workers())
    again = engine.load_population(json.loads(json.dumps(engine.save_population(genomes))))
    assert np.array_equal(engine.machine.errors(again, cases, Workers()), errors)
    for _, vary in engine.variation:
        parents, children = np.arange(4 * vary.parents).reshape(4, -1) % len(genomes), genomes.blank(4)
        vary(genomes, parents, children, Key(1), Workers())
        assert not np.isnan(engine.machine.errors(children, cases, Workers())).any()


TOKENS = [
    *'()()[]";\\ \n',
    "1",
    "-0",
    "1e999",
    "1.5",
    "9" * 20,
    "true",
    '"a"',
    "\\a",
    "\\ud800",
    "NaN",
    "in",
    "é",
    "\0",
]


@fuzz(200)
@given(
    tokens=st.lists(st.sampled_from(TOKENS) | st.sampled_from(list(INSTRUCTIONS)) | st.text(max_size=2)),
    gap=st.sampled_from(["", " ", " "]),
)
def test_push_text(tokens, gap):
    try:
        program = push.parse(f"({gap.join(tokens)})")
    except InputError:
        return
    assert str(push.parse(str(program))) == str(program)
    with contextlib.suppress(InputError):  # it may read an input that is not given
        assert push.run(program, inputs=[1, "a"], step_limit=50).steps <= 50


@fuzz(60)
@given(chance=chances)
def test_workbooks(folder, chance):
    whole, file = (
        workbook_bytes(["a", "b", "output"], [("x", 1, 2.5), ("y", 2, True), ("Total", 3, None)]),
        io.BytesIO(),
    )
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(file, "w") as new:
        victim = chance.choice([*old.namelist(), *["xl/worksheets/sheet1.xml"] * 20])
        for name in old.namelist():
            new.writestr(name, garbled(old.read(name), chance) if name == victim else old.read(name))
    (folder / "book.xlsx").write_bytes(file.getvalue() if chance.random() < 0.8 else garbled(whole, chance))
    with contextlib.suppress(InputError):
        assert read_examples(folder / "book.xlsx").rows


@fuzz(100)
@given(chance=chances)
def test_settings_and_study_files(folder, chance):
    (folder / "study.toml").write_text(garbled('problems = ["psb2/gcd"]\nruns = 2\n[settings]\nseed = 1\n', chance))
    (folder / "settings.toml").write_text(garbled('link = "a.c"\nselection = { name = "a.py:f" }\nseed = 1\n', chance))
    with contextlib.suppress(InputError):
        assert read_study(folder / "study.toml").problems
    with contextlib.suppress(InputError):
        assert resolve_settings(read_settings(folder / "settings.toml")).population
    written = resolve_settings({"preset": chance.choice(["default", "helmuth2016", "icdgp"])}).model_dump(mode="json")
    for load, content in ((resolve_settings, damaged(written, chance)), (study_from, damaged(STUDY, chance))):
        with contextlib.suppress(InputError):
            assert not isinstance(content, dict) or load(content)


@pytest.fixture(scope="module")
def study(folder):
    (folder / "sums.csv").write_text("a,b,output\n1,2,53\n4,1,-5\n2,2,940\n")
    with contextlib.chdir(folder):
        run_study(STUDY, folder / "study", workers=1)
    return folder / "study"


@fuzz(120)
@given(chance=chances)
def test_stored_runs(study, chance):
    path = chance.choice([study / "study.json", *study.glob("runs/*/*.gz"), *study.glob("populations/*.gz")])
    whole = path.read_bytes()
    if chance.random() < 0.2:
        path.write_bytes(garbled(whole, chance))
    elif path.suffix == ".json":
        path.write_text(json.dumps(damaged(json.loads(whole), chance)))
    else:
        path.write_bytes(
            pack(*[damaged(part, chance) if chance.random() < 0.6 else part for part in map(json.loads, unpack(path))])
        )
    try:
        with contextlib.suppress(InputError):
            assert load_population(path).cases()[0] if "population" in path.name else load_results(study).manifest
    finally:
        path.write_bytes(whole)
