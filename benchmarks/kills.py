"""Kills `evosynth solve --run-dir` at random moments, and compares how each run ends with an unbroken one.

python benchmarks/kills.py [KILLS]
"""

import contextlib
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NOISE = [{"n": n, "output": (n * 7919 + 13) ** 5 % 1009} for n in range(60)]
FEES = [{"price": price, "items": items, "output": price + 5 * items} for price, items in [(12, 1), (30, 4), (45, 2)]]
ORACLE = """\
import time

def fee(price, items):
    time.sleep(0.0005)
    return price + 5 * items * (price < 71)
"""
SCENARIOS = {
    "register, restarts": "noise.json --generations 900 --set simplify=false",
    "register, informed cases, novelty": "noise.json --generations 900 --set population=300 --set restarts=false "
    "--set cases=informed --set selection=novelty_lexicase",
    "Push, restarts": "noise.json --engine push --executions 2000000 --set population=200",
    "Push, counterexample schedule": "noise.json --preset icdgp --generations 1000 --set population=100",
    "cgps": "noise.json --preset cgps --generations 25000",
    "oracle": "fees.json --oracle rules:fee --generations 2000 --set fresh_inputs=1500",
}
COMPARED = ("solved", "source", "generations", "executions", "train", "added")


def ending(options: str, folder: Path, seconds: float | None = None) -> dict | None:
    """None if it was killed first."""
    command = [sys.executable, "-m", "evosynth", "solve", *options.split(), "--seed=1", "--json"]
    command.append(f"--threads={random.choice((1, 2))}")
    with contextlib.suppress(subprocess.TimeoutExpired):  # which sends SIGKILL
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=seconds, check=False)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        return {name: json.loads(done.stdout)[name] for name in COMPARED}
    return None


def trial(options: str, folder: Path, kills: int) -> tuple[int, int, int]:
    """How many killed runs there were, how many of them ended as they should, and how many kills met a checkpoint."""
    started = time.monotonic()
    unbroken = ending(options, folder)
    seconds, same, resumed = time.monotonic() - started, [], 0
    for number in itertools.count():
        before, command, ended = kills, f"{options} --run-dir run{number}", None
        while not ended:
            ended = ending(command, folder, random.uniform(0.15, 0.9) * seconds if kills else None)
            kills -= not ended
            resumed += not ended and (folder / f"run{number}" / "checkpoint.json.gz").exists()
        same += [ended == unbroken] * (kills < before)
        if not kills:
            break
    return len(same), sum(same), resumed


def main() -> int:
    kills, failures = int(sys.argv[1]) if sys.argv[1:] else 50, 0
    for place, (name, options) in enumerate(SCENARIOS.items()):
        share = len(range(place, kills, len(SCENARIOS)))
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            (folder / "noise.json").write_text(json.dumps(NOISE))
            (folder / "fees.json").write_text(json.dumps(FEES))
            (folder / "rules.py").write_text(ORACLE)
            ending(f"{options} --generations 1", folder)  # compiles
            runs, same, resumed = trial(options, folder, share)
        failures += runs - same
        print(f"{name}: {share} kills, {resumed} after a checkpoint; {same} of {runs} runs ended the same", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
