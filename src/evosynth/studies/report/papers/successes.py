"""Findings about how often runs succeed."""

from collections.abc import Iterator

import polars as pl
from scipy import stats

from evosynth.studies.report import published
from evosynth.studies.report.papers.claims import AGREES, DIFFERS, POSITIVE, UNTOLD, Finding
from evosynth.studies.report.statistics import LEVEL, Estimate, share, share_difference

_FEWEST_RUNS = 20
"""With fewer, it says little that a rate is not found to differ."""


def lead(subject: str, runs: pl.DataFrame, first: str, second: str) -> Iterator[Finding]:
    """How much more often the first treatment succeeds, if both have runs."""
    samples = [runs.filter(treatment=treatment) for treatment in (first, second)]
    if all(map(len, samples)):
        estimate = share_difference(*map(_rate, samples))
        yield Finding(subject, estimate, list(map(len, samples)), POSITIVE.verdict(estimate), "+.0%")


def beside_published(subject: str, runs: pl.DataFrame, successes: int) -> Iterator[Finding]:
    """The published count is a sample too, so the two are compared by Fisher's test."""
    if len(runs):
        ours = int(runs["success"].sum())
        p = stats.fisher_exact([[ours, len(runs) - ours], [successes, published.RUNS - successes]]).pvalue
        verdict = DIFFERS if p < LEVEL else AGREES if len(runs) >= _FEWEST_RUNS else UNTOLD
        yield Finding(subject, _rate(runs), [len(runs)], verdict, ".0%")


def _rate(runs: pl.DataFrame) -> Estimate:
    return share(int(runs["success"].sum()), len(runs))
