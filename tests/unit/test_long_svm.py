"""SVMs whose residuals are lost in a float's rounding, each with an answer found another way."""

import math
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import twinlearn
import twinlearn_fast
from tests.differential.paths import shrunk
from tests.differential.strategies import Recipe
from tests.unit.test_short_cuts import spy
from tests.unit.test_svm import overlapping
from twinlearn import ConvergenceWarning, ModelFileError
from twinlearn.core.saving import MODEL_FORMAT, encode_model, write_document
from twinlearn.core.specs.svm import LONGEST_C
from twinlearn_fast import active_set

YEARS = [[1999.0], [2000.0], [2001.0], [2003.0], [2004.0]]


def least_slack(X, y):
    """Σξ with no charge for w, by linear programming."""
    A = (2 * y - 1)[:, None] * np.c_[np.ones(len(X)), X]
    costs, bounds = [0] * A.shape[1] + [1] * len(X), [(None, None)] * A.shape[1]
    return linprog(
        costs, -np.c_[A, np.eye(len(X))], -np.ones(len(X)), bounds=bounds + [(0, None)] * len(X)
    ).fun


@pytest.mark.parametrize("unit", [1e6, 1e9, 1e40])
def test_in_huge_units_a_linear_machine_has_the_least_slack(twin, unit):
    X, y = overlapping()
    model = twin.SVC(kernel="linear").fit(X * unit, y)
    slacks = np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X * unit))
    assert slacks.sum() == pytest.approx(least_slack(X, y), rel=1e-9)
    assert_allclose(model.slacks_[0], slacks, atol=1e-12)
    assert model.margin_[0] == pytest.approx(1 / np.linalg.norm(model.coef_))
    assert model.history_[-1] == pytest.approx(slacks.sum())


@pytest.mark.parametrize("weights", [None, {0: 3.0, 1: 0.5}])
def test_a_column_in_billions_does_not_hide_the_others(twin, weights):
    X, y = overlapping()
    X = X * [1e9, 1] + [1.7e9, 0]
    model = twin.SVC(kernel="linear", class_weight=weights).fit(X, y)
    slacks = np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))
    C = np.where(y, 0.5, 3.0) if weights else 1
    cost = (np.square(model.coef_).sum() / 2) + (C * slacks).sum()
    assert cost == pytest.approx(model.dual_objective_[0], rel=1e-12)


def test_rows_that_say_nothing_give_weights_of_exactly_0(twin):
    X = [[-3e9, 1.0], [1e9, 2.0], [7e9, 4.0], [-1e9, 1.0], [0.0, 3.0], [6e9, 3.0]]
    model = twin.SVC(kernel="linear").fit(X, [0, 0, 0, 1, 1, 1])  # The classes share their mean.
    assert np.array_equal(model.coef_, [[0, 0]]) and model.margin_[0] == math.inf


def parabolas(twin):
    return twin.SVC(kernel="poly", degree=2, C=1e30).fit(YEARS, [1, 0, 1, 2, 2])


def test_a_polynomial_in_years_is_the_parabola_through_the_margins(twin):
    x = np.array([1998.0, 1999.0, 2000.0, 2000.5])
    found = np.array(parabolas(twin).pairwise_decision_function(x[:, None]))
    assert_allclose(found[:, 0], 2 * (x - 2000) ** 2 - 1, atol=1e-12)
    assert list(parabolas(twin).predict(YEARS)) == [1, 0, 1, 2, 2]


