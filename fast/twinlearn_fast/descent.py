"""Gradient descent, with the stochastic kind done a block of rows at a time.

Each stochastic step needs the one before it. But within a block, row i's net input is its value
at the block's start, less what the earlier rows' errors have moved it:

    zᵢ = z⁰ᵢ − η Σⱼ₍ⱼ<ᵢ₎ eⱼ xⱼᵀxᵢ,   where eⱼ depends on zⱼ.

Applying this to the whole block over and over makes at least one more row exact each time, and in
practice settles them all within a few rounds. The result is the reference's, up to rounding.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count

import numpy as np

from twinlearn.core.specs.linear import CANCELLED
from twinlearn_fast.arrays import Floats, Ints, blocks, floats
from twinlearn_fast.preprocessing import Moments
from twinlearn_fast.randomness import draw, permutation
from twinlearn_fast.ties import settle

BLOCK_ROWS = 128


def batch_descent(gradient: Callable[[Floats], Floats], W: Floats, eta: float) -> Iterator[Floats]:
    """Alg. 1.2, batch gradient descent: w ← w − η∇J(w), once an epoch."""
    while True:
        W = W - eta * gradient(W)
        yield W


def first_gradient(E: Floats, X: Floats) -> Floats:
    """Eq. 1.10, the gradient at w = 0, from the errors there (m, n): Σᵢ eᵢxᵢ, with x₀ = 1."""
    sizes = abs(E)
    total = settle(E.sum(axis=1, keepdims=True), sizes.sum(axis=1, keepdims=True))
    G, scales = E @ X, sum(sizes[:, rows] @ abs(X[rows]) for rows in blocks(*X.shape))
    redo = (abs(G) < CANCELLED * scales).any(axis=0)
    if redo.any():  # Measured from the first row, so that a shared offset cancels exactly.
        G[:, redo] = E @ (X[:, redo] - X[0, redo]) + total * X[0, redo]
    return np.hstack([total, settle(G, scales)])


def stochastic_descent(
    X: Floats,
    errors_of: Callable[[Ints], Callable[[Floats], Floats]],
    W: Floats,
    eta: float,
    orders: Iterable[Ints | slice],
    lam: float = 0.0,
    intercept: bool = True,
) -> Iterator[Floats]:
    """Alg. 1.3, stochastic gradient descent on W (m, d + 1), yielding each epoch.

    `errors_of(rows)` gives the function from those rows' net inputs (m, b) to their errors.
    """
    size = min(BLOCK_ROWS, len(X))
    decay = (1 - eta * lam) ** np.arange(size + 1)  # What the penalty leaves of a weight.
    gaps = np.subtract.outer(np.arange(size), np.arange(size)).T  # At [j, i], i − j.
    earlier = eta * (gaps > 0)
    fading = earlier * decay[np.maximum(gaps - 1, 0)]
    for order in orders:
        W, shuffled = W.copy(), np.arange(len(X))[order]
        for start in range(0, len(X), size):
            rows = shuffled[start : start + size]
            block, b = X[rows], len(rows)
            influence = block @ block.T * fading[:b, :b] + intercept * earlier[:b, :b]
            Z = W[:, 1:] @ block.T * decay[:b] + W[:, :1]
            E = _settled_errors(errors_of(rows), Z, influence)
            W[:, 0] -= intercept * eta * E.sum(axis=1)
            W[:, 1:] = decay[b] * W[:, 1:] - eta * (E * decay[:b][::-1]) @ block
        yield W


def _settled_errors(errors: Callable[[Floats], Floats], Z: Floats, influence: Floats) -> Floats:
    E = errors(Z)
    for _ in range(len(influence) - 1):
        E, previous = errors(Z - E @ influence), E
        change = E - previous
        if not np.vdot(change, change) > 1e-30 * np.vdot(E, E):
            break
    return E


def row_orders(n: int, shuffle: bool, seed: int) -> Iterator[Ints | slice]:
    """Alg. 1.4, the order of the rows in each epoch: as given, or shuffled afresh."""
    for epoch in count():
        yield permutation(n, draw(seed, epoch)) if shuffle else slice(None)


def slope(G: Floats, columns: Moments, n: float, intercept: bool = True) -> float:
    """Eq. 1.9, the steepest entry of the mean gradient, had the features been standardised."""
    mean = columns.origin + columns.offset
    scale = columns.deviation if intercept else np.hypot(mean, columns.deviation)
    slopes = (G[:, 1:] - mean * G[:, :1]) / np.where(scale, scale, np.inf)
    return float(max(abs(slopes).max(), abs(G[:, 0]).max())) / n


def step_scales(X: Floats, eta: float) -> Floats:
    """Eq. 1.3, each weight's scale, which is that of a step's terms: η Σᵢ |xᵢⱼ|."""
    return floats(eta * np.append(len(X), abs(X).sum(axis=0)))


def settle_weights(W: Floats, X: Floats, eta: float) -> Floats:
    """Eq. 1.3, a weight that is tied with 0 is 0."""
    return settle(W, step_scales(X, eta))
