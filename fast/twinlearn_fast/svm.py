"""The equations of chapter 6, over all rows at once.

Labels are ±1, and w[0] is the intercept b. The solvers work in β = αy and the residuals
r = y − Kβ, so each equation of the dual also has a form that takes those and needs no K.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.svm import DUST
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.ties import level_with_best

__all__ = [
    "dual_objective",
    "dual_weights",
    "duality_gap",
    "hinge_loss",
    "intercept",
    "kkt_violation",
    "margin",
    "margin_bound",
    "one_vs_one_scores",
    "penalty_objective",
    "separates",
    "slacks",
    "within_budget",
]


def _decision(w: ArrayLike, X: ArrayLike) -> Floats:
    w = floats(w)
    return floats(floats(X) @ w[1:] + w[0])


def separates(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> bool:
    """Eq. 6.1, whether every row is on its own side: yᵢf(xᵢ) > 0."""
    return bool((floats(y) * _decision(w, X) > 0).all())


def margin(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """Eq. 6.2, the distance from the boundary to the nearest row: M = minᵢ yᵢf(xᵢ) / ‖w‖."""
    length = math.hypot(*floats(w)[1:])
    return float((floats(y) * _decision(w, X)).min()) / length if length else -math.inf


def slacks(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> Floats:
    """Eq. 6.3, the least ξᵢ ≥ 0 with yᵢf(xᵢ) ≥ 1 − ξᵢ, for each row."""
    return hinge_loss(y, _decision(w, X))


def within_budget(w: ArrayLike, X: ArrayLike, y: ArrayLike, budget: float) -> bool:
    """Eq. 6.4, whether the slacks fit the budget: Σᵢ ξᵢ ≤ B."""
    xi = slacks(w, X, y)
    return bool(xi.sum() <= budget + TIE * len(xi))


def penalty_objective(w: ArrayLike, X: ArrayLike, y: ArrayLike, C: float) -> float:
    """Eq. 6.5, the cost of a soft margin: ½‖w‖² + C·Σᵢ ξᵢ."""
    weights, slack = floats(w)[1:], float(slacks(w, X, y).sum())
    return float(weights @ weights) / 2 + (C * slack if slack else 0)


def hinge_loss(y: ArrayLike, f: ArrayLike) -> Floats:
    """Eq. 6.6, each row's loss: max(0, 1 − y·f)."""
    return np.maximum(0.0, 1 - floats(y) * floats(f))


def dual_weights(alpha: ArrayLike, X: ArrayLike, y: ArrayLike) -> Floats:
    """Eq. 6.7, the weights that the multipliers stand for, without b: w = Σᵢ αᵢyᵢxᵢ."""
    return floats((floats(alpha) * floats(y)) @ floats(X))


def dual_objective(alpha: ArrayLike, y: ArrayLike, K: ArrayLike) -> float:
    """Eq. 6.8, what the dual maximises: W(α) = Σᵢ αᵢ − ½ Σᵢ Σⱼ αᵢαⱼyᵢyⱼKᵢⱼ."""
    beta = floats(alpha) * floats(y)
    return float(floats(alpha).sum() - beta @ floats(K) @ beta / 2)


def box(y: Floats, C: Floats | float) -> tuple[Floats, Floats]:
    """Eq. 6.8, the least and the greatest βᵢ that 0 ≤ αᵢ ≤ Cᵢ allows, for each row."""
    ends = y * C
    return np.minimum(ends, 0.0), np.maximum(ends, 0.0)


def _point(
    alpha: ArrayLike, y: ArrayLike, K: ArrayLike, C: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """β, r and the box."""
    y = floats(y)
    beta = floats(alpha) * y
    return beta, y - floats(K) @ beta, *box(y, C)


def intercept_range(beta: Floats, r: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    """Eq. 6.9, the limits on b: at least rᵢ where βᵢ can rise, at most rᵢ where it can fall."""
    least, most = np.where(beta < high, r, -np.inf).max(), np.where(beta > low, r, np.inf).min()
    return float(least), float(most)


def kkt_violation(alpha: ArrayLike, y: ArrayLike, K: ArrayLike, C: float) -> float:
    """Eq. 6.9, by how much no intercept meets the KKT conditions. It is 0 at the optimum."""
    least, most = intercept_range(*_point(alpha, y, K, C))
    return max(0.0, least - most)


def intercept(alpha: ArrayLike, y: ArrayLike, K: ArrayLike, C: float) -> float:
    """Eq. 6.10, the intercept b that goes with the multipliers."""
    return best_intercept(*_point(alpha, y, K, C))


def best_intercept(beta: Floats, r: Floats, low: Floats, high: Floats) -> float:
    """Eq. 6.10, the mean rᵢ of the free rows, or with none the midpoint of b's range."""
    # A row that rounding left a hair inside its bound must not get to choose b by itself.
    dust = np.minimum(DUST * abs(beta).sum(), DUST * len(beta) * (high - low))
    low, high = low + dust, high - dust
    free = r[(low < beta) & (beta < high)]
    if len(free):
        return float(free.sum()) / len(free)
    return sum(intercept_range(beta, r, low, high)) / 2


def duality_gap(alpha: ArrayLike, y: ArrayLike, K: ArrayLike, C: float) -> float:
    """Eq. 6.11, the cost of Eq. 6.5 less W(α): a limit on how far either is from its optimum."""
    beta, r, low, high = _point(alpha, y, K, C)
    shortfall = floats(y) * (r - best_intercept(beta, r, low, high))
    return summed_gap(floats(alpha), shortfall, None if math.isinf(C) else high - low)


def summed_gap(alpha: Floats, shortfall: Floats, C: Floats | None) -> float:
    """Eq. 6.11, from each row's shortfall, 1 − yᵢf(xᵢ). C is None for a hard margin."""
    return float(
        (alpha if C is None else np.where(shortfall > 0, C - alpha, alpha)) @ abs(shortfall)
    )


def margin_bound(W: float) -> float:
    """Eq. 6.12, no hard margin is wider than 1 / √(2W), where W is any dual objective."""
    return 1 / math.sqrt(2 * W) if W > 0 else math.inf


@cache
def contests(n_classes: int) -> tuple[Ints, Ints, Ints]:
    """Eq. 6.13, each pair's first and second class, and the (K, K − 1) pairs of each class."""
    first, second = np.triu_indices(n_classes, 1)
    pairs = np.empty((n_classes, n_classes - 1), dtype=np.intp)
    pairs[first, second - 1] = pairs[second, first] = np.arange(len(first))
    return first, second, pairs


def one_vs_one_scores(pairwise: ArrayLike, n_classes: int) -> Floats:
    """Eq. 6.13, each class's votes, plus under a third of a vote for its summed decision values."""
    f = floats(pairwise).T  # (P,) or (P, n)
    is_second = np.tri(n_classes, n_classes - 1, -1, dtype=bool)  # (K, K − 1)
    own = f.reshape(len(f), -1)[contests(n_classes)[2]]  # (K, K − 1, n)
    votes = ((own >= -TIE) == is_second[..., None]).sum(axis=1, dtype=np.int32)  # (K, n)
    sums = (np.where(is_second, 1.0, -1.0)[:, None] @ own)[:, 0]
    scores = votes + sums / (abs(sums) + 1) / 3
    return level_with_best(scores, 1.0).T.reshape(*f.shape[1:], n_classes)  # Argmax obeys Eq. 1.3.
