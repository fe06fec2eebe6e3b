"""What is stored of a study, and of each run."""

import functools
import importlib.metadata
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, TypeAdapter

from evosynth.studies.definition import MOST_RUNS

History = dict[str, list[Any]]
"""A column for each metric, with a value for each generation."""
HISTORY = TypeAdapter(History)
Paper = Literal["diversity", "counterexamples"]
PARTS = ("harvest", "success")
"""The studies that a paper's study may have beside its own runs, each in a folder of that name."""


@functools.cache
def version() -> str:
    return importlib.metadata.version("evosynth")


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Design(_Stored):
    """All that decides a cell's results."""

    first_seed: int
    cases: str
    """A digest."""
    settings: dict[str, Any]
    save: dict[str, Any] | None


class Record(_Stored):
    """A finished run."""

    format: Literal[1]
    version: str
    problem: str
    treatment: str
    run: NonNegativeInt
    design: Design
    seed: int = Field(ge=0, lt=2**63)
    solved: bool
    generalised: bool | None
    """Unknown where there are no test cases."""
    seconds: NonNegativeFloat
    generations: int = Field(ge=0, lt=2**63)
    executions: int = Field(ge=0, lt=2**63)
    train_passed: int = Field(ge=0, lt=2**63)
    train_total: int = Field(ge=1, lt=2**63)
    saved_generation: int | None = Field(ge=0, lt=2**63)
    source: str
    """The program's `listing`."""
    program: dict[str, Any]

    @property
    def success(self) -> bool:
        return self.solved if self.generalised is None else self.generalised

    @property
    def has_saved(self) -> bool:
        return self.saved_generation is not None


class Manifest(_Stored):
    """Which runs the study was last asked for. Others may be stored too, and are kept."""

    format: Literal[1]
    title: str
    problems: dict[str, str | None]
    """Each with the benchmark whose published figures are comparable, if any."""
    treatments: list[str] = Field(min_length=1)
    runs: int = Field(ge=1, le=MOST_RUNS)
    enough: dict[str, PositiveInt] = {}
    """For the treatments whose cells end when they have saved so many populations."""
    paper: Paper | None = None
    """Whose claims the report sets beside the results."""
    changed: list[str] = []
    """The settings that were given in place of the study's own."""

    @property
    def cells(self) -> list[tuple[str, str]]:
        return [(problem, treatment) for problem in self.problems for treatment in self.treatments]
