"""Keyed randomness: a stream is named by seed, purpose, generation and slot, never by thread."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np

from evosynth.core.intrinsics import Pointer, shift_down, wrapping_add, wrapping_multiply
from evosynth.core.kernel import inlined, inner

# SplitMix64 (Steele, Lea and Flood, 2014), as signed words.
_INCREMENT = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MULTIPLIER = 0x94D049BB133111EB - 2**64


@dataclass(frozen=True, slots=True)
class Key:
    word: int

    @staticmethod
    def from_seed(seed: int) -> "Key":
        return Key(0).child(seed)

    def child(self, *labels: str | int) -> "Key":
        digest = hashlib.blake2b("/".join(map(str, (self.word, *labels))).encode(), digest_size=8).digest()
        return Key(int.from_bytes(digest, "little", signed=True))

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(self.word % 2**64)


@inlined
def scramble(word: int) -> int:
    word = wrapping_multiply(word ^ shift_down(word, 30), _FIRST_MULTIPLIER)
    word = wrapping_multiply(word ^ shift_down(word, 27), _SECOND_MULTIPLIER)
    return word ^ shift_down(word, 31)


@inlined
def start_stream(stream: Pointer, key: int, slot: int) -> None:
    """Point a one-word state, such as `local(1, np.int64)`, at the stream of one population slot."""
    stream[0] = scramble(wrapping_add(key, wrapping_multiply(slot, _INCREMENT)))


@inlined
def random_word(stream: Pointer) -> int:
    stream[0] = wrapping_add(stream[0], _INCREMENT)
    return scramble(stream[0])


@inlined
def below(stream: Pointer, bound: int) -> int:
    """A uniform integer from 0 to `bound` - 1, for a bound under 2**31."""
    return (shift_down(random_word(stream), 32) * bound) >> 32


@inlined
def uniform(stream: Pointer) -> float:
    return shift_down(random_word(stream), 11) * 2.0**-53


@inner
def gaussian(stream: Pointer) -> float:
    return math.sqrt(-2.0 * math.log(1.0 - uniform(stream))) * math.cos(2.0 * math.pi * uniform(stream))
