"""The Fibonacci numbers from sums, differences and comparisons. With no loops, only recursion can give them."""

import evosynth

EXAMPLES = list(enumerate([0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55]))
SETTINGS = {"arguments": ["n"], "recursion": True, "loops": False, "operations": ["add", "subtract", "less"]}

if __name__ == "__main__":
    print(evosynth.synthesize(EXAMPLES, name="fibonacci", seed=1, **SETTINGS).source)
