"""Each size-triggered path of the fast SVC, forced on small data and held to the reference."""

import math
import tracemalloc
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
import twinlearn_fast
from tests.differential.harness import OPTIMISED, compare_models
from tests.unit.test_svm import overlapping
from twinlearn_fast import (
    active_set,
    box_steps,
    dual,
    gram,
    interior_point,
    lockstep,
    svm_decisions,
    working_sets,
)

X, y = overlapping(89, 3, classes=3)
FEW = {(working_sets, "LEAST_ENTRANTS"): 3, (working_sets, "MOST_ENTRANTS"): 6}
PATHS = {
    "lockstep": {(lockstep, "MOST_ROWS"): 100},
    "lockstep alone": {(lockstep, "MOST_ROWS"): 100, (lockstep, "HANDOVER"): 0},
    "cached rows": FEW | {(gram, "WHOLE_ROWS"): 0},
    "stages": FEW | {(gram, "CACHED_ROWS"): 25},
    "stages in float64": FEW | {(gram, "CACHED_ROWS"): 25, (working_sets, "ROUGH_ALPHA"): 0},
    "gradient steps": {(working_sets, "NEWTON_ROWS"): 4, (working_sets, "STIFF_ROWS"): 4},
    "too many free rows": {(working_sets, "MOST_FREE"): 12},
    "interior point": {(working_sets, "INTERIOR_ROWS"): 0},
    "differences": {(gram, "SAFE_EXPONENT"): 0},
    "tiles": {
        (gram, "CACHED_ROWS"): 0,
        (gram, "TILE_VALUES"): 200,
        (gram, "TILE_WIDTH"): 17,
        (svm_decisions, "ONE_BLOCK"): 0,
        (svm_decisions, "QUERY_VALUES"): 1,
    },
}


@pytest.fixture(autouse=True)
def _floats_alone(monkeypatch):
    """Decimals would finish whatever a faulty search had left undone."""
    monkeypatch.setattr(active_set, "MOST_PRODUCTS", -1)


@cache
def expected(kernel):
    return twinlearn.SVC(kernel=kernel, tol=1e-9).fit(X, y).pairwise_decision_function(X)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("path", PATHS)
def test_a_forced_path_gives_the_references_answer(path, kernel, monkeypatch):
    monkeypatch.setattr(lockstep, "MOST_ROWS", 0)
    for (module, name), value in PATHS[path].items():
        monkeypatch.setattr(module, name, value)
    model = twinlearn_fast.SVC(kernel=kernel, tol=1e-9).fit(X, y)
    assert_allclose(model.pairwise_decision_function(X), expected(kernel), atol=1e-6)


def test_interior_point_needs_no_help_on_ordinary_rows():
    Z, labels = overlapping(4000, 20)
    assert len(Z) > interior_point.BLOCK_VALUES // 21
    model = twinlearn_fast.SVC(kernel="linear").fit(Z, labels)
    assert model.n_iter_[0] <= 2 and model.duality_gap_[0] < 1e-8 * model.dual_objective_[0]


def test_a_coefficient_a_hair_off_its_bound_does_not_stall_the_search():
    kernel = gram.Kernel("linear", np.zeros(1), 1.0, 1, 0.0, None)
    rows = gram.Rows.of(np.array([[0.0], [1.0], [2.0], [3.0], [-9.0]]), kernel)
    problem = dual.Dual(rows, np.array([-1.0, -1, 1, 1, -1]), np.full(5, 0.1))
    problem.start_at(np.array([-0.1, -0.1, 0.1, 0.1, -1e-18]))
    problem.sweep()
    assert problem.beta.tolist() == [-0.1, -0.1, 0.1, 0.1, 0] and problem.converged(1e-12)


def test_a_large_fit_never_holds_the_kernel_matrix():
    Z, labels = overlapping(6000, 2)
    tracemalloc.start()
    twinlearn_fast.SVC().fit(Z + 2 * labels[:, None] * [-1, 1], labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(Z) ** 2 / 2


def test_rows_many_kernel_widths_apart_keep_their_small_differences():
    Z = [[0.0], [1.0], [1e9], [1e9 + 1]]
    model = twinlearn_fast.SVC(gamma=1.0, C=10, tol=1e-10).fit(Z, [0, 1, 0, 1])
    assert_allclose(abs(model.dual_coef_), 1 / (1 - math.exp(-1)))


@pytest.mark.parametrize("size", [0.1, 10.0, 1e30])
def test_a_projection_is_feasible(size):
    rng = np.random.default_rng(0)
    low, high = -rng.random(30), rng.random(30)
    s, _ = box_steps.project(size * rng.normal(size=30), low, high)
    assert (low <= s).all() and (s <= high).all() and abs(s.sum()) < 1e-13


@pytest.mark.parametrize("interior", [False, True])
def test_the_twins_agree_on_degenerate_rows(interior, monkeypatch):
    """Small grids, so full of conflicting duplicates, ties, lone rows and constant columns."""
    if interior:
        monkeypatch.setattr(working_sets, "INTERIOR_ROWS", 0)
        monkeypatch.setattr(lockstep, "MOST_ROWS", 0)
    for seed in range(80):
        rng = np.random.default_rng(seed)
        n, classes = rng.choice([3, 5, 9, 16]), rng.choice([2, 3])
        Z = rng.integers(0, 3, (n, 2)) * rng.choice([1, 1, 1, 0, 1e-9], 2)
        labels = [*range(classes), *rng.integers(0, classes, n - classes).tolist()]
        params = {
            "kernel": "linear" if interior else str(rng.choice(["linear", "rbf", "poly"])),
            "C": float(rng.choice([1e-4, 1, 100, math.inf])),
            "class_weight": [None, "balanced"][seed % 2],
            "tol": 1e-10,
        }
        queries = (Z.max(axis=0) * rng.random((4, 2))).tolist()
        compare_models("SVC", params, Z.tolist(), labels, queries, OPTIMISED, ["dual_objective_"])
