"""Resident memory during a long `evosynth solve` that cannot succeed, with and without `--run-dir`, side by side.

    python benchmarks/long_run.py [--minutes 60] [SEARCH...]

Any further options go to `solve`. The table gives the largest sample in each sixth of the time.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from features import timing
from features.inputs import noise_file

PERIODS = 6
SAMPLE_SECONDS = 1


def peaks(processes, seconds):
    """Megabytes."""
    end, most = time.monotonic() + seconds, [0] * len(processes)
    while time.monotonic() < end:
        assert all(process.poll() is None for process in processes), "a search has ended"
        most = [max(peak, process.memory_info().rss / 2**20) for peak, process in zip(most, processes, strict=True)]
        time.sleep(SAMPLE_SECONDS)
    return most


def main(minutes, search):
    timing.evosynth("warmup", "register")
    command = [sys.executable, "-m", "evosynth", "solve", noise_file(200), "--seed", "1", "--threads", "1", *search]
    command += ["--time-limit", str(120 * minutes)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [psutil.Popen(command + more, **quiet) for more in ([], ["--run-dir", timing.new_folder()])]
    print("| Minutes | Processor seconds of each | MB | MB with `--run-dir` |\n|--:|--:|--:|--:|")
    try:
        for period in range(1, PERIODS + 1):
            plain, kept = peaks(processes, 60 * minutes / PERIODS)
            worked = min(sum(process.cpu_times()[:2]) for process in processes)
            print(f"| {minutes * period / PERIODS:.3g} | {worked:.0f} | {plain:.1f} | {kept:.1f} |", flush=True)
    finally:
        for process in processes:
            if process.poll() is None:
                process.kill()
                process.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=60)
    options, rest = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        timing.scratch = Path(folder)
        main(options.minutes, rest)
