"""The search loop as an iterator, for callers who stop, log and save in their own way."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

from evosynth.api.engine import engine_named
from evosynth.api.plan import check_start, metrics_for, plan_for
from evosynth.api.program import Program
from evosynth.api.settings import Settings, resolve_settings
from evosynth.api.synthesize import as_examples
from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers, available_cores
from evosynth.export.names import check_function_name
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.search.generation import Generation
from evosynth.search.loop import evolve
from evosynth.search.metrics import Row, measure


class Generations(Iterator[Generation]):
    """One attempt. It goes on past a solution, until a budget that the settings state is spent."""

    def __init__(self, examples: Examples, settings: Settings, hints: Hints | None, start: Genomes | None) -> None:
        settings = settings.seeded()
        self.settings, self._signature = settings, examples.signature
        self._engine = engine_named(settings.engine)(examples, settings, hints)
        self._plan, self._metrics = plan_for(settings, self._engine, watched=True), metrics_for(settings)
        check_start(start, self._engine.machine)
        self._steps = self._run(start)

    def __next__(self) -> Generation:
        return next(self._steps)

    def metrics(self, generation: Generation) -> Row:
        return measure(self._metrics, generation)

    def program(self, genome: Genomes, name: str = "solution") -> Program:
        """The first of these genomes as a program, not simplified."""
        check_function_name(name)
        return Program(self.settings.engine, self._signature, self._engine.code(genome), name, link=self.settings.link)

    def _run(self, start: Genomes | None) -> Iterator[Generation]:
        settings, executions = self.settings, 0
        key = Key.from_seed(settings.seed or 0).child("attempt", 0)
        workers = Workers(settings.threads or available_cores())
        deadline = time.monotonic() + (settings.time_limit or math.inf)
        for generation in evolve(self._engine.machine, self._plan, key, workers, start):
            yield generation
            executions += generation.executions
            spent = generation.number + 1 == settings.generations or executions >= (settings.executions or math.inf)
            if spent or time.monotonic() >= deadline:
                return


def generations(
    examples: Any,
    *,
    arguments: Sequence[str] = (),
    outputs: Sequence[str] = (),
    hints: Hints | None = None,
    start: Genomes | None = None,
    **settings: Any,
) -> Generations:
    """Each generation of the first attempt that `synthesize` would make without derived programs, on demand.

    There are no restarts, and a solution does not end it: `generations`, `executions` or `time_limit` does, if given.
    `hints` are a benchmark problem's, and `start` is the first population.
    """
    resolved = resolve_settings(settings)
    return Generations(as_examples(examples, arguments, outputs, noisy=resolved.allows_noise), resolved, hints, start)
