"""The widest margin between two classes, and its dual problem (chapter 6).

Labels are ±1, and w[0] is the intercept b. The dual has one multiplier αᵢ for each row, and sees
the rows only through K, the matrix of their inner products or kernels.
"""

from itertools import combinations
from math import hypot, inf, isfinite
from statistics import fmean

from twinlearn.core.specs.svm import DUST
from twinlearn.core.types import TIE, Matrix, Vector
from twinlearn.linalg import dot, weighted_sum
from twinlearn.linear import net_input
from twinlearn.ties import level_with_best, settle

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


def decision(w: Vector, x: Vector) -> float:
    """Eq. 6.1, the decision function: f(x) = wᵀx + b, which chapter 1 calls the net input.

    >>> decision([-1, 2], [3])
    5.0
    """
    return net_input(x, w)


def separates(w: Vector, X: Matrix, y: Vector) -> bool:
    """Eq. 6.1, whether every row is on its own side: yᵢf(xᵢ) > 0.

    >>> separates([-1, 1], [[0], [2]], [-1, 1]), separates([0, 1], [[0], [2]], [-1, 1])
    (True, False)
    """
    return all(y_i * decision(w, x) > 0 for x, y_i in zip(X, y))


def margin(w: Vector, X: Matrix, y: Vector) -> float:
    """Eq. 6.2, the distance from the boundary to the nearest row: M = minᵢ yᵢf(xᵢ) / ‖w‖.

    >>> margin([-10, 10], [[0], [3]], [-1, 1])
    1.0
    """
    length = hypot(*w[1:])
    return min(y_i * decision(w, x) for x, y_i in zip(X, y)) / length if length else -inf


def slacks(w: Vector, X: Matrix, y: Vector) -> Vector:
    """Eq. 6.3, the least ξᵢ ≥ 0 with yᵢf(xᵢ) ≥ 1 − ξᵢ, for each row.

    >>> slacks([0, 1], [[2], [0.5], [-1]], [1, 1, 1])
    [0.0, 0.5, 2.0]
    """
    return [hinge_loss(y_i, decision(w, x)) for x, y_i in zip(X, y)]


def within_budget(w: Vector, X: Matrix, y: Vector, budget: float) -> bool:
    """Eq. 6.4, whether the slacks fit the budget: Σᵢ ξᵢ ≤ B.

    >>> within_budget([0, 1], [[2], [0.5], [-1]], [1, 1, 1], budget=2)
    False
    """
    return sum(slacks(w, X, y)) <= budget + TIE * len(X)


def penalty_objective(w: Vector, X: Matrix, y: Vector, C: float) -> float:
    """Eq. 6.5, the cost of a soft margin: ½‖w‖² + C·Σᵢ ξᵢ.

    >>> penalty_objective([0, 1], [[2], [0.5], [-1]], [1, 1, 1], C=10)
    25.5
    """
    slack = sum(slacks(w, X, y))
    return dot(w[1:], w[1:]) / 2 + (C * slack if slack else 0)  # With no slack, C may be ∞.


def hinge_loss(y: float, f: float) -> float:
    """Eq. 6.6, one row's loss: max(0, 1 − y·f).

    >>> hinge_loss(1, 3), hinge_loss(1, 0.25), hinge_loss(-1, 3)
    (0.0, 0.75, 4.0)
    """
    return max(0.0, 1.0 - y * f)


def dual_weights(alpha: Vector, X: Matrix, y: Vector) -> Vector:
    """Eq. 6.7, the weights that the multipliers stand for, without b: w = Σᵢ αᵢyᵢxᵢ.

    >>> dual_weights([0.5, 0.5], [[0], [2]], [-1, 1])
    [1.0]
    """
    return weighted_sum(signed(alpha, y), X)


def settled_weights(w: Vector, beta: Vector, X: Matrix) -> Vector:
    """Eq. 1.3 for the w of Eq. 6.7: a weight is 0 if its terms cancel and it moves no row.

    >>> settled_weights([1e-17, 1e-17], [1, -1], [[0.3, 1e-17], [0.3, 0]])
    [0.0, 1e-17]
    """
    sizes = [[abs(x) for x in column] for column in zip(*X)]
    scales = [min(dot(map(abs, beta), size), 1 / (max(size) or 1)) for size in sizes]
    return list(map(settle, w, scales))


def signed(alpha: Vector, y: Vector) -> Vector:
    """Eq. 6.7, each row's coefficient: βᵢ = αᵢyᵢ."""
    return [a * y_i for a, y_i in zip(alpha, y)]


def dual_objective(alpha: Vector, y: Vector, K: Matrix) -> float:
    """Eq. 6.8, what the dual maximises: W(α) = Σᵢ αᵢ − ½ Σᵢ Σⱼ αᵢαⱼyᵢyⱼKᵢⱼ.

    >>> dual_objective([0.5, 0.5], [-1, 1], [[0, 0], [0, 4]])
    0.5
    """
    beta = signed(alpha, y)
    return sum(alpha) - dot(beta, (dot(row, beta) for row in K)) / 2


