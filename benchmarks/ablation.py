"""What each part of the default search is worth: runs that are right on unseen cases, with that part taken out.

    python benchmarks/ablation.py --out results.jsonl [PART...] [--only PATTERN...] [--seconds 1.5] [--seed 1]

It runs the 54 PSB problems and the 40 everyday tasks. Finished runs are kept in the output file, so it resumes.
"""

import argparse
import contextlib
import json
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from everyday import measure
from everyday_tasks import TASKS

from evosynth import benchmarks
from evosynth.api.settings import resolve_settings
from evosynth.derivation import seeding, solver, strategies
from evosynth.studies.trial import run_trial


def without_strategies(*modules):
    kept = [row for row in strategies.STRATEGIES if row[0].__module__.rpartition(".")[2] not in modules]
    return [patch.object(strategies, "STRATEGIES", kept)], {}


PARTS = {
    "nothing": ([], {}),
    "derivation": ([], {"derive": False}),
    "landmarks": ([patch.object(module, "with_landmarks", lambda scope: scope) for module in (seeding, solver)], {}),
    "numbers": without_strategies("arithmetic", "bit_fields"),
    "text": without_strategies("concatenation", "spellings", "stretches"),
    "loops": without_strategies("loops", "summaries"),
    "conditionals": without_strategies("conditionals"),
    "evolved": without_strategies("evolved"),
    "favourite": ([patch.object(seeding.DerivingMachine, "favourite", lambda *_: None)], {}),
    "simplification": ([], {"simplify": False}),
}


def is_right(subject, seed, settings):
    if subject in TASKS:
        return measure(subject, seed, False, False, {"rivals": 0, **settings})["right"]
    return run_trial(subject, resolve_settings(settings), seed).generalised


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--only", nargs="+", default=[""], metavar="PATTERN")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=1.5)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    subjects = [*benchmarks.select(["psb1", "psb2"]), *TASKS]
    subjects = [each for each in subjects if any(pattern in each.name for pattern in arguments.only)]
    arguments.out.touch()
    kept = {tuple(key): right for *key, right in map(json.loads, arguments.out.read_text().splitlines())}
    for part in arguments.parts:
        (patches, settings), counts = PARTS[part], Counter()
        with contextlib.ExitStack() as stack:
            for each in patches:
                stack.enter_context(each)
            for subject in subjects:
                if (key := (part, subject.name, arguments.seed, arguments.seconds)) not in kept:
                    kept[key] = is_right(subject, arguments.seed, {"time_limit": arguments.seconds, **settings})
                    with arguments.out.open("a") as file:
                        print(json.dumps([*key, kept[key]]), file=file)
                counts["everyday" if subject in TASKS else "PSB"] += kept[key]
        print(f"without {part}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
