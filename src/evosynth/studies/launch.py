"""`run_study`: from a file, tables or a paper's name to its results."""

import difflib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from evosynth.core.errors import InputError
from evosynth.studies.cells import cells_of
from evosynth.studies.definition import read_study, study_from
from evosynth.studies.folder import MANIFEST, Folder
from evosynth.studies.papers import counterexamples, diversity
from evosynth.studies.papers.choices import Choices
from evosynth.studies.records import Paper
from evosynth.studies.report.study import report_study
from evosynth.studies.results import Results
from evosynth.studies.runner import Runner, StudyStatus


def run_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    runs: int | None = None,
    data: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    problems: Sequence[str] = (),
    treatments: Sequence[str] = (),
    parts: Sequence[str] = (),
    harvest_runs: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    watch: Callable[[StudyStatus], object] | None = None,
) -> Results:
    """Do the runs that `out` lacks, then write the tables and the report there.

    study: "diversity", "counterexamples", a TOML file, or the same tables as a dict, whose paths are then relative to
        the working directory.
    runs: in each cell, in place of the study's own number.
    data: a folder of published benchmark cases, in place of the study's own.
    settings: for every cell, in place of the study's own.
    problems: benchmarks, in place of those of a paper's study.
    treatments: optional ones, to add to a paper's study.
    parts: of the diversity study, if not all of "harvest", "continuations" and "success".
    harvest_runs: the most that the diversity study tries for each problem and condition.
    workers: how many runs go on at once on this computer; by default, enough for all cores.
    scheduler: the address of a Dask scheduler, to use its workers instead.
    watch: called with the `StudyStatus` as the runs go on.

    Bad input raises `InputError`. A run that fails does not raise: it is in the result's `failures`.
    """
    given = {name: value for name, value in (settings or {}).items() if value is not None}
    runner, out = Runner(workers, scheduler, watch or (lambda _: None), given), Path(out)
    lists = ((names,) if isinstance(names, str) else tuple(names) for names in (problems, treatments, parts))
    problems, treatments, parts = lists
    choices = Choices(runs, None if data is None else Path(data), given, problems, treatments, parts, harvest_runs)
    if study == "diversity":
        return _run_diversity(diversity.Design(choices), runner, out)
    if study == "counterexamples":
        return runner.run(counterexamples.design(choices), out, paper="counterexamples")
    choices.refuse("problems", "treatments", "parts", "harvest_runs", study="a study of your own, which lists its own")
    if isinstance(study, Mapping):
        return runner.run(choices.applied(study_from(study)), out)
    if not Path(study).exists() and (near := difflib.get_close_matches(str(study), get_args(Paper), n=1, cutoff=0.8)):
        raise InputError(f"there is no file {study}; did you mean {near[0]!r}?")
    defined, file = choices.applied(read_study(Path(study))), Path(study)
    return runner.run(defined.model_copy(update={"title": defined.title or file.stem}), out, file.parent)


def _run_diversity(design: diversity.Design, runner: Runner, out: Path) -> Results:
    """The continuations are the folder's own runs. The other parts are studies in folders inside it."""
    folder, harvesting, outline, results = Folder(out), design.harvest(), design.outline(), None
    for each in (harvesting, outline):  # bad input is refused before the first run
        cells_of(each, Path())
    folder.create()
    with folder.locked("parts"):
        if not (out / MANIFEST).exists() or folder.manifest().paper != "diversity" or not folder.manifest().problems:
            folder.write_manifest(runner.manifest(outline, [], "diversity"))
        if design.has("harvest"):
            harvest = runner.run(harvesting, out / "harvest", part="harvest")
            # Until a failed run is made good, it is not known which populations are the first.
            if design.has("continuations") and not harvest.failures and (study := design.continuations(harvest)):
                results = runner.run(study, out, paper="diversity", part="continuations")
        if design.has("success"):
            runner.run(design.success(), out / "success", part="success")
            results = None
        return results or report_study(out)
