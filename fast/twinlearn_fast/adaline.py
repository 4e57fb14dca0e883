"""Adaline, for all classes at once.

Its cost is quadratic, so the batch steps need the rows only through XᵀX and Xᵀy. Those take one
pass, and after it an epoch costs nothing that grows with n. The steps are the reference's own.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.linear import RUNAWAY, AdalineSpec, check_descent, check_magnitude
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.descent import (
    batch_descent,
    row_orders,
    settle_weights,
    slope,
    stochastic_descent,
)
from twinlearn_fast.linear import LinearClassifier, largest, net_input, one_vs_rest, with_ones
from twinlearn_fast.preprocessing import moments

__all__ = ["Adaline", "cost", "gradient", "safe_eta"]

MOST_GRAM_COLUMNS = 2000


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


def _through_gram(
    X: Floats, T: Floats
) -> tuple[Callable[[Floats], float], Callable[[Floats], Floats]]:
    """The cost and gradient of W (m, d + 1) for targets T (m, n), from XᵀX and Xᵀy."""
    D = with_ones(X)
    G, B = D.T @ D, T @ D
    return lambda W: abs(float(np.vdot(W @ G - 2 * B, W)) + T.size) / 2, lambda W: W @ G - B


class Adaline(AdalineSpec, LinearClassifier):
    """Alg. 1.2 or Alg. 1.3 on Adaline's cost. `history_` has the cost after each epoch."""

    def _fit(self, X: Floats, y: Ints) -> None:
        check_magnitude(largest(X))
        self.eta_ = float(self.eta or safe_eta(X))
        T = floats(one_vs_rest(y, self._positives()))  # (m, n)
        if X.shape[1] <= min(len(X), 10 * self.epochs, MOST_GRAM_COLUMNS):
            J, gradient_at = _through_gram(X, T)
        else:
            J, gradient_at = lambda W: cost(X, T.T, W.T), lambda W: gradient(X, T.T, W.T)
        limit = T.size / 2 * (1 if self.solver == "batch" else RUNAWAY)  # From the cost at w = 0.
        history = []
        with np.errstate(over="ignore", invalid="ignore"):
            for W in islice(self._steps(X, T, gradient_at), self.epochs):
                history.append(J(W))
                check_descent(history[-1], limit)
        self._keep(settle_weights(W, X, self.eta_))
        self.history_, self.n_iter_ = floats(history), self.epochs
        self._check_settled(slope(gradient_at(W), moments(X), len(X)))

    def _steps(
        self, X: Floats, T: Floats, gradient_at: Callable[[Floats], Floats]
    ) -> Iterator[Floats]:
        zeros = np.zeros((len(T), X.shape[1] + 1))
        if self.solver == "batch":
            return batch_descent(gradient_at, zeros, self.eta_)

        def errors_of(rows: Ints) -> Callable[[Floats], Floats]:
            targets = T[:, rows]
            return lambda Z: Z - targets

        orders = row_orders(len(X), self.shuffle, self.random_state)
        return stochastic_descent(X, errors_of, zeros, self.eta_, orders)
