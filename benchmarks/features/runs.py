"""What is kept on disk: checkpoints, studies and reports."""

import functools
import gzip
import io
import json

from features import timing
from features.inputs import SEARCH, noise_file, options
from features.start import start_seconds
from features.timing import line, new_folder, python, seconds
from studies import filled

import evosynth

SEARCHES = {
    "register": SEARCH | {"generations": 1000},
    "register, population 20,000": SEARCH | {"generations": 60, "population": 20_000},
    "push": SEARCH | {"engine": "push", "generations": 100, "simplify": False},
}
PLOT = """
import io, sys, polars
from matplotlib.figure import Figure
for _ in range(int(sys.argv[1])):
    figure = Figure()
    figure.subplots().plot(range(100))
    figure.savefig(io.BytesIO(), format="svg")
"""


@functools.cache
def plain_seconds(name):
    evosynth.synthesize(noise_file(100), **SEARCHES[name] | {"generations": 1})
    return seconds(evosynth.synthesize, noise_file(100), **SEARCHES[name])


def checkpointing(name):
    plain = plain_seconds(name)
    return seconds(lambda: evosynth.synthesize(noise_file(100), run_dir=new_folder(), **SEARCHES[name])), plain


def checkpoint_command():
    command = "solve", noise_file(100), *options(SEARCHES["register"])
    return seconds(lambda: timing.evosynth(*command, "--run-dir", new_folder())), seconds(timing.evosynth, *command)


def resuming(name):
    """Time goes to one more generation, and to as many as came after the stored population."""
    folder, settings = new_folder(), SEARCHES[name] | {"restarts": False, "simplify": False}
    evosynth.synthesize(noise_file(100), run_dir=folder, **settings)
    once = {"enough": 1e-9, "run_dir": folder, "generations": settings["generations"] + 1}
    return seconds(evosynth.synthesize, noise_file(100), **settings | once), plain_seconds(name)


def studying(runs, is_command):
    settings, path = {"generations": 100, "threads": 1}, timing.scratch / "study.toml"
    path.write_text(
        f'problems = ["{noise_file(100).name}"]\nruns = {runs}\n[settings]\ngenerations = 100\nthreads = 1\n'
    )
    loop = seconds(lambda: [evosynth.synthesize(noise_file(100), seed=seed, **settings) for seed in range(runs)])
    folder = new_folder()
    if is_command:
        ours = seconds(timing.evosynth, "study", path, "--out", folder, "--workers", 1, enough=1e-9)
    else:
        ours = seconds(evosynth.run_study, path, folder, workers=1, enough=1e-9)
    return ours, start_seconds() + loop + plotting_seconds(folder)


def plotting_seconds(folder):
    """As many files of figures as the folder has, each of one plain line."""
    return seconds(python, "-c", PLOT, max(1, sum(path.suffix in (".svg", ".pdf") for path in folder.rglob("*"))))


def reporting(runs):
    folder = filled(new_folder(), runs)

    def read():
        for path in folder.rglob("*.jsonl.gz"):
            list(map(json.loads, io.BytesIO(gzip.decompress(path.read_bytes()))))

    return seconds(timing.evosynth, "report", folder), seconds(read) + plotting_seconds(folder)


def reporting_one():
    folder = new_folder()
    timing.evosynth("solve", noise_file(100), "--generations", 100, "--run-dir", folder)
    return seconds(timing.evosynth, "report", folder), plotting_seconds(folder)


def lines():
    for name in SEARCHES:
        yield line(f"checkpoints: {name}", "The search without", checkpointing, name)
    yield line("checkpoints: `solve --run-dir`, with its report", "The command without", checkpoint_command)
    for name in SEARCHES:
        yield line(f"checkpoints: resuming {name}", "The search again", resuming, name)
    plain = "Start-up, a loop of searches and plain plots"
    yield line("study: `run_study`, 2 runs", plain, studying, 2, False)
    yield line("study: `study`, 20 runs", plain, studying, 20, True)
    yield line("report: `report`, one search", "A plain plot", reporting_one)
    for runs in (20, 4000):
        yield line(f"report: `report`, {runs:,} runs", "Parsing the runs and plain plots", reporting, runs)
