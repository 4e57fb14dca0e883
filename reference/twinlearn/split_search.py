"""The best question to ask at one node (chapter 8).

Sort the rows by a feature and move them, one at a time, from the right child to the left. That
visits every split the feature offers, and keeps the children's class counts up to date.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from twinlearn.core.types import TIE, Matrix
from twinlearn.impurity import binary_gain
from twinlearn.ties import first_best

__all__ = ["best_split", "midpoint"]


class Split(NamedTuple):
    """The question x[feature] <= threshold, and the class counts on its two sides."""

    feature: int
    threshold: float
    left: list[int]
    right: list[int]


def midpoint(low: float, high: float) -> float:
    """Eq. 8.7, a threshold between two neighbouring values: low ≤ θ < high.

    >>> midpoint(1, 2), midpoint(0.3, 0.1 + 0.2)
    (1.5, 0.3)
    """
    middle = low / 2 + high / 2  # low + high could overflow.
    return middle if middle < high else low  # Between adjacent floats it may round up.


def best_split(
    X: Matrix,
    y: Sequence[int],
    criterion: str = "gini",
    min_samples_leaf: int = 1,
    features: Iterable[int] | None = None,
) -> Split | None:
    """Alg. 8.1, the split with the highest gain, if there is any. Labels are 0, 1, … K − 1.

    >>> best_split([[5, 1], [6, 2], [5, 4]], [0, 0, 1])
    Split(feature=1, threshold=3.0, left=[2, 0], right=[0, 1])
    """
    parent = class_counts(y, max(y) + 1)
    splits = [
        split
        for j in (range(len(X[0])) if features is None else features)
        for split in splits_on(j, X, y, parent)
        if min(sum(split.left), sum(split.right)) >= min_samples_leaf
    ]
    if not splits:
        return None
    gains = [binary_gain(parent, split.left, split.right, criterion) for split in splits]
    if criterion == "error":  # It ties so often that the first tie would peel off single rows.
        least = max(gains) - TIE
        splits = [split for split, gain in zip(splits, gains) if gain >= least]
        gains = [binary_gain(parent, split.left, split.right, "gini") for split in splits]
    return splits[first_best(gains, scale=1)]


def splits_on(j: int, X: Matrix, y: Sequence[int], parent: list[int]) -> Iterator[Split]:
    """Alg. 8.1, every split on feature j, from the lowest threshold to the highest."""
    left, right = [0] * len(parent), parent.copy()
    in_order = sorted((x[j], label) for x, label in zip(X, y))
    for (value, label), (following, _) in pairwise(in_order):
        left[label] += 1
        right[label] -= 1
        if value < following:
            yield Split(j, midpoint(value, following), left.copy(), right.copy())


def class_counts(y: Iterable[int], n_classes: int) -> list[int]:
    """Eq. 8.6, the number of rows Nᵢ in each class.

    >>> class_counts([2, 0, 2], 3)
    [1, 0, 2]
    """
    counts = [0] * n_classes
    for label in y:
        counts[label] += 1
    return counts
