"""The equations of logistic regression for K classes, for whole arrays at once.

Net inputs are (K,) for one row or (K, n) for many: the classes always run down the first axis.
"""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn_fast.arrays import Floats, floats
from twinlearn_fast.linear import with_ones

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


def pivot_log_ratios(x: ArrayLike, W: ArrayLike) -> Floats:
    """Eq. 4.1, each class against the pivot K: ln(P(y = k) / P(y = K)) = zₖ, its net input."""
    return floats(floats(W) @ np.append(1.0, x))


def pivot_probabilities(z: ArrayLike) -> Floats:
    """Eq. 4.2, from K − 1 log-ratios: P(k) = exp(zₖ) / (1 + Σₗ exp(zₗ)), then the pivot's share."""
    z = floats(z)
    return softmax(np.concatenate([z, np.zeros_like(z[:1])]))


def log_softmax(z: ArrayLike) -> Floats:
    """Eq. 4.3, the log-linear model: ln P(y = k) = zₖ − ln Z."""
    z = floats(z) - floats(z).max(axis=0)
    return floats(z - log_partition(z))


def log_partition(z: ArrayLike) -> Floats:
    """Eq. 4.4, the log of the partition function: ln Z = ln Σₖ exp(zₖ)."""
    z = floats(z)
    top = z.max(axis=0)
    # A highest term is exactly 1. Taking one off before adding up keeps the small terms' digits.
    highest = z == top
    rest = (np.exp(z - top) - highest).sum(axis=0) + (highest.sum(axis=0) - 1)
    return floats(top + np.log1p(rest))


def softmax(z: ArrayLike) -> Floats:
    """Eq. 4.5, softmax: P(y = k) = exp(zₖ) / Σₗ exp(zₗ)."""
    terms: Floats = floats(z) - floats(z).max(axis=0)
    np.exp(terms, out=terms)
    terms /= terms.sum(axis=0)
    return terms


def excess_shares(Z: Floats) -> Floats:
    """Eq. 4.5 less 1/K, without the subtraction. Of two classes, Z has the second's row alone."""
    if len(Z) == 1:
        return floats(np.tanh(Z / 2) / 2)
    U = np.expm1(Z - Z.max(axis=0))  # Each term of the softmax, less 1.
    total = U.sum(axis=0)
    return floats((U - total / len(Z)) / (len(Z) + total))


def cross_entropy(X: ArrayLike, y: ArrayLike, W: ArrayLike, s: ArrayLike = 1.0) -> float:
    """Eq. 4.6, the cost: J(W) = −Σᵢ ln P(yᵢ | xᵢ)."""
    logs = log_softmax(floats(W) @ with_ones(X).T)
    return -float((floats(s) * logs[np.asarray(y), np.arange(logs.shape[1])]).sum())


def gradient(X: ArrayLike, y: ArrayLike, W: ArrayLike, s: ArrayLike = 1.0) -> Floats:
    """Eq. 4.7, the gradient, a row for each class: ∇ₖJ = Σᵢ (pᵢₖ − [yᵢ = k])xᵢ, with x₀ = 1."""
    D = with_ones(X)
    own = np.equal.outer(np.arange(len(floats(W))), y)
    rivals = softmax(floats(W) @ D.T) * ~own
    return floats((rivals - own * rivals.sum(axis=0)) * floats(s) @ D)


def hessian(X: ArrayLike, W: ArrayLike, s: ArrayLike = 1.0) -> Floats:
    """Eq. 4.8, the Hessian, in K × K blocks: Hₖₘ = Σᵢ pᵢₖ([k = m] − pᵢₘ)xᵢxᵢᵀ, with x₀ = 1."""
    D = with_ones(X)
    P = softmax(floats(W) @ D.T)  # (K, n)
    same = np.eye(len(P))[:, :, None]
    pairs = P[:, None] * P * (1 - same) * floats(s)  # (K, K, n), pₖpₘ for k ≠ m
    covariances = same * pairs.sum(axis=1) - pairs
    H = np.einsum("kmi,ia,ib->kamb", covariances, D, D, optimize=True)
    return floats(H.reshape(floats(W).size, -1))


def to_pivot_form(W: ArrayLike, pivot: int) -> Floats:
    """Eq. 4.9, the same model with the pivot's weights at 0: wₖ − w_pivot."""
    return floats(floats(W) - floats(W)[pivot])


def to_softmax_form(W: ArrayLike) -> Floats:
    """Eq. 4.9, the same model with weights that sum to 0 over the classes: wₖ − mean(w)."""
    return floats(floats(W) - floats(W).mean(axis=0))
