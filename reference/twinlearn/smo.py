"""Sequential minimal optimisation: the dual, solved two rows at a time (chapter 6).

In the coefficients βᵢ = αᵢyᵢ, the dual maximises W = Σ βᵢyᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ with each βᵢ in its
box and Σ βᵢ = 0. The gradient of W is the residual r. The smallest move that keeps the sum at 0
raises one coefficient and lowers another, and the best such move has a closed form.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from math import inf, isfinite, sqrt
from typing import TypeAlias

from twinlearn.core.specs.svm import EPSILON, LEAST_MARGIN, LEAST_NOISE, LongFit, check_reach
from twinlearn.core.types import Matrix, Vector
from twinlearn.kernels import Kernel
from twinlearn.linalg import add_scaled, dot, solve
from twinlearn.svm import best_intercept, box, hinge_loss, intercept_range, margin_bound

Direction: TypeAlias = dict[int, float]  # How fast each of a few coefficients changes.

FLAT = 1e-14  # A curvature under this share of R² is only rounding error.
NEWTON_ROWS = 120  # The most rows in a Newton step, whose cost is their number cubed.


class Dual:
    """Eq. 6.8, the dual problem for two classes, and the point that the search has reached."""

    def __init__(self, X: Matrix, y: Vector, C: Vector, kernel: Kernel) -> None:
        # A row of the kernel matrix is computed when it is first needed. Most never are.
        self.K: Callable[[int], Vector] = cache(lambda i: [kernel(X[i], x) for x in X])
        self.diagonal = [kernel(x, x) for x in X]
        self.reach = max(map(abs, self.diagonal))  # R², the longest φ(x) squared.
        check_reach(self.reach)
        self.flat = FLAT * (self.reach or 1 / min(*C, 1.0))
        self.y = y
        self.low, self.high = box(y, C)
        self.beta, self.r = [0.0] * len(y), list(y)
        self.long: LongFit | None = None  # Set if the search ended in decimals (Alg. 6.4).

    def objective(self) -> float:
        """W, from the residuals: as Kβ = y − r, it is ½ βᵀ(y + r)."""
        return (dot(self.beta, self.y) + dot(self.beta, self.r)) / 2

    def violation(self) -> float:
        """How far the KKT conditions are from holding (Eq. 6.9)."""
        least, most = intercept_range(self.beta, self.r, self.low, self.high)
        return least - most

    def noise(self) -> float:
        """The rounding error in a residual. No smaller violation means anything."""
        if self.long:
            return LEAST_NOISE
        return EPSILON * (4 + self.reach * sum(map(abs, self.beta)))

    def intercept(self) -> float:
        """b (Eq. 6.10)."""
        return best_intercept(self.beta, self.r, self.low, self.high)

    def slacks(self) -> Vector:
        """Each row's ξ (Eq. 6.3), where f(xᵢ) = yᵢ − rᵢ + b."""
        b = self.intercept()
        return [hinge_loss(y_i, y_i - r_i + b) for y_i, r_i in zip(self.y, self.r)]

    def is_hard(self) -> bool:
        """Whether C is infinite."""
        return inf in self.high and -inf in self.low

    def has_no_margin(self) -> bool:
        """Whether a hard margin is wanted and Eq. 6.12 has proved that there is none."""
        least = LEAST_MARGIN * sqrt(self.reach)
        return self.is_hard() and (not least or margin_bound(self.objective()) < least)

    def finish_at(self, long: LongFit, r: Vector) -> None:
        """Take the optimum that was found in decimals. Its residuals are less `long.b`."""
        self.long, self.beta, self.r = long, list(map(float, long.beta)), r

    def restart(self, C: float) -> None:
        """Change the penalty of every row to C, and scale the coefficients along with it."""
        old, (self.low, self.high) = max(self.high), box(self.y, [C] * len(self.y))
        self.beta = [b / old * C for b in self.beta]
        self.r, self.long = list(self.y), None
        for i, b in enumerate(self.beta):
            if b:
                self.r = add_scaled(self.r, -b, self.K(i))


