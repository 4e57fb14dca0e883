"""The perceptron, skipping from one mistake to the next.

The weights change only at a mistake. So one product gives the margins of a whole window of rows,
and the first that is not clearly positive is the next row that needs a look. A margin near 0 is
settled by the tie rule, and the updates are the reference's own, in the same order.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from twinlearn.core.specs.linear import PerceptronSpec, check_magnitude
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
JOINT_CLASSES = 14  # From this many classes, all of them move in the same numpy calls,
JOINT_WINDOW = 40  # and each looks this many rows ahead.


def predict(x: ArrayLike, w: ArrayLike) -> Ints:
    """Eq. 1.2, the perceptron's guess: ŷ = step(z), where a z that is tied with 0 gives +1."""
    return unit_step(settle(net_input(x, w), magnitude(floats(x), floats(w))))


def update(x: ArrayLike, y: int, w: ArrayLike, eta: float) -> Floats:
    """Eq. 1.4, the perceptron rule: w ← w + η(y − ŷ)x, with x₀ = 1 and y = ±1."""
    return settle(floats(w) + eta * (y - predict(x, w)) * np.append(1.0, x), abs(floats(w)))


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


def _joint_epoch(D: Floats, T: Floats, W: Floats, eta: float) -> tuple[Floats, Ints]:
    """An epoch for m classes in step, each skipping to its own next mistake. T is (m, n)."""
    (m, n), size = T.shape, JOINT_WINDOW
    D, T = np.pad(D, ((0, size), (0, 0))), np.pad(T, ((0, 0), (0, size)), constant_values=np.nan)
    windows = sliding_window_view(D, size, axis=0).mT  # (n + 1, size, d + 1)
    targets = sliding_window_view(T, size, axis=1)  # Past the end they are NaN: never a mistake.
    W, classes, start, mistakes = W.copy(), np.arange(m), np.zeros(m, np.intp), np.zeros(m, np.intp)
    peak, gains = 2 * TIE * abs(D).max(axis=0), 2 * eta * np.nan_to_num(T)
    reach, firsts = abs(W) @ peak, classes * size
    while start.min() < n:
        margins = (windows[start] @ W[:, :, None])[:, :, 0] * targets[classes, start]
        doubtful = margins <= reach[:, None]
        i = doubtful.argmax(axis=1)
        found, rows = doubtful.take(firsts + i), start + i
        wrong = margins.take(firsts + i) < -reach
        for k in (found != wrong).nonzero()[0]:
            wrong[k] = predict(D[rows[k], 1:], W[k]) != T[k, rows[k]]
        steps = D.take(rows, axis=0) * (wrong * gains[classes, rows])[:, None]
        W += steps
        sizes = abs(W)
        W *= sizes > TIE * abs(steps)
        reach = sizes @ peak
        mistakes += wrong
        start = np.minimum(np.where(found, rows + 1, start + size), n)
    return W, mistakes


def train(
    D: Floats, T: Floats, eta: float, orders: Iterable[Ints | slice]
) -> Iterator[tuple[Floats, int]]:
    """Alg. 1.1 for each row of targets T, until each has had an epoch with no mistake."""
    W, going = np.zeros((len(T), D.shape[1])), np.arange(len(T))
    for order in orders:
        rows, targets = D[order], T[going][:, order]
        if len(going) >= JOINT_CLASSES:
            W[going], mistakes = _joint_epoch(rows, targets, W[going], eta)
        else:
            runs = (_signed_epoch(rows * t[:, None], W[k], eta) for k, t in zip(going, targets))
            W[going], mistakes = map(np.array, zip(*runs))
        yield W.copy(), int(mistakes.sum())
        going = going[mistakes > 0]
        if not len(going):
            return


class Perceptron(PerceptronSpec, LinearClassifier):
    """Alg. 1.1, the perceptron. `history_` has the number of mistakes in each epoch."""

    def _fit(self, X: Floats, y: Ints) -> None:
        check_magnitude(largest(X))
        T = floats(one_vs_rest(y, self._positives()))
        orders = islice(row_orders(len(X), self.shuffle, self.random_state), self.epochs)
        weights, mistakes = zip(*train(with_ones(X), T, self.eta, orders))
        self._keep(weights[-1])
        self.history_, self.n_iter_ = np.array(mistakes), len(mistakes)
        self._check_settled(mistakes[-1])
