"""Gradient descent on the logistic cost (chapters 2 and 4), with the features as given."""

from collections.abc import Iterable, Iterator
from math import sqrt

from twinlearn import multinomial
from twinlearn.core.specs.linear import RUNAWAY, Steps, check_descent
from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import (
    batch_descent,
    first_gradient,
    slope,
    stochastic_descent,
)
from twinlearn.estimation import Fit, Problem, objective
from twinlearn.linalg import dot, weighted_sum
from twinlearn.linear import net_input
from twinlearn.long_descent import retraced
from twinlearn.preprocessing import moments
from twinlearn.regularization import penalised


def safe_eta(problem: Problem, lam: float, n: int | None = None) -> float:
    """Eq. 2.14, a step size for batch descent, or, given n rows in all, for stochastic descent."""
    most = 1 / 4 if problem.K == 2 else 1 / 2  # The greatest curvature of one row's cost.
    curvatures = [most * s_i * (1 + dot(x, x)) for x, s_i in zip(problem.X, problem.s)]
    return 1 / (lam + (sum(curvatures) if n is None else sqrt(n) * max(curvatures)))


def gradient(problem: Problem, lam: float, w: Vector) -> Vector:
    """Alg. 2.1, the gradient of the penalised cost, with 0 for each weight that stays at 0."""
    J = penalised(objective(problem), problem.per_weight([lam] * (problem.width - 1)))
    return [g if problem.moves(a) else 0.0 for a, g in enumerate(J.gradient(w))]


def all_at_once(problem: Problem, lam: float, eta: float) -> Iterator[Vector]:
    """Alg. 2.1, batch descent on the logistic cost, with its gradient in the parts of Eq. 1.10."""
    X, y, s, K = problem.X, problem.y, problem.s, problem.K
    classes, rows = problem.classes, [[1, *x] for x in X]
    errors = [[s_i * (1 / K - (y_i == k)) for y_i, s_i in zip(y, s)] for k in classes]
    first = [g for e in errors for g in first_gradient(e, X)]
    strengths = problem.per_weight([lam] * len(X[0]))

    def whole_gradient(w: Vector) -> Vector:
        W = problem.every_class(problem.rows(w))
        Z = [[net_input(x, w_k) for w_k in W] for x in X]
        changes = [[s_i * e for e in multinomial.excess_shares(z)] for z, s_i in zip(Z, s)]
        rest = [g for k in classes for g in weighted_sum([c[k] for c in changes], rows)]
        return [
            first[a] + rest[a] + strengths[a] * w[a] if problem.moves(a) else 0.0
            for a in range(len(w))
        ]

    return batch_descent(whole_gradient, problem.zeros(), eta)


def row_by_row(
    problem: Problem, lam: float, w: Vector, eta: float, orders: Iterable[list[int]]
) -> Iterator[Vector]:
    """Alg. 2.2, stochastic descent on the logistic cost. λ is one row's share of the penalty."""
    X, y, s = problem.X, problem.y, problem.s

    def row_gradient(i: int, w: Vector) -> Vector:
        return gradient(problem._replace(X=[X[i]], y=[y[i]], s=[s[i]]), lam, w)

    return stochastic_descent(row_gradient, w, eta, orders)


def final_weights(
    problem: Problem, W: Matrix, start: Vector, steps: Steps, orders: Iterable[list[int]]
) -> Matrix:
    """Alg. 1.5 for the weights W that a descent on the logistic cost has reached."""
    by_class = dict(zip(problem.y, problem.s))
    steps = steps._replace(
        logistic=True,
        class_weights=[by_class.get(k, 1.0) for k in range(problem.K)],
        pivot=problem.pivot if problem.K > 2 else None,
        intercept=problem.intercept,
    )
    return retraced(W, problem.rows(start), problem.X, problem.y, steps, orders)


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
