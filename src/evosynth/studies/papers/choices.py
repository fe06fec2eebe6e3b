"""What a user may choose in place of a study's own design."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosynth import benchmarks
from evosynth.api.own_code import gather_code
from evosynth.core.errors import InputError, unknown_name
from evosynth.core.links import as_links, located
from evosynth.studies.definition import Study, study_from


@dataclass(frozen=True, slots=True)
class Choices:
    runs: int | None
    data: Path | None
    settings: Mapping[str, Any]
    problems: Sequence[str]
    treatments: Sequence[str]
    parts: Sequence[str]
    harvest_runs: int | None

    def refuse(self, *names: str, study: str) -> None:
        for name in names:
            if getattr(self, name) not in (None, ()):
                raise InputError(f"{name.replace('_', ' ')} cannot be chosen for {study}")

    def benchmarks(self, default: Sequence[str]) -> list[benchmarks.Problem]:
        chosen = benchmarks.select(self.problems or default)
        for problem in chosen:
            if problem.hints is None:
                raise InputError(f"{problem.name} has no published Push settings; choose problems of psb1 or psb2")
        return chosen

    def check_treatments(self, optional: Collection[str]) -> None:
        for name in self.treatments:
            if name not in optional:
                raise unknown_name("optional treatment", name, optional)

    def applied(self, study: Study) -> Study:
        """Paths in these choices are relative to the working directory, wherever the study's own are."""
        for name, treatment in study.treatments.items():
            for key in sorted(self.settings.keys() & (treatment.model_extra or {}).keys()):
                raise InputError(f"`{key}` is set by treatment {name!r}, so it cannot be set for the whole study")
        settings = gather_code(self.settings, Path())
        if "link" in settings:
            settings["link"] = [located(each, Path.cwd()) for each in as_links(settings["link"])]
        problems = [
            entry.model_copy(update={"settings": entry.settings | settings}) if entry.settings else entry
            for entry in study.problems
        ]
        given = {"runs": self.runs, "data": self.data and self.data.absolute()}
        changes = {key: value for key, value in given.items() if value is not None}
        return study_from({**dict(study), **changes, "problems": problems, "settings": study.settings | settings})
