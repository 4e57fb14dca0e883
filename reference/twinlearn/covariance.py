"""Covariance matrices: estimating them, shrinking them and finding their rank (chapter 11)."""

from collections.abc import Sequence
from math import fsum, sqrt

from twinlearn.core.specs.generative import DEPENDENT, FLAT
from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import add_scaled, dot, forward_substitute, transpose

__all__ = ["covariance", "independent_columns", "mean", "pooled_covariance", "shrink"]


def mean(X: Matrix) -> Vector:
    """Eq. 11.10, the mean row: μ = Σᵢ xᵢ / n.

    >>> mean([[0, 1], [2, 5]])
    [1.0, 3.0]
    """
    return [fsum(column) / len(X) for column in zip(*X)]


def covariance(X: Matrix) -> Matrix:
    """Eq. 11.10, the covariance of one class: Σ = Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ / (n − 1).

    >>> covariance([[0, 1], [2, 5]])
    [[2.0, 4.0], [4.0, 8.0]]
    """
    return pooled_covariance([X])


def pooled_covariance(groups: Sequence[Matrix]) -> Matrix:
    """Eq. 11.11, one covariance for all classes: Σ = Σₖ Σᵢ (xᵢ − μₖ)(xᵢ − μₖ)ᵀ / (n − K).

    >>> pooled_covariance([[[0], [2]], [[4], [6]]])
    [[2.0]]
    """
    columns = transpose([r for group in groups for r in residuals(group)])
    divisor = max(len(columns[0]) - len(groups), 1)  # With one row a class, the sum is 0 anyway.
    return [[dot(u, v) / divisor for v in columns] for u in columns]


def residuals(X: Matrix) -> Matrix:
    """Eq. 11.10, each row's distance from the mean, xᵢ − μ."""
    shifted = [add_scaled(x, -1, X[0]) for x in X]  # Far from 0, μ itself would be rounded.
    centre = mean(shifted)
    return [add_scaled(x, -1, centre) for x in shifted]


def shrink(S: Matrix, target: Vector, shrinkage: float) -> Matrix:
    """Eq. 11.12, a covariance moved towards a diagonal: (1 − γ)Σ + γD.

    >>> shrink([[4, 2], [2, 1]], [4, 1], 0.5)
    [[4.0, 1.0], [1.0, 1.0]]
    """
    return [
        [(1 - shrinkage) * s + shrinkage * target[i] * (i == j) for j, s in enumerate(row)]
        for i, row in enumerate(S)
    ]


def shrinkage_target(pooled: Matrix) -> Vector:
    """Eq. 11.12, D for z-scores: the pooled variances, or the whole column's 1 where one is 0."""
    return [row[j] if row[j] > FLAT else 1.0 for j, row in enumerate(pooled)]


def independent_columns(S: Matrix, most: int) -> list[int]:
    """Alg. 11.1, from the left, up to `most` columns that the earlier ones do not explain.

    S is a covariance of z-scores. This is Cholesky's method, skipping each pivot that vanishes.

    >>> independent_columns([[1, 1, 0], [1, 1, 0], [0, 0, 1]], most=3)
    [0, 2]
    """
    kept: list[int] = []
    L: Matrix = []
    for j, s in enumerate(S):
        row = forward_substitute(L, [s[i] for i in kept])
        unexplained = s[j] - dot(row, row)
        if len(kept) < most and unexplained > max(DEPENDENT * s[j], FLAT):
            kept.append(j)
            L.append([*row, sqrt(unexplained)])
    return kept


def restrict(S: Matrix, kept: list[int]) -> Matrix:
    """Alg. 11.1, the covariance of the kept columns alone."""
    return [[S[i][j] for j in kept] for i in kept]


def restore(v: Vector, kept: list[int], d: int) -> Vector:
    """Alg. 11.1, a vector over the kept columns, with 0 for each of the others.

    >>> restore([5.0, 7.0], [0, 2], 3)
    [5.0, 0.0, 7.0]
    """
    values = dict(zip(kept, v))
    return [values.get(j, 0.0) for j in range(d)]
