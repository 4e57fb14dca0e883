"""Inputs on which the generated cases once parted the twins, each with its right answer."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
import twinlearn_fast
from tests.differential.paths import shrunk
from tests.differential.strategies import Recipe


@pytest.mark.parametrize("unit", [1e12, 1e170])
def test_a_vanishing_penalty_stops_at_the_least(twin, unit):
    model = twin.LogisticRegression(C=1e4).fit([[-unit], [unit]], [0, 1])
    (z,) = model.decision_function([[unit]])
    # The frame's unit is the whole gap, so the cost is 2·ln(1 + e⁻ᶻ) + ½·1e-24·(2z)².
    assert math.exp(-z) / (2e-24 * z) == pytest.approx(1)


def test_the_least_penalty_ignores_the_fast_twins_sample():
    X = np.random.default_rng(0).normal(size=(30, 2)) * 1e20
    with shrunk("newton", ["sampled frame"]):
        fits = [t.LogisticRegression(C=1).fit(X, X[:, 0] > 0) for t in (twinlearn, twinlearn_fast)]
    assert_allclose(*(fit.decision_function(X) for fit in fits), rtol=1e-6)


def test_newton_survives_a_singular_hessian(twin):
    columns = ("normal", "normal", "binary", *["normal"] * 4)
    X, y, _ = Recipe(4, 3, "rare", columns, ("huge", "tiny"), 8.0, True, 22903333).data()
    model = twin.LogisticRegression(C=1.0, pivot=0, form="pivot", tol=1e-12).fit(X, y)
    # There are two rows twice over, and the labels of each pair conflict.
    assert_allclose(np.max(model.predict_proba(X), axis=1), 0.5, rtol=1e-6)


def test_newton_descends_on_columns_that_are_all_but_dependent(twin):
    X, y, _ = Recipe(12, 3, "sorted", ("normal", "sum"), ("offset", "years"), 0.0, True, 1).data()
    u, v = (X - X[0]).T
    apart = twin.LogisticRegression().fit(np.c_[u, v - u], y)  # The same model, well conditioned.
    assert twin.LogisticRegression().fit(X, y).history_[-1] == pytest.approx(apart.history_[-1])


def test_box_tidwell_far_from_zero_tests_a_square(twin):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 9, 40) / 1024, rng.integers(0, 2, 40)
    straight, curved = (twin.LogisticRegression().fit(X, y) for X in (x[:, None], np.c_[x, x * x]))
    (test,) = twin.inference.box_tidwell(x[:, None] + 1.7e9, y)
    assert test[0] == pytest.approx(2 * (straight.history_[-1] - curved.history_[-1]), rel=1e-8)


@pytest.mark.parametrize("df", [1, 2])
def test_chi_squared_tail_of_the_least_float(twin, df):
    assert twin.inference.chi_squared_tail(5e-324, df) == 1


def test_bernoulli_keeps_the_digits_of_a_share_near_1(twin):
    model = twin.BernoulliNB(alpha=1e-10).fit([[1], [1], [0]], [0, 0, 1])
    assert_allclose(model.feature_log_prob_[0], -5e-11, rtol=1e-9)


def test_cross_validation_names_the_row_in_the_whole_of_x(twin):
    with pytest.raises(ValueError, match="Row 3, column 0"):
        twin.cross_val_score(twin.GaussianNB(), np.c_[[0, 1, 2, np.nan]], [0, 1, 0, 1], cv=2)


def test_an_svm_stage_with_no_row_near_the_margin():
    X, y = np.repeat([[0.0], [1.0]], 6, axis=0), [0] * 6 + [1] * 6
    with shrunk("svm", ["stages"]):
        model = twinlearn_fast.SVC(C=0.01, gamma=1.0).fit(X, y)
    assert_allclose(model.decision_function([[1.0]]), 0.06 * (1 - math.exp(-1)))


def test_a_faint_second_direction_of_lda_has_unit_variance(twin):
    centres = np.array([[-1.0, 0.0], [0.3, 1e-5], [0.7, 0.0]]) @ [[0.6, 0.8], [-0.8, 0.6]]
    X = (centres[:, None] + [[1, 0], [-1, 0], [0, 1], [0, -1]]).reshape(-1, 2)
    Z = np.reshape(
        twin.LinearDiscriminantAnalysis().fit_transform(X, np.arange(12) // 4), (3, 4, 2)
    )
    assert_allclose(Z.var(axis=1, ddof=1).mean(axis=0), 1, rtol=1e-10)
