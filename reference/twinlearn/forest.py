"""Random forests: many trees, each grown with some luck of its own, and a vote (chapter 9)."""

from collections.abc import Sequence

from twinlearn.base import Classifier
from twinlearn.core.estimator import derived
from twinlearn.core.specs.tree import Growth, RandomForestSpec, nothing_out_of_bag
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.growing import Tree
from twinlearn.impurity import proportions
from twinlearn.randomness import draw, draw_below
from twinlearn.split_search import class_counts
from twinlearn.ties import first_best
from twinlearn.tree import DecisionTreeClassifier, classify, fit_tree

__all__ = [
    "RandomForestClassifier",
    "bootstrap",
    "ensemble_variance",
    "majority_vote",
    "mean_importances",
    "out_of_bag_chance",
    "out_of_bag_score",
]


def bootstrap(n: int, size: int, key: int) -> list[int]:
    """Alg. 9.1, a bootstrap sample: `size` of the rows 0, 1, … n − 1, drawn with replacement.

    >>> bootstrap(6, 6, key=0)
    [5, 2, 0, 5, 0, 1]
    """
    return [draw_below(n, key, position) for position in range(size)]


def grow_forest(
    X: Matrix, y: list[int], n_classes: int, growth: Growth, n_trees: int, size: int, seed: int
) -> tuple[list[Tree], list[set[int]]]:
    """Alg. 9.3, the trees, and for each its bag: the rows that it was grown on."""
    trees, bags = [], []
    for t in range(n_trees):
        rows = bootstrap(len(X), size, draw(seed, 2 * t))
        sample, labels = [X[i] for i in rows], [y[i] for i in rows]
        trees.append(fit_tree(sample, labels, n_classes, growth, draw(seed, 2 * t + 1)))
        bags.append(set(rows))
    return trees, bags


def count_votes(trees: Sequence[Tree], x: Vector, n_classes: int) -> list[int]:
    """Eq. 9.1, how many trees give a row each class."""
    return class_counts((classify(tree, x) for tree in trees), n_classes)


def majority_vote(votes: Sequence[int]) -> int:
    """Eq. 9.1, the class with the most votes. A tie goes to the first.

    >>> majority_vote([20, 40, 40])
    1
    """
    return first_best(votes, scale=1)


def ensemble_variance(variance: float, correlation: float, n_trees: int) -> float:
    """Eq. 9.2, the variance of a mean of T trees: ρσ² + (1 − ρ)σ² / T.

    >>> ensemble_variance(1, 0.5, 100)
    0.505
    """
    return correlation * variance + (1 - correlation) * variance / n_trees


def out_of_bag_chance(n: int, size: int) -> float:
    """Eq. 9.3, the chance that a bootstrap sample misses a given row: (1 − 1/n)^size.

    >>> round(out_of_bag_chance(1000, 1000), 3)
    0.368
    """
    return (1 - 1 / n) ** size


def out_of_bag_votes(
    trees: list[Tree], bags: list[set[int]], X: Matrix, n_classes: int
) -> list[list[int]]:
    """Eq. 9.4, each training row's votes from the trees that never saw it."""
    return [
        count_votes([tree for tree, bag in zip(trees, bags) if i not in bag], x, n_classes)
        for i, x in enumerate(X)
    ]


def out_of_bag_score(votes: Sequence[Sequence[int]], y: Sequence[int]) -> float:
    """Eq. 9.4, the accuracy of the out-of-bag votes, over the rows that have any.

    >>> out_of_bag_score([[2, 1], [0, 0], [3, 0]], [0, 0, 1])
    0.5
    """
    right = [majority_vote(row) == label for row, label in zip(votes, y) if any(row)]
    if not right:
        raise nothing_out_of_bag()
    return sum(right) / len(right)


def mean_importances(importances: Matrix) -> Vector:
    """Eq. 9.5, the mean of the trees' importances, leaving out trees that remove no impurity.

    >>> mean_importances([[1.0, 0.0], [0.5, 0.5], [0.0, 0.0]])
    [0.75, 0.25]
    """
    totals = [sum(column) for column in zip(*importances)]
    return proportions(totals) if any(totals) else totals


class RandomForestClassifier(RandomForestSpec, Classifier):
    """Alg. 9.3, a random forest. The reference grows one tree at a time, whatever `n_jobs` is."""

    def _fit(self, X: Matrix, y: list[int]) -> None:
        n_classes, size = len(self.classes_), self._sample_size(len(X))
        trees, bags = grow_forest(
            X, y, n_classes, self._growth(), self.n_estimators, size, self.random_state
        )
        self._keep(
            [tree.node_count for tree in trees],
            [j for tree in trees for j in tree.feature],
            [threshold for tree in trees for threshold in tree.threshold],
            [counts for tree in trees for counts in tree.counts],
        )
        if self.oob_score:
            votes = out_of_bag_votes(trees, bags, X, n_classes)
            self.oob_score_ = out_of_bag_score(votes, y)
            self.n_oob_rows_ = sum(map(any, votes))
            self.oob_decision_function_ = [
                proportions(row) if any(row) else [0.0] * n_classes for row in votes
            ]

    @derived
    def estimators_(self) -> list[DecisionTreeClassifier]:
        """The trees, each as a fitted model."""
        return self._members(DecisionTreeClassifier)

    @property
    def feature_importances_(self) -> Vector:
        """The mean of the trees' importances."""
        return mean_importances([member.feature_importances_ for member in self.estimators_])

    def predict_proba(self, X: Data) -> Matrix:
        """Each class's share of the vote."""
        return [proportions(votes) for votes in self._votes(self._query(X))]

    def _predict(self, X: Matrix) -> list[int]:
        return [majority_vote(votes) for votes in self._votes(X)]

    def _votes(self, X: Matrix) -> list[list[int]]:
        trees = [member.tree_ for member in self.estimators_]
        return [count_votes(trees, x, len(self.classes_)) for x in X]
