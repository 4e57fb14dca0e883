"""How mixed a node's classes are, and how much a split unmixes them (chapter 8).

A node is given by its class counts: [30, 10] is 30 rows of the first class and 10 of the second.
"""

from collections.abc import Sequence
from math import log2

from twinlearn.core.checks import check_choice
from twinlearn.core.specs.tree import CRITERIA, check_counts
from twinlearn.core.types import Vector

__all__ = [
    "binary_gain",
    "classification_error",
    "entropy",
    "gini",
    "impurity",
    "information_gain",
    "proportions",
]

Counts = Sequence[float]


def information_gain(parent: Counts, children: Sequence[Counts], criterion: str = "gini") -> float:
    """Eq. 8.1, information gain: IG = I(Dₚ) − Σⱼ (Nⱼ / Nₚ) I(Dⱼ).

    >>> information_gain([40, 40], [[20, 0], [20, 20], [0, 20]])
    0.25
    """
    before, N_p = impurity(parent, criterion), sum(parent)
    after = sum(sum(child) / N_p * impurity(child, criterion) for child in children if any(child))
    return before - after


def binary_gain(parent: Counts, left: Counts, right: Counts, criterion: str = "gini") -> float:
    """Eq. 8.2, the gain of a split in two.

    >>> [round(binary_gain([40, 40], [20, 40], [20, 0], c), 3) for c in CRITERIA]
    [0.167, 0.311, 0.25]
    """
    return information_gain(parent, [left, right], criterion)


def entropy(counts: Counts) -> float:
    """Eq. 8.3, entropy: I_H(t) = −Σᵢ p(i|t) log₂ p(i|t), over the classes at the node.

    >>> entropy([40, 0]), entropy([40, 40])
    (0.0, 1.0)
    """
    return sum(-p * log2(p) for p in proportions(counts) if p > 0)


def gini(counts: Counts) -> float:
    """Eq. 8.4, Gini impurity: I_G(t) = 1 − Σᵢ p(i|t)².

    >>> gini([40, 0]), gini([40, 40])
    (0.0, 0.5)
    """
    return 1 - sum(p**2 for p in proportions(counts))


def classification_error(counts: Counts) -> float:
    """Eq. 8.5, classification error: I_E(t) = 1 − maxᵢ p(i|t).

    >>> classification_error([30, 10])
    0.25
    """
    return 1 - max(proportions(counts))


MEASURES = {"gini": gini, "entropy": entropy, "error": classification_error}


def impurity(counts: Counts, criterion: str = "gini") -> float:
    """Eq. 8.3, Eq. 8.4 or Eq. 8.5, by name: "entropy", "gini" or "error"."""
    check_choice("criterion", criterion, CRITERIA)
    return MEASURES[criterion](counts)


def proportions(counts: Counts) -> Vector:
    """Eq. 8.6, each class's share of a node: p(i|t) = Nᵢ / N.

    >>> proportions([30, 10])
    [0.75, 0.25]
    """
    check_counts(counts)
    total = sum(counts)
    return [count / total for count in counts]
