"""One run: its stages, its budget and its checkpoints.

Each step is a function of the state and of keys, so a run that is resumed from any checkpoint takes the same steps.
"""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from evosynth.api.checkpoint import Heirs, Improvement, Lesson, ProgressCodec, Simplified, State
from evosynth.api.clock import Clock, stopped_after
from evosynth.api.engine import Code, Engine, engine_named
from evosynth.api.examiner import Examiner
from evosynth.api.fresh import Fresh
from evosynth.api.guidance import Guidance
from evosynth.api.plan import check_start
from evosynth.api.settings import Settings
from evosynth.api.stage import Stage
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers, available_cores
from evosynth.problem.examples import Example, Examples
from evosynth.problem.given import Inputs
from evosynth.problem.hints import Hints
from evosynth.search.attempts import Audience, Budget, Progress, next_attempt, search
from evosynth.search.judge import Judge

if TYPE_CHECKING:
    from evosynth.api.run_folder import RunFolder

_SIMPLIFYING_SHARE, _SIMPLIFYING_SECONDS = 0.05, 0.5
"""The search leaves the lesser of these for making a partial result readable."""
_ALTERNATIVES_SHARE, _ALTERNATIVES_SECONDS = 0.2, 3.0
_CHECKPOINT_SECONDS, _CHECKPOINT_SHARE = 1.0, 0.1
_HEIRS = 250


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
class Task:
    examples: Examples
    settings: Settings
    name: str
    hints: Hints | None
    guidance: Guidance
    watch: Callable[[Status], object] | None
    audience: Audience


