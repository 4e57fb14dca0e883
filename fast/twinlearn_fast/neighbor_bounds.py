"""What lets a neighbour search use rough arithmetic and still miss no row.

A search gives each row a *score*, a rounded power of its distance from the query. If k rows score
s or less, the k-th distance has an upper bound, and so has the score of any row that Alg. 10.1
could take. Every row under that limit is a *candidate*.

Rounding grows with the size of a row's coordinates. But a row at distance r from the query q is
no longer than ‖q‖ + r, so the bounds need only q and r, and an outlier loosens no one else's.
"""

import math
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Floats, Ints, blocks, floats
from twinlearn_fast.neighbor_order import GRAIN

Reals: TypeAlias = NDArray[np.floating[Any]]  # Either float32 or float64.
Precision: TypeAlias = type[np.float32] | type[np.float64]

SAMPLE_ROWS = 32  # At least this many rows set the origin and the unit.
HIGHEST_POWER = 12  # Higher powers overflow too soon, and the largest gap stands in for them.
MOST_PAIRS = 2**21  # No block of queries has more candidates, which bounds the memory.


class Search(Protocol):
    """A way to find candidates."""

    block: int  # How many queries it takes at a time.

    def candidates(self, Q: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and a row, in order of query. A query with too many gets none."""


class Frame:
    """Coordinates in which a typical row has size 1, and the bounds that hold there."""

    def __init__(self, X: Floats, p: float, precision: Precision) -> None:
        sample = X[:: max(1, len(X) // SAMPLE_ROWS)]
        self.origin = np.sort(sample, axis=0)[len(sample) // 2]
        sizes = np.sort(abs(sample - self.origin).max(axis=1))
        sizes = sizes[sizes > 0]
        typical = min(max(sizes[len(sizes) // 2], 1e-307), 1e270) if len(sizes) else 1.0
        self.scale = 2.0 ** -math.frexp(typical)[1]  # A power of two, so it adds no rounding.

        d, info = X.shape[1], np.finfo(precision)
        self.precision = precision
        self.power = p if p <= HIGHEST_POWER else math.inf
        # ‖x‖∞ ≤ ‖x‖ₚ ≤ d^(1/p)·‖x‖∞, and a row that ties with the k-th counts too.
        self.stretch = d ** (1 / p - 1 / self.power) * (1 + 2 * TIE + d * 2.0**-50)
        # A sum of d terms is off by d half-units in the last place. This is twice that, and more.
        self.error = (d + 8) * float(info.eps)
        self.underflow = 4 * (d + 1) * float(info.tiny)
        self.grain = GRAIN * self.scale  # Subnormal distances this far apart may round to a tie.
        # Coordinates are clipped here, so that squares cannot overflow. That only brings a row
        # nearer, and a query whose limit reaches half as far is left to the next search.
        self.edge = 2.0 ** (info.maxexp // 3)

    def place(self, X: Floats, out: Reals | None = None) -> Reals:
        """The rows in these coordinates."""
        out = np.empty(X.shape, self.precision) if out is None else out
        for block in blocks(*X.shape):
            Z = X[block] - self.origin
            Z *= self.scale
            np.minimum(Z, self.edge, out=Z)
            out[block] = np.maximum(Z, -self.edge, out=Z)
        return out

    def terms(self, gaps: Reals) -> Reals:
        """In place, what each difference adds to a direct score."""
        if self.power == 2:
            return np.square(gaps, out=gaps)
        np.abs(gaps, out=gaps)
        return gaps if self.power in (1, math.inf) else np.power(gaps, self.power, out=gaps)

    @property
    def combine(self) -> np.ufunc:
        """What joins the terms of a direct score."""
        return np.maximum if self.power == math.inf else np.add

    def direct_limit(self, kth: Reals, Z: Reals) -> tuple[Floats, Floats]:
        """The limit on scores Σⱼ |qⱼ − zⱼ|ᵖ and on distances, or −1 where there is none.

        The p-th root of a score is within error × (r + ‖q‖) of the distance r, underflow aside.
        """
        power = 1 if self.power == math.inf else self.power
        size = floats(np.einsum("ij->i", abs(Z)))  # ‖q‖₁, the largest of its norms.
        slack = self.error * size + (self.underflow ** (1 / power) + self.grain)
        # Rounding the exponent to float32 moves a root by at most 45 units in the last place.
        error = self.error * (1 if power in (1, 2) else 8)
        radius = (floats(kth) ** (1 / power) + slack) * (self.stretch * (1 + 4 * error)) + slack
        limit = radius**power
        usable = (radius + size < self.edge / 2) & (limit < self.edge**2.5) & (error < 0.1)
        return np.where(usable, limit, -1.0), np.where(usable, radius, -1.0)

    def product_limit(self, kth: Reals, Z: Reals) -> Floats:
        """The limit on scores ‖z‖² − 2q·z, or −inf where there is none.

        A score is within error × (‖q‖ + ‖z‖)² ≤ error × (8‖q‖² + 2r²) of r² − ‖q‖².
        """
        size = floats(np.einsum("ij,ij->i", Z, Z, dtype=np.float64))
        slack = 8 * self.error * size + (self.underflow + self.grain**2 / self.error)
        square = (kth + size + slack) * (self.stretch**2 * (1 + 6 * self.error)) + slack
        usable = (square + size < self.edge**2 / 8) & (self.error < 0.1)
        return floats(np.where(usable, square - size, -np.inf))


def uncrowded(queries: Ints, items: Ints, most: int) -> tuple[Ints, Ints]:
    """The pairs of those queries that have no more than `most`."""
    if len(queries) > most and (counts := np.bincount(queries)).max() > most:
        keep = (counts <= most).take(queries)
        return queries[keep], items[keep]
    return queries, items


def where_true(mask: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """The lines and columns of a table's true cells. numpy is far quicker on a flat array."""
    cells = mask.ravel().nonzero()[0]
    lines = cells // mask.shape[1]
    return lines, cells - lines * mask.shape[1]
