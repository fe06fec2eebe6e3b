"""Few-example tasks written by other people: list functions, and string tasks from the SyGuS competition.

    python benchmarks/tasks.py list-functions|sygus-strings --out results.jsonl [--seconds 10] [--seed 1] [--every N]

Finished runs are kept in the output file, so the same command resumes.
"""

import argparse
import json
import os
import statistics
from pathlib import Path

import evosynth
from evosynth.problem.readers import from_python, from_python_test


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["list-functions", "sygus-strings"])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth task")
    arguments = parser.parse_args()
    lines = Path(os.environ["EVOSYNTH_REFERENCE_DATA"], "tasks", f"{arguments.suite}.jsonl").read_text().splitlines()
    arguments.out.touch()
    runs = [json.loads(line) for line in arguments.out.read_text().splitlines()]
    for task in map(json.loads, lines[:: arguments.every][len(runs) :]):
        train = from_python(task["train"])
        result = evosynth.synthesize(train, seed=arguments.seed, time_limit=arguments.seconds)
        right = result.solved
        if "test" in task:
            right = right and not result.program.check(from_python_test(task["test"], train.signature)).failures
        record = {"problem": task["name"], "solved": result.solved, "right": right}
        runs.append(record | {"seconds": result.seconds, "source": result.source})
        with arguments.out.open("a") as file:
            print(json.dumps(runs[-1]), file=file)
    solved, right = (sum(run[key] for run in runs) for key in ("solved", "right"))
    seconds = statistics.median(run["seconds"] for run in runs)
    print(f"{solved} of {len(runs)} fit their examples, {right} also any unseen ones; median {seconds:.1f} s")


if __name__ == "__main__":
    main()
