"""The tables of a study's report."""

from collections import defaultdict
from collections.abc import Sequence

from evosynth.studies.report import published
from evosynth.studies.report.statistics import Tally, compare
from evosynth.studies.report.table import Column, Table, hundredths, probability, setting_text, whole
from evosynth.studies.results import Results

_CELL = (Column("problem"), Column("treatment"))


def successes(tallies: Sequence[Tally]) -> Table:
    counts = ("runs", "solved", "successes", "success %", "95% from", "95% to", "median executions")
    rows = [
        (
            tally.problem,
            tally.treatment,
            len(tally.runs),
            tally.runs["solved"].sum(),
            tally.successes,
            *(100 * share for share in (tally.rate, *tally.interval)),
            tally.median_effort("executions"),
            tally.median_effort("seconds"),
        )
        for tally in tallies
    ]
    return Table([*_CELL, *(Column(name, whole) for name in counts), Column("median seconds", hundredths)], rows)


def comparisons(tallies: Sequence[Tally]) -> Table:
    columns = [Column("problem"), Column("first"), Column("second")]
    for kind, verdict in (("success", "succeeds more"), ("effort", "succeeds sooner")):
        columns += [Column(f"{kind} p", probability), Column(f"{kind} p, Holm", probability), Column(verdict)]
    rows = [
        (
            pair.first.problem,
            pair.first.treatment,
            pair.second.treatment,
            *(part for test in (pair.success, pair.effort) for part in (test.p, test.corrected, test.leader)),
        )
        for pair in compare(tallies)
    ]
    return Table(columns, rows)


def sources(results: Results) -> list[published.Source]:
    return list(
        dict.fromkeys(each for name in results.manifest.problems.values() for each in published.published(name))
    )


def beside_published(results: Results, tallies: Sequence[Tally]) -> Table:
    treatments, cited = results.manifest.treatments, sources(results)
    rates = {(tally.problem, tally.treatment): 100 * tally.rate for tally in tallies}
    rows = [
        (
            problem,
            *(rates.get((problem, treatment)) for treatment in treatments),
            *(100 * counts[source] / published.RUNS if source in counts else None for source in cited),
        )
        for problem, benchmark in results.manifest.problems.items()
        if (counts := published.published(benchmark))
    ]
    headings = [*treatments, *(source.method for source in cited)]
    return Table([Column("problem"), *(Column(f"{heading} (%)", whole) for heading in headings)], rows)


def harvests(results: Results, tallies: Sequence[Tally]) -> Table:
    rows = []
    for tally in tallies:
        if (condition := results.best[tally.problem, tally.treatment].design.save) is not None:
            saved = tally.runs["saved_generation"].drop_nulls()
            written = ", ".join(f"{key} = {setting_text(value)}" for key, value in condition.items())
            rows.append((tally.problem, tally.treatment, written, len(tally.runs), len(saved), saved.median()))
    counts = [Column(name, whole) for name in ("runs", "saved", "median generation")]
    return Table([*_CELL, Column("condition"), *counts], rows)


def failures(results: Results) -> Table:
    runs = defaultdict(list)
    for failure in results.failures:
        runs[failure.problem, failure.treatment, failure.reason].append(failure.run)
    rows = [(*names, len(numbers), numbers[0], reason) for (*names, reason), numbers in runs.items()]
    return Table([*_CELL, Column("runs", whole), Column("first run", str), Column("reason")], rows)


def settings(results: Results) -> tuple[Table, Table]:
    """Those that tell the treatments apart, and those that they share."""
    given = {treatment: record.design.settings for (_, treatment), record in results.best.items()}
    names = dict.fromkeys(name for each in given.values() for name in each)
    rows = [(name, *(setting_text(each.get(name)) for each in given.values())) for name in names]
    varied = Table([Column("setting"), *map(Column, given)], [row for row in rows if len(set(row[1:])) > 1])
    shared = [row[:2] for row in rows if len(set(row[1:])) == 1 and row[1]]
    return varied, Table([Column("setting"), Column("value")], shared)
