"""From examples to a checked function: search, simplify, export, and run the export on every example."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evosynth.api import notebook
from evosynth.api.engine import Engine, engine_named
from evosynth.api.own_code import Own
from evosynth.api.plan import check_start, metrics_for, plan_for
from evosynth.api.program import Accepts, Program, Score
from evosynth.api.settings import Settings
from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import StoppedError, Workers, available_cores
from evosynth.export.names import check_function_name
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints
from evosynth.search.attempts import Audience, Budget, Progress, search
from evosynth.search.generation import Generation
from evosynth.search.judge import Judge
from evosynth.search.loop import evolve

_SIMPLIFYING_SHARE, _SIMPLIFYING_SECONDS = 0.05, 0.5
"""The search leaves the lesser of these for making a partial result readable."""
_CHECKED_AFTER_CTRL_C = 20_000
"""More examples than this would keep the user waiting."""


@dataclass(frozen=True, slots=True)
class Status:
    """How a running search stands."""

    seconds: float
    generations: int
    executions: int
    passed: int
    total: int
    simplifying: bool


@dataclass(frozen=True, slots=True)
class Result:
    program: Program
    train: Score
    settings: Settings
    """With the seed that was used."""
    seconds: float
    generations: int
    executions: int
    interrupted: bool

    @property
    def solved(self) -> bool:
        """Whether the exported source passed every example."""
        return self.train.passed == self.train.total

    @property
    def source(self) -> str:
        return self.program.source

    @property
    def seed(self) -> int:
        assert self.settings.seed is not None
        return self.settings.seed

    def _repr_html_(self) -> str:
        return notebook.result_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(notebook.result_text(self))


def solve(
    examples: Examples,
    settings: Settings,
    name: str = "solution",
    hints: Hints | None = None,
    watch: Callable[[Status], object] | None = None,
    *,
    record: Callable[[dict[str, float]], object] | None = None,
    observe: Callable[[Generation], object] | None = None,
    start: Genomes | None = None,
    accepts: Accepts | None = None,
    engine: Engine | None = None,
) -> Result:
    """Ctrl-C ends the search, and the result is then the best so far, marked `interrupted`.

    record: gets a row for each generation, in order: `generation`, `attempt`, `executions` so far, and the `metrics`.
    observe: gets each whole generation, in order. It ends the search there by returning `True`.
    start: the first population.
    accepts: says whether a result is the expected one, where the hints have their own precision.
    engine: one that is already made from these examples and settings, such as the one that loaded `start`.
    """
    check_function_name(name)
    settings = settings.seeded()
    audience = Audience(record, metrics_for(settings), observe)
    engine = engine or engine_named(settings.engine)(examples, settings, hints)
    run = _Run(examples, settings, name, engine, watch, audience)
    while True:
        found = run.search(start)
        seconds, (program, score) = run.seconds, run.checked(found, accepts)
        if score.failures and run.progress.champion.solved:
            # The export can differ from the machine in the last bit of a sum, which a later step may magnify.
            program, score = run.checked(run.progress.champion.genome, accepts)
            if score.failures and run.reject(len(score.failures)):
                continue
        if score.failures:
            program = replace(
                program, caveat=f"it fails {len(score.failures)} of {score.total} examples{score.error_clause}."
            )
        elif not score.is_checked:
            program = replace(program, caveat="it was interrupted before it was checked.")
        progress = run.progress
        return Result(program, score, settings, seconds, progress.generations, progress.executions, run.interrupted)


class _Run:
    def __init__(
        self,
        examples: Examples,
        settings: Settings,
        name: str,
        engine: Engine,
        watch: Callable[[Status], object] | None,
        audience: Audience,
    ) -> None:
        self._examples, self._settings, self._name, self._engine, self._watch = examples, settings, name, engine, watch
        self._key = Key.from_seed(settings.seed or 0)
        self._threads = settings.threads or available_cores()
        self._audience = audience
        self._plan = plan_for(settings, engine, watched=bool(audience.record or audience.observe))
        self.interrupted = False
        self.progress = self._warm_up()
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _warm_up(self) -> Progress:
        """Compile or load every kernel before the clock starts. That also gives a first program, however poor."""
        machine, key = self._engine.machine, self._key.child("warm-up")
        generation = next(evolve(machine, replace(self._plan, population=2), key, Workers()))
        if not isinstance(self._settings.selection, Own):  # which may count on a whole population
            self._plan.selection(generation, 1, key, Workers())
        for _, vary in self._plan.variation:
            vary(generation.genomes, np.zeros((1, vary.parents), np.int64), generation.genomes.blank(1), key, Workers())
        list(self._engine.simplify(Judge(machine, Workers()), generation.champion.genome, key, brief=True))
        return Progress(generation.champion)

    def search(self, start: Genomes | None) -> Genomes:
        """The best genome, simplified as far as time allows."""
        settings = self._settings
        reserve = min(_SIMPLIFYING_SHARE * settings.seconds, _SIMPLIFYING_SECONDS) * settings.simplify
        deadline = self._started + settings.seconds - reserve
        budget = Budget(deadline, settings.generations or math.inf, settings.executions or math.inf)
        machine, restarts, audience = self._engine.machine, settings.restarts, self._audience
        check_start(start, machine)
        steps = search(machine, self._plan, restarts, budget, self.progress, self._key, self._threads, audience, start)
        with self._interruptible(), contextlib.closing(steps):
            for self.progress in steps:
                self._report(simplifying=False)
        genome = self.progress.champion.genome
        if settings.simplify:
            left = _SIMPLIFYING_SECONDS / 2 if self.interrupted else settings.seconds - self.seconds
            with self._interruptible(), _stopped_after(left) as stop:
                self._report(simplifying=True)
                judge = Judge(self._engine.machine, Workers(1, stop), self._engine.tolerance)
                for smaller in self._engine.simplify(judge, genome, self._key.child("simplify"), brief=False):
                    genome = smaller
        return genome

    def checked(self, genome: Genomes, accepts: Accepts | None) -> tuple[Program, Score]:
        program = None
        with self._interruptible():
            program = self._program(genome)
            if not self.interrupted or len(self._examples) <= _CHECKED_AFTER_CTRL_C:
                return program, program.check(self._examples, self._settings.tolerance, accepts)
        return program or self._program(genome), Score(len(self._examples), (), is_checked=False)

    def _program(self, genome: Genomes) -> Program:
        settings, code = self._settings, self._engine.code(genome)
        return Program(settings.engine, self._examples.signature, code, self._name, link=settings.link)

    def reject(self, failures: int) -> bool:
        """Take the champion's title away, and say whether another attempt may follow."""
        champion = replace(self.progress.champion, failures=failures)
        self.progress = replace(self.progress, champion=champion, attempt=self.progress.attempt + 1)
        return self._settings.restarts is not None and not self.interrupted and not self.progress.called_off

    def _report(self, simplifying: bool) -> None:
        if self._watch:
            progress, total = self.progress, len(self._examples)
            passed = total - progress.champion.failures
            self._watch(Status(self.seconds, progress.generations, progress.executions, passed, total, simplifying))

    @contextlib.contextmanager
    def _interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True


@contextlib.contextmanager
def _stopped_after(seconds: float) -> Iterator[threading.Event]:
    stop = threading.Event()
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), stop.set)
    timer.start()
    try:
        with contextlib.suppress(StoppedError):
            yield stop
    finally:
        timer.cancel()
