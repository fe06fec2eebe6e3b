import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

pytest.importorskip("sklearn")

import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from evosynth import InputError
from evosynth.estimators import ProgramClassifier, ProgramRegressor, Synthesizer

QUICK = {"seed": 1, "threads": 1, "generations": 60, "population": 300, "settings": {"simplify": False}}
X = np.random.default_rng(1).integers(-50, 50, (30, 2))
ORDERS = {"who": ["ada", "bo", "cyril", "di"], "counts": [[1, 2], [], [7, 4, 9], [5]]}


def test_the_conventions_hold():
    model = Synthesizer(**QUICK)
    with pytest.raises(NotFittedError):
        model.predict(X)
    assert model.fit(X, X.sum(axis=1)) is model
    assert clone(model).get_params() == model.get_params()
    assert not hasattr(clone(model), "result_")
    copy = pickle.loads(pickle.dumps(model))
    assert copy.source_ == model.source_
    assert copy.predict([[1000, 1], [3, 4]]).tolist() == [1001, 7]
    assert copy.score([[1, 2], [1, 2]], [3, 4]) == 0.5


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_with_text_lists_and_several_outputs(frame):
    outputs = frame({"loud": ["ADA", "BO", "CYRIL", "DI"], "total": [3, 0, 20, 5]})
    model = Synthesizer(**QUICK | {"generations": 400}).fit(frame(ORDERS), outputs)
    assert model.feature_names_in_.tolist() == ["who", "counts"]
    assert "def solution(who: str, counts: list[int])" in model.source_
    assert model.predict(frame({"note": [0], "counts": [[6, 6]], "who": ["eve"]})).tolist() == [["EVE", 12]]
    assert model.score(frame(ORDERS), outputs[["total", "loud"]]) == 1
    with pytest.raises(InputError, match="no single 'counts'"):
        model.predict(frame({"who": ["eve"]}))


def test_one_column_of_text_may_give_lists():
    model = Synthesizer(**QUICK).fit(["a b", "c d", "ef g"], [["a", "b"], ["c", "d"], ["ef", "g"]])
    assert model.predict(["x y", "z w"]).tolist() == [["x", "y"], ["z", "w"]]


def test_a_row_with_no_result_is_named_and_scored_as_wrong():
    model = Synthesizer(**QUICK).fit([[[4, 9, 2]], [[17, 3]], [[8]], [[1, 5, 30, 6]]], [9, 17, 8, 30])
    assert model.score([[[]], [[2, 3]]], [0, 3]) == 0.5
    with pytest.raises(InputError, match=r"on X\[1\]"):
        model.predict([[[2]], [[]]])


def test_pipelines_and_searches():
    pipeline = make_pipeline(FunctionTransformer(np.abs), Synthesizer(**QUICK))
    search = GridSearchCV(pipeline, {"synthesizer__selection": ["lexicase", "tournament"]}, cv=2)
    assert search.fit(X, np.abs(X).max(axis=1)).best_score_ == 1
    assert search.predict([[-700, 3]]).tolist() == [700]


def test_a_regressor_fits_noise_and_a_classifier_gives_only_classes():
    noisy = 2.5 * X[:, 0] - X[:, 1] + np.random.default_rng(2).normal(size=len(X))
    regressor = make_pipeline(StandardScaler(), ProgramRegressor(**QUICK | {"generations": 5}))
    assert is_regressor(regressor)
    assert cross_val_score(regressor, X, noisy, cv=2).min() > 0.99
    classifier = ProgramClassifier(**QUICK).fit(X, np.where(X[:, 0] > X[:, 1], "left", "right"))
    assert is_classifier(classifier)
    assert classifier.predict([[900, 1], [1, 900]]).tolist() == ["left", "right"]
    copier = ProgramClassifier(**QUICK).fit([[1], [1], [2], [5]], [1, 1, 2, 5])
    assert set(copier.predict([[2], [77], [-9]])) <= {1, 2, 5}


@pytest.mark.parametrize(
    ("inputs", "outputs", "message"),
    [
        ([[1], [2]], [1], "X has 2 rows, but y has 1"),
        ([[1], [2, 3]], [1, 2], "differ in length"),
        ([[1], [2]], None, "y must be a table"),
        ([[1.0], [np.nan]], [1, 2], "example 2.*nan"),
        ([], [], "no examples"),
    ],
)
def test_bad_input_is_refused(inputs, outputs, message):
    with pytest.raises(InputError, match=message):
        Synthesizer(**QUICK).fit(inputs, outputs)


def test_a_missing_extra_says_how_to_install_it():
    code = "import sys; sys.modules['sklearn'] = None; import evosynth.estimators"
    assert (
        'pip install ".[sklearn]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
