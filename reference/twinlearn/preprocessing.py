"""Putting columns, and classes, on an equal footing (chapter 3)."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

from twinlearn.base import Transformer
from twinlearn.core.specs.preprocessing import WIDEST, StandardScalerSpec, too_wide
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.linalg import transpose
from twinlearn.ties import settle

__all__ = ["StandardScaler", "balanced_weights", "moments"]


class Moments(NamedTuple):
    """Each column's mean and standard deviation.

    The mean is kept in two parts, because their sum would round away the detail of a column
    that lies far from 0, such as a timestamp.
    """

    origin: Vector  # The first row.
    offset: Vector  # The mean, measured from the first row.
    deviation: Vector  # Exactly 0 for a constant column.


def moments(X: Matrix) -> Moments:
    """Eq. 3.5, each column's mean μ = Σᵢ xᵢ / n and deviation σ = √(Σᵢ (xᵢ − μ)² / n).

    >>> moments([[10.0], [12.0], [10.0], [12.0]])
    Moments(origin=[10.0], offset=[1.0], deviation=[1.0])
    """
    n = len(X)
    offsets, deviations = [], []
    for j, column in enumerate(transpose(X)):
        shifted = [x - column[0] for x in column]
        if max(map(abs, shifted)) > WIDEST / n:
            raise too_wide(j)
        offset = sum(shifted) / n
        deviation = hypot(*(x - offset for x in shifted)) / sqrt(n)  # hypot's squares are safe.
        offsets.append(offset)
        deviations.append(deviation)
    return Moments(list(X[0]), offsets, deviations)


def standardize(x: Vector, origin: Vector, offset: Vector, scale: Vector) -> Vector:
    """Eq. 3.5, one row's z-scores: (x − μ) / σ, with μ = origin + offset.

    >>> standardize([14.0], [10.0], [1.0], [2.0])
    [1.5]
    """
    return [(x_j - a - b) / s for x_j, a, b, s in zip(x, origin, offset, scale)]


def balanced_weights(counts: Sequence[int]) -> Vector:
    """Eq. 3.6, weights that give every class the same total: sₖ = n / (K·nₖ).

    >>> balanced_weights([80, 20])
    [0.625, 2.5]
    """
    return [sum(counts) / (len(counts) * count) for count in counts]


class StandardScaler(StandardScalerSpec, Transformer):
    """Eq. 3.5, gives each column mean 0 and deviation 1. A constant column is only centred.

    >>> StandardScaler().fit_transform([[1, 7], [3, 7], [1, 7], [3, 7]])
    [[-1.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [1.0, 0.0]]
    """

    def _fit(self, X: Matrix) -> None:
        origin, offset, deviation = moments(X)
        zeros = [0.0] * len(origin)
        self.mean_ = [settle(a + b, scale=s) for a, b, s in zip(origin, offset, deviation)]
        self.var_ = [s * s for s in deviation]
        self.scale_ = [s if s and self.with_std else 1.0 for s in deviation]
        self._origin, self._offset = (origin, offset) if self.with_mean else (zeros, zeros)

    def transform(self, X: Data) -> Matrix:
        """The rows as z-scores."""
        return [standardize(x, self._origin, self._offset, self.scale_) for x in self._query(X)]

    def inverse_transform(self, X: Data) -> Matrix:
        """Z-scores back in their own units."""
        return [
            [z_j * s + b + a for z_j, a, b, s in zip(z, self._origin, self._offset, self.scale_)]
            for z in self._query(X)
        ]
