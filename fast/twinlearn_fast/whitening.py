"""A second whitening, for thin covariances. R is never whole: its rows come a block at a time."""

from collections.abc import Iterable

import numpy as np

from twinlearn.core.specs.generative import NARROW
from twinlearn_fast.arrays import Bools, Floats, floats
from twinlearn_fast.covariance import invert_lower


def is_narrow(A: Floats) -> Bools:
    """Whether a whitener, or each of a stack, needs Alg. 11.3."""
    return np.asarray(np.einsum("...ij,...ij->...i", A, A).max(axis=-1, initial=0) * NARROW > 1)


def whitened_twice(
    A: Floats, residuals: Iterable[Floats], weight: float = 1.0, floor: Floats | float = 0.0
) -> Floats:
    """Alg. 11.3, a better whitener than A for Σ = weight × Σᵢ rᵢrᵢᵀ + diag(floor)."""
    S = (A * floor) @ A.T
    for block in residuals:
        white = block @ A.T
        S += weight * (white.T @ white)
    return floats(invert_lower(floats(np.linalg.cholesky(S))) @ A)
