"""Three parcels are priced by one rule. Evolution finds the rule once, as a subfunction, and calls it for each."""

import random

import evosynth


def postage(grams: int) -> int:
    return max(grams // 10 + 2, 5)


chance = random.Random(0)
orders = [tuple(chance.randint(1, 120) for _ in range(3)) for _ in range(100)]
EXAMPLES = [(order, tuple(map(postage, order))) for order in orders]
SETTINGS = {"arguments": ["first", "second", "third"], "subfunctions": 1}

if __name__ == "__main__":
    print(evosynth.synthesize(EXAMPLES, seed=1, **SETTINGS).source)
