"""Plain values and items to the machine's words, and back."""

import ctypes
import math
import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.types import Value
from evosynth.push.instructions.definition import VECTOR_ELEMENTS
from evosynth.push.instructions.table import NAMES, OPCODES
from evosynth.push.native.memory import BLOCK, EMPTY_VECTOR, HEADER, LOW, LOW_BITS, STACKS
from evosynth.push.tree import Call, Item, Literal, literal, tokens

MAX_OPERAND = 10**12
LAST_CHAR = "\xff"
_PADDING = 4
_SCALAR_STACKS = {bool: "boolean", int: "integer", float: "float", str: "string"}


def as_literal(value: Value, stack: str | None = None) -> Literal:
    """A value that the machine can hold. With no stack named, its Python type decides."""
    if isinstance(value, Literal):
        return as_literal(value.value, None if value.stack == "vector" else value.stack)
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list) and stack in (None, *VECTOR_ELEMENTS):
        if any(isinstance(element, list) for element in value):
            raise InputError("a vector cannot hold vectors")
        if stack is None and value:
            stack = "vector_float" if float in map(type, value) else f"vector_{as_literal(value[0]).stack}"
        _check_length(value)
        return literal(stack or "", [as_literal(element, VECTOR_ELEMENTS[stack or ""]).value for element in value])
    found = _SCALAR_STACKS.get(type(value))
    if found == "integer" and not -(2**63) <= value < 2**63:
        raise InputError("an integer does not fit in 64 bits")
    if (found, stack) == ("integer", "float"):
        return Literal("float", float(value))
    if found == "float" and not math.isfinite(value):
        raise InputError(f"Push has only finite floats, not {value}")
    if found == "string":
        _check_text(value)
        found = "char" if stack == "char" and len(value) == 1 else found
    if found is None or stack not in (None, found):
        raise InputError(f"{value!r:.60} is not a Push {stack or 'value'}")
    return Literal(found, value)


def _check_length(sequence: Sequence[Value]) -> None:
    if len(sequence) > LOW:
        raise InputError(f"a Push string or vector holds at most {LOW} elements, not {len(sequence)}")


def _check_text(text: str) -> None:
    _check_length(text)
    if not text.isascii() and max(text) > LAST_CHAR:
        raise InputError(
            f"Push characters end at U+00FF, so it cannot hold {max(text)!r}; the register engine takes any text"
        )


def signed(word: int) -> int:
    return word - 2**64 if word >= 2**63 else word


def scalar_word(stack: str, value: Value) -> int:
    if stack == "float":
        return struct.unpack("q", struct.pack("d", value))[0]
    return ord(value) if stack == "char" else int(value)


def call_word(call: Call) -> int:
    return OPCODES[call.name] | (0 if call.operand is None else call.operand + 1) << LOW_BITS


class Heap:
    """Turns checked values and items into words, and owns the memory that they point to."""

    def __init__(self) -> None:
        self._chunks: list[NDArray[np.int64]] = []
        self._free = self._end = 0

    def _store(self, content: bytes, low_bits: int) -> int:
        size = -(-len(content) // 8) * 8
        if self._free + size > self._end:
            words = max(size // 8, 128 << min(len(self._chunks), 10))
            self._chunks.append(np.zeros(words + _PADDING, np.int64))
            self._free = self._chunks[-1].ctypes.data
            self._end = self._free + 8 * words
        ctypes.memmove(self._free, content, len(content))
        self._free += size
        return signed((self._free - size) << LOW_BITS | low_bits)

    def words(self, words: Sequence[int], low_bits: int) -> int:
        return self._store(struct.pack(f"{len(words)}q", *words), low_bits)

    def value(self, stack: str, value: Value) -> int:
        if stack == "string":
            return self._store(value.encode("latin-1"), len(value))
        if stack.startswith("vector"):
            return self.words([self.value(VECTOR_ELEMENTS[stack], element) for element in value], len(value))
        return scalar_word(stack, value)

    def item(self, item: Item) -> int:
        blocks: list[list[int]] = [[]]
        sizes = [[0, 0]]  # for each open block, its items' points and their deepest nesting
        for token in tokens(item):
            points, nesting = 1, 0
            if isinstance(token, Call):
                word = call_word(token)
            elif isinstance(token, Literal):
                word = self._literal(token)
            elif token == "(":
                blocks.append([])
                sizes.append([0, 0])
                continue
            else:
                items, (points, nesting) = blocks.pop(), (size + 1 for size in sizes.pop())
                word = self.words([len(items), points, nesting, *reversed(items)], BLOCK)
            blocks[-1].append(word)
            sizes[-1] = [sizes[-1][0] + points, max(sizes[-1][1], nesting)]
        return blocks[0][0]

    def _literal(self, atom: Literal) -> int:
        if atom.stack == "vector":
            return EMPTY_VECTOR
        return self.words([self.value(atom.stack, atom.value)], STACKS.index(atom.stack))


def _address(word: int) -> int:
    return word % 2**64 >> LOW_BITS


def _words_at(word: int, count: int) -> list[int]:
    return list((ctypes.c_int64 * count).from_address(_address(word))) if count else []


def decode_value(stack: str, word: int) -> Value:
    """The memory that the word points to must still be alive."""
    if stack == "string":
        return ctypes.string_at(_address(word), word & LOW).decode("latin-1")
    if stack in VECTOR_ELEMENTS:
        return [decode_value(VECTOR_ELEMENTS[stack], element) for element in _words_at(word, word & LOW)]
    if stack == "float":
        return struct.unpack("d", struct.pack("q", word))[0]
    return chr(word) if stack == "char" else bool(word) if stack == "boolean" else word


def decode_item(word: int) -> Item:
    done: dict[int, Item] = {}
    pending = [word]
    while pending:
        top = pending.pop()
        opcode = top & LOW
        if opcode == BLOCK:
            items = _words_at(top, HEADER + _words_at(top, 1)[0])[: HEADER - 1 : -1]
            if missing := {item for item in items if item not in done}:
                pending += [top, *missing]
            else:
                done[top] = tuple(done[item] for item in items)
        elif opcode < BLOCK:
            done[top] = Literal(STACKS[opcode], decode_value(STACKS[opcode], _words_at(top, 1)[0]))
        elif opcode == EMPTY_VECTOR:
            done[top] = Literal("vector", [])
        else:
            done[top] = Call(NAMES[opcode], _address(top) - 1 if _address(top) else None)
    return done[word]
