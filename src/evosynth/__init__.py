"""Input/output examples in, a short checked Python function out."""

import importlib
from typing import TYPE_CHECKING, Any

from evosynth.core.errors import InputError

if TYPE_CHECKING:
    from evosynth.api.generations import generations
    from evosynth.api.program import Program, load_program
    from evosynth.api.result import Result
    from evosynth.api.synthesize import synthesize
    from evosynth.studies.launch import run_study

__all__ = ["InputError", "Program", "Result", "generations", "load_program", "run_study", "synthesize"]

_HOMES = {
    "Program": "api.program",
    "load_program": "api.program",
    "Result": "api.result",
    "generations": "api.generations",
    "synthesize": "api.synthesize",
    "run_study": "studies.launch",
}


def __getattr__(name: str) -> Any:
    """Numba is imported on first use, so that `evosynth --help` is quick."""
    if name not in _HOMES:
        raise AttributeError(f"module 'evosynth' has no attribute {name!r}")
    return getattr(importlib.import_module(f"evosynth.{_HOMES[name]}"), name)
