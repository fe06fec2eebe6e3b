"""The memory of a `cgps` run with a million programs of up to ten instructions. Linux only."""

import re
from pathlib import Path

import evosynth
from evosynth.api.solve import Status

POPULATION, GENERATIONS = 1_000_000, 30
TARGET_MEGABYTES, MOST_GROWTH = 200, 1.02


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def main() -> None:
    examples = [(x, x**4 + x**3 + x**2 + x + 7**x % 101) for x in range(10)]  # too irregular to be solved early
    settings = {"preset": "cgps", "max_length": 10, "seed": 1, "threads": 1}
    evosynth.synthesize(examples, **settings, vector="off", generations=2)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak of compiling
    base, peaks = megabytes("VmRSS"), {}

    def watch(status: Status) -> None:
        peaks.setdefault(status.generations, megabytes("VmHWM") - base)

    result = evosynth.synthesize(examples, **settings, population=POPULATION, generations=GENERATIONS, watch=watch)
    early, peak = peaks[5], peaks[GENERATIONS]
    print(f"base {base:.0f} MB; peak above it {early:.0f} MB by generation 5 and {peak:.0f} MB by {GENERATIONS}")
    print(f"{result.generations / result.seconds:.1f} generations/s")
    raise SystemExit("missed" if peak >= TARGET_MEGABYTES or peak > MOST_GROWTH * early else 0)


if __name__ == "__main__":
    main()
