"""Taking a descent's steps again in long decimals, if they have all but cancelled.

Only short descents are retraced, so this is the reference's method on arrays of decimals.
"""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

import numpy as np

from twinlearn.core.digits import digits
from twinlearn.core.specs.linear import CANCELLED, MOST_RETRACED, STEP_DIGITS, Steps
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Floats, Ints, Longs, floats, lengthen
from twinlearn_fast.descent import step_scales
from twinlearn_fast.linear import with_ones


def retraced(
    W: Floats, start: Floats, X: Floats, y: Ints, steps: Steps, orders: Iterable[Ints | slice]
) -> Floats:
    """Alg. 1.5, the weights W that these steps reached, found again if they need more digits."""
    if steps.epochs * len(X) * W.size > MOST_RETRACED:
        return W
    scales = step_scales(X, steps.eta)
    if not ((TIE * scales < abs(W)) & (abs(W) < CANCELLED * scales)).any():
        return W
    epochs = np.array([np.arange(len(X))[order] for order in islice(orders, steps.epochs)])
    rates = np.full(W.shape, steps.eta)
    rates[:, 0] *= steps.intercept
    rates[np.arange(len(W)) == steps.pivot] = 0
    with digits(STEP_DIGITS):
        D, long, eta = lengthen(with_ones(X)), lengthen(start), lengthen(rates)
        lam = lengthen(steps.lam * (np.arange(W.shape[1]) > 0))
        for rows in epochs if steps.batch else epochs.reshape(-1, 1):
            long -= eta * (_errors(long @ D[rows].T, y[rows], steps) @ D[rows] + lam * long)
    return floats(long)


def _errors(Z: Longs, y: Ints, steps: Steps) -> Longs:
    """Those of Eq. 1.7, or for the logistic cost those of Eq. 4.7: (m, rows)."""
    m = len(Z)
    own = lengthen(np.equal.outer(np.arange(max(m, 2))[-m:], y))
    if not steps.logistic:
        return np.asarray(Z - (2 * own - 1))
    Z = Z if m > 1 else np.vstack([0 * Z, Z])
    terms = np.frompyfunc(Decimal.exp, 1, 1)(Z - Z.max(axis=0))
    return np.asarray((terms[-m:] / terms.sum(axis=0) - own) * lengthen(steps.class_weights)[y])
