"""The cgps and regression presets, as a user meets them."""

import json
import math
import pickle
import random

import numpy as np
import pytest

import evosynth
from evosynth import benchmarks
from evosynth.api.cgps_engine import CgpsEngine
from evosynth.api.program import load_program
from evosynth.api.settings import resolve_settings
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.readers import from_python
from evosynth.register.cgps.breeding import Breeding
from evosynth.register.cgps.targets import runnable
from evosynth.studies.trial import run_trial

CUBIC = [(x, x**3 - 2 * x + 5) for x in range(-6, 7)]
IRREGULAR = [(x, 7**x % 101) for x in range(40)]
RING = ["add", "subtract", "multiply"]


def sampled(function, count, noise=0.0):
    draw = random.Random(count)
    points = [(draw.uniform(1, 5), draw.uniform(1, 5)) for _ in range(count)]
    return [(point, function(*point) + draw.gauss(0, noise)) for point in points]


def test_the_polynomial_benchmark_runs_the_papers_experiment():
    trial = run_trial(benchmarks.load("polynomial"), resolve_settings({"generations": 500, "threads": 1}), seed=1)
    assert (trial.result.settings.engine, list(trial.result.settings.operations)) == ("cgps", RING)
    assert trial.generalised
    assert trial.result.program(1000) == np.int64(1000**4 + 1000**3 + 1000**2 + 1000).astype(np.int32)


@pytest.mark.parametrize("more", [{"subfunctions": 1}, {"numbers": "float32", "selection": "epsilon_lexicase"}])
def test_backends_and_threads_give_the_same_run(more):
    variants = [{"backend": "interpreter"}, {"threads": 2}, *[{"vector": "off"}] * bool(runnable())]
    settings = {"preset": "cgps", "seed": 3, "generations": 15, "population": 200, "max_length": 10, "threads": 1}
    results = [evosynth.synthesize(IRREGULAR, **settings | more | variant) for variant in variants]
    assert len({(result.source, result.executions) for result in results}) == 1


def test_behaviours_tell_programs_apart_by_their_outputs():
    run = evosynth.generations(
        CUBIC, preset="cgps", operations=RING, max_length=3, population=40, selection="novelty", seed=1
    )
    generation = next(run)
    outputs = [[run.program(generation.genomes[[row]])(x) for x, _ in CUBIC] for row in range(40)]
    alike = (generation.behaviours[:, None] == generation.behaviours).all(axis=2)
    assert alike.tolist() == [[ours == theirs for theirs in outputs] for ours in outputs]


def test_a_mutation_changes_one_slot_and_a_crossover_splices_one_run():
    engine = CgpsEngine(from_python(CUBIC), resolve_settings({"preset": "cgps", "max_length": 12}), None)
    codec, genomes = engine.machine.codec, engine.machine.create(100, Key(1), Workers())
    parents = np.arange(100).reshape(50, 2)

    def families(crossover_rate, mutation_rate):
        children = genomes.blank(50)
        Breeding(codec, crossover_rate, mutation_rate)(genomes, parents, children, Key(2), Workers())
        for row, couple in enumerate(parents):
            yield *(codec.decode(genomes, parent)[0] for parent in couple), codec.decode(children, row)[0]

    changes = [sum(a != b for a, b in zip(kept, child, strict=True)) for kept, _, child in families(0.0, 1.0)]
    assert max(changes) == 1 and sum(changes) > 25
    for kept, donor, child in families(1.0, 0.0):
        runs = [donor[start:stop] for stop in range(len(donor) + 1) for start in range(stop + 1)]
        cuts = [(start, stop) for stop in range(len(kept) + 1) for start in range(stop + 1)]
        assert any(child == kept[:start] + run + kept[stop:] for start, stop in cuts for run in runs)


@pytest.fixture(scope="module")
def fitted():
    examples = sampled(lambda a, b: 2.37 * a * b - 0.415 * b + 11.3, 200)
    return evosynth.synthesize(examples, preset="regression", numbers="float32", seed=1, generations=200, threads=1)


def test_regression_recovers_constants_that_are_not_in_the_table(fitted):
    assert fitted.solved
    assert fitted.program(100.0, -7.0) == pytest.approx(2.37 * -700 + 0.415 * 7 + 11.3, rel=1e-4)


