"""Each of the fast twin's searches, forced in turn, finds exactly the reference's neighbours."""

import math
import tracemalloc

import numpy as np
import pytest

import twinlearn
import twinlearn_fast
from twinlearn_fast import (
    neighbor_order,
    neighbor_screen,
    neighbor_search,
    neighbor_tree,
    neighbors,
)
from twinlearn_fast.neighbor_search import Index, Scan, without_spare_copies

POWERS = (1, 1.7, 2, 3, 40, math.inf)


def _some(rng, shape, share):
    return rng.random((shape[0], 1)) < share


KINDS = {
    "normal": lambda rng, s: rng.normal(size=s),
    "grid": lambda rng, s: rng.integers(0, 5, s) * 0.1,
    "copies": lambda rng, s: rng.normal(size=(4, s[1]))[rng.integers(0, 4, s[0])],
    "offset": lambda rng, s: 1.7e9 + rng.integers(0, 30, s),
    "offset grid": lambda rng, s: 1000 + rng.integers(0, 7, s) * 0.1,
    "chains of ties": lambda rng, s: rng.integers(0, 2, s) + rng.integers(0, 9, s) * 5e-13,
    "below float32": lambda rng, s: rng.integers(0, 3, s) + rng.normal(size=s) * 1e-7,
    "far clusters": lambda rng, s: (
        rng.normal(size=s) + _some(rng, s, 0.5) * 10 ** rng.uniform(2, 9)
    ),
    "outliers": lambda rng, s: (
        rng.normal(size=s) * 1e30 ** (_some(rng, s, 0.1) * rng.uniform(0, 9))
    ),
    "every size": lambda rng, s: rng.normal(size=s) * 10 ** rng.uniform(-300, 300, (s[0], 1)),
    "mixed units": lambda rng, s: rng.normal(size=s) * 10 ** rng.uniform(-9, 9, s[1]),
    "huge": lambda rng, s: rng.uniform(-1, 1, s) * 1e306,
    "tiny": lambda rng, s: rng.normal(size=s) * 1e-200,
    "nearly subnormal": lambda rng, s: rng.normal(size=s) * 1e-307,
    "subnormal": lambda rng, s: rng.integers(0, 40, s) * 5e-324,
}

SMALL_BLOCKS = [
    (neighbors, "BATCH_VALUES", 70),
    (neighbor_search, "ORDER_PAIRS", 20),
    (neighbor_order, "TABLE_VALUES", 32),
    (neighbor_screen, "TILE_VALUES", 200),
    (neighbor_screen, "SCORE_VALUES", 100),
    (neighbor_screen, "PRODUCT_QUERIES", 3),
    (neighbor_screen, "PILES", 2),
]
SCREEN = [(neighbor_search, "SCAN_VALUES", 0), (neighbor_search, "TREE_FEATURES", 0)]
GROUPS = [(neighbor_screen, "GROUP_SIZES", (2, 4)), (neighbor_screen, "TILE_WIDTH", 4)]
TREE = [
    (neighbor_search, "SCAN_VALUES", 0),
    (neighbor_search, "TREE_LEAVES", (1, 1)),
    (neighbor_search, "TREE_PAIRS", 0),
    (neighbor_tree, "LEAF_ROWS", 2),
]
PATHS = {
    "scan": [(neighbor_search, "SCAN_VALUES", math.inf)],
    "screen": SCREEN,
    "groups": SCREEN + GROUPS + SMALL_BLOCKS,
    "float64 screen": [*SCREEN, *GROUPS, (Index, "_rough_screen", Index._fine_screen)],
    "tree": TREE,
    "crowded tree": [*TREE, *SMALL_BLOCKS, (neighbor_tree, "MOST_LEAVES", 2)],
    "spare copies": [*SCREEN, (neighbor_search, "COPY_ROWS", 0)],
}


