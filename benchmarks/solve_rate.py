"""Solve rate and speed of the default settings on the published PSB cases.

Each problem learns from its edge cases and half of its random ones, and is tested on the other half.

    python benchmarks/solve_rate.py --out results.jsonl [--seconds 30] [--seeds 1 2 3] [PATTERN...]

Finished runs are kept in the output file, so the same command resumes.
"""

import argparse
import gzip
import json
import os
import statistics
import time
from pathlib import Path

import evosynth
from evosynth.api.settings import parse_assignment
from evosynth.problem.examples import Examples
from evosynth.problem.readers import from_python

TARGETS = {"psb2": 9, "psb1": 12}
"""Problems solved, and right on the unseen cases, in one run of 30 s on two cores."""


def problems():
    folder = Path(os.environ["EVOSYNTH_REFERENCE_DATA"], "psb")
    return {f"{path.parent.name}/{path.name.split('.')[0]}": path for path in sorted(folder.glob("psb*/*.jsonl.gz"))}


def split(path):
    with gzip.open(path, "rt") as file:
        rows = [json.loads(line) for line in file]
    random = [index for index, row in enumerate(rows) if not row.pop("edge", False)]
    unseen = set(random[1::2])
    examples = from_python(rows)
    return [
        Examples(examples.signature, [row for index, row in enumerate(examples.rows) if (index in unseen) == wanted])
        for wanted in (False, True)
    ]


def run(name, path, seed, settings):
    train, test = split(path)
    started = time.process_time()
    result = evosynth.synthesize(train, seed=seed, **settings)
    return {
        "problem": name,
        "seed": seed,
        "solved": result.solved,
        "generalised": result.solved and not result.program.check(test).failures,
        "passed": result.train.passed / result.train.total,
        "seconds": result.seconds,
        "cpu_seconds": time.process_time() - started,
        "executions": result.executions,
        "source": result.source,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=[""])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    settings = {"time_limit": arguments.seconds} | {
        k: v for text in arguments.set for k, v in parse_assignment(text).items()
    }
    arguments.out.touch()
    runs = [json.loads(line) for line in arguments.out.read_text().splitlines()]
    for seed in arguments.seeds:
        for name, path in problems().items():
            done = any((record["problem"], record["seed"]) == (name, seed) for record in runs)
            if not done and any(pattern in name for pattern in arguments.patterns):
                runs.append(run(name, path, seed, settings))
                with arguments.out.open("a") as file:
                    print(json.dumps(runs[-1]), file=file)
    for suite, target in TARGETS.items():
        own = [record for record in runs if record["problem"].startswith(suite)]
        solved, generalised = (sum(record[key] for record in own) for key in ("solved", "generalised"))
        print(
            f"{suite}: {solved} of {len(own)} runs solved, {generalised} right on unseen cases (target {target} a seed)"
        )
    rate = statistics.median(record["executions"] / record["seconds"] for record in runs)
    print(f"median {rate / 1e6:.1f}M executions/s")


if __name__ == "__main__":
    main()
