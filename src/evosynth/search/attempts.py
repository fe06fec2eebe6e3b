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
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from annotated_types import Ge

from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Machine
from evosynth.core.workers import StoppedError, Workers, thread_pool
from evosynth.search.generation import Bookmark, Champion, Generation
from evosynth.search.loop import Plan, evolve
from evosynth.search.metrics import Metric, Row, measure

_HEARTBEAT = 0.1
_WAITING_GENERATIONS = 2
_BOOKMARK_SECONDS = 0.7
"""Less work than this is done again sooner than a population is stored."""
_LONGEST_UNSAVED_SECONDS = 4.0
"""No checkpoint holds the attempts that run ahead, so where one could take longer, none does."""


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
    failures: int = 0
    """A program that fails no more cases than this ends the search."""


@dataclass(frozen=True, slots=True)
class Progress:
    champion: Champion
    attempt: int = 0
    generations: int = 0
    executions: int = 0
    called_off: bool = False
    """Whether an observer ended the search."""
    within: int = 0
    """How many generations of this attempt are counted."""
    bookmark: Bookmark | None = field(default=None, compare=False)
    """Of one of those, if the plan keeps bookmarks. Where a program ends the search, it is of the last."""


@dataclass(frozen=True, slots=True)
class Audience:
    """Who hears of each counted generation: in order, and on the caller's thread."""

    record: Callable[[Row], object] | None = None
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    observe: Callable[[Generation], object] | None = None
    """It ends the search by returning `True`."""


@dataclass(frozen=True, slots=True)
class _Report:
    champion: Champion
    executions: int
    metrics: Row | None
    generation: Generation | None
    bookmark: Bookmark | None


def search(
    machine: Machine,
    plan: Plan,
    restarts: Restarts | None,
    budget: Budget,
    start: Progress,
    key: Key,
    threads: int,
    audience: Audience | None = None,
    first: Genomes | None = None,
) -> Generator[Progress, None, None]:
    """The progress after each generation, and at least ten times a second. Close the iterator to stop early.

    `first` is the first population of the first attempt. A search from any progress that it gave goes on as it would.
    """
    audience = audience or Audience()
    lookahead = _Lookahead(machine, plan, restarts, budget, start, key, threads, audience, first)
    progress = start
    try:
        while _may_go_on(progress, budget):
            if time.monotonic() >= budget.deadline:
                lookahead.close()
                for attempt, report in lookahead.leftovers():
                    if not progress.called_off:
                        progress = _advanced(progress, report, attempt, audience)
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
                progress = next_attempt(progress)
            else:
                progress = _advanced(progress, arrived, progress.attempt, audience)
                lookahead.make_room()
            yield progress
    finally:
        lookahead.close()


def next_attempt(progress: Progress) -> Progress:
    return replace(progress, attempt=progress.attempt + 1, within=0, bookmark=None)


def _may_go_on(progress: Progress, budget: Budget) -> bool:
    within = progress.generations < budget.generations and progress.executions < budget.executions
    is_found = progress.generations and progress.champion.failures <= budget.failures
    return within and not progress.called_off and not is_found


