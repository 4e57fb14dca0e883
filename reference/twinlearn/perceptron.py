"""The perceptron (chapter 1): look at one row at a time, and move the weights after a mistake."""

from collections.abc import Iterable, Iterator
from itertools import islice

from twinlearn.core.specs.linear import PerceptronSpec, check_magnitude, total_history
from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import row_orders
from twinlearn.linear import LinearClassifier, magnitude, net_input, one_vs_rest, unit_step
from twinlearn.ties import settle

__all__ = ["Perceptron", "epoch", "predict", "update"]


def predict(x: Vector, w: Vector) -> int:
    """Eq. 1.2, the perceptron's guess: ŷ = step(z), where a z that is tied with 0 gives +1.

    >>> predict([2], [-3, 1]), predict([3], [-3, 1])
    (-1, 1)
    """
    return unit_step(settle(net_input(x, w), magnitude(x, w)))


def update(x: Vector, y: int, w: Vector, eta: float) -> Vector:
    """Eq. 1.4, the perceptron rule: w ← w + η(y − ŷ)x, with x₀ = 1 and y = ±1.

    >>> update([3], -1, [0, 0], eta=0.5)
    [-1.0, -3.0]
    """
    rate = eta * (y - predict(x, w))
    # A weight that cancels must be 0: left at 1e-17, it would decide a later tie.
    return [settle(w_j + rate * x_j, abs(w_j)) for w_j, x_j in zip(w, [1, *x])]


def epoch(X: Matrix, y: list[int], w: Vector, eta: float) -> tuple[Vector, int]:
    """Alg. 1.1, one pass over the rows: the new weights, and the number of mistakes.

    >>> epoch([[3], [6]], [-1, 1], [0, 0], eta=0.5)
    ([0.0, 3.0], 2)
    """
    mistakes = 0
    for x_i, y_i in zip(X, y):
        if predict(x_i, w) != y_i:
            w = update(x_i, y_i, w, eta)
            mistakes += 1
    return w, mistakes


def train(
    X: Matrix, y: list[int], eta: float, orders: Iterable[list[int]]
) -> Iterator[tuple[Vector, int]]:
    """Alg. 1.1, epoch after epoch from w = 0, until one has no mistake."""
    w = [0.0] * (len(X[0]) + 1)
    for order in orders:
        w, mistakes = epoch([X[i] for i in order], [y[i] for i in order], w, eta)
        yield w, mistakes
        if mistakes == 0:
            return


class Perceptron(PerceptronSpec, LinearClassifier):
    """Alg. 1.1, the perceptron. `history_` has the number of mistakes in each epoch.

    >>> model = Perceptron().fit([[3], [4], [5], [6], [7], [8]], [0, 0, 0, 1, 1, 1])
    >>> model.intercept_, model.coef_, model.n_iter_
    ([-12.0], [[2.0]], 10)
    """

    def _fit(self, X: Matrix, y: list[int]) -> None:
        check_magnitude(max(abs(value) for x in X for value in x))
        W, histories = [], []
        for k in self._positives():
            orders = islice(row_orders(len(X), self.shuffle, self.random_state), self.epochs)
            weights, mistakes = zip(*train(X, one_vs_rest(y, k), self.eta, orders))
            W.append(weights[-1])
            histories.append(mistakes)
        self._keep(W)
        self.history_ = total_history(histories)
        self.n_iter_ = len(self.history_)
        self._check_settled(self.history_[-1])