@pytest.mark.parametrize("reader", [twinlearn, twinlearn_fast])
def test_a_saved_machine_keeps_its_digits(twin, reader, tmp_path):
    twin.save(parabolas(twin), tmp_path / "model.json")
    found = reader.load(tmp_path / "model.json").pairwise_decision_function([[2000.5]])
    assert found[0][0] == pytest.approx(-0.5, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("_digits", 0),
        ("_digits", 10**6),
        ("_digits", None),
        ("_long_bias", None),
        *[("_long_bias", ["1", "2", bad]) for bad in ("NaN", "1E+999", "1E-9999999", "x", 1.0)],
    ],
)
def test_damaged_digits_are_refused(twin, name, value, tmp_path):
    content = encode_model(parabolas(twin))
    content["state"][name] = value
    if value is None:
        del content["state"][name]
    write_document(tmp_path / "model.json", MODEL_FORMAT, content)
    with pytest.raises(ModelFileError, match="long"):
        twin.load(tmp_path / "model.json")


def test_a_second_fit_forgets_the_digits_of_the_first(twin):
    model = parabolas(twin).set_params(C=10.0, degree=1).fit([[-1.0], [1.0]], [0, 1])
    assert_allclose(model.decision_function([[0.5]]), [0.5])


def test_rbf_rows_that_all_but_coincide(twin):
    model = twin.SVC(gamma=1.0, C=1e20).fit([[0.0], [1e-7]], [0, 1])
    assert_allclose(model.decision_function([[0.0], [2e-7]]), [-1, 3], rtol=1e-12)


def test_a_users_kernel_is_taken_at_its_word(twin):
    X = [[2.0**20 + x] for x in (0, 1, 2, 3)]  # Their products are exact.
    model = twin.SVC(kernel=lambda x, z: x[0] * z[0], C=100).fit(X, [0, 1, 0, 1])
    assert_allclose(model.decision_function(X), [-1, -1 / 3, 1 / 3, 1], rtol=1e-12)


@pytest.mark.filterwarnings("ignore::twinlearn.ConvergenceWarning")
def test_a_function_that_is_no_kernel_keeps_its_coefficients_in_their_boxes(twin):
    X, y = overlapping(12)
    model = twin.SVC(kernel=lambda x, z: 1e12 * (x[0] * z[0] - x[1] * z[1])).fit(X, y)
    assert np.abs(model.dual_coef_).max() <= 1 and np.isfinite(model.decision_function(X)).all()


def test_a_users_cap_is_not_outrun_in_decimals(twin):
    X, y = overlapping()
    with pytest.warns(ConvergenceWarning):
        assert list(twin.SVC(kernel="linear", max_iter=1).fit(X * 1e9, y).n_iter_) == [1]


@pytest.mark.parametrize("kernel", ["linear", "poly"])
@pytest.mark.parametrize("products", [1, 300])
def test_the_fast_twin_warns_when_decimals_are_too_much_work(monkeypatch, kernel, products):
    monkeypatch.setattr(active_set, "MOST_PRODUCTS", products)
    X, y = overlapping(6 if kernel == "poly" else 40)
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        twinlearn_fast.SVC(kernel=kernel).fit(X * [1e9, 1] + [0, 1e12], y)


def test_a_large_linear_machine_is_finished_too():
    X, y = overlapping(5000, 5)
    with warnings.catch_warnings(action="error"):
        model = twinlearn_fast.SVC(kernel="linear").fit(X * 1e9, y)
    small = twinlearn_fast.SVC(kernel="linear", C=1e3).fit(X, y)  # Past this C, nothing changes.
    assert_allclose(model.decision_function(X * 1e9), small.decision_function(X), atol=1e-5)


def test_a_step_of_rounding_error_is_no_gain(monkeypatch):
    monkeypatch.setattr(active_set, "MOST_PRODUCTS", 0)
    columns = ("sparse", "tenths", "constant", "copy", "copy", "copy", "sum")
    X, y, _ = Recipe(16, 2, "balanced", columns, ("plain",), 0.0, False, 1).data()
    with shrunk("svm", ["few entrants"]):
        model = twinlearn_fast.SVC(C=100.0, class_weight="balanced", tol=1e-12).fit(X, y)
    assert model.duality_gap_[0] < 1e-8


