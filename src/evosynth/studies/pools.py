"""Where runs are done: in processes on this computer, or on the workers of a Dask scheduler."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from dataclasses import replace
from typing import Any, Protocol

from evosynth.core.errors import InputError
from evosynth.studies.job import Failed, Finished, Job, perform

_CONNECT_SECONDS = 15
_LEAST_QUEUE = 64
"""So that an adaptive cluster sees that there is work to grow for."""


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs should be submitted and not yet collected."""

    def submit(self, job: Job) -> Future[Any]: ...

    def collect(self, future: Future[Any]) -> Finished | Failed:
        """Of a future that is done."""

    def close(self) -> None:
        """Abandon whatever is still running."""


@contextlib.contextmanager
def open_pool(workers: int, scheduler: str | None) -> Iterator[Pool]:
    with contextlib.closing(_LocalPool(workers) if scheduler is None else _DaskPool(scheduler)) as pool:
        yield pool


class _LocalPool:
    """Each process has an executor of its own, so that a crash costs only the run that caused it."""

    def __init__(self, workers: int) -> None:
        self.capacity = workers
        self._living: set[Any] = set()
        """Ctrl-C can come while one is neither idle nor busy."""
        self._idle: list[Any] = []
        self._busy: dict[Future[Any], Any] = {}

    def submit(self, job: Job) -> Future[Any]:
        executor = self._idle.pop() if self._idle else self._start()
        try:
            future = executor.submit(perform, job)
        except BrokenExecutor:  # it died while idle
            self._end(executor)
            return self.submit(job)
        self._busy[future] = executor
        return future

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor  # unlike multiprocessing, it does not run the user's script again

        executor = ProcessPoolExecutor(
            1, initializer=_serve, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
        )
        self._living.add(executor)
        return executor

    def _end(self, executor: Any) -> None:
        executor.shutdown(kill_workers=True)
        self._living.remove(executor)

    def collect(self, future: Future[Any]) -> Finished | Failed:
        executor = self._busy.pop(future)
        if error := future.exception():
            self._end(executor)
            reason = "its process died" if isinstance(error, BrokenExecutor) else f"{type(error).__name__}: {error}"
            return Failed(reason, str(error))
        self._idle.append(executor)
        return future.result()

    def close(self) -> None:
        for executor in list(self._living):
            self._end(executor)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class _DaskPool:
    """Dask moves the runs of a lost worker to the others."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                'a scheduler needs Dask, which is an extra: in evosynth\'s source folder, run pip install ".[dask]"'
            ) from None
        if not address.strip():
            raise InputError("the scheduler's address is empty")
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted_at = 0, -float("inf")

    @property
    def capacity(self) -> int:
        self._check_connection()
        if time.monotonic() - self._counted_at > 2:
            self._threads, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
        return max(_LEAST_QUEUE, 2 * self._threads)

    def submit(self, job: Job) -> Future[Any]:
        subject = job.cell.subject.without_files(job.seed)
        return self._executor.submit(perform, replace(job, cell=replace(job.cell, subject=subject)))

    def collect(self, future: Future[Any]) -> Finished | Failed:
        try:
            return future.result()
        except (Exception, CancelledError) as error:
            self._check_connection()
            return Failed(f"{type(error).__name__}: {error}")

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise ConnectionError(f"lost the scheduler at {self._address}; the finished runs are stored")

    def close(self) -> None:
        self._client.close()
