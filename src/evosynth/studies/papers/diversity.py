"""The experiment of Helmuth, McPhee and Spector (2016), as three studies: harvest, continuations and success."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from evosynth.api.settings import resolve_settings
from evosynth.core.errors import InputError, unknown_name
from evosynth.studies.definition import MOST_RUNS, Study, study_from
from evosynth.studies.papers.choices import Choices
from evosynth.studies.results import Results

RUNS = 100
HARVEST_RUNS = 40
"""The most for each problem and condition."""
POPULATIONS = 2
"""For each problem and condition."""
CONTINUED = 20
"""Generations, after the saved one."""
SPACES, LETTERS = PROBLEMS = ("psb1/replace-space-with-newline", "psb1/double-letters")
PARTS = ("harvest", "continuations", "success")

_TITLE = "Lexicase and tournament selection, and diversity"
_SELECTIONS: dict[str, dict[str, Any]] = {
    "lexicase": {"selection": "lexicase"},
    "tournament": {"selection": {"name": "tournament", "size": 7}},
}
_FUTURE_WORK = {name: {"selection": name} for name in ("novelty", "clustered_objectives")}
_SETTINGS = {"preset": "helmuth2016", "generations": 300}
_REGISTER = "register"
_REGISTER_SETTINGS = {"preset": "default", "engine": "register", "population": 1000, "cases": "all", "restarts": False}
_FIRST_HARVESTED = 11


class Condition(NamedTuple):
    selection: str
    bounds: Mapping[str, float]
    description: str


CONDITIONS = {
    "high": Condition("lexicase", {"above": 0.9}, "starting with high diversity"),
    "low": Condition("tournament", {"below": 0.15}, "starting with low diversity"),
    "crash": Condition("lexicase", {"fell": 0.25, "within": 10}, "after a diversity crash"),
}


class Population(NamedTuple):
    """A harvested one, which is a problem of the continuations."""

    problem: str
    condition: str
    number: int
    """From 1, in the order of the harvest's runs."""

    @property
    def name(self) -> str:
        return f"{self.problem} {self.condition} {self.number}"

    @classmethod
    def named(cls, name: str) -> "Population | None":
        match = re.fullmatch(rf"(.+) ({'|'.join(CONDITIONS)}) ([0-9])", name)
        return cls(match[1], match[2], int(match[3])) if match else None

    @property
    def letter(self) -> str | None:
        """Of its counterpart in the paper."""
        return chr(ord("A") + PUBLISHED.index(self)) if self in PUBLISHED else None


def places(problems: tuple[str, ...]) -> list[Population]:
    """Every population that a harvest of these problems looks for, in the paper's order."""
    numbers = range(1, POPULATIONS + 1)
    return [Population(problem, name, number) for name in CONDITIONS for problem in problems for number in numbers]


PUBLISHED = places(PROBLEMS)


def harvested(harvest: Results) -> Iterator[tuple[Population, dict[str, Any]]]:
    """Each population that was found, with the row of the run that saved it."""
    saved = harvest.runs.drop_nulls("population")
    for place in places(tuple(harvest.manifest.problems)):
        rows = saved.filter(problem=place.problem, treatment=place.condition).to_dicts()
        if place.number <= len(rows):
            yield place, rows[place.number - 1]


@dataclass(frozen=True, slots=True)
class Design:
    choices: Choices

    def __post_init__(self) -> None:
        self.choices.check_treatments([*_FUTURE_WORK, _REGISTER])
        for part in self.choices.parts:
            if part not in PARTS:
                raise unknown_name("part", part, PARTS)
        settings = resolve_settings(_SETTINGS, self.choices.settings)
        if "error_diversity" not in settings.metrics:
            raise InputError("the diversity study needs error_diversity among its metrics")
        if (settings.generations or 0) <= _FIRST_HARVESTED and self.has("harvest"):
            raise InputError(
                f"populations are harvested from generation {_FIRST_HARVESTED} on, counted from 0, "
                f"so generations must be at least {_FIRST_HARVESTED + 1}"
            )

    def has(self, part: str) -> bool:
        chosen = self.choices.parts or PARTS
        return part in chosen or (part == "harvest" and "continuations" in chosen)

    def harvest(self) -> Study:
        """Each condition has seeds of its own, so that no run gives two populations."""
        treatments = {
            name: {
                **_SELECTIONS[condition.selection],
                "first_seed": place * MOST_RUNS + 1,
                "save": {
                    "metric": "error_diversity",
                    **condition.bounds,
                    "from_generation": _FIRST_HARVESTED,
                    "unsolved": True,
                    "stop": True,
                    "enough": POPULATIONS,
                },
            }
            for place, (name, condition) in enumerate(CONDITIONS.items(), 1)
        }
        runs = HARVEST_RUNS if self.choices.harvest_runs is None else self.choices.harvest_runs
        tables = {"title": "Harvest", "settings": _SETTINGS | {"simplify": False}, "treatments": treatments}
        return replace(self.choices, runs=runs).applied(study_from(tables | {"problems": self._problems()}))

    def continuations(self, harvest: Results) -> Study | None:
        """None if there is no population to go on from."""
        own = {entry["name"]: entry["settings"] for entry in self._problems()}
        problems = [
            {"source": harvest.folder / row["population"], "name": population.name, "settings": own[population.problem]}
            for population, row in harvested(harvest)
        ]
        if not problems:
            return None
        generations = min(CONTINUED + 1, resolve_settings(_SETTINGS, self.choices.settings).generations or 0)
        choices = replace(self.choices, data=None, settings={**self.choices.settings, "generations": generations})
        return choices.applied(self._comparison(problems, _SETTINGS | {"simplify": False}))

    def success(self) -> Study:
        """Whole runs, as in the benchmark suite's paper, which this one quotes."""
        return self.choices.applied(self._comparison(self._problems(), _SETTINGS, "Success of whole runs"))

    def outline(self) -> Study:
        """The continuations' title, treatments and runs, before there are populations."""
        return self.success().model_copy(update={"title": _TITLE})

    def _comparison(self, problems: list[dict[str, Any]], settings: dict[str, Any], title: str = _TITLE) -> Study:
        optional = {name: table for name, table in _FUTURE_WORK.items() if name in self.choices.treatments}
        treatments = _SELECTIONS | optional
        return study_from(
            {"title": title, "problems": problems, "runs": RUNS, "settings": settings, "treatments": treatments}
        )

    def _problems(self) -> list[dict[str, Any]]:
        """A population belongs to one machine, so the register machine has each problem again."""
        machines: dict[str, dict[str, Any]] = {"": {}}
        if _REGISTER in self.choices.treatments:
            machines[f" ({_REGISTER})"] = _REGISTER_SETTINGS
        return [
            {"source": problem.name, "name": problem.name + suffix, "settings": settings}
            for suffix, settings in machines.items()
            for problem in self.choices.benchmarks(PROBLEMS)
        ]
