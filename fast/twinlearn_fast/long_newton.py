"""Newton's method for a cost too flat to descend in plain floats.

The reference turns to long decimals, which large data cannot afford. Floats do as well with three
cautions. The gradient's sums are exact, and so are the net inputs. The Hessian is never formed:
its triangular root comes from QR, which loses half as many digits. And the line search reads
slopes, since the cost itself no longer shows a gain.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twinlearn_fast.arrays import Floats, floats
from twinlearn_fast.covariance import invert_lower
from twinlearn_fast.estimation import Fit, Problem
from twinlearn_fast.exact import (
    exact_product,
    power_of_two,
    slice_bits,
    sliced_product,
    slices,
    two_sum,
)
from twinlearn_fast.linear import with_ones
from twinlearn_fast.multinomial import log_softmax, softmax
from twinlearn_fast.whitening import whitened_twice

ROOT_VALUES = 2**18  # The block size for the Hessian's root.
DAMPING = 1e-17  # On that root's diagonal for an intercept, which has no penalty.
SAFE_MOVE = 0.5  # A step that moves no net input by more than this is sure to gain.
ASTRAY = 0.1  # If a step is cut to this share, the way from 0 is shorter than from the rough fit.
REFINEMENTS = 2  # Of each step, against the error in solving for it.
SETTLED = 1e-7  # The last step's share of a weight, or of a net input.


class Point(NamedTuple):
    W: Floats  # (K, d + 1)
    rest: Floats  # What rounding took from W.
    Z: Floats  # (K, n)
    P: Floats  # (K, n)


class Careful:
    """A problem in a frame that changes no digit of X, with one class's weights held at 0."""

    def __init__(self, problem: Problem, root: Floats, dropped: tuple[int, ...]) -> None:
        X, K = problem.X, problem.K
        low, high = X.min(axis=0), X.max(axis=0)
        # Subtraction is exact between values within a factor of 2, and no others need a shift.
        narrow = (low >= high / 2) | (high <= low / 2)
        self.centre = X[0] * narrow * problem.intercept
        widest = np.maximum(high - self.centre, self.centre - low)
        self.units = np.append(1.0, power_of_two(np.maximum(widest, root)))
        self.D, self.root = self.framed(X), np.append(0.0, root) / self.units
        self.pivot = problem.pivot or 0
        self.free = np.tile(problem.free(dropped + problem.idle_columns()).any(axis=0), (K, 1))
        self.free[self.pivot] = False
        # Softmax's penalty is on each class's distance from their mean.
        self.charged = np.eye(K) - (problem.pivot is None) / K
        self.own = np.equal.outer(np.arange(K), problem.y)  # (K, n)
        self.s = np.ones(len(X)) if problem.s is None else problem.s

    def framed(self, X: Floats) -> Floats:
        return floats(with_ones(X - self.centre) / self.units)

    def at(self, W: Floats, rest: Floats) -> Point:
        Z = exact_product(W, self.D.T) + rest @ self.D.T
        return Point(W, rest, Z, softmax(Z))

    def cost(self, point: Point) -> float:
        penalty = ((self.charged @ point.W * self.root) ** 2).sum() / 2
        return float(penalty - log_softmax(point.Z).T[self.own.T] @ self.s)

    def gradient(self, W: Floats, P: Floats, change: Floats) -> Floats:
        """Eq. 4.7 where the probabilities are P + change."""
        bits, weights = slice_bits(2 * P.size), self.s * ~self.own
        rivals = (part.sum(axis=0) for part in slices(floats([P, change]) * weights, bits, None))
        # Each slice's errors add up to exactly 0 over the classes, as they do on paper.
        errors = (part - self.own * part.sum(axis=0) for part in rivals)
        pull = self.charged @ W * self.root**2
        return floats((sliced_product(errors, slices(self.D, bits, axis=0)) + pull) * self.free)

    def hessian_root(self, P: Floats) -> Iterator[Floats]:
        """Blocks of rows M such that H = Σ MᵀM, over the free weights. The penalty's is first."""
        (K, q), free = self.free.shape, self.free.ravel()
        # Row i's K × K block of Eq. 4.8 is BᵀB, where Bₖₘ = √pₖ·([k = m] − pₘ).
        B = np.where(np.eye(K), (P.T @ (1 - np.eye(K)))[:, None], -P.T[:, None])
        B *= np.sqrt(P * self.s).T[:, :, None]
        root = np.append(max(DAMPING * float(abs(B).max()), 1e-150), self.root[1:])
        yield floats(np.kron(self.charged, np.diag(root))[:, free])
        size = max(ROOT_VALUES // (K * K * q), 2 * q)
        for start in range(0, len(B), size):
            rows = B[start : start + size, :, :, None] * self.D[start : start + size, None, None]
            yield rows.reshape(-1, K * q)[:, free]

    def whitener(self, P: Floats) -> Floats:
        """The lower triangular A with AᵀA = H⁻¹."""
        R = np.empty((0, np.count_nonzero(self.free)))
        for block in self.hessian_root(P):
            R = floats(np.linalg.qr(np.vstack([R, block]), mode="r"))
        return invert_lower(R.T)

    def newton_step(self, point: Point) -> tuple[Floats, Floats]:
        """−H⁻¹∇J, and how it moves the net inputs."""
        A, P = self.whitener(point.P), point.P
        step, moves = np.zeros(point.W.shape), np.zeros(P.shape)
        for _ in range(1 + REFINEMENTS):
            change = P * np.einsum("mi,kmi->ki", P, moves[:, None] - moves)
            step[self.free] -= (A @ self.gradient(point.W + step, P, change)[self.free]) @ A
            moves = exact_product(step, self.D.T)
        return step, moves

    def line_search(self, point: Point, step: Floats, move: float) -> tuple[Point, float]:
        """Halve the step until the cost is still falling at its end."""
        t = min(1.0, 10 * (1 + float(abs(point.Z).max())) / (move or 1.0))
        while True:
            W, rest = two_sum(point.W, t * step)
            new = self.at(*two_sum(W, rest + point.rest))
            if not (t * move > SAFE_MOVE and np.vdot(self.gradient(W, new.P, 0 * new.P), step) > 0):
                return new, t
            t /= 2


def _every_class(W: Floats, K: int) -> Floats:
    """Of two classes, the first has no row of its own."""
    return np.pad(W, ((K - len(W), 0), (0, 0)))


def flat_newton(
    problem: Problem, root: Floats, rough: Fit, centre: Floats, origin: Floats, max_iter: int
) -> Fit:
    """Alg. 2.6, from a rough fit to x − centre. The weights that it gives apply to x − origin."""
    J, W = Careful(problem, root, rough.dropped), _every_class(rough.W, problem.K)
    W[:, 0] += W[:, 1:] @ (J.centre - centre)
    zeros = np.zeros(W.shape)
    point, warm = J.at((W - W[J.pivot]) * J.units * J.free, zeros), True
    for _ in range(max_iter):
        step, moves = J.newton_step(point)
        converged = bool(
            abs(step).max() <= SETTLED * max(abs(point.W).max(), 1)
            and (abs(moves) <= SETTLED * (1 + abs(point.Z).max(axis=0))).all()
        )
        point, t = J.line_search(point, step, float(abs(moves).max()))
        if converged:
            break
        if warm and t < ASTRAY:
            point, warm = J.at(zeros, zeros), False
    W, x = point.W / J.units, J.framed(origin[None]).T
    W[:, :1] = exact_product(point.W, x) + point.rest @ x
    history = [*rough.history[:-1], J.cost(point)]
    return Fit(W[-len(rough.W) :], history, converged, rough.dropped)


def long_errors(problem: Problem, root: Floats, origin: Floats, fit: Fit) -> Floats:
    """Eq. 5.1 from the Hessian's root, for a pivot fit whose weights apply to x − origin."""
    J = Careful(problem, root, ())
    P = softmax(_every_class(fit.W, problem.K) @ with_ones(problem.X - origin).T)
    A = whitened_twice(J.whitener(P), J.hessian_root(P))
    picks = np.eye(len(J.units))  # The intercept is the net input at x = 0.
    picks[0] = J.framed(np.zeros((1, len(origin))))
    free = np.ix_(J.free.ravel(), J.free.ravel())
    errors = np.linalg.norm(np.kron(np.eye(problem.K), picks)[free] @ A.T, axis=1)
    return floats(errors.reshape(problem.K - 1, -1) / J.units[1 - problem.intercept :])
