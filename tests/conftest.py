import os
import signal
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("EVOSYNTH_REFERENCE_DATA")
    if not folder:
        pytest.skip("set EVOSYNTH_REFERENCE_DATA to the folder of published reference data")
    return Path(folder)


@pytest.fixture
def ctrl_c():
    """Call it to press the key. A shell's background job inherits an ignored SIGINT, so the handler is set here."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda *_: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, previous)
