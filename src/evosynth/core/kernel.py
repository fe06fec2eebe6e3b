"""The two decorators that compile Python with Numba, and the cache that keeps the result."""

import contextlib
import functools
import hashlib
import logging
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event, types

from evosynth.core.interrupts import hold_interrupts_in_compiler

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("evosynth")

# A callee inherits each of these from whichever caller compiles it first, so all are always stated.
_OPTIONS = {"_nrt": False, "fastmath": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (evosynth[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_STALE_SECONDS = 30 * 24 * 3600


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, releases the GIL and cannot allocate."""
    directory = _cache_directory(function.__module__)
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(directory or previous)
    try:
        return numba.njit(nogil=True, cache=directory is not None, forceinline=False, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous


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


@functools.cache
def _cache_directory(module: str) -> Path | None:
    """Numba notices edits only to a kernel's own file, so the name digests everything that the file imports."""
    root = cache_root()
    if root is None:
        return None
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for name in sorted(_reachable(module, set())):
        digest.update(_source(name).encode())
    directory = root / f"{module}-{digest.hexdigest()[:16]}"
    if not directory.exists():
        for old in root.glob(f"{module}-*"):
            if time.time() - old.stat().st_mtime > _STALE_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
    return directory


@functools.cache
def cache_root() -> Path | None:
    root = Path(os.environ.get("EVOSYNTH_CACHE_DIR") or platformdirs.user_cache_dir("evosynth"))
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        log.warning("Cannot keep compiled code in %s (%s). Set EVOSYNTH_CACHE_DIR to a folder of yours.", root, error)
        return None
    return root


def _reachable(module: str, found: set[str]) -> set[str]:
    if module not in found and _source(module):
        found.add(module)
        for imported in _imports(module):
            _reachable(imported, found)
    return found


def _imports(module: str) -> Iterator[str]:
    for origin, names in _IMPORT.findall(_source(module)):
        if _source(origin):
            yield origin
        else:
            yield from (f"{origin}.{name}" for name in re.findall(r"\w+", names))


@functools.cache
def _source(module: str) -> str:
    path = _SOURCE_ROOT / f"{module.replace('.', '/')}.py"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("evosynth."):
            self.given = True
            log.warning("Compiling for this processor. It takes under a minute and happens only once.")

    def on_end(self, ended: Any) -> None:
        pass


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
