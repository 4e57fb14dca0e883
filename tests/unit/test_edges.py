"""Inputs that sit exactly on a limit, or just either side of one."""

from contextlib import nullcontext
from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
import twinlearn_fast
from tests.differential.table.linear import X, Y
from twinlearn import ConvergenceWarning, DivergenceError, SeparationWarning, descent
from twinlearn.core.specs.linear import RUNAWAY
from twinlearn.core.specs.svm import DUST
from twinlearn.core.tree_record import Tree
from twinlearn.core.types import TIE
from twinlearn_fast import conditioning, gram, levels, neighbor_order, neighbor_screen, small_trees
from twinlearn_fast.dual import Dual


@pytest.mark.parametrize("seed", [-1, 2**64 + 5, -(2**70)])
def test_a_seed_counts_modulo_two_to_the_64(twin, seed):
    assert twin.randomness.draw(seed, 3) == twinlearn.randomness.draw(seed % 2**64, 3)


def test_a_column_is_too_wide_once_its_sum_could_overflow(twin):
    found = twin.preprocessing.moments([[0.0], [2.6e307], [-2.6e307]])
    assert_allclose(found.deviation, 2.6e307 * (2 / 3) ** 0.5)
    with pytest.raises(ValueError, match="Column 0 of X spans too wide a range"):
        twin.preprocessing.moments([[0.0], [2.7e307], [-2.7e307]])


@pytest.mark.parametrize("name", ["GaussianNB", "LinearDiscriminantAnalysis"])
@pytest.mark.parametrize("unit", [1e-170, 1e-41, 1e41, 1e170])
def test_one_extreme_column_among_ordinary_ones(twin, name, unit):
    model, rows = getattr(twin, name), np.multiply(X, [1, unit, 1])
    assert_allclose(model().fit(rows, Y).predict_proba(rows), model().fit(X, Y).predict_proba(X))


@pytest.mark.parametrize("small_rows", [0, 99])
@pytest.mark.parametrize(("least", "nodes"), [(4, 3), (5, 1), (6, 1), (10**30, 1)])
def test_a_root_needs_min_samples_split_rows(monkeypatch, twin, small_rows, least, nodes):
    monkeypatch.setattr(small_trees, "SMALL_ROWS", small_rows)
    model = twin.DecisionTreeClassifier(min_samples_split=least)
    assert len(model.fit([[1], [2], [3], [4]], [0, 0, 1, 1]).tree_.feature) == nodes


@pytest.mark.parametrize("form", ["softmax", "pivot", "independent"])
@pytest.mark.parametrize("pivot", [0, 1])
def test_two_classes_are_one_model_in_every_form(twin, form, pivot):
    model = twin.LogisticRegression(C=1, form=form, pivot=pivot).fit(X, Y)
    assert_allclose(model.coef_, twin.LogisticRegression(C=1).fit(X, Y).coef_)


def test_partial_fit_reports_no_separation_and_drops_nothing(twin):
    model = twin.LogisticRegression().partial_fit([[0], [1]], [0, 1], classes=[0, 1])
    assert (model.separated_, list(model.dropped_)) == (False, [])


def test_without_an_intercept_a_constant_column_has_the_unit_penalty(twin):
    rows, y = [[-1, 3], [-1, 3], [1, 3], [1, 3], [-1, 3], [1, 3]], [0, 0, 1, 1, 1, 1]
    with pytest.warns(SeparationWarning):
        model = twin.LogisticRegression(fit_intercept=False).fit(rows, y)
    expected = twin.LogisticRegression(fit_intercept=False, C=1).fit(rows, y)
    assert_allclose(model.coef_, expected.coef_, rtol=1e-6)


@pytest.mark.parametrize(("rise", "t"), [(0.9, 1), (1.1, 0.5)])
def test_near_the_optimum_a_step_may_raise_the_cost_by_its_rounding(rise, t):
    J = descent.Objective(lambda w: 5 * (1 + rise * descent.NEAR * w[0]), None, None)
    assert descent.step_length(J, [0.0], [1.0], 4 * descent.NEAR) == t


@pytest.mark.parametrize("d", [1, 30])
def test_no_close_pair_is_screened_out_by_rounding_far_from_the_centre(d):
    rows = np.random.default_rng(0).uniform(1, 2, (40, d)) * 1e10
    prepared = gram.Rows.of(rows, gram.Kernel("rbf", np.zeros(d), 1.0, 1, 0.0, None))
    assert np.array_equal(gram.block(prepared, prepared.mirrored()), np.eye(40))