class Run:
    def __init__(self, task: Task, folder: "RunFolder | None", engine: Engine | None) -> None:
        self.task, self._folder, settings = task, folder, task.settings
        if 2 * settings.wrong_rows >= len(task.examples):
            raise InputError(f"setting wrong_rows: it must be less than half of the {len(task.examples)} examples")
        self.interrupted, self.threads, self._next_save = False, settings.threads or available_cores(), 0.0
        stored = folder.state() if folder else None
        self.state, self._first_key = stored or State(), Key.from_seed(settings.seed or 0)
        self.clock = Clock(settings.seconds, self.state.seconds)
        self.examiner = Examiner(task.examples, settings, task.guidance, self.clock) if task.guidance.examines else None
        if not stored:
            self._begin()
        with self.clock.paused():
            self._open_stage(engine)
            with folder.loading() if folder and stored else _starting():
                self.stage.inherit(self.state.heirs)
                self._constrain()
                resumed = self._resumed()
            first = self.stage.warm_up(self._first_key.child("warm-up"))
        self.progress = resumed or Progress(first)

    def _resumed(self) -> Progress | None:
        """All that is stored is validated here, whenever it is used."""
        if self.state.search is None:
            self.state.simplified = None
            return None
        if simplified := self.state.simplified:
            self._loaded(simplified.program)
            if simplified.memory:
                self._codec.memory(simplified.memory)
        return self._codec.restored(self.state.search, self.stage.plan.heirs)

    def _begin(self) -> None:
        Fresh(self.task.examples, self.task.guidance).try_generator()
        if start := self.task.guidance.start:
            self.state.heirs = Heirs(programs=[start.code.to_json()])
        if self.examiner:
            self.state.set_aside = self.examiner.wrong_rows()
            self.state.lessons = labelled("oracle", self.examiner.first_examples(self.key.child("first examples")))

    @property
    def key(self) -> Key:
        return self._first_key.child("stage", self.state.stage) if self.state.stage else self._first_key

    def examples(self, leaving_out: Sequence[int] = ()) -> Examples:
        """The given ones, and then those that were added."""
        given, added = self.task.examples, [lesson for lesson in self.state.lessons if lesson.outputs]
        if not added and not leaving_out:
            return given
        kept = sorted(set(range(len(given))) - set(leaving_out))
        rows, places, counts = [given.rows[index] for index in kept], list(map(given.place, kept)), Counter[str]()
        for lesson in added:
            counts[lesson.source] += 1
            rows.append(Example(tuple(lesson.inputs), tuple(lesson.outputs or ())))
            places.append(f"{'answer' if lesson.source == 'answer' else 'oracle example'} {counts[lesson.source]}")
        return Examples(given.signature, rows, places)

    def inputs_from(self, *sources: str) -> list[Inputs]:
        return [tuple(lesson.inputs) for lesson in self.state.lessons if lesson.source in sources]

    def _open_stage(self, engine: Engine | None = None) -> None:
        task, examples, settings = self.task, self.examples(self.state.set_aside), self.task.settings
        if engine is None or examples is not task.examples:
            engine = engine_named(settings.engine)(examples, settings, task.hints)
        self.stage = Stage(examples, settings, task.name, engine, bool(task.audience.record or task.audience.observe))
        self._may_learn = bool(task.guidance.examines or task.guidance.ask)
        self.stage.plan = replace(self.stage.plan, bookmarks=bool(self._folder) or self._may_learn)
        self._codec = ProgressCodec(engine)

    def _constrain(self) -> None:
        if self.examiner and (rows := self.inputs_from("check")):
            with self.clock.paused():  # the first time, this compiles
                self.stage.constrain(rows, self.examiner.error)
                self.stage.warm_up(self._first_key)

    @property
    def allowance(self) -> int:
        """How many examples may still turn out to be wrong."""
        return 0 if self.state.stage or self.examiner else self.task.settings.wrong_rows

    def search(self, start: Genomes | None) -> None:
        settings, stage, before = self.task.settings, self.stage, self.progress
        reserve = min(_SIMPLIFYING_SHARE * settings.seconds, _SIMPLIFYING_SECONDS) * settings.simplify
        left = self.clock.left - reserve - self._kept_for_alternatives
        if self.interrupted or (left <= 0 and before.generations):
            return
        budget = Budget(time.monotonic() + left, settings.generations or math.inf, settings.executions or math.inf)
        budget, start = replace(budget, failures=self.allowance), None if self.state.stage else start
        check_start(start, stage.machine)
        given = stage.machine, stage.plan, settings.restarts, budget, before, self.key, self.threads
        steps = search(*given, self.task.audience, start)
        self._next_save = time.monotonic() + _CHECKPOINT_SECONDS
        with self.interruptible(), contextlib.closing(steps):
            for self.progress in steps:
                if self.state.simplified and self.progress.generations > before.generations:
                    self.state.simplified = None
                if self._report(simplifying=False):
                    self.progress = replace(self.progress, called_off=True)
                    break
                if self._is_checkpoint_due:
                    self.save()
        if self.progress.generations > before.generations:
            self.state.simplified = None
            self.save()

    @property
    def _kept_for_alternatives(self) -> float:
        settings = self.task.settings
        return min(_ALTERNATIVES_SHARE * settings.seconds, _ALTERNATIVES_SECONDS) * bool(settings.alternatives)

    def simplified(self, reserve: float = 0.0) -> Code:
        """The best program, as small as time allows. `reserve` is seconds to leave for what follows."""
        earlier, engine = self.state.simplified, self.stage.engine
        left = self.clock.left - self._kept_for_alternatives - reserve
        if earlier and (earlier.is_complete or left <= 0):
            return self._loaded(earlier.program)
        judge, champion = Judge(self.stage.machine, Workers(), engine.tolerance), self.progress.champion.genome
        begun, smallest = None, None
        if earlier and earlier.memory:
            begun, judge.memory = self._loaded(earlier.program), self._codec.memory(earlier.memory)

        def kept(is_complete: bool) -> Code:
            code = engine.code(smallest) if smallest else begun or engine.code(champion)
            if self._folder or self._may_learn:
                memory = self._codec.stored_memory(judge.memory) if judge.memory.genomes and not is_complete else None
                self.state.simplified = Simplified(program=code.to_json(), is_complete=is_complete, memory=memory)
                self.save()
            return code

        judge.offer_checkpoint = lambda: self._is_checkpoint_due and kept(is_complete=False)
        is_complete, key = not self.task.settings.simplify, self.key.child("simplify")
        if not is_complete:
            with self.interruptible(), stopped_after(_SIMPLIFYING_SECONDS / 2 if self.interrupted else left) as stop:
                self._report(simplifying=True)
                judge.workers = Workers(1, stop)
                for smaller in self.stage.simplified(judge, champion, key, bool(self.inputs_from("check"))):
                    smallest = smaller
                is_complete = True
        with self.interruptible():
            return kept(is_complete)
        return kept(is_complete)

    @property
    def _is_checkpoint_due(self) -> bool:
        return bool(self._folder) and time.monotonic() >= self._next_save

    def _loaded(self, program: Any) -> Code:
        return self.stage.engine.load(program, self.task.examples.signature, self.task.settings.link)

    def learn(self, lessons: Sequence[Lesson], set_aside: Sequence[int] = (), best: Genomes | None = None) -> None:
        """Begin a stage with these changes to the examples, from the population that there is."""
        state, progress, engine = self.state, self.progress, self.stage.engine
        simplified, population = state.simplified, state.heirs.population
        if progress.bookmark and self._may_learn:
            genomes = progress.bookmark.genomes
            population = engine.save_population(genomes[np.arange(0, len(genomes), -(-len(genomes) // _HEIRS))])
        programs = [simplified.program] if simplified else []
        programs.append(engine.code(best or progress.champion.genome).to_json())
        changes = {"lessons": [*state.lessons, *lessons], "set_aside": [*state.set_aside, *set_aside]}
        changes |= {"stage": state.stage + 1, "heirs": Heirs(programs=programs, population=population)}
        self.state = state.model_copy(update=changes | {"simplified": None})
        may_be_confirmed = simplified if any(lesson.source == "answer" for lesson in lessons) else None
        with self.interruptible():
            self._enter_stage(progress, may_be_confirmed)
            return
        self._enter_stage(progress, may_be_confirmed)  # Ctrl-C must not leave it half made

    def _enter_stage(self, before: Progress, simplified: Simplified | None) -> None:
        self._open_stage()
        self.stage.inherit(self.state.heirs)
        self._constrain()
        champion = self.stage.best_heir() or self.stage.warm_up(self.key)
        self.progress = Progress(champion, 0, before.generations, before.executions, before.called_off)
        if simplified and champion.solved:
            program = self.stage.program(self._loaded(simplified.program))
            if not program.check(self.stage.examples, self.task.settings.tolerance).failures:
                self.state.simplified = simplified.model_copy(update={"memory": None})
        self.save()

    def reject(self, failures: int) -> bool:
        """Take the champion's title away, if another attempt may follow."""
        if self.task.settings.restarts is None or self.is_ending:
            return False
        self.progress = next_attempt(
            replace(self.progress, champion=replace(self.progress.champion, failures=failures))
        )
        self.state.simplified = None
        return True

    @property
    def is_ending(self) -> bool:
        """Whether the user has called the run off."""
        return self.interrupted or self.progress.called_off

    def save(self) -> None:
        if self._folder:
            started, progress = time.thread_time(), self.progress
            if progress.champion.solved and not self._may_learn:
                progress = replace(progress, bookmark=None)
            self.state.search, self.state.seconds = self._codec.stored(progress), self.clock.seconds
            self._folder.save(self.state)
            cost = time.thread_time() - started
            self._next_save = time.monotonic() + max(_CHECKPOINT_SECONDS, cost / _CHECKPOINT_SHARE)

    def _report(self, simplifying: bool) -> bool:
        """Whether the watcher ends the search."""
        progress, total, known = self.progress, self.stage.machine.case_count, self.state.improvements
        passed = max(0, total - progress.champion.failures)
        counts = {"generations": progress.generations, "executions": progress.executions, "total": total}
        if progress.generations and (not known or known[-1].passed != passed):
            known.append(Improvement(seconds=self.clock.seconds, passed=passed, **counts))
        watch = self.task.watch
        return (
            watch is not None
            and watch(Status(self.clock.seconds, passed=passed, simplifying=simplifying, **counts)) is True
        )

    @contextlib.contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True


def labelled(source: str, examples: Sequence[Example]) -> list[Lesson]:
    rows = ({"source": source, "inputs": list(inputs), "outputs": list(outputs)} for inputs, outputs in examples)
    return list(map(Lesson.model_validate, rows))


@contextlib.contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot start from that program: {error}") from None
