"""The findings of Helmuth, McPhee and Spector (2016), sections 4 and 5."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from evosynth.studies.papers.diversity import CONTINUED, LETTERS, PROBLEMS, SPACES
from evosynth.studies.report import published
from evosynth.studies.report.papers import successes
from evosynth.studies.report.papers.claims import AGREES, NEGATIVE, POSITIVE, UNTOLD, Bounds, Claim, Finding
from evosynth.studies.report.papers.trajectories import Measure, Sample, Trajectories, pooled, trajectories_of
from evosynth.studies.report.statistics import median, share, shift
from evosynth.studies.results import Results

_SELECTIONS = ("lexicase", "tournament")
_NAMES = {SPACES: "Replace Space With Newline", LETTERS: "Double Letters"}
_STEEP = 0.1
"""A loss in one generation."""

_Group = Sequence[Trajectories]


def claims(results: Results) -> Iterator[Claim]:
    everything = trajectories_of(results)
    yield Claim(
        "5",
        "Lexicase leads tournament in diversity, from all 12 populations.",
        "At the end, lexicase less tournament is above 0.",
        [finding for each in everything for finding in _gap(_label(each), [each], POSITIVE)],
    )
    yield from _high(_only(everything, "high"))
    yield from _low(_only(everything, "low"))
    yield from _crash(_only(everything, "crash"))
    yield from _discussion(results, [each for each in everything if each.population.letter])
    yield from _success(results.parts["success"].runs if "success" in results.parts else results.runs.clear())


def _high(group: _Group) -> Iterator[Claim]:
    spaces, letters = (_only(group, "high", problem) for problem in PROBLEMS)
    yield Claim(
        "4.1",
        "Lexicase maintains high diversity.",
        "The median at the end is above 0.8.",
        _medians(group, lambda each: each.at("lexicase"), Bounds(above=0.8)),
    )
    yield Claim(
        "4.1",
        "Tournament loses high diversity.",
        "The median change by the end is below -0.1.",
        _medians(group, lambda each: each.change("tournament"), Bounds(below=-0.1), "+.2f"),
    )
    yield Claim(
        "4.1",
        "On Replace Space With Newline, tournament falls to around 0.5 within 10 generations.",
        "The median at generation 10 is between 0.4 and 0.6.",
        _medians(spaces, lambda each: each.at("tournament", 10), Bounds(0.4, 0.6)),
    )
    ends = (pooled(lambda each: each.at("tournament"), own) for own in (letters, spaces))
    yield Claim(
        "4.1",
        "Tournament keeps more diversity on Double Letters than on Replace Space With Newline.",
        "At the end, the first less the second is above 0.",
        list(_shifted(f"{_letters(letters)} less {_letters(spaces)}", list(ends), POSITIVE)),
    )
    yield Claim(
        "5",
        "From high diversity, a small number of lexicase runs drop steeply.",
        f"Some runs, and under a quarter, lose over {_STEEP} in one generation.",
        list(_steep(spaces + letters, Bounds(0, 0.25))),
    )


def _low(group: _Group) -> Iterator[Claim]:
    spaces, letters = (_only(group, "low", problem) for problem in PROBLEMS)
    yield Claim(
        "4.2",
        "Lexicase raises low diversity quickly.",
        "The median change by generation 8 is above 0.1.",
        _medians(group, lambda each: each.change("lexicase", 8), Bounds(above=0.1), "+.2f"),
    )
    yield Claim(
        "4.2",
        "On Replace Space With Newline, lexicase lifts low diversity past 0.5 by generation 8, or by 4.",
        "The median at generation 8 is above 0.5.",
        _medians(spaces, lambda each: each.at("lexicase", 8), Bounds(above=0.5)),
    )
    yield Claim(
        "4.2",
        "On Replace Space With Newline, tournament does not raise low diversity.",
        "The median change by the end is below 0.05.",
        _medians(spaces, lambda each: each.change("tournament"), Bounds(below=0.05), "+.2f"),
    )
    yield Claim(
        "4.2",
        "On Double Letters, lexicase lifts low diversity to over 0.6, or 0.75.",
        "The median at the end is above 0.6.",
        _medians(letters, lambda each: each.at("lexicase"), Bounds(above=0.6)),
    )
    yield Claim(
        "4.2",
        "On Double Letters, tournament raises low diversity somewhat, in one population to over 0.25.",
        "The median change by the end is above 0.",
        _medians(letters, lambda each: each.change("tournament"), POSITIVE, "+.2f"),
    )
    yield Claim(
        "4.2",
        "On Double Letters, lexicase has no steep drops from low diversity.",
        f"Under a tenth of the runs lose over {_STEEP} in one generation.",
        list(_steep(letters, Bounds(below=0.1))),
    )


def _crash(group: _Group) -> Iterator[Claim]:
    yield Claim(
        "4.3",
        "After a crash, lexicase regains diversity: about 0.15 to 0.2 in three populations.",
        "The median change by the end is above 0.",
        _medians(group, lambda each: each.change("lexicase"), POSITIVE, "+.2f"),
    )
    yield Claim(
        "4.3",
        "After a crash, lexicase makes no rapid recovery.",
        "The median change by generation 5 is below 0.15.",
        _medians(group, lambda each: each.change("lexicase", 5), Bounds(below=0.15), "+.2f"),
    )
    yield Claim(
        "5",
        "After a crash, tournament loses more, in 3 of the 4 populations.",
        "The median change by the end is below 0. In the paper itself, one population differs.",
        _medians(group, lambda each: each.change("tournament"), NEGATIVE, "+.2f"),
    )
    yield Claim(
        "4.3",
        "On Replace Space With Newline, tournament drops in the very first generation after a crash.",
        "The median change by generation 1 is below 0.",
        _medians(_only(group, "crash", SPACES), lambda each: each.change("tournament", 1), NEGATIVE, "+.2f"),
    )


def _discussion(results: Results, group: _Group) -> Iterator[Claim]:
    others = {name: gap.estimate.value for name in ("high", "low") for gap in _gap(name, _only(group, name), POSITIVE)}
    yield Claim(
        "5",
        "The gap between the selections is smallest after a crash.",
        "At the end, lexicase less tournament is below that of the other condition.",
        [
            finding
            for name, gap in others.items()
            for finding in _gap(f"crash, beside {gap:+.2f} for {name}", _only(group, "crash"), Bounds(below=gap))
        ],
    )
    yield Claim(
        "5",
        "Populations that were harvested alike go on differently.",
        "Their changes by the end differ, in either direction.",
        list(_histories(group)),
    )
    own = pl.col("problem").is_in([each.population.name for each in group])
    yield Claim(
        "5",
        "Steep drops under lexicase probably come from hyperselection.",
        f"In a loss of over {_STEEP}, one program won a tenth of the selections more often than in other generations. "
        "The count is of such losses.",
        list(_hyperselected(results.generations.filter(own, treatment="lexicase"))),
    )
    yield Claim(
        "4",
        "Few continuations find a solution: one or two of 100, in a few cells.",
        "Under 2% of all continuations do.",
        list(_shared(_letters(group), results.runs.filter(own)["solved"].to_numpy(), Bounds(below=0.02))),
    )


def _success(runs: pl.DataFrame) -> Iterator[Claim]:
    for problem, name in _NAMES.items():
        counts, own = (
            dict(zip(_SELECTIONS, published.published(problem).values(), strict=True)),
            runs.filter(problem=problem),
        )
        yield Claim(
            "5",
            f"On {name}, {counts['lexicase']} of 100 whole runs succeed with lexicase, "
            f"and {counts['tournament']} with tournament.",
            "Fisher's test does not tell our rate from the published one, in at least 20 runs.",
            [
                finding
                for selection, count in counts.items()
                for finding in successes.beside_published(selection, own.filter(treatment=selection), count)
            ],
        )
    yield Claim(
        "5",
        "Lexicase solves these problems more often than tournament.",
        "The difference of the success rates is above 0.",
        [
            finding
            for (problem,), own in runs.partition_by("problem", as_dict=True).items()
            for finding in successes.lead(problem, own, *_SELECTIONS)
        ],
    )


def _only(group: _Group, condition: str, problem: str | None = None) -> list[Trajectories]:
    return [
        each for each in group if each.population.condition == condition and problem in (None, each.population.problem)
    ]


def _label(each: Trajectories) -> str:
    early = f" (ends at {each.end})" if each.end < CONTINUED else ""
    return f"{each.population.letter or each.population.name}{early}"


def _letters(group: _Group) -> str:
    return "".join(each.population.letter or "" for each in group)


def _medians(group: _Group, measure: Measure, bounds: Bounds, spelling: str = ".2f") -> list[Finding]:
    findings = []
    for each in group:
        if len(values := measure(each)):
            estimate = median(values)
            findings.append(Finding(_label(each), estimate, [len(values)], bounds.verdict(estimate), spelling))
    return findings


def _shifted(subject: str, samples: Sequence[Sample], bounds: Bounds) -> Iterator[Finding]:
    if all(map(len, samples)):
        estimate = shift(*samples)
        yield Finding(subject, estimate, list(map(len, samples)), bounds.verdict(estimate), "+.2f")


def _gap(subject: str, group: _Group, bounds: Bounds) -> Iterator[Finding]:
    lexicase, tournament = (
        pooled(lambda each: each.at("lexicase"), group),
        pooled(lambda each: each.at("tournament"), group),
    )
    return _shifted(subject, [lexicase, tournament], bounds)


def _shared(subject: str, marks: Sample, bounds: Bounds) -> Iterator[Finding]:
    if len(marks):
        estimate = share(int(marks.sum()), len(marks))
        yield Finding(subject, estimate, [len(marks)], bounds.verdict(estimate), ".1%")


def _steep(group: _Group, bounds: Bounds) -> Iterator[Finding]:
    return _shared(_letters(group), pooled(lambda each: each.falls("lexicase"), group) > _STEEP, bounds)


def _histories(group: Iterable[Trajectories]) -> Iterator[Finding]:
    for first, second in itertools.combinations(group, 2):
        if first.population[:2] == second.population[:2]:
            end = min(first.end, second.end)
            for selection in _SELECTIONS:
                samples = [each.change(selection, end) for each in (first, second)]
                estimate = shift(*samples)
                verdict = AGREES if estimate.low > 0 or estimate.high < 0 else UNTOLD
                subject = f"{_letters([first])} less {_letters([second])}, {selection}"
                yield Finding(subject, estimate, list(map(len, samples)), verdict, "+.2f")


def _hyperselected(generations: pl.DataFrame) -> Iterator[Finding]:
    if "hyperselection_10" in generations.columns:
        steep = pl.col("error_diversity").diff().over("problem", "run") < -_STEEP
        bred = generations.select(steep=steep, marked=pl.col("hyperselection_10") > 0).drop_nulls()
        drops, others = (bred.filter(steep=each)["marked"].to_numpy() for each in (True, False))
        if len(others):
            yield from _shared(f"drops, beside {others.mean():.1%} otherwise", drops, Bounds(above=others.mean()))