def test_each_query_is_ordered_once_among_those_with_about_as_many_candidates():
    counts = np.random.default_rng(0).integers(2, 400, 500)
    parts = neighbor_order._similar(counts, 2)
    assert sorted(np.concatenate(parts)) == list(range(500))
    assert all(counts[part].max() <= 3 * counts[part].min() for part in parts)


@pytest.mark.parametrize(("gap", "doubtful"), [(0.5, True), (-0.5, True), (2, False), (-2, False)])
def test_a_step_is_doubtful_only_within_rounding_of_the_tolerance(gap, doubtful):
    D = np.array([[(1 + TIE) * (1 + gap * 1e-14), 1.0, 2.0]])
    taken, found = neighbor_order.take_in_turn(D, 1, error=1e-14)
    assert (taken[0, 0], found[0]) == (gap > 0, doubtful)


@pytest.mark.parametrize(("growth", "diverges"), [(0.9, False), (1.1, True)])
@pytest.mark.filterwarnings("ignore::twinlearn.ConvergenceWarning")
def test_stochastic_adaline_diverges_at_a_multiple_of_its_first_cost(twin, growth, diverges):
    """The two rows pull at right angles, so each visit multiplies a row's cost by (1 − 2η)²."""
    model = twin.Adaline(solver="stochastic", epochs=1, eta=(1 + (growth * RUNAWAY) ** 0.25) / 2)
    with pytest.raises(DivergenceError) if diverges else nullcontext():
        model.fit([[-1], [1]] * 2, [0, 1] * 2)
        assert_allclose(model.history_, [2 * growth * RUNAWAY])


def test_the_first_best_may_be_a_whole_tolerance_behind(twin):
    assert twin.ties.first_best([-1.0, 0.0, 0.0], 0) == 1
    assert twin.ties.first_best([-2 * TIE, -TIE, 0.0], 1) == 1


@pytest.mark.parametrize("size", [1, 2, 300, 1001, 1500, 2990])
def test_a_large_hold_out_takes_the_references_rows(size):
    y = np.random.default_rng(size).integers(0, 7, 3000).tolist()
    expected = twinlearn.train_test_split(range(3000), y, test_size=size)[1]
    assert twinlearn_fast.train_test_split(range(3000), y, test_size=size)[1].tolist() == expected


@pytest.mark.parametrize(("share", "on_bound"), [(0.9, True), (1.1, False)])
def test_a_coefficient_is_on_its_bound_within_dust_of_the_total(twin, share, on_bound):
    beta = np.array([-3.0, 3.0, share * DUST * 6])  # Σα is 6, and the last row's residual is 0.5.
    y, low, high = np.array([[-1.0, 1, 1], [-3, 0, 0], [0, 3, 3]])
    b = twin.svm.best_intercept(beta, np.array([0.0, 0.9, 0.5]), low, high)
    assert b == pytest.approx(0.7 if on_bound else 0.5)
    kernel = gram.Kernel("linear", np.zeros(1), 1.0, 1, 0.0, None)
    problem = Dual(gram.Rows.of(np.ones((3, 1)), kernel), y, np.full(3, 3.0))
    problem.start_at(beta)
    problem.sweep()
    assert (problem.beta[2] == 0) == on_bound


def test_descent_that_gains_at_first_and_ends_higher_has_diverged(twin):
    """The small column's weight improves at once, and the large one's swings ever wider."""
    rows = [[-1, 10], [-1, -10], [1, 10], [1, -10.01]]
    with pytest.warns(ConvergenceWarning):
        twin.LogisticRegression(solver="gd", eta=0.2, max_iter=1).fit(rows, [0, 0, 1, 1])
    with pytest.raises(DivergenceError):
        twin.LogisticRegression(solver="gd", eta=0.2, max_iter=5).fit(rows, [0, 0, 1, 1])


def test_running_sums_of_c_log_c_lose_nothing_to_a_large_node():
    data = levels.Ranked(np.zeros((50_000, 1)))
    parts = data.c_log_c_parts
    assert np.array_equal(parts.real + parts.imag, data.c_log_c)
    total = np.cumsum([parts[-1], parts[3], -parts[-1]])[-1]
    assert total.real + total.imag == pytest.approx(3 * np.log2(3), rel=1e-15, abs=0)


def test_a_slight_gain_deep_in_a_large_tree_still_counts(twin):
    """The gain is 5 × 10⁻¹¹, which is far above a tie."""
    counts = [[100_000, 100_000], [50_000, 50_001], [50_000, 49_999]]
    columns = [1, -1, -1], [2, -1, -1], [1, -2, -2], [0.5, -2, -2]
    columns += [twinlearn.impurity.gini(c) for c in counts], [sum(c) for c in counts], counts
    tree = Tree(*(columns if twin is twinlearn else map(np.array, columns)))
    assert list(twin.tree.feature_importances(tree, 2)) == [0, 1]


