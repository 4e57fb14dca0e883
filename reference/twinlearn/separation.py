"""Whether the likelihood has a maximum at all (chapter 5).

A row has a margin against each class but its own. If some direction raises one margin and lowers
none, the weights can follow it for ever while the cost keeps falling. That is separation.
"""

from collections.abc import Container
from itertools import islice
from math import hypot
from typing import TypeAlias

from twinlearn.conditioning import orthonormal_basis
from twinlearn.core.specs.logistic import LEVEL
from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import Objective, newton
from twinlearn.linalg import add_scaled, dot, transpose

Margin: TypeAlias = dict[int, float]  # The entries of a vector a that are not 0. The margin is aᵀv.

MOST_STEPS = 500
DAMPING = 1e-13  # On the Hessian's diagonal, for the directions that no falling margin pins down.


def is_separated(
    X: Matrix, y: list[int], K: int, intercept: bool, dropped: Container[int] = ()
) -> bool:
    """Alg. 5.2, search for a separating direction, and believe only one that passes Eq. 5.10.

    >>> is_separated([[0], [0], [1]], [0, 1, 1], K=2, intercept=True)
    True
    >>> is_separated([[0], [1], [2]], [0, 1, 0], K=2, intercept=True)
    False
    """
    if intercept and any(parts_a_class(column, y, K) for column in transpose(X)):
        return True
    kept = [[x_j for j, x_j in enumerate(x) if j not in dropped] for x in X]
    rows = level_rows([[1, *x] for x in kept] if intercept else kept)
    if not rows:
        return False
    A, size = margin_vectors(rows, y, K), (K - 1) * len(rows[0])
    steps = newton(violation(A, size), [0.0] * size, list(range(size)), tol=1e-6)
    return any(separates(margins(A, v)) for v, _ in islice(steps, MOST_STEPS))


def separates(margins: Vector) -> bool:
    """Eq. 5.10, separation: no margin falls along this direction, and at least one rises.

    >>> separates([0, 0, 2]), separates([-1, 5, 5]), separates([0, 0, 0])
    (True, False, False)
    """
    return max(margins) > 0 and min(margins) >= -LEVEL * max(margins)


def parts_a_class(column: Vector, y: list[int], K: int) -> bool:
    """Eq. 5.10 along one column: does some class lie wholly to one side of all the others?"""
    for k in range(K):
        own = [x for x, label in zip(column, y) if label == k]
        rest = [x for x, label in zip(column, y) if label != k]
        if max(own) <= min(rest) or max(rest) <= min(own):
            return min(column) < max(column)
    return False


def level_rows(rows: Matrix) -> Matrix:
    """Alg. 5.2, step 1: rows of unit length, then orthonormal columns. No margin changes sign."""
    lengths = [hypot(*x) or 1.0 for x in rows]
    unit_rows = [[x_j / length for x_j in x] for x, length in zip(rows, lengths)]
    return transpose(list(orthonormal_basis(transpose(unit_rows), centred=False).values()))


def margin_vectors(rows: Matrix, y: list[int], K: int) -> list[Margin]:
    """Eq. 5.10, for each row and rival k the a with aᵀv = xᵀ(v_y − vₖ). The last class's v is 0."""

    def placed(x: Vector, k: int, sign: int) -> Margin:
        return {k * len(x) + j: sign * x_j for j, x_j in enumerate(x)} if k < K - 1 else {}

    return [
        placed(x, own, +1) | placed(x, k, -1)
        for x, own in zip(rows, y)
        for k in range(K)
        if k != own
    ]


def margins(A: list[Margin], v: Vector) -> Vector:
    """Eq. 5.10, how fast each margin grows along v."""
    return [dot(a.values(), (v[j] for j in a)) for a in A]


def combination(c: Vector, A: list[Margin], size: int) -> Vector:
    """Alg. 5.2, Σᵢ cᵢaᵢ."""
    total = [0.0] * size
    for c_i, a in zip(c, A):
        for j, a_j in a.items():
            total[j] += c_i * a_j
    return total


def violation(A: list[Margin], size: int) -> Objective:
    """Alg. 5.2, step 2: G(v) = ½ Σᵢ min(0, aᵢᵀv)² + ½ (cᵀv − 1)², where c is along Σᵢ aᵢ.

    G is 0 exactly where no margin falls and their total rises.
    """
    c = combination([len(A) ** -0.5] * len(A), A, size)

    def falls(v: Vector) -> Vector:
        return [min(m, 0) for m in margins(A, v)]

    def cost(v: Vector) -> float:
        return (sum(m**2 for m in falls(v)) + (dot(c, v) - 1) ** 2) / 2

    def gradient(v: Vector) -> Vector:
        return add_scaled(combination(falls(v), A, size), dot(c, v) - 1, c)

    def hessian(v: Vector) -> Matrix:
        H = [[c[j] * c[k] + DAMPING * (j == k) for k in range(size)] for j in range(size)]
        for a in (a for a, m in zip(A, margins(A, v)) if m <= 0):
            for j, a_j in a.items():
                for k, a_k in a.items():
                    H[j][k] += a_j * a_k
        return H

    return Objective(cost, gradient, hessian)
