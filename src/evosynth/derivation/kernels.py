"""The compiled parts: applying an operation to columns of values, enumerating terms, and comparing them with a goal."""

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, advance, as_float, count_ones, data, wrapping_add, wrapping_multiply
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.keys import scramble
from evosynth.core.population import Indices
from evosynth.core.types import Type
from evosynth.core.words import items, length
from evosynth.primitives.heap import FUEL, TOP
from evosynth.primitives.operation import Role
from evosynth.primitives.runs import find, same
from evosynth.register.interpreter import perform
from evosynth.register.layout import Record

HEADER = 4
"""The words of an arena that lie below its heap."""
MOST_COST = 40
NO_OPERAND = len(Type)
"""The type of an unused operand. Entry 0 is its one value."""
COMPUTED = Role.SUBJECT.value
"""Entries lie in runs by role, type and cost. A subject is never constant, so its runs hold what is computed."""

ENTRY = np.dtype(
    [("type", np.int8), ("cost", np.int8), ("opcode", np.int16), ("operands", np.int32, 3), ("valid", np.int64)],
    align=True,
)
RULE = np.dtype(
    [
        (name, np.int64, shape)
        for name, shape in (("opcode", ()), ("cost", ()), ("target", ()), ("types", 3), ("roles", 3))
    ]
)
GROWTH = np.dtype(
    [
        ("count", np.int64),
        ("tried", np.int64),
        ("work", np.int64),  # what is left of it; each operation takes its fuel, and a little more
        ("fuel", np.int64),
        ("longest", np.int64),
        ("heap_end", np.int64),
        ("stride", np.int64),  # only one candidate in this many is tried; at zero they are just counted
        ("skip", np.int64),
        ("runs", np.int64, (len(Role), NO_OPERAND + 1, MOST_COST + 1, 2)),
    ]
)
CALL_WORK = 12

_COMPUTED_SURCHARGE = np.array([0, 0, 1, 2])
"""By role: where constants are usual, anything else costs more."""
_MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64
_FLOAT_NOISE = 14


def load(dispatch: NDArray[np.void]) -> None:
    """Compile or load each kernel, by giving it nothing to do."""
    row, table, flags = np.zeros(HEADER, np.int64), np.zeros((3, 0), np.int64), np.zeros(0, np.bool_)
    growths = np.zeros(1, GROWTH)
    apply_to_rows(dispatch, 0, table, flags, 0, row)
    grow(growths, np.zeros(0, RULE), 0, dispatch, np.zeros(0, ENTRY), table, row, row)
    note_given(growths, 0, 0, row, row)
    agreement(0, table, row[:0], row, np.zeros(0), row)
    pieces(0, table, row[:0], row, row, row, flags)


@kernel
def apply_to_rows(
    dispatch: NDArray[np.void], opcode: int, columns: Indices, valid: NDArray[np.bool_], fuel: int, arena: Indices
) -> None:
    """The results replace the first of the three columns."""
    heap = advance(data(arena), HEADER)
    for row in range(len(valid)):
        value = 0
        if valid[row]:
            heap[FUEL] = fuel
            value, fault = perform(dispatch[opcode], heap, columns[0, row], columns[1, row], columns[2, row])
            valid[row] = fault == 0
        columns[0, row] = value if valid[row] else 0


@inlined
def _mixed(digest: int, word: int) -> int:
    return wrapping_add(wrapping_multiply(digest ^ (digest >> 29), _MULTIPLIER), word)


@inner
def _digest(kind: int, word: int) -> int:
    if kind < Type.STR:
        return word >> _FLOAT_NOISE if kind == Type.FLOAT else word
    digest = length(word)
    for index in range(length(word)):
        item = items(word)[index]
        if kind == Type.STRS:
            for place in range(length(item)):
                digest = _mixed(digest, items(item)[place])
            item = length(item)
        digest = _mixed(digest, item)
    return digest


@inlined
def _is_new(seen: Pointer, mask: int, digest: int) -> bool:
    digest = scramble(digest) | 1
    place = (digest >> 1) & mask
    while seen[place] and seen[place] != digest:
        place = (place + 1) & mask
    is_new, seen[place] = seen[place] == 0, digest
    return is_new


@inner
def _admit(growth: Record, kind: int, valid: int, values: Pointer, rows: int, seen: Pointer, mask: int) -> bool:
    """Whether the values differ from row to row, and from those of every earlier entry."""
    digest, first, varies = _mixed(kind, valid), 0, False
    for row in range(rows):
        if valid >> row & 1:
            own = _digest(kind, values[row])
            growth.work -= length(values[row]) if kind >= Type.STR else 0
            first = first if valid & ~(-1 << row) else own
            digest, varies = _mixed(digest, own), varies or own != first
    return varies and _is_new(seen, mask, digest)


@inlined
def _run_of(growth: Record, role: int, kind: int, cost: int) -> tuple[int, int, int, int]:
    """The first and the number of the constants at this cost, and of the computed entries."""
    first = count = 0
    if role != COMPUTED:
        first, count = growth.runs[role, kind, cost, 0], growth.runs[role, kind, cost, 1]
    cost -= _COMPUTED_SURCHARGE[role]
    if cost < 0:
        return first, count, 0, 0
    return first, count, growth.runs[COMPUTED, kind, cost, 0], growth.runs[COMPUTED, kind, cost, 1]


@inlined
def _member(run: tuple[int, int, int, int], index: int) -> int:
    return run[0] + index if index < run[1] else run[2] + index - run[1]


