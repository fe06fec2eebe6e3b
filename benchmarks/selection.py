"""Milliseconds of one core for each selection method to choose a whole population's parents.

python benchmarks/selection.py POPULATION CASES [NAME...]

The errors and behaviours are those of generation 10 of a Push run with UMAD and lexicase, on as many generated cases of
Vector Average. They are real numbers with many ties and some penalties. NAME keeps only the methods that contain it.
"""

import itertools
import os
import sys
import time
import timeit

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import evosynth
from evosynth import benchmarks
from evosynth.api.settings import resolve_settings
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.examples import Examples
from evosynth.search.catalogue import SELECTIONS
from evosynth.search.generation import Generation
from evosynth.search.metrics import error_diversity

PROBLEM = benchmarks.load("psb1/vector-average")
GENERATION = 10
VARIANTS = {
    "epsilon_lexicase": [{"form": form} for form in ("static", "semi-dynamic", "dynamic")],
    "dalex": [{"deviation": 200}, {"deviation": 3}],
    "clustered_objectives": [{"combine": "pareto"}, {"combine": "product"}],
}


def generation_of(population: int, cases: int) -> Generation:
    """The run itself uses 20 cases at a time. Only its last population meets them all."""
    drawn = (PROBLEM.cases(seed).test for seed in itertools.count(1))
    first = next(drawn)
    rows = itertools.chain(first.rows, itertools.chain.from_iterable(each.rows for each in drawn))
    examples = Examples(first.signature, list(itertools.islice(rows, cases)))
    shared = {"preset": "psb2", "hints": PROBLEM.hints, "population": population, "seed": 1, "threads": 1}
    sample = {"name": "downsampled", "rate": min(1, 20 / cases)}
    *_, last = evosynth.generations(examples, cases=sample, generations=GENERATION + 1, **shared)
    return next(evosynth.generations(examples, start=last.genomes, metrics="behavioural_diversity", **shared))


def milliseconds(written: dict[str, object], generation: Generation) -> float:
    select = resolve_settings({"selection": written}).selection
    timer = timeit.Timer(lambda: select(generation, len(generation.errors), Key(1), Workers()), timer=time.process_time)
    times = timer.repeat(2, 1)
    return 1000 * min(times + timer.repeat(min(20, int(0.5 / times[1])), 1))


def main() -> None:
    population, cases, *names = sys.argv[1:]
    generation = generation_of(int(population), int(cases))
    print(f"{' x '.join(map(str, generation.errors.shape))}, {error_diversity(generation):.0%} distinct")
    for name in SELECTIONS:
        for options in VARIANTS.get(name, [{}]) if not names or any(part in name for part in names) else ():
            label = " ".join([name, *map(str, options.values())])
            print(f"{label:<34}{milliseconds({'name': name, **options}, generation):>10.2f}", flush=True)


if __name__ == "__main__":
    main()