def test_a_weight_whose_terms_cancel_is_0_however_far_the_query(twin):
    X = [[-1.0, 0.1], [-1.0, 0.5], [1.0, 0.2], [1.0, 0.4]]
    model = twin.SVC(kernel="linear", C=0.01).fit(X, [0, 0, 1, 1])
    assert model.decision_function([[1.0, 1e300]])[0] == pytest.approx(0.04)


def test_a_budget_can_be_met_by_a_column_far_finer_than_another(twin):
    X, y = overlapping()
    X, least = X * [1e9, 1], least_slack(X, y)
    model = twin.SVC(kernel="linear", budget=least + 1).fit(X, y)
    assert np.sum(model.slacks_) == pytest.approx(least + 1, rel=1e-5)
    with pytest.raises(ValueError, match=f"at least {math.ceil(least * 100) / 100},"):
        twin.SVC(kernel="linear", budget=least - 1).fit(X, y)


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_a_penalty_near_the_largest_float_warns(twin, kernel):
    with pytest.warns(ConvergenceWarning):
        twin.SVC(kernel=kernel, degree=1, C=1e308).fit([[0], [10], [20], [30]], [0, 1, 0, 1])


def test_longer_decimals_count_as_more_work(monkeypatch):
    monkeypatch.setattr(active_set, "MOST_PRODUCTS", 1e4)
    X, y = [[0], [10], [20], [30]], [0, 1, 0, 1]
    assert twinlearn_fast.SVC(kernel="linear", C=1e20).fit(X, y).coef_ == pytest.approx(1 / 15)
    with pytest.warns(ConvergenceWarning):
        twinlearn_fast.SVC(kernel="linear", C=1e199).fit(X, y)


@pytest.mark.parametrize(("C", "kept"), [(1e6, False), (1e9, True)])
def test_predictions_stay_in_decimals_only_if_they_must(twin, C, kept):
    model = twin.SVC(C=C, tol=1e-12).fit([[0], [0], [1], [2]], [0, 1, 0, 1])
    assert ("_long_coef" in encode_model(model)["state"]) == kept
    assert_allclose(model.decision_function([[1], [2]]), [-1, 1], atol=1e-8)


@pytest.mark.parametrize("spare", [-1, 1])
def test_no_kernel_matrix_is_begun_that_cannot_be_afforded(monkeypatch, spare):
    X, y = overlapping(6)
    products = 6 * 6 / 2 * (X.shape[1] + active_set.COSTS["poly"])  # It is symmetric.
    monkeypatch.setattr(active_set, "MOST_PRODUCTS", products + spare)
    monkeypatch.setattr(active_set, "PLAIN_DIGITS", math.inf)
    calls = spy(monkeypatch, active_set, "long_kernel")
    with pytest.warns(ConvergenceWarning):
        twinlearn_fast.SVC(kernel="poly").fit(X * [1e9, 1] + [0, 1e12], y)
    assert bool(calls) == (spare > 0)


def test_a_margin_far_wider_than_the_data_is_still_finite(twin):
    X = [[-1e6, 0], [1e6, 0], [-1e6, 1e-14], [1e6, 1e-14]]
    model = twin.SVC(kernel="linear", tol=1e-12).fit(X, [0, 0, 1, 1])
    assert model.margin_[0] == pytest.approx(1 / 2e-14)  # Every α is C, which is 1.


def test_the_largest_penalty_is_finished(twin):
    model = twin.SVC(kernel="linear", C=LONGEST_C).fit([[0], [10], [20], [30]], [0, 1, 0, 1])
    assert model.coef_[0][0] == pytest.approx(1 / 15)


def test_floats_settle_the_residuals_that_are_far_from_0(monkeypatch):
    calls = spy(monkeypatch, active_set.LinearSearch, "_residuals")
    X, y = overlapping(200)
    twinlearn_fast.SVC(kernel="linear").fit(X * 1e9, y)
    _, rows = calls[-1]
    assert len(rows) == X.shape[1] + 1  # At the optimum, those on the margin.
