"""PushGP on the problems: published gene weights, guessed hints, and whole searches."""

import collections
import json
from pathlib import Path

import pytest

from evosynth import benchmarks
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.push.gp.choices import choices_for
from evosynth.push.gp.machine import PushMachine
from evosynth.push.gp.pool import Pool
from evosynth.push.memory import Limits
from evosynth.push.reference import reference_page
from evosynth.push.task import Task
from evosynth.push.tree import Call, Literal, item_text


def test_gene_weights_are_the_published_ones(reference_data):
    for published in json.loads((reference_data / "push" / "catalogue.json").read_text())["problems"]:
        problem = benchmarks.load(f"{published['suite']}/{published['problem']}")
        choices = choices_for(problem.hints, len(problem.signature.inputs))
        fixed = collections.Counter()
        for weight, choice in choices:
            if isinstance(choice, Call | Literal):
                fixed[item_text(choice)] += weight
        assert dict(fixed) == published["instruction_weights"] | published["constant_weights"], problem.name
        assert sum(weight for weight, _ in choices) == published["atom_generator_count"], problem.name


@pytest.mark.parametrize("problem", benchmarks.select(["psb1", "psb2"]), ids=lambda problem: problem.name)
def test_genomes_score_as_their_programs_do(problem):
    hints, key, workers = problem.hints, Key.from_seed(1), Workers()
    train = problem.cases(1).train
    examples = type(train)(train.signature, train.rows[::10])
    pool = Pool(choices_for(hints, len(problem.signature.inputs)), key, max_size=100, max_initial_size=60)
    limits = Limits(hints.step_limit, hints.max_points)
    machine = PushMachine(Task(examples, hints.sources, hints.measures, limits, hints.binding), pool)
    genomes = machine.create(40, key, workers)
    errors = machine.errors(genomes, machine.scorer.all_cases, workers)
    assert (errors >= 0).all()
    assert (errors == machine.scorer.errors(machine.programs(genomes), workers)).all()


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "push-instructions.md"
    assert page.read_text(encoding="utf-8").rstrip() == reference_page()
