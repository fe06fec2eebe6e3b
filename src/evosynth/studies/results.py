"""A study's stored runs, gathered into tables."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from evosynth.core.errors import InputError
from evosynth.core.packing import loading
from evosynth.studies.conditions import runs_needed
from evosynth.studies.folder import MANIFEST, Folder, Names, population_path
from evosynth.studies.records import PARTS, History, Manifest, Record

_KEYS: dict[str, Any] = {"problem": pl.String, "treatment": pl.String, "run": pl.Int64}
_RUN_COLUMNS = {
    **_KEYS,
    "seed": pl.Int64,
    **dict.fromkeys(("solved", "generalised", "success"), pl.Boolean),
    "seconds": pl.Float64,
    **dict.fromkeys(("generations", "executions", "train_passed", "train_total", "saved_generation"), pl.Int64),
    "source": pl.String,
    "version": pl.String,
}
_BATCH_ROWS = 200_000


class Failure(NamedTuple):
    problem: str
    treatment: str
    run: int
    reason: str


@dataclass(frozen=True, slots=True)
class Results:
    folder: Path
    manifest: Manifest
    runs: pl.DataFrame
    generations: pl.DataFrame
    failures: list[Failure]
    """With those of its parts."""
    best: dict[Names, Record]
    """Of each cell that has a run: a success if there is one, then the most cases passed, then the shortest."""
    planned: int
    parts: dict[str, "Results"]
    """The diversity study's `harvest` and `success`, once they are begun."""

    @property
    def own_failures(self) -> int:
        return len(self.failures) - sum(len(part.failures) for part in self.parts.values())

    def populations(self, problem: str, treatment: str) -> list[Path]:
        """Those that this cell's runs saved, in the order of the runs."""
        saved = self.runs.filter(problem=problem, treatment=treatment)["population"].drop_nulls()
        return [self.folder / name for name in saved]


def load_results(path: Path) -> Results:
    folder = Folder(path)
    manifest = folder.manifest()
    rows, failures, histories, planned = [], [], _Histories(), 0
    best: dict[Names, Record] = {}
    for names in manifest.cells:
        stored, enough = folder.stored(names), manifest.enough.get(names[1])
        saved = {run: folder.read(names, run)[0].has_saved for run in stored if enough}
        needed = runs_needed(manifest.runs, enough, saved)
        stored, planned = [run for run in stored if run < needed], planned + needed
        for run in stored:
            record, history = folder.read(names, run, with_history=True)
            population = population_path(names, run) if record.has_saved else None
            rows.append((*(getattr(record, column) for column in _RUN_COLUMNS), population))
            histories.add(record, history)
            best[names] = min(best.get(names, record), record, key=rank)
        reasons = folder.failures(names)
        failures += [Failure(*names, n, reasons[n]) for n in sorted(reasons.keys() - stored) if n < needed]
    with loading(path, "a study"):
        runs = pl.DataFrame(rows, {**_RUN_COLUMNS, "population": pl.String}, orient="row")
    parts = {name: load_results(path / name) for name in PARTS if manifest.paper and (path / name / MANIFEST).exists()}
    failures += [failure for part in parts.values() for failure in part.failures]
    return Results(path, manifest, runs, histories.frame(), failures, best, planned, parts)


def rank(record: Record) -> tuple[bool, float, int]:
    return not record.success, -record.train_passed / record.train_total, len(record.source)


@dataclass(slots=True)
class _Histories:
    """A frame for each tiny run would be slow, and Python lists for all long ones would be large."""

    frames: list[pl.DataFrame] = field(default_factory=list)
    columns: History = field(default_factory=lambda: defaultdict(list))

    def add(self, record: Record, history: History) -> None:
        count = len(history.get("generation", ()))
        keys = {key: [getattr(record, key)] * count for key in _KEYS}
        columns = keys | history | keys
        if count and columns.keys() != self.columns.keys():
            self._flush()
        for name, values in columns.items() if count else ():
            self.columns[name] += values
        has_lists = any(values and isinstance(values[-1], list) for values in history.values())
        if has_lists or len(self.columns.get("run", ())) > _BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self.columns:
            try:
                self.frames.append(pl.DataFrame(dict(self.columns), strict=False))
            except (ValueError, TypeError, OverflowError, pl.exceptions.PolarsError) as error:
                raise InputError(f"a stored run's metrics do not fit in a table: {error}") from None
            self.columns.clear()

    def frame(self) -> pl.DataFrame:
        self._flush()
        empty = pl.DataFrame(schema={**_KEYS, "generation": pl.Int64})
        try:
            return pl.concat([empty, *self.frames], how="diagonal_relaxed")
        except pl.exceptions.PolarsError as error:
            raise InputError(f"the runs' metrics do not fit in one table: {error}") from None
