"""Starts the command, and sees to what can go wrong before it or around it."""

import _thread
import gc
import io
import os
import signal
import sys
import time
from typing import Any

_DELAY_SECONDS, _MOST_DELAYS = 0.01, 200
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's own threshold, a tenth of the start-up goes to collecting among modules."""


class _Lossy(io.FileIO):
    """Progress that nobody reads any more is no reason to lose a run."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data) or len(data)
        except OSError:
            return len(data)


class _AfterImports:
    """Puts Ctrl-C off during an import, where libraries swallow the exception or turn it into another."""

    def __init__(self) -> None:
        self._delays = 0

    def __call__(self, number: int, frame: Any) -> None:
        in_enum = frame and frame.f_globals.get("__name__") == "enum"  # NumPy swallows it in probing an enum, too
        while frame and not (in_enum or frame.f_code.co_filename.startswith("<frozen importlib")):
            frame = frame.f_back
        if frame is None or self._delays == _MOST_DELAYS:
            self._delays = 0
            raise KeyboardInterrupt
        self._delays += 1
        # Unlike `threading`, this takes no lock that the interrupted code may hold.
        _thread.start_new_thread(self._repeat, (_thread.get_ident(), number))

    @staticmethod
    def _repeat(thread: int, number: int) -> None:
        time.sleep(_DELAY_SECONDS)
        signal.pthread_kill(thread, number)


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        if os.name == "posix" and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, _AfterImports())
        # In this order, each closed stream gets its own number back, and no file of the user's can take it.
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:
                setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        lossy = io.BufferedWriter(_Lossy(sys.stderr.fileno(), "w", closefd=False))
        sys.stderr = io.TextIOWrapper(lossy, sys.stderr.encoding, "backslashreplace", line_buffering=True)

        from evosynth import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
