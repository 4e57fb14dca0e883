"""The reference's linear algebra, handed to LAPACK."""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn_fast.arrays import Floats, floats

__all__ = ["cholesky", "dot", "inverse", "solve"]


def dot(u: ArrayLike, v: ArrayLike) -> float:
    """Eq. 1.1, the inner product: uᵀv = Σⱼ uⱼvⱼ."""
    return float(floats(u) @ floats(v))


def cholesky(A: ArrayLike) -> Floats:
    """Alg. 2.4, the lower triangular L with LLᵀ = A, for a positive definite A."""
    return floats(np.linalg.cholesky(floats(A)))


def solve(A: ArrayLike, b: ArrayLike) -> Floats:
    """Alg. 2.4, the x with Ax = b, for a positive definite A."""
    return floats(np.linalg.solve(floats(A), floats(b)))


def inverse(A: ArrayLike) -> Floats:
    """Alg. 2.4, A⁻¹ for a positive definite A."""
    return floats(np.linalg.inv(floats(A)))
