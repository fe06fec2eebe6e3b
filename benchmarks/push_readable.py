"""How many simplified PushGP solutions to ten PSB problems get the readable Python form.

Evolving takes a few minutes. With `--keep FILE`, runs are stored there and are not repeated.
"""

import argparse
import itertools
import json
import statistics
from collections import Counter
from pathlib import Path
from typing import Any

from evosynth import benchmarks
from evosynth.api.program import Program
from evosynth.api.push_engine import PushCode, PushEngine
from evosynth.api.settings import resolve_settings
from evosynth.export.push_readable import checked_style
from evosynth.studies.trial import run_trial

PROBLEMS = (
    *("psb1/number-io", "psb1/smallest", "psb1/median", "psb1/mirror-image", "psb1/replace-space-with-newline"),
    *("psb1/string-lengths-backwards", "psb1/negative-to-zero", "psb1/vector-average", "psb1/last-index-of-zero"),
    "psb2/fuel-cost",
)


def evolved(name: str, seed: int, generations: int, keep: Path | None) -> dict[str, Any]:
    for run in map(json.loads, keep.read_text().splitlines() if keep and keep.exists() else []):
        if (run["problem"], run["seed"]) == (name, seed):
            return run
    settings = resolve_settings({"preset": "psb2", "generations": generations, "threads": 1})
    trial = run_trial(benchmarks.load(name), settings, seed)
    run = {"problem": name, "seed": seed, "solved": trial.solved, "program": trial.result.program.to_json()}
    if keep:
        with keep.open("a") as file:
            print(json.dumps(run), file=file)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[103, 104])
    parser.add_argument("--generations", type=int, default=100)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--show", action="store_true", help="print each readable form")
    options = parser.parse_args()
    solved: Counter[str] = Counter()
    readable: Counter[str] = Counter()
    lines, differences, cases = [], 0, 0
    for name, seed in itertools.product(PROBLEMS, options.seeds):
        run = evolved(name, seed, options.generations, options.keep)
        if not run["solved"]:
            continue
        solved[name] += 1
        problem = benchmarks.load(name)
        train, test = problem.cases(seed)
        code = PushEngine.load(run["program"]["program"], problem.signature)
        style = checked_style(code.program, code.wiring, train)
        if style:
            forms = [Program("push", train.signature, PushCode(code.program, code.wiring, s)) for s in (style, None)]
            failed = [{each.place for each in form.check(test, accepts=problem.accepts).failures} for form in forms]
            differences, cases = differences + len(failed[0] ^ failed[1]), cases + len(test)
            readable[name] += 1
            lines.append(len(forms[0].source.splitlines()))
            if options.show:
                print(f"# {name}, seed {seed}\n{forms[0].source}")
    for name in PROBLEMS:
        print(f"{name:<32} {readable[name]} readable of {solved[name]} solved")
    print(f"Readable: {readable.total()} of {solved.total()}.")
    if lines:
        print(f"Lines: median {statistics.median(lines):g}, most {max(lines)}.")
        print(f"Unseen cases that only one of the two forms passes: {differences} of {cases:,}.")


if __name__ == "__main__":
    main()
