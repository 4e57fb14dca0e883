"""Covariances from one pass over X, and their rank from LAPACK.

Each class's rows are gathered a cache-sized block at a time and measured from a point near their
mean, so one pass gives both mean and scatter with no cancellation. The rank test first tries one
whole Cholesky factorisation, whose pivots are the reference's, and only then goes column by column.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.generative import DEPENDENT, FLAT
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.threads import block_values, in_parts, threads_for

__all__ = ["covariance", "independent_columns", "mean", "pooled_covariance", "shrink"]

Kind: TypeAlias = Literal["diagonal", "pooled", "each"]  # Scatter as (K, d), (d, d) or (K, d, d).

ANCHOR_ROWS = 128  # A class is measured from the mean of this many of its rows.
BLAS_THREADS_FROM = 100  # With this many columns, BLAS shares out each product by itself.
SMALL_TRIANGLE = 24  # A triangle of up to this many rows is inverted whole.


def mean(X: ArrayLike) -> Floats:
    """Eq. 11.10, the mean row: μ = Σᵢ xᵢ / n."""
    return floats(floats(X).mean(axis=0))


def covariance(X: ArrayLike) -> Floats:
    """Eq. 11.10, the covariance of one class: Σ = Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ / (n − 1)."""
    return pooled_covariance([X])


def pooled_covariance(groups: Sequence[ArrayLike]) -> Floats:
    """Eq. 11.11, one covariance for all classes: Σ = Σₖ Σᵢ (xᵢ − μₖ)(xᵢ − μₖ)ᵀ / (n − K)."""
    R = np.concatenate([residuals(group) for group in groups])
    return floats(R.T @ R / max(len(R) - len(groups), 1))


def residuals(X: ArrayLike) -> Floats:
    """Eq. 11.10, each row's distance from the mean, xᵢ − μ."""
    shifted = floats(X) - floats(X)[0]
    return floats(shifted - shifted.mean(axis=0))


def class_scatter(X: Floats, y: Ints, counts: Ints, kind: Kind) -> tuple[Floats, Floats, Floats]:
    """The class means less X[0], each column's sum of squared residuals, and the scatter."""
    K, d = len(counts), X.shape[1]
    diagonal = kind == "diagonal"
    threads = threads_for(X.size) if diagonal or d < BLAS_THREADS_FROM else 1
    size = max(block_values(threads) // d, 16 if diagonal else 2 * d)
    order = y.astype(np.min_scalar_type(K)).argsort(kind="stable")  # A radix sort.
    ends, ones = counts.cumsum().tolist(), np.ones(min(max(size, ANCHOR_ROWS), len(X)))
    spans = list(zip([0, *ends], ends))

    def gather(start: int, stop: int) -> Floats:
        return floats(
            X.take(order[start:stop], axis=0) if X.flags.c_contiguous else X[order[start:stop]]
        )

    anchors = np.empty((K, d))
    for anchor, (first, stop) in zip(anchors, spans):  # Exactly the value of a constant column.
        block = gather(first, min(first + ANCHOR_ROWS, stop))
        anchor[:] = block[0] + ones[: len(block)] @ (block - block[0]) / len(block)

    def measure(part: slice) -> tuple[Floats, Floats]:
        sums = np.zeros((K, d))
        scatter = np.zeros((K, d) if diagonal else (K, d, d) if kind == "each" else (d, d))
        for k, (first, stop) in enumerate(spans):
            total, stop = scatter if kind == "pooled" else scatter[k], min(stop, part.stop)
            for start in range(max(first, part.start), stop, size):
                block = gather(start, min(start + size, stop))
                block -= anchors[k]
                sums[k] += ones[: len(block)] @ block
                total += np.einsum("ij,ij->j", block, block) if diagonal else block.T @ block
        return sums, scatter

    sums, scatter = (reduce(np.add, parts) for parts in zip(*in_parts(measure, len(X), threads)))
    drift = sums / counts[:, None]  # (K, d), from each anchor to its class's mean
    if diagonal:
        scatter -= sums * drift
        squares = np.maximum(scatter, 0, out=scatter).sum(axis=0)
    elif kind == "pooled":
        scatter -= sums.T @ drift
        squares = scatter.diagonal().copy()
    else:
        scatter -= sums[:, :, None] * drift[:, None, :]
        squares = np.einsum("kjj->j", scatter)
    return anchors - X[0] + drift, squares, scatter


def shrink(S: ArrayLike, target: ArrayLike, shrinkage: float) -> Floats:
    """Eq. 11.12, a covariance moved towards a diagonal: (1 − γ)Σ + γD."""
    shrunk = floats(S) * (1 - shrinkage)  # (d, d) or (K, d, d)
    np.einsum("...jj->...j", shrunk)[...] += shrinkage * floats(target)
    return shrunk


def shrinkage_target(variances: Floats) -> Floats:
    """Eq. 11.12, D for z-scores: the pooled variances, or the whole column's 1 where one is 0."""
    return np.where(variances > FLAT, variances, 1.0)


def full_rank_factor(S: Floats) -> Floats | None:
    """The Cholesky factor of one matrix or of a stack, if Alg. 11.1 would keep every column."""
    try:
        L = floats(np.linalg.cholesky(S))
    except np.linalg.LinAlgError:
        return None
    least = np.maximum(DEPENDENT * S.diagonal(0, -2, -1), FLAT)
    return L if (L.diagonal(0, -2, -1) ** 2 > least).all() else None


def independent_columns(S: ArrayLike, most: int) -> Ints:
    """Alg. 11.1, from the left, up to `most` columns that the earlier ones do not explain."""
    S = floats(S)
    varying = np.flatnonzero(S.diagonal() > FLAT)
    if full_rank_factor(restrict(S, varying[:most])) is not None:
        return varying[:most]
    kept: list[int] = []
    factor = np.zeros((min(most, len(S)), len(S)))  # Lᵀ, a row for each kept column
    for j in varying.tolist():
        r = len(kept)
        if r == most:
            break
        unexplained = S[j, j:] - factor[:r, j] @ factor[:r, j:]
        if unexplained[0] > max(DEPENDENT * S[j, j], FLAT):
            factor[r, j:] = unexplained / np.sqrt(unexplained[0])
            kept.append(j)
    return np.array(kept, dtype=np.intp)


def restrict(S: Floats, kept: Ints) -> Floats:
    """Alg. 11.1, one covariance or a stack, for the kept columns alone."""
    return S if len(kept) == S.shape[-1] else S.take(kept, axis=-2).take(kept, axis=-1)


def invert_lower(L: Floats) -> Floats:
    """L⁻¹ for one lower triangle or a stack, by halves, as numpy has no triangular solver."""
    d = L.shape[-1]
    if d <= SMALL_TRIANGLE:
        # Elimination on an upper triangle swaps no rows, so the zeros stay exact.
        return floats(np.linalg.inv(L.mT)).mT
    h, A = d // 2, np.zeros(L.shape)
    A[..., :h, :h] = top = invert_lower(L[..., :h, :h])
    A[..., h:, h:] = bottom = invert_lower(L[..., h:, h:])
    A[..., h:, :h] = -(bottom @ (L[..., h:, :h] @ top))
    return A
