"""Defining, storing, extending and refusing studies."""

import gzip
import json
import logging
import shutil
from pathlib import Path

import polars as pl
import pytest
from small_studies import STUDY, stored_files, timeless, write_examples

from evosynth import InputError, benchmarks, run_study
from evosynth.api.settings import resolve_settings
from evosynth.studies.conditions import Save
from evosynth.studies.populations import load_population
from evosynth.studies.trial import run_trial

pytestmark = pytest.mark.usefixtures("in_one_process")


@pytest.fixture(autouse=True)
def _in_a_folder_with_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_examples(tmp_path)


def test_a_run_is_what_bench_gives_for_its_seed():
    results = run_study(STUDY, "out")
    runs, generations = pl.read_parquet("out/runs.parquet"), pl.read_parquet("out/generations.parquet")
    assert runs.equals(results.runs) and len(runs) == 2 * 2 * 3
    row = runs.filter(problem="psb2/gcd", treatment="tournament", run=2).row(0, named=True)
    settings = resolve_settings(STUDY["settings"], STUDY["treatments"]["tournament"])
    alone = run_trial(benchmarks.load("psb2/gcd"), settings, STUDY["seed"] + 2).record()
    assert {key: row[key] for key in alone} | {"seconds": 0} == alone | {"seconds": 0}
    assert len(generations) == runs["generations"].sum()
    assert generations["error_diversity"].is_between(0, 1).all()
    assert runs.filter(problem="sums.csv")["generalised"].is_null().all()


def test_only_what_is_missing_is_done():
    run_study(STUDY | {"treatments": {"lexicase": STUDY["treatments"]["lexicase"]}}, "out", runs=1)
    before, seen = stored_files("out"), []
    grown = run_study(STUDY, "out", watch=seen.append)
    assert (seen[0].stored, seen[-1].finished, seen[-1].seconds_left) == (2, 10, 0)
    assert before.items() <= stored_files("out").items()
    run_study(STUDY, "whole")
    assert timeless("out") == timeless("whole")
    assert len(run_study(STUDY, "out", runs=1).runs) == 4
    assert len(stored_files("out")) == len(grown.runs)


def test_changes_are_refused_and_nothing_is_touched(tmp_path):
    run_study(STUDY, "out", runs=1)
    before = stored_files("out", "**/*")
    for change, complaint in [
        ({"settings": STUDY["settings"] | {"population": 31}}, "population was 30 and is now 31"),
        ({"seed": 6}, "seed was 5 and is now 6"),
        ({"save": {"from_generation": 1}}, "save was None"),
    ]:
        with pytest.raises(InputError, match=complaint):
            run_study(STUDY | change, "out")
    text = (tmp_path / "sums.csv").read_text()
    (tmp_path / "sums.csv").write_text(text + "50,50,100\n")
    with pytest.raises(InputError, match=r"sums\.csv.*examples"):
        run_study(STUDY, "out")
    assert stored_files("out", "**/*") == before
    (tmp_path / "sums.csv").write_bytes(text.replace("\n", "\r\n").encode())
    assert len(run_study(STUDY, "out", runs=1).runs) == 4


def test_a_failing_cell_is_reported_and_can_be_mended(tmp_path):
    treatments = {"good": {}, "bad": {"engine": "push", "variation": "umadd"}}
    results = run_study(STUDY | {"treatments": treatments}, "out", runs=2)
    assert results.runs["treatment"].to_list() == ["good"] * 4
    assert len(results.failures) == 4 and "did you mean 'umad'" in results.failures[0].reason
    assert "did you mean" in (tmp_path / "out/report.html").read_text()
    results = run_study(STUDY | {"treatments": treatments | {"bad": {}}}, "out", runs=2)
    assert len(results.runs) == 8 and not results.failures and not list(tmp_path.glob("out/runs/*/*.txt"))


