"""Linear models whose weights a float's rounding would choose, each with its right answer."""

import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq

import twinlearn
import twinlearn_fast
from tests.differential.harness import OPTIMISED, TWINS, compare_models
from tests.differential.strategies import Recipe
from tests.unit.test_short_cuts import spy
from twinlearn import ConvergenceWarning
from twinlearn_fast import estimation, exact, long_newton, quasi_newton
from twinlearn_fast.conditioning import find_frame


def balance(strength):
    """The z at which a row's error, φ(−z), equals strength × z."""
    return brentq(lambda z: np.logaddexp(0, z) + math.log(strength * z), 1, 100, xtol=1e-14)


@pytest.mark.parametrize("unit", [1e5, 1e8, 1e11])
def test_a_weak_penalty_alone_holds_a_separated_row(twin, unit):
    X = [[0.0], [0.0], [unit]]  # The first two conflict, and fix the intercept at all but 0.
    model = twin.LogisticRegression(C=1.0).fit(X, [0, 1, 1])
    assert model.decision_function([[unit]])[0] == pytest.approx(balance(unit**-2), rel=1e-8)
    assert model.history_[-1] == pytest.approx(2 * math.log(2))


@pytest.mark.parametrize(("form", "share"), [("softmax", 2 / 3), ("pivot", 2)])
def test_a_separated_class_stops_where_the_penalty_balances_it(twin, form, share):
    # Classes 0 and 1 overlap at −1e10, and class 2 is alone at 1e10.
    model = twin.LogisticRegression(C=1.0, form=form, fit_intercept=False)
    z = np.array(model.fit([[-1e10], [-1e10], [1e10]], [0, 1, 2]).decision_function([[1e10]]))[0]
    # With a lead of t the cost is 2·(½e⁻ᵗ) + 2e⁻ᵗ and a constant, and the penalty ½·share·λt².
    assert_allclose(z[2] - z[:2], balance(share * 1e-20 / 3), rtol=1e-8)


def test_copies_of_a_huge_column_share_its_weight_equally(twin):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 1)), rng.integers(0, 2, 30)
    alone = twin.LogisticRegression(tol=1e-12).fit(x, y)
    model = twin.LogisticRegression(C=1.0).fit(np.c_[x, x] * 1e11, y)
    assert_allclose(model.coef_[0], alone.coef_[0][0] / 2e11, rtol=1e-7)


@pytest.mark.parametrize("K", [2, 3])
def test_a_constant_timestamp_stands_in_for_the_intercept(twin, K):
    rng = np.random.default_rng(1)
    x, y = rng.integers(0, 2000, (40, 1)).astype(float), rng.integers(0, K, 40)
    X = np.c_[np.full(40, 1.7e9), x + 1.7e9]
    model = twin.LogisticRegression(fit_intercept=False).fit(X, y)
    plain = twin.LogisticRegression(tol=1e-12).fit(x, y)
    assert_allclose(model.predict_proba(X), plain.predict_proba(x), rtol=1e-11)
    assert not np.any(model.intercept_)
    assert_allclose(*(np.array(m.summary().se)[..., 1] for m in (model, plain)), rtol=1e-8)


@pytest.mark.parametrize("K", [2, 3])
def test_standard_errors_of_columns_that_are_all_but_dependent(twin, K):
    rng = np.random.default_rng(2)
    (u, v), y = rng.integers(50, 90, (2, 40)).astype(float), rng.integers(0, K, 40)
    near = twin.LogisticRegression().fit(np.c_[u, u + v / 2**21], y).summary()
    apart = twin.LogisticRegression(tol=1e-12).fit(np.c_[u, v / 2**21], y).summary()
    for name in "coef", "se":  # The intercept and the last weight are the same in both.
        assert_allclose(*(np.array(getattr(s, name))[..., ::2] for s in (near, apart)), rtol=1e-8)
    assert near.deviance == pytest.approx(apart.deviance, rel=1e-12)


@pytest.mark.parametrize(("value", "intercept"), [(0.1, True), (1e170, True), (0.0, False)])
def test_a_penalised_column_that_never_varies_gets_exactly_0(twin, value, intercept):
    rng = np.random.default_rng(0)
    X, y = np.c_[rng.normal(size=(300, 2)), np.full(300, value)], np.arange(300) % 3
    X[y == 1, 2] += rng.normal(size=100)  # It varies only outside the fit of class 0 against 2.
    model = twin.LogisticRegression(C=1.0, form="independent", fit_intercept=intercept)
    assert model.fit(X, y).coef_[0][2] == 0


