"""Logistic regression for two classes (chapter 2): the net input is the log-odds of class 1.

Labels are 0 and 1. Where a function takes s, row i counts s[i] times (Eq. 3.6).
"""

from collections.abc import Iterable
from itertools import repeat
from math import exp, log, log1p, prod

from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import dot, weighted_outer_sum, weighted_sum
from twinlearn.linear import net_input

__all__ = [
    "class_probability",
    "cost",
    "gradient",
    "hessian",
    "likelihood",
    "log_likelihood",
    "log_odds",
    "log_sigmoid",
    "logit",
    "odds",
    "quantize",
    "row_likelihood",
    "sigmoid",
]

ONCE = repeat(1.0)


def odds(p: float) -> float:
    """Eq. 2.1, the odds of an event: p / (1 − p).

    >>> odds(0.75)
    3.0
    """
    return p / (1 - p)


def logit(p: float) -> float:
    """Eq. 2.2, the logit: ln(p / (1 − p)).

    >>> logit(0.5)
    0.0
    """
    return log(odds(p))


def sigmoid(z: float) -> float:
    """Eq. 2.3, the logistic function: φ(z) = 1 / (1 + e⁻ᶻ).

    >>> sigmoid(0), sigmoid(-1000)
    (0.5, 0.0)
    """
    if z >= 0:
        return 1 / (1 + exp(-z))
    return exp(z) / (1 + exp(z))  # The same value; e⁻ᶻ would overflow below −709.


def class_probability(x: Vector, w: Vector) -> float:
    """Eq. 2.4, the probability of class 1: P(y = 1 | x; w) = φ(z).

    >>> class_probability([2], [-2, 1])
    0.5
    """
    return sigmoid(net_input(x, w))


def quantize(z: float, threshold: float = 0.5) -> int:
    """Eq. 2.5, the quantizer: ŷ = 1 if φ(z) ≥ threshold, and otherwise 0.

    >>> quantize(0), quantize(-1e-17), quantize(1, threshold=0.9)
    (1, 0, 0)
    """
    return 1 if z >= logit(threshold) else 0  # φ(z) itself rounds to 0.5 for a tiny z.


def row_likelihood(z: float, y: int) -> float:
    """Eq. 2.6, the probability of one row's own label: φ(z)ʸ (1 − φ(z))¹⁻ʸ.

    >>> round(row_likelihood(log(3), 1), 2), round(row_likelihood(log(3), 0), 2)
    (0.75, 0.25)
    """
    return sigmoid(z) ** y * sigmoid(-z) ** (1 - y)  # φ(−z) is 1 − φ(z), with no cancellation.


def log_odds(x: Vector, w: Vector) -> float:
    """Eq. 2.7, the log-odds: ln(P(y = 1 | x) / P(y = 0 | x)), which is the net input.

    >>> log_odds([3], [-2, 1])
    1.0
    """
    return net_input(x, w)


def likelihood(X: Matrix, y: list[int], w: Vector) -> float:
    """Eq. 2.8, the probability of all the labels: L(w) = Πᵢ P(yᵢ | xᵢ; w).

    >>> likelihood([[1], [2], [3]], [0, 1, 1], [0, 0])
    0.125
    """
    return prod(row_likelihood(net_input(x_i, w), y_i) for x_i, y_i in zip(X, y))


def log_sigmoid(z: float) -> float:
    """Eq. 2.9, ln φ(z) = −ln(1 + e⁻ᶻ), found without φ(z), which underflows to 0.

    >>> log_sigmoid(-1000)
    -1000.0
    """
    return min(z, 0) - log1p(exp(-abs(z)))


def log_likelihood(X: Matrix, y: list[int], w: Vector, s: Iterable[float] = ONCE) -> float:
    """Eq. 2.9, the log-likelihood: l(w) = Σᵢ [yᵢ ln φ(zᵢ) + (1 − yᵢ) ln(1 − φ(zᵢ))].

    >>> round(log_likelihood([[1], [2]], [0, 1], [0, 0]), 4)
    -1.3863
    """
    z = [net_input(x, w) for x in X]
    terms = [y_i * log_sigmoid(z_i) + (1 - y_i) * log_sigmoid(-z_i) for z_i, y_i in zip(z, y)]
    return dot(s, terms)


def cost(X: Matrix, y: list[int], w: Vector, s: Iterable[float] = ONCE) -> float:
    """Eq. 2.10, the cost: J(w) = −l(w).

    >>> round(cost([[1], [2], [3], [4]], [0, 1, 0, 1], [0, 0.1]), 4)
    2.7099
    """
    return -log_likelihood(X, y, w, s)


def error(z: float, y: int) -> float:
    """Eq. 2.12, one row's error: φ(z) − y.

    >>> error(0, 1)
    -0.5
    """
    return -sigmoid(-z) if y == 1 else sigmoid(z)  # φ(z) − 1 would round to 0 above z = 37.


def gradient(X: Matrix, y: list[int], w: Vector, s: Iterable[float] = ONCE) -> Vector:
    """Eq. 2.12, the cost's gradient: ∇J(w) = Σᵢ (φ(zᵢ) − yᵢ)xᵢ, with x₀ = 1.

    >>> gradient([[1], [2], [3], [4]], [0, 1, 0, 1], [0, 0])
    [0.0, -1.0]
    """
    errors = [s_i * error(net_input(x_i, w), y_i) for x_i, y_i, s_i in zip(X, y, s)]
    return weighted_sum(errors, [[1, *x] for x in X])


def hessian(X: Matrix, w: Vector, s: Iterable[float] = ONCE) -> Matrix:
    """Eq. 2.13, the cost's Hessian: H(w) = Σᵢ φ(zᵢ)(1 − φ(zᵢ))xᵢxᵢᵀ, with x₀ = 1.

    >>> hessian([[1], [2], [3], [4]], [0, 0])
    [[1.0, 2.5], [2.5, 7.5]]
    """
    z = [net_input(x, w) for x in X]
    variances = [s_i * sigmoid(z_i) * sigmoid(-z_i) for z_i, s_i in zip(z, s)]
    return weighted_outer_sum(variances, [[1, *x] for x in X])
