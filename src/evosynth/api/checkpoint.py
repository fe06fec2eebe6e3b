"""All that a run must remember, as data. Nothing in it reaches a kernel before it is validated."""

from typing import Annotated, Any, Final, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evosynth.api.engine import Engine
from evosynth.api.plan import check_start
from evosynth.core.errors import InputError
from evosynth.core.population import Genomes, Regressor
from evosynth.core.types import Column, is_value
from evosynth.problem.examples import Examples
from evosynth.search.attempts import Progress
from evosynth.search.generation import Bookmark, Champion
from evosynth.search.memory import Memory
from evosynth.search.regression import Fit

FORMAT: Final = 1
_Count = Annotated[int, Field(ge=0, lt=2**62)]
_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Champion(_Stored):
    failures: _Count
    total_error: float
    size: _Count
    genome: Any


class _Memory(_Stored):
    numbers: dict[str, Annotated[float, Field(allow_inf_nan=False)]]
    cases: dict[str, list[_Count]]
    kept: dict[str, Any]


class _Bookmark(_Memory):
    number: _Count
    genomes: Any
    champion: _Champion | None
    executions: _Count


class _Search(_Stored):
    champion: _Champion
    attempt: _Count
    generations: _Count
    executions: _Count
    within: _Count
    bookmark: _Bookmark | None


class Lesson(_Stored):
    """An input that the run was told about."""

    source: Literal["oracle", "answer", "check", "skipped"]
    inputs: list[Any]
    outputs: list[Any] | None = None


class Heirs(_Stored):
    """What a stage is left by the one before, or by the user."""

    programs: list[Any] = Field(default=[], max_length=4)
    population: Any = None


class Simplified(_Stored):
    program: Any
    is_complete: bool
    memory: _Memory | None = None
    """Where an incomplete simplification can go on from."""


class Improvement(_Stored):
    seconds: _Seconds
    generations: _Count
    executions: _Count
    passed: _Count
    total: _Count


class State(_Stored):
    format: Literal[1] = FORMAT
    task: str = ""
    """A digest of the examples, and the seed."""
    stage: _Count = 0
    seconds: _Seconds = 0.0
    lessons: list[Lesson] = []
    set_aside: list[_Count] = []
    """The given examples that are taken to be wrong."""
    heirs: Heirs = Heirs()
    search: _Search | None = None
    simplified: Simplified | None = None
    improvements: list[Improvement] = []

    def check_against(self, given: Examples) -> None:
        inputs, outputs = given.signature.inputs, given.signature.outputs
        for lesson in self.lessons:
            is_labelled = lesson.source in ("oracle", "answer")
            if not (_fits(lesson.inputs, inputs) and _fits(lesson.outputs or [], outputs * is_labelled)):
                raise InputError(f"an added example is not of the form {given.signature}")
        if len(set(self.set_aside)) >= len(given) or max(self.set_aside, default=0) >= len(given):
            raise InputError("the rows that it sets aside are not among the examples")


def _fits(values: list[Any], columns: tuple[Column, ...]) -> bool:
    return len(values) == len(columns) and all(map(is_value, values, (column.type for column in columns)))


class ProgressCodec:
    """Between a search's progress and its stored form, for one engine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._latest: tuple[Bookmark, _Bookmark] | None = None
        self._loaded: list[Genomes] = []

    def stored(self, progress: Progress) -> _Search:
        bookmark = progress.bookmark
        if bookmark and not (self._latest and self._latest[0] is bookmark):
            self._latest = bookmark, self._stored_bookmark(bookmark)
        return _Search(
            champion=self._stored_champion(progress.champion),
            attempt=progress.attempt,
            generations=progress.generations,
            executions=progress.executions,
            within=progress.within,
            bookmark=self._latest[1] if bookmark and self._latest else None,
        )

    def _stored_bookmark(self, bookmark: Bookmark) -> _Bookmark:
        return _Bookmark(
            number=bookmark.number,
            genomes=self._engine.save_population(bookmark.genomes),
            champion=self._stored_champion(bookmark.champion) if bookmark.champion else None,
            executions=bookmark.executions,
            **dict(self.stored_memory(bookmark.memory)),
        )

    def stored_memory(self, memory: Memory) -> _Memory:
        return _Memory(
            numbers={name: float(number) for name, number in memory.numbers.items()},
            cases={name: cases.tolist() for name, cases in memory.cases.items()},
            kept={name: self._engine.save_population(genomes) for name, genomes in memory.genomes.items()},
        )

    def _stored_champion(self, champion: Champion) -> _Champion:
        genome = self._engine.save_population(champion.genome)
        return _Champion(
            failures=champion.failures, total_error=champion.total_error, size=champion.size, genome=genome
        )

    def restored(self, search: _Search, heirs: Genomes | None) -> Progress:
        """Raises `InputError` or pydantic's `ValidationError`."""
        if not (search.bookmark.number if search.bookmark else -1) < search.within <= search.generations:
            raise InputError("its generations do not add up")
        champion = self._champion(search.champion)
        bookmark = self._bookmark(search.bookmark) if search.bookmark else None
        for genomes in (*self._loaded, heirs):
            check_start(genomes, self._engine.machine)
        self._loaded.clear()
        counts = search.attempt, search.generations, search.executions
        return Progress(champion, *counts, within=search.within, bookmark=bookmark)

    def _bookmark(self, stored: _Bookmark) -> Bookmark:
        if not stored.champion and (stored.number or stored.numbers or stored.cases):
            raise InputError("its attempt has no best program")
        champion = self._champion(stored.champion) if stored.champion else None
        return Bookmark(stored.number, self._genomes(stored.genomes), champion, stored.executions, self.memory(stored))

    def memory(self, stored: _Memory) -> Memory:
        if any(max(cases, default=0) >= self._engine.machine.case_count for cases in stored.cases.values()):
            raise InputError("it names an example that there is not")
        cases = {name: np.array(cases, np.int64) for name, cases in stored.cases.items()}
        return Memory(dict(stored.numbers), cases, {name: self._genomes(kept) for name, kept in stored.kept.items()})

    def _champion(self, stored: _Champion) -> Champion:
        kind = Fit if isinstance(self._engine.machine, Regressor) else Champion
        return kind(stored.failures, stored.total_error, stored.size, self._genomes(stored.genome)[:1])

    def _genomes(self, content: Any) -> Genomes:
        self._loaded.append(self._engine.load_population(content))
        return self._loaded[-1]
