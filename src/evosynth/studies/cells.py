"""A cell is one problem under one treatment. All its runs have the same design."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosynth import benchmarks
from evosynth.api.own_code import gather_code
from evosynth.api.settings import METHODS_OF_EVOLUTION, Settings, resolve_settings
from evosynth.core.errors import InputError
from evosynth.core.links import link_file, located
from evosynth.primitives.linked.links import link_all
from evosynth.studies.conditions import Save
from evosynth.studies.definition import MOST_RUNS, Study
from evosynth.studies.records import Design
from evosynth.studies.subjects import Subject, file_digest, subjects_of
from evosynth.studies.trial import set_up


@dataclass(frozen=True, slots=True)
class Cell:
    subject: Subject
    treatment: str
    written: dict[str, Any]
    """The settings as the study gives them. Each worker resolves them for itself."""
    save: Save | None
    design: Design

    @property
    def names(self) -> tuple[str, str]:
        return self.subject.name, self.treatment

    @property
    def enough(self) -> int | None:
        return self.save.enough if self.save else None


def cells_of(study: Study, base: Path) -> list[Cell]:
    """Reads every file that the study names, and checks every setting."""
    usual = {name: _treatment(study, name, base) for name in study.treatments}
    cells = []
    for subject, own in subjects_of(study, base):
        for name, treatment in study.treatments.items():
            written, settings, recorded = _treatment(study, name, base, (subject.name, own)) if own else usual[name]
            problem = benchmarks.load(subject.benchmark) if subject.benchmark else None
            if subject.start and subject.start.engine != set_up(problem, settings, study.seed).settings.engine:
                raise InputError(
                    f"{subject.name} is a {subject.start.engine} population, "
                    f"and treatment {name!r} has the engine {settings.engine}"
                )
            save = treatment.save or study.save
            design = Design(
                first_seed=study.seed if treatment.first_seed is None else treatment.first_seed,
                cases=subject.digest,
                settings=recorded,
                save=save.model_dump(exclude_defaults=True, exclude={"enough"}) if save else None,
            )
            cells.append(Cell(subject, name, written, save, design))
    if len(cells) * study.runs > MOST_RUNS:
        raise InputError(f"the study has {len(cells) * study.runs:,} runs, and the most is {MOST_RUNS:,}")
    return cells


def _treatment(
    study: Study, name: str, base: Path, problem: tuple[str, dict[str, Any]] | None = None
) -> tuple[dict[str, Any], Settings, dict[str, Any]]:
    """Its settings: for workers, resolved, and for the record. `problem` is one that has settings of its own."""
    where, own = (f" on {problem[0]}", problem[1]) if problem else ("", {})
    written = {"threads": 1, **study.settings, **own, **(study.treatments[name].model_extra or {})}
    try:
        for key in sorted(written.keys() & {"seed", "runs", "problems"}):
            raise InputError(f"`{key}` belongs at the top of the study, above the first table")
        if (
            _watches_evolution(study)
            and written.get("derive") is None
            and resolve_settings({key: written.get(key) for key in ("preset", "engine")}).engine == "register"
        ):
            written["derive"] = False
        written = gather_code(written, base)
        settings = resolve_settings(written)
        if settings.link:
            written["link"] = [located(each, base) for each in settings.link]
            link_all(written["link"])  # a bad link is bad input, not a failure of every run
    except InputError as error:
        raise InputError(f"treatment {name!r}{where}: {error}") from None
    recorded = settings.model_dump(mode="json")
    if settings.link:
        files = [link_file(each, base) for each in settings.link]
        recorded["link_sha256"] = [file_digest(path) if path else "" for path in files]
    return written, settings, recorded


def _watches_evolution(study: Study) -> bool:
    """Then no treatment derives programs unasked, so that they differ only as the study says."""
    treatments = [each for each in study.treatments.values() if (each.model_extra or {}).get("engine") != "push"]
    return bool(study.save) or any(
        each.save or METHODS_OF_EVOLUTION & set(each.model_extra or ()) for each in treatments
    )


def changes(stored: Design, wanted: Design) -> Iterator[str]:
    """How a cell now differs from its stored runs."""
    if stored.cases != wanted.cases:
        yield "its examples or first population have changed"
    # A setting that did not exist when the run was stored had what is now its default.
    before = {**resolve_settings().model_dump(mode="json"), "derive": wanted.settings["derive"], **stored.settings}
    pairs = {name: (before.get(name), value) for name, value in wanted.settings.items()}
    pairs |= {"seed": (stored.first_seed, wanted.first_seed), "save": (stored.save, wanted.save)}
    yield from (f"{name} was {old!r} and is now {new!r}" for name, (old, new) in pairs.items() if old != new)
