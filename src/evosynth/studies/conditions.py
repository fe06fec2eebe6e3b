"""When a run's population is saved."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evosynth.core.errors import unknown_name
from evosynth.search.metrics import Row

_ROUNDING = 1e-9
"""So that 0.85 - 0.6 counts as a fall of 0.25."""


class Save(BaseModel):
    """The first generation that meets everything given here is saved."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    from_generation: int = Field(0, ge=0)
    metric: str | None = None
    above: float | None = None
    below: float | None = None
    fell: float | None = Field(None, gt=0)
    """By at least this much, from some point in the `within` generations before."""
    rose: float | None = Field(None, gt=0)
    within: int = Field(10, ge=1)
    unsolved: bool = False
    """Whether a generation that holds a solution is passed over: a run from it would end at once."""
    stop: bool = False
    """Whether the run ends there."""
    enough: int | None = Field(None, ge=1)
    """A cell has no more runs once its first ones have saved this many."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.metric is None) != all(bound is None for bound in (self.above, self.below, self.fell, self.rose)):
            raise ValueError("give a metric together with one of above, below, fell and rose")
        return self

    def is_met(self, history: Sequence[Row]) -> bool:
        """By the last generation of these."""
        latest = history[-1]
        if self.metric is not None and self.metric not in latest:
            raise unknown_name("metric", self.metric, latest)
        return latest["generation"] >= self.from_generation and (
            self.metric is None or self._bounds_hold(self.metric, history)
        )

    def _bounds_hold(self, metric: str, history: Sequence[Row]) -> bool:
        # A restart is a new population, not a fall of the old one.
        recent = [row[metric] for row in history[-self.within - 1 :] if row["attempt"] == history[-1]["attempt"]]
        value = recent[-1]
        return (
            (self.above is None or value > self.above)
            and (self.below is None or value < self.below)
            and (self.fell is None or max(recent) - value >= self.fell - _ROUNDING)
            and (self.rose is None or value - min(recent) >= self.rose - _ROUNDING)
        )


def runs_needed(most: int, enough: int | None, saved: Mapping[int, bool]) -> int:
    """How many of a cell's first runs are needed for certain. `saved` tells of those that are done.

    Any other might save, so none is begun on a guess, and the number of workers does not decide which runs exist.
    """
    count = 0
    for run in range(most if enough else 0):
        count += saved.get(run, True)
        if count == enough:
            return run + 1
    return most
