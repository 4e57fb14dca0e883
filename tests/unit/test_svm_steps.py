"""The steps of the fast SVC, each against its definition.

The search checks the KKT conditions itself, so a wrong step only makes it slower, and comparing
fits cannot see that.
"""

from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
from tests.unit.test_svm import overlapping
from tests.unit.test_svm_solvers import PATHS
from twinlearn import smo
from twinlearn_fast import box_steps, gram, interior_point, lockstep, working_sets
from twinlearn_fast.dual import Dual


def rows_of(X, name="rbf"):
    return gram.Rows.of(X, gram.Kernel(name, X.mean(axis=0), 0.5, 3, 1.0, None))


def two_classes(n, name="rbf", C=2.0):
    X, y = overlapping(n, 3)
    return Dual(rows_of(X, name), 2.0 * y - 1, np.full(n, C))


def working_set(seed, size=1.0):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(12, 20))
    return size * A @ A.T / 20, rng.normal(size=12), -rng.random(12) / size, rng.random(12) / size


def violation(K, r, low, high, s):
    """Eq. 6.9 for a step, which must be feasible."""
    hair = 1e-12 * high.max()
    assert (low - hair <= s).all() and (s <= high + hair).all() and abs(s.sum()) < 100 * hair
    r = r - K @ s
    return r[s < high - hair].max() - r[s > low + hair].min()


def test_a_newton_step_is_feasible_and_often_solves_the_damped_problem():
    solved = 0
    for K, *rest in map(working_set, range(30)):
        step = box_steps.newton_step(K, *rest, 0.3)
        solved += violation(K + 0.3 * np.eye(12), *rest, step) < 1e-12
    assert solved >= 13


@pytest.mark.parametrize("size", [1e-3, 1, 50])
@pytest.mark.parametrize("seed", range(4))
def test_gradient_steps_reach_their_goal_and_say_so(seed, size):
    K, r, low, high = working_set(seed, size)
    for goal, cap, expected in [(1e-3, 24, True), (1e-6, 4, False)]:
        s, reached = box_steps.gradient_step(K, r, low, high, goal, cap)
        assert reached == expected == (violation(K, r, low, high, s) <= goal)
        assert s @ (r - K @ s / 2) > 0


@pytest.mark.parametrize("guess", [0.0, -30.0, 0.7])
@pytest.mark.parametrize("size", [0.1, 3, 100])
def test_a_projection_is_a_shift_and_a_clip(size, guess):
    _, x, low, high = working_set(0)
    s, shift = box_steps.project(size * x, low, high, guess)
    assert_allclose(s, np.clip(size * x - shift, low, high), atol=1e-12)
    assert abs(s.sum()) < 1e-12


def test_lockstep_alone_brings_every_pair_near_its_optimum(monkeypatch):
    monkeypatch.setattr(lockstep, "STRAGGLERS", 0)
    X, y = overlapping(89, 3, classes=3)
    X, y, C = X[y.argsort()], np.sort(y), np.array([0.3, 0.5, 0.4])
    starts = lockstep.lockstep(rows_of(X), np.bincount(y), C, 1e-9)
    for (first, second), (beta, r) in zip([(0, 1), (0, 2), (1, 2)], starts, strict=True):
        pair = (y == first) | (y == second)
        dual = Dual(rows_of(X[pair]), np.where(y[pair] == first, -1.0, 1.0), C[y[pair]])
        dual.start_at(beta)
        assert_allclose(r, dual.r, atol=1e-12)
        assert (dual.low <= beta).all() and (beta <= dual.high).all() and abs(beta.sum()) < 1e-12
        assert lockstep.HANDOVER / 10 < dual.violation() <= lockstep.HANDOVER


@pytest.mark.parametrize(
    ("counts", "suits"),
    [([50] * 3, True), ([50] * 2, False), ([5, 5, 90], False), ([2000] * 3, False)],
)
def test_lockstep_is_for_many_small_even_classes(counts, suits):
    assert lockstep.suits_lockstep(counts) == suits


@pytest.mark.parametrize("C", [0.01, 2, 300])
def test_interior_point_alone_reaches_the_optimum_in_few_steps(monkeypatch, C):
    dual, steps, newton = two_classes(200, "linear", C), [], interior_point._newton
    monkeypatch.setattr(interior_point, "_newton", lambda *a: steps.append(1) or newton(*a))
    dual.start_at(interior_point.interior_point(dual.rows.Z, dual.y, dual.C))
    assert dual.violation() < 1e-5
    assert abs(dual.beta.sum()) < 1e-12 * C
    assert len(steps) <= 12


