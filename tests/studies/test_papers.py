"""The built-in studies: their designs, the harvest, and the claims beside the results."""

import csv
import functools
import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from small_studies import stored_files
from typer.testing import CliRunner

from evosynth import InputError, run_study
from evosynth.cli import app
from evosynth.studies import job
from evosynth.studies.cells import cells_of
from evosynth.studies.papers import counterexamples, diversity
from evosynth.studies.papers.choices import Choices
from evosynth.studies.populations import load_population
from evosynth.studies.records import Manifest
from evosynth.studies.report import figures
from evosynth.studies.report import study as report
from evosynth.studies.report.papers.claims import Bounds
from evosynth.studies.report.papers.findings import findings_of
from evosynth.studies.report.statistics import Estimate, median, share, share_difference, shift
from evosynth.studies.results import Results

AS_PUBLISHED = Choices(None, None, {}, (), (), (), None)
SMALL = {"population": 20, "generations": 14, "step_limit": 60, "simplify": False}
SPACES, LETTERS = diversity.PROBLEMS


@pytest.fixture
def quick(in_one_process, monkeypatch):
    """Only the paper's figures are made."""
    monkeypatch.setattr(report, "_figures", lambda *arguments: ())
    monkeypatch.setattr(report, "render", functools.partial(_render_without_images, report.render))


def _render_without_images(render, template, images, **content):
    return render(template, images=_Blank(images), **content)


class _Blank(dict):
    def __missing__(self, name):
        return ""


@pytest.fixture
def easy_conditions(monkeypatch):
    """Tiny populations seldom meet the paper's. The first is always met, and the last never."""
    for name, bounds in {"high": {"above": 0.0}, "low": {"below": 0.9}, "crash": {"fell": 2.0}}.items():
        monkeypatch.setitem(diversity.CONDITIONS, name, diversity.CONDITIONS[name]._replace(bounds=bounds))


def test_the_diversity_design_is_the_papers():
    design = diversity.Design(AS_PUBLISHED)
    harvest = {cell.names: cell for cell in cells_of(design.harvest(), Path())}
    assert list(harvest) == list(itertools.product([SPACES, LETTERS], ["high", "low", "crash"]))
    high, low, crash = (harvest[LETTERS, name] for name in ("high", "low", "crash"))
    assert (high.save.above, low.save.below, crash.save.fell, crash.save.within) == (0.9, 0.15, 0.25, 10)
    assert [cell.design.settings["selection"] for cell in (high, low, crash)] == [
        {"name": "lexicase", "parsimony": 1},
        {"name": "tournament", "size": 7},
        {"name": "lexicase", "parsimony": 1},
    ]
    for cell in harvest.values():
        assert (cell.save.from_generation, cell.enough, cell.save.unsolved) == (11, 2, True)
        assert (cell.design.settings["population"], cell.design.settings["instruction_set"]) == (1000, "march2016")
    assert (design.success().runs, design.success().settings["generations"]) == (100, 300)
    assert [place.letter for place in diversity.places((LETTERS,))] == list("CDGHKL")


def test_the_counterexample_design_gives_each_problem_its_standard_budget():
    study = counterexamples.design(AS_PUBLISHED)
    settings = {cell.names: cell.design.settings for cell in cells_of(study, Path())}
    assert study.runs == 100 and len(settings) == 4 * 5
    assert {(each["generations"], each["time_limit"]) for each in settings.values()} == {(None, None)}
    assert {problem: each["executions"] for (problem, _), each in settings.items()} == {
        "psb1/median": 1000 * 200 * 100,
        "psb1/string-lengths-backwards": 1000 * 300 * 100,
        "psb1/compare-string-lengths": 1000 * 300 * 100,
        "psb1/last-index-of-zero": 1000 * 300 * 150,
    }
    schedules = [settings["psb1/median", name]["cases"] for name in study.treatments]
    assert [(each["name"], each.get("every")) for each in schedules] == [
        ("all", None),
        *(("icdgp", every) for every in (0, 25, 50, 100)),
    ]
    smaller = counterexamples.design(replace(AS_PUBLISHED, settings={"population": 50}, problems=["psb1/median"]))
    assert smaller.problems[0].settings["executions"] == 50 * 200 * 100


