"""The parts of the logistic solvers, each against its definition.

A solver with an exact gradient reaches the optimum even when a part is wrong, only more slowly.
So comparing fits cannot check the parts.
"""

import math
from collections import deque
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
from twinlearn import descent
from twinlearn_fast import conditioning, estimation, quasi_newton, separation
from twinlearn_fast.conditioning import Design, Frame, find_frame, spread_rows


def objective(n, d, K, lam=0.5, pivot=0):
    rng = np.random.default_rng(0)
    y = rng.integers(K, size=n)
    X = rng.normal(size=(n, d)) + rng.normal(size=(K, d))[y] * 0.5 + rng.normal(size=(n, 1)) + 1
    problem = estimation.Problem(X, y, 1.0 + y, K, pivot)
    return estimation.objective(problem, Design(X, find_frame(X, True)), lam)


def somewhere(J):
    W = np.random.default_rng(1).normal(size=J.free.shape) * 0.2 * J.free
    return J.at(W - W.mean(axis=0) if J.is_softmax else W)


def hessian(J, point):
    return J.loss.hessian(J.design, point.E) + np.diag(np.tile(J.lam, J.loss.m))


def force(monkeypatch, constants, module=quasi_newton):
    for name, value in constants.items():
        monkeypatch.setattr(module, name, value)


def test_newton_backtracks_where_a_whole_step_would_overshoot():
    """On √(1 + w²) a whole step goes from w to −w³. From 2, a quarter of it is the first gain."""
    J = descent.Objective(
        lambda w: math.hypot(1, *w),
        lambda w: [w[0] / math.hypot(1, *w)],
        lambda w: [[math.hypot(1, *w) ** -3]],
    )
    path, done = zip(*islice(descent.newton(J, [2.0], [0], 1e-4), 9))
    assert_allclose(np.ravel(path), [-0.5, 2**-3, -(2**-9), 2**-27, 0], rtol=1e-6, atol=1e-20)
    assert done == (False, False, False, False, True)


@pytest.mark.parametrize(("promised", "t"), [(9900, 0.5), (14_900, 0.25), (15_100, 0.125)])
def test_a_step_must_gain_a_ten_thousandth_of_its_promise(promised, t):
    """The gain at t is 2t − 2t², so the longest step that passes has 2 − 2t > promised / 10⁴."""
    J = descent.Objective(lambda w: 2 * w[0] ** 2 - 2 * w[0], None, None)
    assert descent.step_length(J, [0.0], [1.0], promised) == t


@pytest.mark.parametrize(("n", "size"), [(1000, 50), (10**6, 377), (601, 100)])
def test_a_sample_of_rows_is_even_and_follows_no_period(n, size):
    rows = spread_rows(n, size)
    gaps = np.diff([*rows, n]) * size / n
    assert (len(rows), rows[0]) == (size, 0)
    assert 0.3 < gaps.min() < gaps.max() < 2
    assert set(rows % 6) == set(range(6))


@pytest.mark.parametrize("intercept", [True, False])
def test_the_frame_is_the_median_and_the_usual_distance(twin, intercept):
    columns = [range(-10, 12), [*range(21), 1e20], [7] * 22, [0] * 19 + [1, 2, 4], [0] * 22]
    X = np.array(columns, dtype=float).T
    frame = twin.conditioning.find_frame(X.tolist() if twin is twinlearn else X, intercept)
    assert list(frame.centre) == ([0, 10, 7, 0, 0] if intercept else [0] * 5)
    assert_allclose(frame.scale, [10, 1e5, 1 if intercept else 7, 2, 1])


