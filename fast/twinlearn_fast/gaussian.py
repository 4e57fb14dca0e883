"""What the three Gaussian models share.

The reference turns every row into z-scores. Here only the small results are rescaled: `fit` reads
X once for the class moments and divides those, and `predict` folds the units into its weights.
A shift is subtracted only from data far from 0, and only extreme units are divided out row by row.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import FARTHEST, GaussianSpec
from twinlearn_fast.arrays import BLOCK_VALUES, Floats, Ints, as_matrix
from twinlearn_fast.bayes import BayesClassifier
from twinlearn_fast.covariance import Kind, class_scatter
from twinlearn_fast.preprocessing import moments
from twinlearn_fast.ties import settle

ORDINARY_UNIT = 1e40  # Units between this and its reciprocal can be folded into the weights.
NEAR_ORIGIN = 4.0  # Columns whose means are within this many deviations of 0 need no shift.
LEAST_BLOCK_ROWS = 128  # With fewer, a matrix product spends its time reading the weights.


class Frame(NamedTuple):
    """How rows are scored: as u = x − shift, where z = u × gain − lag."""

    shift: Floats | None  # (d,)
    gain: Floats  # (d,), 0 for a constant column
    lag: Floats  # (d,)
    most_gain: float
    extreme: bool  # If so, u is z itself.


class GaussianClassifier(GaussianSpec, BayesClassifier):
    """Eq. 3.5, a model that sees z-scores, with 0 for any value in a constant column."""

    def _measure(self, X: Floats, y: Ints, kind: Kind) -> Floats:
        """Learn the columns' units and the class means. Gives the scatter of the z-scores."""
        self._origin, counts = X[0].copy(), self.class_count_
        with np.errstate(all="ignore"):
            means, squares, scatter = class_scatter(X, y, counts, kind)
            self._offset = counts @ means / len(X)
            means -= self._offset
            self._unit = unit = np.sqrt((squares + counts @ (means * means)) / len(X))
            if not (unit.min() > 1 / ORDINARY_UNIT and unit.max() < ORDINARY_UNIT):
                odd = ~((unit > 1 / ORDINARY_UNIT) & (unit < ORDINARY_UNIT))
                if (X[:, odd] - X[0, odd]).any():  # Not merely constant.
                    return self._measure_extreme(X, y, kind)
                unit = np.where(odd, 1.0, unit)
        self._means = means / unit
        scatter /= unit * unit if kind == "diagonal" else unit[:, None] * unit
        return scatter

    def _measure_extreme(self, X: Floats, y: Ints, kind: Kind) -> Floats:
        self._origin, self._offset, self._unit = moments(as_matrix(X))
        Z = self._z_scores(X)
        means, _, scatter = class_scatter(Z, y, self.class_count_, kind)
        self._means = means + Z[0]
        return scatter

    def _z_scores(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            centred = X - self._origin - self._offset
            return self._per_unit(centred)

    def _per_unit(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            out = np.zeros(values.shape)
            return np.asarray(np.divide(values, self._unit, out=out, where=self._unit > 0))

    @derived
    def _frame(self) -> Frame:
        varies = self._unit > 0
        unit = np.where(varies, self._unit, 1.0)
        size = max(unit.max(), abs(self._origin).max(), abs(self._offset).max())
        if size > ORDINARY_UNIT or unit.min() < 1 / ORDINARY_UNIT:
            return Frame(None, varies.astype(np.float64), np.zeros(len(unit)), 1.0, True)
        gain, centre = varies / unit, self._origin + self._offset
        most_gain, lag = max(float(gain.max()), 1 / ORDINARY_UNIT), centre * gain
        if abs(lag).max() <= NEAR_ORIGIN:
            return Frame(None, gain, lag, most_gain, False)
        # The lag is now only what rounding took from the centre.
        return Frame(centre, gain, (self._origin - centre + self._offset) * gain, most_gain, False)

    def _blocks(self, X: Floats, width: int) -> Iterator[tuple[slice, Floats, float]]:
        """Each block's rows, its u, and a bound on the length of any row's u × gain."""
        shift, _, _, most_gain, extreme = self._frame
        size = max(BLOCK_VALUES // width, LEAST_BLOCK_ROWS)
        for start in range(0, len(X), size):
            rows = slice(start, start + size)
            U = self._checked(X, rows) if extreme else X[rows] if shift is None else X[rows] - shift
            length = float(np.vdot(U, U)) ** 0.5 * most_gain
            if not (extreme or length < FARTHEST / 2):  # NaN fails this too.
                Z = self._checked(X, rows)
                U, length = np.where(self._unit > 0, U, 0.0), float(np.vdot(Z, Z)) ** 0.5
            yield rows, U, length

    def _checked(self, X: Floats, rows: slice) -> Floats:
        """A block's z-scores, or the reference's error."""
        Z = self._z_scores(X[rows])
        if not (np.isfinite(X[rows]).all() and abs(Z).max() <= FARTHEST):
            as_matrix(X)
            i, j = np.argwhere(abs(Z) > FARTHEST)[0].tolist()
            raise self._too_far(rows.start + i, j)
        return Z

    @property
    def means_(self) -> Floats:
        """Each class's mean, in the columns' own units."""
        with np.errstate(over="ignore"):
            return settle(self._origin + (self._offset + self._means * self._unit), self._unit)
