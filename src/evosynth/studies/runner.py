"""Does the runs that a study's folder lacks."""

import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evosynth.core.errors import InputError
from evosynth.core.packing import FORMAT, LaterFormatError
from evosynth.core.workers import available_cores
from evosynth.studies.cells import Cell, cells_of, changes
from evosynth.studies.conditions import runs_needed
from evosynth.studies.definition import Study
from evosynth.studies.folder import MANIFEST, Folder, Names
from evosynth.studies.job import Failed, Job
from evosynth.studies.pools import Pool, open_pool
from evosynth.studies.records import Manifest, Paper, version
from evosynth.studies.report.study import report_study
from evosynth.studies.results import Results

log = logging.getLogger("evosynth")

_HEARTBEAT = 0.5


@dataclass(frozen=True, slots=True)
class StudyStatus:
    total: int
    stored: int
    """Runs that were done before this command."""
    finished: int = 0
    failed: int = 0
    seconds: float = 0.0
    ends_at: float | None = None
    """An estimate, on the clock of `seconds`."""
    part: str = ""
    """Of a study that has several. Each counts its own runs and seconds."""

    @property
    def left(self) -> int:
        return self.total - self.stored - self.finished - self.failed

    @property
    def seconds_left(self) -> float | None:
        return None if self.ends_at is None else max(0.0, self.ends_at - self.seconds)


@dataclass(frozen=True, slots=True)
class Runner:
    """Where runs are done, and who hears of them."""

    workers: int | None
    scheduler: str | None
    watch: Callable[[StudyStatus], object]
    changed: Collection[str]
    """For the manifest."""

    def __post_init__(self) -> None:
        if self.workers is not None and (self.workers < 1 or self.scheduler is not None):
            raise InputError("workers is a number from 1, for runs on this computer; a scheduler has its own")

    def run(self, study: Study, out: Path, base: Path = Path(), paper: Paper | None = None, part: str = "") -> Results:
        """The study's paths are relative to `base`."""
        cells, folder = cells_of(study, base), Folder(out)
        folder.create()
        with folder.locked("study"):
            agenda = _missing(folder, cells, study.runs)
            status = StudyStatus(agenda.total, agenda.total - len(agenda.jobs), part=part)
            folder.write_manifest(self.manifest(study, cells, paper))
            self.watch(status)
            if agenda.jobs:
                threads = max(job.cell.design.settings["threads"] or available_cores() for job in agenda.jobs)
                with open_pool(self.workers or max(1, available_cores() // threads), self.scheduler) as pool:
                    for later in _do(agenda, pool, folder, status):
                        self.watch(later)
            return report_study(folder.path)

    def manifest(self, study: Study, cells: Sequence[Cell], paper: Paper | None) -> Manifest:
        return Manifest(
            format=FORMAT,
            title=study.title or "Study",
            problems={cell.subject.name: None if cell.subject.start else cell.subject.benchmark for cell in cells},
            treatments=list(study.treatments),
            runs=study.runs,
            enough={cell.treatment: cell.enough for cell in cells if cell.enough},
            paper=paper,
            changed=sorted(self.changed),
        )


class _Agenda:
    """The runs that are missing. A cell that wants enough populations gains a run for each that saves none."""

    def __init__(self, cells: Sequence[Cell], most: int, saved: dict[Names, dict[int, bool]]) -> None:
        self._most, self._saved = most, saved
        self._needed = {cell.names: runs_needed(most, cell.enough, saved[cell.names]) for cell in cells}
        self.total = sum(self._needed.values())
        self.jobs = deque(
            Job(cell, run)
            for run in range(max(self._needed.values()))
            for cell in cells
            if run < self._needed[cell.names] and run not in saved[cell.names]
        )

    def finish(self, job: Job, has_saved: bool) -> int:
        """How many runs are now needed that were stored already."""
        cell, saved, before = job.cell, self._saved[job.cell.names], self._needed[job.cell.names]
        saved[job.run] = has_saved
        self._needed[cell.names] = runs_needed(self._most, cell.enough, saved)
        added = range(before, self._needed[cell.names])
        self.total += len(added)
        self.jobs += [Job(cell, run) for run in added if run not in saved]
        return sum(run in saved for run in added)


def _missing(folder: Folder, cells: Sequence[Cell], runs: int) -> _Agenda:
    """Refuses a changed cell before anything in the folder is touched."""
    if (folder.path / MANIFEST).exists():
        folder.manifest()
    saved: dict[Names, dict[int, bool]] = {cell.names: {} for cell in cells}
    damaged, versions = [], set()
    for cell in cells:
        accepted = cell.design
        for run in folder.stored(cell.names):
            try:
                record, _ = folder.read(cell.names, run)
            except LaterFormatError:
                raise
            except InputError as error:
                damaged.append((cell.names, run, error))
                continue
            if record.design != accepted:
                _refuse_changes(folder, cell, list(changes(record.design, cell.design)))
                accepted = record.design
            saved[cell.names][run] = record.has_saved
            versions.add(record.version)
    for names, run, reason in damaged:
        log.warning("%s. It is set aside, and that run is done again.", reason)
        folder.set_aside(names, run)
    agenda = _Agenda(cells, runs, saved)
    if agenda.jobs and (others := versions - {version()}):
        log.warning("The stored runs are from evosynth %s, and this is %s.", ", ".join(sorted(others)), version())
    return agenda


def _refuse_changes(folder: Folder, cell: Cell, differences: Sequence[str]) -> None:
    if differences:
        raise InputError(
            f"{folder.path} holds runs of {cell.subject.name} under treatment {cell.treatment!r}, "
            f"but {'; '.join(differences)}. Undo the change, give the changed one a new name, or use another folder."
        )


def _do(agenda: _Agenda, pool: Pool, folder: Folder, status: StudyStatus) -> Iterator[StudyStatus]:
    started, told = time.monotonic(), set()
    running: dict[Future[Any], Job] = {}
    ends: list[float] = []
    while status.left:
        while len(running) < pool.capacity and agenda.jobs:
            job = agenda.jobs.popleft()
            running[pool.submit(job)] = job
        done = wait(running, _HEARTBEAT, FIRST_COMPLETED).done
        status = replace(status, seconds=time.monotonic() - started)
        for future in done:
            job, outcome = running.pop(future), pool.collect(future)
            names = job.cell.names
            if isinstance(outcome, Failed):
                folder.store_failure(names, job.run, f"{outcome.reason}\n{outcome.details}")
                status = replace(status, failed=status.failed + 1)
                if (names, outcome.reason) not in told:
                    told.add((names, outcome.reason))
                    log.warning("Run %d of %s under %s failed: %s", job.run, *names, outcome.reason)
            else:
                folder.store(names, job.run, outcome.run, outcome.population)
                stored = status.stored + agenda.finish(job, outcome.population is not None)
                status = replace(status, total=agenda.total, stored=stored, finished=status.finished + 1)
            ends.append(status.seconds)
        if done:
            status = replace(status, ends_at=ends[-1] + status.left * _pace(ends, pool.capacity))
        yield status


def _pace(ends: Sequence[float], wave: int) -> float:
    """Seconds a run. Cells take turns, so the runs so far are a fair sample, but the first wave also compiles."""
    return (ends[-1] - ends[wave - 1]) / (len(ends) - wave) if len(ends) >= 2 * wave else ends[-1] / len(ends)
