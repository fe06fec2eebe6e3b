"""Estimators for scikit-learn's pipelines, cross-validation and searches."""

import importlib.util

if importlib.util.find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        'estimators need scikit-learn, which is an extra: in evosynth\'s source folder, run pip install ".[sklearn]"',
        name="sklearn",
    )

from evosynth.estimators.models import ProgramClassifier, ProgramRegressor, Synthesizer

__all__ = ["ProgramClassifier", "ProgramRegressor", "Synthesizer"]
