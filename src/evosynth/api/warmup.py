"""Compiling ahead of need, and on several cores. Numba compiles on one, so each further core takes a process."""

import functools
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numba.core import event

from evosynth.api.rehearsals import REHEARSALS
from evosynth.core.errors import InputError, unknown_name
from evosynth.core.kernel_cache import cache_folder, cache_root
from evosynth.core.workers import available_cores

_PARTS = {
    "register": ("operations", "mutation", "register"),
    "push": ("push",),
    "cgps": ("operations", "cgps"),
    "methods": ("operations", "mutation", "methods"),
}


def warm_up(parts: Sequence[str] = (), threads: int | None = None) -> None:
    """Fill the cache with the kernels of the named engines, or of `methods`: by default, all."""
    for part in parts:
        if part not in _PARTS:
            raise unknown_name("part", part, _PARTS)
    wanted = {name for part in parts or _PARTS for name in _PARTS[part]}
    if cache_root() is None:
        raise InputError(f"cannot write to {cache_folder()}; set EVOSYNTH_CACHE_DIR to a folder of yours")
    with ThreadPoolExecutor(threads or available_cores()) as pool:
        for done in pool.map(_rehearse, [name for name in REHEARSALS if name in wanted]):
            if done.returncode:
                reason = done.stderr.strip().rpartition("\n")[2] or f"the compiler ended with status {done.returncode}"
                raise InputError(f"could not prepare {cache_folder()}: {reason}")


@functools.cache
def compile_on_two_cores(threads: int | None) -> None:
    """Operations and mutation take most of the register machine's time. Whoever compiles one has the other begun."""
    from evosynth.primitives.catalogue import addresses

    if threads != 1 and available_cores() > 1:
        with event.install_listener("numba:compile", _MutationBeside()):
            addresses()


class _MutationBeside(event.Listener):  # type: ignore[misc]
    is_begun = False

    def on_start(self, started: Any) -> None:
        if not self.is_begun and cache_root():
            self.is_begun = True
            # If it fails, this process compiles the kernel itself when it gets there.
            threading.Thread(target=_rehearse, args=["mutation"], daemon=True).start()

    def on_end(self, ended: Any) -> None:
        pass


def _rehearse(name: str) -> "subprocess.CompletedProcess[str]":
    command = [sys.executable, "-P", "-m", "evosynth.api.rehearsals", name]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
