"""Logistic regression: its derivatives, its solvers, and the inputs that break such software."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import twinlearn_fast
from tests.differential.harness import OPTIMISED, compare_models
from tests.differential.samples import SAMPLES
from tests.differential.table.linear import X3, Y3, W, X, Y, summary, w
from twinlearn import CollinearityWarning, ConvergenceWarning, DivergenceError, SeparationWarning
from twinlearn_fast import conditioning, quasi_newton, separation

TABLE = [[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1]


def p1(model, queries):
    return np.array(model.predict_proba(queries))[:, 1]


def finite_differences(f, at):
    at = np.array(at)
    steps = 1e-5 * np.eye(at.size).reshape(-1, *at.shape)
    return [np.ravel(np.subtract(f((at + h).tolist()), f((at - h).tolist()))) / 2e-5 for h in steps]


@pytest.mark.parametrize(
    ("module", "cost", "rows", "y", "at"),
    [("logistic", "cost", X, Y, w), ("multinomial", "cross_entropy", X3, Y3, W)],
)
def test_derivatives_match_finite_differences(twin, module, cost, rows, y, at):
    maths, s = getattr(twin, module), [1.0 + i % 3 for i in range(len(y))]
    slopes = finite_differences(lambda v: getattr(maths, cost)(rows, y, v, s), at)
    assert_allclose(np.ravel(maths.gradient(rows, y, at, s)), np.ravel(slopes), atol=1e-6)
    curves = finite_differences(lambda v: maths.gradient(rows, y, v, s), at)
    assert_allclose(maths.hessian(rows, at, s), curves, atol=1e-6)


@pytest.mark.parametrize("z", [-800, -2.5, 0, 0.3, 50])
def test_two_class_softmax_is_the_sigmoid(twin, z):
    assert_allclose(twin.multinomial.softmax([1.0, 1.0 + z])[1], twin.logistic.sigmoid(z))
    assert_allclose(twin.multinomial.log_softmax([0.0, z])[1], twin.logistic.log_sigmoid(z))


def test_there_is_no_hidden_penalty(twin):
    model = twin.LogisticRegression().fit(*TABLE)
    assert_allclose([*model.intercept_, *model.coef_[0]], [-math.log(3), math.log(9)], rtol=1e-12)
    assert_allclose(model.summary().se, np.sqrt([4 / 3, 8 / 3]), rtol=1e-10)
    model = twin.LogisticRegression(C=1).fit(*TABLE)
    assert_allclose(model.coef_, [[0.6687203975127315]], rtol=1e-10)
    assert_allclose(model.intercept_, [-0.33436019875636575], rtol=1e-10)


def test_timestamps(twin):
    times = [[1_700_000_000 + 3600 * x] for (x,) in TABLE[0]]
    model = twin.LogisticRegression(C=1).fit(times, TABLE[1])
    assert_allclose(model.coef_, [[0.0006103400347868098]], rtol=1e-10)
    assert_allclose(model.intercept_, [-1037579.1577496394], rtol=1e-10)
    assert_allclose(p1(model, times[3:5]), [0.2500000423847246, 0.7499999576152754], rtol=1e-10)
    table = twin.LogisticRegression().fit(times, TABLE[1]).summary()
    assert_allclose([table.coef[1], table.se[1]], [math.log(9) / 3600, 0.0004536092116265145])


@pytest.mark.parametrize("sample", ["two classes", "three classes", "separable"])
@pytest.mark.filterwarnings("ignore::twinlearn.SeparationWarning")
def test_origin_units_order_and_spelling_do_not_matter(twin, sample):
    rows, y, queries = SAMPLES[sample]
    rows, queries = (np.round(np.array(A) * 1024) for A in (rows, queries))
    d = rows.shape[1]
    expected = twin.LogisticRegression().fit(rows, y).predict_proba(queries)
    for move in (lambda A: A + 1.7e15, lambda A: A * [1e-200, 1e200, 1e-9][:d]):
        model = twin.LogisticRegression().fit(move(rows)[::-1], [f"{v}!" for v in y][::-1])
        assert_allclose(model.predict_proba(move(queries)), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "y"),
    [
        ([[1], [2], [3], [7], [8], [9]], [0, 0, 0, 1, 1, 1]),
        ([[0]] * 6 + [[1]] * 3, [0, 0, 0, 0, 1, 1, 1, 1, 1]),
        ([[0, 0], [0, 0], [3, 3], [3, 3], [2, 1], [1, 2]], [0, 1, 0, 1, 0, 1]),
        ([[0, 2], [2, 0], [0, 2], [2, 0], [0.5, 0.5], [1.9, -1]], [0, 0, 1, 1, 2, 2]),
    ],
    ids=["complete", "quasi-complete", "along a diagonal", "one class of three"],
)
def test_separation_is_named_and_falls_back_on_a_unit_penalty(twin, rows, y):
    with pytest.warns(SeparationWarning, match="C=1 on standardised"):
        model = twin.LogisticRegression().fit(rows, y)
    assert model.separated_
    scaled = twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression(C=1)).fit(rows, y)
    assert_allclose(model.predict_proba(rows), scaled.predict_proba(rows), atol=1e-9)
    with pytest.raises(ValueError, match="separation"):
        model.summary()


def test_a_dependent_column_can_show_separation(twin):
    rng = np.random.default_rng(0)
    x, flag = rng.normal(size=60), np.arange(60) < 15
    y = np.where(flag, 1, rng.integers(2, size=60))
    rows = np.column_stack([x, x + flag + 2e-8 * rng.normal(size=60), flag])
    with pytest.warns(SeparationWarning):
        model = twin.LogisticRegression().fit(rows, y)
    z = twin.StandardScaler().fit_transform(rows)
    assert_allclose(p1(model, rows), p1(twin.LogisticRegression(C=1).fit(z, y), z))


@pytest.mark.parametrize("most_direct", [0, 1000])
@pytest.mark.parametrize("K", [2, 3])
def test_the_rounding_in_a_dependent_column_is_not_separation(twin, monkeypatch, most_direct, K):
    monkeypatch.setattr(separation, "MOST_DIRECT", most_direct)
    x, y = np.repeat([0.0, 1.0], K), np.tile(np.arange(K), 2)
    with pytest.warns(CollinearityWarning):
        model = twin.LogisticRegression().fit(np.column_stack([x, x + 2e-8 * y]), y)
    assert not model.separated_
    assert_allclose(model.predict_proba([[0, 0], [1, 1]]), 1 / K)


@pytest.mark.parametrize("far", [1e3, 1e6, 1e12])
def test_a_probability_that_rounds_to_one_is_not_separation(twin, far):
    rows, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    model = twin.LogisticRegression().fit([*rows, [far]], [*y, 1])
    assert p1(model, [[far]]) == 1
    assert_allclose(model.coef_, twin.LogisticRegression().fit(rows, y).coef_, rtol=1e-7)


def test_a_narrow_overlap_is_not_separation(twin):
    model = twin.LogisticRegression().fit([[0], [1 + 1e-6], [1], [2]], [0, 0, 1, 1])
    assert not model.separated_
    assert_allclose(model.coef_, [[math.log(4e6)]], rtol=1e-5)


def test_the_dummy_trap_is_named_and_the_probabilities_stay_right(twin):
    groups = pd.get_dummies([*"aaabbbbccccc"])
    with pytest.warns(CollinearityWarning, match="column 'c' can be made"):
        model = twin.LogisticRegression().fit(groups, [0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1, 1])
    assert (list(model.dropped_), model.coef_[0][2]) == ([2], 0)
    assert_allclose(p1(model, np.eye(3)), [1 / 3, 3 / 4, 2 / 5])
    with pytest.raises(ValueError, match="collinearity: drop column 'c'"):
        model.summary()


@pytest.mark.filterwarnings("ignore::twinlearn.CollinearityWarning")
@pytest.mark.parametrize(("noise", "dropped"), [(3e-8, [1]), (4e-7, [])])
def test_the_collinearity_threshold(twin, noise, dropped):
    a, b, _ = np.array(X).T
    model = twin.LogisticRegression().fit(np.c_[a, a + noise * b], Y)
    assert list(model.dropped_) == dropped
    same = np.c_[a] if dropped else np.c_[a, b]
    expected = p1(twin.LogisticRegression().fit(same, Y), same)
    assert_allclose(p1(model, np.c_[a, a + noise * b]), expected, atol=1e-6)


def test_a_class_weight_is_a_repeated_row(twin):
    repeated = [(x, y) for x, y in zip(X3, Y3) for _ in range(3 if y == 1 else 1)]
    weighted = twin.LogisticRegression(C=2, class_weight={1: 3}).fit(X3, Y3)
    assert_allclose(weighted.coef_, twin.LogisticRegression(C=2).fit(*zip(*repeated)).coef_, 1e-7)
    with pytest.raises(ValueError, match="class_weight names 9"):
        twin.LogisticRegression(class_weight={9: 3}).fit(X3, Y3)


def test_the_threshold_moves_labels_and_not_probabilities(twin):
    model = twin.LogisticRegression(threshold=0.8).fit(*TABLE)
    assert list(model.predict([[0], [1]])) == [0, 0]
    assert list(model.set_params(threshold=0.2).predict([[0], [1]])) == [1, 1]
    assert_allclose(p1(model, [[0], [1]]), [0.25, 0.75])
    with pytest.raises(ValueError, match="threshold is for two classes"):
        twin.LogisticRegression(threshold=0.8).fit(X3, Y3)


def test_the_three_forms(twin):
    softmax, pivot, independent = (
        twin.LogisticRegression(form=form, pivot=1).fit(X3, Y3)
        for form in ("softmax", "pivot", "independent")
    )
    assert_allclose(np.sum(softmax.coef_, axis=0), 0, atol=1e-12)
    assert_allclose(pivot.coef_, np.subtract(softmax.coef_, softmax.coef_[1]), atol=1e-8)
    assert_allclose(softmax.summary().se, pivot.summary().se)
    pair = twin.LogisticRegression().fit(*zip(*[(x, y == 2) for x, y in zip(X3, Y3) if y]))
    assert_allclose(independent.coef_[1:], [[0, 0, 0], pair.coef_[0]], atol=1e-8)
    with pytest.raises(ValueError, match="pivot is 5"):
        twin.LogisticRegression(pivot=5).fit(X3, Y3)


def test_a_gradient_step_matches_a_hand_calculation(twin):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        model = twin.LogisticRegression(solver="gd", eta=0.1, max_iter=1)
        model.fit([[1], [2], [3], [4]], [0, 1, 0, 1])
    assert_allclose([*model.intercept_, *model.coef_[0]], [0, 0.1])
    assert_allclose(model.history_, [2.7099], atol=5e-5)


@pytest.mark.parametrize(("solver", "reach"), [("gd", 1e-3), ("sgd", 0.05)])
@pytest.mark.parametrize(("rows", "y"), [(X, Y), (X3, Y3)])
def test_descent_approaches_newtons_optimum(twin, solver, reach, rows, y):
    model, exact = (
        twin.LogisticRegression(C=0.2, solver=s).fit(rows, y) for s in (solver, "newton")
    )
    assert_allclose(model.predict_proba(rows), exact.predict_proba(rows), atol=reach)


def test_descent_on_timestamps_never_claims_to_have_converged(twin):
    with pytest.warns(ConvergenceWarning):
        twin.LogisticRegression(solver="gd", max_iter=9).fit(np.add(TABLE[0], 1.7e9), TABLE[1])


def test_caps_and_divergence_are_reported(twin):
    with pytest.warns(ConvergenceWarning, match="'newton' stopped at max_iter=2"):
        model = twin.LogisticRegression(max_iter=2).fit(X, Y)
    with pytest.raises(ValueError, match="did not reach the maximum"):
        model.summary()
    with pytest.raises(DivergenceError):
        twin.LogisticRegression(solver="gd", eta=100, max_iter=3).fit(*TABLE)


def test_partial_fit_takes_one_step_a_row(twin):
    model = twin.LogisticRegression(eta=0.5).partial_fit([[2]], ["b"], classes=["b", "a"])
    assert_allclose([*model.intercept_, *model.coef_[0]], [0.25, 0.5])
    step = 0.5 / (1 + math.exp(-0.75))
    model.partial_fit([[1]], ["a"])
    assert_allclose([*model.intercept_, *model.coef_[0]], [0.25 - step, 0.5 - step])
    for arguments, message in [
        (([[1]], ["c"]), "Row 0 of y is 'c'"),
        (([[1, 2]], ["a"]), "X has 2 features"),
        (([[1]], ["a"], ["a", "z"]), "was started with"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(*arguments)
    assert_allclose(model.coef_, [[0.5 - step]])
    with pytest.raises(ValueError, match="classes must be passed"):
        twin.LogisticRegression().partial_fit([[1]], [0])


@pytest.mark.parametrize(
    "params", [{"C": 1}, {"class_weight": "balanced"}, {"form": "independent"}, {"solver": "sgd"}]
)
def test_summary_refuses_what_is_not_maximum_likelihood(twin, params):
    with pytest.raises(ValueError, match="no valid standard errors"):
        twin.LogisticRegression(**params).fit(X3, Y3).summary()


PATHS = {
    "sampled": {"START_ROWS": 1, "HESSIAN_ROWS": 3, "HESSIAN_STEPS": 0, "CHEAP": 0},
    "symmetric": {"SYMMETRIC_FROM": 0, "GRAM_VALUES": 0, "GRAM_ROWS": 7},
    "blocks": {"MOST_WHOLE": 0, "CHEAP": 0},
    "diagonal": {"MOST_BLOCK": 0, "CHEAP": 0},
    "no copy": {"COPY_VALUES": 0, "GRAM_VALUES": 0, "GRAM_ROWS": 7, "FRAME_ROWS": 3},
    "conjugate gradient": {"MOST_DIRECT": 0},
}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("params", [{}, {"C": 2, "form": "pivot", "class_weight": "balanced"}])
def test_each_path_for_large_inputs_reaches_the_references_fit(monkeypatch, path, sample, params):
    for name, value in PATHS[path].items():
        module = next(m for m in (quasi_newton, conditioning, separation) if hasattr(m, name))
        monkeypatch.setattr(module, name, value)
    data, extras = SAMPLES[sample], (("separated_", "dropped_"), summary)
    found, _ = compare_models("LogisticRegression", params, *data, OPTIMISED, *extras)
    assert "value" in found


@pytest.mark.parametrize(("n", "d", "K", "C"), [(30_000, 8, 2, math.inf), (300, 2_000, 4, 1)])
def test_the_gradient_vanishes_at_full_size(n, d, K, C):
    rng = np.random.default_rng(0)
    y = rng.integers(K, size=n)
    rows = rng.normal(size=(n, d)) + 0.3 * rng.normal(size=(K, d))[y] + 1
    model = twinlearn_fast.LogisticRegression(C=C).fit(rows, y)
    errors = (model.predict_proba(rows) - np.eye(K)[y])[:, -len(model.coef_) :]
    assert_allclose(errors.sum(axis=0), 0, atol=1e-8 * n)
    assert_allclose(errors.T @ rows + model.coef_ / C, 0, atol=1e-8 * n)


@pytest.mark.parametrize("spoiler", [False, True])
def test_a_few_rows_outside_the_sample_decide_separation(spoiler):
    rng = np.random.default_rng(1)
    a, y, rare = rng.normal(size=5000), rng.integers(2, size=5000), np.zeros(5000)
    rare[[11, 12, 13]], y[[11, 12, 13]] = 1, [1, 1, not spoiler]
    problem = twinlearn_fast.estimation.Problem(np.c_[a + rare, a - rare], y)
    fit = twinlearn_fast.estimation.unpenalised_fit(
        problem, conditioning.find_frame(problem.X, True)
    )
    assert (fit is not None and fit.dropped == ()) == spoiler


def test_box_tidwell_needs_three_values_and_none_below_zero(twin):
    y = [0, 0, 1, 0, 1, 1, 0, 1, 0]  # A bend fits the shares ⅓, ⅔, ⅓, and a line only 4⁄9.
    for values, testable in [([0, 1, 2], True), ([-0.5, 1, 2], False), ([0, 1, 1], False)]:
        (found,) = twin.inference.box_tidwell([[v] for v in values for _ in range(3)], y)
        assert (found is not None) == testable
        if found:
            bent = 3 * math.log(1 / 3) + 6 * math.log(2 / 3)
            straight = 4 * math.log(4 / 9) + 5 * math.log(5 / 9)
            assert found.statistic == pytest.approx(2 * (bent - straight))


def test_the_estimate_keeps_its_digits_far_from_the_origin(twin):
    w = twin.estimation.maximum_likelihood(np.add(TABLE[0], 1e12).tolist(), TABLE[1])
    assert_allclose(w, [-math.log(3) - 1e12 * math.log(9), math.log(9)], rtol=1e-10)
