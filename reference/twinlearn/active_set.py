"""Finishing an SVM in long decimals, when rounding has swamped its residuals (chapter 6).

On unscaled features, the terms of f(x) = Σᵢ βᵢk(xᵢ, x) + b can be 10²⁰ times their sum. This
safeguard takes up the search where SMO had to stop, with as many digits as that needs.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from twinlearn.core.digits import LongVector, digits
from twinlearn.core.specs.svm import (
    LONG_TOL,
    LONGEST_C,
    LongFit,
    LongKernel,
    kernel_value,
    long_box,
    long_settings,
)
from twinlearn.core.types import Matrix, Vector
from twinlearn.long_linalg import lengthen, long_difference, long_dot, long_solve
from twinlearn.smo import Dual
from twinlearn.svm import box


class LongDual(NamedTuple):
    """The dual with its lift and ridge, so that only the boxes constrain it. β and r change."""

    K: Callable[[int], LongVector]
    low: LongVector
    high: LongVector
    beta: LongVector
    r: LongVector


def finish(dual: Dual, X: Matrix, kernel: LongKernel, cap: int) -> bool:
    """Alg. 6.4, move the dual to its optimum, or return False if `cap` rounds do not get there."""
    C = [long_box(high - low, dual.reach) for low, high in zip(dual.low, dual.high)]
    if max(C) > LONGEST_C:
        return False
    length, lift, ridge = long_settings(dual.reach, max(C), len(C))

    @cache
    def K(i: int) -> LongVector:
        return [long_kernel(X[i], x, kernel) + lift + ridge * (i == j) for j, x in enumerate(X)]

    with digits(length):
        low, high = map(lengthen, box(dual.y, C))
        long = LongDual(K, low, high, lengthen([0] * len(X)), lengthen(dual.y))
        for i, beta_i in enumerate(lengthen(dual.beta)):
            move(long, i, beta_i)
        if not active_set(long, cap):
            return False
        beta, b = long.beta, lift * sum(long.beta)
        K_beta = [
            y - r - b - ridge * beta_i for y, r, beta_i in zip(lengthen(dual.y), long.r, beta)
        ]
        w = long_weights(beta, X, kernel.origin) if kernel.name == "linear" else []
        fit = LongFit(beta, b, w, float(long_dot(beta, K_beta)), length)
    dual.finish_at(fit, list(map(float, long.r)))
    return True


def active_set(dual: LongDual, cap: int) -> bool:
    """Alg. 6.4, free the worst row and bring the free rows' residuals to 0, until none is left."""
    K, low, high, beta, r = dual

    def violation(i: int) -> Decimal:
        can_move = beta[i] < high[i] if r[i] > 0 else beta[i] > low[i]
        return abs(r[i]) * can_move

    free: list[int] = []
    for _ in range(cap):
        worst = max(range(len(r)), key=violation)
        if violation(worst) <= LONG_TOL:
            return True
        free.append(worst)
        cut_short = True
        while free and cut_short:
            residuals = [r[i] for i in free]
            step = long_solve([[K(i)[j] for j in free] for i in free], residuals)
            if long_dot(step, residuals) < 0:  # Only a function that is no kernel does this.
                return False
            cut_short = advance(dual, {i: u for i, u in zip(free, step) if u})
            free = [i for i in free if low[i] < beta[i] < high[i]]
    return False


def advance(dual: LongDual, step: dict[int, Decimal]) -> bool:
    """Alg. 6.4, take a step, or as much of it as the boxes allow. Says if they cut it short."""
    bound = {i: dual.high[i] if u > 0 else dual.low[i] for i, u in step.items()}
    room = {i: (bound[i] - dual.beta[i]) / u for i, u in step.items()}
    t = min([Decimal(1), *room.values()])
    for i, u in step.items():
        move(dual, i, bound[i] if room[i] == t else dual.beta[i] + t * u)
    return t < 1


def move(dual: LongDual, i: int, new: Decimal) -> None:
    """Eq. 6.9, give βᵢ a new value, and keep the residuals up to date."""
    change, dual.beta[i] = new - dual.beta[i], new
    if change:
        dual.r[:] = [r_j - change * k for r_j, k in zip(dual.r, dual.K(i))]


def long_kernel(x: Vector, z: Vector, kernel: LongKernel) -> Decimal:
    """Eq. 7.2, Eq. 7.3 or Eq. 7.4 in decimals. A user's function is taken at its word."""
    if kernel.function:
        return Decimal(kernel_value(kernel.function(list(x), list(z))))
    if kernel.name == "rbf":
        difference = long_difference(x, z)
        return (-kernel.gamma * long_dot(difference, difference)).exp()
    if kernel.name == "poly":
        return (kernel.gamma * long_dot(lengthen(x), lengthen(z)) + kernel.coef0) ** kernel.degree
    return long_dot(long_difference(x, kernel.origin), long_difference(z, kernel.origin))


def long_weights(beta: LongVector, X: Matrix, origin: Vector) -> Vector:
    """Eq. 6.7 in decimals, for rows measured from the origin."""
    Z = [long_difference(x, origin) for x in X]
    return [float(long_dot(beta, column)) for column in zip(*Z)]
