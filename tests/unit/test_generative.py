"""Naive Bayes, LDA and QDA: invariances, ties, errors, files and the fast twin's paths."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
import twinlearn_fast
from tests.differential.harness import CLOSED_FORM, compare, compare_models
from twinlearn.core.saving import decode_model, encode_model

LDA, QDA = "LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"
COUNTING = ["MultinomialNB", "BernoulliNB", "CategoricalNB"]
NAMES = ["GaussianNB", LDA, QDA, *COUNTING]
SHRUNK = {"shrinkage": 0.3}
GAUSSIAN = [("GaussianNB", {}), (LDA, {}), (QDA, {}), (LDA, SHRUNK), (QDA, SHRUNK)]

y = np.arange(40) % 3
X = np.random.default_rng(0).integers(0, 6, (40, 3)) + np.outer(y, [1.0, 0.0, 2.0])


def fit(twin, name, rows=X, labels=y, **params):
    return getattr(twin, name)(**params).fit(rows, labels)


def agree(name, params, rows, labels, queries):
    outcome, _ = compare_models(name, params, rows, labels, queries, CLOSED_FORM)
    assert outcome["warnings"] == []
    return outcome


@pytest.mark.parametrize(("name", "params"), GAUSSIAN)
@pytest.mark.parametrize(
    "moved",
    [X + np.array([1.7e9, 0, -1e15]), X * [1e-9, -1e9, 1], X * [1e-300, 1e300, -1e-170]],
    ids=["origin", "units", "extreme units"],
)
def test_origin_and_units_change_nothing(twin, name, params, moved):
    plain, other = fit(twin, name, **params), fit(twin, name, moved, **params)
    assert_allclose(other.predict_log_proba(moved), plain.predict_log_proba(X), atol=1e-10)
    if name == LDA:
        assert_allclose(other.transform(moved), plain.transform(X), atol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_row_order_and_label_spelling_change_nothing(twin, name):
    other = fit(twin, name, np.asfortranarray(X[::-1]), np.array(["c", "b", "a"])[y[::-1]])
    assert_allclose(np.fliplr(other.predict_proba(X)), fit(twin, name).predict_proba(X))


@pytest.mark.parametrize("name", [LDA, QDA])
def test_constant_and_dependent_columns_are_ignored(twin, name):
    padded = np.c_[np.full(40, 0.1), X[:, 0], X, X @ [0.1, 0.7, -0.3] + 5]
    assert_allclose(fit(twin, name, padded).predict_proba(padded), fit(twin, name).predict_proba(X))


def test_distant_classes_do_not_make_columns_look_dependent(twin):
    assert np.all(fit(twin, LDA, X + 1e8 * y[:, None]).coef_[0])


@pytest.mark.parametrize("name", [LDA, QDA])
@pytest.mark.parametrize(
    ("rows", "labels"),
    [(np.c_[X, 0.1 * y], y), (np.c_[X, X[:, 0] + y], y), (X[:3], y[:3]), (X.T, y[:3])],
    ids=["flat in each class", "dependent in each class", "one row a class", "wide"],
)
def test_shrinkage_cures_a_singular_covariance(twin, name, rows, labels):
    with pytest.raises(ValueError, match=r"is singular.*Raise shrinkage"):
        fit(twin, name, rows, labels)
    assert list(fit(twin, name, rows, labels, shrinkage=1e-3).predict(rows)) == list(labels)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("K", "winner"), [(2, 1), (3, 0)])
def test_classes_with_the_same_rows_tie(twin, name, K, winner):
    rows = np.concatenate([np.roll(X[:9], k, axis=0) for k in range(K)]) * 0.1
    model = fit(twin, name, rows, np.arange(K).repeat(9))
    assert set(model.predict(X * 0.1)) == {winner}
    assert_allclose(model.predict_proba(X * 1e7), 1 / K, atol=1e-7)


@pytest.mark.parametrize("name", ["GaussianNB", LDA, QDA])
def test_a_midpoint_ties_and_a_near_miss_does_not(twin, name):
    rows = [[0.1], [0.3], [0.5], [0.7], [0.9], [1.1]]
    queries = [[0.4 - 1e-10], [0.4], [0.4 + 1e-10]]
    assert list(fit(twin, name, rows[:4], [0, 0, 1, 1]).predict(queries)) == [0, 1, 1]
    assert list(fit(twin, name, rows, [0, 0, 1, 1, 2, 2]).predict(queries)) == [0, 0, 1]


def test_the_log_of_a_share_near_1_keeps_its_digits(twin):
    found = twin.naive_bayes.smoothed_log_probabilities([2, 1e15], alpha=1)
    assert_allclose(found[1], -3e-15, rtol=1e-12)


def test_the_projection_whitens_and_keeps_the_scores(twin):
    model = fit(twin, LDA)
    T = np.array(model.transform(X))
    assert_allclose(T, (X - X.mean(axis=0)) @ model.scalings_, atol=1e-12)
    pooled = twin.covariance.pooled_covariance([T[y == k].tolist() for k in range(3)])
    assert_allclose(pooled, np.eye(2), atol=1e-12)
    assert (T[y == 0].mean(axis=0) < 0).all()
    assert_allclose(fit(twin, LDA, T).predict_proba(T), model.predict_proba(X))
    assert_allclose(X @ np.transpose(model.coef_) + model.intercept_, model.decision_function(X))


def test_repeated_and_missing_directions_agree():
    cross = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])
    labels = np.arange(4).repeat(4)
    square, line = (np.concatenate([m + cross for m in ms]) for ms in (3 * cross, [0, 1, 2, 4]))
    assert np.linalg.matrix_rank(agree(LDA, {}, square, labels, cross)["value"]["transform"]) == 2
    assert [row[1] for row in agree(LDA, {}, line, labels, cross)["value"]["transform"]] == [0] * 4


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        (LDA, {"priors": [0.5, 0.5]}, "priors has 2 entries, but y has 3 classes"),
        (QDA, {"priors": [0.5, 0.5, 0.5]}, "add up to 1.5"),
        ("BernoulliNB", {"priors": [0.5, 0.5, 0]}, r"priors\[2\] must be a number above 0"),
        ("GaussianNB", {"priors": "equal"}, "priors must be a list"),
        ("GaussianNB", {"var_smoothing": -1}, "var_smoothing must be"),
        ("GaussianNB", {"var_smoothing": 0}, "Column 3 is constant in class 0"),
        (LDA, {"shrinkage": 1.5}, "shrinkage must be"),
        ("MultinomialNB", {}, "Row 1, column 3 of X is -1"),
    ],
)
def test_errors_name_their_cause(twin, name, params, message):
    with pytest.raises(ValueError, match=message):
        fit(twin, name, np.c_[X, -1.0 * y], **params)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e308, -1e308, -0.0])
def test_awkward_values_meet_the_same_fate_in_both_twins(name, value):
    padded = np.c_[X, np.ones(40)]
    for column in (1, 3):
        bad = padded.copy()
        bad[7, column] = value
        outcomes = [
            agree(name, {}, padded, y, bad),
            agree(name, {}, padded, y, bad[:, 1:]),
            compare(lambda twin, bad=bad: fit(twin, name, bad).priors_)[0],
            compare(lambda twin, bad=bad: fit(twin, name, bad, y[1:]))[0],
        ]
        assert np.isfinite(value) or all("error" in outcome for outcome in outcomes)


def test_a_row_too_far_to_score_is_named(twin):
    with pytest.raises(ValueError, match=r"Row 1, column 2 of X is over 1e\+50 deviations"):
        fit(twin, QDA).predict([[0, 0, 0], [0, 0, 1e200]])


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_model_loads_in_either_twin(twin, name, tmp_path):
    model = fit(twin, name, priors=np.array([0.2, 0.3, 0.5]))
    twin.save(model, tmp_path / "model.json")
    for other in (twinlearn, twinlearn_fast):
        loaded = other.load(tmp_path / "model.json")
        assert_allclose(loaded.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("GaussianNB", "_variances", [[0.0] * 3] * 3),
        (LDA, "_weights", [[1e300] * 3] * 3),
        (QDA, "_unit", [-1.0] * 3),
        ("MultinomialNB", "priors_", [0.0] * 3),
        ("BernoulliNB", "_log_absent", [[1.0] * 3] * 3),
        ("CategoricalNB", "n_categories_", [1, 1, 1]),
    ],
)
def test_a_forged_state_is_refused(twin, name, key, value):
    content = encode_model(fit(twin, name))
    content["state"][key] = value
    with pytest.raises(ValueError, match=r"out of range|not distinct"):
        decode_model(content, twin.__name__)


@pytest.mark.parametrize(("name", "params"), GAUSSIAN + [(name, {}) for name in COUNTING])
@pytest.mark.parametrize("rows", [X, X * 0.5 + 300], ids=["codes", "shifted"])
def test_the_paths_for_large_inputs(monkeypatch, name, params, rows):
    for module, constant, value in [
        ("arrays", "BLOCK_VALUES", 20),
        ("class_counts", "BLOCK_VALUES", 20),
        ("class_counts", "FEW_CLASSES", 2),
        ("covariance", "ANCHOR_ROWS", 3),
        ("threads", "THREAD_VALUES", 1),
        ("threads", "MOST_THREADS", 2),
        ("covariance", "SMALL_TRIANGLE", 1),
        ("gaussian", "BLOCK_VALUES", 1),
        ("gaussian", "LEAST_BLOCK_ROWS", 7),
        ("naive_bayes", "SHARP", 0.1),
    ]:
        monkeypatch.setattr(getattr(twinlearn_fast, module), constant, value)
    assert "value" in agree(name, params, np.tile(rows, (2, 1)), np.tile(y, 2), rows)


@pytest.mark.parametrize("shrinkage", [1e-4, 1e-3, 1])
def test_wide_lda_on_either_side_of_woodbury(shrinkage):
    rows = np.c_[np.random.default_rng(1).normal(size=(12, 14)), np.ones(12)]
    assert "value" in agree(LDA, {"shrinkage": shrinkage}, rows[:9], y[:9], rows)


@pytest.mark.parametrize("name", [LDA, QDA])
@pytest.mark.parametrize("sizes", [(2, 38), (30, 10)])
def test_dependence_is_judged_over_all_rows_whatever_the_class_sizes(twin, name, sizes):
    labels = np.repeat([0, 1], sizes)
    rows = np.c_[X[:, 0] + 3 * labels, 2 * X[:, 0] + 6 * labels + 1]
    expected = fit(twin, name, rows[:, :1], labels).predict_proba(rows[:, :1])
    assert_allclose(fit(twin, name, rows, labels).predict_proba(rows), expected)
    with pytest.raises(ValueError, match="is singular"):
        fit(twin, name, rows + np.outer(labels, [0, 0.01]), labels)


@pytest.mark.parametrize("name", [LDA, QDA])
def test_rows_are_enough_while_each_class_has_more_than_there_are_columns(name):
    rows = np.random.default_rng(0).normal(size=(12, 10))
    most = 9 if name == LDA else 3  # n − K, and nₖ − 1.
    assert "value" in agree(name, {}, rows[:, :most], y[:12], rows[:, :most])
    assert "singular" in agree(name, {}, rows[:, : most + 1], y[:12], rows)["error"]


@pytest.mark.parametrize("spread", [1, 1e-3, 1e-6, 1e-9, 1e-10, 1e-11, 1e-12, 1e-14])
def test_wide_lda_with_a_column_that_barely_varies_within_a_class(spread):
    rows = np.random.default_rng(1).normal(size=(9, 14))
    rows[:, 0] = y[:9] + spread * rows[:, 0]
    compare(lambda twin: fit(twin, LDA, rows, y[:9], shrinkage=1e-3).predict(rows))


@pytest.mark.parametrize("codes", [[0, 255, 3], [0, 256, 3], [1, 257, 300], [-1, 255, 0.5]])
def test_categories_on_either_side_of_a_byte(codes):
    rows = np.take(codes, X.astype(int) % 3)
    for queries in (rows, rows % 256, np.floor(rows % 256)):
        assert "value" in agree("CategoricalNB", {}, rows, y, np.tile(queries, (30, 1)))
