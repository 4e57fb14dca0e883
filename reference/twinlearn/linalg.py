"""The little linear algebra that the models need, on lists (chapters 1 and 2)."""

from collections.abc import Iterable, Sequence
from math import sqrt
from operator import mul

from twinlearn.core.types import Matrix, Vector

__all__ = ["cholesky", "dot", "inverse", "solve"]

LEAST_PIVOT = 1e-15  # A pivot under this share of its diagonal entry is only rounding error.


def dot(u: Iterable[float], v: Iterable[float]) -> float:
    """Eq. 1.1, the inner product: uᵀv = Σⱼ uⱼvⱼ.

    >>> dot([1, 2], [3, 4])
    11.0
    """
    return float(sum(map(mul, u, v)))


def add_scaled(u: Sequence[float], c: float, v: Sequence[float]) -> Vector:
    """Eq. 1.4, the shape of every update: u + c·v.

    >>> add_scaled([1, 2], 10, [3, 4])
    [31, 42]
    """
    return [u_j + c * v_j for u_j, v_j in zip(u, v)]


def transpose(A: Matrix) -> Matrix:
    """Eq. 1.7, Aᵀ: the columns of A, as rows.

    >>> transpose([[1, 2], [3, 4]])
    [[1, 3], [2, 4]]
    """
    return [list(column) for column in zip(*A)]


def weighted_sum(c: Vector, rows: Matrix) -> Vector:
    """Eq. 1.7, the shape of every gradient: Σᵢ cᵢxᵢ.

    >>> weighted_sum([1, 10], [[1, 2], [3, 4]])
    [31.0, 42.0]
    """
    return [dot(c, column) for column in zip(*rows)]


def weighted_outer_sum(c: Vector, rows: Matrix) -> Matrix:
    """Eq. 2.13, the shape of every Hessian: Σᵢ cᵢxᵢxᵢᵀ.

    >>> weighted_outer_sum([10], [[1, 2]])
    [[10.0, 20.0], [20.0, 40.0]]
    """
    columns = transpose(rows)
    scaled = [list(map(mul, c, column)) for column in columns]
    return [[dot(u, v) for v in columns] for u in scaled]


def identity(n: int) -> Matrix:
    """Alg. 2.4, the n × n matrix I in A·A⁻¹ = I.

    >>> identity(2)
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return [[float(i == j) for j in range(n)] for i in range(n)]


def cholesky(A: Matrix) -> Matrix:
    """Alg. 2.4, the lower triangular L with LLᵀ = A, for a positive definite A.

    >>> cholesky([[4, 2], [2, 10]])
    [[2.0, 0.0], [1.0, 3.0]]
    """
    L: Matrix = []
    for i, a in enumerate(A):
        row = forward_substitute(L, a[:i])  # Lᵢⱼ for j < i: the formula is a substitution.
        pivot = max(a[i] - dot(row, row), LEAST_PIVOT * a[i])
        L.append([*row, sqrt(pivot)] + [0.0] * (len(A) - i - 1))
    return L


def forward_substitute(L: Matrix, b: Vector) -> Vector:
    """Alg. 2.4, the x with Lx = b for a lower triangular L, from the top row down.

    >>> forward_substitute([[2, 0], [1, 3]], [2, 7])
    [1.0, 2.0]
    """
    x: Vector = []
    for i, row in enumerate(L):
        x.append((b[i] - dot(row, x)) / row[i])
    return x


def back_substitute(L: Matrix, b: Vector) -> Vector:
    """Alg. 2.4, the x with Lᵀx = b for a lower triangular L, from the bottom row up.

    >>> back_substitute([[2, 0], [1, 3]], [4, 6])
    [1.0, 2.0]
    """
    x = [0.0] * len(b)
    for i in reversed(range(len(b))):
        x[i] = (b[i] - dot((row[i] for row in L), x)) / L[i][i]
    return x


def solve(A: Matrix, b: Vector) -> Vector:
    """Alg. 2.4, the x with Ax = b, for a positive definite A.

    >>> solve([[4, 2], [2, 10]], [8, 22])
    [1.0, 2.0]
    """
    L = cholesky(A)
    return back_substitute(L, forward_substitute(L, b))


def inverse(A: Matrix) -> Matrix:
    """Alg. 2.4, A⁻¹ for a positive definite A: solve for each column of the identity.

    >>> inverse([[4, 0], [0, 16]])
    [[0.25, 0.0], [0.0, 0.0625]]
    """
    L = cholesky(A)
    return [back_substitute(L, forward_substitute(L, column)) for column in identity(len(A))]
