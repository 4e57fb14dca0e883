"""Newton's optimum, without paying for a whole Hessian at every step.

A small problem gets plain Newton steps. A large one starts from a fit to a sample of its rows,
and uses a rough Hessian: of a sample, or only its blocks or its diagonal when the weights are
many. L-BFGS corrects that from the gradients that it sees. The gradient is always exact, so the
optimum is the reference's.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from twinlearn_fast.arrays import Bools, Floats, floats
from twinlearn_fast.conditioning import Design, spread_rows
from twinlearn_fast.objective import Loss

MOST_WHOLE = 500  # The most weights for which the rough Hessian has the blocks between classes.
MOST_BLOCK = 600  # The most columns for which it has more than its diagonal.
HESSIAN_ROWS = 40  # Rows a column in the rough Hessian's sample.
HESSIAN_STEPS = 0.5  # The sample is larger if that costs no more than this many steps.
PATIENCE = 2.5  # A Hessian is kept until the steps have cost this many times what it did.
SLOW = 0.03  # A step that cuts the decrement by less than this asks for a fresh Hessian.
START_ROWS = 200  # Rows a weight in the sample that gives the starting point.
CHEAP = 3e6  # A Hessian that takes fewer multiplications than this is formed at every step.
FADED = 1e-4  # Curvature falls with the cost, so at this share of its cost a Hessian is stale.
MOST_GROWTH = 10.0  # No first trial moves a weight by more than this times (1 + the largest).
MEMORY = 12
DAMPING = 1e-15
NEARLY_SINGULAR = 1e8  # An inverse this large, found by elimination, may point uphill.

State: TypeAlias = Literal["going", "converged", "stalled"]  # Rounding may stall it short of tol.


class Point(NamedTuple):
    W: Floats  # (m, d + 1)
    Z: Floats  # (m, n), the net inputs
    E: Floats  # (m, n), the errors
    cost: float


@dataclass(frozen=True)
class Objective:
    """A penalised logistic cost, over the weights that `free` marks."""

    design: Design
    loss: Loss
    lam: Floats  # (d + 1,)
    free: Bools  # (m, d + 1)

    @property
    def is_softmax(self) -> bool:
        """No class is held at 0, so the steps must keep the weights summing to 0 themselves."""
        return self.loss.m > 1 and bool(self.free.any(axis=1).all())

    def at(self, W: Floats, Z: Floats | None = None) -> Point:
        Z = self.design.scores(W) if Z is None else Z
        cost, E = self.loss(Z)
        return Point(W, Z, E, cost + float(np.vdot(self.lam * W, W)) / 2)

    def gradient(self, point: Point) -> Floats:
        return (self.design.sums(self.loss.weighted(point.E)) + self.lam * point.W) * self.free


def start(J: Objective) -> Floats:
    """Zeros, or for many rows a loose fit to a sample of them."""
    size = START_ROWS * J.free.size
    if J.design.n < 4 * size:
        return np.zeros(J.free.shape)
    rows = spread_rows(J.design.n, size)
    # The small extra penalty keeps the fit finite if the sample separates or lacks a class.
    lam = J.lam * size / J.design.n + 0.1 * J.loss.total / J.design.n
    small = replace(J, design=J.design.sample(rows), loss=J.loss.sample(rows), lam=lam)
    *_, (point, _) = newton(small, np.zeros(J.free.shape), tol=3e-2, max_iter=30)
    return point.W


def newton(J: Objective, W: Floats, tol: float, max_iter: int) -> Iterator[tuple[Point, State]]:
    """Alg. 2.3, by a rough Hessian where the true one is dear."""
    point = J.at(W)
    g = J.gradient(point)
    memory: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    rows, age, lowest, stalled = HESSIAN_ROWS * J.design.width, 0, math.inf, 0
    solve, lifetime = _rough_inverse(J, point, rows)
    formed_at = point.cost
    for _ in range(max_iter):
        step = -_corrected(solve, memory, g)
        decrement = -float(np.vdot(g, step))  # Twice the gain that the step promises.
        slow = decrement > SLOW * lowest
        lowest, stalled = (decrement, 0) if decrement < lowest else (lowest, stalled + 1)
        in_the_noise = stalled > 10 and lowest < 1e-14 * point.cost
        converged = decrement <= max(tol * tol, 1e-28) * point.cost
        if converged or in_the_noise:
            if np.vdot(step, step) > 1:  # No line search checks this step, so it must be short.
                step[:] = 0
            last = point._replace(W=point.W + step, cost=point.cost - decrement / 2)
            yield last, "converged" if converged else "stalled"
            return
        previous, point = point, _line_search(J, point, step, decrement)
        yield point, "stalled" if point is previous else "going"
        if point is previous:
            return
        previous_g, g = g, J.gradient(point)
        age += 1
        if lifetime == 0 or (age >= lifetime and slow) or point.cost < FADED * formed_at:
            solve, lifetime = _rough_inverse(J, point, rows)
            rows, age, formed_at = min(2 * rows, J.design.n), 0, point.cost
            memory.clear()
        else:
            moved, turned = point.W - previous.W, g - previous_g
            curvature = float(np.vdot(moved, turned))
            if curvature > 0:
                memory.append((moved, turned, curvature))


def _corrected(
    solve: Callable[[Floats], Floats], memory: deque[tuple[Floats, Floats, float]], g: Floats
) -> Floats:
    """H⁻¹g by the L-BFGS two-loop recursion, starting from the rough Hessian."""
    shares = []
    for moved, turned, curvature in reversed(memory):
        shares.append(np.vdot(moved, g) / curvature)
        g = g - shares[-1] * turned
    step = solve(g)
    if memory:
        _, turned, curvature = memory[-1]
        step *= curvature / (np.vdot(turned, solve(turned)) or curvature)
    for (moved, turned, curvature), share in zip(memory, reversed(shares)):
        step += (share - np.vdot(turned, step) / curvature) * moved
    return step


def _line_search(J: Objective, point: Point, step: Floats, decrement: float) -> Point:
    """A lower point along the step, where the slope has flattened. No trial reads X again."""
    change = J.design.scores(step)
    weighted, pull = J.loss.weighted(change), J.lam * step
    # Where the cost is flat a step can be enormous, and Z would lose its digits on the way back.
    longest = MOST_GROWTH * (1 + float(abs(point.W).max()))
    best, t = point, longest / max(longest, float(abs(step).max()))
    low, low_slope, high, high_slope = 0.0, -1.0, math.inf, math.inf
    for trial in range(100):
        new = J.at(point.W + t * step, point.Z + (change if t == 1 else t * change))
        slope = float(np.vdot(new.E, weighted) + np.vdot(new.W, pull)) / decrement
        lower = new.cost <= point.cost * (1 + 1e-14)
        if lower and (abs(slope) <= 0.3 or (slope < 0 and trial >= 4)):
            return new
        if lower and slope < 0:
            best, low, low_slope = new, t, slope
        else:
            high, high_slope = t, max(slope, 0)
        if high == math.inf:
            t /= max(1 + slope, 0.25)
        else:  # Where a straight line through the two slopes crosses 0, kept off the ends.
            t = low + (high - low) * min(max(low_slope / (low_slope - high_slope), 0.1), 0.9)
    return best


def _rough_inverse(
    J: Objective, point: Point, rows: int
) -> tuple[Callable[[Floats], Floats], float]:
    """A function g → H⁻¹g for a rough H, and how many steps cost as much as forming it did."""
    design, loss, E = J.design, J.loss, point.E
    (m, q), n = J.free.shape, design.n
    if q > MOST_BLOCK:
        return _summing_to_zero(J, _diagonal_inverse(J, point, rows)), math.inf
    whole = m == 1 or m * q <= MOST_WHOLE
    size = m * q if whole else q  # The side of each matrix that is inverted.
    # Costs are in multiplications, with a read from memory as 40 and a numpy call as 50,000.
    row_cost, step_cost = m * q * (size + 60), n * (20 * m * q + 250 * m) + 2e6
    cheap = whole and (n + size) * size**2 < CHEAP
    rows = max(rows, int(HESSIAN_STEPS * step_cost / row_cost))
    lam, share = J.lam, 1.0
    if not cheap and 2 * rows < n:
        chosen = spread_rows(n, rows)
        design, loss, E, share = design.sample(chosen), loss.sample(chosen), E[:, chosen], rows / n
        # A rare column may be absent from the sample. Credit each with one more row.
        lam = share * lam + loss.variances(E).mean()
    H = loss.hessian(design, E)[None] if whole else design.grams(loss.variances(E))
    inverses = share * _damped_inverses(H, lam, J.free.reshape(-1, size), J)

    def solve(g: Floats) -> Floats:
        return floats(inverses @ g.reshape(-1, size, 1)).reshape(m, q)

    cost = design.n * row_cost + m * q * size * (3 * size + 500)
    return _summing_to_zero(J, solve), 0 if cheap else 1 + PATIENCE * cost / step_cost


def _diagonal_inverse(J: Objective, point: Point, rows: int) -> Callable[[Floats], Floats]:
    """g → H⁻¹g, were the centred columns uncorrelated and every row's curvature the same."""
    n, curvature = J.design.n, float(J.loss.variances(point.E).mean())
    D = J.design.rows(spread_rows(n, rows) if rows < n else slice(None))
    mean = D.mean(axis=0) * J.free[:, 0].any()
    mean[0] = 0
    squares = abs(np.einsum("ij,ij->j", D, D) / len(D) - mean**2) + (rows < n) / len(D)
    diagonal = n * curvature * squares + J.lam
    inverse = J.free / np.where(diagonal > 1e-300, diagonal, 1)

    def solve(g: Floats) -> Floats:
        step = (g - g[:, :1] * mean) * inverse
        step[:, 0] -= step @ mean
        return floats(step)

    return solve


