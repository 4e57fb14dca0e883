import math
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
import twinlearn_fast
from twinlearn import ConvergenceWarning, ModelFileError
from twinlearn.core.saving import MODEL_FORMAT, encode_model, write_document

LINE, SIDES = [[0.0], [2.0], [4.0], [6.0]], [0, 0, 1, 1]


def overlapping(n=40, d=2, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    return rng.normal(size=(n, d)) + 1.5 * np.eye(max(d, classes))[y, :d], y


def test_equations_by_hand(twin):
    svm, X, y, w = twin.svm, [[0, 0], [3, 4], [0.6, 0.8]], [-1, 1, -1], [-2, 1.2, 1.6]
    assert not svm.separates([-1, 1.2, 1.6], X, y)
    assert svm.margin([-6, 1.2, 1.6], X, y) == pytest.approx(2)
    assert_allclose(svm.slacks(w, X, y), [0, 0, 1])
    assert svm.within_budget(w, X, y, 1) and not svm.within_budget(w, X, y, 0.99)
    assert svm.penalty_objective(w, X, y, 3) == pytest.approx(5)
    assert twin.kernels.polynomial_kernel([1, 2], [3, 4], 0.5, 3, 0.5) == 216
    assert twin.kernels.scale_gamma([[0, 100], [2, 104]]) == pytest.approx(1 / 5)


def test_the_gap_is_the_primal_less_the_dual_away_from_the_optimum(twin):
    svm, X, y = twin.svm, [[0.0, 1.0], [2.0, -1.0], [1.5, 0.5], [1.0, 0.0]], [-1, 1, 1, -1]
    alpha, K = [0.5, 0.2, 0.4, 0.1], twin.kernels.kernel_matrix(X, twin.kernels.linear_kernel)
    w = [svm.intercept(alpha, y, K, 2), *svm.dual_weights(alpha, X, y)]
    gap = svm.penalty_objective(w, X, y, 2) - svm.dual_objective(alpha, y, K)
    assert svm.duality_gap(alpha, y, K, 2) == pytest.approx(gap)


@pytest.mark.parametrize("C", [0.01, 1.0, 100.0])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_a_fit_meets_the_kkt_conditions_and_reports_itself_truly(twin, kernel, C):
    X, y = overlapping()
    model = twin.SVC(kernel=kernel, C=C, gamma=0.5, degree=2, tol=1e-9).fit(X, y)
    K = {
        "linear": X @ X.T,
        "rbf": np.exp(-0.5 * ((X[:, None] - X) ** 2).sum(axis=2)),
        "poly": (0.5 * X @ X.T + 1) ** 2,
    }[kernel]
    signs, beta = 2.0 * y - 1, np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    alpha, f = beta * signs, K @ beta + model.intercept_[0]
    assert alpha.min() >= 0 and alpha.max() <= C and abs(beta.sum()) < 1e-11 * C
    assert (signs * f)[alpha < C].min(initial=1) > 1 - 1e-8
    assert (signs * f)[alpha > 0].max() < 1 + 1e-8
    assert_allclose(model.decision_function(X), f, atol=1e-8)
    assert_allclose(model.support_vectors_, X[model.support_])
    assert_allclose(model.slacks_[0], np.maximum(0, 1 - signs * f), atol=1e-8)
    assert model.margin_[0] == pytest.approx((beta @ K @ beta) ** -0.5)
    assert model.dual_objective_[0] == pytest.approx(alpha.sum() - beta @ K @ beta / 2)
    assert 0 <= model.duality_gap_[0] < 1e-7 * C
    assert (
        len(model.history_) == model.n_iter_[0] and np.diff(model.history_).min(initial=0) > -1e-9
    )
    assert model.history_[-1] == pytest.approx(model.dual_objective_[0])


def test_with_every_support_vector_at_its_bound_the_intercept_is_the_midpoint(twin):
    # w = 0.01 × (4 + 10 − 0 − 1), and the rows at 0 and 10 allow −1 ≤ b ≤ 1 − 10w.
    model = twin.SVC(kernel="linear", C=0.01).fit([[0], [1], [4], [10]], SIDES)
    assert_allclose([model.coef_[0][0], model.intercept_[0]], [0.13, -0.65])


def test_a_row_a_hair_inside_its_bound_does_not_choose_the_intercept(twin):
    assert twin.svm.intercept([0.1, 0.1 - 2e-17], [-1, 1], [[0, 0], [0, 4]], 0.1) == pytest.approx(
        -0.2
    )


def test_a_row_on_the_boundary_goes_to_the_later_class(twin):
    model = twin.SVC(kernel="linear", C=0.01).fit([[0.1], [0.5]], ["a", "b"])
    assert (model.decision_function([[0.3]])[0], model.predict([[0.3]])[0]) == (0, "b")


def test_tied_scores_go_to_the_first_class(twin):
    assert np.argmax(twin.svm.one_vs_one_scores([1.0, -1.0, 1.0 + 1e-13], 3)) == 0


def test_hard_margin(twin):
    model = twin.SVC(kernel="linear", C=math.inf).fit([[0], [0.999], [1.001], [2]], SIDES)
    assert model.margin_[0] == pytest.approx(0.001) and list(model.support_) == [1, 2]


@pytest.mark.parametrize(
    ("kernel", "X", "y"),
    [
        ("linear", *overlapping(150, 4)),
        ("linear", [[0, 0], [1, 1], [0, 1], [1, 0]], SIDES),
        ("linear", [[0], [1], [1], [2]], SIDES),
        ("linear", [[5], [5], [5], [5]], SIDES),
        ("rbf", [[0], [1], [1], [2]], SIDES),
        ("poly", *overlapping(60, 1)),
    ],
)
def test_a_hard_margin_on_inseparable_rows_is_an_error(twin, kernel, X, y):
    with pytest.raises(ValueError, match=r"classes 0 and 1 have none.*finite C"):
        twin.SVC(kernel=kernel, C=math.inf).fit(X, y)


@pytest.mark.parametrize("C", [0.003, 0.3])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_budget_that_a_penalty_spends_gives_the_same_machine(twin, kernel, C):
    X, y = overlapping()
    priced = twin.SVC(kernel=kernel, C=C, tol=1e-10).fit(X, y)
    spent = sum(priced.slacks_[0])
    limited = twin.SVC(kernel=kernel, C=77, budget=spent, tol=1e-10).fit(X, y)
    assert sum(limited.slacks_[0]) == pytest.approx(spent, rel=1e-9)
    assert_allclose(limited.decision_function(X), priced.decision_function(X), atol=1e-6)
    refit = twin.SVC(kernel=kernel, C=limited.C_, tol=1e-10).fit(X, y)
    assert refit.margin_[0] == pytest.approx(priced.margin_[0])


def test_a_larger_budget_widens_the_margin_and_means_a_smaller_penalty(twin):
    models = [twin.SVC(kernel="linear", budget=B, tol=1e-9).fit(LINE, SIDES) for B in (0, 0.5, 1)]
    assert_allclose([m.margin_[0] for m in models], [1, 4 / 3, 2], rtol=1e-6)
    assert_allclose([m.C_ for m in models], [math.inf, 0.375, 0.25], rtol=1e-6)


@pytest.mark.parametrize("budget", [0, 2.6, 4, 50])
def test_an_unusable_budget_gives_the_usable_range(twin, budget):
    with pytest.raises(ValueError, match=r"at least 2\.67, .* below 4,"):  # The least is 8/3.
        twin.SVC(kernel="linear", budget=budget).fit(LINE, [0, 1, 0, 1])


def test_the_feature_map_equals_its_kernel(twin):
    X, y = overlapping(20)
    lifted = np.array([twin.kernels.feature_map(x) for x in X.tolist()])
    kernel = twin.kernels.feature_map_kernel
    assert_allclose(twin.kernels.kernel_matrix(X.tolist(), kernel), lifted @ lifted.T)
    implicit = twin.SVC(kernel=kernel, tol=1e-9).fit(X, y).decision_function(X)
    explicit = twin.SVC(kernel="linear", tol=1e-9).fit(lifted, y).decision_function(lifted)
    assert_allclose(implicit, explicit, atol=1e-6)


@pytest.mark.parametrize(("kernel", "unit"), [("linear", 1), ("rbf", 1e-9), ("rbf", 1e80)])
def test_origin_units_row_order_and_spelling_do_not_matter(twin, kernel, unit):
    X, y = overlapping(classes=3)
    X = (X * 64).round() / 64  # So that the shift is exact.
    moved = (X + 1.7e9 * (unit == 1)) * unit
    plain = twin.SVC(kernel=kernel, tol=1e-10).fit(X, y)
    other = twin.SVC(kernel=kernel, tol=1e-10).fit(moved[::-1], ["abc"[k] for k in y[::-1]])
    assert_allclose(other.decision_function(moved), plain.decision_function(X), atol=1e-7)
    assert list(plain.predict(X)) == np.argmax(plain.decision_function(X), axis=1).tolist()


def test_a_column_in_thousands_is_solved(twin):
    X, y = overlapping()
    model = twin.SVC(kernel="linear").fit(X * [1e3, 1], y)
    w = [model.intercept_[0], *model.coef_[0]]
    cost = twin.svm.penalty_objective(w, (X * [1e3, 1]).tolist(), (2 * y - 1).tolist(), 1)
    assert cost == pytest.approx(model.dual_objective_[0], rel=1e-5)


def test_the_iteration_cap_warns(twin):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = twin.SVC(max_iter=1).fit(*overlapping())
    assert list(model.n_iter_) == [1] and model.duality_gap_[0] > 0.01


def test_a_function_that_is_no_kernel_still_ends(twin):
    X, y = overlapping(20)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = twin.SVC(kernel=lambda x, z: math.tanh(np.dot(x, z) - 1)).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()


def test_a_far_query_gets_the_intercept_or_an_error(twin):
    model = twin.SVC().fit(LINE, [0, 0, 0, 1])
    assert_allclose(model.decision_function([[1e9], [-1e308]]), [model.intercept_[0]] * 2)
    with pytest.raises(ValueError, match="Row 1 of X is so large"):
        twin.SVC(kernel="poly").fit(LINE, SIDES).predict([[0], [1e200]])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"kernel": "sigmoid"}, "kernel must be"),
        ({"kernel": lambda x, z: math.nan}, "one finite number"),
        ({"kernel": lambda x, z: x}, "one finite number"),
        ({"kernel": "poly", "gamma": 1e200}, "standardise X"),
        ({"C": 0}, "C must be"),
        ({"gamma": "auto"}, "gamma must be"),
        ({"gamma": 0}, "gamma must be"),
        ({"degree": 0}, "degree must be"),
        ({"coef0": -1}, "coef0 must be"),
        ({"tol": 0}, "tol must be"),
        ({"max_iter": 0}, "max_iter must be"),
        ({"budget": -1}, "budget must be"),
        ({"budget": 1}, "budget is for two classes"),
        ({"budget": 1, "class_weight": "balanced"}, "use C with class_weight"),
    ],
)
def test_bad_parameters(twin, params, message):
    with pytest.raises(ValueError, match=message):
        twin.SVC(**params).fit(LINE, [0, 0, 1, 2])


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_a_saved_model_is_the_fitted_one_in_either_twin(twin, kernel, tmp_path):
    X, y = overlapping(classes=3)
    queries, model = X.copy(), twin.SVC(kernel=kernel).fit(X, y)
    X += 1
    expected = model.decision_function(queries)
    twin.save(model.set_params(kernel="poly", degree=7, gamma=9.0, coef0=3.0), tmp_path / "m.json")
    for other in twinlearn, twinlearn_fast:
        loaded = other.load(tmp_path / "m.json")
        assert_allclose(loaded.decision_function(queries), expected, atol=1e-10)
        assert_allclose(loaded.slacks_, model.slacks_)


def test_a_callable_kernel_is_not_saved(twin, tmp_path):
    model = twin.SVC(kernel=twin.kernels.linear_kernel).fit(LINE, SIDES)
    with pytest.raises(ValueError, match="never a callable"):
        twin.save(model.set_params(kernel="rbf"), tmp_path / "m.json")


@pytest.mark.parametrize(
    "change",
    [
        {"n_support_": [9, 9]},
        {"_kernel_index": 1},
        {"_kernel_index": -1},
        {"_degree": 10**9},
        {"gamma_": -1.0},
        {"dual_coef_": [], "slacks_": []},
    ],
)
def test_an_inconsistent_file_is_refused(twin, change, tmp_path):
    content = encode_model(twin.SVC().fit(LINE, SIDES))
    content["state"] |= change
    write_document(tmp_path / "m.json", MODEL_FORMAT, content)
    with pytest.raises(ModelFileError):
        twin.load(tmp_path / "m.json")
