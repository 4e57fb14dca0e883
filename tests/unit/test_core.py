"""The estimator contract: what goes in, what is refused, and what a model keeps."""

import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import twinlearn
from tests.differential.harness import compare, plain

X = [[1, 0], [2, 1], [3, 1], [4, 0], [2, 0], [3, 0]]
Y = [0, 1, 0, 1, 1, 0]

FORMS = {
    "tuples": lambda: tuple(map(tuple, X)),
    "generator": lambda: (iter(x) for x in X),
    "uint8": lambda: np.array(X, dtype=np.uint8),
    "float16": lambda: np.array(X, dtype=np.float16),
    "long double": lambda: np.array(X, dtype=np.longdouble),
    "big-endian": lambda: np.array(X, dtype=">f8"),
    "objects": lambda: np.array(X, dtype=object),
    "column order": lambda: np.asfortranarray(X, dtype=float),
    "strided": lambda: np.repeat(np.array(X, dtype=float), 2, axis=1)[:, ::2],
    "rows of arrays": lambda: list(np.array(X, dtype=np.float32)),
    "exact numbers": lambda: [[Fraction(a), Decimal(b)] for a, b in X],
    "frame": lambda: pd.DataFrame(X, columns=["a", "b"]).astype({"b": bool}),
    "nullable frame": lambda: pd.DataFrame(X).astype("Int64"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_rows_gives_the_same_model(twin, form):
    model = twin.LogisticRegression(C=1).fit(FORMS[form](), Y)
    expected = twin.LogisticRegression(C=1).fit(X, Y).predict_proba(X)
    assert_allclose(model.predict_proba(FORMS[form]()), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (np.array(Y, dtype=float), [0, 1]),
        (np.array(Y, dtype=bool), [False, True]),
        (np.array([-128, 127] * 3, dtype=np.int8), [-128, 127]),
        (np.array([2**64 - 1, 2**64 - 2] * 3, dtype=np.uint64), [2**64 - 2, 2**64 - 1]),
        ([2**70, -1] * 3, [-1, 2**70]),
        ([True, 0, 1, False, 1, 0], [0, 1]),
        (["a\0", "a"] * 3, ["a", "a\0"]),
        (pd.Series(["é", "z"] * 3, dtype="category"), ["z", "é"]),
        (pd.Series(Y, index=range(9, 3, -1), dtype="Int8"), [0, 1]),
        (pd.DataFrame({"y": Y}), [0, 1]),
    ],
)
def test_labels_come_back_as_they_were_given(twin, y, classes):
    model = twin.LogisticRegression(C=1).fit(X, y)
    assert repr(plain(model.classes_)) == repr(classes)
    assert set(plain(model.predict(X))) <= set(classes)


@pytest.mark.parametrize(
    ("rows", "y", "message"),
    [
        ([[1, 2], [3, float("nan")]], [0, 1], "Row 1, column 1 of X is missing"),
        (np.array([[1, np.inf], [3, 4]]), [0, 1], "Row 0, column 1 of X is infinite"),
        ([[1], [10**400]], [0, 1], "Row 1, column 0 of X is infinite or too large"),
        (pd.DataFrame({"age": [1, None]}, dtype="Int64"), [0, 1], "column 'age' of X is missing"),
        (np.ma.masked_equal([[1], [2]], 2), [0, 1], "Row 1, column 0 of X is missing"),
        ([[1], ["2"]], [0, 1], "Row 1, column 0 of X is '2', not a number"),
        ([[1], [2j]], [0, 1], "Complex data"),
        (np.array([["2020"], ["2021"]], dtype="M8[ns]"), [0, 1], "dates or durations"),
        ([[1, 2], [3]], [0, 1], "Row 1 of X has 1 values but row 0 has 2"),
        ([1, 2], [0, 1], "Reshape your data"),
        (np.zeros((2, 1, 1)), [0, 1], "not a number"),
        ([], [], "X has no rows"),
        ([[], []], [0, 1], "0 feature(s)"),
        ({"a": [1, 2]}, [0, 1], "X must be rows of numbers; got dict"),
        (sparse.eye(2, format="csr"), [0, 1], "sparse"),
        ([[1], [2]], [0, 1, 1], "X has 2 rows but y has 3 rows"),
        ([[1], [2]], [1, 1], "only one class"),
        ([[1], [2]], ["no", float("nan")], "Row 1 of y is a missing label"),
        ([[1], [2]], np.array([0, np.nan]), "Row 1 of y is a missing label"),
        ([[1], [2]], pd.Series(["a", None], dtype="string"), "Row 1 of y is a missing label"),
        ([[1], [2]], np.array([0, 0.5]), "Row 1 of y is 0.5"),
        ([[1], [2]], [0, "1"], "mixes text and numbers"),
        ([[1], [2]], "ab", "y must be a sequence of labels"),
    ],
)
def test_bad_data_gets_the_same_clear_error_in_both_twins(rows, y, message):
    found, _ = compare(lambda twin: twin.LogisticRegression().fit(rows, y))
    assert message in found["error"]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"C": 0}, "C must be a number"),
        ({"C": float("nan")}, "C must be a number"),
        ({"eta": True}, "eta must be a number above 0"),
        ({"threshold": 1}, "above 0 and below 1; got 1"),
        ({"max_iter": 2.0}, "max_iter must be a whole number, at least 1"),
        ({"solver": "lbfgs"}, "solver must be one of 'newton', 'gd', 'sgd'"),
        ({"fit_intercept": "no"}, "True or False"),
        ({"class_weight": {0: -1}}, r"class_weight\[0\]"),
        ({"random_state": None}, "random_state"),
        ({"penalty": "l1"}, "no parameter 'penalty'"),
    ],
)
def test_a_bad_parameter_is_named(twin, params, message):
    with pytest.raises(ValueError, match=message):
        twin.LogisticRegression().set_params(**params).fit(X, Y)


