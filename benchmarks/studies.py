"""What a study costs beyond its searches.

    python benchmarks/studies.py overhead [--engine push] [--runs 12]
    python benchmarks/studies.py many [--runs 10000]

`many` times what is done with stored runs, so it does only 20 and fills the folder with copies of them.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import evosynth
from evosynth import benchmarks
from evosynth.api.settings import resolve_settings
from evosynth.api.solve import solve
from evosynth.core.packing import pack
from evosynth.studies.folder import Folder, file_name
from evosynth.studies.trial import set_up

PROBLEM = "psb1/double-letters"
ABOUT_A_SECOND = {"register": {"generations": 250}, "push": {"preset": "helmuth2016", "generations": 4}}
REAL_RUNS = 5
TINY = """
problems = ["a.csv", "b.csv"]
runs = {runs}
[settings]
generations = 3
population = 10
simplify = false
[treatments.lexicase]
[treatments.tournament]
selection = "tournament"
"""


def overhead(engine, runs):
    settings, ends = ABOUT_A_SECOND[engine], {}
    with tempfile.TemporaryDirectory() as out:
        started = time.monotonic()
        results = evosynth.run_study(
            {"problems": [PROBLEM], "runs": runs + 1, "settings": settings},
            out,
            workers=1,
            watch=lambda status: ends.setdefault(status.finished, time.monotonic()),
        )
        whole = time.monotonic() - started
    seconds = results.runs["seconds"]
    searching, steady = seconds[1:].mean(), (ends[runs + 1] - ends[1]) / runs
    print(f"a run searches for {searching:.2f} s")
    extra = steady - searching
    print(f"cases, set-up, export, check, transfer and storage add {1000 * extra:.0f} ms: {extra / searching:.1%}")
    print(f"starting the worker and writing the report take {whole - seconds.sum() - (runs + 1) * extra:.1f} s, once")
    print(f"recording the metrics adds {metrics_share(settings, runs):.1%} to the search's processor time")


def metrics_share(written, runs):
    """The median over pairs of identical searches, one recorded and one not."""
    problem, ratios = benchmarks.load(PROBLEM), []
    for seed in range(runs):
        setup, train, spent = (
            set_up(problem, resolve_settings(written, {"threads": 1}), seed),
            problem.cases(seed)[0],
            {},
        )
        for recorded in (seed % 2 == 0, seed % 2 == 1):
            started = time.process_time()
            solve(train, setup.settings, hints=setup.hints, record=[].append if recorded else None)
            spent[recorded] = time.process_time() - started
        ratios.append(spent[True] / spent[False])
    return statistics.median(ratios) - 1


def filled(out, runs):
    """The folder of a study with that many runs."""
    for name, factor in (("a", 2), ("b", 7)):
        (out / f"{name}.csv").write_text("x,output\n" + "".join(f"{x},{factor * x}\n" for x in range(-3, 5)))
    (out / "tiny.toml").write_text(TINY.format(runs=runs // 4))
    evosynth.run_study(out / "tiny.toml", out / "study", runs=REAL_RUNS)
    folder = Folder(out / "study")
    for names in folder.manifest().cells:
        real = [folder.read(names, run, with_history=True) for run in range(REAL_RUNS)]
        for run in range(REAL_RUNS, runs // 4):
            record, history = real[run % REAL_RUNS]
            path = folder.path / "runs" / file_name(*names) / f"{run}.jsonl.gz"
            path.write_bytes(pack(record.model_dump() | {"run": run}, history))
    return folder.path


def many(out, runs):
    filled(out, runs)
    commands = {"resuming and reporting": ["study", "tiny.toml", "--out", "study"], "reporting": ["report", "study"]}
    print(f"{runs:,} runs are stored", flush=True)
    for label, command in commands.items():
        started = time.monotonic()
        subprocess.run([sys.executable, "-m", "evosynth", *command], cwd=out, check=True, capture_output=True)
        print(f"{label}: {time.monotonic() - started:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["overhead", "many"])
    parser.add_argument("--engine", choices=list(ABOUT_A_SECOND), default="register")
    parser.add_argument("--runs", type=int)
    options = parser.parse_args()
    if options.measure == "overhead":
        overhead(options.engine, options.runs or 12)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            many(Path(scratch), options.runs or 10_000)
