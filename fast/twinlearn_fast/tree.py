"""Decision trees, grown and used a level at a time.

`levels` turns the features into ranks, `split_search` finds a whole level's splits, `growing`
repeats that, and `routing` sends rows down the result. The tree is the reference's, node for node.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.estimator import derived
from twinlearn.core.specs.tree import DecisionTreeSpec, tree_as_text
from twinlearn.core.tree_record import NO_FEATURE
from twinlearn.core.types import Data
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.base import Classifier
from twinlearn_fast.growing import Tree, as_tree, grow
from twinlearn_fast.levels import Ranked, make_level
from twinlearn_fast.pruning import prune_each, risks
from twinlearn_fast.routing import Router
from twinlearn_fast.small_trees import grow_small
from twinlearn_fast.ties import settle

__all__ = ["DecisionTreeClassifier", "export_text", "feature_importances", "leaf"]

ROUTED_ROWS = 2**14  # Rows that go down the tree together, and stay in cache meanwhile.


def leaf(tree: Tree, x: ArrayLike) -> Ints:
    """Alg. 8.4, the leaf that a row reaches, or that each of many rows does."""
    x = floats(x)
    router = Router(np.array([len(tree.feature)]), tree.feature, tree.threshold, tree.counts)
    return router.leaves(np.atleast_2d(x)).reshape(x.shape[:-1])[()]


def feature_importances(tree: Tree, n_features: int) -> Floats:
    """Eq. 8.9, each feature's share of the impurity that the tree's splits remove."""
    risk, splits = risks(tree), tree.feature != NO_FEATURE
    drop = risk[splits] - risk[1::2] - risk[2::2]  # The children are in their parents' order.
    drop = settle(drop, tree.n_node_samples[splits] / tree.n_node_samples[0])
    removed = floats(np.bincount(tree.feature[splits], drop, n_features))
    return removed / (removed.sum() or 1.0)


def export_text(
    decision_tree: DecisionTreeSpec,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    max_depth: int | None = None,
    decimals: int | None = None,
) -> str:
    """Alg. 8.4, a fitted tree written out as the rules that it follows."""
    return tree_as_text(decision_tree, feature_names, class_names, max_depth, decimals)


class DecisionTreeClassifier(DecisionTreeSpec, Classifier):
    """Alg. 8.2, a decision tree, grown greedily by Gini impurity, entropy or error."""

    def _fit(self, X: Floats, y: Ints) -> None:
        growth, n, n_classes = self._growth(), len(X), len(self._classes)
        nodes = grow_small(X, y, n_classes, growth)
        if nodes is None:
            root = make_level(np.arange(n), np.zeros(n, dtype=np.intp), y, None, 1, n_classes)
            keys = np.array([self.random_state % 2**64], np.uint64) if growth.max_features else None
            nodes = grow(Ranked(X), root, growth, keys)
        self._keep(*prune_each(nodes, growth))

    @derived
    def tree_(self) -> Tree:
        """The nodes, as a flat record."""
        return as_tree(*self._nodes())

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity removed, or zeros if none was."""
        return feature_importances(self.tree_, self.n_features_in_)

    def apply(self, X: Data) -> Ints:
        """The leaf that each row reaches."""
        return self._leaves(self._query(X))

    def predict_proba(self, X: Data) -> Floats:
        """Each class's share of the training rows in each row's leaf."""
        leaves = self.apply(X)
        return self._shares.take(leaves, axis=0)

    def _predict(self, X: Floats) -> Ints:
        return self._router.winner.take(self._leaves(X))

    def _leaves(self, X: Floats) -> Ints:
        size = ROUTED_ROWS
        parts = [self._router.leaves(X[i : i + size])[0] for i in range(0, len(X), size)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    @derived
    def _router(self) -> Router:
        feature, threshold, counts, _ = self._nodes()
        return Router(np.array([len(feature)]), feature, threshold, counts)

    @derived
    def _shares(self) -> Floats:
        counts = self._nodes()[2]
        return floats(counts / counts.sum(axis=1, keepdims=True))
