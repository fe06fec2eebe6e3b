"""A run's time: what earlier commands spent counts, and compiling and waiting for the user do not."""

import contextlib
import threading
import time
from collections.abc import Iterator

from evosynth.core.workers import StoppedError


class Clock:
    def __init__(self, limit: float, spent: float) -> None:
        self._limit, self._started = limit, time.monotonic() - spent

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def left(self) -> float:
        return self._limit - self.seconds

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        spent = self.seconds
        try:
            yield
        finally:
            self._started = time.monotonic() - spent


@contextlib.contextmanager
def stopped_after(seconds: float) -> Iterator[threading.Event]:
    """Work that heeds the event ends the block quietly."""
    stop = threading.Event()
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), stop.set)
    timer.start()
    if seconds <= 0:
        stop.set()
    try:
        with contextlib.suppress(StoppedError):
            yield stop
    finally:
        timer.cancel()
