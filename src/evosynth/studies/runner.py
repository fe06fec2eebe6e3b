"""Does the runs that a study's folder lacks."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evosynth.core.errors import InputError
from evosynth.core.packing import FORMAT, LaterFormatError
from evosynth.core.workers import available_cores
from evosynth.studies.cells import Cell, cells_of, changes
from evosynth.studies.definition import Study, read_study, study_from
from evosynth.studies.folder import MANIFEST, Folder
from evosynth.studies.job import Failed, Job
from evosynth.studies.pools import Pool, open_pool
from evosynth.studies.records import Manifest, version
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

    @property
    def left(self) -> int:
        return self.total - self.stored - self.finished - self.failed

    @property
    def seconds_left(self) -> float | None:
        return None if self.ends_at is None else max(0.0, self.ends_at - self.seconds)


def run_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    runs: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    watch: Callable[[StudyStatus], object] | None = None,
) -> Results:
    """Do the runs that `out` lacks, then write the tables and the report there.

    study: a TOML file, or the same tables as a dict, whose paths are then relative to the working directory.
    runs: in each cell, in place of the study's own number.
    workers: how many runs go on at once on this computer; by default, enough for all cores.
    scheduler: the address of a Dask scheduler, to use its workers instead.
    watch: called with the `StudyStatus` as the runs go on.

    Bad input raises `InputError`. A run that fails does not raise: it is in the result's `failures`.
    """
    if isinstance(study, Mapping):
        defined, base, title = study_from(study), Path(), "Study"
    else:
        defined, base, title = read_study(Path(study)), Path(study).parent, Path(study).stem
    if runs is not None:
        defined = study_from({**dict(defined), "runs": runs})
    if workers is not None and (workers < 1 or scheduler is not None):
        raise InputError("workers is a number from 1, for runs on this computer; a scheduler has its own")
    cells, folder = cells_of(defined, base), Folder(Path(out))
    folder.create()
    with folder.locked("study"):
        jobs = _missing(folder, cells, defined.runs)
        total = len(cells) * defined.runs
        status, watch = StudyStatus(total, total - len(jobs)), watch or (lambda _: None)
        folder.write(MANIFEST, _manifest(defined, cells, title).model_dump_json(indent=1))
        watch(status)
        if jobs:
            threads = max(job.cell.design.settings["threads"] or available_cores() for job in jobs)
            with open_pool(workers or max(1, available_cores() // threads), scheduler) as pool:
                for later in _do(jobs, pool, folder, status):
                    watch(later)
        return report_study(folder.path)


def _manifest(study: Study, cells: Sequence[Cell], title: str) -> Manifest:
    return Manifest(
        format=FORMAT,
        title=study.title or title,
        problems={cell.subject.name: None if cell.subject.start else cell.subject.benchmark for cell in cells},
        treatments=list(study.treatments),
        runs=study.runs,
    )


def _missing(folder: Folder, cells: Sequence[Cell], runs: int) -> list[Job]:
    """Refuses a changed cell before anything in the folder is touched."""
    if (folder.path / MANIFEST).exists():
        folder.manifest()
    done, damaged, versions = set(), [], set()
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
            done.add((cell.names, run))
            versions.add(record.version)
    for names, run, reason in damaged:
        log.warning("%s. It is set aside, and that run is done again.", reason)
        folder.set_aside(names, run)
    jobs = [Job(cell, run) for run in range(runs) for cell in cells if (cell.names, run) not in done]
    if jobs and (others := versions - {version()}):
        log.warning("The stored runs are from evosynth %s, and this is %s.", ", ".join(sorted(others)), version())
    return jobs


def _refuse_changes(folder: Folder, cell: Cell, differences: Sequence[str]) -> None:
    if differences:
        raise InputError(
            f"{folder.path} holds runs of {cell.subject.name} under treatment {cell.treatment!r}, "
            f"but {'; '.join(differences)}. Undo the change, give the changed one a new name, or use another folder."
        )


def _do(jobs: Sequence[Job], pool: Pool, folder: Folder, status: StudyStatus) -> Iterator[StudyStatus]:
    waiting, started, told = iter(jobs), time.monotonic(), set()
    running: dict[Future[Any], Job] = {}
    ends: list[float] = []
    while status.left:
        while len(running) < pool.capacity and (job := next(waiting, None)):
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
                status = replace(status, finished=status.finished + 1)
            ends.append(status.seconds)
        if done:
            status = replace(status, ends_at=ends[-1] + status.left * _pace(ends, pool.capacity))
        yield status


def _pace(ends: Sequence[float], wave: int) -> float:
    """Seconds a run. Cells take turns, so the runs so far are a fair sample, but the first wave also compiles."""
    return (ends[-1] - ends[wave - 1]) / (len(ends) - wave) if len(ends) >= 2 * wave else ends[-1] / len(ends)
