"""Linked Python functions that run in the interpreter: those that give text or lists, or that Numba cannot compile."""

import ctypes
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evosynth.core.bulk import bulk
from evosynth.core.callbacks import Callback, call_at
from evosynth.core.intrinsics import address, local, move
from evosynth.core.kernel import inlined
from evosynth.core.types import Type, Value, is_value
from evosynth.core.words import MAX_LENGTH, Store, decode, handle, items, length
from evosynth.primitives.heap import Heap, allocate, require
from evosynth.primitives.operation import Int, Operation, operation
from evosynth.primitives.unicode import character_table

_REMEMBERED = 2**14
_LONGEST_REMEMBERED = 400
_UNKNOWN: Any = object()
_FAILED, _GIVEN = 0.0, 1.0


def interpreted_entry(function: Callable[..., Value], arguments: Sequence[Type], result: Type) -> tuple[Operation, Any]:
    """The entry point, and what must live as long as it does. A result of the wrong type fails the case."""
    latest = threading.local()
    known: dict[str, tuple[int, Store] | None] = {}

    def call(location: int, _: int) -> float:
        words = (ctypes.c_int64 * 3).from_address(location)
        values = list(map(decode, words, arguments))
        found = known.get(name := repr(values), _UNKNOWN)
        if found is _UNKNOWN:
            value = _outcome(function, values, result)
            found = None if value is None else _encoded(value, result)
            if len(known) > _REMEMBERED:
                known.clear()
            if len(name) + bulk([value]) <= _LONGEST_REMEMBERED:
                known[name] = found
        latest.found = found  # kept until the machine has copied it
        words[0] = found[0] if found else 0
        return _GIVEN if found else _FAILED

    callback = Callback(call)
    location, keep = callback.address, _texts if result is Type.STRS else _run if result >= Type.STR else _word

    @operation("")
    def entry(heap: Heap, a: Int, b: Int, c: Int) -> Int:
        words = local(3, np.int64)
        words[0], words[1], words[2] = a, b, c
        require(call_at(location, address(words), 0) == _GIVEN)
        return keep(heap, words[0])

    return entry, callback


def _outcome(function: Callable[..., Value], values: Sequence[Value], kind: Type) -> Value:
    """None if it gives nothing that a word can hold."""
    try:
        value = _as_declared(function(*values), kind)
    except Exception:
        return None
    return value if bulk([value]) <= MAX_LENGTH and is_value(value, kind) else None


def _encoded(value: Value, kind: Type) -> tuple[int, Store]:
    if kind in (Type.STR, Type.STRS):
        character_table(set("".join(value)))
    store = Store()
    return int(store.encode([value], kind)[0]), store


def _as_declared(value: Value, kind: Type) -> Value:
    if kind is Type.FLOATS and isinstance(value, list):
        return [_as_declared(item, Type.FLOAT) for item in value]
    return float(value) if kind is Type.FLOAT and type(value) is int else value


@inlined
def _word(heap: Heap, word: int) -> int:
    return word


@inlined
def _run(heap: Heap, sequence: int) -> int:
    room = allocate(heap, length(sequence))
    move(room, items(sequence), length(sequence))
    return handle(room, length(sequence))


@inlined
def _texts(heap: Heap, sequence: int) -> int:
    copy = _run(heap, sequence)
    for index in range(length(copy)):
        items(copy)[index] = _run(heap, items(copy)[index])
    return copy
