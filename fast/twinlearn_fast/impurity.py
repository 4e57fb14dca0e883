"""The reference's impurities, for many nodes at once: class counts run along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.checks import check_choice
from twinlearn.core.specs.tree import CRITERIA, check_counts
from twinlearn_fast.arrays import Floats, floats

__all__ = [
    "binary_gain",
    "classification_error",
    "entropy",
    "gini",
    "impurity",
    "information_gain",
    "proportions",
]


def information_gain(parent: ArrayLike, children: ArrayLike, criterion: str = "gini") -> Floats:
    """Eq. 8.1, information gain: IG = I(Dₚ) − Σⱼ (Nⱼ / Nₚ) I(Dⱼ)."""
    before = impurity(parent, criterion)
    counts = floats(children)  # (m, …, K)
    # An empty child has no weight, so any counts can stand in for its own.
    after = impurity(np.where(counts.any(axis=-1, keepdims=True), counts, 1.0), criterion)
    return floats(before - (counts.sum(axis=-1) / floats(parent).sum(axis=-1) * after).sum(axis=0))[
        ()
    ]


def binary_gain(
    parent: ArrayLike, left: ArrayLike, right: ArrayLike, criterion: str = "gini"
) -> Floats:
    """Eq. 8.2, the gain of a split in two."""
    return information_gain(parent, [floats(left), floats(right)], criterion)


def entropy(counts: ArrayLike) -> Floats:
    """Eq. 8.3, entropy: I_H(t) = −Σᵢ p(i|t) log₂ p(i|t), over the classes at the node."""
    bits: Floats = 0.0 - x_log_x(proportions(counts)).sum(axis=-1)  # A bare minus gives −0.0.
    return bits


def gini(counts: ArrayLike) -> Floats:
    """Eq. 8.4, Gini impurity: I_G(t) = 1 − Σᵢ p(i|t)²."""
    p = proportions(counts)
    mixed: Floats = 1 - np.einsum("...k,...k", p, p)
    return mixed


def classification_error(counts: ArrayLike) -> Floats:
    """Eq. 8.5, classification error: I_E(t) = 1 − maxᵢ p(i|t)."""
    wrong: Floats = 1 - proportions(counts).max(axis=-1)
    return wrong


MEASURES = {"gini": gini, "entropy": entropy, "error": classification_error}


def impurity(counts: ArrayLike, criterion: str = "gini") -> Floats:
    """Eq. 8.3, Eq. 8.4 or Eq. 8.5, by name: "entropy", "gini" or "error"."""
    check_choice("criterion", criterion, CRITERIA)
    return MEASURES[criterion](counts)


def proportions(counts: ArrayLike) -> Floats:
    """Eq. 8.6, each class's share of a node: p(i|t) = Nᵢ / N."""
    counts = floats(counts)
    if not (counts.size and counts.min() >= 0 and counts.max() < np.inf and counts.any(-1).all()):
        for node in np.ndindex(counts.shape[:-1]):
            check_counts(counts[node].tolist())
    return floats(counts / counts.sum(axis=-1, keepdims=True))


def x_log_x(x: Floats) -> Floats:
    """x log₂ x, which tends to 0 as x does."""
    return floats(x * np.log2(np.where(x > 0, x, 1.0)))