def _advanced(progress: Progress, report: _Report, attempt: int, audience: Audience) -> Progress:
    champion = min(progress.champion, report.champion) if progress.generations else report.champion
    executions = progress.executions + report.executions
    if audience.record and report.metrics is not None:
        counts = {"generation": progress.generations, "attempt": attempt, "executions": executions}
        audience.record({**counts, **report.metrics})
    answer = audience.observe(report.generation) if audience.observe and report.generation else None
    called_off, is_current = answer is True or answer is np.True_, attempt == progress.attempt
    place = progress.within + is_current, (is_current and report.bookmark) or progress.bookmark
    return Progress(champion, progress.attempt, progress.generations + 1, executions, called_off, *place)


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
        audience: Audience,
        first: Genomes | None,
    ) -> None:
        self._queues: dict[int, queue.SimpleQueue[_Report | Exception | None]] = defaultdict(queue.SimpleQueue)
        self._lock = threading.Lock()
        self._attempts = _attempts(restarts, start.attempt, budget.generations - start.generations + start.within)
        self._counted, self._resumed = start.within, start.bookmark if plan.resumable else None
        self._current, self._failures = start.attempt, budget.failures
        self._longest = restarts.generations * restarts.longest if restarts and plan.bookmarks else 0
        self._is_alone = False
        self._executions = budget.executions - start.executions
        self._last_needed = math.inf
        self._audience = audience
        # Whole generations are large, so an observer has one attempt at a time, and only a few wait for it.
        self._room = threading.Semaphore(_WAITING_GENERATIONS) if audience.observe else None
        lanes = threads if restarts and not audience.observe else 1
        self._workers = Workers(threads // lanes)
        # The first attempt often ends the search, so it has all threads, and the others wait for it.
        self._first, self._first_ended = start.attempt, threading.Event()
        everyone = replace(self._workers, threads=threads)
        self._evolve: Callable[[int], Iterator[Generation]] = lambda attempt: evolve(
            machine,
            plan,
            key.child("attempt", attempt),
            everyone if attempt == self._first or self._is_alone else self._workers,
            None if attempt else first,
            attempt,
            self._resumed if attempt == self._first else None,
        )
        self._jobs = [thread_pool(os.getpid()).submit(self._work, lane) for lane in range(lanes)]

    def reports(self, attempt: int) -> "queue.SimpleQueue[_Report | Exception | None]":
        with self._lock:
            return self._queues[attempt]

    def forget(self, attempt: int) -> None:
        with self._lock:
            del self._queues[attempt]
            self._current = attempt + 1

    def make_room(self) -> None:
        if self._room:
            self._room.release()

    def close(self) -> None:
        self._workers.stop.set()
        self._first_ended.set()
        self.make_room()
        wait(self._jobs)

    def leftovers(self) -> Iterator[tuple[int, _Report]]:
        """After closing, what was finished but not yet counted."""
        for attempt, reports in sorted(self._queues.items()):
            while not reports.empty():
                if isinstance(report := reports.get(), _Report):
                    yield attempt, report

    def _work(self, lane: int) -> None:
        if lane:
            self._first_ended.wait()
        while not (lane and self._is_alone):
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
            finally:
                self._first_ended.set()

    def _run(self, attempt: int, length: float, reports: "queue.SimpleQueue[_Report | Exception | None]") -> None:
        counted, executions = self._counted if attempt == self._first else 0, 0
        started = marked = time.monotonic()
        count = 0
        for generation in self._evolve(attempt) if counted < length else ():
            started, count = started if count else time.monotonic(), count + 1  # the first may wait for seeds
            if generation.number < counted:
                continue
            is_found = generation.champion.failures <= self._failures
            is_due = attempt == self._current and time.monotonic() - marked > _BOOKMARK_SECONDS
            marked = time.monotonic() if is_due else marked
            reports.put(self._report(generation, generation.bookmark if is_found or is_due else None))
            executions += generation.executions
            if is_found or executions >= self._executions:
                with self._lock:
                    self._last_needed = min(self._last_needed, attempt)
            if generation.number + 1 >= length or attempt >= self._last_needed:
                break
        if attempt == self._first:
            self._is_alone = (time.monotonic() - started) * self._longest > _LONGEST_UNSAVED_SECONDS * max(1, count)
        reports.put(None)

    def _report(self, generation: Generation, bookmark: Bookmark | None) -> _Report:
        if self._room:
            self._room.acquire()
        if self._workers.stop.is_set():
            raise StoppedError
        metrics = measure(self._audience.metrics, generation) if self._audience.record else None
        return _Report(
            generation.champion, generation.executions, metrics, generation if self._room else None, bookmark
        )


def _attempts(restarts: Restarts | None, first: int, generations: float) -> Iterator[tuple[float, float]]:
    for attempt in itertools.count(first):
        if generations <= 0:
            return
        length = min(restarts.length(attempt) if restarts else math.inf, generations)
        yield attempt, length
        if not restarts:
            return
        generations -= length
