"""The SVM dual, solved many rows at a time.

The reference's SMO moves two rows a step, and a Python call for each step would waste numpy. Here
a round moves a working set: the free rows, and the worst violators on either side. A small set
takes a damped Newton step, and a large one a run of gradient steps. A step is kept only if it
raises W; otherwise the damping grows and the set shrinks, towards a step that must gain. The
stopping rule is the reference's, on float64 residuals, so both twins end at the same optimum.
"""

import numpy as np

from twinlearn.core.specs.svm import EPSILON
from twinlearn_fast import gram
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.box_steps import gradient_step, newton_step
from twinlearn_fast.dual import Dual
from twinlearn_fast.interior_point import interior_point
from twinlearn_fast.svm import intercept_range

LEAST_ENTRANTS, MOST_ENTRANTS = 24, 256  # Violators that join a working set, from each side.
ENTRANT_SHARE = 0.25  # Between those limits, this share of the support vectors.
STIFF_ENTRANTS = 96  # The most once Newton steps have taken over, whose cost is cubic.
MOST_FREE = 2600  # With more free rows, a working set is the worst violators alone.
NEWTON_ROWS = 250  # A larger working set tries gradient steps first.
STIFF_ROWS = 600  # If Newton leaves more rows free than this, they are tried again.
STIFF_C = 2e3  # With C·R² above this, Newton steps come first.
LOOSE = 0.25  # Gradient steps cut the violation to this share.
DAMPING, DAMPING_DECAY, LEAST_DAMPING = 0.4, 0.7, 1e-14
MOST_FAILURES = 40  # Rounds in a row without a gain.
STAGE = 0.25  # A large problem sets its settled rows aside when the violation falls to this share.
LEAST_BAND = 0.05  # A row this near the margin is never set aside.
ROUGH_GOAL = 0.5  # A large RBF problem gets down to this violation in float32,
ROUGH_ALPHA = 1e6  # provided that Σα cannot pass this.
INTERIOR_ROWS = 600  # From this many rows, a tall linear problem starts by interior point.


class Search:
    """Alg. 6.1, with working sets for pairs: improve the dual until the KKT conditions hold."""

    def __init__(self, dual: Dual, cap: int) -> None:
        self.dual, self.cap = dual, cap
        self.history: list[float] = []  # W after each round.
        self.damping = DAMPING * max(1 / float(dual.C.max()), 1e-3 * dual.reach)
        self.share = 1.0  # Of the usual number of entrants.
        self.failures = 0
        # Whether gradient steps are too slow for this problem, or likely to be.
        self.stiff = float(dual.C.max()) * dual.reach > STIFF_C

    def run(self, tol: float, start: tuple[Floats, Floats] | None = None) -> list[float]:
        """Solve the problem in place, from β and r if they are given, and return the history."""
        dual, rows = self.dual, self.dual.rows
        n, d = rows.Z.shape
        if start:
            dual.start_at(*start)
            self.history.append(dual.W)
        elif rows.kernel.name == "linear" and n >= max(INTERIOR_ROWS, 4 * d) and dual.reach:
            dual.start_at(interior_point(rows.Z, dual.y, dual.C))
            self.history.append(dual.W)
            self.damping *= 1e-3
            self.stiff = True
        if n <= gram.CACHED_ROWS:
            self._rounds(dual, tol)
        else:
            if rows.kernel.name == "rbf" and 2 * rows.extent <= gram.SAFE_EXPONENT:
                self._rough_start(tol)
            while not self._is_over(dual, dual.violation(), tol):
                done = len(self.history)
                self._stage(tol)
                if len(self.history) == done:  # The part's rounding differs from the whole's.
                    break
        return self.history

    def _rough_start(self, tol: float) -> None:
        """Most kernel values go on finding roughly which rows are support vectors."""
        dual = self.dual
        if dual.C.sum() <= ROUGH_ALPHA:
            dual.gram.sums = gram.rough_sums
            self._rounds(dual, max(tol, ROUGH_GOAL))
            dual.gram.sums = gram.weighted_sums
            self._stage(tol, stale=True)

    def _is_over(self, dual: Dual, violation: float, goal: float) -> bool:
        return (
            violation <= max(goal, dual.noise())
            or len(self.history) >= self.cap
            or self.failures >= MOST_FAILURES
            or dual.has_no_margin()
        )

    def _stage(self, tol: float, stale: bool = False) -> None:
        """Work on the rows near the margin, then update the rest. Stale residuals are redone."""
        dual = self.dual
        least, most = intercept_range(dual.beta, dual.r, dual.low, dual.high)
        band = max(0.0, LEAST_BAND - (least - most) / 2)
        near = (dual.beta < dual.high) & (dual.r >= most - band)
        near |= (dual.beta > dual.low) & (dual.r <= least + band)
        rows, rest = near.nonzero()[0], (~near).nonzero()[0]
        if stale:
            dual.refresh(rows)
        part = dual.part(rows)
        last = len(rows) <= gram.CACHED_ROWS or least - most < LEAST_BAND * STAGE
        self._rounds(part, tol if last else max(tol, STAGE * (least - most)))
        step = part.beta - dual.beta[rows]
        dual.beta[rows], dual.r[rows] = part.beta, part.r
        if stale:
            dual.refresh(rest)
        else:
            moved = step.nonzero()[0]
            dual.r[rest] -= gram.weighted_sums(
                part.rows[moved], step[moved], dual.gram.columns[rest]
            )
        dual.W = float(dual.beta @ (dual.y + dual.r)) / 2
        self.history[-1:] = [dual.W]

    def _rounds(self, dual: Dual, goal: float) -> None:
        while True:
            rise = np.where(dual.beta < dual.high, dual.r, -np.inf)
            fall = np.where(dual.beta > dual.low, dual.r, np.inf)
            least, most = float(rise.max(initial=-np.inf)), float(fall.min(initial=np.inf))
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
        gained = gain > hair * violation / 100  # Anything less is a step of rounding error.
        if gained:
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
            dual.sweep()
        return gained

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
