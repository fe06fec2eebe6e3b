"""The report of one `solve`. Its chart is drawn by the template: Matplotlib would double the time of an easy run."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt

from evosynth.api.program import Score
from evosynth.api.solve import Result, Status
from evosynth.api.verdict import evidence_lines
from evosynth.core.files import write_atomically
from evosynth.core.packing import FORMAT, loading, parse_versioned
from evosynth.studies.report.page import REPORT, render
from evosynth.studies.report.table import Column, Table, hundredths, setting_text, whole

RESULT = "result.json"
_FAILURES_KEPT, _LONGEST_CELL = 50, 200


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Step(_Stored):
    seconds: NonNegativeFloat
    generations: NonNegativeInt
    executions: NonNegativeInt
    passed: NonNegativeInt


class _Check(_Stored):
    passed: NonNegativeInt
    total: int = Field(ge=1)
    failures: list[tuple[str, str, str, str]]

    @staticmethod
    def of(score: Score) -> "_Check":
        shown = (
            (each.place, ", ".join(map(repr, each.inputs)), repr(each.expected), each.outcome)
            for each in score.failures[:_FAILURES_KEPT]
        )
        failures = [[cell[:_LONGEST_CELL] for cell in row] for row in shown]
        return _Check.model_validate({"passed": score.passed, "total": score.total, "failures": failures})

    @property
    def table(self) -> Table:
        return Table(list(map(Column, ("where", "inputs", "expected", "the function"))), self.failures)


class _Summary(_Stored):
    format: Literal[1]
    title: str
    signature: str
    ending: Literal["Solved", "Not solved", "Interrupted"]
    source: str
    settings: dict[str, Any]
    improvements: list[_Step]
    end: _Step
    train: _Check
    test: _Check | None
    evidence: list[str] = []


@dataclass(slots=True)
class Chronicle:
    """Watches a search, and keeps each moment when the best program got better."""

    improvements: list[_Step] = field(default_factory=list)

    def __call__(self, status: Status) -> None:
        if status.generations and (not self.improvements or status.passed != self.improvements[-1].passed):
            self.improvements.append(_step(status, status.passed))

    def write(self, folder: Path, title: str, result: Result, tested: Score | None) -> None:
        summary = _Summary(
            format=FORMAT,
            title=title.encode(errors="replace").decode(),
            signature=str(result.program.signature),
            ending="Interrupted" if result.interrupted else "Solved" if result.solved else "Not solved",
            source=result.program.listing,
            settings=result.settings.model_dump(mode="json"),
            improvements=self.improvements,
            end=_step(result, result.train.passed),
            train=_Check.of(result.train),
            test=_Check.of(tested) if tested else None,
            evidence=[line.encode(errors="replace").decode() for line in evidence_lines(replace(result, test=None))],
        )
        write_atomically(folder / RESULT, summary.model_dump_json(indent=1))
        report_single(folder)


def _step(moment: Status | Result, passed: int) -> _Step:
    return _Step(seconds=moment.seconds, generations=moment.generations, executions=moment.executions, passed=passed)


def report_single(folder: Path) -> Path:
    with loading(folder / RESULT, "the result of a solve"):
        run = _Summary.model_validate(parse_versioned((folder / RESULT).read_bytes()))
    steps = Table(
        [Column("seconds", hundredths), *(Column(name, whole) for name in ("generations", "executions", "passed"))],
        [list(step.model_dump().values()) for step in run.improvements],
    )
    given = [(name, setting_text(value)) for name, value in run.settings.items() if value is not None]
    settings = Table([Column("setting"), Column("value")], given)
    write_atomically(folder / REPORT, render("single.html", run=run, steps=steps, settings=settings))
    return folder / REPORT