def test_cross_validation_takes_its_data_by_keyword_and_its_options_only_so(twin):
    model = twin.GaussianNB()
    for function in (twin.cross_val_score, twin.cross_val_predict):
        assert list(function(estimator=model, X=X, y=Y)) == list(function(model, X, Y))
        with pytest.raises(TypeError, match="positional"):
            function(model, X, Y, None)


def test_the_bend_of_a_narrow_column_is_its_series():
    column = [1 - 9e-5, 1.0, 1 + 9e-5]
    exact = [float(x * x.ln() - x + 1) for x in map(Decimal, column)]
    assert_allclose(twinlearn.inference.bend(column), exact, rtol=1e-10)


def test_many_neighbours_still_fit_in_a_leaf(monkeypatch):
    monkeypatch.setattr("twinlearn_fast.neighbor_search.TREE_LEAVES", (1, 1))
    monkeypatch.setattr("twinlearn_fast.neighbor_search.TREE_PAIRS", 0)
    line = np.arange(600.0)[:, None]
    model = twinlearn_fast.KNeighborsClassifier(n_neighbors=40).fit(line, np.arange(600) % 2)
    assert (model.kneighbors(-line[:20], return_distance=False) == np.arange(40)).all()


def test_a_huge_inflation_factor_is_still_finite(twin):
    u, v = np.array([[1.0, -1, 1, -1], [1, 1, -1, -1]])
    factors = twin.inference.variance_inflation_factors(np.c_[u, u + 1e-5 * v])
    assert list(factors) == pytest.approx([1e10, 1e10], rel=1e-6)


def test_a_tree_takes_a_seed_of_any_size(twin):
    X, y = np.random.default_rng(0).normal(size=(20, 5)), np.arange(20) % 2
    trees = [twin.DecisionTreeClassifier(max_features=1, random_state=s) for s in (7, 2**64 + 7)]
    assert np.array_equal(*(tree.fit(X, y).feature_importances_ for tree in trees))


def test_the_fast_distance_takes_many_rows():
    found = twinlearn_fast.neighbors.minkowski([[[3, 4], [6, 8]]], [0, 0])
    assert found.tolist() == [[5, 10]]


def test_a_linear_svm_on_three_classes_of_one_point(twin):
    assert list(twin.SVC(kernel="linear").fit([[1]] * 6, [0, 1, 1, 1, 2, 2]).predict([[5]])) == [1]


@pytest.mark.parametrize("origin", [0.0, 1.7e9])
def test_an_inflation_factor_near_the_limit_keeps_its_digits(twin, origin):
    u, v, w = np.array([[1.0, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]])
    X = np.c_[np.full(4, 0.1), 3 * u + origin, 1e170 * w, 7 * u + v / 2**20 + origin]
    factors = twin.inference.variance_inflation_factors(X)
    assert_allclose(factors, [np.inf, 1 + 49 * 2**40, 1, 1 + 49 * 2**40], rtol=1e-13)


def test_fast_equations_take_a_batch_as_they_take_each_of_its_members():
    fast, rng = twinlearn_fast, np.random.default_rng(0)
    X = rng.random((5, 4))
    assert fast.neighbors.nearest(X, 2).tolist() == np.argsort(X)[:, :2].tolist()
    tree = fast.DecisionTreeClassifier().fit(X, [0, 1, 0, 1, 1]).tree_
    assert fast.tree.leaf(tree, X).tolist() == [fast.tree.leaf(tree, x) for x in X]
    left = np.array([[0, 0], [2, 0], [1, 0]])
    gains = fast.impurity.binary_gain([2, 2], left, 2 - left)
    assert gains.tolist() == pytest.approx([0, 1 / 2, 1 / 6])


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_an_uncopied_design_never_understates_a_columns_length(unit):
    X = np.random.default_rng(0).normal(size=(20, 2)) * unit + unit
    frame = conditioning.find_frame(X, intercept=True)
    bound = conditioning.UncopiedDesign(X, frame).lengths()
    assert (bound >= conditioning.Design(X, frame).lengths()).all()


def test_neighbours_are_right_when_memory_sets_the_block_of_queries(monkeypatch):
    X = np.random.default_rng(0).normal(size=(2000, 20))
    monkeypatch.setattr(neighbor_screen, "MOST_PAIRS", 20_001)
    monkeypatch.setattr(neighbor_screen, "_most_candidates", lambda n, k: n)
    _, rows = twinlearn_fast.KNeighborsClassifier().fit(X, X[:, 0] > 0).kneighbors(X[:300], 1)
    assert rows.ravel().tolist() == list(range(300))
