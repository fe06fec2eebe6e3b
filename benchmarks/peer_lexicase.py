"""Lexicase selections a second on one core, beside the `lexicase` package, on error matrices from a Push run.

python benchmarks/peer_lexicase.py
"""

import importlib
import itertools
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from peer_environment import output_of, peer_python
from peer_run import PROBLEM, generations, push_machine

from evosynth.core.keys import Key
from evosynth.core.population import Errors
from evosynth.core.workers import Workers
from evosynth.search.lexicase import lexicase

PEER = "lexicase==0.3.0"
TARGET = 100
POPULATION = 1000
GENERATIONS = (0, 10, 50)


def rate(select: Callable[[], object], repeats: int) -> float:
    """Each call selects a whole population from a matrix that it has not prepared."""
    return POPULATION / min(timeit.repeat(select, timer=time.process_time, number=1, repeat=repeats))


def compare(label: str, errors: Errors, peer: Any) -> None:
    lengths, fitness = np.ones(len(errors), np.int64), -errors
    ours = rate(lambda: lexicase(errors, lengths, 1, POPULATION, Key.from_seed(1), Workers(threads=1)), 20)
    theirs = rate(lambda: peer.lexicase_selection(fitness, POPULATION, seed=1), 3)
    shape = f"{len(errors)} x {errors.shape[1]}"
    verdict = "" if ours >= TARGET * theirs else f"  below {TARGET}x"
    distinct = len(np.unique(errors, axis=0))
    print(f"{label:<16}{shape:<12}{distinct:>9}{ours:>12,.0f}{theirs:>10,.0f}{ours / theirs:>7.0f}x{verdict}")


def main() -> None:
    with peer_python(PEER) as python:
        # Last on the path, so that both sides use this interpreter and its NumPy.
        sys.path.append(output_of(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
        peer = importlib.import_module("lexicase")
        run = generations(push_machine(PROBLEM.cases(1).train, 1), POPULATION, 1)
        print(f"{'':<16}{'matrix':<12}{'distinct':>9}{'evosynth/s':>12}{'peer/s':>10}")
        for generation in itertools.islice(run, max(GENERATIONS) + 1):
            if generation.number in GENERATIONS:
                for errors in (generation.errors, generation.errors[:, -16:].copy()):
                    compare(f"generation {generation.number}", errors, peer)


if __name__ == "__main__":
    main()
