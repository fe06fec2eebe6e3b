"""The command among closed streams, early interrupts and redirections."""

import os
import subprocess
import sys

import pytest

from evosynth import synthesize

COMMAND = [sys.executable, "-m", "evosynth"]
CTRL_C_IN_AN_IMPORT = """
import runpy, sys
class Pressing:
    def find_spec(self, name, *_):
        if name == "typer":
            raise KeyboardInterrupt
sys.meta_path.insert(0, Pressing())
runpy.run_module("evosynth", run_name="__main__")
"""
CTRL_C_THAT_AN_IMPORT_SWALLOWS = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Swallowing:
    def find_spec(self, name, *_):
        if name == "typer":
            try:
                signal.raise_signal(signal.SIGINT)
            except BaseException:
                pass
sys.meta_path.insert(0, Swallowing())
runpy.run_module("evosynth", run_name="__main__")
"""


@pytest.mark.parametrize("is_closed", [True, False])
def test_a_run_outlives_its_standard_error(tmp_path, is_closed):
    (tmp_path / "in.csv").write_text("n,output\n1,2\n4,8\n-7,-14\n")
    reader, writer = os.pipe()
    os.close(reader)
    start = ["sh", "-c", '"$@" 2>&-', "sh"] * is_closed
    command = [*start, *COMMAND, "solve", tmp_path / "in.csv", "--seed", "1", "--threads", "1"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=writer, text=True)
    os.close(writer)
    assert done.returncode == 0
    assert done.stdout.startswith("def solution(n: int)")


@pytest.mark.parametrize("code", [CTRL_C_IN_AN_IMPORT, CTRL_C_THAT_AN_IMPORT_SWALLOWS], ids=["plain", "swallowed"])
def test_ctrl_c_while_starting_ends_the_command_quietly(code):
    command = [sys.executable, "-c", code, "solve", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as waiting:
        assert (waiting.wait(60), waiting.stderr.read()) == (130, b"")


def test_formulas_are_guarded_in_a_file_and_exact_in_a_pipe(tmp_path):
    synthesize([("a", "a"), ("Bc d", "Bc d")], seed=1, threads=1).program.save(tmp_path / "program.json")
    (tmp_path / "in.csv").write_text("text\n=A1\n")
    command = [*COMMAND, "run", tmp_path / "program.json", tmp_path / "in.csv"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == 'text,output\n"=A1","=A1"\n'
    with (tmp_path / "out.csv").open("w") as file:
        subprocess.run(command, stdout=file, check=True)
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == 'text,output\n"\'=A1","\'=A1"\n'
    assert b"would be overwritten" in subprocess.run([*command, "-o", command[-1]], capture_output=True).stderr
