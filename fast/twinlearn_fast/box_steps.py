"""Two ways to improve a working set of the SVM dual.

Each seeks the step s that maximises rᵀs − ½ sᵀKs, with low ≤ s ≤ high and Σs = 0, and each returns
a step that keeps those constraints. For two rows that is one step of the reference's SMO. Neither
needs to reach the maximum: `working_sets` takes a step only if it gains, and judges optimality.
"""

from collections import deque
from itertools import count

import numpy as np

from twinlearn.core.specs.svm import EPSILON
from twinlearn_fast.arrays import Floats, floats
from twinlearn_fast.svm import intercept_range

RELEASES = 3  # In this many solves a row may leave its bound again. Later that could cycle.
MEMORY = 10  # A gradient step must beat the worst of this many before it.
CHECK_EVERY = 4


def newton_step(K: Floats, r: Floats, low: Floats, high: Floats, damping: float) -> Floats:
    """Alg. 6.2, solve for equal residuals, fix all rows that overshoot, and solve again.

    The damping μ charges ½μ‖s‖² for the step. It makes a singular K harmless.
    """
    m = len(r)
    # The last unknown is the intercept, and the last equation is Σs = 0.
    A = np.empty((m + 1, m + 1))
    A[:m, :m] = K
    A.ravel()[:: m + 2] += damping
    A[m] = A[:, m] = abs(A[0, 0]) + damping
    A[m, m] = 0.0
    target, floor, ceiling = limits = np.empty((3, m + 1))
    limits[:, :m], limits[:, m] = (r, low, high), (0.0, -np.inf, np.inf)
    x, free = floats(np.linalg.solve(A, target)), np.ones(m + 1, dtype=bool)
    for solves in count(1):
        inside = np.minimum(np.maximum(x, floor), ceiling)
        stays = inside == x
        if np.count_nonzero(stays) > m:
            break
        if solves <= RELEASES:
            free |= (target - A @ x > 0) == (x == floor)
        free &= stays
        rows = free.nonzero()[0]
        if len(rows) < 2:
            return project(x[:m], low, high)[0]
        x = inside
        x[rows] = 0.0
        x[rows] = np.linalg.solve(A.take(rows, 0).take(rows, 1), (target - A @ x)[rows])
    return x[:m]


def gradient_step(
    K: Floats, r: Floats, low: Floats, high: Floats, goal: float, cap: int
) -> tuple[Floats, bool]:
    """Spectral projected gradient, until the violation is under the goal. Says if it got there.

    Each step's length is the inverse of the curvature along the last. The products are in
    float32: a rough step will do, and the caller updates the residuals in float64.
    """
    unit = float(abs(K.diagonal()).max()) or 1.0
    single = np.multiply(K, 1 / unit, out=np.empty(K.shape, np.float32), casting="same_kind")
    low, high, r = low * unit, high * unit, r.copy()  # In these units the diagonal is at most 1.
    s, length, b, gains = np.zeros(len(r)), 1.0, 0.0, deque([0.0], maxlen=MEMORY)
    reached = False
    for iteration in range(1, cap + 1):
        aim, shift = project(s + length * r, low, high, b * length)
        b, u = shift / length, aim - s
        Ku = (single @ u.astype(np.float32)).astype(np.float64)
        slope, curvature = float(u @ r), float(u @ Ku)
        if not slope > 0:
            break
        t = 1.0
        if gains[-1] + slope - curvature / 2 < min(gains) + 1e-4 * slope:
            t = slope / curvature
            aim, Ku = s + t * u, t * Ku
        s = aim
        r -= Ku
        gains.append(gains[-1] + t * slope - t * t * curvature / 2)
        square = float(u @ u)
        length = square / curvature if curvature > 1e-6 * square else 1e6
        if iteration % CHECK_EVERY == 0:
            least, most = intercept_range(s, r, low, high)
            if reached := least - most <= goal:
                break
    return s / unit, reached


def project(x: Floats, low: Floats, high: Floats, shift: float = 0.0) -> tuple[Floats, float]:
    """The nearest point to x in the box with sum 0, and the shift that gives it before clipping.

    The sum is piecewise linear in the shift, so Newton's method ends exactly, in a few steps.
    """
    below, above = -np.inf, np.inf
    for _ in range(64):
        moved = x - shift
        s = np.minimum(np.maximum(moved, low), high)
        excess = float(s.sum())
        if abs(excess) <= 8 * EPSILON * float(abs(s).sum()):
            return s, shift
        below, above = (shift, above) if excess > 0 else (below, shift)
        free = np.count_nonzero(s == moved)
        shift += excess / max(int(free), 1)
        if not (free and below < shift < above):
            below, above = max(below, (x - high).min()), min(above, (x - low).max())
            shift = (below + above) / 2
            if not below < shift < above:
                break
    # x is too large for the shift to resolve the box. The box holds 0, so shrink the heavier side.
    heavy = s * excess > 0
    s[heavy] *= 1 - excess / s[heavy].sum()
    return s, shift
