"""Threads that share the slots of a population. Kernels release the GIL, so they run side by side."""

import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field

_PIECES_PER_THREAD = 4


class StoppedError(Exception):
    """The work was called off, by the clock or by the user."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def thread_pool(process: int) -> ThreadPoolExecutor:
    """Threads start on demand and are kept, with their scratch memory. A forked process needs its own."""
    return ThreadPoolExecutor(max_workers=4096, thread_name_prefix="evosynth")


@dataclass(frozen=True, slots=True)
class Workers:
    threads: int = 1
    stop: threading.Event = field(default_factory=threading.Event)

    def split(self, count: int, job: Callable[[int, int], object], most: int = 2**62, least: int = 1) -> None:
        """Call `job(start, stop)` on pieces that cover `range(count)`.

        A piece has at most `most` slots. `stop` is heeded between pieces, so each should take under 0.1 s.
        Fewer than `least` slots are not worth waking a thread for.
        """
        pieces = 1 if self.threads == 1 else self.threads * _PIECES_PER_THREAD
        size = max(1, min(most, max(least, -(-count // pieces))))
        starts = iter(range(0, count, size))

        def work() -> None:
            for start in starts:
                if self.stop.is_set():
                    raise StoppedError
                job(start, min(start + size, count))

        helpers = [thread_pool(os.getpid()).submit(work) for _ in range(min(self.threads, -(-count // size)) - 1)]
        try:
            work()
        finally:
            if helpers:
                for _ in starts:  # after a failure, leave the helpers nothing more to begin
                    pass
                helpers = [helper for helper in helpers if not helper.cancel()]
                wait(helpers)
        for helper in helpers:
            helper.result()