def test_a_column_that_varies_in_one_row_is_not_idle(twin):
    X, y = np.zeros((300, 1)), np.arange(300) % 2
    X[1] = 1
    assert twin.LogisticRegression(C=1.0).fit(X, y).coef_[0][0] > 0.3


def test_a_flat_fit_that_reaches_its_cap_warns(twin):
    with pytest.warns(ConvergenceWarning):
        model = twin.LogisticRegression(C=1.0, max_iter=5).fit([[0], [0], [1e11]], [0, 1, 1])
    assert model.n_iter_ <= 5


@pytest.mark.parametrize(
    ("recipe", "params"),
    [
        (
            Recipe(24, 3, "random", ("outliers", "normal", "copy"), ("vast", "plain"), 0.5, 0, 1),
            {"C": 1e-3, "form": "pivot"},
        ),
        (
            Recipe(12, 4, "balanced", ("normal", "sum", "binary"), ("timestamps", "huge"), 8, 1, 0),
            {"C": 1e4, "fit_intercept": False, "class_weight": "balanced"},
        ),
    ],
)
def test_the_twins_agree_on_flat_costs_in_small_blocks(monkeypatch, recipe, params):
    monkeypatch.setattr(long_newton, "ROOT_VALUES", 1)
    found, _ = compare_models("LogisticRegression", params, *recipe.data(), OPTIMISED)
    assert "value" in found and not found["warnings"]


def test_many_rows_are_searched_for_flatness_and_finished():
    X, y = np.zeros((20_001, 1)), np.arange(20_001) % 2
    X[-1], y[-1] = 1e9, 1
    model = twinlearn_fast.LogisticRegression(C=1.0).fit(X, y)
    assert model.decision_function([[1e9]])[0] == pytest.approx(balance(1e-18), rel=1e-8)


@pytest.mark.parametrize(("n", "K"), [(60, 2), (60, 3), (2000, 3)])
@pytest.mark.parametrize("C", [math.inf, 1.0, 1e12])
def test_an_ordinary_fit_takes_no_extra_care(twin, monkeypatch, n, K, C):
    monkeypatch.delattr(twin.long_newton, "flat_newton")
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n, 2)) * [1, 1e3] + 1.7e9, rng.integers(0, K, n)
    assert twin.LogisticRegression(C=C).fit(X, y).n_iter_ < 20


def test_a_fit_too_large_for_care_keeps_its_rough_weights(monkeypatch):
    monkeypatch.setattr(estimation, "MOST_CAREFUL", 10)
    monkeypatch.delattr(long_newton, "flat_newton")
    model = twinlearn_fast.LogisticRegression(C=1.0).fit([[0], [0], [1e11]], [0, 1, 1])
    assert_allclose(model.predict_proba([[0], [1e11]])[:, 1], [0.5, 1])


@pytest.mark.parametrize("n", [3, 5000])
def test_an_exact_product_survives_cancellation(n):
    rng = np.random.default_rng(n)
    A, B = rng.normal(size=(2, n)) * [[1e-100], [1e9]], rng.normal(size=(n, 2)) * [1e-9, 1e100]
    A[:, -1] = -(A[:, :-1] @ B[:-1, 0]) / B[-1, 0]
    truth = [
        [float(sum(map(math.prod, zip(map(Fraction, a), map(Fraction, b))))) for b in B.T]
        for a in A
    ]
    assert_allclose(exact.exact_product(A, B), truth, rtol=1e-14)


TIMESTAMPS = [[1.7e9 + x] for x in (0.1, 0.3, 1.2, 0.7, 2.9, 0.2)]


def exact_adaline(X, y, eta, batches):
    w, D = (
        np.array([Fraction(0)] * (len(X[0]) + 1)),
        np.vectorize(Fraction)(np.c_[[1.0] * len(X), X]),
    )
    for rows in batches:
        w = w - Fraction(eta) * ((D[rows] @ w - (2 * np.array(y, object)[rows] - 1)) @ D[rows])
    return w.astype(float)


@pytest.fixture(params=[True, False], ids=["retraced", "too long to retrace"])
def retracing(request, monkeypatch):
    if not request.param:
        for twin in TWINS:
            monkeypatch.setattr(twin.long_descent, "MOST_RETRACED", 0)