def test_the_diversity_command(quick, easy_conditions, tmp_path):
    out = tmp_path / "out"
    options = [word for name, value in SMALL.items() for word in ("--set", f"{name}={json.dumps(value)}")]
    command = ["study", "diversity", "--out", str(out), "--runs", "2", "--problem", SPACES, "--harvest-runs", "3"]
    done = CliRunner().invoke(app, command + options)
    assert done.exit_code == 0, done.output
    assert f"{SPACES} under crash: no run met the condition" in done.stdout

    harvest = pl.read_parquet(out / "harvest/runs.parquet")
    assert harvest["treatment"].to_list() == ["high"] * 2 + ["low"] * 2 + ["crash"] * 3
    assert harvest["seed"].is_unique().all()
    runs, generations = (pl.read_parquet(out / f"{name}.parquet") for name in ("runs", "generations"))
    assert len(runs) == 4 * 2 * 2 and set(runs["generations"]) == {14}
    for place, path in zip(diversity.places((SPACES,)), harvest["population"].drop_nulls(), strict=False):
        origin = load_population(out / "harvest" / path).origin["metrics"]
        starts = generations.filter(problem=place.name, generation=0)["error_diversity"]
        assert origin["generation"] >= 11 and starts.to_list() == [origin["error_diversity"]] * 4

    page = (out / "report.html").read_text()
    assert f"No run of {SPACES} under crash met its condition" in page and "not a test of the paper" in page
    assert {path.name for path in out.glob("figures/*.svg")} == {"figure_1.svg", "figure_3.svg"}
    claims = list(csv.DictReader((out / "tables/claims.csv").read_text().splitlines()))
    assert {row["of"][0] for row in claims if row["claim"].startswith("Lexicase leads")} == set("ABEF")
    assert [row["runs"] for row in claims if "51 of 100" in row["claim"]] == ["2", "2"]

    before, seen = stored_files(out, "**/*.gz"), []
    choices = {"problems": [SPACES], "settings": SMALL, "harvest_runs": 3, "parts": ["continuations"]}
    grown = run_study("diversity", out, runs=3, watch=seen.append, **choices)
    assert {status.part: status.finished for status in seen} == {"harvest": 0, "continuations": 8}
    assert before.items() <= stored_files(out, "**/*.gz").items() and len(grown.parts["success"].runs) == 4


def test_optional_treatments(quick, easy_conditions, monkeypatch, tmp_path):
    monkeypatch.setattr(diversity, "POPULATIONS", 1)
    monkeypatch.delitem(diversity.CONDITIONS, "low")
    monkeypatch.delitem(diversity.CONDITIONS, "crash")
    optional = ["novelty", "clustered_objectives", "register"]
    choices = {"problems": [SPACES], "settings": SMALL, "treatments": optional, "parts": ["continuations"]}
    results = run_study("diversity", tmp_path, runs=1, **choices)
    designs = {names: record.design.settings for names, record in results.best.items()}
    assert {(names[0], each["engine"], each["selection"]["name"]) for names, each in designs.items()} == {
        (name, engine, selection)
        for name, engine in ((f"{SPACES} high 1", "push"), (f"{SPACES} (register) high 1", "register"))
        for selection in ("lexicase", "tournament", "novelty", "clustered_objectives")
    }
    assert {each["population"] for each in designs.values()} == {20} and len(findings_of(results).figures) == 2


def test_a_failed_harvest_is_reported_and_nothing_goes_on_from_it(quick, easy_conditions, monkeypatch, tmp_path):
    perform = job._perform
    monkeypatch.setattr(job, "_perform", lambda each: perform(each) if each.run else job.Failed("no memory"))
    results = run_study("diversity", tmp_path, problems=[SPACES], settings=SMALL, harvest_runs=2, parts="continuations")
    assert len(results.failures) == 3 and results.runs.is_empty()
    assert "The harvest part is incomplete: 3 of 6" in (tmp_path / "report.html").read_text()
    assert CliRunner().invoke(app, ["report", str(tmp_path)]).exit_code == 0


