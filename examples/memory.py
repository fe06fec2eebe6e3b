"""How many of the numbers end in each digit. Evolution tallies them in ten cells of indexed memory."""

import random

import evosynth

chance = random.Random(0)
lists = [[chance.randrange(1000) for _ in range(chance.randrange(12))] for _ in range(100)]
EXAMPLES = [(numbers, [sum(n % 10 == digit for n in numbers) for digit in range(10)]) for numbers in lists]
SETTINGS = {"arguments": ["numbers"], "memory": 10}

if __name__ == "__main__":
    print(evosynth.synthesize(EXAMPLES, seed=3, **SETTINGS).source)
