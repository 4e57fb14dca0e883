"""Finding the weights of a logistic model by Newton's method, on arrays.

Weights are (1, d + 1) for two classes and (K, d + 1) for more.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.inference import no_maximum
from twinlearn.core.specs.logistic import DEPENDENT, least_curvature
from twinlearn_fast import quasi_newton, separation
from twinlearn_fast.arrays import Bools, Floats, Ints, blocks, floats
from twinlearn_fast.conditioning import (
    Design,
    Frame,
    dependent_columns,
    find_frame,
    make_design,
    spread_rows,
)
from twinlearn_fast.objective import Loss
from twinlearn_fast.quasi_newton import Objective, Point

__all__ = ["maximum_likelihood"]

PROBE_STEPS = 200
PROBE_MARGIN = 0.4  # The probe for complete separation stops once every margin is above this.
IDLE_ROWS = 100  # The sample that clears most columns of being constant.
FLAT_ROWS = 10  # Rows a column in the sample that first tries to show enough curvature.
LOST_STEPS = 1000  # A rough Hessian that has taken this many steps is no guide.
MOST_CAREFUL = 1e10  # Alg. 2.6 is not for a fit whose steps would take more multiplications.


class Problem(NamedTuple):
    """Rows to fit, and the shape of the model."""

    X: Floats
    y: Ints
    s: Floats | None = None  # How much each row counts, unless all count once.
    K: int = 2
    pivot: int | None = 0  # The class whose weights stay at 0, if there is one.
    intercept: bool = True

    def zeros(self) -> Floats:
        return np.zeros((1 if self.K == 2 else self.K, self.X.shape[1] + 1))

    def free(self, dropped: tuple[int, ...] = ()) -> Bools:
        """Which weights are fitted. The rest stay at 0."""
        free: Bools = self.zeros() == 0
        free[:, 0] = self.intercept
        for j in dropped:
            free[:, j + 1] = False
        if self.K > 2 and self.pivot is not None:
            free[self.pivot] = False
        return free

    def idle_columns(self) -> tuple[int, ...]:
        """The columns whose weights any penalty makes 0: constant, or with no intercept all 0."""
        X, level = self.X, self.X[0] * self.intercept
        idle = np.flatnonzero((X[:: 1 + len(X) // IDLE_ROWS] == level).all(axis=0))
        if len(idle):
            for rows in blocks(*X.shape):
                idle = idle[(X[rows, idle] == level[idle]).all(axis=0)]
        return tuple(idle.tolist())


class Fit(NamedTuple):
    W: Floats
    history: list[float]  # The cost after each step.
    converged: bool
    dropped: tuple[int, ...] = ()
    flat: bool = False  # Whether rounding may have chosen some of the weights.


def objective(
    problem: Problem, design: Design, lam: Floats | float, dropped: tuple[int, ...] = ()
) -> Objective:
    """The cost of a problem on a design, with λ for each column but the intercept's."""
    strengths = np.zeros(design.width)
    strengths[1:] = lam
    loss = Loss(problem.y, problem.K, problem.s)
    return Objective(design, loss, strengths, problem.free(dropped))


def against_pivot(problem: Problem, k: int) -> Problem:
    """Alg. 4.2, class k's own two-class problem: its rows and the pivot's, and no others."""
    rows = (problem.y == k) | (problem.y == problem.pivot)
    y, s = (problem.y[rows] == k).astype(np.intp), None if problem.s is None else problem.s[rows]
    return Problem(problem.X[rows], y, s, intercept=problem.intercept)


def maximum_likelihood(X: ArrayLike, y: ArrayLike) -> Floats:
    """Eq. 2.11, the maximum likelihood estimate: the w with the least cost J(w)."""
    frame = find_frame(floats(X), intercept=True)
    fit = unpenalised_fit(Problem(floats(X), np.asarray(y)), frame)
    if fit is None:
        raise no_maximum()
    w = fit.W[0]
    return np.append(w[0] - w[1:] @ frame.centre, w[1:])


def unpenalised_fit(
    problem: Problem, frame: Frame, tol: float = 1e-8, max_iter: int = 1000
) -> Fit | None:
    """Eq. 2.11 by Newton's method, or None if the classes separate. Dependent columns get 0."""
    X, y, K = problem.X, problem.y, problem.K
    if problem.intercept and separation.a_column_parts_a_class(X, y, K):
        return None
    design = make_design(X, frame)
    large = (K - 1) * design.width > separation.MOST_DIRECT
    sway = _sway(objective(problem._replace(s=None), design, 0.0)) if large else None
    if sway is not None and sway.sum() < PROBE_MARGIN:
        return None
    dropped = tuple(dependent_columns(design, problem.intercept))
    if sway is not None and sway[list(dropped)].sum() < PROBE_MARGIN:
        return None
    J = objective(problem, design, 0.0, dropped)
    if separation.is_separated(design, np.asarray(J.free.any(axis=0)), y, K):
        return None
    return _minimise(J, frame, tol, max_iter)._replace(dropped=dropped)


def _sway(J: Objective) -> Floats | None:
    """A short cut to complete separation: a few steps may find weights that get every row right.

    They may lean on the rounding in a dependent column. So this gives the most that their margins
    could lose by each column's being dropped, or None if it finds no such weights.
    """
    for point, _ in quasi_newton.newton(J, np.zeros(J.free.shape), 1e-3, PROBE_STEPS):
        if point.cost < math.log1p(math.exp(-PROBE_MARGIN)):  # What one row that near would cost.
            return floats(2 * abs(point.W[:, 1:]).max(axis=0) * DEPENDENT * J.design.lengths())
    return None


def newton_fit(problem: Problem, frame: Frame, root: Floats, tol: float, max_iter: int) -> Fit:
    """Alg. 2.3 in the coordinates of Eq. 2.15, with λⱼ = rootⱼ². The weights are for x − centre."""
    frame = Frame(frame.centre, np.maximum(frame.scale, root))  # λⱼ / scaleⱼ² cannot overflow.
    lam = (root / frame.scale) ** 2
    J = objective(problem, make_design(problem.X, frame), lam, problem.idle_columns())
    return _minimise(J, frame, tol, max_iter)


def _minimise(J: Objective, frame: Frame, tol: float, max_iter: int) -> Fit:
    history = []
    for step in quasi_newton.newton(J, quasi_newton.start(J), tol, max_iter):
        history.append(step[0].cost)
    (point, state), size = step, J.free.size
    lost = state == "stalled" or len(history) >= LOST_STEPS
    affordable = (J.design.n * J.loss.K + size) * size**2 <= MOST_CAREFUL
    flat = affordable and (lost or _is_flat(J, point, least_curvature(tol) * point.cost))
    return Fit(point.W / np.append(1.0, frame.scale), history, state != "going", (), flat)


def _is_flat(J: Objective, point: Point, least: float) -> bool:
    """Alg. 2.6's test. The penalty and each row only add curvature, so a part may be enough."""
    n, free = J.design.n, J.free.copy()
    if J.lam[1:].min() > least:
        return False
    free[0] &= not J.is_softmax  # Its weights may all shift together without harm.
    kept, sample = np.flatnonzero(free), spread_rows(n, FLAT_ROWS * J.design.width + 100)
    for rows in (sample, slice(None))[2 * len(sample) > n :]:
        whole = isinstance(rows, slice)
        design, loss = (J.design, J.loss) if whole else (J.design.sample(rows), J.loss.sample(rows))
        H = loss.hessian(design, point.E[:, rows])
        H.flat[:: len(H) + 1] += np.tile(J.lam - least, len(free))
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(H[kept][:, kept])
            return False
    return True
