"""Milliseconds of one core for each selection method to choose a whole population's parents.

python benchmarks/selection.py push|real POPULATION ERRORS [NAME...]

`push` is generation 20 of a run on Replace Space With Newline with UMAD and lexicase: whole numbers, two for each case,
with many ties. `real` is the absolute errors of random polynomials against a noisy one: no two are equal.
NAME keeps only the methods that contain it.
"""

import itertools
import os
import sys
import time
import timeit

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import evosynth
from evosynth import benchmarks
from evosynth.api.settings import resolve_settings
from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.workers import Workers
from evosynth.problem.examples import Examples
from evosynth.search.catalogue import SELECTIONS
from evosynth.search.generation import Champion, Generation
from evosynth.search.metrics import error_diversity

PROBLEM = benchmarks.load("psb1/replace-space-with-newline")
GENERATION = 20
VARIANTS = {
    "epsilon_lexicase": [{"form": form} for form in ("static", "semi-dynamic", "dynamic")],
    "dalex": [{"deviation": 200}, {"deviation": 3}],
    "clustered_objectives": [{"combine": "pareto"}, {"combine": "product"}],
}


def push_generation(population: int, errors: int) -> Generation:
    """The run itself uses 20 cases at a time. Only its last population meets them all."""
    cases, drawn = errors // 2, (PROBLEM.cases(seed).test for seed in itertools.count(1))
    first = next(drawn)
    rows = itertools.chain(first.rows, itertools.chain.from_iterable(each.rows for each in drawn))
    examples = Examples(first.signature, list(itertools.islice(rows, cases)))
    shared = {"preset": "psb2", "hints": PROBLEM.hints, "population": population, "seed": 1, "threads": 1}
    sample = {"name": "downsampled", "rate": min(1, 20 / cases)}
    *_, last = evosynth.generations(examples, cases=sample, generations=GENERATION + 1, **shared)
    return next(evosynth.generations(examples, start=last.genomes, metrics="behavioural_diversity", **shared))


def real_generation(population: int, errors: int) -> Generation:
    """The best tenth of all errors count as passes."""
    random = np.random.default_rng(1)
    outputs = (
        random.normal(size=(population, 10)) @ np.polynomial.chebyshev.chebvander(random.uniform(-1, 1, errors), 9).T
    )
    matrix = np.abs(outputs - outputs[0] - random.normal(size=errors))
    genomes = Genomes(np.zeros((population, 1)), np.ones(population, np.int64))
    champion, tolerance = Champion(errors, 0, 1, genomes[:1]), np.quantile(matrix[:100], 0.1)
    return Generation(0, genomes, np.arange(errors), matrix, 0, champion, tolerance=tolerance, outputs=outputs)


def milliseconds(written: dict[str, object], generation: Generation) -> float:
    select = resolve_settings({"selection": written}).selection
    timer = timeit.Timer(lambda: select(generation, len(generation.errors), Key(1), Workers()), timer=time.process_time)
    times = timer.repeat(2, 1)  # the first may compile
    return 1000 * min(times + timer.repeat(min(20, int(0.5 / max(times[1], 1e-6))), 1))


def main() -> None:
    source, population, errors, *names = sys.argv[1:]
    generation = {"push": push_generation, "real": real_generation}[source](int(population), int(errors))
    print(f"{' x '.join(map(str, generation.errors.shape))}, {error_diversity(generation):.0%} distinct")
    for name in SELECTIONS:
        for options in VARIANTS.get(name, [{}]) if not names or any(part in name for part in names) else ():
            label = " ".join([name, *map(str, options.values())])
            print(f"{label:<34}{milliseconds({'name': name, **options}, generation):>10.2f}", flush=True)


if __name__ == "__main__":
    main()