def test_the_counterexample_command(quick, tmp_path):
    settings = {"population": 10, "executions": 12_000, "simplify": False}
    choices = {"problems": ["psb1/median"], "treatments": ["downsampled"], "settings": settings}
    results = run_study("counterexamples", tmp_path, runs=1, **choices)
    lengths = dict(results.runs.select("treatment", "generations").rows())
    assert lengths["full"] == 12 and lengths["icdgp"] > 25 and "downsampled" in lengths
    sizes = pl.read_parquet(tmp_path / "generations.parquet").filter(treatment="every_25")["active_cases"]
    assert sizes[0] == 10 and sizes[25] > 10 and sizes.is_sorted()
    assert {path.name for path in tmp_path.glob("figures/*.svg")} == {"figure_1.svg", "active_set.svg"}
    assert "1000 to 3000" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("study", "choices", "complaint"),
    [
        ("diversity", {"treatments": ["novelti"]}, "did you mean 'novelty'"),
        ("diversity", {"parts": ["sucess"]}, "did you mean 'success'"),
        ("diversity", {"problems": ["polynomial"]}, "no published Push settings"),
        ("diversity", {"settings": {"generations": 11}}, "at least 12"),
        ("diversity", {"settings": {"selection": "dalex"}}, "set by treatment"),
        ("diversity", {"settings": {"metrics": "sizes"}}, "needs error_diversity"),
        ("diversity", {"data": "nowhere"}, "found no"),
        ("diversity", {"runs": 0}, "runs"),
        ("diversity", {"harvest_runs": 0}, "runs"),
        ("counterexamples", {"settings": {"populaton": 5}}, "did you mean 'population'"),
        ("counterexamples", {"parts": ["harvest"]}, "parts cannot be chosen"),
        ({"problems": ["psb2/gcd"]}, {"problems": ["psb1"]}, "problems cannot be chosen"),
        ("diversty", {}, "did you mean 'diversity'"),
    ],
)
def test_bad_choices_are_refused_before_anything_is_written(study, choices, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        run_study(study, tmp_path / "out", **choices)
    assert not (tmp_path / "out").exists()


def test_intervals_against_references():
    # Newcombe (1998), Table II, example (a), method 10.
    assert share_difference(share(56, 70), share(48, 80)) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    random = np.random.default_rng(1)
    for count in (6, 9, 20, 100):
        values = random.random(count)
        assert median(values)[1:] == tuple(stats.quantile_test(values).confidence_interval())
    assert median(np.arange(5)) == Estimate(2) and shift(np.ones(2), np.zeros(3)) == Estimate(1)
    for counts in ((20, 20), (12, 31)):
        first, second = map(random.random, counts)
        _, low, high = shift(first, second)
        moves = (low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9)
        tests = (stats.mannwhitneyu(first - move, second, method="asymptotic") for move in moves)
        assert [test.pvalue < 0.05 for test in tests] == [True, False, False, True]


def test_verdicts():
    estimates = [Estimate(0.5, *ends) for ends in ((0.45, 0.55), (0.3, 0.55), (0.6, 0.7), (0.1, 0.4), ())]
    assert [Bounds(0.4, 0.6).verdict(each) for each in estimates] == [
        "agrees",
        "cannot tell",
        "differs",
        "differs",
        "cannot tell",
    ]


def made_up(paper, runs, generations=None, problems=None):
    runs = pl.DataFrame(runs).with_columns(seconds=1.0, executions=1)
    manifest = Manifest(
        format=1,
        title="",
        problems=problems or dict.fromkeys(runs["problem"]),
        treatments=runs["treatment"].unique(maintain_order=True).to_list(),
        runs=1,
        paper=paper,
    )
    return Results(Path(), manifest, runs, pl.DataFrame(generations), [], {}, len(runs), {})


def verdicts(results, words):
    (claim,) = (claim for claim in findings_of(results).claims if words in claim.text)
    return {finding.subject: finding.verdict for finding in claim.findings}


def like_the_paper(swapped=False, solved_at=None):
    """Straight lines from a start to an end that is reached in so many generations."""
    shapes = {
        ("high", SPACES): (0.92, 0.9, 0.5, 8),
        ("high", LETTERS): (0.92, 0.9, 0.7, 8),
        ("low", SPACES): (0.1, 0.7, 0.1, 8),
        ("low", LETTERS): (0.1, 0.7, 0.25, 8),
        ("crash", SPACES): (0.4, 0.5, 0.36, 20),
        ("crash", LETTERS): (0.4, 0.5, 0.36, 20),
    }
    random, runs, generations = np.random.default_rng(2), [], []
    for place, run in itertools.product(diversity.PUBLISHED, range(20)):
        start, *ends, span = shapes[place.condition, place.problem]
        for treatment, end in zip(("lexicase", "tournament"), ends[:: -1 if swapped else 1], strict=True):
            last = solved_at if solved_at and treatment == "lexicase" and run > 5 else 20
            line = np.interp(range(last + 1), (0, span), (start, end + random.normal(0, 0.01)))
            names = {"problem": place.name, "treatment": treatment, "run": run}
            runs.append(names | {"solved": last < 20, "success": last < 20})
            generations += [names | {"generation": n, "error_diversity": value} for n, value in enumerate(line)]
    return made_up("diversity", runs, generations)


def test_diversity_claims_follow_the_data():
    alike, swapped = like_the_paper(), like_the_paper(swapped=True)
    for words, letters in {
        "Lexicase leads": "ABCDEFGHIJKL",
        "maintains high": "ABCD",
        "loses high": "ABCD",
        "around 0.5": "AB",
        "past 0.5": "EF",
        "does not raise": "EF",
        "to over 0.6": "GH",
        "regains": "IJKL",
        "loses more": "IJKL",
        "very first": "IJ",
    }.items():
        assert verdicts(alike, words) == dict.fromkeys(letters, "agrees")
        assert verdicts(swapped, words) == dict.fromkeys(letters, "differs")
    assert verdicts(alike, "keeps more") == {"CD less AB": "agrees"}
    assert list(verdicts(alike, "smallest after").values()) == ["agrees"] * 2
    assert verdicts(alike, "51 of 100") == {}
    with figures.styled():
        drawn = {each.name: each.draw() for each in findings_of(alike).figures}
    assert [axes.get_title() for axes in drawn["figure_4"].axes] == ["Population G", "Population H"]
    assert sum(len(each.get_paths()) for each in drawn["figure_1"].axes[0].collections[::3]) == 40


def test_continuations_that_find_a_solution_give_no_later_data():
    results = like_the_paper(solved_at=9)
    assert verdicts(results, "around 0.5") == {"A (ends at 9)": "agrees", "B (ends at 9)": "agrees"}
    assert list(verdicts(results, "Few continuations").values()) == ["differs"]
    leads = findings_of(results).claims[0].findings
    assert leads[-1].estimate.value == pytest.approx(0.14 * 9 / 20, abs=0.01)


def test_counterexample_claims_follow_the_data():
    counts = {"full": 10, "icdgp": 24, "every_25": 26, "every_50": 12, "every_100": 1}
    runs = [
        {
            "problem": problem,
            "treatment": name,
            "solved": run < count,
            "success": run < count,
            "generations": 40 * count,
        }
        for problem in ("psb1/median", "psb1/digits")
        for name, count in counts.items()
        for run in range(40)
    ]
    results = made_up("counterexamples", runs, problems={name: name for name in ("psb1/median", "psb1/digits")})
    found = verdicts(results, "more often than the full")
    assert [found[f"psb1/digits, every_{n}"] for n in (25, 50, 100)] == ["agrees", "cannot tell", "differs"]
    harder = findings_of(results).claims[1].findings[0]
    assert (harder.estimate.value, harder.counts) == (pytest.approx(16 / 40), [40, 40])
    assert list(verdicts(results, "Failed").values()) == ["differs", "agrees", "differs", "differs"]
