"""Tame coordinates without a copy of X, and dependent columns without a pass over all of it.

Any sensible frame gives the same fit, so this one comes from a sample of rows. If X is near the
origin already, the frame is applied to the weights instead of to the rows.
"""

import copy
import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from twinlearn.core.specs.logistic import DEPENDENT, LEAST_STRENGTH
from twinlearn.core.specs.preprocessing import too_wide
from twinlearn_fast.arrays import Floats, Ints, blocks, floats

FRAME_ROWS = 100  # The sample that a frame is taken from.
COPY_VALUES = 2**19  # An X with fewer values than this is simply copied into the frame.
GRAM_VALUES = 2**16  # The block size for Gram matrices, but at least GRAM_ROWS rows.
GRAM_ROWS = 1024
SYMMETRIC_FROM = 32  # With fewer columns, a general product beats a symmetric one.
RANK_ROWS = 4  # Rows a column in the sample that first tries to show full rank.
CLEAR = 1e-4  # A relative residual above this is far from DEPENDENT, even from a Gram matrix.


class Frame(NamedTuple):
    """An origin and a unit for each column."""

    centre: Floats  # (d,)
    scale: Floats  # (d,)


def spread_rows(n: int, size: int) -> Ints:
    """All n rows, or `size` of them spread by the golden ratio, which falls in with no pattern."""
    if n <= size:
        return np.arange(n)
    return np.sort(np.arange(size) * 0.6180339887498949 % 1 * n).astype(np.intp)


