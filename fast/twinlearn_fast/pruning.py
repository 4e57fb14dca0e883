"""The reference's pruning, a level at a time: up the tree to compare costs, and down it to cut."""

import numpy as np

from twinlearn.core.specs.tree import Growth
from twinlearn.core.tree_record import NO_FEATURE
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.growing import Nodes, Tree, as_tree

__all__ = ["cost_complexity", "prune", "risks"]


def risks(tree: Tree) -> Floats:
    """Eq. 8.8, each node's impurity, weighted by its share of the rows: R(t) = (Nₜ / N) I(t)."""
    return floats(tree.n_node_samples / tree.n_node_samples[0] * tree.impurity)


def cost_complexity(tree: Tree, alpha: float) -> float:
    """Eq. 8.8, the cost of a tree: R_α(T) = Σ R(t) + α |T|, over its |T| leaves."""
    return float(risks(tree)[tree.feature == NO_FEATURE].sum()) + alpha * tree.n_leaves


def prune(tree: Tree, alpha: float, criterion: str = "gini") -> Tree:
    """Alg. 8.3, the smallest subtree of least cost. `criterion` is the one it was grown by."""
    left, right, levels = tree.children_left, tree.children_right, _splits_by_depth(tree)
    cost = risks(tree) + min(alpha, 2.0**10)  # No impurity comes near this, and sums stay finite.
    pays = np.zeros(len(cost), dtype=bool)
    for nodes in reversed(levels):
        branch = cost[left[nodes]] + cost[right[nodes]]
        pays[nodes] = cheaper = branch < cost[nodes] - TIE
        cost[nodes[cheaper]] = branch[cheaper]
    kept = np.arange(len(cost)) == 0
    for nodes in levels:
        kept[left[nodes]] = kept[right[nodes]] = kept[nodes] & pays[nodes]
    return as_tree(
        np.where(pays, tree.feature, NO_FEATURE)[kept],
        np.where(pays, tree.threshold, NO_FEATURE)[kept],
        tree.counts[kept],
        criterion,
    )


def prune_each(nodes: Nodes, growth: Growth) -> Nodes:
    """Alg. 8.3, for each tree. With α = 0 nothing is cut."""
    if not growth.ccp_alpha:
        return nodes
    ends = nodes.node_counts.cumsum()
    trees = [
        prune(
            as_tree(nodes.feature[a:b], nodes.threshold[a:b], nodes.counts[a:b], growth.criterion),
            growth.ccp_alpha,
            growth.criterion,
        )
        for a, b in zip(ends - nodes.node_counts, ends)
    ]
    return Nodes(
        np.array([len(tree.feature) for tree in trees]),
        np.concatenate([tree.feature for tree in trees]),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([tree.counts for tree in trees], dtype=nodes.counts.dtype),
    )


def _splits_by_depth(tree: Tree) -> list[Ints]:
    levels, start, stop = [], 0, 1
    while len(nodes := np.flatnonzero(tree.feature[start:stop] != NO_FEATURE) + start):
        levels.append(nodes)
        start, stop = stop, stop + 2 * len(nodes)
    return levels
