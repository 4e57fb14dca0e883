"""Smaller size constants, which send a few rows down the fast twin's paths for large inputs.

Each family has some switches. A generated case turns on any set of them, or none.
"""

from contextlib import contextmanager
from importlib import import_module

import pytest
from hypothesis import strategies as st

_BLOCKS = {"arrays.BLOCK_VALUES": 8}
_THREADS = {"threads.THREAD_VALUES": 1, "threads.MOST_THREADS": 2}

SWITCHES = {
    "steps": {
        "blocks": _BLOCKS | {"descent.BLOCK_ROWS": 5, "perceptron.WINDOW": 2},
        "classes in step": {"perceptron.JOINT_CLASSES": 1, "perceptron.JOINT_WINDOW": 3},
        "short runs": {"adaline.RUN_WORK": 40},
        "no Gram matrix": {"adaline.MOST_GRAM_COLUMNS": 0},
        "no copy": {"conditioning.COPY_VALUES": 0},
    },
    "newton": {
        "sampled": {"quasi_newton.START_ROWS": 1, "quasi_newton.HESSIAN_ROWS": 3}
        | {"quasi_newton.CHEAP": 0, "quasi_newton.HESSIAN_STEPS": 0},
        "class blocks": {"quasi_newton.MOST_WHOLE": 0, "quasi_newton.CHEAP": 0},
        "diagonal": {"quasi_newton.MOST_BLOCK": 0, "quasi_newton.CHEAP": 0},
        "no copy": _BLOCKS
        | {"conditioning.COPY_VALUES": 0, "conditioning.GRAM_VALUES": 0}
        | {"conditioning.GRAM_ROWS": 7},
        "sampled frame": {"conditioning.FRAME_ROWS": 9},
        "conjugate gradient": {"separation.MOST_DIRECT": 0},
    },
    "generative": {
        "blocks": _BLOCKS
        | {"class_counts.BLOCK_VALUES": 8, "covariance.ANCHOR_ROWS": 2}
        | {"gaussian.BLOCK_VALUES": 1, "gaussian.LEAST_BLOCK_ROWS": 2},
        "threads": _THREADS,
        "many classes": {"class_counts.FEW_CLASSES": 1},
        "halved triangles": {"covariance.SMALL_TRIANGLE": 1},
    },
    "neighbors": {
        "screen": {"neighbor_search.SCAN_VALUES": 0, "neighbor_search.TREE_FEATURES": 0},
        "groups": {"neighbor_search.SCAN_VALUES": 0, "neighbor_screen.GROUP_SIZES": (2, 4)}
        | {"neighbor_screen.TILE_WIDTH": 4, "neighbor_screen.PILES": 2},
        "blocks": {"neighbors.BATCH_VALUES": 40, "neighbor_search.ORDER_PAIRS": 20}
        | {"neighbor_order.TABLE_VALUES": 32, "neighbor_screen.TILE_VALUES": 200}
        | {"neighbor_screen.SCORE_VALUES": 100, "neighbor_screen.PRODUCT_QUERIES": 3},
        "tree": {"neighbor_search.SCAN_VALUES": 0, "neighbor_search.TREE_LEAVES": (1, 1)}
        | {"neighbor_search.TREE_PAIRS": 0, "neighbor_tree.LEAF_ROWS": 2},
        "threads": _THREADS,
        "crowds": {"neighbor_tree.MOST_LEAVES": 2, "neighbor_screen.CROWD": 3},
        "spare copies": {"neighbor_search.SCAN_VALUES": 0, "neighbor_search.COPY_ROWS": 0},
    },
    "trees": {
        name: {"small_trees.SMALL_ROWS": 0, "routing.SMALL_TABLE": 0} | settings
        for name, settings in {
            "sort": {"split_search.BINS_PER_ROW": 0, "split_search.SMALL_HISTOGRAM": 0},
            "long keys": {"sort_keys.FEW_CUTS": 2, "sort_keys.SHORT_KEY_BITS": 0},
            "blocks": {"levels.BLOCK": 70, "levels.TRANSPOSE_VALUES": 1, "routing.FEW_PAIRS": 0},
            "keys too long": {"scanning.KEY_BITS": 8, "split_search.RETRY_VALUES": 0},
            "sparse": {"histograms.SPARSE": 2},
            "used cells": {"histograms.FULL_CELLS": 2, "histograms.WIDE": 0},
            "batches": {"forest.THREAD_WORK": 1, "forest.BATCH_ROWS": 1, "forest.VOTE_ROWS": 4}
            | {
                "routing.PAIRS": 5,
                "routing.STRAGGLERS": 3,
                "routing.FEW_PAIRS": 2,
            }
            | {"routing.TOP_ROWS": 0, "routing.TOP_TREES": 0, "tree.ROUTED_ROWS": 5},
        }.items()
    },
    "svm": {
        "few entrants": {"working_sets.LEAST_ENTRANTS": 2, "working_sets.MOST_ENTRANTS": 4}
        | {"gram.WHOLE_ROWS": 0},
        "stages": {"gram.CACHED_ROWS": 8, "gram.WHOLE_ROWS": 0},
        "gradient steps": {"working_sets.NEWTON_ROWS": 4, "working_sets.STIFF_ROWS": 4},
        "interior point": {"working_sets.INTERIOR_ROWS": 0},
        "differences": {"gram.SAFE_EXPONENT": 0},
        "tiles": {"gram.TILE_VALUES": 40, "gram.TILE_WIDTH": 5}
        | {"svm_decisions.ONE_BLOCK": 0, "svm_decisions.QUERY_VALUES": 1},
    },
    "counting": {"blocks": _BLOCKS | {"counting.BLOCK_ROWS": 4, "counting.SAMPLE_ROWS": 2}},
}


def switches(family):
    """The names of the switches to turn on. About half of the cases run as shipped."""
    names = list(SWITCHES[family])
    masks = st.just(0) | st.integers(1, 2 ** len(names) - 1)
    return masks.map(lambda mask: tuple(n for i, n in enumerate(names) if mask >> i & 1))


@contextmanager
def shrunk(family, names):
    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            for constant, value in SWITCHES[family][name].items():
                module, attribute = constant.split(".")
                patch.setattr(import_module(f"twinlearn_fast.{module}"), attribute, value)
        yield
