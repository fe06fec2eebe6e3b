import concurrent.futures

import loky
import pytest

from evosynth.studies.report import figures


class _Here(concurrent.futures.Executor):
    def __init__(self, *arguments, **options):
        pass

    def submit(self, function, job):
        future = concurrent.futures.Future()
        future.set_result(function(job))
        return future

    def shutdown(self, kill_workers):
        pass


@pytest.fixture
def in_one_process(monkeypatch):
    """Saves the seconds that starting workers and drawing take. test_processes.py and test_report.py do both."""
    monkeypatch.setattr(loky, "ProcessPoolExecutor", _Here)
    monkeypatch.setattr(figures, "saved", lambda figure, kind: b"")
