"""One run on one benchmark problem, judged on cases that the search never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosynth.api.program import Accepts
from evosynth.api.settings import Settings, resolve_settings
from evosynth.api.solve import Result, Status, solve
from evosynth.benchmarks import Problem, cases_of
from evosynth.problem.examples import Examples
from evosynth.problem.hints import Hints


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


@dataclass(frozen=True, slots=True)
class Setup:
    """How one run is searched and judged."""

    problem: Problem | None
    settings: Settings
    hints: Hints | None

    @property
    def accepts(self) -> Accepts | None:
        """A search that has hints stops at the published precision, so that is what it is held to."""
        return self.problem.accepts if self.problem and self.hints else None

    def generalises(self, result: Result, test: Examples) -> bool:
        accepts = self.problem.accepts if self.problem else None
        return result.solved and not result.program.check(test, self.settings.tolerance, accepts).failures


def set_up(problem: Problem | None, settings: Settings, seed: int) -> Setup:
    """With no problem, the examples are a user's own."""
    chose_another = settings.engine != "cgps" and settings.model_fields_set & {"preset", "engine"}
    if problem and problem.settings and not chose_another:
        given = {name: getattr(settings, name) for name in settings.model_fields_set}
        settings = resolve_settings(problem.settings, {"preset": given.get("preset")}).model_copy(update=given)
    hints = problem.hints if problem and settings.preset != "default" and settings.engine == "push" else None
    changes: dict[str, Any] = {"seed": seed}
    if hints and not (settings.time_limit or settings.generations or settings.executions):
        changes |= {"time_limit": settings.seconds, "generations": hints.generations}
    return Setup(problem, settings.model_copy(update=changes), hints)


def run_trial(
    problem: Problem,
    settings: Settings,
    seed: int,
    data: Path | None = None,
    watch: Callable[[Status], object] | None = None,
) -> Trial:
    """The seed decides both the cases and the search. `data` is a folder of published cases."""
    train, test = cases_of(problem, seed, data)
    setup = set_up(problem, settings, seed)
    result = solve(train, setup.settings, hints=setup.hints, watch=watch, accepts=setup.accepts)
    return Trial(problem.name, result, setup.generalises(result, test))
