"""The claims of Helmuth, Spector and Pantridge (2020)."""

from collections.abc import Iterator

import polars as pl

from evosynth.studies.papers.counterexamples import FULL, PLAIN, TIMED
from evosynth.studies.report import published
from evosynth.studies.report.papers.claims import Bounds, Claim, Finding
from evosynth.studies.report.papers.successes import lead
from evosynth.studies.report.statistics import median
from evosynth.studies.results import Results

_HARD = 25
"""Published successes of lexicase, below which a problem is one of the harder. Our own rates would bias the choice."""
_FAILED_GENERATIONS = Bounds(999, 3001)


def claims(results: Results) -> Iterator[Claim]:
    runs, problems = results.runs, results.manifest.problems
    harder = [name for name in problems if next(iter(published.published(problems[name]).values()), _HARD) < _HARD]
    groups = {"all problems": list(problems)} if len(problems) > 1 else {}
    groups |= {name: [name] for name in problems}
    for baseline, called in ((FULL, "the full training set"), (PLAIN, "plain iCDGP")):
        test = f"The success rate less that of `{baseline}` is above 0"
        yield Claim(
            "2",
            f"On many problems, timed additions succeed more often than {called}.",
            f"{test}.",
            [finding for name, own in groups.items() for finding in _leads(runs, name, own, baseline)],
        )
        yield Claim(
            "2",
            f"They beat {called} especially on the harder problems.",
            f"{test}, on the problems that lexicase solved in under {_HARD} of 100 published runs.",
            list(_leads(runs, "harder problems", harder, baseline)),
        )
    yield Claim(
        "2",
        "Failed iCDGP runs often last 1000 to 3000 generations.",
        "The median of the runs that spend their whole budget unsolved is in that range.",
        list(_failed_lengths(runs)),
    )


def _leads(runs: pl.DataFrame, name: str, problems: list[str], baseline: str) -> Iterator[Finding]:
    """The timed treatments are not pooled: with one seed, they are the same run until the first timed addition."""
    for treatment in TIMED:
        yield from lead(f"{name}, {treatment}", runs.filter(pl.col("problem").is_in(problems)), treatment, baseline)


def _failed_lengths(runs: pl.DataFrame) -> Iterator[Finding]:
    for treatment in (PLAIN, *TIMED):
        lengths = runs.filter(treatment=treatment, solved=False)["generations"].to_numpy()
        if len(lengths):
            estimate = median(lengths)
            yield Finding(treatment, estimate, [len(lengths)], _FAILED_GENERATIONS.verdict(estimate), ",.0f")
