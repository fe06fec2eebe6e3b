"""The decorators that compile Python with Numba."""

import contextlib
import itertools
import logging
import os
import secrets
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
from numba.core import bytecode, event, types
from numba.core.compiler_lock import global_compiler_lock

from evosynth.core.interrupts import hold_interrupts_in_compiler
from evosynth.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("evosynth")

# A callee inherits each of these from whichever caller compiles it first, so all are always stated.
_OPTIONS = {"_nrt": False, "fastmath": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, releases the GIL and cannot allocate."""
    dispatcher = numba.njit(nogil=True, forceinline=False, **_OPTIONS)(function)
    dispatcher._cache = cache = KernelCache(dispatcher)
    dispatcher.compile = cache.compile_once
    return cast(Function, dispatcher)


def inner(function: Function, *, inline: bool = False) -> Function:
    """Compile a function that only kernels call. Calling it from Python crashes."""
    dispatcher = numba.njit(no_cpython_wrapper=True, forceinline=inline, **_OPTIONS)(function)
    template_for = dispatcher.get_call_template
    # Otherwise Numba compiles the function again for each constant that it is called with.
    dispatcher.get_call_template = lambda args, kwargs: template_for(tuple(map(types.unliteral, args)), kwargs)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """An `inner` function that LLVM must inline."""
    return inner(function, inline=True)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("evosynth."):
            self.given = True
            log.warning("Compiling for this processor. It takes under a minute and happens only once.")

    def on_end(self, ended: Any) -> None:
        pass


def _number_functions_afresh() -> None:
    """Numba's symbols end in a count. Kernels from different processes are loaded together, and must not share one."""
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


_number_functions_afresh()
if hasattr(os, "register_at_fork"):
    # A child that was forked while another thread compiled would wait for the compiler for ever.
    _lock = global_compiler_lock._lock
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
    os.register_at_fork(after_in_child=_number_functions_afresh)

_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
hold_interrupts_in_compiler()


@contextlib.contextmanager
def without_notice() -> Iterator[None]:
    """For the little that is compiled afresh in every process."""
    given, _NOTICE.given = _NOTICE.given, True
    try:
        yield
    finally:
        _NOTICE.given = given
