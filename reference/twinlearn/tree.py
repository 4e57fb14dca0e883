"""Decision trees: ask about one feature at a time, until a leaf gives the answer (chapter 8).

`impurity` scores a split, `split_search` finds the best one, `growing` repeats that, and `pruning`
cuts the result back. This module uses the finished tree.
"""

from collections.abc import Sequence

from twinlearn.base import Classifier
from twinlearn.core.estimator import derived
from twinlearn.core.specs.tree import DecisionTreeSpec, Growth, tree_as_text
from twinlearn.core.tree_record import NO_FEATURE
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.growing import Tree, as_tree, grow
from twinlearn.impurity import proportions
from twinlearn.pruning import prune, risks
from twinlearn.ties import first_best, settle

__all__ = ["DecisionTreeClassifier", "export_text", "feature_importances", "leaf"]


def fit_tree(X: Matrix, y: list[int], n_classes: int, growth: Growth, key: int) -> Tree:
    """Alg. 8.2 and Alg. 8.3, grow a tree and then prune it. With α = 0 nothing is cut."""
    tree = grow(X, y, n_classes, growth, key)
    return prune(tree, growth.ccp_alpha, growth.criterion) if growth.ccp_alpha else tree


def leaf(tree: Tree, x: Vector) -> int:
    """Alg. 8.4, the leaf that a row reaches."""
    t = 0
    while tree.feature[t] != NO_FEATURE:
        goes_left = x[tree.feature[t]] <= tree.threshold[t]
        t = tree.children_left[t] if goes_left else tree.children_right[t]
    return t


def classify(tree: Tree, x: Vector) -> int:
    """Alg. 8.4, the commonest class in a row's leaf."""
    return first_best(tree.counts[leaf(tree, x)], scale=1)


def feature_importances(tree: Tree, n_features: int) -> Vector:
    """Eq. 8.9, each feature's share of the impurity that the tree's splits remove.

    >>> tree = DecisionTreeClassifier().fit([[7, 1], [7, 2], [7, 4]], [0, 0, 1]).tree_
    >>> feature_importances(tree, n_features=2)
    [0.0, 1.0]
    """
    risk, removed = risks(tree), [0.0] * n_features
    for t, j in enumerate(tree.feature):
        if j != NO_FEATURE:
            drop = risk[t] - risk[tree.children_left[t]] - risk[tree.children_right[t]]
            removed[j] += settle(drop, scale=tree.n_node_samples[t] / tree.n_node_samples[0])
    return proportions(removed) if any(removed) else removed


def export_text(
    decision_tree: DecisionTreeSpec,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    max_depth: int | None = None,
    decimals: int | None = None,
) -> str:
    """Alg. 8.4, a fitted tree written out as the rules that it follows.

    >>> print(export_text(DecisionTreeClassifier().fit([[1], [2], [4]], "a a b".split())), end="")
    |--- feature_0 <= 3
    |   |--- class: a (2 of 2)
    |--- feature_0 >  3
    |   |--- class: b (1 of 1)
    """
    return tree_as_text(decision_tree, feature_names, class_names, max_depth, decimals)


class DecisionTreeClassifier(DecisionTreeSpec, Classifier):
    """Alg. 8.2, a decision tree, grown greedily by Gini impurity, entropy or error."""

    def _fit(self, X: Matrix, y: list[int]) -> None:
        tree = fit_tree(X, y, len(self.classes_), self._growth(), self.random_state)
        self._keep([tree.node_count], tree.feature, tree.threshold, tree.counts)

    @derived
    def tree_(self) -> Tree:
        """The nodes, as a flat record."""
        return as_tree(*self._nodes())

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity removed, or zeros if none was."""
        return feature_importances(self.tree_, self.n_features_in_)

    def apply(self, X: Data) -> list[int]:
        """The leaf that each row reaches."""
        return [leaf(self.tree_, x) for x in self._query(X)]

    def predict_proba(self, X: Data) -> Matrix:
        """Each class's share of the training rows in each row's leaf."""
        return [proportions(self.tree_.counts[t]) for t in self.apply(X)]

    def _predict(self, X: Matrix) -> list[int]:
        return [classify(self.tree_, x) for x in X]
