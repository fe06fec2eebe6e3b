"""Owns the memory of one machine, and enlarges it when a run is given up for lack of room."""

import functools
import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evosynth.core.callbacks import raise_pending
from evosynth.core.errors import InputError
from evosynth.push.encoding import Heap
from evosynth.push.instructions.table import BUILT_IN, FIRST_OWN, MOST_OWN
from evosynth.push.native.memory import (
    BASE,
    CAPACITY,
    EMPTY_VECTOR,
    FIELDS,
    FULL,
    MAX_POINTS,
    NAMES,
    OWN_STEPS,
    PRINTED,
    REGIONS,
    SLACK,
    TEXT,
)
from evosynth.push.native.printing import FIXED_NAMES

FIRST_WORDS = 2**17
MOST_WORDS = 2**27
"""Of one region: 1 GiB. A step adds at most 5000 words, or `max_points`, so the published limits stay below it."""

_STAGGER = 33  # words, so that the regions' first lines fall in different sets of the cache
_NAME_HEAP = Heap()
_OWN_STEPS = np.zeros(FIRST_OWN + MOST_OWN, np.int64)


@dataclass(frozen=True, slots=True)
class Limits:
    step_limit: int = 2000
    max_points: int = 2000

    def __post_init__(self) -> None:
        for name in ("step_limit", "max_points"):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= value < 2**62:
                raise InputError(f"{name} must be a whole number from 0 to 2**62, not {value!r}")
            object.__setattr__(self, name, operator.index(value))


@functools.cache
def _names() -> NDArray[np.int64]:
    names = (*FIXED_NAMES, *[""] * EMPTY_VECTOR, "[]", *(each.name for each in BUILT_IN), *[""] * MOST_OWN)
    return np.array([_NAME_HEAP.value("string", name) for name in names], np.int64)


def connect(opcode: int, name: str, step: int) -> None:
    """Give a free opcode its name, and the address of what it does, in every machine."""
    _names()[len(FIXED_NAMES) + opcode], _OWN_STEPS[opcode] = _NAME_HEAP.value("string", name), step


class Memory:
    def __init__(self) -> None:
        self.state = np.zeros(FIELDS, np.int64)
        self.regions: dict[int, NDArray[np.int64]] = {}
        self._names = _names()
        self.state[NAMES], self.state[OWN_STEPS] = self._names.ctypes.data, _OWN_STEPS.ctypes.data
        for region in range(REGIONS):
            self.reserve(region, FIRST_WORDS)

    def reserve(self, region: int, words: int) -> None:
        """What the region held is lost. Pages cost nothing until they are written."""
        self.regions[region] = np.empty(_STAGGER * (region + 1) + words + SLACK, np.int64)[_STAGGER * (region + 1) :]
        self.state[BASE + region] = self.regions[region].ctypes.data
        self.state[CAPACITY + region] = words * 8 if region in (TEXT, PRINTED) else words

    def enlarge(self) -> bool:
        """Whether the last run was given up. If so, there is now more room to repeat it."""
        raise_pending()
        full = int(self.state[FULL])
        for region in range(REGIONS):
            if full >> region & 1:
                words = len(self.regions[region]) - SLACK
                if words >= MOST_WORDS:
                    raise InputError(
                        f"the program needs over {MOST_WORDS // 2**17} MiB for one stack or kind of value; "
                        f"lower step_limit, or max_points (now {self.state[MAX_POINTS]})"
                    )
                self.reserve(region, min(4 * words, MOST_WORDS))
        return full != 0
