"""From pressing Enter to the answer."""

import functools
from pathlib import Path

from features import timing
from features.timing import evosynth, line, python, seconds

EXAMPLE = Path(__file__).parents[2] / "examples" / "prices.jsonl"
TYPER = "import typer; app = typer.Typer(rich_markup_mode=None); app.command()(lambda: None); app()"
NUMBA = "import numba\n@numba.njit(cache=True)\ndef add(a, b): return a + b\nadd(1, 2)\n"
NUMBA_NAME = "Calling one cached Numba function"


@functools.cache
def numba_seconds():
    script = timing.scratch / "one_kernel.py"
    script.write_text(NUMBA)
    python(script)
    return seconds(python, script, enough=2)


@functools.cache
def start_seconds(engine="register"):
    """Of a command whose search has nothing to do."""
    path = timing.scratch / "same.csv"
    path.write_text("n,output\n1,1\n5,5\n-3,-3\n")
    idle = ["--generations", 1, "--threads", 1, "--set", "simplify=false", "--set", "rivals=0"]
    return seconds(evosynth, "solve", path, "--engine", engine, *idle, enough=1.5)


def help_text():
    return seconds(evosynth, "--help"), seconds(python, "-c", TYPER, "--help")


def easy(job, *arguments):
    return seconds(job, *arguments, enough=3), numba_seconds()


def lines():
    yield line("start: `--help`", "An empty Typer command", help_text)
    yield line("start: an easy `solve`", NUMBA_NAME, easy, evosynth, "solve", EXAMPLE, "--seed", 1)
    script = f"import evosynth; assert evosynth.synthesize({str(EXAMPLE)!r}, seed=1).solved"
    yield line("start: an easy `synthesize`", NUMBA_NAME, easy, python, "-c", script)
