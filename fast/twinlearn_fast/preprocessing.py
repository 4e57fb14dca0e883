"""Standardisation in cache-sized blocks.

The reference makes one pass for the mean and one for the deviation. Here each block is centred
while it is in cache and the blocks' moments are merged, so memory is read once. Both subtract
the first row before anything else, and both subtract before they square.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.preprocessing import WIDEST, StandardScalerSpec, too_wide
from twinlearn.core.types import Data
from twinlearn_fast.arrays import Floats, blocks, floats
from twinlearn_fast.base import Transformer
from twinlearn_fast.ties import settle

__all__ = ["StandardScaler", "balanced_weights", "moments"]

SAFE_TO_SQUARE = 1e140  # Deviations between this and its reciprocal lose nothing when squared.


class Moments(NamedTuple):
    """Each column's mean, as the first row plus an offset, and its standard deviation."""

    origin: Floats  # (d,)
    offset: Floats  # (d,)
    deviation: Floats  # (d,), exactly 0 for a constant column


def moments(X: ArrayLike) -> Moments:
    """Eq. 3.5, each column's mean μ = Σᵢ xᵢ / n and deviation σ = √(Σᵢ (xᵢ − μ)² / n)."""
    X = floats(X)  # (n, d)
    with np.errstate(over="ignore", invalid="ignore"):
        offset, deviation = _merged_moments(X)
        unsafe = ~((deviation > 1 / SAFE_TO_SQUARE) & (deviation < SAFE_TO_SQUARE))
        if unsafe.any():  # Measure these columns again, in units of their own range.
            shifted = X[:, unsafe] - X[0, unsafe]
            unit = abs(shifted).max(axis=0)
            deviation[unsafe] = unit * (shifted / np.where(unit, unit, 1)).std(axis=0)
            for j in np.flatnonzero(unsafe)[unit > WIDEST / len(X)]:
                raise too_wide(int(j))
    return Moments(X[0].copy(), offset, deviation)


def _merged_moments(X: Floats) -> tuple[Floats, Floats]:
    """The scatter is the sum of that within the blocks and that between them."""
    n, d = X.shape
    sizes, means, within = [], [], np.zeros(d)
    for rows in blocks(n, d):
        block = X[rows] - X[0]
        sizes.append(len(block))
        means.append(np.ones(len(block)) @ block / len(block))
        block -= means[-1]
        within += np.einsum("ij,ij->j", block, block)
    weights, centres = floats(sizes), floats(means)  # (B,), (B, d)
    offset = weights @ centres / n
    return offset, np.sqrt((within + weights @ (centres - offset) ** 2) / n)


@np.errstate(over="ignore")  # A z-score too large for a float is inf, as in the reference.
def standardize(X: Floats, origin: Floats, offset: Floats, scale: Floats) -> Floats:
    """Eq. 3.5, z-scores: (x − μ) / σ, with μ = origin + offset."""
    Z = np.empty(X.shape)
    for rows in blocks(*X.shape):
        block = np.subtract(X[rows], origin, out=Z[rows])
        block -= offset
        block /= scale
    return Z


def balanced_weights(counts: ArrayLike) -> Floats:
    """Eq. 3.6, weights that give every class the same total: sₖ = n / (K·nₖ)."""
    counts = floats(counts)
    return floats(counts.sum() / (len(counts) * counts))


class StandardScaler(StandardScalerSpec, Transformer):
    """Eq. 3.5, gives each column mean 0 and deviation 1. A constant column is only centred."""

    def _fit(self, X: Floats) -> None:
        origin, offset, deviation = moments(X)
        zeros = np.zeros(len(origin))
        self.mean_ = settle(origin + offset, deviation)
        with np.errstate(over="ignore"):
            self.var_ = deviation * deviation
        self.scale_ = np.where((deviation > 0) & self.with_std, deviation, 1.0)
        self._origin, self._offset = (origin, offset) if self.with_mean else (zeros, zeros)

    def transform(self, X: Data) -> Floats:
        """The rows as z-scores."""
        return standardize(self._query(X), self._origin, self._offset, self.scale_)

    def inverse_transform(self, X: Data) -> Floats:
        """Z-scores back in their own units."""
        return self._query(X) * self.scale_ + self._offset + self._origin
