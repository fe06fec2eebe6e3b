"""Times every feature on one thread, each beside a baseline from the same run. docs/speed.md explains the table.

    python benchmarks/speed.py [PATTERN...] [--out FILE] [--cpu] [--list]

A PATTERN, such as `read` or `engine*push`, keeps the lines whose name contains it. Finished lines are kept in the
output file until all that were asked for are done, so the same command resumes after an interruption.
"""

import argparse
import fnmatch
import itertools
import json
import logging
import os
import tempfile
import time
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

from features import files, programs, runs, search, start, timing

PARTS = start, files, search, programs, runs
FAR_OFF = 3


def shown(seconds):
    unit, scale = next((each for each in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * each[1] >= 1), ("ns", 1e9))
    return f"{float(f'{seconds * scale:.2g}' if seconds * scale < 1 else f'{seconds * scale:.3g}'):g} {unit}"


def row(line, seconds, baseline):
    ratio = f"{float(f'{seconds / baseline:.2g}'):g}"
    ratio = f"**{ratio}**" if seconds > FAR_OFF * baseline else ratio
    return f"| {line.name} | {shown(seconds)} | {line.baseline} | {shown(baseline)} | {ratio} |"


def measure(lines, out):
    out.parent.mkdir(parents=True, exist_ok=True)
    stored = json.loads(out.read_text()) if out.exists() else {}
    timing.evosynth("warmup")
    print("| Feature | Time | Baseline | Its time | Ratio |\n|---|--:|---|--:|--:|")
    for line in lines:
        key = f"{timing.clock.__name__}: {line.name}"
        if key not in stored:
            stored[key] = line.measure()
            out.with_suffix(".draft").write_text(json.dumps(stored))
            out.with_suffix(".draft").replace(out)
        print(row(line, *stored[key]), flush=True)
    times = [stored.pop(f"{timing.clock.__name__}: {line.name}") for line in lines]
    out.write_text(json.dumps(stored))
    return sum(seconds > FAR_OFF * baseline for seconds, baseline in times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=[""], metavar="PATTERN")
    parser.add_argument("--out", type=Path, default=Path("build/speed.json"))
    parser.add_argument("--cpu", action="store_true", help="count processor time, as on a busy machine")
    parser.add_argument("--list", action="store_true", help="only name the lines")
    options = parser.parse_args()
    every = itertools.chain.from_iterable(part.lines() for part in PARTS)
    lines = [line for line in every if any(fnmatch.fnmatch(line.name, f"*{each}*") for each in options.patterns)]
    if not lines:
        parser.error("no line matches; --list names them all")
    if options.list:
        print(*(line.name for line in lines), sep="\n")
        return
    if options.cpu:
        timing.clock = timing.processor_time
    logging.getLogger("evosynth").setLevel(logging.ERROR)
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        timing.scratch = Path(folder)
        far = measure(lines, options.out)
    print(f"\n{len(lines)} lines in {time.monotonic() - started:.0f} s; {far} are more than {FAR_OFF}x off.")


if __name__ == "__main__":
    main()