@pytest.mark.parametrize(
    ("centre", "scale", "copied"),
    [(-9, 2, False), (1e4, 1e4, False), (-50, 2, True), (0, 1e-12, True), (0, 1e12, True)],
)
def test_a_design_has_the_products_of_its_matrix(monkeypatch, centre, scale, copied):
    force(monkeypatch, {"COPY_VALUES": 0, "GRAM_VALUES": 0, "GRAM_ROWS": 4}, conditioning)
    rng = np.random.default_rng(0)
    D, W, E = np.c_[np.ones(9), rng.normal(size=(9, 2))], rng.random((2, 3)), rng.random((2, 9))
    frame = Frame(np.array([centre, 1.0]), np.array([scale, 3.0]))
    X = D[:, 1:] * frame.scale + frame.centre
    design = conditioning.make_design(X, frame)
    assert (getattr(design, "X", None) is not X) == copied
    assert_allclose(design.rows(slice(None)), D)
    assert_allclose(design.scores(W), W @ D.T)
    assert_allclose(design.sums(E), E @ D)
    assert_allclose(design.grams(E[:1])[0], D.T * E[0] @ D)


def test_the_two_loops_are_the_bfgs_updates():
    rng = np.random.default_rng(0)
    A, rough, g = np.cov(rng.normal(size=(5, 20))), rng.random(5) + 1, rng.normal(size=5)
    memory = deque((s, A @ s, s @ A @ s) for s in rng.normal(size=(3, 5)))
    _, last, curvature = memory[-1]
    inverse = np.diag(rough) * curvature / (last * rough @ last)
    for s, t, curvature in memory:
        V = np.eye(5) - np.outer(t, s) / curvature
        inverse = V.T @ inverse @ V + np.outer(s, s) / curvature
    assert_allclose(quasi_newton._corrected(lambda v: rough * v, memory, g), inverse @ g)


@pytest.mark.parametrize(("K", "pivot"), [(2, 0), (3, 0), (3, None)])
def test_a_small_problem_gets_newtons_own_step(K, pivot):
    J = objective(60, 3, K, pivot=pivot)
    point = somewhere(J)
    solve, lifetime = quasi_newton._rough_inverse(J, point, 10)
    g = J.gradient(point)
    assert_allclose(hessian(J, point) @ solve(g).ravel() * J.free.ravel(), g.ravel(), atol=1e-9)
    assert lifetime == 0


@pytest.mark.parametrize("part", ["whole", "blocks", "diagonal"])
def test_a_rough_hessian_is_that_part_of_the_true_one(monkeypatch, part):
    limits = {"whole": {}, "blocks": {"MOST_WHOLE": 0}, "diagonal": {"MOST_BLOCK": 0}}
    force(monkeypatch, {"CHEAP": 0, "HESSIAN_STEPS": 0} | limits[part])
    J = objective(4000, 2, 3, lam=300)
    point = somewhere(J)
    H, g = hessian(J, point), J.gradient(point)
    if part == "blocks":
        H *= np.kron(np.eye(3), np.ones((3, 3)))
    if part == "diagonal":  # Uncorrelated columns and one curvature, for every class alike.
        D = J.design.rows(slice(None))
        moments = np.outer(D.mean(axis=0), D.mean(axis=0)) + np.diag(D.var(axis=0))
        H = np.kron(np.eye(3), J.loss.variances(point.E).mean() * 4000 * moments + np.diag(J.lam))
    expected = np.linalg.solve(H[3:, 3:], g[1:].ravel())
    for rows, reach in [(4000, 1e-9), (1000, 0.1)]:
        solve, lifetime = quasi_newton._rough_inverse(J, point, rows)
        assert_allclose(solve(g).ravel(), [0, 0, 0, *expected], atol=reach * abs(expected).max())
        assert not solve(np.ones(g.shape))[0].any()  # The pivot stays where it is.
        assert lifetime == np.inf if part == "diagonal" else 1 < lifetime < 4


@pytest.fixture
def evaluations(monkeypatch):
    """The number of rows in each evaluation of a cost."""
    found, at = [], quasi_newton.Objective.at
    monkeypatch.setattr(
        quasi_newton.Objective, "at", lambda J, *args: found.append(J.design.n) or at(J, *args)
    )
    return found


