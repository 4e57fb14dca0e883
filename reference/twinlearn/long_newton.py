"""Newton's method in long decimals, for a cost too flat to descend in floats (chapter 2).

Along some direction the cost may change only in its twentieth digit: when a weak penalty is all
that holds back a separated class, or when columns are almost dependent. Rounding would choose the
weights there, so this safeguard fits again with more digits.
"""

from decimal import Decimal
from math import ceil, inf, log10
from typing import NamedTuple

from twinlearn.core.digits import LongMatrix, LongVector, digits
from twinlearn.core.types import Matrix, Vector
from twinlearn.estimation import Fit, Problem
from twinlearn.long_linalg import (
    lengthen,
    long_difference,
    long_dot,
    long_inverse,
    long_softmax,
    long_solve,
)

DIGITS = 110
SETTLED = Decimal("1e-50")  # The last decrement, as a share of the cost.


class LongProblem(NamedTuple):
    """Eq. 4.6 with a penalty. Only the weights in `free` move, and each is a class and a column."""

    X: LongMatrix  # With x₀ = 1.
    y: list[int]
    s: LongVector
    K: int
    lam: LongVector
    free: list[tuple[int, int]]

    def rows(self, w: LongVector) -> LongMatrix:
        """The free weights in their places, a row for each class."""
        W = [lengthen([0] * len(self.lam)) for _ in range(self.K)]
        for (k, j), value in zip(self.free, w):
            W[k][j] = value
        return W

    def probabilities(self, w: LongVector) -> LongMatrix:
        """Eq. 4.5, for each row."""
        W = self.rows(w)
        return [long_softmax([long_dot(w_k, x) for w_k in W]) for x in self.X]

    def cost(self, w: LongVector, P: LongMatrix) -> Decimal:
        """Eq. 4.6 and Eq. 3.2."""
        penalty = sum(self.lam[j] * w_a**2 / 2 for (_, j), w_a in zip(self.free, w))
        return penalty - long_dot(self.s, (p[y_i].ln() for p, y_i in zip(P, self.y)))

    def gradient(self, w: LongVector, P: LongMatrix) -> LongVector:
        """Eq. 4.7."""
        errors = [
            [s_i * (p[k] - (y_i == k)) for p, y_i, s_i in zip(P, self.y, self.s)]
            for k in range(self.K)
        ]
        return [
            long_dot(errors[k], (x[j] for x in self.X)) + self.lam[j] * w_a
            for (k, j), w_a in zip(self.free, w)
        ]

    def hessian(self, P: LongMatrix) -> LongMatrix:
        """Eq. 4.8."""
        H = []
        for k, a in self.free:
            left = [
                [s_i * p[k] * ((k == m) - p[m]) * x[a] for p, s_i, x in zip(P, self.s, self.X)]
                for m in range(self.K)
            ]
            H.append([long_dot(left[m], (x[b] for x in self.X)) for m, b in self.free])
            H[-1][len(H) - 1] += self.lam[a]
        return H


def length(problem: Problem) -> int:
    """Alg. 2.6, how many digits to keep. A light row must still count beside the heaviest."""
    weights = [1.0, *filter(None, problem.s)]
    return DIGITS + 2 * ceil(log10(max(weights)) - log10(min(weights)))


def long_problem(
    problem: Problem, centre: Vector, root: Vector, dropped: tuple[int, ...]
) -> LongProblem:
    """Alg. 2.6, a problem in x − centre, with λⱼ = rootⱼ². Of two classes, one is the pivot."""
    still = dropped + problem.idle_columns()
    positions = [a for a in range(len(problem.zeros())) if problem.moves(a, still)]
    free = [(problem.classes[a // problem.width], a % problem.width) for a in positions]
    if problem.pivot is None and problem.intercept:
        free.remove((0, 0))  # Adding one number to every intercept changes nothing.
    X = [[Decimal(1), *long_difference(x, centre)] for x in problem.X]
    lam = [r * r for r in lengthen([0, *root])]
    return LongProblem(X, problem.y, lengthen(problem.s), problem.K, lam, free)


def flat_newton(
    problem: Problem, root: Vector, dropped: tuple[int, ...], origin: Vector, max_iter: int
) -> Fit:
    """Alg. 2.6, Alg. 2.3 in decimals. The weights that it gives apply to x − origin."""
    centre = origin if problem.intercept else [0.0] * len(origin)
    with digits(length(problem)):
        J = long_problem(problem, centre, root, dropped)
        w, decrement = lengthen([0] * len(J.free)), Decimal(inf)
        P = J.probabilities(w)
        costs = [J.cost(w, P)]
        while len(costs) <= max_iter and decrement > SETTLED * costs[-1]:
            g = J.gradient(w, P)
            step = long_solve(J.hessian(P), g)
            decrement = long_dot(g, step)
            for t in lengthen(0.5**halvings for halvings in range(1000)):
                trial = [w_a - t * s_a for w_a, s_a in zip(w, step)]
                P = J.probabilities(trial)
                cost = J.cost(trial, P)
                if cost <= costs[-1] * (1 + SETTLED) - t * decrement / 10_000:  # As in Alg. 2.3.
                    break
            w = trial
            costs.append(cost)
        x = [Decimal(1), *long_difference(origin, centre)]
        W = [[float(long_dot(w_k, x)), *map(float, w_k[1:])] for w_k in J.rows(w)]
        converged = decrement <= SETTLED * costs[-1]
    return Fit([W[k] for k in problem.classes], list(map(float, costs[1:])), converged, dropped)


def long_errors(problem: Problem, root: Vector, origin: Vector, fit: Fit) -> Matrix:
    """Eq. 5.1 in decimals, for a pivot fit whose weights apply to x − origin."""
    with digits(length(problem)):
        J = long_problem(problem, [0.0] * len(origin), root, ())
        W = [lengthen(w) for w in problem.every_class(fit.W)]
        rows = [[Decimal(1), *long_difference(x, origin)] for x in problem.X]
        inverse = long_inverse(J.hessian([long_softmax([long_dot(w, x) for w in W]) for x in rows]))
        errors = [float(row[a].sqrt()) for a, row in enumerate(inverse)]
    size = len(errors) // (problem.K - 1)
    return [errors[start : start + size] for start in range(0, len(errors), size)]
