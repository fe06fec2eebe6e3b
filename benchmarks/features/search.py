"""The parts of a generation, and how the whole search grows."""

import functools
import itertools
from dataclasses import replace

import numpy as np
from features import timing
from features.inputs import SEARCH, TYPES, noise, noise_file, options
from features.start import start_seconds
from features.timing import line, seconds
from selection import VARIANTS

import evosynth
from evosynth.api.engine import engine_named
from evosynth.api.program import Program
from evosynth.api.settings import resolve_settings
from evosynth.core.keys import Key
from evosynth.core.workers import Workers
from evosynth.problem.readers import from_python
from evosynth.push.gp.variation import OPERATORS as PUSH_OPERATORS
from evosynth.search.catalogue import SCHEDULES, SELECTIONS

OPERATORS = {"register": ["mutation", "graft", "crossover"], "push": list(PUSH_OPERATORS)}
ANALYSING = ("mutation", "graft")
"""These work out which instructions have an effect, so they do far more than copy."""
EXPORTED, CALLED_CASES = 12, 16
BRIEF = 0.1
"""Seconds that are enough to time a kernel."""
SIZES = (100, 1000, 10_000, 100_000)
TENFOLD = "Ten times a tenth"


def evolved(examples, generations=10, **settings):
    """An engine, and a population that has been bred for a while."""
    settings = SEARCH | settings
    *_, last = evosynth.generations(examples, generations=generations, metrics="behavioural_diversity", **settings)
    resolved = resolve_settings(settings)
    return engine_named(resolved.engine)(examples, resolved, None), last


def scoring_seconds(engine, genomes, cases):
    return seconds(engine.machine.errors, genomes, np.arange(cases), Workers(), enough=BRIEF)


def execution(name, kind, count, length):
    """The same few programs on both sides, since each must be exported."""
    examples = from_python(noise(count, kind, length))
    engine, last = evolved(examples, engine=name, population=200, cases="sampled")
    called = replace(examples, rows=examples.rows[:CALLED_CASES])
    codes = ((row, engine.code(last.genomes[[row]])) for row in range(len(last.genomes)))
    rows, functions = [], []
    for row, code in codes:
        if len(rows) < EXPORTED and all(code.halts(called)):
            rows.append(row)
            functions.append(Program(name, examples.signature, code).function)
        if len(rows) == EXPORTED:
            break

    def loop():
        for function in functions:
            for inputs, outputs in called.rows:
                try:  # noqa: SIM105 - `suppress` would take longer than most of the functions
                    _ = function(*inputs) == outputs[0]
                except Exception:
                    pass

    genomes = last.genomes[rows * 10]
    ours = scoring_seconds(engine, genomes, len(examples)) / len(genomes) / len(examples)
    return ours, seconds(loop, enough=BRIEF) / len(rows) / len(called)


def command(name, count, generations):
    settings, path = SEARCH | {"engine": name, "generations": generations}, noise_file(count)
    evosynth.synthesize(path, **settings | {"generations": 1})
    whole = seconds(timing.evosynth, "solve", path, *options(settings))
    return whole, start_seconds(name) + seconds(evosynth.synthesize, path, **settings)


@functools.cache
def scored(name, population, cases):
    """A generation that is bred on samples, and then meets all the cases."""
    examples = from_python(noise(cases))
    engine, last = evolved(examples, engine=name, population=population, cases="sampled")
    settings = SEARCH | {"engine": name, "population": population, "cases": "all", "metrics": "behavioural_diversity"}
    generation = next(evosynth.generations(examples, start=last.genomes, **settings))
    return engine, generation, scoring_seconds(engine, generation.genomes, cases)


def selecting(written, population, cases):
    _, generation, scoring = scored("register", population, cases)
    select = functools.partial(resolve_settings({"selection": written}).selection, generation)
    select(1, Key(1), Workers())
    return seconds(select, population, Key(1), Workers(), enough=BRIEF), scoring


def varying(name, operator, population):
    _, generation, scoring = scored(name, population, 16)
    settings = resolve_settings(SEARCH | {"engine": name, "variation": operator})
    ((_, vary),) = engine_named(name)(from_python(noise(16)), settings, None).variation
    parents = np.random.default_rng(1).integers(population, size=(population, vary.parents))
    given = generation.genomes, parents, generation.genomes.blank(population), Key(1), Workers()
    used = generation.genomes.genes[:, : round(generation.genomes.lengths.mean())]
    return seconds(vary, *given), scoring if operator in ANALYSING else seconds(lambda: used[parents[:, 0]])


@functools.cache
def per_execution(schedule):
    def search():
        steps = evosynth.generations(examples, cases=schedule, generations=20, **SEARCH)
        spent.append(sum(each.executions for each in steps))

    examples, spent = from_python(noise(200)), []
    return seconds(search) / spent[0]


@functools.cache
def whole_search(population, cases):
    examples = noise(cases)
    evosynth.synthesize(noise(100), generations=1, **SEARCH)
    return seconds(evosynth.synthesize, examples, population=population, generations=20, **SEARCH)


@functools.cache
def later_generations(population, cases):
    """Without the costs that are paid once, which could hide growth."""
    steps = evosynth.generations(noise(cases), population=population, **SEARCH)
    list(itertools.islice(steps, 2))
    return seconds(lambda: [None for _ in itertools.islice(steps, 10)], enough=1e-9)


def tenfold(timed, larger, smaller):
    return timed(*larger), 10 * timed(*smaller)


def lines():
    for name in OPERATORS:
        for kind in TYPES:
            for count, length in ((16, 8), (200, 100)):
                sized = f" of up to {length}" * (kind not in ("int", "float", "bool"))
                label = f"engine: {name}, {count} cases, `{kind}`{sized}"
                yield line(label, "The exported Python", execution, name, kind, count, length)
        for count, generations in ((20, 5), (10_000, 200 if name == "register" else 20)):
            label = f"engine: {name}, `solve`, {count:,} cases, {generations} generations"
            yield line(label, "Start-up and `synthesize`", command, name, count, generations)
    for name in SELECTIONS:
        for variant in VARIANTS.get(name, [{}]):
            for size in ((1000, 16), (5000, 500)):
                label = " ".join([f"`{name}`", *map(str, variant.values())])
                written = {"name": name, **variant}
                yield line(f"selection: {label}, {size[0]} x {size[1]}", "Scoring", selecting, written, *size)
    for name, operators in OPERATORS.items():
        for operator in operators:
            for population in (100, 10_000):
                label = f"variation: {name} `{operator}`, {population:,} children"
                yield line(label, "Scoring" if operator in ANALYSING else "A copy", varying, name, operator, population)
    for name in SCHEDULES:
        if name != "sampled":
            measure = lambda name=name: (per_execution(name), per_execution("sampled"))  # noqa: E731
            yield line(f"cases: `{name}`, an execution", "The default", measure)
    for name, timed in (("`synthesize`", whole_search), ("10 generations", later_generations)):
        for smaller, size in itertools.pairwise(SIZES):
            yield line(f"scaling: {name}, population {size:,}", TENFOLD, tenfold, timed, (size, 100), (smaller, 100))
        for smaller, size in itertools.pairwise(SIZES):
            yield line(f"scaling: {name}, {size:,} cases", TENFOLD, tenfold, timed, (1000, size), (1000, smaller))
