"""Finding the weights of a logistic model by Newton's method (chapters 2 and 4).

The solvers see one flat vector w. For two classes that is the weights themselves, and for more it
is the rows of W, end to end.
"""

from itertools import islice
from typing import NamedTuple

from twinlearn import logistic, multinomial
from twinlearn.conditioning import Frame, dependent_columns, find_frame, to_frame
from twinlearn.core.specs.inference import no_maximum
from twinlearn.core.specs.logistic import least_curvature
from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import (
    Objective,
    newton,
)
from twinlearn.linalg import dot, inverse
from twinlearn.regularization import penalised
from twinlearn.separation import is_separated

__all__ = ["maximum_likelihood"]


class Problem(NamedTuple):
    """Rows to fit, and the shape of the model."""

    X: Matrix
    y: list[int]
    s: Vector  # How much each row counts.
    K: int = 2
    pivot: int | None = 0  # The class whose weights stay at 0, if there is one.
    intercept: bool = True

    @property
    def width(self) -> int:
        return len(self.X[0]) + 1

    @property
    def classes(self) -> range:
        """The classes that have a row of weights. Of two, the first has none."""
        return range(1, 2) if self.K == 2 else range(self.K)

    def every_class(self, W: Matrix) -> Matrix:
        """The rows of weights, with zeros for a class that has none."""
        return [[0.0] * self.width, *W] if self.K == 2 else W

    def zeros(self) -> Vector:
        return [0.0] * self.width * len(self.classes)

    def rows(self, w: Vector) -> Matrix:
        """The flat weights, cut into rows."""
        return [w[start : start + self.width] for start in range(0, len(w), self.width)]

    def per_weight(self, per_column: Vector) -> Vector:
        """A value for each flat weight: its column's, or 0 for an intercept."""
        return [0.0, *per_column] * len(self.classes)

    def moves(self, position: int, dropped: tuple[int, ...] = ()) -> bool:
        """Whether a flat weight is fitted, or stays at 0."""
        k, j = divmod(position, self.width)
        if self.K > 2 and k == self.pivot:
            return False
        return self.intercept if j == 0 else j - 1 not in dropped

    def idle_columns(self) -> tuple[int, ...]:
        """The columns whose weights any penalty makes 0: constant, or with no intercept all 0."""
        level = self.X[0] if self.intercept else [0.0] * len(self.X[0])
        return tuple(j for j, column in enumerate(zip(*self.X)) if set(column) == {level[j]})


class Fit(NamedTuple):
    W: Matrix
    history: Vector  # The cost after each step.
    converged: bool
    dropped: tuple[int, ...] = ()
    flat: bool = False  # Whether rounding may have chosen some of the weights.


def objective(problem: Problem) -> Objective:
    """Alg. 4.1, the cost to descend: Eq. 2.10 for two classes and Eq. 4.6 for more."""
    X, y, s, rows = problem.X, problem.y, problem.s, problem.rows
    if problem.K == 2:
        return Objective(
            lambda w: logistic.cost(X, y, w, s),
            lambda w: logistic.gradient(X, y, w, s),
            lambda w: logistic.hessian(X, w, s),
        )
    return Objective(
        lambda w: multinomial.cross_entropy(X, y, rows(w), s),
        lambda w: [g for row in multinomial.gradient(X, y, rows(w), s) for g in row],
        lambda w: multinomial.hessian(X, rows(w), s),
    )


def against_pivot(problem: Problem, k: int) -> Problem:
    """Alg. 4.2, class k's own two-class problem: its rows and the pivot's, and no others."""
    X, y, s = problem.X, problem.y, problem.s
    rows = [i for i, label in enumerate(y) if label in (k, problem.pivot)]
    pair = [X[i] for i in rows], [int(y[i] == k) for i in rows], [s[i] for i in rows]
    return Problem(*pair, intercept=problem.intercept)


def maximum_likelihood(X: Matrix, y: list[int]) -> Vector:
    """Eq. 2.11, the maximum likelihood estimate: the w with the least cost J(w).

    >>> [round(w, 4) for w in maximum_likelihood([[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1])]
    [-1.0986, 2.1972]
    """
    frame = find_frame(X, intercept=True)
    fit = unpenalised_fit(Problem(X, y, [1.0] * len(y)), frame)
    if fit is None:
        raise no_maximum()
    level, *w = fit.W[0]
    return [level - dot(w, frame.centre), *w]


def unpenalised_fit(
    problem: Problem, frame: Frame, tol: float = 1e-8, max_iter: int = 1000
) -> Fit | None:
    """Eq. 2.11 by Newton's method, or None if the classes separate. Dependent columns get 0."""
    X = to_frame(problem.X, frame)
    dropped = dependent_columns(X, problem.intercept)
    if is_separated(X, problem.y, problem.K, problem.intercept, dropped):
        return None
    return newton_fit(problem, frame, [0.0] * len(X[0]), tol, max_iter, tuple(dropped))


def newton_fit(
    problem: Problem,
    frame: Frame,
    root: Vector,
    tol: float,
    max_iter: int,
    dropped: tuple[int, ...] = (),
) -> Fit:
    """Alg. 2.3 in the coordinates of Eq. 2.15. The weights that it gives apply to x − centre.

    `root` has √λ for each column, because λ itself can overflow where its root does not.
    """
    scale = [max(s, r) for s, r in zip(frame.scale, root)]  # Then no λ in the frame is above 1.
    still = dropped + problem.idle_columns()
    problem = problem._replace(X=to_frame(problem.X, Frame(frame.centre, scale)))
    lam = problem.per_weight([(r / s) ** 2 for r, s in zip(root, scale)])
    J, w = penalised(objective(problem), lam), problem.zeros()
    free = [a for a in range(len(w)) if problem.moves(a, still)]
    if problem.pivot is None and problem.intercept:
        free.remove(0)  # Adding one number to every intercept changes nothing, so hold one still.
    steps = list(islice(newton(J, w, free, tol), max_iter))
    w, converged = steps[-1]
    W = [[w_j / s for w_j, s in zip(row, [1.0, *scale])] for row in problem.rows(w)]
    history = [J.cost(w) for w, _ in steps]
    # Softmax's weights may all shift together without harm, so its first class is left out.
    contrasts = [a for a in free if problem.pivot is not None or a >= problem.width]
    least = least_curvature(tol) * history[-1]
    flat = min(lam[1 : problem.width]) <= least and is_flat(J.hessian(w), contrasts, least)
    return Fit(W, history, converged, dropped, flat)


def is_flat(H: Matrix, free: list[int], least: float) -> bool:
    """Alg. 2.6, whether the curvature along some weight is under `least`, if the others adjust.

    >>> is_flat([[1, 1], [1, 2]], [0, 1], 1e-7), is_flat([[1, 1], [1, 1 + 1e-9]], [0, 1], 1e-7)
    (False, True)
    """
    damping = least / 100  # Too little to change the answer, and enough for H to have an inverse.
    A = inverse([[H[a][b] + (a == b) * damping for b in free] for a in free])
    return not all(row[a] * least < 1 for a, row in enumerate(A))
