"""Blocks of a kernel matrix, each from one matrix product.

With z = √(2γ)·(x − centre) and h = −½‖z‖², the RBF exponent −γ‖x − x′‖² is the inner product of
(z, h, 1) with (z′, 1, h′). That sum cancels when rows lie many kernel widths from the centre.
Then it only screens out the entries that are surely 0, and the rest come from differences, as in
the reference. A product with the matrix goes tile by tile, so the matrix is never whole.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from twinlearn.core.specs.svm import EPSILON, KernelFunction, kernel_value
from twinlearn_fast.arrays import Floats, Ints, blocks, floats
from twinlearn_fast.kernels import linear_kernel, polynomial_kernel, rbf_kernel

TILE_VALUES = 2**16  # A tile of this many kernel values stays in cache between passes.
TILE_WIDTH = 512
SAFE_EXPONENT = 1e3  # While γ‖x − centre‖² is under this, the expanded exponent is good to 1e-12.
UNDERFLOW = -746.0  # The exponential of anything less is 0.
WHOLE_ROWS = 200  # A matrix this small is computed at once,
CACHED_ROWS = 4096  # and one this small keeps each row that it has computed.


class Kernel(NamedTuple):
    """A kernel with its settings."""

    name: str
    centre: Floats  # (d,)
    gamma: float
    degree: int
    coef0: float
    function: KernelFunction | None


@dataclass(slots=True)
class Rows:
    """Rows of X, made ready for one kernel."""

    kernel: Kernel
    X: Floats  # (n, d)
    Z: Floats  # (n, d), or (n, d + 2) for the RBF kernel
    extent: float = 0.0  # At least the largest −h.

    @classmethod
    def of(cls, X: Floats, kernel: Kernel) -> Self:
        """Prepare X."""
        if kernel.name != "rbf":
            return cls(kernel, X, X - kernel.centre if kernel.name == "linear" else X)
        Z = np.empty((len(X), X.shape[1] + 2))
        z = np.subtract(X, kernel.centre, out=Z[:, :-2])
        z *= math.sqrt(2) * math.sqrt(kernel.gamma)
        Z[:, -2], Z[:, -1] = -0.5 * linear_kernel(z, z), 1.0
        return cls(kernel, X, Z, -float(Z[:, -2].min()))

    def __len__(self) -> int:
        return len(self.Z)

    def __getitem__(self, rows: Ints | slice) -> "Rows":
        Z = self.Z[rows] if isinstance(rows, slice) else self.Z.take(rows, axis=0)
        return Rows(self.kernel, Z if self.X is self.Z else self.X[rows], Z, self.extent)

    def reach(self) -> float:
        """R², the largest k(x, x)."""
        name, _, gamma, degree, coef0, function = self.kernel
        if function:
            return max(abs(kernel_value(function(z.copy(), z.copy()))) for z in self.Z)
        if name == "poly":
            return float(polynomial_kernel(self.Z, self.Z, gamma, degree, coef0).max())
        return 1.0 if name == "rbf" else float(linear_kernel(self.Z, self.Z).max())

    def mirrored(self) -> "Rows":
        """The rows as the right-hand side of `block` takes them."""
        if self.kernel.name != "rbf":
            return self
        Z = self.Z.copy()
        Z[:, -2], Z[:, -1] = 1.0, self.Z[:, -2]
        return Rows(self.kernel, self.X, Z, self.extent)


def block(a: Rows, b: Rows, out: Floats | None = None) -> Floats:
    """Eq. 7.6, the kernel of each row of a with each of b, which is mirrored."""
    name, _, gamma, degree, coef0, function = a.kernel
    K = np.empty((len(a), len(b))) if out is None else out
    if function:
        for row, x in zip(K, a.Z):
            row[:] = [kernel_value(function(x.copy(), z.copy())) for z in b.Z]
        return K
    np.matmul(a.Z, b.Z.T, out=K)
    if name == "rbf":
        return floats(np.exp(K, out=K)) if a.extent + b.extent <= SAFE_EXPONENT else _exact(a, b, K)
    if name == "poly":
        K *= gamma
        K += coef0
        base = K.copy()
        for bit in f"{degree:b}"[1:]:  # Square and multiply: np.power takes a logarithm.
            K *= K
            if bit == "1":
                K *= base
    return K


def _exact(a: Rows, b: Rows, K: Floats) -> Floats:
    """Turn rough exponents into RBF values. An exponent that overflowed to NaN is not screened."""
    rounding = 4 * EPSILON * a.Z.shape[1]
    for rows in blocks(*K.shape):
        error = -rounding * (a.Z[rows, -2:-1] + b.Z[:, -1])
        i, j = np.nonzero(~(K[rows] + error < UNDERFLOW))
        K[rows] = 0.0
        for part in blocks(len(i), a.X.shape[1]):
            K[rows][i[part], j[part]] = rbf_kernel(a.X[rows][i[part]], b.X[j[part]], a.kernel.gamma)
    return K


def weighted_sums(a: Rows, beta: Floats, b: Rows) -> Floats:
    """Eq. 7.8 without the intercept: Σᵢ βᵢk(aᵢ, x) at each x of b, which is mirrored.

    β is (len(a),), or (m, len(a)) for m sums that share the kernel values.
    """
    if a.kernel.name == "linear":
        return floats(beta @ a.Z @ b.Z.T)
    sums = np.zeros((*beta.shape[:-1], len(b)))
    height = max(1, min(len(a), TILE_VALUES // min(len(b) or 1, TILE_WIDTH)))
    width = max(1, TILE_VALUES // height)
    tile = np.empty(height * min(width, len(b)))
    strips = [(a[i : i + height], beta[..., i : i + height]) for i in range(0, len(a), height)]
    for j in range(0, len(b), width):
        right, total = b[j : j + width], sums[..., j : j + width]
        for left, weights in strips:
            out = tile[: len(left) * len(right)].reshape(len(left), len(right))
            total += weights @ block(left, right, out)
    return sums


def rough_sums(a: Rows, beta: Floats, b: Rows) -> Floats:
    """`weighted_sums` for the RBF kernel in float32, where only a few digits matter."""
    left, right, weights = (values.astype(np.float32) for values in (a.Z, b.Z, beta))
    sums, width = np.empty(len(b)), max(64, 2 * TILE_VALUES // max(1, len(a)))
    for j in range(0, len(b), width):
        tile = left @ right[j : j + width].T
        sums[j : j + width] = weights @ np.exp(tile, out=tile)
    return sums


class Gram:
    """Eq. 7.6, the kernel matrix of the training rows, computed as the solver asks for it."""

    def __init__(self, rows: Rows) -> None:
        n, d = rows.Z.shape
        self.rows, self.columns = rows, rows.mirrored()
        self.sums = weighted_sums  # The solver may put `rough_sums` here for a while.
        thin = rows.kernel.name == "linear" and 8 * d < n  # Then Z(Zᵀβ) beats any stored row.
        self.whole = n <= min(WHOLE_ROWS, CACHED_ROWS) and not rows.kernel.function
        self.cached = self.whole or (n <= CACHED_ROWS and not thin)
        if self.whole:
            self.store = block(rows, self.columns)
        elif self.cached:
            self.store = np.empty((n, n))  # Memory that is never written is never taken.
            self.slot, self.used = np.full(n, -1), 0

    def square(self, rows: Ints) -> Floats:
        """The matrix of these rows with themselves."""
        if not self.cached:
            return block(self.rows[rows], self.columns[rows])
        slots = self._slots(rows)
        K = np.empty((len(rows), len(rows)))
        for part in blocks(len(rows), len(rows)):
            self.store.take(slots[part, None] * len(self.store) + rows, out=K[part], mode="clip")
        return K

    def times(self, rows: Ints, beta: Floats) -> Floats:
        """K[:, rows] @ β."""
        if not self.cached:
            used = beta != 0
            return self.sums(self.rows[rows[used]], beta[used], self.columns)
        slots = self._slots(rows)
        filled = len(self.store) if self.whole else self.used
        if 4 * len(rows) < filled and not self.whole:
            return floats(beta @ self.store.take(slots, axis=0))
        spread = np.zeros(filled)
        spread[slots] = beta
        return floats(spread @ self.store[:filled])

    def _slots(self, rows: Ints) -> Ints:
        """Where these rows are in the store, after computing those that it lacks."""
        if self.whole:
            return rows
        new = rows[self.slot[rows] < 0]
        height = max(32, TILE_VALUES // len(self.store))
        for start in range(0, len(new), height):
            part = new[start : start + height]
            end = self.used + len(part)
            block(self.rows[part], self.columns, self.store[self.used : end])
            self.slot[part], self.used = np.arange(self.used, end), end
        return np.asarray(self.slot[rows])
