"""Safeguards for Newton's method: tame coordinates, and columns that add nothing (chapters 2, 5).

Neither changes the model. They keep rounding error from changing it.
"""

from math import hypot, isfinite, sqrt
from statistics import median_low
from typing import NamedTuple

from twinlearn.core.specs.logistic import DEPENDENT, LEAST_STRENGTH
from twinlearn.core.specs.preprocessing import too_wide
from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import add_scaled, dot, transpose


class Frame(NamedTuple):
    """An origin and a unit for each column."""

    centre: Vector
    scale: Vector


def find_frame(X: Matrix, intercept: bool) -> Frame:
    """Eq. 2.15, each column's median and usual distance from it. One wild value moves neither.

    Without an intercept, the origin is part of the model and has to stay at 0.

    >>> find_frame([[10.0], [12.0], [14.0], [16.0], [1e12]], intercept=True)
    Frame(centre=[14.0], scale=[4.0])
    """
    frame = Frame([], [])
    for j, column in enumerate(transpose(X)):
        centre = median_low(column) if intercept else 0.0
        distances = sorted(abs(x - centre) for x in column if x != centre) or [1.0]
        if not isfinite(distances[-1]):
            raise too_wide(j)
        frame.centre.append(centre)
        frame.scale.append(max(distances[int(0.9 * (len(distances) - 1))], 1e-15 * distances[-1]))
    return frame


def to_frame(X: Matrix, frame: Frame) -> Matrix:
    """Eq. 2.15, the rows in a frame's coordinates: (x − centre) / scale."""
    return [[(x_j - c) / s for x_j, c, s in zip(x, *frame)] for x in X]


def least_penalised(root: Vector, frame: Frame) -> Vector:
    """Eq. 2.15, each column's √λ, raised if need be so that λ / scale² is at least 10⁻²⁴.

    >>> least_penalised([1.0, 1.0], Frame([0.0, 0.0], [1e3, 1e15]))
    [1.0, 1000.0]
    """
    return [max(r, sqrt(LEAST_STRENGTH) * scale) for r, scale in zip(root, frame.scale)]


def residual(v: Vector, basis: Matrix) -> Vector:
    """Alg. 5.1, the part of v that no combination of an orthonormal basis explains.

    >>> residual([3.0, 4.0], [[1.0, 0.0]])
    [0.0, 4.0]
    """
    for q in basis + basis:  # The second sweep removes the rounding error of the first.
        v = add_scaled(v, -dot(q, v), q)
    return v


def orthonormal_basis(columns: Matrix, centred: bool) -> dict[int, Vector]:
    """Alg. 5.1, Gram-Schmidt: a unit vector for each column that is not made of earlier ones.

    With `centred`, each column's mean is taken out first, as an intercept would.

    >>> orthonormal_basis([[2.0, 0.0], [5.0, 0.0], [1.0, 1.0]], centred=False)
    {0: [1.0, 0.0], 2: [0.0, 1.0]}
    """
    basis: dict[int, Vector] = {}
    for j, column in enumerate(columns):
        mean = sum(column) / len(column) if centred else 0.0
        v = [x - mean for x in column]
        rest = residual(v, list(basis.values()))
        length = hypot(*rest)
        if length > DEPENDENT * hypot(*v):
            basis[j] = [r / length for r in rest]
    return basis


def dependent_columns(X: Matrix, intercept: bool) -> list[int]:
    """Alg. 5.1, the columns that the intercept and the columns to their left already explain.

    >>> dependent_columns([[1, 0, 7], [0, 1, 7], [1, 0, 7]], intercept=True)
    [1, 2]
    """
    basis = orthonormal_basis(transpose(X), centred=intercept)
    return [j for j in range(len(X[0])) if j not in basis]
