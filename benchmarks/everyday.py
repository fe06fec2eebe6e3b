"""The everyday tasks of everyday_tasks.py: is the function right on 1000 inputs that were not among its examples?

    python benchmarks/everyday.py [PATTERN]... --out results.jsonl [--seeds 1 2 3] [--set KEY=VALUE]...

A run has 30 s unless `time_limit` is set. With --oracle it starts from 5 random examples, and may call the reference
function; with --generator it also draws its fresh inputs from the task's generator. Where a task has fewer than 1000
other inputs, all are tried. Finished runs are kept in the output file, so the same command resumes.
"""

import argparse
import itertools
import json
import statistics
import time
from pathlib import Path
from random import Random

from everyday_tasks import GROUPS, TASKS

import evosynth
from evosynth.api.settings import parse_assignment
from evosynth.problem.readers import from_python_test

ORACLE_EXAMPLES = 5
TEST_INPUTS = 1000
MOST_DRAWS = 50_000


def draw(task, random, count, first=(), without=()):
    """Up to `count` examples with distinct inputs, none of them in `without`."""
    seen, examples = {json.dumps(inputs) for inputs in without}, []
    for row in itertools.chain(first, (task.generator(random) for _ in range(MOST_DRAWS))):
        inputs = row if isinstance(row, tuple) else (row,)
        if (key := json.dumps(inputs)) not in seen:
            seen.add(key)
            examples.append((inputs, task.reference(*inputs)))
        if len(examples) == count:
            break
    return examples


def measure(task, seed, oracle, generator, settings):
    random = Random(f"{task.name} examples {seed}")
    train = draw(task, random, ORACLE_EXAMPLES) if oracle else draw(task, random, task.count, task.shown)
    guidance = {"oracle": task.reference if oracle else None, "generator": task.generator if generator else None}
    start = time.perf_counter()
    result = evosynth.synthesize(train, arguments=task.arguments, seed=seed, **guidance, **settings)
    wall_seconds = time.perf_counter() - start
    random = Random(f"{task.name} test {seed}")
    known = [example.inputs for example in result.examples.rows]
    test = draw(task, random, TEST_INPUTS, without=known) or draw(task, random, TEST_INPUTS)
    misses = len(result.program.check(from_python_test(test, result.examples.signature)).failures)
    verdicts = {"solved": result.solved, "right": result.solved and not misses, "misses": misses, "tested": len(test)}
    return verdicts | {"seconds": result.seconds, "wall_seconds": wall_seconds, "source": result.source}


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"


def report(runs, oracle):
    line = "{:8}{:>16}{:>16}{:>18}{:>12}{:>14}".format
    print(line("group", "solved", "right", "right of solved", "median", "median wall"))
    for group in (*GROUPS, "all"):
        if chosen := [run for run in runs if group in ("all", run["problem"].partition("/")[0])]:
            solved, right = (sum(run[key] for run in chosen) for key in ("solved", "right"))
            medians = (f"{statistics.median(run[key] for run in chosen):.1f} s" for key in ("seconds", "wall_seconds"))
            print(line(group, share(solved, len(chosen)), share(right, len(chosen)), share(right, solved), *medians))
    print(line("target", *(("75%", "", "95%", "", "") if oracle else ("", "80%", "", "under 3 s", ""))).rstrip())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=[""], help="parts of names, such as bits/ or median")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--oracle", action="store_true")
    parser.add_argument("--generator", action="store_true")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    if arguments.generator and not arguments.oracle:
        parser.error("--generator needs --oracle")
    tasks = [task for task in TASKS if any(pattern in task.name for pattern in arguments.patterns)]
    if not tasks:
        parser.error("no task has such a name")
    settings = {"time_limit": 30} | {k: v for text in arguments.set for k, v in parse_assignment(text).items()}
    conditions = {"oracle": arguments.oracle, "generator": arguments.generator, "set": arguments.set}
    arguments.out.touch()
    kept = map(json.loads, arguments.out.read_text().splitlines())
    finished = {(run["problem"], run["seed"]): run for run in kept if run["conditions"] == conditions}
    runs = []
    for seed, task in itertools.product(arguments.seeds, tasks):
        if not (run := finished.get((task.name, seed))):
            run = {"problem": task.name, "seed": seed, "conditions": conditions}
            run |= measure(task, seed, arguments.oracle, arguments.generator, settings)
            with arguments.out.open("a") as file:
                print(json.dumps(run), file=file)
        runs.append(run)
    report(runs, arguments.oracle)


if __name__ == "__main__":
    main()