def find_frame(X: Floats, intercept: bool, *, whole: bool = False) -> Frame:
    """Eq. 2.15, each column's median and usual distance from it. One wild value moves neither."""
    sample = X if whole else X[spread_rows(len(X), FRAME_ROWS)]
    centre = np.sort(sample, axis=0)[(len(sample) - 1) // 2] * intercept
    with np.errstate(over="ignore"):
        scale = _usual_distance(sample - centre)
        if not scale.all():  # These columns are constant in the sample, but may not be in X.
            flat = scale == 0
            scale[flat] = abs(X[:, flat] - centre[flat]).max(axis=0)
            scale[scale == 0] = 1
    for j in np.flatnonzero(np.isinf(scale)):
        raise too_wide(int(j))
    return Frame(centre, scale)


def _usual_distance(shifted: Floats) -> Floats:
    distances = np.sort(abs(shifted), axis=0)
    n, moved = len(distances), np.count_nonzero(distances, axis=0)
    ranks = np.minimum(n - moved + (0.9 * (moved - 1)).astype(np.intp), n - 1)
    return floats(np.maximum(distances[ranks, np.arange(len(ranks))], 1e-15 * distances[-1]))


def least_penalised(root: Floats, X: Floats, frame: Frame, intercept: bool) -> Floats:
    """Eq. 2.15, each column's √λ, raised if need be so that λ / scale² is at least 10⁻²⁴."""
    least = math.sqrt(LEAST_STRENGTH)
    if (root >= 1e3 * least * frame.scale).all():
        return root
    # This changes the fit, so the scale cannot come from a sample.
    return np.maximum(root, least * find_frame(X, intercept, whole=True).scale)


class Design:
    """Eq. 2.15, the (n, d + 1) matrix D with rows (1, (x − centre) / scale), and its products."""

    def __init__(self, X: Floats, frame: Frame) -> None:
        self.n, self.width = len(X), X.shape[1] + 1
        self.columns = np.empty((self.width, self.n))  # Dᵀ
        self.columns[0] = 1
        for rows in blocks(*X.shape):
            np.subtract(X[rows].T, frame.centre[:, None], out=self.columns[1:, rows])
        self.columns[1:] /= frame.scale[:, None]

    def sample(self, rows: Ints | slice) -> "Design":
        """The design of some rows."""
        part = copy.copy(self)
        part.columns = (
            self.columns[:, rows] if isinstance(rows, slice) else self.columns.take(rows, 1)
        )
        part.n = part.columns.shape[1]
        return part

    def rows(self, rows: Ints | slice) -> Floats:
        """D[rows], to be read only."""
        return self.sample(rows).columns.T

    def lengths(self) -> Floats:
        """At least the length of each feature's column."""
        return floats(np.sqrt(np.einsum("ji,ji->j", self.columns[1:], self.columns[1:])))

    def scores(self, W: Floats) -> Floats:
        """W·Dᵀ, (m, n)."""
        return floats(W @ self.columns)

    def sums(self, E: Floats) -> Floats:
        """E·D, (m, d + 1)."""
        return floats(E @ self.columns.T)

    def grams(self, c: Floats) -> Floats:
        """Σᵢ cᵢDᵢDᵢᵀ for each row of c ≥ 0, as (m, d + 1, d + 1)."""
        m, q = len(c), self.width
        G, size = np.zeros((m, q, q)), max(GRAM_ROWS, GRAM_VALUES // (m * q))
        for start in range(0, self.n, size):
            block, weights = self.columns[:, start : start + size], c[:, start : start + size]
            if q < SYMMETRIC_FROM:
                G += ((weights[:, None] * block).reshape(m * q, -1) @ block.T).reshape(G.shape)
            else:
                for total, root in zip(G, np.sqrt(weights)):
                    scaled = block * root
                    total += scaled @ scaled.T
        return G


class UncopiedDesign(Design):
    """The same products from X itself, with the frame applied to the small side of each."""

    def __init__(self, X: Floats, frame: Frame) -> None:
        self.X, self.frame, self.n, self.width = X, frame, len(X), X.shape[1] + 1

    def sample(self, rows: Ints | slice) -> Design:
        return Design(self.X[rows], self.frame)

    def lengths(self) -> Floats:
        flat, (centre, scale) = self.X.ravel("K"), self.frame
        return (math.sqrt(np.vdot(flat, flat)) + math.sqrt(self.n) * abs(centre)) / scale

    def scores(self, W: Floats) -> Floats:
        slopes = W[:, 1:] / self.frame.scale
        Z = slopes @ self.X.T
        Z += (W[:, 0] - slopes @ self.frame.centre)[:, None]
        return floats(Z)

    def sums(self, E: Floats) -> Floats:
        total = E.sum(axis=1, keepdims=True)
        slopes = (E @ self.X - total * self.frame.centre) / self.frame.scale
        return np.concatenate([total, slopes], axis=1)

    def grams(self, c: Floats) -> Floats:
        G, roots = np.zeros((len(c), self.width, self.width)), np.sqrt(c)
        size, (centre, scale) = max(GRAM_ROWS, GRAM_VALUES // self.width), self.frame
        for start in range(0, self.n, size):
            for total, root in zip(G, roots[:, start : start + size]):
                block = self.X[start : start + size] * root[:, None]
                total[1:, 1:] += block.T @ block
                total[0, 1:] += root @ block
        G[:, 0, 0], G[:, 1:, 0] = c.sum(axis=1), G[:, 0, 1:]
        G[:, 1:] = (G[:, 1:] - centre[:, None] * G[:, :1]) / scale[:, None]
        G[:, :, 1:] = (G[:, :, 1:] - centre * G[:, :, :1]) / scale
        return G


def make_design(X: Floats, frame: Frame) -> Design:
    """A large X that lies near the origin, in ordinary units, is used where it is."""
    if X.size >= COPY_VALUES and X.flags.forc:
        centre, scale = frame
        if ((abs(centre) <= 10 * scale) & (scale > 1e-9) & (scale < 1e9)).all():
            return UncopiedDesign(X, frame)
    return Design(X, frame)


def clear_triangle(G: Floats) -> Floats | None:
    """The upper triangular R with RᵀR = G, if the columns are clearly independent."""
    with suppress(np.linalg.LinAlgError):
        R = floats(np.linalg.cholesky(G)).T
        if (R.diagonal() ** 2 > CLEAR**2 * G.diagonal()).all():
            return R
    return None


def orthonormal_basis(A: Floats) -> tuple[list[int], Floats]:
    """Alg. 5.1, Gram-Schmidt: the columns not made of earlier ones, and a unit row for each."""
    kept: list[int] = []
    Q = np.empty((min(A.shape), len(A)))
    for j, column in enumerate(A.T):
        if len(kept) == len(Q):
            break
        basis = Q[: len(kept)]
        rest = column - basis @ column @ basis
        rest -= basis @ rest @ basis  # The second sweep removes the rounding error of the first.
        length = math.sqrt(rest @ rest)
        if length > DEPENDENT * math.sqrt(column @ column):
            Q[len(kept)] = rest / length
            kept.append(j)
    return kept, Q[: len(kept)]


def centred_triangle(design: Design, intercept: bool) -> Floats:
    """A small matrix whose d columns have the same lengths and angles as the (centred) features."""
    D = design.rows(slice(None))[:, 1 - intercept :]
    R = clear_triangle(D.T @ D)
    R = floats(np.linalg.qr(D, mode="r")) if R is None else R
    return R[intercept:, intercept:]


def dependent_columns(design: Design, intercept: bool) -> list[int]:
    """Alg. 5.1, the columns that the intercept and the columns to their left already explain."""
    D = design.rows(spread_rows(design.n, RANK_ROWS * design.width + 200))[:, 1 - intercept :]
    R = clear_triangle(D.T @ D)
    if R is not None and (R.diagonal()[intercept:] > 2 * DEPENDENT * design.lengths()).all():
        return []  # More rows can only lengthen a residual.
    kept, _ = orthonormal_basis(centred_triangle(design, intercept))
    return sorted(set(range(design.width - 1)) - set(kept))
