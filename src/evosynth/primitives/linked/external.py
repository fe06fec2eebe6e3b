"""A linked function as an operation, with an entry point that evolved code calls like that of any other."""

import builtins
import keyword
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.intrinsics import as_word, data
from evosynth.core.kernel import inlined
from evosynth.core.types import Type
from evosynth.primitives.catalogue import address_lister
from evosynth.primitives.heap import Heap, finite, limit
from evosynth.primitives.linked.prototypes import Prototype
from evosynth.primitives.operation import MAX_ARGUMENTS, Int, Operation, call_of, operation

Converter = Callable[[Heap, int], tuple[Any, ...]]
"""Compiled. From a word to the arguments that stand for it."""

_WEIGHT = 12.0
_TAKEN = re.compile(r"[abc]|helper_\d+|ctypes|itertools|math")


@dataclass(frozen=True, slots=True)
class CFunction:
    prototype: Prototype
    library: str


@dataclass(frozen=True, slots=True)
class PythonFunction:
    definition: str
    """Source that defines it, with all that it refers to."""
    callback: object = None
    """Where it runs in the interpreter, what calls it."""


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class External(Operation):
    symbol: str
    origin: CFunction | PythonFunction = field(repr=False)
    address: int = field(repr=False)

    @property
    def declaration(self) -> str:
        arguments = ", ".join(kind.hint for kind in self.operand_types(Type.INT))
        return f"{self.symbol}({arguments}) -> {self.result_type(Type.INT).hint}"


def declared(declaration: str, functions: Sequence[External]) -> External:
    """The function that a saved program names."""
    for function in functions:
        if function.declaration == declaration:
            return function
    raise InputError(f"it calls the linked function {declaration!r}; give its file with --link, or link= in Python")


def python_name(symbol: str) -> str:
    """What exported Python calls it."""
    return (
        f"{symbol}_" if keyword.iskeyword(symbol) or hasattr(builtins, symbol) or _TAKEN.fullmatch(symbol) else symbol
    )


def external(
    symbol: str,
    origin: CFunction | PythonFunction,
    function: Any,
    arguments: Sequence[tuple[Type, Converter]],
    result: Type,
    is_unsigned: bool = False,
) -> External:
    """`function` is anything that compiled code can call."""
    if not 1 <= len(arguments) <= MAX_ARGUMENTS:
        raise InputError(f"cannot link {symbol}: it must take 1 to {MAX_ARGUMENTS} values, not {len(arguments)}")
    first, second, third = (*(convert for _, convert in arguments), _nothing, _nothing)[:3]
    finish = _float_word if result is Type.FLOAT else _unsigned_word if is_unsigned else _integer_word

    @operation("")
    def entry(heap: Heap, a: Int, b: Int, c: Int) -> Int:
        return finish(function(*(first(heap, a) + second(heap, b) + third(heap, c))))

    return entered_at(entry, symbol, origin, [kind for kind, _ in arguments], result)


def entered_at(
    entry: Operation, symbol: str, origin: CFunction | PythonFunction, arguments: Sequence[Type], result: Type
) -> External:
    store_address = address_lister([entry])
    list_address, table = numba.njit(lambda table: store_address(data(table))), np.empty(1, np.int64)
    list_address(table)
    parameters, spelling = call_of(python_name(symbol), arguments)
    raises = isinstance(origin, PythonFunction)
    described = (parameters, result, spelling, None, (Type.INT,), _WEIGHT, raises)
    # The operation holds `list_address`, whose module owns the code.
    return External(f"linked_{symbol}", list_address, *described, symbol=symbol, origin=origin, address=int(table[0]))


@inlined
def _nothing(heap: Heap, word: int) -> tuple[()]:
    return ()


@inlined
def _float_word(number: float) -> int:
    return as_word(finite(np.float64(number)))


@inlined
def _integer_word(number: int) -> Any:
    return np.int64(number)


@inlined
def _unsigned_word(number: int) -> Any:
    limit(np.int64(number) >= 0)
    return np.int64(number)
