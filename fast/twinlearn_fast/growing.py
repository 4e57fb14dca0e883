"""Growing trees a level at a time, and several trees at once.

The reference takes nodes from a queue one by one. Here all the nodes at one depth are split by the
same few numpy calls, whichever tree they are in. A node's split depends only on its rows and its
key, so the trees come out the same, and in the same order.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from twinlearn.core import tree_record
from twinlearn.core.specs.tree import Growth
from twinlearn.core.tree_record import NO_CHILD, NO_FEATURE
from twinlearn_fast.arrays import Floats, Ints, Keys
from twinlearn_fast.impurity import impurity
from twinlearn_fast.levels import Level, Ranked, Whole, make_level
from twinlearn_fast.randomness import draw
from twinlearn_fast.split_search import choose_splits, midpoint

Tree: TypeAlias = tree_record.Tree[Ints, Floats, Ints]


class Nodes(NamedTuple):
    """The nodes of T trees, end to end. Each tree's are in level order."""

    node_counts: Ints  # (T,)
    feature: Ints  # (N,)
    threshold: Floats  # (N,)
    counts: Whole  # (N, K)


def grow(data: Ranked, level: Level, growth: Growth, keys: Keys | None) -> Nodes:
    """Alg. 8.2, grow a tree from each node of a level. `keys` are the roots' sources of draws."""
    n_trees, n_classes = level.counts.shape
    least = min(max(growth.min_samples_split, 2 * growth.min_samples_leaf), data.n + 1)
    count_type = np.int32 if data.n < 2**31 else np.intp  # The counts are most of a forest's size.
    counts: list[Whole] = []
    splits: list[tuple[Ints, Ints, Ints, Whole]] = []
    n_before = 0
    while True:
        counts.append(level.counts.astype(count_type))
        mixed = np.maximum.reduce(level.counts, axis=1) < level.sizes
        nodes = (mixed & (level.sizes >= least) if least > 2 else mixed).nonzero()[0]
        if not len(nodes) or len(splits) == growth.max_depth:
            break
        level = level.only(nodes)
        able, feature, low = choose_splits(
            data, level, growth, None if keys is None else keys[nodes]
        )
        if not len(able):
            break
        level, nodes = level.only(able), nodes.take(able)
        child, high = _partition(data, level, feature, low)
        splits.append((nodes + n_before, feature, low, high))
        n_before += len(mixed)
        level = make_level(level.rows, child, level.labels, level.weights, 2 * len(able), n_classes)
        if keys is not None:  # Positions below d shuffle the features.
            keys = draw(keys[nodes, None], [data.d, data.d + 1]).ravel()
    return _by_tree(data, n_trees, np.concatenate(counts), splits)


def _partition(data: Ranked, level: Level, feature: Ints, low: Ints) -> tuple[Ints, Whole]:
    """Each row's child, and for each node the lowest rank that goes right."""
    where = (feature * data.n).take(level.node)
    where += level.rows
    ranks = data.ranks.take(where)
    child = level.node + level.node
    child += ranks > low.astype(ranks.dtype).take(level.node)
    lowest = np.full(2 * len(feature), data.n_ranks, dtype=ranks.dtype)
    np.minimum.at(lowest, child, ranks)
    return child, lowest[1::2]


def _by_tree(
    data: Ranked, n_trees: int, counts: Whole, splits: list[tuple[Ints, Ints, Ints, Whole]]
) -> Nodes:
    """Turn ranks back into thresholds, and sort the levels' nodes into their trees."""
    feature, threshold = np.full(len(counts), NO_FEATURE), np.full(len(counts), float(NO_FEATURE))
    if splits:
        nodes, chosen, low, high = map(np.concatenate, zip(*splits))
        first = data.first.take(chosen)
        feature[nodes] = chosen
        threshold[nodes] = midpoint(data.values.take(first + low), data.values.take(first + high))
    if n_trees == 1:
        return Nodes(np.array([len(counts)]), feature, threshold, counts)
    tree, start = np.arange(len(counts)), n_trees
    for parents, *_ in splits:
        tree[start : start + 2 * len(parents)] = tree.take(parents).repeat(2)
        start += 2 * len(parents)
    order = tree.astype(np.min_scalar_type(n_trees)).argsort(kind="stable")
    return Nodes(np.bincount(tree), feature[order], threshold[order], counts.take(order, axis=0))


def as_tree(feature: Ints, threshold: Floats, counts: Whole, criterion: str) -> Tree:
    """Alg. 8.2, the record of one tree's nodes, in level order, where children come in pairs."""
    splits = feature != NO_FEATURE
    right = 2 * splits.cumsum()
    wide = counts.astype(np.intp)
    return tree_record.Tree(
        children_left=np.where(splits, right - 1, NO_CHILD),
        children_right=np.where(splits, right, NO_CHILD),
        feature=feature,
        threshold=threshold,
        impurity=impurity(wide, criterion),
        n_node_samples=wide.sum(axis=1),
        counts=wide,
    )
