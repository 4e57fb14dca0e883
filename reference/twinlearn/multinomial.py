"""Logistic regression for K classes (chapter 4): one net input a class, turned into shares.

Labels are 0, 1, … K − 1, and W has a row of weights for each class. Where a function takes s,
row i counts s[i] times (Eq. 3.6).
"""

from collections.abc import Iterable
from itertools import combinations_with_replacement
from math import exp, expm1, log1p

from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import add_scaled, dot, transpose, weighted_outer_sum, weighted_sum
from twinlearn.linear import net_input
from twinlearn.logistic import ONCE

__all__ = [
    "cross_entropy",
    "gradient",
    "hessian",
    "log_partition",
    "log_softmax",
    "pivot_log_ratios",
    "pivot_probabilities",
    "softmax",
    "to_pivot_form",
    "to_softmax_form",
]


def pivot_log_ratios(x: Vector, W: Matrix) -> Vector:
    """Eq. 4.1, each class against the pivot K: ln(P(y = k) / P(y = K)) = zₖ, its net input.

    >>> pivot_log_ratios([2], [[0, 1], [1, -1]])
    [2.0, -1.0]
    """
    return [net_input(x, w) for w in W]


def pivot_probabilities(z: Vector) -> Vector:
    """Eq. 4.2, from K − 1 log-ratios: P(k) = exp(zₖ) / (1 + Σₗ exp(zₗ)), then the pivot's share.

    >>> pivot_probabilities([0, 0, 0])
    [0.25, 0.25, 0.25, 0.25]
    """
    return softmax([*z, 0])  # The 1 in the denominator is exp(0), the pivot's own term.


def log_softmax(z: Vector) -> Vector:
    """Eq. 4.3, the log-linear model: ln P(y = k) = zₖ − ln Z.

    >>> log_softmax([0, -1000])
    [0.0, -1000.0]
    """
    top = max(z)
    z = [z_k - top for z_k in z]  # The same shares, and a small ln P is not lost beside a large z.
    ln_Z = log_partition(z)
    return [z_k - ln_Z for z_k in z]


def log_partition(z: Vector) -> float:
    """Eq. 4.4, the log of the partition function: ln Z = ln Σₖ exp(zₖ).

    >>> round(log_partition([1000, 1000]), 4)
    1000.6931
    """
    *rest, top = sorted(z)
    return top + log1p(sum(exp(z_k - top) for z_k in rest))  # exp(top) alone could overflow.


def softmax(z: Vector) -> Vector:
    """Eq. 4.5, softmax: P(y = k) = exp(zₖ) / Σₗ exp(zₗ).

    >>> softmax([1000, 1000])
    [0.5, 0.5]
    """
    top = max(z)
    terms = [exp(z_k - top) for z_k in z]  # The same shares, and no term can overflow.
    Z = sum(terms)
    return [term / Z for term in terms]


def excess_shares(z: Vector) -> Vector:
    """Eq. 4.5 less 1/K, without the subtraction, which would lose net inputs near 0.

    >>> excess_shares([0, 1e-20])
    [-2.5e-21, 2.5e-21]
    """
    u = [expm1(z_k - max(z)) for z_k in z]  # Each term of the softmax, less 1.
    return [(u_k - sum(u) / len(z)) / (len(z) + sum(u)) for u_k in u]


def cross_entropy(X: Matrix, y: list[int], W: Matrix, s: Iterable[float] = ONCE) -> float:
    """Eq. 4.6, the cost: J(W) = −Σᵢ ln P(yᵢ | xᵢ).

    >>> round(cross_entropy([[5]], [2], [[0, 0], [0, 0], [0, 0]]), 4)
    1.0986
    """
    ln_P = [log_softmax([net_input(x, w) for w in W]) for x in X]
    return -dot(s, [ln_p[y_i] for ln_p, y_i in zip(ln_P, y)])


def others(p: Vector, k: int) -> float:
    """Eq. 4.7, 1 − pₖ, as the sum of the other classes' shares: that survives when pₖ rounds to 1.

    >>> others([1.0, 1e-20, 1e-20], 0)
    2e-20
    """
    return sum(p[:k] + p[k + 1 :])


def gradient(X: Matrix, y: list[int], W: Matrix, s: Iterable[float] = ONCE) -> Matrix:
    """Eq. 4.7, the gradient, a row for each class: ∇ₖJ = Σᵢ (pᵢₖ − [yᵢ = k])xᵢ, with x₀ = 1.

    >>> gradient([[2]], [0], [[0, 0], [0, 0]])
    [[-0.5, -1.0], [0.5, 1.0]]
    """
    P = [softmax([net_input(x, w) for w in W]) for x in X]
    rows = [[1, *x] for x in X]

    def errors(k: int) -> Vector:
        return [s_i * (-others(p, k) if y_i == k else p[k]) for p, y_i, s_i in zip(P, y, s)]

    return [weighted_sum(errors(k), rows) for k in range(len(W))]


def hessian(X: Matrix, W: Matrix, s: Iterable[float] = ONCE) -> Matrix:
    """Eq. 4.8, the Hessian, in K × K blocks: Hₖₘ = Σᵢ pᵢₖ([k = m] − pᵢₘ)xᵢxᵢᵀ, with x₀ = 1.

    >>> hessian([[]], [[0], [0]])  # One row with no features, so each block is one number.
    [[0.25, -0.25], [-0.25, 0.25]]
    """
    P = [softmax([net_input(x, w) for w in W]) for x in X]
    rows, K = [[1, *x] for x in X], len(W)
    blocks = {}
    for k, m in combinations_with_replacement(range(K), 2):
        covariances = [s_i * p[k] * (others(p, k) if k == m else -p[m]) for p, s_i in zip(P, s)]
        blocks[k, m] = blocks[m, k] = weighted_outer_sum(covariances, rows)
    size = len(rows[0])
    return [[h for m in range(K) for h in blocks[k, m][j]] for k in range(K) for j in range(size)]


def to_pivot_form(W: Matrix, pivot: int) -> Matrix:
    """Eq. 4.9, the same model with the pivot's weights at 0: wₖ − w_pivot.

    >>> to_pivot_form([[1, 2], [3, 5]], pivot=1)
    [[-2, -3], [0, 0]]
    """
    return [add_scaled(w, -1, W[pivot]) for w in W]


def to_softmax_form(W: Matrix) -> Matrix:
    """Eq. 4.9, the same model with weights that sum to 0 over the classes: wₖ − mean(w).

    >>> to_softmax_form([[-2, -3], [0, 0]])
    [[-1.0, -1.5], [1.0, 1.5]]
    """
    mean = [sum(column) / len(W) for column in transpose(W)]
    return [add_scaled(w, -1, mean) for w in W]
