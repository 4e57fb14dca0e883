"""Against scikit-learn where nothing ties, and against worked answers where it goes wrong."""

import math

import numpy as np
import pytest
from sklearn import datasets, neighbors

import twinlearn_fast


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("p", [1, 2, 3.5, math.inf])
def test_matches_scikit_learn(twin, p, weights):
    X, y = datasets.make_classification(140, 6, random_state=0)
    ours = twin.KNeighborsClassifier(p=p, weights=weights).fit(X[20:], y[20:])
    theirs = neighbors.KNeighborsClassifier(p=p, weights=weights).fit(X[20:], y[20:])
    np.testing.assert_allclose(ours.kneighbors(X[:20]), theirs.kneighbors(X[:20]), rtol=1e-12)
    np.testing.assert_allclose(ours.predict_proba(X[:20]), theirs.predict_proba(X[:20]), atol=1e-12)


@pytest.mark.parametrize(("n", "d", "p"), [(12_000, 3, 2), (12_000, 12, 2), (3_000, 60, 1)])
def test_large_searches_match_scikit_learn(n, d, p):
    X = np.random.default_rng(0).normal(size=(n + 300, d))
    models = twinlearn_fast.KNeighborsClassifier(p=p), neighbors.KNeighborsClassifier(p=p)
    ours, theirs = (model.fit(X[:n], np.arange(n) % 2).kneighbors(X[n:]) for model in models)
    np.testing.assert_allclose(ours, theirs, rtol=1e-10)


def test_a_large_offset_does_not_cancel(twin):
    X = [[1_700_000_000 + i] for i in range(10)]
    model = twin.KNeighborsClassifier().fit(X, [0] * 5 + [1] * 5)
    distances, rows = model.kneighbors([X[0], X[9]])
    assert np.array_equal(rows, [[0, 1, 2, 3, 4], [9, 8, 7, 6, 5]])
    assert np.array_equal(distances, [[0, 1, 2, 3, 4]] * 2)
    assert list(model.predict([X[0], X[9]])) == [0, 1]


def test_a_tie_at_the_kth_distance_goes_to_the_lower_row(twin):
    model = twin.KNeighborsClassifier(n_neighbors=3).fit([[i] for i in range(70)], [0, 1] * 35)
    assert np.array_equal(model.kneighbors([[35.5]])[1], [[35, 36, 34]])
    assert list(model.predict([[35.5]])) == [0]


def test_a_tied_vote_does_not_go_by_the_alphabet(twin):
    y = ["pear", "apple", "apple", "pear", "apple", "pear"]
    model = twin.KNeighborsClassifier(n_neighbors=2).fit([[0], [10], [50], [60], [70], [80]], y)
    assert list(model.predict([[1]])) == ["pear"]
    assert np.array_equal(model.predict_proba([[1]]), [[0, 1]])


@pytest.mark.parametrize("wrap", [np.asarray, lambda rows: [list(row) for row in rows]])
def test_bytes_do_not_wrap_around(twin, wrap):
    X, query = wrap(np.uint8([[97], [116], [228], [250]])), wrap(np.uint8([[100]]))
    model = twin.KNeighborsClassifier(n_neighbors=1).fit(X, [0, 1, 1, 1])
    assert np.array_equal(model.kneighbors(query)[0], [[3]])
    assert list(model.predict(query)) == [0]


def test_exact_matches_alone_vote_under_distance_weights(twin):
    model = twin.KNeighborsClassifier(weights="distance")
    model.fit([[2], [2], [2], [2.5], [2.5], [9]], [1, 1, 0, 0, 0, 0])
    assert np.array_equal(model.predict_proba([[2]]), [[1 / 3, 2 / 3]])
    assert list(model.predict([[2]])) == [1]
