"""Whole generations of PushGP on one core, beside pyshgp, with the same cases, limits, selection and variation.

    python benchmarks/peer_pyshgp.py [--python PYTHON_3_9] [--population N] [--generations N] [--seed N]

The two instruction sets differ, so their programs take different numbers of steps. Both rates are given.
"""

import argparse
import itertools
import json
import shutil
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from peer_environment import output_of, peer_python
from peer_run import HINTS, PROBLEM, generations, push_machine

from evosynth.problem.examples import Examples

PEER = "pyshgp==0.1.8"
OUR_RUNS = 30
"""One run of ours is too short to time, and too small to be typical."""


class Cost(NamedTuple):
    seconds: float
    executions: int
    steps: int


def ours(train: Examples, population: int, count: int, seed: int) -> Cost:
    machine = push_machine(train, seed)
    start = time.process_time()
    run = list(itertools.islice(generations(machine, population, seed), count))
    seconds = time.process_time() - start
    programs = [program for generation in run for program in machine.programs(generation.genomes)]
    words, cases = np.array([program.word for program in programs]), machine.scorer.all_cases
    steps = machine.scorer.fill(machine.scorer.blank(len(words), cases), words, cases)
    return Cost(seconds, sum(generation.executions for generation in run), steps)


def theirs(train: Examples, population: int, count: int, seed: int, base: str) -> Cost:
    random = Random(seed)
    characters, strings = ([each.draw(random) for _ in range(1000)] for each in HINTS.random_constants)
    job = {
        "inputs": [example.inputs for example in train.rows],
        "outputs": [example.outputs for example in train.rows],
        "characters": characters,
        "strings": strings,
        "population": population,
        "generations": count,
        "initial_genome_size": HINTS.max_initial_genome_size,
        "step_limit": HINTS.step_limit,
        "seed": seed,
    }
    with peer_python(PEER, base) as python:
        output = output_of(python, str(Path(__file__).with_name("peer_pyshgp_worker.py")), given=json.dumps(job))
    return Cost(*json.loads(output.splitlines()[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", default="python3.9", help="an interpreter that pyshgp runs on")
    parser.add_argument("--population", type=int, default=100)
    parser.add_argument("--generations", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if shutil.which(options.python) is None:
        parser.error(f"cannot find {options.python}; name a Python 3.9 with --python")
    size = (PROBLEM.cases(options.seed).train, options.population, options.generations)
    ours(*size, options.seed)  # compiles, or loads the compiled code
    our = Cost(*np.sum([ours(*size, options.seed + run) for run in range(OUR_RUNS)], axis=0))
    peer = theirs(*size, options.seed, options.python)
    print(f"{'':<10}{'CPU s':>8}{'executions':>12}{'executions/s':>14}{'steps/s':>14}")
    for name, (seconds, executions, steps) in {"evosynth": our, "pyshgp": peer}.items():
        print(f"{name:<10}{seconds:>8.2f}{executions:>12,.0f}{executions / seconds:>14,.0f}{steps / seconds:>14,.0f}")
    speed = peer.seconds / our.seconds
    print(f"{'ratio':<30}{speed * our.executions / peer.executions:>13,.0f}x{speed * our.steps / peer.steps:>13,.0f}x")


if __name__ == "__main__":
    main()
