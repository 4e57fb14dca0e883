"""The SVM dual, solved many rows at a time.

The reference's SMO moves two rows a step, and a Python call for each step would waste numpy. Here
a round moves a working set: the free rows, and the worst violators on either side. A small set
takes a damped Newton step, and a large one a run of gradient steps. A step is kept only if it
raises W; otherwise the damping grows and the set shrinks, towards a step that must gain. The
stopping rule is the reference's, on float64 residuals, so both twins end at the same optimum.
"""

import copy
import math

import numpy as np

from twinlearn.core.specs.svm import EPSILON, LEAST_MARGIN, MOST_NOISE, check_reach
from twinlearn_fast import gram
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.box_steps import gradient_step, newton_step
from twinlearn_fast.gram import Gram, Rows
from twinlearn_fast.interior_point import interior_point
from twinlearn_fast.svm import best_intercept, box, intercept_range, margin_bound

LEAST_ENTRANTS, MOST_ENTRANTS = 32, 384  # Violators that join a working set, from each side.
ENTRANT_SHARE = 0.25  # Between those limits, this share of the support vectors.
STIFF_ENTRANTS = 96  # The most once Newton steps have taken over, whose cost is cubic.
MOST_FREE = 2600  # With more free rows, a working set is the worst violators alone.
NEWTON_ROWS = 200  # A larger working set tries gradient steps first.
STIFF_ROWS = 600  # If Newton leaves more rows free than this, they are tried again.
LOOSE = 0.15  # Gradient steps cut the violation to this share.
DAMPING, DAMPING_DECAY, LEAST_DAMPING = 0.3, 0.5, 1e-14
MOST_FAILURES = 40  # Rounds in a row without a gain.
STAGE = 0.25  # A large problem sets its settled rows aside when the violation falls to this share.
LEAST_BAND = 0.05  # A row this near the margin is never set aside.
INTERIOR_ROWS = 600  # From this many rows, a tall linear problem starts by interior point.


class Dual:
    """Eq. 6.8, the dual problem for two classes, and the point that the search has reached."""

    def __init__(self, rows: Rows, y: Floats, C: Floats) -> None:
        self.reach = rows.reach()  # R²
        check_reach(self.reach)
        self.gram, self.y = Gram(rows), y
        self.hard = bool(C.min() == np.inf)
        # Where a margin exists Σα = 1 / M², so this bound is never met and keeps the box finite.
        self.C = np.full(len(y), LEAST_MARGIN**-2 / (self.reach or 1.0)) if self.hard else C
        if not self.hard:  # Rounding swamps the residuals long before α gets this far.
            self.C = np.minimum(C, EPSILON**-2 / (self.reach or EPSILON**4))
        self.low, self.high = box(y, self.C)
        self.beta, self.r = np.zeros(len(y)), y.copy()
        self.aside = 0.0  # Σα over the rows that were set aside.
        self.W = 0.0

    def violation(self) -> float:
        """How far the KKT conditions are from holding (Eq. 6.9)."""
        least, most = intercept_range(self.beta, self.r, self.low, self.high)
        return least - most

    def noise(self) -> float:
        """The rounding error in a residual. No smaller violation means anything."""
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

    def start_at(self, beta: Floats) -> None:
        """Jump to a feasible point."""
        used = beta.nonzero()[0]
        self.beta, self.r = beta, self.y - self.gram.times(used, beta[used])
        self.W = float(beta @ (self.y + self.r)) / 2

    def restart(self, C: float) -> None:
        """Change the penalty of every row to C, and scale the coefficients along with it."""
        beta, self.C = self.beta / self.C * C, np.full(len(self.y), C)
        self.low, self.high = box(self.y, C)
        self.start_at(beta)

    def part(self, rows: Ints) -> "Dual":
        """The problem in these rows alone, with the others held still."""
        part = copy.copy(self)
        part.gram, part.y, part.C = Gram(self.gram.rows[rows]), self.y[rows], self.C[rows]
        part.low, part.high = self.low[rows], self.high[rows]
        part.beta, part.r = self.beta[rows], self.r[rows]
        part.aside = float(self.beta @ self.y - part.beta @ part.y)
        return part


