"""Whole `cgps` runs on 10,000 cases, as machine code and in the interpreter, from the same seed."""

import random
import time

import evosynth
from evosynth.register.cgps.targets import runnable

CASES, GENERATIONS = 10_000, 40
SCALAR_RATIO, VECTOR_RATIO = 8, 60


def main() -> None:
    draw = random.Random(1)
    xs = range(-CASES // 2, CASES // 2)
    examples = [(x, x**3 // 100 + x**2 + x + draw.randint(-9, 9)) for x in xs]  # the noise keeps the runs going

    def run(**settings: str) -> tuple[float, str]:
        """From the end of the first generation to that of the last."""
        clock = []
        result = evosynth.synthesize(
            examples,
            preset="cgps",
            seed=1,
            threads=1,
            generations=GENERATIONS + 1,
            watch=lambda status: status.simplifying or clock.append((status.generations, time.process_time())),
            **settings,
        )
        first, last = (next(seconds for done, seconds in clock if done == n) for n in (1, GENERATIONS + 1))
        return last - first, result.source

    plain_seconds, plain_source = run(backend="interpreter")
    print(f"interpreter: {GENERATIONS / plain_seconds:.2f} generations/s")
    missed = []
    for place, target in enumerate(reversed(runnable())):
        seconds, source = run(backend="native", vector=target if place else "off")
        ratio, wanted = plain_seconds / seconds, VECTOR_RATIO if place else SCALAR_RATIO
        same = "the same result" if source == plain_source else "A DIFFERENT RESULT"
        print(f"{target}: {GENERATIONS / seconds:.1f} generations/s, {ratio:.1f}x, {same}")
        is_judged = place == 0 or target == runnable()[0]
        if source != plain_source or (is_judged and ratio < wanted):
            missed.append(target)
    raise SystemExit(f"missed with {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
