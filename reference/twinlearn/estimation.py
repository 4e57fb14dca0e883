"""Finding the weights of a logistic model (chapters 2 and 4).

The solvers see one flat vector w. For two classes that is the weights themselves, and for more it
is the rows of W, end to end.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import sqrt
from typing import NamedTuple

from twinlearn import logistic, multinomial
from twinlearn.conditioning import Frame, dependent_columns, find_frame, to_frame
from twinlearn.core.specs.inference import no_maximum
from twinlearn.core.specs.linear import RUNAWAY, check_descent
from twinlearn.core.specs.logistic import LEAST_STRENGTH
from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import Objective, newton, slope, stochastic_descent
from twinlearn.linalg import dot
from twinlearn.preprocessing import moments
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

    def zeros(self) -> Vector:
        return [0.0] * self.width * (1 if self.K == 2 else self.K)

    def rows(self, w: Vector) -> Matrix:
        """The flat weights, cut into rows."""
        return [w[start : start + self.width] for start in range(0, len(w), self.width)]

    def per_weight(self, per_column: Vector) -> Vector:
        """A value for each flat weight: its column's, or 0 for an intercept."""
        return [0.0, *per_column] * (1 if self.K == 2 else self.K)

    def moves(self, position: int, dropped: tuple[int, ...] = ()) -> bool:
        """Whether a flat weight is fitted, or stays at 0."""
        k, j = divmod(position, self.width)
        if self.K > 2 and k == self.pivot:
            return False
        return self.intercept if j == 0 else j - 1 not in dropped


class Fit(NamedTuple):
    W: Matrix
    history: Vector  # The cost after each step.
    converged: bool
    dropped: tuple[int, ...] = ()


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
    kept = [[x_j for j, x_j in enumerate(x) if j not in dropped] for x in X]
    if is_separated(kept, problem.y, problem.K, problem.intercept):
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
    problem = problem._replace(X=to_frame(problem.X, Frame(frame.centre, scale)))
    lam = problem.per_weight([framed_strength(r, s) for r, s in zip(root, scale)])
    J, w = penalised(objective(problem), lam), problem.zeros()
    free = [a for a in range(len(w)) if problem.moves(a, dropped)]
    if problem.pivot is None and problem.intercept:
        free.remove(0)  # Adding one number to every intercept changes nothing, so hold one still.
    steps = list(islice(newton(J, w, free, tol), max_iter))
    w, converged = steps[-1]
    W = [[w_j / s for w_j, s in zip(row, [1.0, *scale])] for row in problem.rows(w)]
    return Fit(W, [J.cost(w) for w, _ in steps], converged, dropped)


def framed_strength(root: float, scale: float) -> float:
    """Eq. 2.15, a column's λ in the frame: its weight is `scale` times larger, so λ / scale².

    >>> framed_strength(root=1, scale=2), framed_strength(root=0, scale=2)
    (0.25, 0.0)
    """
    return max((root / scale) ** 2, LEAST_STRENGTH) if root else 0.0


def safe_eta(problem: Problem, lam: float, n: int | None = None) -> float:
    """Eq. 2.14, a step size for batch descent, or, given n rows in all, for stochastic descent."""
    most = 1 / 4 if problem.K == 2 else 1 / 2  # The greatest curvature of one row's cost.
    curvatures = [most * s_i * (1 + dot(x, x)) for x, s_i in zip(problem.X, problem.s)]
    return 1 / (lam + (sum(curvatures) if n is None else sqrt(n) * max(curvatures)))


def gradient(problem: Problem, lam: float, w: Vector) -> Vector:
    """Alg. 2.1, the gradient of the penalised cost, with 0 for each weight that stays at 0."""
    J = penalised(objective(problem), problem.per_weight([lam] * (problem.width - 1)))
    return [g if problem.moves(a) else 0.0 for a, g in enumerate(J.gradient(w))]


def row_by_row(
    problem: Problem, lam: float, w: Vector, eta: float, orders: Iterable[list[int]]
) -> Iterator[Vector]:
    """Alg. 2.2, stochastic descent on the logistic cost. λ is one row's share of the penalty."""
    X, y, s = problem.X, problem.y, problem.s

    def row_gradient(i: int, w: Vector) -> Vector:
        return gradient(problem._replace(X=[X[i]], y=[y[i]], s=[s[i]]), lam, w)

    return stochastic_descent(row_gradient, w, eta, orders)


def follow(problem: Problem, lam: float, steps: Iterable[Vector], tol: float) -> Fit:
    """Alg. 2.1, follow a descent until the slope (Eq. 1.9) is within tol, or the steps run out."""
    J = penalised(objective(problem), problem.per_weight([lam] * (problem.width - 1)))
    start, columns, n = J.cost(problem.zeros()), moments(problem.X), sum(problem.s)
    history = []
    for w in steps:
        history.append(J.cost(w))
        check_descent(history[-1], RUNAWAY * start)
        G = problem.rows(gradient(problem, lam, w))
        if all(slope(g, columns, n, problem.intercept) <= tol for g in G):
            return Fit(problem.rows(w), history, converged=True)
    return Fit(problem.rows(w), history, converged=False)