def test_numpy_parameters_do_not_lower_the_precision(twin):
    model = twin.LogisticRegression(C=np.float32(3), max_iter=np.int8(50)).fit(X, Y)
    assert plain(model.coef_) == plain(twin.LogisticRegression(C=3.0).fit(X, Y).coef_)


def test_columns_are_checked_by_number_and_by_name(twin):
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression()).fit(frame, Y)
    assert list(model.feature_names_in_) == ["a", "b"]
    with pytest.raises(ValueError, match="same columns in the same order"):
        model.predict(frame[["b", "a"]])
    with pytest.raises(ValueError, match="X has 1 features"):
        model.predict([[1]])
    assert not hasattr(model.fit(X, Y), "feature_names_in_")


def test_a_failed_fit_loses_nothing(twin):
    model = twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression()).fit(X, Y)
    before = plain(model.predict_proba(X))
    with pytest.raises(ValueError, match="only one class"):
        model.fit([[5, 5], [9, 7]], [1, 1])
    assert plain(model.predict_proba(X)) == before


def test_an_unfitted_model_says_so(twin):
    with pytest.raises(twin.NotFittedError, match="call fit first"):
        twin.Perceptron().predict(X)


def test_a_warning_points_at_the_callers_line(twin):
    with pytest.warns(twin.SeparationWarning) as caught:
        twin.make_pipeline(twin.LogisticRegression()).fit([[0], [1]], [0, 1])
    assert caught[0].filename == __file__


def test_a_pipeline_reaches_its_steps(twin):
    model = twin.make_pipeline(twin.StandardScaler(), twin.StandardScaler(), twin.Adaline())
    assert list(model.named_steps) == ["standardscaler-1", "standardscaler-2", "adaline"]
    model.set_params(adaline__epochs=99).fit(X, Y)
    assert (repr(model[-1]), model["adaline"].n_iter_) == ("Adaline(epochs=99)", 99)
    assert not hasattr(model, "predict_proba")
    assert not hasattr(twin.clone(model)[-1], "coef_")
    assert list(pickle.loads(pickle.dumps(model)).predict(X)) == list(model.predict(X))
    assert hasattr(model.set_params(adaline=twin.LogisticRegression()), "predict_proba")
    with pytest.raises(ValueError, match="must be a model with transform"):
        twin.make_pipeline(twin.Adaline(), twin.Adaline()).fit(X, Y)


def test_the_scaler_keeps_the_detail_of_a_column_far_from_zero(twin):
    rows = [[2.0**52 + step, 0.1, 1e200 * step, 1e-200 * step] for step in (0, 1, 0, 1)]
    scaler = twin.StandardScaler().fit(rows)
    assert_allclose(scaler.transform(rows[:2]), [[-1, 0, -1, -1], [1, 0, 1, 1]], rtol=1e-15)


def test_the_scaler_merges_blocks(monkeypatch):
    monkeypatch.setattr("twinlearn_fast.arrays.BLOCK_VALUES", 8)
    found, _ = compare(lambda twin: twin.StandardScaler().fit_transform(X))
    assert_allclose(np.std(found["value"], axis=0), 1)


def test_the_twins_list_their_names(twin):
    assert dir(twin) == twinlearn.__all__
    assert not hasattr(twin, "LinearRegression")
