"""Run millions of random, mutated and blindly crossed programs that use every feature of the register language.

Each runs as native code and in the interpreter, and their errors must be equal. A crash or a hang ends the script with
a traceback and a failing status.
"""

import argparse
import faulthandler
import itertools
import resource
import sys
import time
from pathlib import Path

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.measures import WORST
from evosynth.register.structure import suited
from evosynth.search.variation import Crossover

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from random_programs import featured_population, featured_varieties

POPULATION, GENERATIONS, CASES = 2000, 25, 3
HANG_SECONDS = 120


def generations(seed: int):
    """For one random signature, the errors of each generation. Every other one is made by crossover."""
    _, interpreter, native, genomes = featured_population(seed, POPULATION, CASES)
    chance, cases = np.random.default_rng(seed), np.arange(CASES)
    varieties, crossover = featured_varieties(native.language), suited(Crossover(), native.language)
    for number in range(GENERATIONS):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        errors = native.errors(genomes, cases, Workers())
        if not np.array_equal(errors, interpreter.errors(genomes, cases, Workers())):
            sys.exit(f"Native code and the interpreter disagree: seed {seed}, generation {number}.")
        yield errors
        vary = crossover if number % 2 else varieties[chance.integers(len(varieties))]
        children, parents = genomes.blank(POPULATION), chance.integers(POPULATION, size=(POPULATION, vary.parents))
        vary(genomes, parents, children, Key.from_seed(seed).child("run", number), Workers())
        genomes = children


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=10_000_000)
    wanted = parser.parse_args().programs
    faulthandler.enable()
    programs = with_value = 0
    for errors in itertools.chain.from_iterable(map(generations, itertools.count())):
        programs, with_value = programs + len(errors), with_value + (errors < WORST).any(axis=1).sum()
        if programs >= wanted:
            break
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{programs:,} programs on {CASES} cases each, with no crash, hang or disagreement.")
    print(f"{with_value / programs:.0%} gave a value on some case. {time.process_time():.0f} CPU s, {megabytes} MB.")


if __name__ == "__main__":
    main()