@pytest.mark.parametrize(
    ("stretch", "trials"), [(0.8, 1), (1.1, 1), (0.5, 2), (2, 2), (0.05, 3), (30, 4), (1e-4, 5)]
)
def test_the_line_search_stops_where_the_slope_has_flattened(evaluations, stretch, trials):
    J = objective(200, 3, 2, lam=100)
    point = somewhere(J)
    g = J.gradient(point)
    step = -stretch * np.linalg.solve(hessian(J, point), g[0])[None]
    evaluations.clear()
    new = quasi_newton._line_search(J, point, step, -np.vdot(g, step))
    assert len(evaluations) == trials
    assert new.cost == pytest.approx(J.at(new.W).cost, rel=1e-12)
    assert new.cost < point.cost
    if stretch == 1e-4:  # It gives up after four fourfold strides.
        assert_allclose(new.W, point.W + 4**4 * step)
    else:
        assert abs(np.vdot(J.gradient(new), step) / np.vdot(g, step)) <= 0.3


@pytest.mark.parametrize("lam", [0, 3000])
def test_a_sample_gives_a_start_near_the_optimum(evaluations, lam):
    J = objective(8000, 3, 2, lam)
    start = quasi_newton.start(J)
    assert len(evaluations) <= 8
    assert max(evaluations) < 2000
    *_, (best, _) = quasi_newton.newton(J, start, 1e-8, 50)
    assert J.at(start).cost - best.cost < 0.05 * (J.at(0 * start).cost - best.cost)


@pytest.mark.parametrize(
    ("constants", "most"),
    [
        ({}, 8),
        ({"CHEAP": 0, "HESSIAN_ROWS": 5, "HESSIAN_STEPS": 0}, 16),
        ({"CHEAP": 0, "MOST_WHOLE": 0}, 32),
        ({"CHEAP": 0, "MOST_BLOCK": 0}, 70),
    ],
    ids=["exact", "sampled", "blocks", "diagonal"],
)
def test_each_path_reaches_the_optimum_in_few_evaluations(
    monkeypatch, evaluations, constants, most
):
    force(monkeypatch, constants)
    J = objective(600, 8, 4, pivot=None)
    points, done = zip(*quasi_newton.newton(J, np.zeros(J.free.shape), 1e-10, 200))
    assert len(evaluations) <= most
    assert done == ("going",) * (len(done) - 1) + ("converged",)
    last = J.at(points[-1].W)
    assert last.cost == pytest.approx(points[-1].cost, rel=1e-13)
    assert abs(J.gradient(last)).max() < 1e-7


@pytest.mark.parametrize("most_direct", [0, 1000])
def test_the_search_for_separation_takes_newtons_step(monkeypatch, most_direct):
    force(monkeypatch, {"MOST_DIRECT": most_direct}, separation)
    rng = np.random.default_rng(0)
    margins = separation._Margins(rng.normal(size=(30, 4)), np.arange(30) % 3, 3)
    active, (c, g) = (rng.random((3, 30)) < 0.6) & ~margins.own, rng.normal(size=(2, 2, 4))
    A = np.array([margins.along(V)[active] for V in np.eye(8).reshape(8, 2, 4)]).T
    step = separation._newton_step(margins, active, c, g)
    assert_allclose((A.T @ A + np.outer(c, c)) @ step.ravel(), -g.ravel(), atol=3e-3)


@pytest.mark.parametrize("side", [1, -1])
def test_rows_outside_the_sample_can_make_a_column_dependent(side):
    """The sample shows a gap between two columns, which is nothing beside one far row."""
    X = np.random.default_rng(0).normal(size=(1000, 2)) + side * 5
    unseen = np.setdiff1d(np.arange(1000), spread_rows(1000, 212))[0]
    for far, dependent in [(1e6, []), (1e10, [1])]:
        X[unseen] = far
        assert conditioning.dependent_columns(Design(X, find_frame(X, True)), True) == dependent


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_the_search_for_separation_follows_the_references_path(monkeypatch, K, seed):
    rng = np.random.default_rng(seed)
    Q = np.c_[np.ones(40), rng.standard_t(2, size=(40, 3))]
    y = (Q[:, 1:] @ rng.normal(size=(3, K)) + seed % 2 * rng.normal(size=(40, K))).argmax(axis=1)
    A, size = twinlearn.separation.margin_vectors(Q.tolist(), y.tolist(), K), 4 * (K - 1)
    G, found = twinlearn.separation.violation(A, size), []
    monkeypatch.setattr(separation, "separates", lambda M: found.append(M) or len(found) == 9)
    separation._search(Q, y, K)
    assert len(found) > 1
    dense = np.array([[a.get(j, 0) for j in range(size)] for a in A])
    for M, (v, _) in zip(found, descent.newton(G, [0.0] * size, list(range(size)), 0)):
        expected = twinlearn.separation.margins(A, v)
        assert_allclose(M.T[np.eye(K)[y] == 0], expected, atol=1e-7)
        if np.linalg.matrix_rank(dense * np.less(expected, -1e-7)[:, None]) < size:
            break  # The Hessian is singular, so rounding has a say in the next step.


