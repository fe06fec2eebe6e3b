"""Progress on standard error: one live line in a terminal, and plain lines anywhere else."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from evosynth.api.solve import Status

_LIVE_INTERVAL, _PLAIN_INTERVAL, _QUIET_INTERVAL = 0.1, 1.0, 10.0


def describe(status: "Status") -> str:
    work = f"generation {status.generations:,}, {status.executions / 1e6:,.1f}M executions"
    best = f"best passes {status.passed:,} of {status.total:,}"
    return f"{status.seconds:5.1f} s  {work}, {best}{', simplifying' * status.simplifying}"


def plain_lines(stream: TextIO) -> Callable[["Status | None"], None]:
    """A line for an improvement, at most once a second, and one now and then without."""
    written_at, written_passed = 0.0, -1

    def watch(status: "Status | None") -> None:
        nonlocal written_at, written_passed
        if status is None:
            return
        if status.seconds - written_at >= (_QUIET_INTERVAL if status.passed == written_passed else _PLAIN_INTERVAL):
            written_at, written_passed = status.seconds, status.passed
            print(describe(status), file=stream, flush=True)

    return watch


@contextlib.contextmanager
def shown_progress() -> Iterator[Callable[["Status | None"], None]]:
    """Give it None to clear the line."""
    if not sys.stderr.isatty():
        yield plain_lines(sys.stderr)
        return
    from rich.console import Console
    from rich.live import Live

    live = Live(
        console=Console(stderr=True, highlight=False), auto_refresh=False, transient=True, redirect_stdout=False
    )
    shown_at = 0.0

    def watch(status: "Status | None") -> None:
        nonlocal shown_at
        if status is None:
            live.stop()
        elif status.simplifying or status.seconds - shown_at >= _LIVE_INTERVAL:
            shown_at = status.seconds
            live.start()
            live.update(describe(status), refresh=True)

    try:
        yield watch
    finally:
        live.stop()