def _damped_inverses(H: Floats, lam: Floats, free: Bools, J: Objective) -> Floats:
    """The inverses of penalised matrices H (b, size, size), over the free weights."""
    size, q = H.shape[1], J.design.width
    diagonal = H.reshape(len(H), -1)[:, :: size + 1]
    diagonal += np.concatenate([lam] * (size // q))
    if size > q and J.is_softmax:  # Stiffen the flat directions, which move all classes alike.
        H.reshape(-1, q, size // q, q)[:] += np.diag(diagonal.reshape(-1, q).min(axis=0))[:, None]
    moving = free & (diagonal > 1e-300)
    units = moving / np.sqrt(np.where(moving, diagonal, 1))
    units = units[:, :, None] * units[:, None, :]
    H *= units
    diagonal[:] = 1 + DAMPING * size
    inverses = np.linalg.inv(H)
    if abs(inverses).max() > NEARLY_SINGULAR:
        values, V = np.linalg.eigh(H)
        inverses = V / np.maximum(values, DAMPING * size)[:, None] @ V.mT
    return floats(inverses * units)


def _summing_to_zero(J: Objective, solve: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    if not J.is_softmax:
        return solve
    centring = np.eye(J.loss.m) - 1 / J.loss.m
    return lambda g: centring @ solve(centring @ g)
