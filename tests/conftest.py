import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("EVOSYNTH_REFERENCE_DATA")
    if not folder:
        pytest.skip("set EVOSYNTH_REFERENCE_DATA to the folder of published reference data")
    return Path(folder)