@inner
def _evaluate(
    growth: Record,
    step: Record,
    kind: int,
    valid: int,
    a: Pointer,
    b: Pointer,
    c: Pointer,
    out: Pointer,
    rows: int,
    heap: Pointer,
) -> int:
    """The rows that have a value, or none if that is under half of them."""
    for row in range(rows):
        out[row] = 0
        if 2 * count_ones(valid) < rows or heap[TOP] + 8 * growth.fuel >= growth.heap_end:
            return 0
        if valid >> row & 1:
            heap[FUEL] = growth.fuel
            value, fault = perform(step, heap, a[row], b[row], c[row])
            growth.work -= CALL_WORK + (growth.fuel - heap[FUEL] if fault == 0 else 0)
            growth.tried += 1
            if fault == 0 and kind >= Type.STR and length(value) > growth.longest:
                return 0
            out[row], valid = 0 if fault else value, valid ^ ((fault != 0) << row)
    return valid if 2 * count_ones(valid) >= rows else 0


@kernel
def grow(
    growths: NDArray[np.void],
    rules: NDArray[np.void],
    cost: int,
    dispatch: NDArray[np.void],
    entries: NDArray[np.void],
    words: Indices,
    seen: Indices,
    arena: Indices,
) -> int:
    """Add the new terms of one cost that these rules make, which all give one type. Gives the number of candidates."""
    growth, heap, rows, candidates = growths[0], advance(data(arena), HEADER), words.shape[1], 0
    for number in range(len(rules)):
        rule = rules[number]
        left = cost - rule["cost"]
        for first_cost in range(1, left + 1):
            a = _run_of(growth, rule["roles"][0], rule["types"][0], first_cost)
            for second_cost in range(left - first_cost + 1 if a[1] + a[3] else 0):
                b = _run_of(growth, rule["roles"][1], rule["types"][1], second_cost)
                c = _run_of(growth, rule["roles"][2], rule["types"][2], left - first_cost - second_cost)
                across, deep = a[1] + a[3], b[1] + b[3]
                total = across * deep * (c[1] + c[3])
                candidates += total
                if growth["stride"] == 0:
                    continue
                while growth["skip"] < total and growth["work"] > 0 and growth["count"] < len(entries):
                    index = growth["skip"]
                    growth["skip"] += growth["stride"]
                    i, j, k = index % across, index // across % deep, index // (across * deep)
                    if i < a[1] and (j < b[1] or b[2] == 0) and (k < c[1] or c[2] == 0):
                        continue  # only constants
                    x, y, z, top = _member(a, i), _member(b, j), _member(c, k), heap[TOP]
                    table, kind = data(words), rule["target"]
                    out = advance(table, growth["count"] * rows)
                    valid = _evaluate(
                        growth,
                        dispatch[rule["opcode"]],
                        kind,
                        entries[x]["valid"] & entries[y]["valid"] & entries[z]["valid"],
                        advance(table, x * rows),
                        advance(table, y * rows),
                        advance(table, z * rows),
                        out,
                        rows,
                        heap,
                    )
                    if valid and _admit(growth, kind, valid, out, rows, data(seen), len(seen) - 1):
                        entry = entries[growth["count"]]
                        entry["type"], entry["cost"], entry["opcode"], entry["valid"] = (
                            kind,
                            cost,
                            rule["opcode"],
                            valid,
                        )
                        entry["operands"][0], entry["operands"][1], entry["operands"][2] = x, y, z
                        growth["count"] += 1
                    else:
                        heap[TOP] = top
                growth["skip"] = max(0, growth["skip"] - total)
    return candidates


@kernel
def note_given(growths: NDArray[np.void], kind: int, valid: int, values: Indices, seen: Indices) -> None:
    _admit(growths[0], kind, valid, data(values), len(values), data(seen), len(seen) - 1)


@inlined
def _same_item(kind: int, a: int, b: int, slack: float) -> bool:
    if kind == Type.FLOAT:
        return abs(as_float(a) - as_float(b)) <= slack
    return length(a) == length(b) and same(items(a), items(b), length(a)) if kind == Type.STR else a == b


@inner
def _lies_at(kind: int, piece: int, whole: int, place: int, slack: float) -> bool:
    if place + length(piece) > length(whole):
        return False
    item = Type.FLOAT.value if kind == Type.FLOATS else Type.STR.value if kind == Type.STRS else Type.INT.value
    for index in range(length(piece)):
        if not _same_item(item, items(piece)[index], items(whole)[place + index], slack):
            return False
    return True


@kernel
def agreement(
    kind: int, words: Indices, chosen: Indices, wanted: Indices, slack: NDArray[np.float64], masks: Indices
) -> None:
    """For each chosen entry, the set of rows on which it has the wanted value."""
    for number in range(len(chosen)):
        values, mask = advance(data(words), chosen[number] * words.shape[1]), 0
        for row in range(len(wanted)):
            if kind < Type.STR:
                agrees = _same_item(kind, values[row], wanted[row], slack[row])
            else:
                agrees = length(values[row]) == length(wanted[row]) and _lies_at(
                    kind, values[row], wanted[row], 0, slack[row]
                )
            mask |= agrees << row
        masks[number] = mask


@kernel
def pieces(
    kind: int,
    words: Indices,
    chosen: Indices,
    wanted: Indices,
    rows: Indices,
    places: Indices,
    found: NDArray[np.bool_],
) -> None:
    """Which chosen entries lie in the wanted sequences at these places, on all these rows. A place of -1 is any."""
    for number in range(len(chosen)):
        values, index = advance(data(words), chosen[number] * words.shape[1]), 0
        while index < len(rows):
            piece, whole = values[rows[index]], wanted[rows[index]]
            if places[index] >= 0:
                if not _lies_at(kind, piece, whole, places[index], 0.0):
                    break
            elif kind != Type.STRS and find(items(whole), length(whole), items(piece), length(piece), 0) < 0:
                break
            index += 1
        found[number] = index == len(rows)