def test_a_damaged_run_is_set_aside_and_a_later_format_is_refused(tmp_path, caplog):
    run_study(STUDY, "out", runs=1)
    whole, path = timeless("out"), next(tmp_path.glob("out/runs/*/0.jsonl.gz"))
    path.write_bytes(path.read_bytes()[:-9])
    with caplog.at_level(logging.WARNING):
        run_study(STUDY, "out", runs=1)
    assert timeless("out") == whole and "set aside" in caplog.text and list(path.parent.glob("*.damaged"))
    path.write_bytes(gzip.compress(b'{"format": 2}'))
    with pytest.raises(InputError, match="later evosynth"):
        run_study(STUDY, "out", runs=1)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"problem": []}, "did you mean 'problems'"),
        ({"problems": []}, "at least 1"),
        ({"problems": ["psb2/gdc"]}, "did you mean 'psb2/gcd'"),
        ({"problems": ["absent.csv"]}, "cannot read"),
        ({"problems": ["absent/*.csv"]}, "no file matches"),
        ({"problems": [{"source": "psb2/gcd", "test": "sums.csv"}]}, "does not apply"),
        ({"problems": [{"source": "sums.csv", "name": "psb2/gcd"}, "psb2/gcd"]}, "two problems"),
        ({"runs": 0}, "runs"),
        ({"runs": True}, "runs"),
        ({"settings": {"seed": 1}}, "top of the study"),
        ({"treatments": {"a": {"populaton": 5}}}, "treatment 'a'.*did you mean 'population'"),
        ({"treatments": {"a\nb": {}}}, "printable"),
        ({"treatments": {"a": 3}}, "treatments.a"),
        ({"save": {"metric": "error_diversity"}}, "together with"),
        ({"save": {"abov": 1}}, "did you mean 'above'"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_written(change, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        run_study(STUDY | change, "out")
    assert not (tmp_path / "out").exists()


def test_lineage_and_metrics_that_only_some_treatments_have():
    treatments = {"plain": {}, "lineage": {"metrics": ["parents"], "selection": "lexicase"}}
    generations = run_study(STUDY | {"problems": ["psb2/gcd"], "treatments": treatments}, "out", runs=1).generations
    parents = generations.filter(treatment="lineage")["parents"].to_list()
    assert parents[0] == [[]] * 30 and all(0 <= row[0] < 30 for later in parents[1:] for row in later)
    assert generations["error_diversity"].null_count() == generations["parents"].null_count() == 4


def test_linked_files_lie_beside_the_study_and_an_edit_is_refused(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/study.toml").write_text(
        'problems = ["../sums.csv"]\n[settings]\ngenerations = 1\npopulation = 9\nlink = "twice.py"'
    )
    (tmp_path / "paper/twice.py").write_text("def twice(x: int) -> int:\n    return 2 * x\n")
    assert len(run_study("paper/study.toml", "out").runs) == 1
    (tmp_path / "paper/twice.py").write_text("def twice(x: int) -> int:\n    return 3 * x\n")
    with pytest.raises(InputError, match="link_sha256"):
        run_study("paper/study.toml", "out")


def test_another_folder_is_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="not a study's folder"):
        run_study(STUDY, ".")


@pytest.mark.parametrize(
    ("condition", "first"),
    [
        ({"above": 0.8}, 1),
        ({"above": 0.8, "from_generation": 2}, 6),
        ({"below": 0.5}, 5),
        ({"fell": 0.25}, 3),
        ({"fell": 0.25, "within": 1}, None),
        ({"rose": 0.3, "within": 1}, 1),
        ({"rose": 0.4}, 6),
    ],
)
def test_conditions_read_the_history(condition, first):
    values = [0.5, 0.85, 0.7, 0.6, 0.55, 0.2, 0.9]
    rows = [{"generation": number, "attempt": number // 5, "m": value} for number, value in enumerate(values)]
    save = Save(metric="m", **condition)
    assert next((number for number in range(7) if save.is_met(rows[: number + 1])), None) == first


@pytest.mark.parametrize("engine", [{"engine": "register"}, {"preset": "helmuth2016"}], ids=str)
def test_runs_go_on_from_a_harvested_population_with_its_cases(engine, tmp_path):
    settings = {**engine, "population": 20, "generations": 5, "cases": "all", "restarts": False, "simplify": False}
    study = {"problems": ["psb1/replace-space-with-newline"], "runs": 2, "settings": settings}
    save = {"metric": "error_diversity", "above": 0, "from_generation": 2, "stop": True}
    treatments = {"met": {"save": save}, "never": {"save": save | {"above": 1}}}
    harvest = run_study(study | {"treatments": treatments}, "harvest")
    assert harvest.runs["generations"].to_list() == [3, 3, 5, 5]
    assert harvest.runs["saved_generation"].to_list() == [2, 2, None, None]
    assert "under never met its condition" in (tmp_path / "harvest/report.html").read_text()
    path = shutil.copy(harvest.populations(study["problems"][0], "met")[1], "one.population.json.gz")
    assert load_population(tmp_path / path).cases()[0].rows == benchmarks.load(study["problems"][0]).cases(2).train.rows

    later = run_study(study | {"problems": ["*.population.json.gz"], "seed": 70}, "later")
    columns = ["error_diversity", "best_error", "median_error", "mean_size"]
    harvested = harvest.generations.filter(treatment="met", run=1, generation=2).select(columns).rows()
    assert later.generations.filter(problem="one", generation=0).select(columns).rows() == harvested * 2
    assert later.generations.filter(generation=4).select(columns).n_unique() == 2
    assert not later.runs["generalised"].is_null().any()

    other = "push" if "engine" in engine else "register"
    with pytest.raises(InputError, match=f"has the engine {other}"):
        run_study({"problems": [path], "settings": {"engine": other}}, "other")
    content = json.loads(gzip.decompress((tmp_path / path).read_bytes()))
    content["train"][0][0] = 7
    (tmp_path / path).write_bytes(gzip.compress(json.dumps(content).encode()))
    with pytest.raises(InputError, match="does not fit"):
        run_study(study | {"problems": [path]}, "damaged")


def test_a_problem_has_settings_between_the_studys_and_a_treatments():
    own = {"source": "sums.csv", "settings": {"population": 12, "selection": "dalex"}}
    study = STUDY | {"problems": ["psb2/gcd", own], "treatments": {"a": {}, "b": {"selection": "tournament"}}}

    def used(results):
        settings = (record.design.settings for record in results.best.values())
        return [(each["population"], each["selection"]["name"]) for each in settings]

    assert used(run_study(study, "out", runs=1)) == [
        (30, "lexicase"),
        (30, "tournament"),
        (12, "dalex"),
        (12, "tournament"),
    ]
    assert ("population", "sums.csv", "all", "12") in pl.read_csv("out/tables/problems.csv").rows()
    assert {size for size, _ in used(run_study(study, "given", runs=1, settings={"population": 8}))} == {8}
    with pytest.raises(InputError, match=r"treatment 'a' on sums\.csv: .*did you mean 'population'"):
        run_study(study | {"problems": [own | {"settings": {"populaton": 3}}]}, "bad")
    with pytest.raises(InputError, match="two problems are called"):
        run_study(study | {"problems": [own, "sums.csv"]}, "bad")


def test_a_cell_ends_with_enough_populations_on_any_number_of_workers():
    def harvest(out, enough, **options):
        save = {"metric": "error_diversity", "above": bound, "from_generation": 3, "enough": enough}
        treatments = {"own": {"save": save, "first_seed": 50}}
        settings = STUDY["settings"] | {"preset": "psb2", "step_limit": 100}
        study = {"problems": ["psb2/gcd"], "settings": settings, "treatments": treatments}
        return run_study(study, out, runs=8, **options)

    bound = 0.0
    last = harvest("all", None).generations.filter(generation=3)["error_diversity"]
    bound = last[:2].min()
    meeting = (last > bound).arg_true().to_list()
    assert len(meeting) > 2 and meeting[1] > 1
    for out, workers in (("one", 1), ("five", 5)):
        results = harvest(out, 2, workers=workers)
        assert results.runs.drop_nulls("population")["run"].to_list() == meeting[:2]
        assert results.runs["seed"].to_list() == list(range(50, 51 + meeting[1]))
        assert len(stored_files(out)) == results.planned == meeting[1] + 1
    assert timeless("one") == timeless("five")

    min(stored_files("five")).write_bytes(b"damaged")
    seen = []
    harvest("five", 2, watch=seen.append)
    assert timeless("one") == timeless("five") and (seen[-1].finished, seen[-1].left) == (1, 0)
    assert len(harvest("one", 1).runs) == meeting[0] + 1
    assert len(harvest("one", 8).runs) == 8
    assert f"Where 8 are wanted, only {len(meeting)} of the runs" in Path("one/report.html").read_text()


def test_a_generation_that_holds_a_solution_can_be_passed_over():
    Path("same.csv").write_text("a,output\n1,1\n5,5\n-3,-3\n")
    treatments = {name: {"save": {"unsolved": name == "unsolved"}} for name in ("any", "unsolved")}
    study = {"problems": ["same.csv"], "settings": {"engine": "push", "generations": 1}, "treatments": treatments}
    assert run_study(study, "out").runs.select("solved", "saved_generation").rows() == [(True, 0), (True, None)]
