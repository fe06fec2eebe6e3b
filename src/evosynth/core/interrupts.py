"""Ctrl-C while Numba compiles or loads code.

Raised inside one of LLVM's callbacks, the interrupt would be printed and lost, and the code left half made. So it is
held until the end of the compiler's current pass.
"""

import functools
import signal
import threading
from typing import Any

from numba.core import event


class _HeldInterrupts(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._depth = 0
        self._handler: Any = None
        self._held: list[tuple[int, Any]] = []

    def on_start(self, started: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            if not self._depth:
                self._handler = signal.getsignal(signal.SIGINT)
                if callable(self._handler):
                    signal.signal(signal.SIGINT, lambda *arrival: self._held.append(arrival))
            self._depth += 1

    def on_end(self, ended: Any) -> None:
        if threading.current_thread() is threading.main_thread() and self._depth:
            self._depth -= 1
            if not self._depth and callable(self._handler):
                signal.signal(signal.SIGINT, self._handler)
            if self._held:
                arrival, self._held = self._held[0], []
                self._handler(*arrival)


@functools.cache
def hold_interrupts_in_compiler() -> None:
    """Each pass takes the compiler's lock anew, inside the hold that the whole compilation has on it."""
    event.register("numba:compiler_lock", _HeldInterrupts())