def box(y: Vector, C: Vector) -> tuple[Vector, Vector]:
    """Eq. 6.8, the least and the greatest βᵢ that 0 ≤ αᵢ ≤ Cᵢ allows, for each row."""
    ends = signed(C, y)
    return [min(end, 0.0) for end in ends], [max(end, 0.0) for end in ends]


def residuals(beta: Vector, y: Vector, K: Matrix) -> Vector:
    """Eq. 6.9, the intercept that would put each row on the margin: rᵢ = yᵢ − Σⱼ βⱼKᵢⱼ.

    >>> residuals([-0.5, 0.5], [-1, 1], [[0, 0], [0, 4]])
    [-1.0, -1.0]
    """
    return [y_i - dot(row, beta) for y_i, row in zip(y, K)]


def intercept_range(beta: Vector, r: Vector, low: Vector, high: Vector) -> tuple[float, float]:
    """Eq. 6.9, the limits on b: at least rᵢ where βᵢ can rise, at most rᵢ where it can fall."""
    can_rise = [r_i for r_i, beta_i, end in zip(r, beta, high) if beta_i < end]
    can_fall = [r_i for r_i, beta_i, end in zip(r, beta, low) if beta_i > end]
    return max(can_rise, default=-inf), min(can_fall, default=inf)


def kkt_violation(alpha: Vector, y: Vector, K: Matrix, C: float) -> float:
    """Eq. 6.9, by how much no intercept meets the KKT conditions. It is 0 at the optimum.

    >>> K = [[0, 0], [0, 4]]
    >>> kkt_violation([0, 0], [-1, 1], K, C=1), kkt_violation([0.5, 0.5], [-1, 1], K, C=1)
    (2.0, 0.0)
    """
    beta = signed(alpha, y)
    least, most = intercept_range(beta, residuals(beta, y, K), *box(y, [C] * len(y)))
    return max(0.0, least - most)


def intercept(alpha: Vector, y: Vector, K: Matrix, C: float) -> float:
    """Eq. 6.10, the intercept b that goes with the multipliers.

    >>> intercept([0.5, 0.5], [-1, 1], [[0, 0], [0, 4]], C=1)
    -1.0
    """
    beta = signed(alpha, y)
    return best_intercept(beta, residuals(beta, y, K), *box(y, [C] * len(y)))


def best_intercept(beta: Vector, r: Vector, low: Vector, high: Vector) -> float:
    """Eq. 6.10, the mean rᵢ of the free rows, or with none the midpoint of b's range."""
    # A row that rounding left a hair inside its bound must not get to choose b by itself.
    total = sum(map(abs, beta))
    dust = [DUST * min(total, len(beta) * (hi - lo)) for lo, hi in zip(low, high)]
    low, high = [lo + e for lo, e in zip(low, dust)], [hi - e for hi, e in zip(high, dust)]
    free = [r_i for r_i, beta_i, lo, hi in zip(r, beta, low, high) if lo < beta_i < hi]
    if free:
        return fmean(free)
    return fmean(intercept_range(beta, r, low, high))


def duality_gap(alpha: Vector, y: Vector, K: Matrix, C: float) -> float:
    """Eq. 6.11, the cost of Eq. 6.5 less W(α): a limit on how far either is from its optimum.

    >>> K = [[0, 0], [0, 4]]
    >>> duality_gap([0, 0], [-1, 1], K, C=1), duality_gap([0.5, 0.5], [-1, 1], K, C=1)
    (2.0, 0.0)
    """
    r, b = residuals(signed(alpha, y), y, K), intercept(alpha, y, K, C)
    shortfalls = [y_i * (r_i - b) for y_i, r_i in zip(y, r)]  # 1 − yᵢf(xᵢ), as f = yᵢ − rᵢ + b.
    return sum(row_gap(alpha_i, s_i, C) for alpha_i, s_i in zip(alpha, shortfalls))


def row_gap(alpha: float, shortfall: float, C: float) -> float:
    """Eq. 6.11, one row's share of the gap, where its shortfall is 1 − yᵢf(xᵢ)."""
    if shortfall > 0 and isfinite(C):
        return (C - alpha) * shortfall
    return alpha * abs(shortfall)


def margin_bound(W: float) -> float:
    """Eq. 6.12, no hard margin is wider than 1 / √(2W), where W is any dual objective.

    >>> margin_bound(0.5)
    1.0
    """
    return (2 * W) ** -0.5 if W > 0 else inf


def one_vs_one_scores(pairwise: Vector, n_classes: int) -> Vector:
    """Eq. 6.13, each class's votes, plus under a third of a vote for its summed decision values.

    >>> one_vs_one_scores([1.0, 1.0, -1.0], n_classes=3)[1:]
    [2.2222222222222223, 1.0]
    """
    votes, sums = [0] * n_classes, [0.0] * n_classes
    for (first, second), f in zip(combinations(range(n_classes), 2), pairwise):
        votes[second if settle(f, scale=1) >= 0 else first] += 1
        sums[first] -= f
        sums[second] += f
    scores = [v + s / (abs(s) + 1) / 3 for v, s in zip(votes, sums)]
    return level_with_best(scores, scale=1)  # So that argmax obeys Eq. 1.3.
