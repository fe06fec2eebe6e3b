"""Compiled kernels on disk: one file for each kernel, signature and processor, shared by every process and install."""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, serialize, sigutils
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock

from evosynth.core.files import write_atomically

log = logging.getLogger("evosynth")

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (evosynth[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_TOOLS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
_CHECKSUM_BYTES = 32
_STALE_SECONDS = 30 * 24 * 3600
_PATIENCE_SECONDS = 300
"""A process that holds a claim for longer is taken to be suspended."""


def cache_folder() -> Path:
    return Path(os.environ.get("EVOSYNTH_CACHE_DIR") or platformdirs.user_cache_dir("evosynth"))


@functools.cache
def cache_root() -> Path | None:
    """The folder, if it can be written to. One that cannot is still read."""
    root = cache_folder()
    try:
        # A folder that is named on purpose may be for other users to read, as in an image.
        root.mkdir(mode=0o755 if os.environ.get("EVOSYNTH_CACHE_DIR") else 0o700, parents=True, exist_ok=True)
    except OSError:
        return None
    return root if os.access(root, os.W_OK) else None


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Stands in for Numba's own, which sees edits only to a kernel's own file, and whose index has no lock."""

    has_failed = False
    """Whether this process has compiled something that it could not keep."""

    def __init__(self, dispatcher: Any) -> None:
        self._function, self._codegen = dispatcher.py_func, dispatcher.targetctx.codegen()
        self._folder = _module_folder(self._function.__module__)
        self._compile: Callable[[Any], Any] = dispatcher.compile

    def compile_once(self, signature: Any) -> Any:
        """Of many processes that need a kernel, one compiles it while the others wait."""
        with global_compiler_lock, contextlib.ExitStack() as claim:
            path = self._path(signature)
            with contextlib.suppress(OSError):  # saving will fail too, and say why
                if not path.exists():
                    self._make_folder()
                    claim.enter_context(_claimed(path.with_suffix(".lock")))
            return self._compile(signature)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike Numba's, it does not refresh the context: that imports all that the compiler needs, and SciPy."""
        try:
            content = self._path(signature).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, f"{self._function.__name__} holds an address of this process"
        payload = serialize.dumps(compiled._reduce())
        try:
            self._make_folder()
            write_atomically(self._path(signature), hashlib.sha256(payload).digest() + payload)
        except OSError as error:
            if not KernelCache.has_failed:
                advice = "Set EVOSYNTH_CACHE_DIR to a folder of yours."
                log.warning("Cannot keep compiled code in %s (%s). %s", self._folder.parent, error.strerror, advice)
            KernelCache.has_failed = True

    def _path(self, signature: Any) -> Path:
        arguments, _ = sigutils.normalize_signature(signature)
        key = repr((list(map(str, arguments)), self._codegen.magic_tuple()))
        return self._folder / f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.kernel"

    def _make_folder(self) -> None:
        if cache_root() and not self._folder.exists():
            for old in self._folder.parent.glob(f"{self._function.__module__}-*"):
                with contextlib.suppress(OSError):  # another process may be removing it too
                    if time.time() - old.stat().st_mtime > _STALE_SECONDS:
                        shutil.rmtree(old)
        self._folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def _claimed(path: Path) -> Iterator[None]:
    """The system releases the lock of a process that dies."""
    from filelock import FileLock, Timeout

    lock, deadline = FileLock(path), time.monotonic() + _PATIENCE_SECONDS
    try:
        while not lock.is_locked and time.monotonic() < deadline:
            # Leaving the compiler's lock lets a held Ctrl-C through.
            with global_compiler_lock, contextlib.suppress(Timeout):
                lock.acquire(timeout=0.1)
        yield
    finally:
        lock.release()


@functools.cache
def _module_folder(module: str) -> Path:
    """Named by a digest of the compilers' versions, and of every file that the module imports."""
    digest = hashlib.sha256(repr((_TOOLS, numba.config.BOUNDSCHECK, numba.config.OPT)).encode())
    for name in sorted(_reachable(module, set())):
        digest.update(_source(name).encode())
    return cache_folder().absolute() / f"{module}-{digest.hexdigest()[:16]}"


def _reachable(module: str, found: set[str]) -> set[str]:
    if module not in found and module != __name__ and _source(module):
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
