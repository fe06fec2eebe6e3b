"""A throwaway virtual environment for a peer, so that it never touches this project's."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def peer_python(requirement: str, base: str = sys.executable) -> Iterator[Path]:
    """An interpreter made from `base`, with the requirement installed."""
    with tempfile.TemporaryDirectory(prefix="evosynth-peer-") as folder:
        python = Path(folder, "Scripts" if sys.platform == "win32" else "bin", "python")
        subprocess.run([base, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", requirement], check=True)
        yield python


def output_of(python: Path, *arguments: str, given: str = "") -> str:
    return subprocess.run([python, *arguments], input=given, stdout=subprocess.PIPE, text=True, check=True).stdout
