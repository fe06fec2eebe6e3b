"""A paper's claim, and what the runs say of it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evosynth.studies.report.statistics import Estimate
from evosynth.studies.report.table import Column, Table

AGREES, DIFFERS, UNTOLD = VERDICTS = ("agrees", "differs", "cannot tell")


class Bounds(NamedTuple):
    """The values that bear a claim out lie strictly between these."""

    above: float = -math.inf
    below: float = math.inf

    def verdict(self, estimate: Estimate) -> str:
        if self.above < estimate.low and estimate.high < self.below:
            return AGREES
        return DIFFERS if estimate.high <= self.above or estimate.low >= self.below else UNTOLD


POSITIVE, NEGATIVE = Bounds(above=0), Bounds(below=0)


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    estimate: Estimate
    counts: Sequence[int]
    """The runs in each sample."""
    verdict: str
    spelling: str = ".2f"

    @property
    def result(self) -> str:
        return f"{self.estimate.value:{self.spelling}}"

    @property
    def interval(self) -> str:
        _, low, high = self.estimate
        return f"{low:{self.spelling}} to {high:{self.spelling}}" if math.isfinite(low) else ""

    @property
    def runs(self) -> str:
        return " and ".join(f"{count:,}" for count in self.counts)


@dataclass(frozen=True, slots=True)
class Claim:
    section: str
    text: str
    test: str
    findings: Sequence[Finding]

    @property
    def summary(self) -> str:
        counts = Counter(finding.verdict for finding in self.findings)
        return ", ".join(f"{verdict}: {counts[verdict]}" for verdict in VERDICTS if counts[verdict]) or "no runs"


def claims_table(claims: Iterable[Claim]) -> Table:
    columns = [
        *map(Column, ("section", "claim", "test", "of")),
        *(Column(heading, "{:,.3f}".format) for heading in ("result", "95% from", "95% to")),
        *map(Column, ("runs", "verdict")),
    ]
    rows = [
        (
            claim.section,
            claim.text,
            claim.test,
            finding.subject,
            *(number if math.isfinite(number) else None for number in finding.estimate),
            finding.runs,
            finding.verdict,
        )
        for claim in claims
        for finding in claim.findings
    ]
    return Table(columns, rows)