def smo(dual: Dual, tol: float) -> Iterator[float]:
    """Alg. 6.1, improve the best pair until the KKT conditions hold. Yields W after each step.

    >>> from twinlearn.kernels import linear_kernel
    >>> dual = Dual([[0.0], [2.0]], [-1.0, 1.0], [1.0, 1.0], linear_kernel)
    >>> list(smo(dual, tol=1e-6)), dual.beta
    ([0.5], [-0.5, 0.5])
    """
    for step in count(1):
        if dual.violation() <= max(tol, dual.noise()) or dual.has_no_margin():
            return
        i, j = best_pair(dual)
        climb(dual, {i: 1.0, j: -1.0})
        if step % len(dual.y) == 0:
            accelerate(dual)
        yield dual.objective()


def best_pair(dual: Dual) -> tuple[int, int]:
    """Alg. 6.1, the row that most wants to rise, and the partner with which it gains most."""
    rows, r = range(len(dual.y)), dual.r
    i = max((i for i in rows if dual.beta[i] < dual.high[i]), key=lambda i: r[i])
    K_i = dual.K(i)

    def gain(j: int) -> float:
        curvature = K_i[i] - 2 * K_i[j] + dual.diagonal[j]
        return (r[i] - r[j]) ** 2 / max(curvature, dual.flat)

    return i, max((j for j in rows if dual.beta[j] > dual.low[j] and r[j] < r[i]), key=gain)


def climb(dual: Dual, direction: Direction) -> bool:
    """Alg. 6.1, go to the top of W's parabola along a direction, or to the first bound on the way.

    Returns whether a bound cut the step short.
    """
    rates = {i: u for i, u in direction.items() if u}
    slope = sum(u * dual.r[i] for i, u in rates.items())
    # uᵀKu. For a pair this is ηᵢⱼ, and the slope is rᵢ − rⱼ.
    curvature = sum(u * sum(v * dual.K(i)[j] for j, v in rates.items()) for i, u in rates.items())
    curvature = max(curvature, dual.flat * dot(rates.values(), rates.values()))
    if not (slope > 0 and curvature > 0 and isfinite(slope + curvature)):
        return False
    bound = {i: dual.high[i] if u > 0 else dual.low[i] for i, u in rates.items()}
    room = {i: (bound[i] - dual.beta[i]) / u for i, u in rates.items()}
    t = min(slope / curvature, *room.values())
    for i, u in rates.items():
        # A row that reaches its bound lands on it exactly, or it would still count as free.
        new = bound[i] if room[i] <= t * (1 + 4 * EPSILON) else dual.beta[i] + t * u
        dual.r = add_scaled(dual.r, dual.beta[i] - new, dual.K(i))
        dual.beta[i] = new
    return t < slope / curvature


def accelerate(dual: Dual) -> None:
    """Alg. 6.2, move the free rows all at once, along valleys in which pairs only zigzag."""
    rows = free_rows(dual, range(len(dual.y)))
    rows.sort(key=lambda i: dual.r[i])
    del rows[NEWTON_ROWS // 2 : -NEWTON_ROWS // 2]  # Of too many, keep those that disagree most.
    while len(rows) > 1 and climb(dual, newton_direction(dual, rows)):
        rows = free_rows(dual, rows)
    if dual.is_hard():  # If there is no margin, W grows without limit along β itself.
        climb(dual, balanced(dict(enumerate(dual.beta))))


def free_rows(dual: Dual, rows: range | list[int]) -> list[int]:
    """Eq. 6.9, those of the rows with 0 < αᵢ < C."""
    return [i for i in rows if dual.low[i] < dual.beta[i] < dual.high[i]]


def newton_direction(dual: Dual, rows: list[int]) -> Direction:
    """Alg. 6.2, the change that gives these rows equal residuals. Row p keeps the sum at 0."""
    p, *others = rows
    K = dual.K
    H = [[K(i)[j] - K(i)[p] - K(p)[j] + K(p)[p] for j in others] for i in others]
    for k, row in enumerate(H):
        row[k] = max(row[k], 0) + len(rows) * dual.flat  # H itself may be singular.
    u = solve(H, [dual.r[i] - dual.r[p] for i in others])
    return balanced({p: -sum(u)} | dict(zip(others, u)))


def balanced(direction: Direction) -> Direction:
    """Alg. 6.2, the direction scaled so that its rises sum to 1 and its falls to −1."""
    rise = sum(u for u in direction.values() if u > 0)
    fall = -sum(u for u in direction.values() if u < 0)
    return {i: u / (rise if u > 0 else fall) for i, u in direction.items() if u and rise and fall}
