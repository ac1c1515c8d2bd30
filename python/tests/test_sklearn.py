"""The estimators behave as scikit-learn's own do."""

import enum
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import table
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import tinytwin
from tinytwin import TinyTwinClassifier, TinyTwinDetector, TinyTwinRegressor

pytestmark = pytest.mark.filterwarnings("ignore::tinytwin.TinyTwinWarning")

# The checks train hundreds of models, so the search is kept short.
QUICK = {"rank": 12, "steps": 100, "projection": 0}
ESTIMATORS = [
    TinyTwinClassifier(**QUICK),
    TinyTwinRegressor(**QUICK),
    TinyTwinDetector(),
]


EXPECTED_FAILURES = {
    "check_class_weight_classifiers": 'class_weight is None or "balanced", as the flag is',
}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_column_names(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_a_search_over_a_pipeline_in_other_processes():
    pipeline = make_pipeline(StandardScaler(), TinyTwinClassifier(**QUICK))
    grid = {"tinytwinclassifier__features": [1, 13]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(
        *table("tests/data/wine-train.csv")
    )
    assert search.best_params_ == {"tinytwinclassifier__features": 13}
    assert (
        pickle.loads(pickle.dumps(search)).score(*table("tests/data/wine-test.csv"))
        > 0.9
    )


State = enum.Enum("State", "OFF ON")


@pytest.mark.parametrize(
    ("labels", "loaded"),
    [
        ([10, 9], [10, 9]),
        (["10", "9"], [10, 9]),
        ([True, False], [True, False]),
        ([2.0, -1.0], [2.0, -1.0]),
        (["Walk", "walk"], ["Walk", "walk"]),
        (["NA", ""], ["NA", ""]),
        (["01", "1"], ["01", "1"]),
        (["走る", " a\0b"], ["走る", " a\ufffdb"]),
        ([State.ON, State.OFF], ["ON", "OFF"]),
        ([(1, 2), (0, 5)], ["(1, 2)", "(0, 5)"]),
        ([7, "rest"], ["7", "rest"]),
    ],
)
def test_labels_of_any_type_come_back_as_they_went_in(labels, loaded):
    X, y = np.arange(20)[:, None] % 2 + np.linspace(0, 0.1, 20)[:, None], labels * 10
    model = TinyTwinClassifier(**QUICK).fit(X, y)
    assert [(type(a), a) for a in model.predict(X).tolist()] == [
        (type(a), a) for a in y
    ]
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y
    assert model.score(X, y) == model.evaluate(X, y)["accuracy"] == 1
    model.save("a.model")
    assert tinytwin.load("a.model").predict(X).tolist() == loaded * 10


def test_a_loaded_model_finds_its_columns(wine):
    X = table("tests/data/wine-test.csv")[0]
    wine.save("a.model")
    loaded = tinytwin.load("a.model")
    for given in (
        X,
        X.iloc[:, ::-1],
        X.assign(other=1),
        X.to_numpy(),
        pd.DataFrame(X.to_numpy()),
    ):
        assert (loaded.predict(given) == wine.predict(X)).all()
    with pytest.raises(ValueError, match="the columns are not the model's"):
        loaded.predict(X.rename(columns={"ash": "dust"}))


def test_a_notebook_shows_size_cost_and_accuracy_and_keeps_text_as_text(wine):
    page = wine._repr_mimebundle_()["text/html"]
    instructions = wine.inspect()["estimates"]["m0"]["instructions"]
    for part in (f"{len(wine.to_bytes()):,} bytes", f"{instructions:,}", "on new data"):
        assert part in page
    X, y = table("tests/data/iris-train.csv")
    model = TinyTwinClassifier(**QUICK).fit(X, y, ["<b>", "<i>"] * (len(y) // 2))
    assert "&lt;b&gt;" in model._repr_mimebundle_()["text/html"]