@pytest.mark.filterwarnings("ignore::twinlearn.ConvergenceWarning")
class TestStepsThatCancel:
    @pytest.mark.parametrize("copies", [1, 7])
    def test_adaline_on_balanced_timestamps(self, twin, retracing, copies):
        X, y = [x * copies for x in TIMESTAMPS], [0, 0, 0, 1, 1, 1]
        model = twin.Adaline(epochs=3).fit(X, y)
        truth = exact_adaline(X, y, model.eta_, [slice(None)] * 3)
        assert_allclose([*model.intercept_, *model.coef_[0]], truth, rtol=1e-12)

    @pytest.mark.parametrize("K", [2, 3])
    def test_logistic_descent_on_balanced_timestamps(self, twin, retracing, K):
        y = np.arange(6) % K
        model = twin.LogisticRegression(solver="gd", max_iter=2, tol=0).fit(TIMESTAMPS, y)
        # So near 0, p − 1/K is z/4 for two classes and z/K for more.
        x = np.ravel(TIMESTAMPS)
        first = model.eta_ * ((y == K - 1) - 1 / K) @ (x - x[0])
        truth = first * (2 - model.eta_ * (x @ x) / (4 if K == 2 else K))
        assert model.coef_[-1][0] == pytest.approx(truth, rel=1e-9, abs=0)

    def test_rows_that_conflict_in_pairs_never_diverge(self, twin):
        X = [[1e9 / 3], [1e9 / 7]] * 3
        model = twin.LogisticRegression(solver="gd", eta=0.01).fit(X, [0, 1, 2] * 2)
        assert not np.any(model.coef_)

    def test_stochastic_adaline(self, twin):
        X, y = [[0.0, 2000.0], [-478261770.26131266, 2000.0]], [0, 1]
        model = twin.Adaline(solver="stochastic", epochs=1).fit(X, y)
        truth = exact_adaline(X, y, model.eta_, [[0], [1]])
        assert_allclose([*model.intercept_, *model.coef_[0]], truth, rtol=1e-14)

    @pytest.mark.parametrize("solver", ["gd", "sgd"])
    @pytest.mark.parametrize(
        "params",
        [
            {},
            {"C": 2.0, "class_weight": {0: 2.0, 1: 0.5, 2: 1.5}},
            {"form": "pivot", "pivot": 1, "fit_intercept": False},
            {"form": "independent", "class_weight": "balanced"},
        ],
    )
    def test_retracing_ordinary_steps_changes_nothing(self, twin, monkeypatch, solver, params):
        X, y, Q = Recipe(9, 3, "rare", ("normal", "tenths"), ("plain",), 1.0, False, 0).data()

        def weights():
            model = twin.LogisticRegression(solver=solver, max_iter=3, tol=0, **params).fit(X, y)
            if "form" not in params:
                model.partial_fit(Q, [0, 1, 2] * 2)
            return np.c_[model.intercept_, model.coef_]

        plain = weights()
        monkeypatch.setattr(twin.long_descent, "CANCELLED", math.inf)
        assert_allclose(weights(), plain, rtol=1e-12)
        assert not np.array_equal(weights(), plain)

    def test_a_penalty_that_erases_each_step(self, twin):
        model = twin.LogisticRegression(solver="gd", C=0.01, eta=0.01, max_iter=2, tol=0)
        (w,) = model.fit([[-45.0], [45.0]], [0, 1]).coef_[0]
        assert w == pytest.approx(0.9 / (1 + math.exp(0.45 * 45)), rel=1e-7, abs=0)


def test_classes_with_tied_scores_get_equal_probabilities(twin):
    model = twinlearn.LogisticRegression(C=1.0).fit([[0], [1], [2]], [0, 1, 2])
    state = {"coef_": [[-0.6], [0.3], [0.1 + 0.2]], "_level": [0.0] * 3, "intercept_": [0.0] * 3}
    tied = twin.LogisticRegression(C=1.0).fit([[0], [1], [2]], model.classes_)
    vars(tied).update({name: tied._container(value, float) for name, value in state.items()})
    tied._origin = tied._container([0.0], float)
    assert_allclose(tied.predict_proba([[-1e3], [1e20]]), [[1, 0, 0], [0, 0.5, 0.5]], atol=1e-99)


