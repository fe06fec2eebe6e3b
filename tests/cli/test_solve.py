import io
import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from evosynth.api.program import Program
from evosynth.cli import main

AREAS = "width,height,area\n" + "".join(f"{w},{h},{w * h}\n" for w, h in [(2, 3), (4, 5), (7, 1), (9, 9), (12, 6)])
NOISE = "n,output\n" + "".join(f"{n},{(n * 7919 + 13) ** 5 % 1009}\n" for n in range(60))


@pytest.fixture
def evosynth(tmp_path, monkeypatch, capfd):
    """Runs the command in a folder that holds `areas.csv` and `noise.csv`, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("areas.csv").write_text(AREAS)
    Path("noise.csv").write_text(NOISE)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["evosynth", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capfd.readouterr()

    return run


def test_solve_then_run_and_export(evosynth):
    status, out, err = evosynth("solve areas.csv --name area -o area.py --run-dir run --seed 1")
    assert (status, out) == (0, "def area(width: int, height: int) -> int:\n    return width * height\n")
    assert "passes 5 of 5" in err
    assert Path("area.py").read_text() == out == evosynth("export run/program.json --to python")[1]
    assert json.loads(Path("run/settings.json").read_text())["settings"]["seed"] == 1
    assert "passes 5 of 5" in Path("run/log.txt").read_text()
    Path("new.csv").write_text("height,width\n10,11\n")
    assert evosynth("run run/program.json new.csv")[1].splitlines() == ["width,height,area", "11,10,110"]


def test_json_with_a_test_file_and_a_named_output(evosynth):
    Path("test.csv").write_text("width,height,area\n3,4,12\n5,5,99\n")
    status, out, err = evosynth("solve areas.csv --output height --test test.csv --json --seed 1")
    report = json.loads(out)
    assert report.keys() > {"solved", "source", "seed", "seconds", "generations", "executions", "train", "test"}
    assert (status, report["train"], report["test"]) == (0, {"passed": 5, "total": 5}, {"passed": 1, "total": 2})
    assert "return area // width" in report["source"]
    assert "row 3: for 5, 99 it gave 19; expected 5" in err


def test_unsolved(evosynth):
    status, out, err = evosynth("solve noise.csv --generations 5 -o best.py")
    assert status == 1
    assert out.startswith("# Partial: it fails")
    assert Path("best.py").read_text() == out
    assert "  row " in err


def test_options_override_set_which_overrides_config(evosynth):
    Path("config.toml").write_text("population = 50\nseed = 1\ngenerations = 9\n[selection]\nname = 'tournament'\n")
    evosynth("solve noise.csv --config config.toml --set seed=2 --set generations=8 --generations 3 --run-dir run")
    settings = json.loads(Path("run/settings.json").read_text())["settings"]
    assert [settings[name] for name in ("population", "seed", "generations")] == [50, 2, 3]
    assert settings["selection"] == {"name": "tournament", "size": 7}


def test_a_run_folder_keeps_its_seed_and_its_best_program(evosynth):
    first = json.loads(evosynth("solve noise.csv --generations 150 --run-dir run --json")[1])
    again = json.loads(evosynth("solve noise.csv --generations 1 --threads 1 --run-dir run --json")[1])
    assert again["seed"] == first["seed"]
    assert again["generations"] == 150
    assert again["source"] == first["source"] == evosynth("export run/program.json")[1]
    for other, message in [("areas.csv", "other examples"), ("noise.csv --set population=9", "another population")]:
        status, _, err = evosynth(f"solve {other} --run-dir run")
        assert (status, message in err) == (2, True)
    assert evosynth("export run/program.json")[1] == first["source"]


def test_run_leaves_a_gap_where_the_function_raises(evosynth):
    Path("firsts.csv").write_text('xs,first\n"[4, 1, 9]",4\n[7],7\n"[2, 8]",2\n"[5, 9, 0, 3]",5\n')
    evosynth("solve firsts.csv --run-dir run --seed 1")
    Path("new.csv").write_text("xs\n[]\n[6]\n")
    status, out, err = evosynth("run run/program.json new.csv --json")
    assert (status, [json.loads(line)["first"] for line in out.splitlines()]) == (1, [None, 6])
    assert "input 1: IndexError" in err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", "", "bad.csv"),
        ("a,b\n1,2\n3\n", "", "row 3"),
        ("a,b\n1,2\n1,3\n", "", "row 3"),
        (AREAS, "--output aera", "area"),
        (AREAS, "--set populaton=3", "population"),
        (AREAS, "--config missing.toml", "missing.toml"),
        (AREAS, "-o bad.csv", "overwritten"),
        (AREAS, "-o nowhere/f.py", "no folder"),
        (AREAS, "--run-dir bad.csv", "bad.csv"),
        (AREAS, "--threads 0", "threads"),
    ],
)
def test_bad_input(evosynth, content, options, message):
    Path("bad.csv").write_text(content)
    status, out, err = evosynth(f"solve bad.csv {options}")
    assert (status, out, Path("bad.csv").read_text()) == (2, "", content)
    assert message in err


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_writes_the_best_so_far(evosynth):
    command = [sys.executable, "-m", "evosynth", "solve", "noise.csv", "-o", "best.py", "--time-limit", "300"]
    # A shell's background job inherits an ignored SIGINT.
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "process_group": 0}
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes) as child:
        next(line for line in child.stderr if "best passes" in line)
        os.killpg(child.pid, signal.SIGINT)
        out, _ = child.communicate(timeout=60)
    assert child.returncode == 130
    assert "def solution(n: int)" in out == Path("best.py").read_text()


@pytest.mark.parametrize("rows", [5, 1])
def test_ctrl_c_during_a_check_keeps_the_program(evosynth, monkeypatch, ctrl_c, rows):
    Path("test.csv").write_text("width,height,area\n3,4,12\n")
    check = Program.check
    monkeypatch.setattr(
        Program, "check", lambda self, cases, *rest: ctrl_c() if len(cases) == rows else check(self, cases, *rest)
    )
    status, out, _ = evosynth("solve areas.csv --test test.csv -o area.py --run-dir run --seed 1 --json")
    report, is_checked = json.loads(out), rows == 1
    assert (status, report["solved"], "test" in report) == (130, is_checked, not is_checked)
    assert report["source"].endswith("return width * height\n")
    assert report["source"].startswith("def" if is_checked else "# Partial: it was interrupted before it was checked")
    assert report["source"] == Path("area.py").read_text() == evosynth("export run/program.json")[1]


def test_a_closed_pipe_does_not_lose_the_files(evosynth):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "evosynth", "solve", "areas.csv", "-o", "area.py", "--run-dir", "run", "--seed=1"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writing)
    assert "Traceback" not in done.stderr
    assert "return width * height" in Path("area.py").read_text() == evosynth("export run/program.json")[1]


def test_standard_input_serves_only_one_file(evosynth):
    status, _, err = evosynth("solve - --test -")
    assert (status, "not both" in err) == (2, True)


def test_run_writes_results_unlike_any_example(evosynth, monkeypatch):
    def function(width, height):
        return [10**5000, [1.5, 1e308 * 10, -1e308 * 10, float("nan")]][width] if height else range(2**-1)

    evosynth("solve areas.csv --run-dir run --seed 1")
    monkeypatch.setattr(Program, "function", staticmethod(function))
    Path("new.csv").write_text("width,height\n0,1\n1,1\n0,0\n")
    status, out, err = evosynth("run run/program.json new.csv")
    assert (status, out.splitlines()[1:]) == (1, ["0,1,1" + "0" * 5000, '1,1,"[1.5, 1e999, -1e999, null]"', "0,0,"])
    assert "input 3: TypeError" in err


def test_help_does_not_load_the_compiler():
    script = "import sys, evosynth.cli; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_ask_reads_answers_until_the_input_ends(evosynth, monkeypatch):
    Path("gaps.csv").write_text("a,b,gap\n7,2,5\n9,4,5\n20,3,17\n")
    Path("rows.csv").write_text("a,b\n3,10\n")
    monkeypatch.setattr(sys, "stdin", io.StringIO("seven\n7\n"))
    status, out, err = evosynth("solve gaps.csv --ask --inputs rows.csv --run-dir run --json --seed 1")
    assert (status, json.loads(out)["added"]) == (0, [{"inputs": [3, 10], "outputs": [7]}])
    assert "For a = 3, b = 10, the function gives -7" in err and "try again" in err
    assert evosynth("run run/program.json rows.csv")[1].splitlines() == ["a,b,gap", "3,10,7"]


def test_an_oracle_is_named_and_its_prints_stay_out_of_the_result(evosynth):
    Path("mine.py").write_text("print('loaded')\ndef area(w, h):\n    print('called')\n    return w * h\n")
    status, out, _ = evosynth("solve areas.csv --oracle mine:area --json --seed 1")
    assert (status, json.loads(out)["evidence"]["verified"] > 100) == (0, True)
    status, _, err = evosynth("solve areas.csv --oracle mine:area -o mine.py")
    assert (status, "overwritten" in err) == (2, True)


@pytest.mark.parametrize("name", ["shop_rules.areas:area", "shop_rules/script.py:area"])
def test_an_oracle_may_import_its_neighbours(evosynth, monkeypatch, name):
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    Path("shop_rules").mkdir()
    Path("shop_rules/areas.py").write_text("def area(w, h):\n    return w * h\n")
    Path("shop_rules/script.py").write_text("from areas import area\nassert __file__.endswith('script.py')\n")
    assert evosynth(f"solve areas.csv --oracle {name} --seed 1")[0] == 0
    status, _, err = evosynth(f"solve areas.csv --oracle {name} -o shop_rules/areas.py")
    assert (status, "overwritten" in err) == (2, True)


def test_a_looser_tolerance_a_wrong_row_and_exported_tests(evosynth):
    rows = "".join(f"{x},{x * math.pi * (1 + (-1) ** x / 5000)}\n" for x in range(1, 9))
    Path("rims.csv").write_text(f"width,rim\n{rows}9,82.27\n")
    status, out, err = evosynth(
        "solve rims.csv --tolerance 0.001 --wrong-rows 1 -o rim.py --pytest t.py --seed 1 --json"
    )
    assert (status, json.loads(out)["wrong_rows"]) == (0, ["row 10"])
    assert "Taken to be wrong: row 10." in err
    assert "from rim import solution" in Path("t.py").read_text()


@pytest.mark.parametrize("slip", ["--without multiplie", "--wrong-rows 4", "--oracle mine:area"])
def test_a_refused_command_does_not_claim_the_folder(evosynth, slip):
    Path("mine.py").write_text("def area(w, h):\n    return w + h\n")
    assert evosynth(f"solve areas.csv --run-dir run {slip}")[0] == 2
    assert evosynth("solve areas.csv --run-dir run --seed 1")[0] == 0
    assert evosynth(f"solve areas.csv --run-dir run {slip}")[0] == 2
    assert {"settings.json", "log.txt", "program.json"} <= {path.name for path in Path("run").iterdir()}
