"""Kernels call code that is chosen at run time by its address: another kernel, or a Python function.

Either takes two words and gives a float, in Numba's own calling convention.
"""

import ctypes
import math
import threading
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from evosynth.core.intrinsics import WORD, instruction, intrinsic

_SIGNATURE = (types.int64, types.int64)
_PROTOTYPE = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.POINTER(ctypes.c_double), ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64
)


class _Pending(threading.local):
    error: BaseException | None = None


_pending = _Pending()


@intrinsic
def call_at(_: Any, location: Any, first: Any, second: Any) -> Any:
    """Gives NaN if the function raised an exception."""

    def build(builder: Any, location: Any, *words: Any) -> Any:
        result = cgutils.alloca_once_value(builder, ir.DoubleType()(math.nan))
        raised = cgutils.alloca_once(builder, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.IntType(32), [result.type, raised.type, WORD, WORD])
        builder.call(builder.inttoptr(location, kind.as_pointer()), [result, raised, *words])
        return builder.load(result)

    return instruction(types.float64(types.int64, *_SIGNATURE), build)


def compiled_address(dispatcher: Any) -> int:
    """Of a Numba function that returns a float. It is valid while the function lives."""
    dispatcher.compile(_SIGNATURE)
    compiled = dispatcher.overloads[_SIGNATURE]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


class Callback:
    """A Python function at an `address`, which is valid while this lives. What it raises waits for `raise_pending`."""

    def __init__(self, function: Callable[[int, int], float]) -> None:
        def guarded(result: Any, _: int, first: int, second: int) -> int:
            if _pending.error is None:
                try:
                    result[0] = function(first, second)
                except BaseException as error:
                    _pending.error = error
            return 0

        self._pointer = _PROTOTYPE(guarded)
        self.address = ctypes.cast(self._pointer, ctypes.c_void_p).value or 0


def raise_pending() -> None:
    """Call it on the same thread, after a kernel that may have called back."""
    error, _pending.error = _pending.error, None
    if error is not None:
        raise error
