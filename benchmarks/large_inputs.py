"""Processor time and peak memory of `evosynth solve` on many examples and on long strings, and of refusals.

python benchmarks/large_inputs.py
"""

import os
import random
import string
import subprocess
import sys
import tempfile
from pathlib import Path


def numbers(count):
    chance = random.Random(1)
    pairs = ((chance.randrange(-(10**6), 10**6), chance.randrange(1, 1000)) for _ in range(count))
    return ["a,b,output", *(f"{a},{b},{a % b + a}" for a, b in pairs)]


def texts(length, count=20):
    chance = random.Random(1)
    words = ("x" + "".join(chance.choices(string.ascii_lowercase + "   ", k=length - 1)) for _ in range(count))
    return ["text,output", *(f"{word},{word.upper().replace(' ', '_')}" for word in words)]


FILES = {
    "100 examples": lambda: numbers(100),
    "10,000 examples": lambda: numbers(10_000),
    "100,000 examples": lambda: numbers(100_000),
    "1,000,000 examples": lambda: numbers(1_000_000),
    "20 strings of 1,000 characters": lambda: texts(1000),
    "20 strings of 10,000 characters": lambda: texts(10_000),
    "20 strings of 100,000 characters": lambda: texts(100_000),
    "1,000,001 examples": lambda: numbers(1_000_001),
    "20 strings of 100,001 characters": lambda: texts(100_001),
    "10,000 columns": lambda: [",".join(f"c{n}" for n in range(10_000)), *[",".join("1" * 10_000)] * 100],
}


def measure(path):
    command = [sys.executable, "-m", "evosynth", "solve", path, "--seed", "1", "--threads", "1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    outcome = {0: "Solved", 1: "Not solved", 2: "Refused"}.get(os.waitstatus_to_exitcode(status), "Crashed")
    return f"{outcome} | {usage.ru_utime + usage.ru_stime:.1f} s | {usage.ru_maxrss // 1024} MB"


def main(wanted):
    subprocess.run([sys.executable, "-m", "evosynth", "warmup", "register"], check=True, capture_output=True)
    print("| File | Outcome | Processor time | Peak memory |\n| --- | --- | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "examples.csv"
        for name in wanted or FILES:
            # A child starts from its parent's peak of memory, so another process holds the lines.
            if not os.fork():
                path.write_text("\n".join(FILES[name]()) + "\n")
                os._exit(0)
            os.wait()
            print(f"| {name} | {measure(path)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
