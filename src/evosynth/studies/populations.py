"""A saved population, with the cases that it was bred on. It is all that a run needs to go on from there."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evosynth import benchmarks
from evosynth.api.program import SavedSignature
from evosynth.core.packing import loading, parse_versioned, unpack
from evosynth.core.types import is_value
from evosynth.problem.examples import Example, Examples

SUFFIX = ".population.json.gz"


class SavedPopulation(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    format: Literal[1]
    version: str
    engine: Literal["register", "push", "cgps"]
    origin: dict[str, Any]
    """For the record only: the problem, treatment, run, seed, settings and that generation's metrics."""
    benchmark: str | None
    signature: SavedSignature
    train: list[list[Any]] = Field(min_length=1)
    """Each row has the inputs and then the outputs."""
    test: list[list[Any]]
    genomes: Any
    """In the engine's terms. The engine validates them."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        signature = self.signature.signature()
        kinds = [column.type for column in (*signature.inputs, *signature.outputs)]
        for row in (*self.train, *self.test):
            if len(row) != len(kinds) or not all(map(is_value, row, kinds)):
                raise ValueError(f"the case {row!r:.60} does not fit {signature}")
        if self.benchmark is not None and benchmarks.load(self.benchmark).signature != signature:
            raise ValueError(f"its cases are not those of {self.benchmark}")
        return self

    def cases(self) -> tuple[Examples, Examples | None]:
        """For training, and for testing if it has any."""
        signature = self.signature.signature()
        count = len(signature.inputs)
        train, test = (
            Examples(signature, [Example(tuple(row[:count]), tuple(row[count:])) for row in rows])
            for rows in (self.train, self.test)
        )
        return train, test or None


def rows_of(examples: Examples | None) -> list[list[Any]]:
    return [[*inputs, *outputs] for inputs, outputs in examples.rows] if examples else []


def load_population(path: Path) -> SavedPopulation:
    with loading(path, "a saved population"):
        return SavedPopulation.model_validate(parse_versioned(unpack(path)[0]))
