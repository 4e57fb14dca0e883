"""Each of the fast twin's ways to grow and to descend, forced on awkward little tables."""

from functools import cache
from importlib import import_module
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import twinlearn
import twinlearn_fast
from tests.differential.harness import plain
from twinlearn_fast import sort_keys

SORT = {"split_search.BINS_PER_ROW": 0, "split_search.SMALL_HISTOGRAM": 0}
COUNT = {"split_search.BINS_PER_ROW": 1e9}
LEVELS = {"small_trees.SMALL_ROWS": 0, "routing.SMALL_TABLE": 0}
PATHS = {
    "as shipped": {},
    "every position": LEVELS | SORT | {"sort_keys.FEW_CUTS": 0, "routing.FEW_PAIRS": 0},
    "cuts only, long keys": LEVELS
    | SORT
    | {"sort_keys.FEW_CUTS": 2, "sort_keys.SHORT_KEY_BITS": 0},
    "sorted in blocks": LEVELS | SORT | {"levels.BLOCK": 70, "levels.TRANSPOSE_VALUES": 1},
    "keys too long": LEVELS | SORT | {"scanning.KEY_BITS": 8, "routing.FEW_PAIRS": 10**6},
    "all cells": LEVELS | COUNT | {"histograms.FULL_CELLS": 0, "split_search.RETRY_VALUES": 0},
    "used cells": LEVELS
    | COUNT
    | {"histograms.FULL_CELLS": 2, "histograms.WIDE": 0, "levels.BLOCK": 200},
    "threads and batches": LEVELS
    | {"forest.THREAD_WORK": 1, "forest.BATCH_ROWS": 1, "forest.VOTE_ROWS": 30}
    | {"routing.PAIRS": 50, "routing.STRAGGLERS": 9, "routing.FEW_PAIRS": 2}
    | {"routing.TOP_ROWS": 0, "routing.TOP_TREES": 0},
}
EXTREMES = [-1.7e308, -5e-324, -0.0, 0.0, 5e-324, 0.3, 0.1 + 0.2, 1e308, 1.7e308]
TABLES = [
    lambda rng: rng.normal(size=(40, 3)),
    lambda rng: rng.integers(0, 3, (40, 3)) * 1.0,
    lambda rng: rng.normal(size=(30, 11)) * (rng.random((30, 11)) < 0.1),
    lambda rng: rng.choice(EXTREMES, (30, 2)),
]


def outputs(twin, name, params, X, y):
    model = getattr(twin, name)(**params).fit(X, y)
    queries = np.asfortranarray(np.vstack([X, X[::-1] / 2 + X / 2]))  # Some lie on thresholds.
    return plain([[getattr(model, k, None) for k in model._state], model.predict_proba(queries)])


@cache
def cases(criterion):
    rng, found = np.random.default_rng(len(criterion)), []
    for table, n_classes, forest in product(TABLES, (2, 5), (False, True)):
        X = table(rng)
        params = {"criterion": criterion, "min_samples_leaf": rng.choice([1, 1, 3])}
        if forest:
            params |= {"n_estimators": 3, "oob_score": True, "n_jobs": 2}
        name = "RandomForestClassifier" if forest else "DecisionTreeClassifier"
        case = name, params, X, rng.integers(0, n_classes, len(X))
        found.append((case, outputs(twinlearn, *case)))
    return found


def force(monkeypatch, path):
    for name, value in PATHS[path].items():
        module, constant = name.split(".")
        monkeypatch.setattr(import_module(f"twinlearn_fast.{module}"), constant, value)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
@pytest.mark.parametrize("path", PATHS)
def test_every_path_gives_the_reference(monkeypatch, path, criterion):
    force(monkeypatch, path)
    for case, expected in cases(criterion):
        assert outputs(twinlearn_fast, *case) == expected


@pytest.mark.parametrize("n", [255, 256, 257])
def test_ranks_and_labels_at_the_edge_of_a_byte(n):
    X = np.random.default_rng(n).permutation(n)[:, None] * 1.0
    for y, depth in (np.arange(n), 1), (X[:, 0] > n - 2, None):
        case = "DecisionTreeClassifier", {"max_depth": depth, "max_features": 1}, X, y
        assert outputs(twinlearn_fast, *case) == outputs(twinlearn, *case)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_sorting_and_counting_agree_where_small_nodes_follow_large_ones(monkeypatch, criterion):
    """Running sums must bring no rounding error with them, or ties would break differently."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 12, (6000, 3)) * 1.0
    y = np.where(rng.random(6000) < 0.03, rng.integers(0, 4, 6000), X.sum(axis=1) // 9)
    found = []
    for path in "every position", "used cells":
        force(monkeypatch, path)
        found.append(
            outputs(twinlearn_fast, "DecisionTreeClassifier", {"criterion": criterion}, X, y)
        )
    assert found[0] == found[1]


def test_rows_in_unusual_memory():
    X = np.array([[1.0, 2.0], [3.0, 0.0]])
    model = twinlearn_fast.DecisionTreeClassifier().fit(X, [0, 1])
    unaligned = np.frombuffer(b"x" + X.tobytes(), offset=1).reshape(2, 2)
    for rows in unaligned, X.view(X.dtype.newbyteorder().newbyteorder()):
        assert plain(model.predict(rows)) == [0, 1]


@pytest.mark.parametrize("node_bits", [9, 10, 11, 16])
def test_keys_either_side_of_32_bits_keep_every_field(node_bits):
    """With 21 bits of rank and one of label, the last node's tag overflows from 10 bits on."""
    node = np.array([0, 2**node_bits - 1])
    sizes = np.broadcast_to(np.intp(0), 2**node_bits)
    level = SimpleNamespace(
        node=node, labels=np.array([0, 1]), weights=None, sizes=sizes, counts=np.zeros((1, 2))
    )
    layout = sort_keys.Layout(SimpleNamespace(n_ranks=2**21), level)
    assert layout.tags.tolist() == [0, (2**node_bits - 1) * 2**22 + 1]
    assert layout.tags.itemsize == (4 if node_bits == 9 else 8)


@pytest.mark.parametrize("limits", [{"min_samples_split": 3}, {"min_samples_split": 9}])
@pytest.mark.parametrize("path", ["every position", "used cells"])
def test_levels_leave_small_nodes_unsplit(monkeypatch, path, limits):
    force(monkeypatch, path)
    rng = np.random.default_rng(0)
    case = "DecisionTreeClassifier", limits, rng.normal(size=(40, 2)), rng.integers(0, 3, 40)
    assert outputs(twinlearn_fast, *case) == outputs(twinlearn, *case)
