"""Reading cases from files in the published layouts and spellings."""

import gzip
import json

import pytest

from evosynth import benchmarks
from evosynth.core.errors import InputError


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def fuel_lines(masses, **more):
    return "".join(json.dumps({"input1": [mass], "output1": mass // 3 - 2, **more}) + "\n" for mass in masses)


def inputs(examples):
    return {repr(example.inputs) for example in examples.rows}


@pytest.mark.parametrize(
    "layout", ["datasets/fuel-cost/fuel-cost-{}.json", "fuel-cost/fuel-cost-{}.json.gz", "one file"]
)
def test_edge_cases_train_and_no_test_input_is_trained_on(tmp_path, layout):
    others = fuel_lines([*range(6, 3000)] * 2)
    if layout == "one file":
        write(tmp_path / "psb2/fuel-cost.jsonl.gz", fuel_lines([6, 7], edge=True) + others)
    else:
        write(tmp_path / layout.format("edge"), fuel_lines([6, 7]))
        write(tmp_path / layout.format("random"), others)
    problem = benchmarks.load("psb2/fuel-cost")
    train, test = cases = benchmarks.published_cases(problem, tmp_path, 1)
    assert train.rows[:2] == [(([6],), (0,)), (([7],), (0,))]
    assert (len(train), len(test)) == (2 + 163, 2000)
    assert inputs(train).isdisjoint(inputs(test))
    assert cases == benchmarks.published_cases(problem, tmp_path, 1) != benchmarks.published_cases(problem, tmp_path, 2)


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        (
            "psb1/mirror-image",
            "input1,input2,output1\r\n[1 -2],[-2 1],true\n[],[3],False\n",
            [(([1, -2], [-2, 1]), (True,)), (([], [3]), (False,))],
        ),
        ("psb1/vector-average", "input1,output1\n[1.0E-4 2],1\n", [(([0.0001, 2.0],), (1.0,))]),
        (
            "psb1/string-lengths-backwards",
            'input1,output1\n"[""a \\"" b"" ""\\t\\\\n""]",3\\n5\n',
            [((['a " b', "\t\\n"],), ("3\n5",))],
        ),
        (
            "psb2/middle-character",
            "input1,output1\nNA,NA\n 5 ,5\n\\n,\\n\n",
            [(("NA",), ("NA",)), ((" 5 ",), ("5",)), (("\\n",), ("\\n",))],
        ),
        (
            "psb1/double-letters",
            "input1,output1\n,\na\\n,aa\\n\na\\n,aa\\nn\n\\n\\n,\\nn\\n\n",
            [(("",), ("",)), (("a\n",), ("aa\n",)), (("a\\n",), ("aa\\nn",)), (("\\n\n",), ("\\nn\n",))],
        ),
    ],
)
def test_the_csv_spelling(tmp_path, caplog, name, text, rows):
    write(tmp_path / f"{name}-edge.csv", text)
    train, _ = benchmarks.published_cases(benchmarks.load(name), tmp_path, 1)
    assert repr([tuple(row) for row in train.rows[: len(rows)]]) == repr(rows)
    assert "random cases are generated" in caplog.text


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("other.csv", "", "found no fuel-cost-edge.json"),
        ("fuel-cost-random.json", fuel_lines(range(6, 900)), "found no fuel-cost-edge.json"),
        ("fuel-cost-edge.csv", "", "has no cases"),
        (
            "fuel-cost-edge.csv",
            "input1,output1\n[6],0\n[6.5],0\n",
            r"line 3: input1 must be list\[int\], not '\[6.5\]'",
        ),
        ("fuel-cost-edge.csv", "input1,output1\n[6]\n", "line 2: 1 cells under 2 columns"),
        ("fuel-cost-edge.csv", "a,b\n[6],0\n", "line 2: no column 'input1'"),
        ("fuel-cost-edge.json", "[[6], 0]\n", "line 1: each line must be one JSON object"),
        ("fuel-cost-edge.json", fuel_lines([2**70]), "line 1: input1 must be"),
        ("fuel-cost.jsonl", fuel_lines(range(6, 50)), "too few random cases"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused(tmp_path, file, text, message):
    write(tmp_path / file, text)
    with pytest.raises(InputError, match=message):
        benchmarks.published_cases(benchmarks.load("psb2/fuel-cost"), tmp_path, 1)


def test_a_cut_off_archive_is_refused(tmp_path):
    (tmp_path / "fuel-cost-edge.json.gz").write_bytes(gzip.compress(fuel_lines(range(6, 99)).encode())[:-20])
    with pytest.raises(InputError, match="cannot read"):
        benchmarks.published_cases(benchmarks.load("psb2/fuel-cost"), tmp_path, 1)


@pytest.mark.parametrize("problem", benchmarks.select(["psb1", "psb2"]), ids=lambda problem: problem.name)
def test_the_published_files(problem, reference_data):
    train, test = benchmarks.published_cases(problem, reference_data / "psb", 1)
    assert len(train) == len(problem.edges) + sum(group.train for group in problem.groups)
    assert inputs(train).isdisjoint(inputs(test))
    for arguments, outputs in [*train.rows, *test.rows]:
        assert problem.accepts(problem.reference(*arguments), outputs if len(outputs) > 1 else outputs[0])
    if (reference_data / "psb/csv" / f"{problem.name.partition('/')[2]}-edge.csv").exists():
        from_csv, _ = benchmarks.published_cases(problem, reference_data / "psb/csv", 1)
        assert from_csv.rows[: len(problem.edges)] == train.rows[: len(problem.edges)]
