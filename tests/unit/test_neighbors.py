import math
import pickle

import numpy as np
import pytest

import twinlearn
import twinlearn_fast
from twinlearn.core.saving import decode_model, encode_model

RNG = np.random.default_rng(0)
X, Q = RNG.normal(size=(40, 3)), RNG.normal(size=(12, 3))
Y = RNG.integers(0, 3, 40)


def same(a, b):
    return np.array_equal(a, b)


@pytest.mark.parametrize("unit", [1, 1e-300, 1e300])
@pytest.mark.parametrize(
    ("p", "distance"), [(1, 7), (2, 5), (3, 91 ** (1 / 3)), (1e6, 4), (math.inf, 4)]
)
def test_minkowski_neither_overflows_nor_underflows(twin, p, distance, unit):
    found = twin.neighbors.minkowski([unit, 0], [-2 * unit, 4 * unit], p)
    assert found / unit == pytest.approx(distance, rel=1e-14)


def test_ties_are_judged_from_the_nearest_row_left(twin):
    # Row 1 ties with row 2. Row 0 ties only with row 1, so it waits until row 2 has gone.
    assert same(twin.neighbors.nearest([1 + 1.6e-12, 1 + 0.8e-12, 1], 3), [1, 2, 0])
    assert same(twin.neighbors.nearest([1e-300, 0], 2), [1, 0])


def test_a_tied_vote_drops_neighbours_until_a_class_leads(twin):
    vote = twin.neighbors.vote
    assert same(vote([2, 1, 0], [1, 1, 1], 3), [0, 0, 1])
    assert same(vote([0, 1, 1, 0, 2], [1] * 5, 3), [1 / 3, 2 / 3, 0])
    assert same(vote([0, 0, 1, 2], [1] * 4, 3), [0.5, 0.25, 0.25])
    assert np.allclose(vote([1, 0, 0], [0.3, 0.2, 0.1], 2), [0.4, 0.6])


@pytest.mark.parametrize("unit", [1, 5e-324, 1e300])
def test_distance_weights_let_one_near_row_outvote_two(twin, unit):
    model = twin.KNeighborsClassifier(n_neighbors=3, weights="distance")
    model.fit([[unit], [4 * unit], [-4 * unit]], ["b", "a", "a"])
    assert np.allclose(model.predict_proba([[0]]), [[1 / 3, 2 / 3]])
    assert same(model.set_params(weights="uniform").predict([[0]]), ["a"])


def test_row_order_origin_units_and_spelling_do_not_matter(twin):
    model = twin.KNeighborsClassifier(n_neighbors=4)
    expected = np.array(model.fit(X, Y).predict(Q))
    assert same(np.argmax(model.predict_proba(Q), axis=1), expected)
    assert same(model.fit(X[::-1], Y[::-1]).predict(Q), expected)
    assert same(model.fit(X + 1.7e9, Y).predict(Q + 1.7e9), expected)
    assert same(model.fit(X * 1e-9, Y).predict(Q * 1e-9), expected)
    assert same(model.fit(X, -Y).predict(Q), -expected)


def test_with_no_queries_each_row_is_left_out_of_its_own_neighbours(twin):
    model = twin.KNeighborsClassifier(n_neighbors=1).fit([[0], [0], [0], [3]], [0, 1, 0, 1])
    distances, rows = model.kneighbors()
    assert same(rows, [[1], [0], [0], [0]])
    assert same(distances, [[0], [0], [0], [3]])
    assert same(model.kneighbors([[2]], 2, return_distance=False), [[3, 0]])
    with pytest.raises(ValueError, match="n_neighbors is 4, but there are only 3 rows"):
        model.kneighbors(n_neighbors=4)


def test_parameters_changed_after_fit_take_effect(twin):
    model = twin.KNeighborsClassifier().fit(X, Y)
    model.predict(Q)
    for change in ({"p": np.float32(1.5)}, {"n_neighbors": np.int8(2)}):
        fresh = twin.clone(model.set_params(**change)).fit(X, Y)
        assert same(model.kneighbors(Q), fresh.kneighbors(Q))


def test_the_model_keeps_its_own_rows_and_forgets_them_on_a_new_fit(twin):
    rows = X.copy()
    model = twin.KNeighborsClassifier(n_neighbors=1).fit(rows, Y)
    rows[:] = 0
    assert same(model.predict(X), Y)
    assert same(model.fit(Q, Y[:12]).predict(Q), Y[:12])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_neighbors": 0}, "n_neighbors must be a whole number"),
        ({"n_neighbors": 2.0}, "n_neighbors must be a whole number"),
        ({"n_neighbors": 41}, "set n_neighbors to 40 or less"),
        ({"p": 0.99}, "p must be a number at least 1"),
        ({"p": math.nan}, "p must be a number at least 1"),
        ({"weights": "near"}, "weights must be one of"),
    ],
)
def test_bad_parameters_are_refused_at_fit_and_after_it(twin, params, message):
    with pytest.raises(ValueError, match=message):
        twin.KNeighborsClassifier(**params).fit(X, Y)
    with pytest.raises(ValueError, match=message):
        twin.KNeighborsClassifier().fit(X, Y).set_params(**params).predict(Q)


def test_an_unfitted_model_has_no_neighbours(twin):
    with pytest.raises(twin.NotFittedError):
        twin.KNeighborsClassifier().kneighbors()


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
def test_a_distance_beyond_floating_point_is_an_error_only_for_a_neighbour(twin, p):
    model = twin.KNeighborsClassifier(n_neighbors=1, p=p).fit([[-1e308], [1e308]], [0, 1])
    assert same(model.predict([[9e307]]), [1])
    with pytest.raises(ValueError, match="Row 1 of X is too far"):
        model.kneighbors([[0], [9e307]], 2)


@pytest.mark.parametrize("other", [twinlearn, twinlearn_fast])
def test_a_saved_model_loads_in_either_twin(twin, other, tmp_path):
    model = twin.KNeighborsClassifier(p=math.inf, weights="distance").fit(X, Y)
    expected = model.predict_proba(Q)
    twin.save(model, tmp_path / "model.json")
    assert np.allclose(other.load(tmp_path / "model.json").predict_proba(Q), expected)
    assert same(pickle.loads(pickle.dumps(model)).predict_proba(Q), expected)


@pytest.mark.parametrize("label", [-1, 3])
def test_a_file_with_a_label_outside_the_classes_is_refused(twin, label):
    content = encode_model(twin.KNeighborsClassifier().fit(X, Y))
    content["state"]["_y"][0] = label
    with pytest.raises(ValueError, match="do not match the classes"):
        decode_model(content, twin.__name__)
