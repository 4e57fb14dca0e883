"""The fast twin's short cuts are taken where they plainly should be.

Each has a slower way to the same answer behind it, so a broken one changes no output.
"""

import threading
import tracemalloc

import numpy as np
import pytest

import twinlearn_fast as fast
from twinlearn_fast import estimation, gaussian, linear, neighbor_order, routing, separation
from twinlearn_fast.threads import in_parts


def blobs(n, d, K, offset=0.0):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(n) % K)
    return rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(K, d))[y] + offset, y


def spy(monkeypatch, owner, name):
    """The arguments of each call from now on."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or original(*args))
    return calls


def peak_bytes(function, *args):
    tracemalloc.start()
    try:
        function(*args)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize(
    ("name", "owner", "careful"),
    [
        ("LogisticRegression", linear.LinearClassifier, "_exact"),
        ("GaussianNB", gaussian.GaussianClassifier, "_z_scores"),
        ("LinearDiscriminantAnalysis", gaussian.GaussianClassifier, "_z_scores"),
        ("QuadraticDiscriminantAnalysis", gaussian.GaussianClassifier, "_z_scores"),
    ],
)
def test_rows_far_from_a_tie_are_scored_once(monkeypatch, name, owner, careful, offset, K):
    X, y = blobs(200, 4, K, offset)
    calls = spy(monkeypatch, owner, careful)
    model = getattr(fast, name)().fit(X * 7, y)
    assert np.array_equal(model.predict(X * 7), model.predict_proba(X * 7).argmax(axis=1))
    assert not calls


def test_moments_never_copy_ordinary_columns():
    X, _ = blobs(100_000, 10, 2)
    assert peak_bytes(fast.preprocessing.moments, X) < X.nbytes / 2


def test_wide_lda_forms_no_covariance_matrix():
    X, y = blobs(12, 1000, 3)
    assert peak_bytes(fast.LinearDiscriminantAnalysis(shrinkage=0.3).fit, X, y) < 10 * X.nbytes


@pytest.mark.parametrize("K", [2, 4])
def test_a_sample_settles_that_classes_overlap(monkeypatch, K):
    calls = spy(monkeypatch, separation, "_search")
    fast.LogisticRegression().fit(*blobs(3000, 5, K))
    assert [len(Q) for Q, _, _ in calls] == [100 + separation.SAMPLE_ROWS * (K - 1) * 6]


@pytest.mark.parametrize(("n", "way"), [(1, "_walk"), (60, "_by_table"), (5000, "_descend")])
def test_rows_go_down_a_tree_in_the_way_that_suits_their_number(monkeypatch, n, way):
    X, y = blobs(5000, 3, 2)
    model = fast.DecisionTreeClassifier(max_depth=5).fit(X[:300], y[:300])
    calls = spy(monkeypatch, routing.Router, way)
    model.predict(X[:n])
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("total", "largest", "threads", "sizes"),
    [(10, 4, 1, [3, 3, 4]), (10, 4, 2, [2, 3, 2, 3]), (10, 99, 0, [10]), (2, 0, 5, [1, 1])],
)
def test_work_is_shared_evenly_among_threads(total, largest, threads, sizes):
    def work(part):
        return part.stop - part.start, threading.current_thread() is threading.main_thread()

    assert in_parts(work, total, threads, largest) == [(n, threads < 2) for n in sizes]


def test_the_perceptron_looks_closely_only_at_rows_near_its_boundary(monkeypatch):
    calls = spy(monkeypatch, fast.perceptron, "predict")
    with pytest.warns(fast.ConvergenceWarning):
        fast.Perceptron(epochs=3).fit(*blobs(100, 3, 2))
    assert len(calls) == 1  # The first row, when every weight is 0.


def test_neighbours_with_no_tie_take_one_sort(monkeypatch):
    X, y = blobs(300, 3, 2)
    model, sorts = fast.KNeighborsClassifier().fit(X, y), spy(monkeypatch, neighbor_order, "_flat")
    model.kneighbors(X[:20] + 0.1)
    assert len(sorts) == 1


@pytest.mark.parametrize(("gap", "rank_tests"), [(1, 0), (1e-6, 1)])
def test_weights_that_get_every_row_right_spare_the_search(monkeypatch, gap, rank_tests):
    monkeypatch.setattr(separation, "MOST_DIRECT", 0)
    ranks = spy(monkeypatch, estimation, "dependent_columns")
    searches = spy(monkeypatch, separation, "is_separated")
    x, y = np.repeat([0.0, 2.0], 2), np.tile([0, 1], 2)
    with pytest.warns(fast.SeparationWarning):
        fast.LogisticRegression().fit(np.column_stack([x, x + gap * y]), y)
    assert (len(ranks), len(searches)) == (rank_tests, 0)
