"""Adaline (chapter 1): fit the net input itself to targets of ±1, by least squares.

Unlike the perceptron's count of mistakes, this cost has a gradient, so it can be descended.
"""

from collections.abc import Iterator
from itertools import islice

from twinlearn.core.specs.linear import RUNAWAY, AdalineSpec, Steps, check_descent, check_magnitude
from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import (
    batch_descent,
    first_gradient,
    row_orders,
    settle_weights,
    slope,
    stochastic_descent,
)
from twinlearn.linalg import add_scaled, dot, weighted_sum
from twinlearn.linear import LinearClassifier, net_input, one_vs_rest
from twinlearn.long_descent import retraced
from twinlearn.preprocessing import moments

__all__ = ["Adaline", "cost", "gradient", "safe_eta"]


def cost(X: Matrix, y: list[int], w: Vector) -> float:
    """Eq. 1.6, half the sum of squared errors: J(w) = ½ Σᵢ (zᵢ − yᵢ)².

    >>> cost([[1], [2]], [-1, 1], [0, 1])
    2.5
    """
    errors = [net_input(x_i, w) - y_i for x_i, y_i in zip(X, y)]
    return dot(errors, errors) / 2


def gradient(X: Matrix, y: list[int], w: Vector) -> Vector:
    """Eq. 1.7, Adaline's gradient: ∇J(w) = Σᵢ (zᵢ − yᵢ)xᵢ, with x₀ = 1.

    >>> gradient([[1], [2]], [-1, 1], [0, 1])
    [3.0, 4.0]
    """
    errors = [net_input(x_i, w) - y_i for x_i, y_i in zip(X, y)]
    return weighted_sum(errors, [[1, *x] for x in X])


def safe_eta(X: Matrix) -> float:
    """Eq. 1.8, a step size that cannot diverge: η = 1 / Σᵢ ‖xᵢ‖², with x₀ = 1.

    >>> safe_eta([[1], [1]])
    0.25
    """
    return 1 / sum(1 + dot(x, x) for x in X)


class Adaline(AdalineSpec, LinearClassifier):
    """Alg. 1.2 or Alg. 1.3 on Adaline's cost. `history_` has the cost after each epoch.

    >>> model = Adaline().fit([[-1], [0], [2], [3]], ["no", "no", "yes", "yes"])
    >>> [round(w, 3) for w in model.intercept_ + model.coef_[0]]
    [-0.6, 0.6]
    """

    def _fit(self, X: Matrix, y: list[int]) -> None:
        check_magnitude(max(abs(value) for x in X for value in x))
        self.eta_ = float(self.eta or safe_eta(X))
        targets = [one_vs_rest(y, k) for k in self._positives()]
        start = len(targets) * len(X) / 2  # The cost at w = 0.
        limit = start if self.solver == "batch" else RUNAWAY * start
        self.history_: Vector = []
        for W in islice(zip(*(self._steps(X, t) for t in targets)), self.epochs):
            self.history_.append(sum(cost(X, t, w) for t, w in zip(targets, W)))
            check_descent(self.history_[-1], limit)
        steps = Steps(self.eta_, self.epochs, self.solver == "batch")
        orders = row_orders(len(X), self.shuffle, self.random_state)
        zeros = [[0.0] * len(w) for w in W]
        self._keep(settle_weights(retraced(list(W), zeros, X, y, steps, orders), X, self.eta_))
        self.n_iter_ = self.epochs
        columns = moments(X)
        slopes = [slope(gradient(X, t, w), columns, len(X)) for t, w in zip(targets, W)]
        self._check_settled(max(slopes))

    def _steps(self, X: Matrix, y: list[int]) -> Iterator[Vector]:
        zeros = [0.0] * (len(X[0]) + 1)
        if self.solver == "batch":  # Eq. 1.10: the targets' part of the gradient never changes.
            first, no_targets = first_gradient([-y_i for y_i in y], X), [0] * len(y)
            return batch_descent(
                lambda w: add_scaled(first, 1, gradient(X, no_targets, w)), zeros, self.eta_
            )
        orders = row_orders(len(X), self.shuffle, self.random_state)
        return stochastic_descent(
            lambda i, w: gradient([X[i]], [y[i]], w), zeros, self.eta_, orders
        )
