"""The SVM dual for two classes, in β = αy, with the residuals r = y − Kβ kept up to date."""

import copy
import math
from functools import cached_property

import numpy as np

from twinlearn.core.specs.svm import (
    DUST,
    EPSILON,
    LEAST_MARGIN,
    LEAST_NOISE,
    MOST_NOISE,
    LongFit,
    check_reach,
)
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.gram import Gram, Rows, weighted_sums
from twinlearn_fast.svm import best_intercept, box, intercept_range, margin_bound


class Dual:
    """Eq. 6.8, the dual problem for two classes, and the point that the search has reached."""

    def __init__(self, rows: Rows, y: Floats, C: Floats) -> None:
        self.reach = rows.reach()  # R²
        check_reach(self.reach)
        self.rows, self.y = rows, y
        self.hard = bool(C.min() == np.inf)
        # Where a margin exists Σα = 1 / M², so this bound is never met and keeps the box finite.
        self.C = np.full(len(y), LEAST_MARGIN**-2 / (self.reach or 1.0)) if self.hard else C
        if not self.hard:  # Rounding swamps the residuals long before α gets this far.
            self.C = np.minimum(C, EPSILON**-2 / (self.reach or EPSILON**4))
        self.low, self.high = box(y, self.C)
        self.beta, self.r = np.zeros(len(y)), y.copy()
        self.aside = 0.0  # Σα over the rows that were set aside.
        self.W = 0.0
        self.long: LongFit | None = None  # Set if the search ended in decimals (Alg. 6.4).

    @cached_property
    def gram(self) -> Gram:
        """The kernel matrix. A start that is already optimal never asks for it."""
        return Gram(self.rows)

    def violation(self) -> float:
        """How far the KKT conditions are from holding (Eq. 6.9)."""
        least, most = intercept_range(self.beta, self.r, self.low, self.high)
        return least - most

    def noise(self) -> float:
        """The rounding error in a residual. No smaller violation means anything."""
        if self.long:
            return LEAST_NOISE
        return EPSILON * (4 + self.reach * (float(self.beta @ self.y) + self.aside))

    def converged(self, tol: float) -> bool:
        """Whether the KKT conditions hold, and rounding has left them a meaning."""
        noise = self.noise()
        return self.violation() <= max(tol, noise) and noise <= max(tol, MOST_NOISE)

    def intercept(self) -> float:
        """b (Eq. 6.10)."""
        return best_intercept(self.beta, self.r, self.low, self.high)

    def has_no_margin(self) -> bool:
        """Whether a hard margin is wanted and Eq. 6.12 has proved that there is none."""
        if not self.hard:
            return False
        return not self.reach or margin_bound(self.W) < LEAST_MARGIN * math.sqrt(self.reach)

    def start_at(self, beta: Floats, r: Floats | None = None) -> None:
        """Jump to a feasible point, whose residuals may be known."""
        if r is None:
            used = beta.nonzero()[0]
            r = self.y - self.gram.times(used, beta[used])
        self.beta, self.r, self.long = beta, r, None
        self.W = float(beta @ (self.y + self.r)) / 2

    def finish_at(self, long: LongFit, r: Floats, C: Floats) -> None:
        """Take the optimum that was found in decimals. Its residuals are less `long.b`."""
        self.start_at(np.array(long.beta, dtype=np.float64), r)
        self.C, self.long = C, long
        self.low, self.high = box(self.y, C)

    def refresh(self, rows: Ints) -> None:
        """Compute these rows' residuals afresh."""
        used = self.beta.nonzero()[0]
        sums = weighted_sums(self.rows[used], self.beta[used], self.gram.columns[rows])
        self.r[rows] = self.y[rows] - sums

    def sweep(self) -> None:
        """Put on its bound each row that rounding left a hair inside, where it blocks steps."""
        nearest = np.where(self.beta - self.low < self.high - self.beta, self.low, self.high)
        step, total = nearest - self.beta, float(self.beta @ self.y) + self.aside
        dust = DUST * np.minimum(total, len(step) * self.C)
        rows = ((step != 0) & (abs(step) <= dust)).nonzero()[0]
        if len(rows):
            self.beta[rows] = nearest[rows]
            self.r -= self.gram.times(rows, step[rows])

    def restart(self, C: float) -> None:
        """Change the penalty of every row to C, and scale the coefficients along with it."""
        beta, self.C = self.beta / self.C * C, np.full(len(self.y), C)
        self.low, self.high = box(self.y, C)
        self.start_at(beta)

    def part(self, rows: Ints) -> "Dual":
        """The problem in these rows alone, with the others held still."""
        part = copy.copy(self)
        part.rows, part.y, part.C = self.rows[rows], self.y[rows], self.C[rows]
        part.gram = Gram(part.rows)
        part.low, part.high = self.low[rows], self.high[rows]
        part.beta, part.r = self.beta[rows], self.r[rows]
        part.aside = float(self.beta @ self.y - part.beta @ part.y)
        return part
