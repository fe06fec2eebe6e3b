"""The peers' side of `cgps_peers.py`, run in their own environment.

An attempt gives its processor time, its least mean squared error, and the mean operations in its last population.
"""

import json
import math
import operator
import os
import random
import sys
import time
from importlib.metadata import version

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

CASES, SEEDS = (10, 10_000), (1, 2, 3)
POPULATION, TOURNAMENT, MAX_NODES = 1000, 4, 50
TARGET_ERROR = 1e-4
PATIENCE_SECONDS = 2.0


def quartic(cases, noise=0.0):
    generator = np.random.default_rng(cases)
    x = generator.uniform(-1, 1, cases)
    return x, x**4 + x**3 + x**2 + x + noise * generator.standard_normal(cases)


def time_to_target(attempt, cases, seed):
    """Not every tool can stop at an error, so the same seed is run for more and more generations."""
    generations = 2
    while True:
        seconds, error, _ = attempt(*quartic(cases), generations, seed)
        if error <= TARGET_ERROR:
            return seconds
        if seconds > PATIENCE_SECONDS:
            return None
        generations = math.ceil(1.5 * generations)


def pyoperon(x, y, generations, seed):
    from pyoperon.sklearn import SymbolicRegressor

    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,constant,variable",
        objectives=["mse"],
        population_size=POPULATION,
        tournament_size=TOURNAMENT,
        max_length=MAX_NODES,
        generations=generations - 1,
        max_evaluations=10**9,
        optimizer_iterations=0,
        random_state=seed,
    )
    started = time.process_time()
    model.fit(x[:, None].astype(np.float32), y.astype(np.float32))
    seconds = time.process_time() - started
    assert model.stats_["generations"] == generations - 1
    operations = np.mean([each.Genotype.Length // 2 for each in model.individuals_[:POPULATION]])
    return seconds, model.pareto_front_[0]["mean_squared_error"], operations


def deap(x, y, generations, seed):
    from deap import algorithms, base, creator, gp, tools

    if not hasattr(creator, "Tree"):
        creator.create("Error", base.Fitness, weights=(-1.0,))
        creator.create("Tree", gp.PrimitiveTree, fitness=creator.Error)
    primitives = gp.PrimitiveSet("main", 1)
    for function in (np.add, np.subtract, np.multiply):
        primitives.addPrimitive(function, 2)
    for constant in (-1.0, 0.5, 1.0):
        primitives.addTerminal(constant)
    limit, toolbox = gp.staticLimit(len, MAX_NODES), base.Toolbox()
    toolbox.register("evaluate", lambda tree: (np.mean(np.square(gp.compile(tree, primitives)(x) - y)),))
    toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT)
    toolbox.register("mate", limit(gp.cxOnePoint))
    toolbox.register("grow", gp.genFull, min_=0, max_=2)
    toolbox.register("mutate", limit(gp.mutUniform), expr=toolbox.grow, pset=primitives)
    random.seed(seed)
    started, best = time.process_time(), tools.HallOfFame(1, similar=operator.is_)
    trees = [creator.Tree(gp.genHalfAndHalf(primitives, 1, 4)) for _ in range(POPULATION)]
    trees, _ = algorithms.eaSimple(trees, toolbox, 0.9, 0.1, generations - 1, halloffame=best, verbose=False)
    return time.process_time() - started, best[0].fitness.values[0], np.mean([len(tree) // 2 for tree in trees])


def gplearn(x, y, generations, seed):
    from gplearn.genetic import SymbolicRegressor

    model = SymbolicRegressor(
        function_set=("add", "sub", "mul"),
        metric="mse",
        population_size=POPULATION,
        tournament_size=TOURNAMENT,
        generations=generations,
        init_depth=(2, 4),
        parsimony_coefficient=0.0,
        stopping_criteria=-1.0,
        random_state=seed,
    )
    started = time.process_time()
    details = model.fit(x[:, None], y).run_details_
    return time.process_time() - started, min(details["best_fitness"]), (details["average_length"][-1] - 1) / 2


if __name__ == "__main__":
    peer, cases = sys.argv[1], int(sys.argv[2])
    attempt = {"pyoperon": pyoperon, "deap": deap, "gplearn": gplearn}[peer]
    generations = (200 if cases < 1000 else 40) if peer == "pyoperon" else 15
    attempt(*quartic(10), 2, 1)
    seconds, _, operations = attempt(*quartic(cases, noise=0.1), generations, 1)
    times = [time_to_target(attempt, cases, seed) for seed in SEEDS]
    measured = {"rate": generations / seconds, "operations": float(operations), "times": times}
    print(json.dumps({"version": version(peer), **measured}))