def test_the_twins_agree_on_a_standard_error_that_only_the_least_penalty_bounds():
    columns = ("binary", "sparse", "outliers", "sparse", "constant", "tenths", "outliers")
    X, y, _ = Recipe(40, 3, "sorted", columns, ("plain",), 0.0, False, 2046).data()
    params = {"form": "pivot", "pivot": 0, "fit_intercept": False, "tol": 1e-12}
    errors = [twin.LogisticRegression(**params).fit(X, y).summary().se for twin in TWINS]
    assert_allclose(*errors, rtol=1e-7)
    assert np.max(errors) > 1e11


def test_a_rough_hessian_that_vanishes_is_not_divided_by():
    memory = [(np.ones((1, 1)), np.ones((1, 1)), 1.0)]
    assert quasi_newton._corrected(lambda g: 0 * g, memory, np.full((1, 1), 3.0)) == 3


def test_a_class_that_outweighs_the_others_by_a_hundred_digits(twin):
    X, y, _ = Recipe(12, 3, "balanced", ("normal",) * 2, ("years", "plain"), 0.5, False, 0).data()
    model = twin.LogisticRegression(C=1e15, form="pivot", class_weight={0: 1e120}, max_iter=50)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        assert list(model.fit(X, y).predict(X[np.equal(y, 0)])) == [0] * 4


def test_any_tol_is_taken(twin):
    assert twin.LogisticRegression(C=1.0, tol=1e300).fit([[0], [1]], [0, 1]).n_iter_ == 1


@pytest.mark.parametrize("astray", [0, 2], ids=["from the rough fit", "from 0"])
def test_a_flat_fit_reports_its_penalised_cost(twin, monkeypatch, astray):
    monkeypatch.setattr(long_newton, "ASTRAY", astray)
    X, y = np.array([[0, -1], [0, 1], [0, 2], [1e11, 0]]), np.array([0, 1, 0, 1])
    model = twin.LogisticRegression(C=1.0).fit(X, y)
    w, z = np.array(model.coef_[0]), model.decision_function(X)
    assert z[-1] == pytest.approx(balance(1e-22), rel=1e-3)
    cost = np.logaddexp(0, (1 - 2 * y) * z).sum() + w @ w / 2
    assert model.history_[-1] == pytest.approx(cost, rel=1e-12)


def test_the_careful_frame_shifts_only_the_columns_that_it_can_shift_exactly():
    X = np.array([[1.7e9, -1.7e9, 0.1, -0.1], [1.8e9, -1.8e9, 0.7, -0.7]])
    J = long_newton.Careful(estimation.Problem(X, np.arange(2)), np.zeros(4), ())
    assert J.centre.tolist() == [1.7e9, -1.7e9, 0, 0]


def test_the_careful_frame_brings_every_column_near_1():
    X = np.array([[1.7e9, -1e-9, -1e9, 3.0], [1.7e9 - 50, 0.0, 1.0, 1e20]])
    J = long_newton.Careful(estimation.Problem(X, np.arange(2)), np.zeros(4), ())
    assert (abs(J.D).max(axis=0) // 1).tolist() == [1] * 5


def test_careful_steps_begin_where_the_rough_fit_ended():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 2)) + np.array([1.7e9, 0]), rng.integers(0, 2, 40)
    problem, frame, root = estimation.Problem(X, y), find_frame(X, intercept=True), np.ones(2)
    rough = estimation.newton_fit(problem, frame, root, tol=1e-12, max_iter=50)
    fit = long_newton.flat_newton(problem, root, rough, frame.centre, frame.centre, max_iter=1)
    assert fit.converged
    assert_allclose(fit.W, rough.W)
    assert_allclose(fit.history, rough.history)


def test_decimal_steps_that_run_out_have_not_converged():
    problem = twinlearn.estimation.Problem([[0.0], [1.0]], [0, 1], [1.0, 1.0])
    fits = [twinlearn.long_newton.flat_newton(problem, [1.0], (), [0.0], cap) for cap in (2, 20)]
    assert [fit.converged for fit in fits] == [False, True]


@pytest.mark.filterwarnings("ignore::twinlearn.ConvergenceWarning")
@pytest.mark.parametrize("spare", [-1, 0])
def test_retracing_stops_at_its_limit_of_rows_times_epochs_times_weights(twin, monkeypatch, spare):
    monkeypatch.setattr(twin.long_descent, "MOST_RETRACED", 6 * 5 * (3 * 2) + spare)
    calls = spy(monkeypatch, twin.long_descent, "digits")
    twin.LogisticRegression(solver="gd", max_iter=5, tol=0).fit(TIMESTAMPS, [0, 1, 2] * 2)
    assert len(calls) == 1 + spare
