"""Fisher's projection (chapter 11): the directions along which the classes lie farthest apart."""

from collections.abc import Iterator
from itertools import islice
from math import sqrt

from twinlearn.core.specs.generative import EIGEN_NOISE, FAINT, FLAT
from twinlearn.core.types import Matrix, Vector
from twinlearn.eigen import eigenpairs
from twinlearn.linalg import add_scaled, dot, transpose, weighted_sum


def fisher_directions(means: Matrix, weights: Matrix, priors: Vector) -> tuple[Vector, Matrix]:
    """Eq. 11.15, the ratios λ and directions a with Ba = λΣa, given each μₖ and Σ⁻¹μₖ.

    There are min(K − 1, d). Where the means leave no more directions, λ and a are 0.

    >>> ratios, directions = fisher_directions([[-4], [4]], [[-1], [1]], [0.5, 0.5])  # Σ = 4.
    >>> round(ratios[0], 9), round(directions[0][0], 9)
    (4.0, 0.5)
    """
    M, W = spread(means, priors), spread(weights, priors)
    count, sizes = min(len(M) - 1, len(M[0])), [dot(column, column) for column in transpose(M)]
    ratios, directions = [0.0] * count, [[0.0] * len(sizes) for _ in range(count)]
    for i, (m, w) in enumerate(islice(contrasts(M, W), count)):
        ratio = dot(m, w)
        shows = any(m_j**2 > EIGEN_NOISE * size for m_j, size in zip(m, sizes))
        if not shows or ratio <= max(EIGEN_NOISE * ratios[0], FLAT):
            break
        # The minus sign puts the first class on the left.
        ratios[i], directions[i] = ratio, [-w_j / sqrt(ratio) for w_j in w]
    return ratios, directions


def spread(rows: Matrix, priors: Vector) -> Matrix:
    """Eq. 11.15, each class's row measured from their centre and weighted: √πₖ (μₖ − μ)."""
    centre = weighted_sum(priors, rows)
    return [[sqrt(p) * (a - c) for a, c in zip(row, centre)] for row, p in zip(rows, priors)]


def contrasts(M: Matrix, W: Matrix) -> Iterator[tuple[Vector, Vector]]:
    """Eq. 11.15, Mᵀv and Wᵀv for each eigenvector v of MWᵀ. Their inner product is its λ.

    B = MᵀM, so the d × d problem has the same λ as this K × K one, and a = −Wᵀv / √λ.
    """
    while True:
        values, vectors = eigenpairs([[dot(m, w) for w in W] for m in M])
        for i, v in enumerate(vectors):
            if i and values[i] < FAINT * values[0]:
                break  # The larger ones' rounding has blurred it, so solve again without them.
            m, w = weighted_sum(v, M), weighted_sum(v, W)
            yield m, w
            M = [add_scaled(row, -dot(row, w) / dot(m, w), m) for row in M]
            W = [add_scaled(row, -dot(row, m) / dot(m, w), w) for row in W]
