"""Fisher's projection. Each round finds all the directions that are not faint beside its first."""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.generative import EIGEN_NOISE, FAINT, FLAT
from twinlearn_fast.arrays import Floats, floats
from twinlearn_fast.eigen import eigenpairs


def fisher_directions(
    means: ArrayLike, weights: ArrayLike, priors: ArrayLike
) -> tuple[Floats, Floats]:
    """Eq. 11.15, the ratios λ and directions a with Ba = λΣa, given each μₖ and Σ⁻¹μₖ."""
    p = floats(priors)
    M, W = (np.sqrt(p)[:, None] * (A - p @ A) for A in (floats(means), floats(weights)))  # (K, d)
    count, least = min(len(M) - 1, M.shape[1]), EIGEN_NOISE * (M * M).sum(axis=0)
    ratios, directions, found = np.zeros(count), np.zeros((count, M.shape[1])), 0
    while found < count:
        values, vectors = eigenpairs(M @ W.T)
        V = vectors[: 1 + np.count_nonzero(values[1:] >= FAINT * values[0])][: count - found]
        m, w = V @ M, V @ W
        values = np.einsum("kj,kj->k", m, w)
        real = (m * m > least).any(axis=1)
        real &= values > max(EIGEN_NOISE * (ratios[0] or values[0]), FLAT)
        new = int(real.cumprod().sum())
        ratios[found : found + new] = values[:new]
        directions[found : found + new] = w[:new] / -np.sqrt(values[:new, None])
        if new < len(V):
            break
        M, W, found = M - M @ w.T / values @ m, W - W @ m.T / values @ w, found + new
    return ratios, directions
