"""Solve rate of the default settings on PSB, from examples alone.

The cases are those of `evosynth bench`: as many as were published, for training and for the test.

    python benchmarks/solve_rate.py --out results.jsonl [PATTERN...] [--seeds 1 2 3] [--set KEY=VALUE]...

A run has 30 s unless a budget is set. Finished runs are kept in the output file, so the same command resumes.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from evosynth import benchmarks
from evosynth.api.settings import parse_assignment, resolve_settings
from evosynth.studies.trial import run_trial

TARGETS = {"psb2": (0.55, 20), "psb1": (0.70, 25)}
"""The share of runs that are right on every test case, and the problems on which at least one is."""


def run(problem, seed, settings):
    started = time.process_time()
    trial = run_trial(problem, settings, seed)
    train = trial.result.train
    more = {"passed": train.passed / train.total, "cpu_seconds": time.process_time() - started}
    return trial.record() | more | {"source": trial.result.source}


def body_lines(source):
    return len(source.partition("def ")[2].partition(":\n")[2].splitlines())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=[""])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    given = {key: value for text in arguments.set for key, value in parse_assignment(text).items()}
    settings = resolve_settings(given if given.keys() & {"executions", "generations"} else {"time_limit": 30} | given)
    arguments.out.touch()
    runs = [json.loads(line) for line in arguments.out.read_text().splitlines()]
    for seed in arguments.seeds:
        for problem in benchmarks.select(list(TARGETS)):
            done = any((record["problem"], record["seed"]) == (problem.name, seed) for record in runs)
            if not done and any(pattern in problem.name for pattern in arguments.patterns):
                runs.append(run(problem, seed, settings))
                with arguments.out.open("a") as file:
                    print(json.dumps(runs[-1]), file=file)
    for suite, (share, problems) in TARGETS.items():
        own = [record for record in runs if record["problem"].startswith(suite)]
        if right := [record for record in own if record["generalised"]]:
            print(
                f"{suite}: {sum(record['solved'] for record in own)} of {len(own)} runs fit; "
                f"{len(right)} are right, or {len(right) / len(own):.0%} (target {share:.0%}), "
                f"on {len({record['problem'] for record in right})} problems (target {problems}); "
                f"their median is {statistics.median(record['seconds'] for record in right):.1f} s "
                f"and {statistics.median(body_lines(record['source']) for record in right):g} lines"
            )


if __name__ == "__main__":
    main()
