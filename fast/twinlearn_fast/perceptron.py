"""The perceptron, skipping from one mistake to the next.

The weights change only at a mistake. So one product gives the margins of a whole window of rows,
and the first that is not clearly positive is the next row that needs a look. A margin near 0 is
settled by the tie rule, and the updates are the reference's own, in the same order.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.linear import PerceptronSpec, check_magnitude, total_history
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.descent import row_orders
from twinlearn_fast.linear import (
    LinearClassifier,
    largest,
    magnitude,
    net_input,
    one_vs_rest,
    unit_step,
    with_ones,
)
from twinlearn_fast.ties import settle

__all__ = ["Perceptron", "epoch", "predict", "update"]

WINDOW = 32  # Rows to look ahead after a mistake. It doubles for as long as none is found.


def predict(x: ArrayLike, w: ArrayLike) -> Ints:
    """Eq. 1.2, the perceptron's guess: ŷ = step(z), where a z that is tied with 0 gives +1."""
    return unit_step(settle(net_input(x, w), magnitude(floats(x), floats(w))))


def update(x: ArrayLike, y: int, w: ArrayLike, eta: float) -> Floats:
    """Eq. 1.4, the perceptron rule: w ← w + η(y − ŷ)x, with x₀ = 1 and y = ±1."""
    return settle(floats(w) + eta * (y - predict(x, w)) * np.append(1.0, x), np.abs(w))


def epoch(X: ArrayLike, y: ArrayLike, w: ArrayLike, eta: float) -> tuple[Floats, int]:
    """Alg. 1.1, one pass over the rows: the new weights, and the number of mistakes."""
    return _signed_epoch(with_ones(X) * floats(y)[:, None], floats(w), eta)


def _signed_epoch(S: Floats, w: Floats, eta: float) -> tuple[Floats, int]:
    """S (n, d + 1) has the rows times their targets, so S·w is the margins and a step is 2η·Sᵢ."""
    w, steps, peak = w.copy(), 2 * eta * S, abs(S).max(axis=0)
    # `reach` stays above every row's tie distance: each update can add at most `growth` to it.
    reach, growth = 2 * TIE * float(peak @ abs(w)), 4 * TIE * eta * float(peak @ peak)
    cancelled = TIE * abs(steps)
    start, window, mistakes = 0, WINDOW, 0
    while start < len(S):
        margins = S[start : start + window].dot(w)
        i = int((margins <= reach).argmax())
        margin = margins.item(i)
        if margin > reach:
            start, window = start + window, 2 * window
            continue
        row = start + i
        if margin < -reach or predict(S[row, 1:] * S[row, 0], w) != S[row, 0]:
            w += steps[row]
            w[abs(w) <= cancelled[row]] = 0
            reach += growth
            mistakes += 1
        start, window = row + 1, WINDOW
    return w, mistakes


def train(S: Floats, eta: float, orders: Iterable[Ints | slice]) -> Iterator[tuple[Floats, int]]:
    """Alg. 1.1, epoch after epoch from w = 0, until one has no mistake."""
    w = np.zeros(S.shape[1])
    for order in orders:
        w, mistakes = _signed_epoch(S[order], w, eta)
        yield w, mistakes
        if mistakes == 0:
            return


class Perceptron(PerceptronSpec, LinearClassifier):
    """Alg. 1.1, the perceptron. `history_` has the number of mistakes in each epoch."""

    def _fit(self, X: Floats, y: Ints) -> None:
        check_magnitude(largest(X))
        D, W, histories = with_ones(X), [], []
        for k in self._positives():
            orders = islice(row_orders(len(X), self.shuffle, self.random_state), self.epochs)
            weights, mistakes = zip(*train(D * one_vs_rest(y, k)[:, None], self.eta, orders))
            W.append(weights[-1])
            histories.append(mistakes)
        self._keep(np.array(W))
        self.history_ = np.array(total_history(histories))
        self.n_iter_ = len(self.history_)
        self._check_settled(self.history_[-1])
