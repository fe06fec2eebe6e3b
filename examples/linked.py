"""The sum of the primes in a list. No operation tests for primes, so a C function that does is linked."""

import random
from pathlib import Path

import evosynth

PRIMES = {n for n in range(2, 500) if all(n % divisor for divisor in range(2, n))}

chance = random.Random(0)
lists = [[chance.randrange(500) for _ in range(chance.randrange(12))] for _ in range(100)]
EXAMPLES = [(numbers, sum(n for n in numbers if n in PRIMES)) for numbers in lists]
SETTINGS = {"arguments": ["numbers"], "link": Path(__file__).with_name("primes.c")}

if __name__ == "__main__":
    print(evosynth.synthesize(EXAMPLES, seed=1, **SETTINGS).source)
