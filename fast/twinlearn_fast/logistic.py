"""The equations of two-class logistic regression, each for whole arrays at once.

Where the reference branches on the sign of z, these use e^(−|z|), which is safe on both sides.
"""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.linear import net_input, with_ones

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


def odds(p: ArrayLike) -> Floats:
    """Eq. 2.1, the odds of an event: p / (1 − p)."""
    return floats(p) / (1 - floats(p))


def logit(p: ArrayLike) -> Floats:
    """Eq. 2.2, the logit: ln(p / (1 − p))."""
    return np.log(odds(p))


def sigmoid(z: ArrayLike) -> Floats:
    """Eq. 2.3, the logistic function: φ(z) = 1 / (1 + e⁻ᶻ)."""
    z = floats(z)
    return floats(np.exp(np.minimum(z, 0)) / (1 + np.exp(-abs(z))))


def class_probability(x: ArrayLike, w: ArrayLike) -> Floats:
    """Eq. 2.4, the probability of class 1: P(y = 1 | x; w) = φ(z)."""
    return sigmoid(net_input(x, w))


def quantize(z: ArrayLike, threshold: float = 0.5) -> Ints:
    """Eq. 2.5, the quantizer: ŷ = 1 if φ(z) ≥ threshold, and otherwise 0."""
    return np.where(floats(z) >= logit(threshold), 1, 0)


def row_likelihood(z: ArrayLike, y: ArrayLike) -> Floats:
    """Eq. 2.6, the probability of one row's own label: φ(z)ʸ (1 − φ(z))¹⁻ʸ."""
    return sigmoid((2 * floats(y) - 1) * floats(z))


def log_odds(x: ArrayLike, w: ArrayLike) -> Floats:
    """Eq. 2.7, the log-odds: ln(P(y = 1 | x) / P(y = 0 | x)), which is the net input."""
    return net_input(x, w)


def likelihood(X: ArrayLike, y: ArrayLike, w: ArrayLike) -> float:
    """Eq. 2.8, the probability of all the labels: L(w) = Πᵢ P(yᵢ | xᵢ; w)."""
    return float(row_likelihood(net_input(X, w), y).prod())


def log_sigmoid(z: ArrayLike) -> Floats:
    """Eq. 2.9, ln φ(z) = −ln(1 + e⁻ᶻ), found without φ(z), which underflows to 0."""
    z = floats(z)
    return floats(np.minimum(z, 0) - np.log1p(np.exp(-abs(z))))


def log_likelihood(X: ArrayLike, y: ArrayLike, w: ArrayLike, s: ArrayLike = 1.0) -> float:
    """Eq. 2.9, the log-likelihood: l(w) = Σᵢ [yᵢ ln φ(zᵢ) + (1 − yᵢ) ln(1 − φ(zᵢ))]."""
    return float((floats(s) * log_sigmoid((2 * floats(y) - 1) * net_input(X, w))).sum())


def cost(X: ArrayLike, y: ArrayLike, w: ArrayLike, s: ArrayLike = 1.0) -> float:
    """Eq. 2.10, the cost: J(w) = −l(w)."""
    return -log_likelihood(X, y, w, s)


def gradient(X: ArrayLike, y: ArrayLike, w: ArrayLike, s: ArrayLike = 1.0) -> Floats:
    """Eq. 2.12, the cost's gradient: ∇J(w) = Σᵢ (φ(zᵢ) − yᵢ)xᵢ, with x₀ = 1."""
    away = 1 - 2 * floats(y)  # φ(z) − y is φ(z) for class 0, and −φ(−z) for class 1.
    return floats(floats(s) * away * sigmoid(away * net_input(X, w)) @ with_ones(X))


def hessian(X: ArrayLike, w: ArrayLike, s: ArrayLike = 1.0) -> Floats:
    """Eq. 2.13, the cost's Hessian: H(w) = Σᵢ φ(zᵢ)(1 − φ(zᵢ))xᵢxᵢᵀ, with x₀ = 1."""
    z, D = net_input(X, w), with_ones(X)
    return floats(D.T * (floats(s) * sigmoid(z) * sigmoid(-z)) @ D)
