"""A line of the table, and the ways to time one."""

import functools
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ENOUGH_SECONDS, MOST_REPEATS = 0.5, 5

clock = time.perf_counter
scratch = Path()


class Line(NamedTuple):
    name: str
    baseline: str
    measure: Callable[[], tuple[float, float]]
    """Gives the seconds of the feature, and those of its baseline."""


def line(name, baseline, measure, *arguments):
    return Line(name, baseline, functools.partial(measure, *arguments))


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(job, *arguments, enough=ENOUGH_SECONDS, **named):
    """The least of several calls, or of one if it is long."""
    times = []
    while len(times) < MOST_REPEATS and sum(times) < enough:
        started = clock()
        job(*arguments, **named)
        times.append(clock() - started)
    return min(times)


def python(*arguments, statuses=(0,)):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode in statuses and "Traceback" not in done.stderr, done.stderr


def evosynth(*arguments):
    """A search may end unsolved."""
    python("-m", "evosynth", *arguments, statuses=(0, 1) if arguments[0] == "solve" else (0,))


def new_folder():
    return Path(tempfile.mkdtemp(dir=scratch))
