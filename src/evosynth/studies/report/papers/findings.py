"""All that a paper's study adds to the report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure

from evosynth.studies.folder import file_name
from evosynth.studies.papers.diversity import CONDITIONS, POPULATIONS, PUBLISHED, harvested
from evosynth.studies.report import summaries
from evosynth.studies.report.papers import counterexamples, diversity, figures
from evosynth.studies.report.papers.claims import Claim, claims_table
from evosynth.studies.report.papers.trajectories import Trajectories, trajectories_of
from evosynth.studies.report.statistics import tallies_of
from evosynth.studies.report.table import Column, Table, whole
from evosynth.studies.results import Results


class Drawing(NamedTuple):
    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True, slots=True)
class Findings:
    citation: str
    notices: Sequence[str]
    claims: Sequence[Claim]
    method: str
    figures: Sequence[Drawing]
    legend: str
    tables: dict[str, Table]
    runs_heading: str
    """Over the usual report."""


def findings_of(results: Results) -> Findings | None:
    if results.manifest.paper is None:
        return None
    return _diversity(results) if results.manifest.paper == "diversity" else _counterexamples(results)


def _counterexamples(results: Results) -> Findings:
    manifest, claims, drawings = results.manifest, list(counterexamples.claims(results)), []
    if tallies := tallies_of(results):
        draw = partial(figures.success_bars, manifest, tallies)
        drawings.append(Drawing("figure_1", "Figure 1. Successes by problem and treatment", draw))
    if "active_cases" in results.generations.columns:
        draw = partial(figures.active_sets, manifest, results.generations)
        drawings.append(Drawing("active_set", "The growth of the active set", draw))
    return Findings(
        citation="Helmuth, Spector and Pantridge (2020). Its text names no problems, operators or counts, so those "
        "here are ours",
        notices=list(_notices(results)),
        claims=claims,
        method="Differences of rates have Newcombe's interval, and medians one between order statistics.",
        figures=drawings,
        legend="A success has no test error after simplification on the full training set. The bars have Wilson's 95% "
        "intervals. Each line is one run, until it finds a solution or spends its budget.",
        tables={"claims": claims_table(claims)},
        runs_heading="The runs",
    )


def _diversity(results: Results) -> Findings:
    claims = list(diversity.claims(results))
    tables = {"claims": claims_table(claims)}
    if "harvest" in results.parts:
        tables["harvest"] = _harvest_table(results.parts["harvest"])
    if "success" in results.parts:
        tables["whole_runs"] = summaries.successes(tallies_of(results.parts["success"]))
    return Findings(
        citation="Helmuth, McPhee and Spector (2016). The letters name our counterparts of its populations",
        notices=list(_notices(results)),
        claims=claims,
        method="Medians have an interval between order statistics, differences that of Hodges and Lehmann, and shares "
        "Wilson's. They describe continuations of these populations, not of others. The end is generation 20, or the "
        "last that half of each selection's runs reach.",
        figures=list(_diversity_figures(results)),
        legend="Each line is one continuation, which ends if it finds a solution. The boxes show the median and "
        "quartiles, and the whiskers the range without outliers. Generation 0 is the harvested population.",
        tables=tables,
        runs_heading="The continuations in detail",
    )


def _diversity_figures(results: Results) -> Iterator[Drawing]:
    pairs: dict[tuple[str, str], list[Trajectories]] = {}
    for each in trajectories_of(results):
        pairs.setdefault(each.population[:2], []).append(each)
    for (problem, condition), pair in pairs.items():
        name, caption = f"diversity_{file_name(problem, condition)}", f"{problem}, {CONDITIONS[condition].description}"
        if pair[0].population in PUBLISHED:
            number = PUBLISHED.index(pair[0].population) // POPULATIONS + 1
            name, caption = f"figure_{number}", f"Figure {number}. {caption}"
        yield Drawing(name, caption, partial(figures.continuations, results.manifest, pair))


def _harvest_table(harvest: Results) -> Table:
    rows = []
    for population, run in harvested(harvest):
        history = harvest.generations.filter(problem=run["problem"], treatment=run["treatment"], run=run["run"])
        *before, value = history["error_diversity"][: run["saved_generation"] + 1]
        origin = (run["run"] + 1, run["seed"], run["saved_generation"])
        rows.append((population.letter, *population[:2], *origin, value, max(before[-10:])))
    columns = [
        *map(Column, ("population", "problem", "condition")),
        *(Column("runs tried", whole), Column("seed", str), Column("generation", whole)),
        *(Column(heading, "{:.3f}".format) for heading in ("diversity", "highest of the 10 before")),
    ]
    return Table(columns, rows)


def _notices(results: Results) -> Iterator[str]:
    if changed := sorted({name for each in (results, *results.parts.values()) for name in each.manifest.changed}):
        yield f"These settings were changed, so this is not a test of the paper: {', '.join(changed)}."
    for name, part in results.parts.items():
        if len(part.runs) < part.planned:
            yield f"The {name} part is incomplete: {len(part.runs):,} of {part.planned:,} runs are done."
        yield from summaries.shortfalls(part)
