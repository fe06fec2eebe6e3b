"""One run of a study, as a worker does it. A job brings all that it needs and leaves nothing on the worker's disk."""

import traceback
from dataclasses import dataclass, field
from typing import Any

from evosynth import benchmarks
from evosynth.api.engine import engine_named
from evosynth.api.program import SavedSignature
from evosynth.api.settings import resolve_settings
from evosynth.api.solve import solve
from evosynth.core.errors import InputError
from evosynth.core.packing import FORMAT, loading, pack
from evosynth.core.population import Genomes
from evosynth.search.generation import Generation
from evosynth.search.metrics import Row
from evosynth.studies.cells import Cell
from evosynth.studies.conditions import Save
from evosynth.studies.populations import SavedPopulation, rows_of
from evosynth.studies.records import History, Record, version
from evosynth.studies.trial import set_up


@dataclass(frozen=True, slots=True)
class Job:
    cell: Cell
    run: int
    version: str = field(default_factory=version)

    @property
    def seed(self) -> int:
        return self.cell.design.first_seed + self.run


@dataclass(frozen=True, slots=True)
class Finished:
    """The contents of its files."""

    run: bytes
    population: bytes | None


@dataclass(frozen=True, slots=True)
class Failed:
    reason: str
    details: str = ""


def perform(job: Job) -> Finished | Failed:
    try:
        return _perform(job)
    except InputError as error:
        return Failed(str(error))
    except (Exception, SystemExit) as error:
        return Failed(f"{type(error).__name__}: {error}", traceback.format_exc())


def _perform(job: Job) -> Finished | Failed:
    if job.version != version():
        return Failed(f"the worker has evosynth {version()}, and the study runs on {job.version}")
    cell, subject = job.cell, job.cell.subject
    problem = benchmarks.load(subject.benchmark) if subject.benchmark else None
    train, test = subject.cases(job.seed)
    setup = set_up(problem, resolve_settings(cell.written), job.seed)
    settings = setup.settings
    engine, start = engine_named(settings.engine)(train, settings, setup.hints), None
    if subject.start:
        with loading(subject.name, "a first population"):
            start = engine.load_population(subject.start.genomes)
    rows: list[Row] = []
    harvest = _Harvest(cell.save, rows) if cell.save else None
    result = solve(
        train, settings, record=rows.append, observe=harvest, start=start, accepts=setup.accepts, engine=engine
    )
    if result.interrupted:
        return Failed("it was interrupted")
    names: dict[str, Any] = {"problem": subject.name, "treatment": cell.treatment, "run": job.run, "seed": job.seed}
    population = None
    if harvest and harvest.genomes:
        population = SavedPopulation(
            format=FORMAT,
            version=job.version,
            engine=settings.engine,
            origin={**names, "settings": cell.design.settings, "metrics": harvest.row},
            benchmark=subject.benchmark,
            signature=SavedSignature.of(train.signature),
            train=rows_of(train),
            test=rows_of(test),
            genomes=engine.save_population(harvest.genomes),
        )
    record = Record(
        format=FORMAT,
        version=job.version,
        **names,
        design=cell.design,
        solved=result.solved,
        generalised=setup.generalises(result, test) if test else None,
        seconds=result.seconds,
        generations=result.generations,
        executions=result.executions,
        train_passed=result.train.passed,
        train_total=len(train),
        saved_generation=int(harvest.row["generation"]) if harvest and harvest.genomes else None,
        source=result.program.listing,
        program=result.program.to_json(),
    )
    return Finished(pack(record.model_dump(), _columns(rows)), pack(population.model_dump()) if population else None)


@dataclass(slots=True)
class _Harvest:
    """An observer that keeps the first population to meet the condition."""

    condition: Save
    history: list[Row]
    genomes: Genomes | None = None
    row: Row = field(default_factory=dict)

    def __call__(self, generation: Generation) -> bool:
        passed_over = self.condition.unsolved and generation.champion.solved
        if self.genomes is None and self.condition.is_met(self.history) and not passed_over:
            self.genomes, self.row = generation.genomes, self.history[-1]
            return self.condition.stop
        return False


def _columns(rows: list[Row]) -> History:
    names = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, rows)) for name in keys)
    return {name: [row.get(name) for row in rows] for name in names}
