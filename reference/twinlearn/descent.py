"""Ways down a convex cost (chapters 1 and 2). Each solver yields its weights, step after step."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import hypot, inf
from typing import NamedTuple

from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import add_scaled, dot, solve
from twinlearn.preprocessing import Moments
from twinlearn.randomness import draw, permutation
from twinlearn.ties import settle

ROUNDING = 1e-13  # Under this share of the cost, a decrement that stops falling is rounding error.
NEAR = 1e-8  # A gain under this share of the cost may be lost in rounding, so none is demanded.
DAMPING = 1e-15  # For each weight, on H's diagonal: rounding alone must not make H singular.


class Objective(NamedTuple):
    """A cost with its first and second derivatives, each a function of the weights."""

    cost: Callable[[Vector], float]
    gradient: Callable[[Vector], Vector]
    hessian: Callable[[Vector], Matrix]


def batch_descent(gradient: Callable[[Vector], Vector], w: Vector, eta: float) -> Iterator[Vector]:
    """Alg. 1.2, batch gradient descent: w ← w − η∇J(w), once an epoch.

    >>> steps = batch_descent(lambda w: [2 * w[0]], [8.0], eta=0.25)
    >>> next(steps), next(steps)
    ([4.0], [2.0])
    """
    while True:
        w = add_scaled(w, -eta, gradient(w))
        yield w


def first_gradient(errors: Vector, X: Matrix) -> Vector:
    """Eq. 1.10, the gradient at w = 0, from each row's error there: Σᵢ eᵢxᵢ, with x₀ = 1.

    >>> first_gradient([0.1, 0.2, -0.3], [[1.7e9], [1.7e9], [1.7e9 + 10]])
    [0.0, -3.0]
    """
    sizes = [abs(e) for e in errors]
    g = [settle(sum(errors), sum(sizes))]
    for column in zip(*X):  # Measured from the first row, so that a shared offset cancels exactly.
        g_j = dot(errors, (x - column[0] for x in column)) + g[0] * column[0]
        g.append(settle(g_j, dot(sizes, map(abs, column))))
    return g


def stochastic_descent(
    row_gradient: Callable[[int, Vector], Vector],
    w: Vector,
    eta: float,
    orders: Iterable[list[int]],
) -> Iterator[Vector]:
    """Alg. 1.3, stochastic gradient descent: w ← w − η∇Jᵢ(w) for each row i of an epoch.

    >>> targets = [4.0, 8.0]
    >>> next(stochastic_descent(lambda i, w: [w[0] - targets[i]], [0.0], 0.5, orders=[[0, 1]]))
    [5.0]
    """
    for order in orders:
        for i in order:
            w = add_scaled(w, -eta, row_gradient(i, w))
        yield w


def row_orders(n: int, shuffle: bool, seed: int) -> Iterator[list[int]]:
    """Alg. 1.4, the order of the rows in each epoch: as given, or shuffled afresh."""
    for epoch in count():
        yield permutation(n, draw(seed, epoch)) if shuffle else list(range(n))


def slope(g: Vector, columns: Moments, n: float, intercept: bool = True) -> float:
    """Eq. 1.9, the steepest entry of the mean gradient, had the features been standardised.

    >>> slope([2, 26], Moments([10], [0], [3]), n=4)
    0.5
    """
    slopes = [g[0]]
    for g_j, origin, offset, deviation in zip(g[1:], *columns):
        mean = origin + offset
        scale = deviation if intercept else hypot(mean, deviation)
        slopes.append((g_j - mean * g[0]) / scale if scale else 0)
    return max(map(abs, slopes)) / n


def step_scales(X: Matrix, eta: float) -> Vector:
    """Eq. 1.3, each weight's scale, which is that of a step's terms: η Σᵢ |xᵢⱼ|."""
    return [eta * sum(map(abs, column)) for column in zip(*([1, *x] for x in X))]


def settle_weights(W: Matrix, X: Matrix, eta: float) -> Matrix:
    """Eq. 1.3, a weight that is tied with 0 is 0.

    >>> settle_weights([[1e-17, 0.5]], [[1.0], [-1.0]], eta=0.1)
    [[0.0, 0.5]]
    """
    scales = step_scales(X, eta)
    return [list(map(settle, w, scales)) for w in W]


def newton(J: Objective, w: Vector, free: list[int], tol: float) -> Iterator[tuple[Vector, bool]]:
    """Alg. 2.3, Newton's method: w ← w − H⁻¹∇J. It yields w, and whether that is the last.

    Only the weights at the positions in `free` move.
    """
    done, previous = False, inf
    while not done:
        cost, g, H = J.cost(w), J.gradient(w), J.hessian(w)
        for a in free:
            H[a][a] *= 1 + DAMPING * len(free)
        moves = solve([[H[a][b] for b in free] for a in free], [-g[a] for a in free])
        step = [0.0] * len(w)
        for a, move in zip(free, moves):
            step[a] = move
        decrement = -dot(g, step)  # Twice the gain that the step promises.
        t = step_length(J, w, step, decrement)
        w = add_scaled(w, t, step)
        stuck = t == 0 or 0.9 * previous <= decrement <= ROUNDING * cost
        done, previous = decrement <= tol * tol * cost or stuck, decrement
        yield w, done


def step_length(J: Objective, w: Vector, step: Vector, decrement: float) -> float:
    """Alg. 2.3, backtracking: halve the step until it gains a fair share of what it promised."""
    cost = J.cost(w)
    blur = NEAR * cost if decrement <= NEAR * cost else 0.0
    for t in (0.5**halvings for halvings in range(200)):
        if J.cost(add_scaled(w, t, step)) < cost - 1e-4 * t * decrement + blur:
            return t
    return 0.0
