"""The tables of a study's report."""

from collections import defaultdict
from collections.abc import Sequence

from evosynth.studies.report import published
from evosynth.studies.report.statistics import Tally, compare, tallies_of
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


def shortfalls(results: Results) -> list[str]:
    """A sentence for each cell that was to save populations, and has saved none or not enough."""
    sentences = []
    for problem, treatment, _, runs, saved, _ in harvests(results, tallies_of(results)).rows:
        enough = results.manifest.enough.get(treatment, 1)
        if saved < enough:
            count = f"Where {enough:,} are wanted, only {saved:,} of the runs" if saved else "No run"
            sentences.append(f"{count} of {problem} under {treatment} met its condition. Runs done: {runs:,}.")
    return sentences


def failures(results: Results) -> Table:
    runs = defaultdict(list)
    for failure in results.failures:
        runs[failure.problem, failure.treatment, failure.reason].append(failure.run)
    rows = [(*names, len(numbers), numbers[0], reason) for (*names, reason), numbers in runs.items()]
    return Table([*_CELL, Column("runs", whole), Column("first run", str), Column("reason")], rows)


def settings(results: Results) -> tuple[Table, Table, Table]:
    """Those that tell the treatments apart, those that depend on the problem, and those that all share."""
    given = {names: record.design.settings for names, record in results.best.items()}
    treatments = list(dict.fromkeys(treatment for _, treatment in given))
    varied, by_problem, shared = [], [], []
    for name in dict.fromkeys(name for each in given.values() for name in each):
        texts = {names: setting_text(each.get(name)) for names, each in given.items()}
        usual = {treatment: text for (_, treatment), text in texts.items()}
        if any(text != usual[treatment] for (_, treatment), text in texts.items()):
            alike = defaultdict(list)
            for (problem, treatment), text in texts.items():
                alike[problem, text].append(treatment)
            by_problem += [
                (name, problem, "all" if own == treatments else ", ".join(own), text)
                for (problem, text), own in alike.items()
            ]
        elif len(set(usual.values())) > 1:
            varied.append((name, *usual.values()))
        elif text := usual[treatments[0]]:
            shared.append((name, text))
    return (
        Table([Column("setting"), *map(Column, treatments)], varied),
        Table([*map(Column, ("setting", "problem", "treatments", "value"))], by_problem),
        Table([Column("setting"), Column("value")], shared),
    )
