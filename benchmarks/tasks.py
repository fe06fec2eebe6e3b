"""Few-example tasks written by other people: list functions, and string tasks from the SyGuS competition.

    python benchmarks/tasks.py list-functions|sygus-strings --out results.jsonl [--seed 1] [--set KEY=VALUE]...

A run has 10 s unless `time_limit` is set. With --leave-one-out, each example in turn is predicted from the others.
Finished runs are kept in the output file, so the same command resumes.
"""

import argparse
import ast
import json
import os
import statistics
from collections import defaultdict
from pathlib import Path

import evosynth
from evosynth.api.settings import parse_assignment
from evosynth.problem.examples import Examples
from evosynth.problem.readers import from_python, from_python_test


def singles_out_an_example(source, examples):
    """Whether some branch, or some entry of a table, serves just one of the examples."""
    takers = defaultdict(set)

    def watched(node):
        return ast.Call(ast.Name("took", ast.Load()), [ast.Constant(id(node)), node], [])

    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.If | ast.IfExp):
            node.test = watched(ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), node.test)))
        elif isinstance(node, ast.Subscript) and isinstance(node.value, ast.Dict | ast.List):
            node.slice = watched(node.slice)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "get":
            node.args[0] = watched(node.args[0])
    for row, example in enumerate(examples.rows):
        module = {"took": lambda place, way, row=row: takers[place, repr(way)].add(row) or way}
        exec(compile(ast.fix_missing_locations(tree), "solution", "exec"), module)
        module["solution"](*example.inputs)
    return any(len(rows) == 1 for rows in takers.values())


def splits(task, leave_one_out):
    train = from_python(task["train"])
    if not leave_one_out:
        yield train, from_python_test(task["test"], train.signature) if "test" in task else train
        return
    for left in range(len(train)):
        others = [row for index, row in enumerate(train.rows) if index != left]
        yield Examples(train.signature, others), Examples(train.signature, [train.rows[left]])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["list-functions", "sygus-strings"])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--leave-one-out", action="store_true")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    settings = {"time_limit": 10} | {k: v for text in arguments.set for k, v in parse_assignment(text).items()}
    lines = Path(os.environ["EVOSYNTH_REFERENCE_DATA"], "tasks", f"{arguments.suite}.jsonl").read_text().splitlines()
    planned = [
        (task["name"], *split) for task in map(json.loads, lines) for split in splits(task, arguments.leave_one_out)
    ]
    arguments.out.touch()
    runs = [json.loads(line) for line in arguments.out.read_text().splitlines()]
    for name, train, test in planned[len(runs) :]:
        result = evosynth.synthesize(train, seed=arguments.seed, rivals=0, **settings)
        verdicts = {
            "solved": result.solved,
            "general": result.solved and not singles_out_an_example(result.source, train),
            "right": result.solved and not result.program.check(test).failures,
        }
        runs.append({"problem": name, **verdicts, "seconds": result.seconds, "source": result.source})
        with arguments.out.open("a") as file:
            print(json.dumps(runs[-1]), file=file)
    solved, general, right = (sum(run[key] for run in runs) for key in ("solved", "general", "right"))
    print(f"{solved} of {len(runs)} runs fit their examples, {general} with no branch or entry for a single one.")
    seconds = statistics.median(run["seconds"] for run in runs)
    print(f"{right} are also right on any unseen ones. The median is {seconds:.1f} s.")


if __name__ == "__main__":
    main()
