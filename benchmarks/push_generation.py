"""Whole `helmuth2016` generations of Replace Space With Newline, on one core and on two, beside Clojush's.

    python benchmarks/push_generation.py

Clojush's recorded generations 1 to 4 took 80 to 95 CPU seconds each, with today's instruction set, which is used here
too. The fastest of those is the baseline.
"""

import itertools
import time

from evosynth import benchmarks
from evosynth.api.push_engine import PushEngine
from evosynth.api.settings import resolve_settings
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.search.loop import Plan, evolve

CLOJUSH_SECONDS = 80.39
TARGET, TWO_CORE_TARGET = 200, 1.8
SEEDS, GENERATIONS = range(1, 11), 4


def generation_seconds(seed: int, threads: int) -> float:
    """The mean wall time of selecting, varying, translating and scoring."""
    problem = benchmarks.load("psb1/replace-space-with-newline")
    settings = resolve_settings({"preset": "helmuth2016", "instruction_set": "current", "seed": seed})
    engine = PushEngine(problem.cases(seed).train, settings, problem.hints)
    plan = Plan(settings.population, settings.cases, settings.selection, engine.variation)
    run = evolve(engine.machine, plan, Key.from_seed(seed), Workers(threads))
    next(run)
    start = time.perf_counter()
    for _ in itertools.islice(run, GENERATIONS):
        pass
    return (time.perf_counter() - start) / GENERATIONS


def mean_seconds(threads: int) -> float:
    for seed in SEEDS[:5]:  # loads the kernels, and gives the operating system time to spread the threads
        generation_seconds(seed, threads)
    laps = [generation_seconds(seed, threads) for seed in SEEDS]
    mean = sum(laps) / len(laps)
    print(f"{threads} core(s): {mean:.3f} s a generation ({min(laps):.3f} to {max(laps):.3f} by seed)")
    return mean


if __name__ == "__main__":
    one, two = mean_seconds(1), mean_seconds(2)
    print(f"one core: {CLOJUSH_SECONDS / one:.0f}x Clojush (target {TARGET}x)")
    print(f"two cores: {one / two:.2f}x one (target {TWO_CORE_TARGET}x)")