def test_noisy_data_is_reported_as_not_solved_with_its_error():
    examples = sampled(lambda a, b: 3 * a / b, 300, noise=0.1)
    examples.append((examples[0][0], examples[0][1] + 0.1))  # a repeated measurement
    result = evosynth.synthesize(examples, preset="regression", seed=1, generations=15, population=300, threads=1)
    error = math.sqrt(sum((result.program(*point) - y) ** 2 for point, y in examples) / len(examples))
    assert not result.solved and error < 0.12
    assert f"root mean square error of {error:.4g}" in result.source


def test_saved_programs_export_alike_and_list_their_slots(fitted, tmp_path):
    words = evosynth.synthesize(CUBIC, preset="cgps", operations=RING, subfunctions=1, seed=1, generations=300)
    for program in (words.program, fitted.program):
        program.save(tmp_path / "program.json")
        for copy in (load_program(tmp_path / "program.json"), pickle.loads(pickle.dumps(program))):
            assert all(copy.export(to) == program.export(to) for to in ("python", "c", "asm"))
        steps = program.to_json()["program"]["functions"][0]
        assert all(f"; {step}" in program.export("asm") for step in steps)


@pytest.mark.parametrize(
    "change",
    [
        {"functions": [["r9 = add r0 r0"]]},
        {"functions": [["r0 = xor r0 r0"]]},
        {"functions": [["r0 = call_next r0 r0"]]},
        {"target": "sparc"},
        {"fitted": [[["float_add", [0, 0], 0]]]},
        {"fitted": [[["input", [], 2]]]},
        {"fitted": [[["input", [], 0], ["call", [0, 0], 0]]]},
    ],
)
def test_a_damaged_file_is_refused(fitted, tmp_path, change):
    saved = fitted.program.to_json()
    (tmp_path / "program.json").write_text(json.dumps(saved | {"program": saved["program"] | change}))
    with pytest.raises(InputError, match="cannot load"):
        load_program(tmp_path / "program.json")


def scrambled(a: int) -> int:
    return a * a % 37


def test_a_linked_function_is_found_and_must_be_given_again(tmp_path):
    examples = [(x, scrambled(x + 3) - x) for x in range(30)]
    result = evosynth.synthesize(
        examples, preset="cgps", operations=RING, max_length=6, link=scrambled, seed=1, generations=2000
    )
    assert result.solved and "scrambled(" in result.source
    result.program.save(tmp_path / "program.json")
    assert load_program(tmp_path / "program.json", scrambled).source == result.source
    with pytest.raises(InputError, match="calls the linked function"):
        load_program(tmp_path / "program.json")


def test_a_saved_population_goes_on_in_another_backend():
    examples, settings = from_python(IRREGULAR), {"preset": "cgps", "max_length": 10, "seed": 1}
    first, second = (
        CgpsEngine(examples, resolve_settings(settings, {"backend": b}), None) for b in ("auto", "interpreter")
    )
    genomes = first.machine.create(30, Key(1), Workers())
    loaded = second.load_population(json.loads(json.dumps(first.save_population(genomes))))
    start = next(evosynth.generations(examples, **settings, backend="interpreter", start=loaded))
    assert np.array_equal(start.errors, first.machine.total_errors(genomes, Workers()))


def test_generations_that_a_caller_keeps_stay_as_they_were():
    run = evosynth.generations(IRREGULAR, preset="cgps", max_length=10, population=10, generations=300, seed=1)
    kept = [(generation, generation.genomes.genes.copy()) for generation in run]
    assert all(np.array_equal(generation.genomes.genes, genes) for generation, genes in kept)


@pytest.mark.parametrize(
    ("examples", "settings", "message"),
    [
        ([("a", 1), ("b", 2)], {}, "takes only numbers"),
        ([(1, (1, 2)), (2, (2, 3))], {}, "gives one number"),
        ([(1, 2**31), (2, 3)], {}, "does not fit int32"),
        ([(1.5, 2.0), (2.5, 3.0)], {"numbers": "int32"}, "holds floats"),
        (CUBIC, {"operations": ["multipy"]}, "did you mean 'multiply'"),
        (CUBIC, {"fit_constants": True}, "needs floats"),
        (CUBIC, {"link": scrambled, "numbers": "float32"}, "only on int32"),
        (CUBIC, {"subfunctions": 3}, "from 0 to 2"),
        (CUBIC, {"recursion": True}, "needs the register engine"),
        (CUBIC, {"vector": "avx2", "backend": "interpreter"}, "needs native code"),
    ],
)
def test_bad_input_is_named(examples, settings, message):
    with pytest.raises(InputError, match=message):
        evosynth.synthesize(examples, preset="cgps", generations=1, **settings)
