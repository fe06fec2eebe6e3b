"""What a run gives: the program, its scores and the evidence."""

from dataclasses import dataclass, field
from typing import Any

from evosynth.api import notebook
from evosynth.api.evidence import Alternative, Evidence
from evosynth.api.program import Program, Score
from evosynth.api.pytest_file import write_pytest
from evosynth.api.run import Status
from evosynth.api.settings import Settings
from evosynth.api.verdict import verdict_lines
from evosynth.problem.examples import Examples


@dataclass(frozen=True, slots=True)
class Result:
    program: Program
    train: Score
    """On the given examples and on all that the run added."""
    settings: Settings
    """With the seed that was used."""
    seconds: float
    generations: int
    executions: int
    interrupted: bool
    examples: Examples = field(repr=False)
    """The given ones, and then the `added` ones."""
    added: int = 0
    wrong_rows: tuple[str, ...] = ()
    """The places of the examples that the function fails, and that the setting `wrong_rows` excuses."""
    test: Score | None = None
    evidence: Evidence = field(default_factory=Evidence)
    alternatives: tuple[Alternative, ...] = ()
    improvements: tuple[Status, ...] = field(default=(), repr=False)

    @property
    def solved(self) -> bool:
        """Whether the exported source passed every example, but for the `wrong_rows`."""
        return self.train.passed + len(self.wrong_rows) == self.train.total

    @property
    def source(self) -> str:
        return self.program.source

    @property
    def seed(self) -> int:
        assert self.settings.seed is not None
        return self.settings.seed

    @property
    def verdict(self) -> str:
        """The evidence in words, as the command gives it."""
        return "\n".join(verdict_lines(self))

    def pytest_source(self, module: str | None = None) -> str:
        """A test for each example. It imports the function from `module`, or else holds a copy."""
        return write_pytest(self.program, self.examples, self.settings.tolerance, self.wrong_rows, module)

    def _repr_html_(self) -> str:
        return notebook.result_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self.verdict}\n\n{self.program.listing.rstrip()}")
