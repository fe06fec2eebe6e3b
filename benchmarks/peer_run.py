"""Our side of the peer comparisons: PushGP on Replace Space With Newline, with UMAD and lexicase."""

from collections.abc import Iterator

from evosynth import benchmarks
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.push.gp.choices import choices_for
from evosynth.push.gp.machine import PushMachine
from evosynth.push.gp.pool import Pool
from evosynth.push.gp.variation import Umad
from evosynth.push.memory import Limits
from evosynth.push.task import Task
from evosynth.search.cases import AllCases
from evosynth.search.generation import Generation
from evosynth.search.loop import Plan, evolve
from evosynth.search.selection import Lexicase

PROBLEM = benchmarks.load("psb1/replace-space-with-newline")
assert PROBLEM.hints
HINTS: Hints = PROBLEM.hints


def push_machine(train: Examples, seed: int) -> PushMachine:
    sizes = {"max_size": HINTS.max_genome_size, "max_initial_size": HINTS.max_initial_genome_size}
    pool = Pool(choices_for(HINTS, 1), Key.from_seed(seed), plushy=True, **sizes)
    return PushMachine(Task(train, HINTS.sources, HINTS.measures, Limits(HINTS.step_limit, HINTS.max_points)), pool)


def generations(machine: PushMachine, population: int, seed: int) -> Iterator[Generation]:
    plan = Plan(population, AllCases(), Lexicase(), [(1.0, Umad(machine.pool))])
    return evolve(machine, plan, Key.from_seed(seed), Workers(threads=1))
