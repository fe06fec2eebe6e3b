"""Speed of the default search: executions a second, on one core and two, and the wait for an easy answer.

    python benchmarks/register_speed.py rate|start

`rate` runs evolution alone on each PSB problem, until it is solved or has used a fixed number of executions.
The time is that of the whole search, breeding and selection included, without simplification.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "prices.jsonl"
EXECUTIONS = 12_000_000
STEADY_SECONDS = 0.5
"""Scaling is measured on runs that last longer than one attempt."""


def rate():
    import evosynth
    from evosynth import benchmarks

    rows = []
    settings = {"seed": 101, "executions": EXECUTIONS, "derive": False, "simplify": False, "rivals": 0}
    for problem in benchmarks.select(["psb1", "psb2"]):
        name, train = problem.name, problem.cases(seed=101)[0]
        one, two = (evosynth.synthesize(train, threads=count, **settings) for count in (1, 2))
        assert (one.source, one.executions) == (two.source, two.executions)
        rows.append((one.executions / one.seconds, one.seconds / two.seconds, one.seconds))
        print(f"{name:36} {rows[-1][0] / 1e6:5.1f}M/s  {rows[-1][1]:.2f}x  {one.seconds:5.2f} s", flush=True)
    print(f"median on one core: {statistics.median(row[0] for row in rows) / 1e6:.1f}M executions/s (target 4M)")
    print(f"median gain on two: {statistics.median(row[1] for row in rows):.2f}x over all {len(rows)} (target 1.7x)")
    steady = [gain for _, gain, seconds in rows if seconds >= STEADY_SECONDS]
    print(f"                    {statistics.median(steady):.2f}x over the {len(steady)} of at least {STEADY_SECONDS} s")


def timed(arguments, environment, interrupt_after=None):
    """Seconds to the end, from the start or from the interrupt, and peak megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": environment}
    started = time.perf_counter()
    command = [sys.executable, "-m", "evosynth", *map(str, arguments)]
    child = subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **quiet)
    if interrupt_after:
        time.sleep(interrupt_after)
        started = time.perf_counter()
        child.send_signal(signal.SIGINT)
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) == (130 if interrupt_after else 0)
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def start():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"EVOSYNTH_CACHE_DIR": folder}
        print(f"first run, with the compile: {timed(['solve', EXAMPLE], environment)[0]:.1f} s (target 45)")
        seconds, megabytes = zip(
            *(timed(["solve", EXAMPLE, "--seed", seed], environment) for seed in range(9)), strict=True
        )
        print(f"easy task: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s (target 1.5)")
        print(f"memory: {max(megabytes):.0f} MB (target 400)")
        noise = Path(folder, "noise.csv")
        noise.write_text("n,output\n" + "".join(f"{n},{pow(n, 65537, 1009)}\n" for n in range(200)))
        print(f"Ctrl-C: {timed(['solve', noise], environment, interrupt_after=4)[0]:.2f} s (target 1)")
        print(f"--help: {timed(['--help'], environment)[0]:.2f} s (target 0.3)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["rate", "start"])
    {"rate": rate, "start": start}[parser.parse_args().part]()
