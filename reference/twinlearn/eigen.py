"""Eigenvectors of a small symmetric matrix, for LDA's projection (chapter 11)."""

from itertools import combinations
from math import atan, cos, hypot, pi, sin, sqrt

from twinlearn.core.specs.generative import EIGEN_GAP, EIGEN_LEAD, EIGEN_NOISE
from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import add_scaled, identity, weighted_outer_sum

__all__ = ["eigenpairs"]

MOST_SWEEPS = 60  # The error is about squared by each sweep, so ten are seldom needed.


def eigenpairs(A: Matrix) -> tuple[Vector, Matrix]:
    """Alg. 11.2, a symmetric matrix's eigenvalues, largest first, and a unit vector for each.

    >>> values, vectors = eigenpairs([[2, 1], [1, 2]])
    >>> [round(value, 9) for value in values], [round(v, 4) for v in vectors[1]]
    ([3.0, 1.0], [0.7071, -0.7071])
    """
    pairs = sorted(zip(*jacobi(A)), reverse=True)
    values, vectors = [value for value, _ in pairs], [vector for _, vector in pairs]
    noise = EIGEN_NOISE * max(map(abs, values))
    standard: Matrix = []
    for i, value in enumerate(values):
        if i + 1 == len(values) or value - values[i + 1] > EIGEN_GAP * abs(value) + noise:
            standard += standard_basis(vectors[len(standard) : i + 1])
    return values, standard


def jacobi(A: Matrix) -> tuple[Vector, Matrix]:
    """Alg. 11.2, rotate pairs of axes until A is diagonal. Gives the diagonal and the axes."""
    n = len(A)
    A = [[float(a) for a in row] for row in A]
    V = identity(n)
    negligible = 1e-18 * hypot(*(a for row in A for a in row))
    for _ in range(MOST_SWEEPS):
        pairs = [(p, q) for p, q in combinations(range(n), 2) if abs(A[p][q]) > negligible]
        if not pairs:
            break
        for p, q in pairs:
            gap = A[p][p] - A[q][q]
            angle = atan(2 * A[p][q] / gap) / 2 if gap else pi / 4
            column_p, column_q = rotate([row[p] for row in A], [row[q] for row in A], angle)
            for row, a_p, a_q in zip(A, column_p, column_q):
                row[p], row[q] = a_p, a_q
            A[p], A[q] = rotate(A[p], A[q], angle)  # The rows turn just as the columns did.
            V[p], V[q] = rotate(V[p], V[q], angle)
            A[p][q] = A[q][p] = 0.0  # The angle was chosen to make it so.
    return [A[i][i] for i in range(n)], V


def rotate(u: Vector, v: Vector, angle: float) -> tuple[Vector, Vector]:
    """Alg. 11.2, two axes turned in their own plane."""
    c, s = cos(angle), sin(angle)
    return [c * a + s * b for a, b in zip(u, v)], [c * b - s * a for a, b in zip(u, v)]


def standard_basis(vectors: Matrix) -> Matrix:
    """Alg. 11.2, one fixed basis for the space that some orthonormal vectors span.

    An eigenvector's sign is arbitrary, and so is the basis for a repeated eigenvalue. The
    projector P = Σ vvᵀ is not, so the basis is taken from its rows, by Gram-Schmidt.

    >>> standard_basis([[0.0, -1.0]])
    [[0.0, 1.0]]
    """
    basis: Matrix = []
    for i, row in enumerate(weighted_outer_sum([1.0] * len(vectors), vectors)):
        for b in basis:
            row = add_scaled(row, -b[i], b)
        if len(basis) < len(vectors) and row[i] > EIGEN_LEAD:
            basis.append([entry / sqrt(row[i]) for entry in row])
    return basis
