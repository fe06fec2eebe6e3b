"""The search on one set of examples. A run begins a new stage whenever it learns something."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from evosynth.api.checkpoint import Heirs
from evosynth.api.engine import Code, Engine
from evosynth.api.own_code import Own
from evosynth.api.plan import plan_for
from evosynth.api.program import Program
from evosynth.api.settings import Settings
from evosynth.core.bulk import bulk
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Machine, joined
from evosynth.core.types import Value
from evosynth.core.workers import Workers
from evosynth.problem.examples import Examples
from evosynth.problem.given import Inputs, unlabelled
from evosynth.search.generation import Champion
from evosynth.search.judge import Judge
from evosynth.search.loop import evolve, judge_for
from evosynth.search.neighbourhood import Neighbourhood

_USUAL_BULK = 40
_MOST_READ = 100


class Stage:
    def __init__(self, examples: Examples, settings: Settings, name: str, engine: Engine, watched: bool) -> None:
        self.examples, self.settings, self.engine, self._name = examples, settings, engine, name
        self.plan = plan_for(settings, engine, watched)
        self._programs: Genomes | None = None

    @property
    def machine(self) -> Machine:
        return self.engine.machine

    def inherit(self, heirs: Heirs) -> None:
        """Call it first: it may add constants to the language. Raises `InputError` if no program can be held."""
        codes = [self.engine.load(each, self.examples.signature, self.settings.link) for each in heirs.programs]
        held, population = [], []
        for code in codes:
            try:
                self.engine.genome(code)
                held.append(code)
            except InputError:
                if not held and code is codes[-1] and heirs.population is None:
                    raise
        if heirs.population is not None:
            with contextlib.suppress(InputError):  # it may have more constants than there is room for
                population = [self.engine.load_population(heirs.population)]
        programs = list(map(self.engine.genome, held))  # again, as the population may have widened the genes
        self._programs = joined(programs or population) if programs or population else None
        self.plan = replace(self.plan, heirs=joined(programs + population) if self._programs else None)

    def constrain(self, rows: Sequence[Inputs], error: Callable[[Inputs, tuple[Value, ...]], float]) -> None:
        """Add cases that have no expected output."""
        from evosynth.search.properties import Constrained, Verdicts

        machine = self.engine.machine_for(unlabelled(self.examples.signature, rows))
        self.engine.machine = Constrained(self.machine, Verdicts(machine, lambda case, given: error(rows[case], given)))

    def warm_up(self, key: Key) -> Champion:
        """Compile or load every kernel. That also gives a first program, however poor."""
        generation = next(evolve(self.machine, replace(self.plan, population=2), key, Workers()))
        if not isinstance(self.settings.selection, Own):  # which may count on a whole population
            self.plan.selection(generation, 1, key, Workers())
        for _, vary in self.plan.variation:
            vary(generation.genomes, np.zeros((1, vary.parents), np.int64), generation.genomes.blank(1), key, Workers())
        list(self.engine.simplify(Judge(self.machine, Workers()), generation.champion.genome, key, brief=True))
        return generation.champion

    def best_heir(self) -> Champion | None:
        if self._programs is None:
            return None
        judge = judge_for(self.machine, self.plan, Workers())
        for row in range(len(self._programs)):
            judge.check(self._programs[[row]])
        return judge.champion

    def simplified(self, judge: Judge, genome: Genomes, key: Key, is_constrained: bool) -> Iterator[Genomes]:
        # An engine's own simplifier may know only the examples.
        allowed = judge.check(genome) if is_constrained else None
        for smaller in self.engine.simplify(judge, genome, key, brief=False):
            if allowed is None or (judge.check(smaller) <= allowed).all():
                yield smaller

    def program(self, code: Code) -> Program:
        return Program(self.settings.engine, self.examples.signature, code, self._name, link=self.settings.link)

    @functools.cached_property
    def cost(self) -> float:
        """Of an execution, beside a usual one."""
        rows = self.examples.rows[:: -(-len(self.examples) // _MOST_READ)]
        return self.engine.execution_cost * max(1, sum(bulk(sum(row, ())) for row in rows) / len(rows) / _USUAL_BULK)

    def neighbourhood(self, key: Key, workers: Workers, most_cases: int = 64) -> Neighbourhood:
        machine, rows = self.machine, self.examples.rows
        if len(rows) > most_cases:
            chosen = key.generator().choice(len(rows), most_cases, replace=False)
            machine = self.engine.machine_for(Examples(self.examples.signature, [rows[index] for index in chosen]))
        return Neighbourhood(machine, self.engine.variation, self.engine.tolerance, key, workers, self.cost)
