"""Polynomial regression with + - * and 1000 programs, beside pyoperon, DEAP with NumPy, and gplearn, on one core.

For the rate, noise keeps every run from ending early, and our programs are made at least as long as the peer's last
population, counted in operations. For the time to the target, there is no noise, and each tool keeps its usual sizes.
"""

import argparse
import contextlib
import json
import statistics
import time
from pathlib import Path

import numpy as np
from cgps_peers_worker import CASES, SEEDS, quartic, time_to_target
from peer_environment import output_of, peer_python

import evosynth

PEERS = {"pyoperon": "float32", "deap": "float64", "gplearn": "float64"}
TARGET_RATIO = 15
WORKER = str(Path(__file__).with_name("cgps_peers_worker.py"))
SETTINGS = {"preset": "cgps", "operations": ["add", "subtract", "multiply"], "threads": 1}


def pairs(x: np.ndarray, y: np.ndarray) -> list[tuple[float, float]]:
    return list(zip(x.tolist(), y.tolist(), strict=True))


def timed(examples: list[tuple[float, float]], **settings: object) -> tuple[float, evosynth.Result]:
    """The processor time of a whole search, from its first generation to its last."""
    clock = []
    result = evosynth.synthesize(
        examples, **SETTINGS, **settings, simplify=False, watch=lambda _: clock.append(time.process_time())
    )
    return (clock[-1] - clock[0]) * len(clock) / max(1, len(clock) - 1), result


def our_rate(cases: int, numbers: str, operations: float) -> tuple[float, float]:
    """Generations a second, and the mean length over that run."""
    examples, generations = pairs(*quartic(cases, noise=0.1)), 3000 if cases < 1000 else 150
    for max_length in range(int(operations) + 1, 129, 3):
        settings = {"numbers": numbers, "max_length": max_length, "seed": 1, "generations": generations}
        run = evosynth.generations(examples, **SETTINGS, **settings)
        length = statistics.mean(generation.genomes.lengths.mean() for generation in run)
        if length >= operations:
            break
    seconds, result = timed(examples, **settings)
    return result.generations / seconds, length


def our_attempt(x: np.ndarray, y: np.ndarray, generations: int, seed: int) -> tuple[float, float, float]:
    run = evosynth.generations(pairs(x, y), **SETTINGS, numbers="float32", generations=generations, seed=seed)
    started = time.process_time()
    *_, champion = (generation.champion for generation in run)
    return time.process_time() - started, champion.total_error / len(x), champion.size


def spelt(times: list[float | None]) -> str:
    return ", ".join("not reached" if seconds is None else f"{seconds:.3g} s" for seconds in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", default=list(PEERS), help=", ".join(PEERS))
    parser.add_argument("--python", type=Path, help="an interpreter that has the peers; otherwise one is set up")
    parser.add_argument("--cases", type=int, nargs="+", default=CASES)
    arguments = parser.parse_args()
    missed = False
    for peer in arguments.peers:
        with contextlib.nullcontext(arguments.python) if arguments.python else peer_python(peer) as python:
            for cases in arguments.cases:
                theirs = json.loads(output_of(python, WORKER, peer, str(cases)))
                rate, length = our_rate(cases, PEERS[peer], theirs["operations"])
                missed |= peer == "pyoperon" and rate < TARGET_RATIO * theirs["rate"]
                print(
                    f"{cases:,} cases, {PEERS[peer]}: {peer} {theirs['version']} {theirs['rate']:,.1f} generations/s"
                    f" at {theirs['operations']:.1f} operations; evosynth {rate:,.0f} at {length:.1f}:"
                    f" {rate / theirs['rate']:,.1f}x. Its times to the target: {spelt(theirs['times'])}",
                    flush=True,
                )
    for cases in arguments.cases:
        times = [time_to_target(our_attempt, cases, seed) for seed in SEEDS]
        print(f"{cases:,} cases: evosynth's times to the target: {spelt(times)}")
    raise SystemExit(f"under {TARGET_RATIO}x pyoperon" if missed else 0)


if __name__ == "__main__":
    main()