def test_a_search_that_can_gain_nothing_has_found_no_separation(monkeypatch):
    """The step promises a gain, but is so long that no halving brings it back."""
    monkeypatch.setattr(separation, "_newton_step", lambda A, active, c, g: -1e100 * g)
    assert not separation._search(np.array([[1.0], [2.0]]), np.array([0, 1]), 2)


@pytest.mark.parametrize("size", [1e-6, 2, 1e6])
@pytest.mark.parametrize(("residual", "clear"), [(1.2e-4, True), (0.8e-4, False)])
def test_columns_are_clearly_independent_in_any_units(size, residual, clear):
    A = size * np.array([[1, 1], [0, residual]])
    assert (conditioning.clear_triangle(A.T @ A) is not None) == clear


def test_the_last_step_and_its_cost_belong_together():
    J = objective(200, 3, 2)
    *_, (before, _), (last, done) = quasi_newton.newton(J, np.zeros(J.free.shape), 0.03, 50)
    assert done == "converged"
    assert before.cost - last.cost == pytest.approx(before.cost - J.at(last.W).cost, rel=0.05)


@pytest.mark.parametrize(("intercept", "expected"), [(True, 0.25), (False, 0.2)])
def test_the_slope_passes_over_a_column_of_zeros(twin, intercept, expected):
    columns = twin.preprocessing.moments([[0.0, -1.0], [0.0, 7.0]])  # Mean 3, deviation 4.
    g = [0.1, 0.0, 2.3] if twin is twinlearn else np.array([[0.1, 0.0, 2.3]])
    assert twin.descent.slope(g, columns, 2, intercept) == pytest.approx(expected)


@pytest.mark.parametrize("noise", [1e-7, 1e-8])
def test_newton_stops_once_rounding_in_the_gradient_stalls_it(monkeypatch, noise):
    rng, exact = np.random.default_rng(0), quasi_newton.Objective.gradient
    monkeypatch.setattr(
        quasi_newton.Objective, "gradient", lambda J, p: exact(J, p) + rng.normal(size=4) * noise
    )
    *steps, (_, done) = quasi_newton.newton(objective(60, 3, 2), np.zeros((1, 4)), 0, 99)
    assert done == "stalled"
    assert len(steps) > 12


def test_a_long_last_step_is_not_taken_on_trust():
    J, W = objective(200, 3, 2), np.full((1, 4), 3.0)
    ((last, done),) = quasi_newton.newton(J, W, 1e3, 50)
    assert done == "converged"
    assert np.array_equal(last.W, W)


def test_the_references_newton_stops_once_rounding_stalls_it():
    noise = iter([1e-8, -1e-8] * 50)
    J = descent.Objective(
        lambda w: 1 + w[0] ** 2 / 2, lambda w: [w[0] + next(noise)], lambda w: [[1.0]]
    )
    assert [done for _, done in descent.newton(J, [1.0], [0], 0)] == [False, False, True]


@pytest.mark.parametrize("value", [-1.0, 1.0])
def test_with_no_intercept_a_constant_column_takes_its_place(twin, value):
    model = twin.LogisticRegression(fit_intercept=False).fit([[value]] * 4, [0, 1, 1, 1])
    assert model.coef_[0][0] == pytest.approx(value * math.log(3))
