"""The models keep scikit-learn's estimator contract, and work inside its tools."""

import warnings

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

import twinlearn_fast
from tests.differential.samples import SAMPLES
from twinlearn.core.catalogue import MODELS

EXPECTED_FAILURES = {
    "check_estimators_unfitted": "It demands scikit-learn's own NotFittedError class.",
    "check_supervised_y_2d": "It demands scikit-learn's own DataConversionWarning class.",
    "check_dtype_object": "It demands a TypeError, and by convention bad input is a ValueError.",
}
QUICK = {"RandomForestClassifier": {"n_estimators": 5}, "Perceptron": {"epochs": 20}}
X, Y, QUERIES = SAMPLES["counts with ties"]


@pytest.mark.parametrize("name", MODELS)
def test_check_estimator(name):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results = check_estimator(
            getattr(twinlearn_fast, name)(**QUICK.get(name, {})), on_fail=None
        )
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert {check: failed[check] for check in failed.keys() - EXPECTED_FAILURES.keys()} == {}
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.filterwarnings("ignore::twinlearn.core.errors.TwinlearnWarning")
@pytest.mark.parametrize("name", [name for name in MODELS if name != "StandardScaler"])
def test_a_model_works_in_their_pipeline_and_clone(twin, name):
    model = getattr(twin, name)(**QUICK.get(name, {}))
    pipeline = clone(make_pipeline(MinMaxScaler(clip=True), model)).fit(X, Y)
    scaler = pipeline[0]
    expected = model.fit(scaler.transform(X), Y).predict(scaler.transform(QUERIES))
    assert is_classifier(pipeline)
    assert list(pipeline.predict(QUERIES)) == list(expected)


def test_their_grid_search_runs_our_models_in_two_processes(twin):
    pipeline = make_pipeline(twin.StandardScaler(), twin.LogisticRegression())
    grid = {"logisticregression__C": np.array([1e-4, 1.0])}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", n_jobs=2, error_score="raise")
    assert search.fit(*load_iris(return_X_y=True)).best_params_ == {"logisticregression__C": 1.0}


def test_their_cross_validation_scores_our_pipeline(twin):
    rows, y, _ = SAMPLES["two classes"]
    model = twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression(C=1))
    assert cross_val_score(model, rows, y, error_score="raise").mean() > 0.6
