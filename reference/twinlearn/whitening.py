"""Whitening (chapter 11): the change of axes after which a covariance is the identity."""

from collections.abc import Sequence
from math import sqrt

from twinlearn.core.types import Matrix, Vector
from twinlearn.covariance import residuals
from twinlearn.linalg import (
    cholesky,
    dot,
    forward_substitute,
    identity,
    transpose,
    weighted_outer_sum,
    weighted_sum,
)
from twinlearn.ties import settle


def whitener(S: Matrix) -> Matrix:
    """Eq. 11.13, A = L⁻¹ where LLᵀ = Σ, so that A(x − μ) has no correlations and variance 1."""
    L = cholesky(S)
    return transpose([forward_substitute(L, column) for column in identity(len(S))])


def unmixed(v: Vector, A: Matrix) -> Vector:
    """Eq. 11.14, Σ⁻¹v = AᵀAv, with 0 for an entry that is tied with it (Eq. 1.3).

    >>> unmixed([8], whitener([[4]]))
    [2.0]
    """
    w = weighted_sum([dot(a, v) for a in A], A)
    scale = max(map(abs, w))
    return [settle(w_j, scale) for w_j in w]


def whitened_twice(A: Matrix, R: Matrix) -> Matrix:
    """Alg. 11.3, a better whitener than A for Σ = RᵀR: whiten what A leaves of R's rows.

    >>> whitened_twice([[0.25]], [[2]])
    [[0.5]]
    """
    white = [[dot(a, r) for a in A] for r in R]
    B = whitener(weighted_outer_sum([1.0] * len(R), white))
    return [weighted_sum(b, A) for b in B]


def covariance_root(groups: Sequence[Matrix], target: Vector, shrinkage: float) -> Matrix:
    """Alg. 11.3, rows R such that RᵀR is the groups' covariance after Eq. 11.12.

    >>> covariance_root([[[0], [6]]], [12], shrinkage=0.75)
    [[-1.5], [1.5], [3.0]]
    """
    rows = [r for group in groups for r in residuals(group)]
    weight = sqrt((1 - shrinkage) / max(len(rows) - len(groups), 1))
    R = [[weight * r_j for r_j in r] for r in rows]
    for t, axis in zip(target, identity(len(target))):
        R.append([sqrt(shrinkage * t) * a for a in axis])
    return R