# A tenth or so above today's rounds, with the linear kernel and with the RBF.
ROUNDS = {
    "differences": (21, 9),
    "cached rows": (22, 17),
    "stages": (22, 17),
    "stages in float64": (22, 17),
    "gradient steps": (16, 13),
    "interior point": (1, 9),
    "tiles": (11, 7),
}


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("path", ROUNDS)
def test_each_path_climbs_to_the_optimum_in_few_rounds(monkeypatch, path, kernel):
    for (module, name), value in PATHS[path].items():
        monkeypatch.setattr(module, name, value)
    dual = two_classes(120, kernel)
    history = working_sets.Search(dual, 999).run(1e-8)
    assert len(history) <= ROUNDS[path][kernel == "rbf"]
    assert dual.converged(1e-8)
    assert (np.diff(history) > -1e-4).all()
    K = gram.block(dual.rows, dual.rows.mirrored())
    assert_allclose(dual.r, dual.y - K @ dual.beta, atol=1e-11)
    assert history[-1] == pytest.approx(dual.beta @ (dual.y - K @ dual.beta / 2), rel=1e-12)


@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("limits", [(99, 99), (0, 99), (0, 0)], ids=["whole", "cached", "tiles"])
def test_each_store_of_kernel_values_gives_the_references(monkeypatch, name, limits):
    for constant, value in zip(["WHOLE_ROWS", "CACHED_ROWS", "TILE_VALUES"], [*limits, 50]):
        monkeypatch.setattr(gram, constant, value)
    X = overlapping(70, 9)[0]
    X -= X.mean(axis=0)
    settings = {"linear": (), "poly": (0.5, 3, 1.0), "rbf": (0.5,)}[name]
    k = getattr(twinlearn.kernels, {"poly": "polynomial"}.get(name, name) + "_kernel")
    K = np.array([[k(a, b, *settings) for a in X.tolist()] for b in X.tolist()])
    store = gram.Gram(rows_of(X, name))
    for rows in (np.arange(3, 70, 5), np.arange(69, 0, -1), np.array([8, 0])):
        assert_allclose(store.square(rows), K[np.ix_(rows, rows)], atol=1e-9)
        assert_allclose(store.times(rows, X[rows, 0]), K[:, rows] @ X[rows, 0], atol=1e-9)
    assert store.rows.reach() == pytest.approx(K.diagonal().max())
    if name == "rbf":
        assert_allclose(gram.rough_sums(store.rows, X[:, 0], store.columns), K @ X[:, 0], atol=1e-4)


def test_a_decision_weighs_every_support_vector(twin):
    rows, kernel = [[1.0], [2.0], [5.0], [7.0]], twin.kernels.linear_kernel
    found = twin.kernels.kernel_decision(
        [3.0], [2.5, 4, 1.5, 0], rows, [-1, 1, -1, 1], 0.25, kernel
    )
    assert found == 3 * (-2.5 + 8 - 7.5) + 0.25


@pytest.mark.parametrize(("W", "bound"), [(8, 0.25), (0.125, 2), (0, np.inf), (-0.5, np.inf)])
def test_the_bound_on_a_hard_margin(twin, W, bound):
    assert twin.svm.margin_bound(W) == bound


def test_a_balanced_direction_rises_and_falls_by_one():
    assert smo.balanced({0: 1.0, 1: 3.0, 2: 0.0, 3: -8.0}) == {0: 0.25, 1: 0.75, 3: -1.0}
    assert smo.balanced({0: 1.0, 1: 0.0}) == {}


def penalties_tried(twin, budget, tol=1e-9):
    tried = []

    def slack_at(C):
        tried.append(C)
        return 40 / (1 + C)

    module = import_module(f"{twin.__name__}.budget")
    assert module.matching_penalty(slack_at, budget, 40, 4.0, tol) == tried[-1]
    return tried


@pytest.mark.parametrize(("budget", "bracket"), [(0.5, [2.5, 25, 250]), (39.5, [0.025, 0.0025])])
def test_the_search_for_a_budget_strides_by_tens_and_then_closes_in(twin, budget, bracket):
    tried = penalties_tried(twin, budget)
    assert_allclose(tried[: len(bracket) + 1], [0.25, *bracket])
    assert tried[-1] == pytest.approx(40 / budget - 1, rel=1e-6)
    assert_allclose(tried, penalties_tried(twinlearn, budget), rtol=1e-9)
    assert len(tried) < 15


@pytest.mark.parametrize(("budget", "close"), [(0.15, 1), (32.5, 32.5)])
def test_a_budget_is_met_to_within_tol_of_itself_or_of_one(twin, budget, close):
    stride, C = (4, 250) if budget < 1 else (1, 0.25)
    miss = abs(40 / (1 + C) - budget) / close
    assert len(penalties_tried(twin, budget, 1.01 * miss)) == stride
    assert len(penalties_tried(twin, budget, 0.99 * miss)) > stride


def test_the_search_for_a_budget_gives_up_at_the_largest_penalty(twin):
    assert penalties_tried(twin, 40 / 2e7, tol=1e-15)[-1] == pytest.approx(2e7, rel=1e-6)
    with pytest.raises(ValueError, match="budget"):
        penalties_tried(twin, 40 / 3e7, tol=1e-15)


def test_a_search_that_cannot_gain_gives_up(monkeypatch):
    monkeypatch.setattr(working_sets, "newton_step", lambda K, r, *_: np.zeros(len(r)))
    assert working_sets.Search(two_classes(20), 999).run(1e-8) == [0] * working_sets.MOST_FAILURES
