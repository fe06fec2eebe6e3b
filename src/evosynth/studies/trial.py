"""One run on one benchmark problem, judged on cases that the search never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosynth.api.settings import Settings
from evosynth.api.solve import Result, Status, solve
from evosynth.benchmarks import Problem, cases_of


@dataclass(frozen=True, slots=True)
class Trial:
    problem: str
    result: Result
    generalised: bool
    """Whether it is solved, and its exported function is also right on every test case."""

    @property
    def solved(self) -> bool:
        return self.result.solved

    def record(self) -> dict[str, Any]:
        """What `bench --json` prints."""
        verdict = {"solved": self.solved, "generalised": self.generalised}
        effort = {name: getattr(self.result, name) for name in ("seconds", "generations", "executions")}
        return {"problem": self.problem, "seed": self.result.seed, **verdict, **effort}


def run_trial(
    problem: Problem,
    settings: Settings,
    seed: int,
    data: Path | None = None,
    watch: Callable[[Status], object] | None = None,
) -> Trial:
    """The seed decides both the cases and the search. `data` is a folder of published cases."""
    train, test = cases_of(problem, seed, data)
    hints = problem.hints if settings.preset != "default" and settings.engine == "push" else None
    changes: dict[str, Any] = {"seed": seed}
    if hints and not (settings.time_limit or settings.generations or settings.executions):
        changes |= {"time_limit": settings.seconds, "generations": hints.generations}
    # A search that has hints stops at the published precision, so that is what it is held to.
    accepts = problem.accepts if hints else None
    result = solve(train, settings.model_copy(update=changes), hints=hints, watch=watch, accepts=accepts)
    generalised = result.solved and not result.program.check(test, accepts=problem.accepts).failures
    return Trial(problem.name, result, generalised)
