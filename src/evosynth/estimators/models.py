"""The three estimators."""

# ruff: noqa: N803 - scikit-learn calls its argument X

from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from evosynth.api.program import Fault, Program
from evosynth.api.settings import resolve_settings
from evosynth.api.synthesize import synthesize
from evosynth.core.errors import InputError
from evosynth.core.types import Value
from evosynth.estimators.arrays import as_array, side_of
from evosynth.problem.given import as_row
from evosynth.problem.readers import from_python, from_python_test

_OWN_SETTINGS = (
    "preset",
    "engine",
    "time_limit",
    "generations",
    "executions",
    "population",
    "selection",
    "seed",
    "threads",
)


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _usual_preset = "default"
    _is_noisy = True
    """Whether equal rows of `X` may have different outputs."""

    def __init__(
        self,
        *,
        time_limit: float | None = None,
        generations: int | None = None,
        executions: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
        preset: str | None = None,
        engine: str | None = None,
        population: int | None = None,
        selection: Any = None,
        name: str = "solution",
        types: Mapping[str, str] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.time_limit, self.generations, self.executions = time_limit, generations, executions
        self.seed, self.threads = seed, threads
        self.preset, self.engine, self.population, self.selection = preset, engine, population, selection
        self.name, self.types, self.settings = name, types, settings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        tags.input_tags.string = self._usual_preset == "default"
        tags.non_deterministic = self.seed is None or not (self.generations or self.executions)
        return tags

    @property
    def program_(self) -> Program:
        check_is_fitted(self)
        return self.result_.program

    @property
    def source_(self) -> str:
        return self.program_.source

    def fit(self, X: Any, y: Any) -> Self:
        """Ctrl-C keeps the best program so far and is raised again, so that it ends a cross-validation too."""
        given = {name: getattr(self, name) for name in _OWN_SETTINGS}
        chosen = {**(self.settings or {}), **{name: value for name, value in given.items() if value is not None}}
        if "engine" not in chosen:
            chosen.setdefault("preset", self._usual_preset)
        inputs, outputs = side_of(X, "X"), side_of(y, "y")
        is_noisy = self._is_noisy or resolve_settings(chosen).allows_noise
        examples = from_python(_paired(inputs.rows, outputs.rows), inputs.names, outputs.names, self.types, is_noisy)
        self.result_ = synthesize(examples, name=self.name, **chosen)
        self.n_features_in_ = len(examples.signature.inputs)
        self.__dict__.pop("feature_names_in_", None)
        if inputs.names:
            self.feature_names_in_ = np.array(inputs.names, object)
        self._output_names, self._is_flat = outputs.names, outputs.is_flat
        if self.result_.interrupted:
            raise KeyboardInterrupt
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """An array with the shape of `y`. Raises `InputError` for a row on which the function gives nothing."""
        results = self._results(X)
        if None in results:
            raise InputError(f"{self.name} raises, or passes the limits on size and steps, on X[{results.index(None)}]")
        array = as_array([result for result in results if result], self.program_.signature.outputs)
        return array[:, 0] if self._is_flat else array

    def _inputs(self, X: Any) -> list[tuple[Value, ...]]:
        check_is_fitted(self)
        rows = side_of(X, "X").ordered(list(getattr(self, "feature_names_in_", ())))
        if rows and len(rows[0]) != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise InputError(f"X has {len(rows[0])} features, but {expected}")
        return rows

    def _results(self, X: Any) -> list[tuple[Value, ...] | None]:
        """None where the function gives no answer."""
        program = self.program_
        blank = tuple(column.type.zero for column in program.signature.outputs)
        cases = from_python_test([(row, blank) for row in self._inputs(X)], program.signature)
        outcomes = program.outcomes([case.inputs for case in cases.rows])
        return [None if isinstance(outcome, Fault) else as_row(outcome) for outcome in outcomes]


class Synthesizer(_Estimator):
    """Evolves a function that gives `y` exactly. Columns may hold numbers, booleans, text or lists.

    The parameters are settings of `synthesize`, and `settings` holds any others. After `fit` there are `result_`,
    `program_` and `source_`.
    """

    _is_noisy = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def score(self, X: Any, y: Any) -> float:
        """The share of rows for which every output is right."""
        pairs = _paired(self._inputs(X), side_of(y, "y").ordered(self._output_names))
        examples = from_python_test(pairs, self.program_.signature, noisy=True)
        return self.program_.check(examples, self.result_.settings.tolerance).passed / len(examples)


class ProgramRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Symbolic regression of one number, by default with the `regression` preset. Its score is R²."""

    _usual_preset = "regression"

    def fit(self, X: Any, y: Any) -> Self:
        return super().fit(X, column_or_1d(y, dtype=np.float64, warn=True))


class ProgramClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Evolves a function that gives a row's label. Where it gives none of `classes_`, the commonest is predicted."""

    def fit(self, X: Any, y: Any) -> Self:
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        self._commonest = next((label for label, _ in Counter(labels.tolist()).most_common(1)), None)
        return super().fit(X, labels)

    def predict(self, X: Any) -> NDArray[Any]:
        results, known = self._results(X), set(self.classes_.tolist())
        labels = [result[0] if result and result[0] in known else self._commonest for result in results]
        return np.array(labels, self.classes_.dtype)


def _paired(inputs: list[tuple[Value, ...]], outputs: list[tuple[Value, ...]]) -> list[Any]:
    if len(inputs) != len(outputs):
        raise InputError(f"X has {len(inputs):,} rows, but y has {len(outputs):,}")
    return list(zip(inputs, outputs, strict=True))