class Search:
    """Alg. 6.1, with working sets for pairs: improve the dual until the KKT conditions hold."""

    def __init__(self, dual: Dual, cap: int) -> None:
        self.dual, self.cap = dual, cap
        self.history: list[float] = []  # W after each round.
        self.damping = DAMPING * max(1 / float(dual.C.max()), 1e-3 * dual.reach)
        self.share = 1.0  # Of the usual number of entrants.
        self.failures = 0
        self.stiff = False  # Gradient steps have proved too slow for this kernel matrix.

    def run(self, tol: float) -> list[float]:
        """Solve the problem in place, and return the history."""
        dual, rows = self.dual, self.dual.gram.rows
        n, d = rows.Z.shape
        if rows.kernel.name == "linear" and n >= max(INTERIOR_ROWS, 4 * d) and dual.reach:
            dual.start_at(interior_point(rows.Z, dual.y, dual.C))
            self.history.append(dual.W)
            self.damping *= 1e-3
            self.stiff = True
        if n <= gram.CACHED_ROWS:
            self._rounds(dual, tol)
        else:
            while self._stage(tol):
                pass
        return self.history

    def _is_over(self, dual: Dual, violation: float, goal: float) -> bool:
        return (
            violation <= max(goal, dual.noise())
            or len(self.history) >= self.cap
            or self.failures >= MOST_FAILURES
            or dual.has_no_margin()
        )

    def _stage(self, tol: float) -> bool:
        """Work on the rows near the margin, then update the rest. Says if there was work to do."""
        dual, done = self.dual, len(self.history)
        least, most = intercept_range(dual.beta, dual.r, dual.low, dual.high)
        if self._is_over(dual, least - most, tol):
            return False
        band = max(0.0, LEAST_BAND - (least - most) / 2)
        near = (dual.beta < dual.high) & (dual.r >= most - band)
        near |= (dual.beta > dual.low) & (dual.r <= least + band)
        rows, rest = near.nonzero()[0], (~near).nonzero()[0]
        part = dual.part(rows)
        last = len(rows) <= gram.CACHED_ROWS or least - most < LEAST_BAND * STAGE
        self._rounds(part, tol if last else max(tol, STAGE * (least - most)))
        step = part.beta - dual.beta[rows]
        moved = step.nonzero()[0]
        if len(rest):
            left = part.gram.rows[moved]
            dual.r[rest] -= gram.weighted_sums(left, step[moved], dual.gram.columns[rest])
        dual.beta[rows], dual.r[rows], dual.W = part.beta, part.r, part.W
        return len(self.history) > done

    def _rounds(self, dual: Dual, goal: float) -> None:
        while True:
            rise = np.where(dual.beta < dual.high, dual.r, -np.inf)
            fall = np.where(dual.beta > dual.low, dual.r, np.inf)
            least, most = float(rise.max()), float(fall.min())
            if self._is_over(dual, least - most, goal):
                return
            rows, b = self._working_set(dual, rise, fall, (least + most) / 2)
            gained = self._improve(dual, rows, b, least - most)
            self.failures = 0 if gained else self.failures + 1
            self.history.append(dual.W)

    def _working_set(self, dual: Dual, rise: Floats, fall: Floats, b: float) -> tuple[Ints, float]:
        """The rows of the next round, and an estimate of the intercept. Spoils rise and fall."""
        free = (rise == fall).nonzero()[0]
        usual = max(LEAST_ENTRANTS, ENTRANT_SHARE * int(np.count_nonzero(dual.beta)))
        if len(dual.y) > gram.CACHED_ROWS and not self.stiff:
            usual = max(usual, MOST_ENTRANTS / 2)
        entrants = max(
            1, int(self.share * min(usual, STIFF_ENTRANTS if self.stiff else MOST_ENTRANTS))
        )
        if len(free):
            b = float(dual.r[free].sum()) / len(free)
        if len(free) > MOST_FREE:
            free, entrants = free[:0], max(1, int(self.share * MOST_FREE / 4))
        rise[free], fall[free] = -np.inf, np.inf
        rising, falling = (rise > b).nonzero()[0], (fall < b).nonzero()[0]
        if len(rising) > entrants:
            rising = rising[rise[rising].argpartition(-entrants)[-entrants:]]
        if len(falling) > entrants:
            falling = falling[fall[falling].argpartition(entrants)[:entrants]]
        return np.concatenate((free, rising, falling)), b

    def _improve(self, dual: Dual, rows: Ints, b: float, violation: float) -> bool:
        """One round. Says whether it raised W."""
        beta, r, low, high = dual.beta[rows], dual.r[rows] - b, dual.low[rows], dual.high[rows]
        K, down, up = dual.gram.square(rows), low - beta, high - beta
        largest = float(abs(beta).max())
        by_gradient = len(rows) > NEWTON_ROWS and not self.stiff
        if by_gradient:
            cap = len(rows) // 3  # About the cost of a Newton step.
            step, reached = gradient_step(K, r, down, up, LOOSE * violation, cap)
            self.stiff = not reached
        else:
            step = self._newton(K, r, down, up, violation, largest)
        # A row that reaches its bound lands on it exactly, or it would still count as free.
        hair = 4 * EPSILON * max(largest, float(abs(step).max()))
        new = np.where(step <= down + hair, low, np.where(step >= up - hair, high, beta + step))
        step = new - beta
        gain = float(step @ (r - K @ step / 2))
        if gain > 0:
            dual.beta[rows] = new
            dual.r -= dual.gram.times(rows, step)
            dual.W += gain
            self.damping *= 1.0 if by_gradient else DAMPING_DECAY
            self.share = min(1.0, 2 * self.share)
            if not by_gradient and np.count_nonzero((low < new) & (new < high)) > STIFF_ROWS:
                self.stiff = False
        elif by_gradient:
            self.stiff = True
        else:
            self.damping *= 10
            self.share /= 2
        return gain > 0

    def _newton(
        self, K: Floats, r: Floats, down: Floats, up: Floats, violation: float, largest: float
    ) -> Floats:
        if self.share == 1 and largest:  # The damping fades with the violation, as Newton needs.
            self.damping = min(self.damping, DAMPING * violation / largest)
        self.damping = max(self.damping, LEAST_DAMPING * self.dual.reach)
        try:
            return newton_step(K, r, down, up, self.damping)
        except np.linalg.LinAlgError:  # Only a function that is no kernel can cause this.
            return np.zeros(len(r))
