"""Ways to damage a valid file. Set EVOSYNTH_FUZZ to run that many times more cases, drawn afresh."""

import copy
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

_TIMES = int(os.environ.get("EVOSYNTH_FUZZ", "1"))
_JUNK = [
    *(None, True, False, -1, 0, 1, 2, 63, 64, 255, 256, 2**31, 2**63 - 1, -(2**63), 2**63, 10**400),
    *(0.5, -0.0, 1e308, float("nan"), float("inf")),
    *("", " ", "x", "\0", "\ud800", "é", "/", "*", "..", "9" * 5000, "x\nimport os", "(", "in99", "input_63"),
    *([], [[]], [0], [-1], ["x"], [None], [0.5, 1], {}, {"name": None}, {"constant": [1]}),
]
chances = st.randoms(use_true_random=True)


def fuzz(cases):
    quiet = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    return settings(max_examples=cases * _TIMES, derandomize=_TIMES == 1, **quiet)


def damaged(document, chance):
    """A copy with a few parts changed. Parts from elsewhere in it are the likeliest to pass for valid."""
    root = [copy.deepcopy(document)]
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        parent, key = _somewhere(root, chance)
        old, action = parent[key], chance.randrange(7)
        if action == 0 and parent is not root:
            del parent[key]
        elif action == 1 and isinstance(old, list):
            parent[key] = copy.deepcopy(old) * chance.choice([2, 40])
        elif action <= 2 and type(old) is int:
            parent[key] = old + chance.choice([-1, 1, 7, 100])
        elif action <= 2 and isinstance(old, str):
            parent[key] = garbled(old, chance)
        elif action <= 4:
            others = (_somewhere([document], chance) for _ in range(60))
            alike = (holder[place] for holder, place in others if place == key or type(key) is type(place) is int)
            parent[key] = copy.deepcopy(next((each for each in alike if type(each) is type(old)), old))
        else:
            parent[key] = copy.deepcopy(chance.choice(_JUNK))
    return root[0]


def garbled(text, chance):
    """Text or bytes with a stretch dropped, repeated or moved."""
    start, other = (chance.randint(0, len(text)) for _ in range(2))
    stop = start + chance.choice([0, 1, 1, 5, len(text)])
    return text[:start] + text[other : other + chance.choice([0, 1, 1, 8])] + text[stop:]


def _somewhere(root, chance):
    parent, key = root, 0
    while isinstance(child := parent[key], dict | list) and child and chance.random() < 0.93:
        keys = list(child) if isinstance(child, dict) else range(len(child))
        parent, (key,) = child, chance.choices(keys, [1 + 3 * isinstance(child[each], dict | list) for each in keys])
    return parent, key
