"""Net inputs for all rows as one matrix product.

Scores are held as (classes, rows), so that a maximum over the classes runs along whole rows of
memory. The tie rule needs each row's sum of magnitudes, which would double the work. One bound
covers them all, and only the rows that fall within it are worked out as the reference does.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.estimator import derived
from twinlearn.core.specs.linear import too_large
from twinlearn.core.types import TIE, Data
from twinlearn_fast.arrays import Bools, Floats, Ints, as_matrix, blocks, floats
from twinlearn_fast.base import Classifier
from twinlearn_fast.ties import first_best, level_with_best, settle

__all__ = ["net_input", "one_vs_rest", "unit_step"]

NEAR_ORIGIN = 1e3  # While Σⱼ |wⱼ·originⱼ| is under this, subtracting the origin gains no digits.


def net_input(x: ArrayLike, w: ArrayLike) -> Floats:
    """Eq. 1.1, the net input: z = w₀ + Σⱼ wⱼxⱼ, for one row or many."""
    w = floats(w)
    return floats(floats(x) @ w[1:] + w[0])


def unit_step(z: ArrayLike) -> Ints:
    """Eq. 1.2, the unit step: +1 if z ≥ 0, and otherwise −1."""
    return np.where(floats(z) >= 0, 1, -1)


def magnitude(x: Floats, w: Floats) -> Floats:
    """Eq. 1.3, the scale of a net input: |w₀| + Σⱼ |wⱼxⱼ|."""
    return net_input(abs(x), abs(w))


def one_vs_rest(y: ArrayLike, k: ArrayLike) -> Ints:
    """Eq. 1.5, the targets for class k's own model: +1 for its rows, and −1 for the rest."""
    return np.asarray(2 * np.equal.outer(k, y) - 1)


def with_ones(X: ArrayLike) -> Floats:
    """The rows with x₀ = 1 in front."""
    X = floats(X)
    D = np.empty((len(X), X.shape[1] + 1))
    D[:, 0], D[:, 1:] = 1, X
    return D


def largest(X: Floats) -> float:
    """The greatest magnitude in X."""
    return float(max(X.max(), -X.min()))


@np.errstate(invalid="ignore")
def _leading(Z: Floats, reach: float) -> Bools:
    """Which net inputs (m, n) may be tied with their row's highest."""
    return np.asarray(Z.max(axis=0) - 2 * reach <= Z)


class LinearClassifier(Classifier):
    """Eq. 1.5, predicts the class with the highest net input, or by the sign of the only one."""

    def _keep(self, W: Floats, origin: Floats | None = None) -> None:
        """Store rows of weights that apply to x − origin."""
        self._origin = np.zeros(self.n_features_in_) if origin is None else origin
        self._level, self.coef_ = W[:, 0].copy(), W[:, 1:].copy()
        self.intercept_ = self._level - self.coef_ @ self._origin

    def _cut(self) -> float:
        """The net input from which the second of two classes is predicted."""
        return 0.0

    _query = Classifier._unchecked_query

    @derived
    def _sizes(self) -> tuple[float, float, float]:
        """Bounds on Σⱼ |wⱼ·originⱼ|, Σⱼ |wⱼ| and |w₀|, over the classes."""
        with np.errstate(over="ignore"):
            W = abs(self.coef_)
            return float((W @ abs(self._origin)).max()), float(W.sum()), largest(self._level)

    @np.errstate(over="ignore", invalid="ignore")
    def _screen(self, X: Floats) -> tuple[Floats, float]:
        """The net inputs (m, n), and a distance beyond which no two are tied."""
        (shift, weight, level), flat = self._sizes, X.ravel("K")
        length = math.sqrt(np.vdot(flat, flat) + 1e-300)
        if not math.isfinite(length):
            as_matrix(X)
        if shift <= NEAR_ORIGIN:
            Z = self.coef_ @ X.T
            Z += self.intercept_[:, None]
        else:
            Z = np.hstack([self.coef_ @ (X[rows] - self._origin).T for rows in blocks(*X.shape)])
            Z += self._level[:, None]
        # Σⱼ |wⱼxⱼ| ≤ ‖x‖·Σⱼ |wⱼ|, and no row is longer than the whole of X.
        return Z, 2 * TIE * (length * weight + shift + level)

    def _exact(self, X: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """Some rows' settled net inputs (m, r) and their scales (r,), as the reference has them."""
        with np.errstate(over="ignore", invalid="ignore"):
            shifted = (X[rows] - self._origin).T
            scales = abs(self.coef_) @ abs(shifted) + abs(self._level)[:, None]
        for i in rows[~np.isfinite(scales).all(axis=0)]:
            raise too_large(int(i))
        return settle(self.coef_ @ shifted + self._level[:, None], scales), scales.max(axis=0)

    def _scores(self, X: Data) -> Floats:
        """The net inputs (m, n), with those that are tied with 0 or the highest made so."""
        rows = self._query(X)
        Z, reach = self._screen(rows)
        nearest = abs(Z)
        rivals = len(Z) > 1 and np.count_nonzero(_leading(Z, reach)) > len(rows)
        if rivals or not nearest.min() > reach:
            alone = _leading(Z, reach).sum(axis=0) == 1
            close = np.flatnonzero(~(alone & (nearest.min(axis=0) > reach)))
            Z[:, close] = level_with_best(*self._exact(rows, close))
        return Z

    def decision_function(self, X: Data) -> Floats:
        """The net inputs: one a row for two classes, and otherwise one for each class."""
        Z = self._scores(X)
        return floats(Z[0]) if len(Z) == 1 else Z.T

    def _predict(self, X: Floats) -> Ints:
        cut = self._cut()
        Z, reach = self._screen(X)
        if len(Z) == 1:
            above, below = Z[0] > cut + reach, Z[0] < cut - reach
            codes, unsure = above.astype(np.intp), above == below
        else:
            leading = _leading(Z, reach)
            # One product gives the number of leaders in each row, and the leader where it is alone.
            count, leader = np.vander(np.arange(len(Z), dtype=np.float32), 2, True).T @ leading
            codes, unsure = leader.astype(np.intp), count != 1
        if unsure.any():
            close = np.flatnonzero(unsure)
            Z, scale = self._exact(X, close)
            codes[close] = settle(Z[0] - cut, scale) >= 0 if len(Z) == 1 else first_best(Z.T, scale)
        return np.asarray(codes)
