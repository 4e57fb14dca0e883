"""Gradient descent on the logistic cost: the reference's steps, for all classes at once."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from twinlearn.core.specs.linear import RUNAWAY, Steps, check_descent
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.conditioning import (
    Frame,
    make_design,
)
from twinlearn_fast.descent import batch_descent, first_gradient, slope, stochastic_descent
from twinlearn_fast.estimation import Fit, Problem, objective
from twinlearn_fast.long_descent import retraced
from twinlearn_fast.multinomial import excess_shares
from twinlearn_fast.objective import Loss
from twinlearn_fast.preprocessing import moments
from twinlearn_fast.quasi_newton import Objective


def as_given(problem: Problem, lam: float) -> Objective:
    """The cost in the features' own coordinates, which gradient descent uses."""
    d = problem.X.shape[1]
    return objective(problem, make_design(problem.X, Frame(np.zeros(d), np.ones(d))), lam)


def safe_eta(problem: Problem, lam: float, n: int | None = None) -> float:
    """Eq. 2.14, a step size for batch descent, or, given n rows in all, for stochastic descent."""
    most = 1 / 4 if problem.K == 2 else 1 / 2
    s = 1.0 if problem.s is None else problem.s
    curvatures = most * s * (1 + np.einsum("ij,ij->i", problem.X, problem.X))
    return 1 / (lam + float(curvatures.sum() if n is None else math.sqrt(n) * curvatures.max()))


def all_at_once(problem: Problem, J: Objective, eta: float) -> Iterator[Floats]:
    """Alg. 2.1, batch descent on the logistic cost, with its gradient in the parts of Eq. 1.10."""
    own = np.equal.outer(np.arange(problem.K)[-J.loss.m :], problem.y)
    first = first_gradient(J.loss.weighted(1 / problem.K - own), problem.X)

    def gradient(W: Floats) -> Floats:
        rest = J.design.sums(J.loss.weighted(excess_shares(J.design.scores(W))))
        return floats((first + rest + J.lam * W) * J.free)

    return batch_descent(gradient, problem.zeros(), eta)


def row_by_row(
    problem: Problem, lam: float, W: Floats, eta: float, orders: Iterable[Ints | slice]
) -> Iterator[Floats]:
    """Alg. 2.2, stochastic descent on the logistic cost. λ is one row's share of the penalty."""
    whole, moving = Loss(problem.y, problem.K, problem.s), problem.free()[:, -1:]

    def errors_of(rows: Ints) -> Callable[[Floats], Floats]:
        loss = whole.sample(rows)
        return lambda Z: loss.weighted(loss(Z)[1]) * moving

    return stochastic_descent(problem.X, errors_of, W, eta, orders, lam, problem.intercept)


def final_weights(
    problem: Problem, W: Floats, start: Floats, steps: Steps, orders: Iterable[Ints | slice]
) -> Floats:
    """Alg. 1.5 for the weights W that a descent on the logistic cost has reached."""
    by_class = np.ones(problem.K)
    if problem.s is not None:
        by_class[problem.y] = problem.s
    steps = steps._replace(
        logistic=True,
        class_weights=by_class.tolist(),
        pivot=problem.pivot if problem.K > 2 else None,
        intercept=problem.intercept,
    )
    return retraced(W, start, problem.X, problem.y, steps, orders)


def follow(problem: Problem, J: Objective, steps: Iterable[Floats], tol: float) -> Fit:
    """Alg. 2.1, follow a descent until the slope (Eq. 1.9) is within tol, or the steps run out."""
    start, columns = J.at(problem.zeros()).cost, moments(problem.X)
    history = []
    with np.errstate(over="ignore", invalid="ignore"):
        for W in steps:
            point = J.at(W)
            history.append(point.cost)
            check_descent(point.cost, RUNAWAY * start)
            if slope(J.gradient(point), columns, J.loss.total, problem.intercept) <= tol:
                return Fit(W, history, converged=True)
    return Fit(W, history, converged=False)
