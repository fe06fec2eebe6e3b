"""Statistics against known values, and what the reports hold."""

import base64
import csv
import json
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest
from small_studies import STUDY, write_examples
from typer.testing import CliRunner

from evosynth import InputError, load_program, run_study
from evosynth.benchmarks.registry import PROBLEMS
from evosynth.cli import app
from evosynth.studies.report.published import published
from evosynth.studies.report.statistics import Tally, compare, holm

AWKWARD = ["<script>alert(1)</script>", "=1+1", r"_$\input{x}$ & 50% #^~", "[1]\xa0../up"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def tally(treatment, efforts, failures, problem="p"):
    success = [True] * len(efforts) + [False] * failures
    return Tally(problem, treatment, pl.DataFrame({"success": success, "executions": [*efforts, *[1] * failures]}))


def test_wilson_intervals():
    assert tally("a", range(51), 49).interval == pytest.approx((0.4135, 0.6058), abs=1e-4)
    assert tally("a", [], 20).interval == pytest.approx((0, 1.96**2 / (20 + 1.96**2)), abs=1e-4)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.8]) == [1, 1] and holm([]) == []


def test_pairs_are_tested_within_problems_and_corrected_across_them():
    all_or_none = [tally("a", [], 5), tally("b", range(5), 0)]
    fast_or_slow = [tally("a", range(5), 0, "q"), tally("b", range(10, 15), 0, "q")]
    first, second = compare([*all_or_none, *fast_or_slow])
    # Two of the 252 ways to split ten runs into fives are as uneven as this.
    assert (first.success.p, first.success.corrected) == pytest.approx((2 / 252, 4 / 252))
    assert second.effort.p == pytest.approx(2 / 252)
    assert (first.success.leader, first.effort.leader) == ("b", "b")
    assert (second.success.leader, second.effort.leader) == (None, "a")
    assert compare([tally("a", [], 3), tally("b", [], 3)])[0].effort.p == 1


def test_every_psb_problem_has_published_figures():
    assert all(published(name) for name in PROBLEMS if name.startswith("psb"))
    assert list(published("psb1/replace-space-with-newline").values()) == [51, 8]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_examples(folder)
    problems = ["psb2/gcd", {"source": folder / "sums.csv", "test": folder / "sums.csv", "name": AWKWARD[3]}]
    treatments = {name: {"population": 30 + number} for number, name in enumerate(AWKWARD[:3])}
    run_study(STUDY | {"title": AWKWARD[0], "problems": problems, "treatments": treatments}, folder / "out", workers=1)
    return folder / "out"


def test_the_page_is_self_contained_and_names_stay_text(out):
    page = Page(out / "report.html")
    assert not page.tags & {"script", "link", "iframe"}
    assert all(link.startswith(("#", "data:image/svg+xml;base64,")) for link in page.links)
    assert all(part in page.text for part in (*AWKWARD, "Helmuth and Kelly", "def solution(", "Holm"))
    drawings = [base64.b64decode(link.partition(",")[2]) for link in page.links if link.startswith("data:")]
    assert sorted(drawings) == sorted(path.read_bytes() for path in out.glob("figures/*.svg")) and len(drawings) == 4
    for drawing in drawings:
        assert set(AWKWARD) <= set(ElementTree.fromstring(drawing).itertext())
    assert [path.read_bytes()[:4] for path in out.glob("figures/*.pdf")] == [b"%PDF"] * 4
    assert len([load_program(path) for path in out.glob("programs/*.json")]) == 6


def test_the_csv_agrees_with_the_runs_and_holds_no_formula(out):
    with (out / "tables/successes.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["treatment"] for row in rows[:3]] == [AWKWARD[0], "'=1+1", AWKWARD[2]]
    runs = pl.read_parquet(out / "runs.parquet", columns=["problem", "treatment", "generalised"])
    counts = runs.group_by("problem", "treatment", maintain_order=True).sum()
    assert [int(row["successes"]) for row in rows] == counts["generalised"].to_list()
    assert counts["generalised"].sum() > 0


def test_latex_is_escaped(out):
    assert r"\_\$\textbackslash{}input\{x\}\$ \& 50\% \#" in (out / "tables/successes.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(out, tmp_path):
    tables = "\n".join(path.read_text() for path in out.glob("tables/*.tex"))
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)


def test_a_solve_gets_a_report_without_the_plotting_libraries(tmp_path):
    (tmp_path / "in.csv").write_text("text,output\n<b>x,1\n<i>,77\n<u>yy,-5\n<p>,31\n")
    command = [sys.executable, "-X", "importtime", "-m", "evosynth", "solve", "in.csv", "--run-dir", "run", "--json"]
    options = ["--generations", "2", "--seed", "1", "--set", "population=10"]
    done = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "matplotlib" not in done.stderr and "polars" not in done.stderr
    path = tmp_path / "run/report.html"
    page, written = Page(path), path.read_bytes()
    assert json.loads(done.stdout)["source"] in page.text and "Not solved" in page.text and "'<" in page.text
    assert "svg" in page.tags and not page.links
    path.unlink()
    assert CliRunner().invoke(app, ["report", str(path.parent)]).exit_code == 0 and path.read_bytes() == written
    assert isinstance(CliRunner().invoke(app, ["report", str(tmp_path)]).exception, InputError)
