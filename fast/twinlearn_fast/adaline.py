"""Adaline, for all classes at once.

Its cost is quadratic, so the batch steps need the rows only through XᵀX and Xᵀy. Those take one
pass, and after it an epoch costs nothing that grows with n. The steps are the reference's own.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.linear import RUNAWAY, AdalineSpec, Steps, check_descent, check_magnitude
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.descent import (
    batch_descent,
    first_gradient,
    row_orders,
    settle_weights,
    slope,
    stochastic_descent,
)
from twinlearn_fast.linear import LinearClassifier, largest, net_input, one_vs_rest, with_ones
from twinlearn_fast.long_descent import retraced
from twinlearn_fast.preprocessing import moments

__all__ = ["Adaline", "cost", "gradient", "safe_eta"]

MOST_GRAM_COLUMNS = 2000
RUN_WORK = 2**15  # Epochs are taken together until a run costs this many multiplications.


def cost(X: ArrayLike, y: ArrayLike, w: ArrayLike) -> float:
    """Eq. 1.6, half the sum of squared errors: J(w) = ½ Σᵢ (zᵢ − yᵢ)²."""
    errors = net_input(X, w) - floats(y)
    return float(np.vdot(errors, errors)) / 2


def gradient(X: ArrayLike, y: ArrayLike, w: ArrayLike) -> Floats:
    """Eq. 1.7, Adaline's gradient: ∇J(w) = Σᵢ (zᵢ − yᵢ)xᵢ, with x₀ = 1."""
    errors = (net_input(X, w) - floats(y)).T
    return np.concatenate([errors.sum(axis=-1, keepdims=True), errors @ floats(X)], axis=-1)


def safe_eta(X: ArrayLike) -> float:
    """Eq. 1.8, a step size that cannot diverge: η = 1 / Σᵢ ‖xᵢ‖², with x₀ = 1."""
    X = floats(X)
    return 1 / (len(X) + float(np.vdot(X, X)))


def _through_gram(X: Floats, T: Floats, eta: float, epochs: int) -> Iterator[tuple[Floats, Floats]]:
    """Alg. 1.2 from XᵀX and Xᵀy. It yields the costs of a run of epochs, and the last weights.

    k steps take any W to W − W·Dₖ + Wₖ, where Wₖ is where they take 0. Doubling k gives a whole
    run of epochs from a few products.
    """
    D = with_ones(X)
    G, B = D.T @ D, first_gradient(T, X)
    reach, run = eta * G, eta * B[None]  # Dₖ (d + 1, d + 1), and W₁ … Wₖ (k, m, d + 1)
    while len(run) < epochs and run.size * len(G) < RUN_WORK:
        run = np.concatenate([run, run - run @ reach + run[-1]])
        reach = 2 * reach - reach @ reach
    stride = run[-1]
    for done in range(0, epochs, len(run)):
        Ws = run[: epochs - done]
        yield abs(np.einsum("kmj,kmj->k", Ws @ G - 2 * B, Ws) + T.size) / 2, Ws[-1]
        run = run - run @ reach + stride


class Adaline(AdalineSpec, LinearClassifier):
    """Alg. 1.2 or Alg. 1.3 on Adaline's cost. `history_` has the cost after each epoch."""

    def _fit(self, X: Floats, y: Ints) -> None:
        check_magnitude(largest(X))
        self.eta_ = float(self.eta or safe_eta(X))
        T = floats(one_vs_rest(y, self._positives()))  # (m, n)
        limit = T.size / 2 * (1 if self.solver == "batch" else RUNAWAY)  # From the cost at w = 0.
        history = []
        with np.errstate(over="ignore", invalid="ignore"):
            for run in self._runs(X, T):
                costs, W = run
                check_descent(costs.max(), limit)
                history.append(costs)
        steps = Steps(self.eta_, self.epochs, self.solver == "batch")
        orders = row_orders(len(X), self.shuffle, self.random_state)
        self._keep(settle_weights(retraced(W, 0 * W, X, y, steps, orders), X, self.eta_))
        self.history_, self.n_iter_ = np.concatenate(history), self.epochs
        self._check_settled(slope(gradient(X, T.T, W.T), moments(X), len(X)))

    def _runs(self, X: Floats, T: Floats) -> Iterator[tuple[Floats, Floats]]:
        def errors_of(rows: Ints) -> Callable[[Floats], Floats]:
            targets = T[:, rows]
            return lambda Z: Z - targets

        zeros = np.zeros((len(T), X.shape[1] + 1))
        if self.solver == "stochastic":
            orders = row_orders(len(X), self.shuffle, self.random_state)
            steps = stochastic_descent(X, errors_of, zeros, self.eta_, orders)
        elif X.shape[1] > min(len(X), 10 * self.epochs, MOST_GRAM_COLUMNS):
            first = first_gradient(-T, X)
            steps = batch_descent(lambda W: first + gradient(X, 0, W.T), zeros, self.eta_)
        else:
            return _through_gram(X, T, self.eta_, self.epochs)
        return ((floats([cost(X, T.T, W.T)]), W) for W in islice(steps, self.epochs))
