"""A whole search: attempts one after another, until one solves the problem or the budget is spent.

Spare threads run later attempts ahead of time. Their generations are still counted in order, so the result is that of
a single thread.
"""

import itertools
import math
import os
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from dataclasses import dataclass, replace
from typing import Annotated

from annotated_types import Ge

from evosynth.core.keys import Key
from evosynth.core.population import Machine
from evosynth.core.workers import StoppedError, Workers, thread_pool
from evosynth.search.generation import Champion
from evosynth.search.loop import Plan, evolve

_HEARTBEAT = 0.1


@dataclass(frozen=True, slots=True)
class Restarts:
    """Attempts of 1, 1, 2, 1, 1, 2, 4, ... times `generations` (Luby, Sinclair and Zuckerman, 1993)."""

    generations: Annotated[int, Ge(1)] = 40
    longest: Annotated[int, Ge(1)] = 8
    """The largest multiple."""

    def length(self, attempt: int) -> int:
        place = attempt + 1
        while place & (place + 1):
            place -= (1 << place.bit_length() - 1) - 1
        return self.generations * min((place + 1) // 2, self.longest)


@dataclass(frozen=True, slots=True)
class Budget:
    deadline: float = math.inf
    """On the clock of `time.monotonic`."""
    generations: float = math.inf
    executions: float = math.inf


@dataclass(frozen=True, slots=True)
class Progress:
    champion: Champion
    attempt: int = 0
    generations: int = 0
    executions: int = 0


@dataclass(frozen=True, slots=True)
class _Report:
    champion: Champion
    executions: int


def search(
    machine: Machine, plan: Plan, restarts: Restarts | None, budget: Budget, start: Progress, key: Key, threads: int
) -> Iterator[Progress]:
    """The progress after each generation, and at least ten times a second. Close the iterator to stop early."""
    lookahead = _Lookahead(machine, plan, restarts, budget, start, key, threads)
    progress = start
    try:
        while _may_go_on(progress, budget):
            if time.monotonic() >= budget.deadline:
                lookahead.close()
                for report in lookahead.leftovers():
                    progress = _advanced(progress, report)
                yield progress
                return
            try:
                wait_for = max(0.0, min(_HEARTBEAT, budget.deadline - time.monotonic()))
                arrived = lookahead.reports(progress.attempt).get(timeout=wait_for)
            except queue.Empty:
                yield progress
                continue
            if isinstance(arrived, Exception):
                raise arrived
            if arrived is None:
                lookahead.forget(progress.attempt)
            progress = _advanced(progress, arrived) if arrived else replace(progress, attempt=progress.attempt + 1)
            yield progress
    finally:
        lookahead.close()


def _may_go_on(progress: Progress, budget: Budget) -> bool:
    within = progress.generations < budget.generations and progress.executions < budget.executions
    return within and not (progress.generations and progress.champion.solved)


def _advanced(progress: Progress, report: _Report) -> Progress:
    champion = min(progress.champion, report.champion) if progress.generations else report.champion
    return Progress(champion, progress.attempt, progress.generations + 1, progress.executions + report.executions)


class _Lookahead:
    """Threads that take attempts in order, and queue a report of each generation."""

    def __init__(
        self,
        machine: Machine,
        plan: Plan,
        restarts: Restarts | None,
        budget: Budget,
        start: Progress,
        key: Key,
        threads: int,
    ) -> None:
        self._queues: dict[int, queue.SimpleQueue[_Report | Exception | None]] = defaultdict(queue.SimpleQueue)
        self._lock = threading.Lock()
        self._attempts = _attempts(restarts, start.attempt, budget.generations - start.generations)
        self._executions = budget.executions - start.executions
        self._last_needed = math.inf
        self._workers = Workers(1 if restarts else threads)
        self._evolve: Callable[[int], Iterator[_Report]] = lambda attempt: (
            _Report(generation.champion, generation.executions)
            for generation in evolve(machine, plan, key.child("attempt", attempt), self._workers)
        )
        self._jobs = [thread_pool(os.getpid()).submit(self._work) for _ in range(threads if restarts else 1)]

    def reports(self, attempt: int) -> "queue.SimpleQueue[_Report | Exception | None]":
        with self._lock:
            return self._queues[attempt]

    def forget(self, attempt: int) -> None:
        with self._lock:
            del self._queues[attempt]

    def close(self) -> None:
        self._workers.stop.set()
        wait(self._jobs)

    def leftovers(self) -> Iterator[_Report]:
        """After closing, what was finished but not yet counted."""
        for _, reports in sorted(self._queues.items()):
            while not reports.empty():
                if isinstance(report := reports.get(), _Report):
                    yield report

    def _work(self) -> None:
        while True:
            with self._lock:
                attempt, length = next(self._attempts, (math.inf, 0))
                if attempt >= self._last_needed or self._workers.stop.is_set():
                    return
            reports = self.reports(int(attempt))
            try:
                self._run(int(attempt), length, reports)
            except StoppedError:
                return
            except Exception as error:
                reports.put(error)
                return

    def _run(self, attempt: int, length: float, reports: "queue.SimpleQueue[_Report | Exception | None]") -> None:
        executions = 0
        for count, report in enumerate(self._evolve(attempt), 1):
            reports.put(report)
            executions += report.executions
            if report.champion.solved or executions >= self._executions:
                with self._lock:
                    self._last_needed = min(self._last_needed, attempt)
            if count >= length or attempt >= self._last_needed:
                break
        reports.put(None)


def _attempts(restarts: Restarts | None, first: int, generations: float) -> Iterator[tuple[float, float]]:
    for attempt in itertools.count(first):
        if generations <= 0:
            return
        length = min(restarts.length(attempt) if restarts else math.inf, generations)
        yield attempt, length
        if not restarts:
            return
        generations -= length