def search(twin, X, Q, k, p):
    model = twin.KNeighborsClassifier(n_neighbors=k, p=p).fit(X, np.arange(len(X)) % 2)
    return model.kneighbors(Q)


def check_every_path(X, Q, k, p):
    distances, rows = search(twinlearn, X, Q, k, p)
    for path, settings in PATHS.items():
        with pytest.MonkeyPatch.context() as patch:
            for setting in settings:
                patch.setattr(*setting)
            found = search(twinlearn_fast, X, Q, k, p)
        assert found[1].tolist() == rows, path
        assert np.allclose(found[0], distances, rtol=1e-13, atol=1e-323), path


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_path_finds_the_references_neighbours(kind, p):
    rng = np.random.default_rng([list(KINDS).index(kind), POWERS.index(p)])
    data = KINDS[kind](rng, (213, rng.integers(1, 4)))
    check_every_path(data[:203], data[200:], int(rng.integers(1, 5)), p)


@pytest.mark.parametrize("k", [1, 59, 60])
def test_any_number_of_neighbours(k):
    data = KINDS["offset grid"](np.random.default_rng(k), (66, 9))
    check_every_path(data[:60], data[58:], k, 2)


def test_at_a_high_power_the_nearest_row_need_not_have_the_least_largest_gap():
    X = np.array([[1.0, 1.0], [1.01, 0.0], [3.0, 3.0]])
    assert search(twinlearn, X, [[0, 0]], 1, 40)[1] == [[1]]
    check_every_path(X, np.zeros((1, 2)), 1, 40)


@pytest.mark.parametrize("p", [1, 2, 3])
def test_distances_within_rounding_of_the_tolerance(p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 12))
    X /= np.linalg.norm(X, ord=p, axis=1, keepdims=True)
    X[:20] *= 1 + 1e-12
    check_every_path(X, np.zeros((1, 12)), 30, p)


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize(("unit", "origin"), [(1, 1.7e9), (1e-200, 0), (1e200, 0)])
def test_the_quick_searches_narrow_ordinary_queries_down_despite_an_outlier(p, unit, origin):
    data = np.random.default_rng(0).normal(size=(6050, 3)) * unit + origin
    data[0] = 1e300
    index = Index(data[:6000], 5, p)
    with np.errstate(over="ignore"):
        for quick, most in ((index._tree, 20), (index._rough_screen, 6)):
            counts = np.bincount(quick.candidates(data[6000:])[0], minlength=50)
            assert np.count_nonzero(counts >= 5) >= 48
            assert counts.mean() < most


def test_float64_separates_what_float32_cannot(monkeypatch):
    X = np.random.default_rng(0).normal(size=(2000, 8))
    X[:800] += 1e5
    monkeypatch.delattr(Scan, "candidates")
    index = Index(X, 1, 2.0)
    assert len(index._rough_screen.candidates(X[:20])[0]) == 0
    assert index.search(X[:20])[1].ravel().tolist() == list(range(20))


def test_only_the_first_k_copies_of_a_row_are_searched():
    X = np.tile([[0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], (2000, 1))
    assert without_spare_copies(X, 4).tolist() == list(range(12))
    assert search(twinlearn_fast, X, [[1, 0.1]], 4, 2)[1].tolist() == [[1, 4, 7, 10]]


def test_memory_is_bounded_when_every_row_ties():
    X = np.random.default_rng(0).choice([-1.0, 1.0], (3000, 16))
    tracemalloc.start()
    _, rows = search(twinlearn_fast, X, np.zeros((1000, 16)), 3, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (rows == [0, 1, 2]).all()
    assert peak < 8 * 3000 * 1000 / 2  # Half of the table of all distances.


def test_numpys_settings_are_left_alone():
    X = np.random.default_rng(0).normal(size=(200, 4))
    before = np.getbufsize(), np.geterr()
    search(twinlearn_fast, X, X, 3, 1)
    assert (np.getbufsize(), np.geterr()) == before
