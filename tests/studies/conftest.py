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
def undrawn(monkeypatch):
    """Saves the time that drawing takes. test_report.py looks at the figures."""
    monkeypatch.setattr(figures, "saved", lambda figure, kind: b"")


@pytest.fixture
def in_one_process(monkeypatch, undrawn):
    """Saves the time that starting workers takes. test_processes.py starts real ones."""
    monkeypatch.setattr(loky, "ProcessPoolExecutor", _Here)
