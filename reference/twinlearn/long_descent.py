"""Taking a descent's steps again in long decimals, if they have all but cancelled (chapter 1).

A weight that is a millionth of the steps that made it has lost six digits to their rounding.
"""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

from twinlearn.core.digits import LongVector, digits
from twinlearn.core.specs.linear import CANCELLED, MOST_RETRACED, STEP_DIGITS, Steps
from twinlearn.core.types import TIE, Matrix
from twinlearn.descent import step_scales
from twinlearn.long_linalg import lengthen, long_dot, long_softmax


def retraced(
    W: Matrix, start: Matrix, X: Matrix, y: list[int], steps: Steps, orders: Iterable[list[int]]
) -> Matrix:
    """Alg. 1.5, the weights W that these steps reached, found again if they need more digits.

    Each row of W is for one class, and with one row it is class 1.
    """
    scales = step_scales(X, steps.eta)
    lost = any(TIE * s < abs(w_j) < CANCELLED * s for w in W for w_j, s in zip(w, scales))
    if not lost or steps.epochs * len(X) * len(W) * len(scales) > MOST_RETRACED:
        return W
    epochs = list(islice(orders, steps.epochs))
    batches = epochs if steps.batch else [[i] for order in epochs for i in order]
    with digits(STEP_DIGITS):
        D, long = [lengthen([1, *x]) for x in X], [lengthen(w) for w in start]
        for rows in batches:
            E = [errors([long_dot(w, D[i]) for w in long], y[i], steps) for i in rows]
            columns = list(zip(*(D[i] for i in rows)))
            for k, (w, e) in enumerate(zip(long, zip(*E))):
                if k != steps.pivot:
                    long[k] = stepped(w, [long_dot(e, column) for column in columns], steps)
    return [list(map(float, w)) for w in long]


def errors(z: LongVector, y: int, steps: Steps) -> LongVector:
    """Alg. 1.5, one row's errors: those of Eq. 1.7, or for the logistic cost those of Eq. 4.7."""
    classes = range(len(z)) if len(z) > 1 else [1]
    if not steps.logistic:
        return [z_k - (1 if k == y else -1) for z_k, k in zip(z, classes)]
    p = long_softmax(z if len(z) > 1 else [Decimal(0), *z])
    return [Decimal(steps.class_weights[y]) * (p[k] - (k == y)) for k in classes]


def stepped(w: LongVector, g: LongVector, steps: Steps) -> LongVector:
    """Alg. 1.2, one step down a gradient g and the penalty's."""
    eta, lam = lengthen([steps.eta, steps.lam])
    slopes = [w_j - eta * (g_j + lam * w_j) for w_j, g_j in zip(w[1:], g[1:])]
    return [w[0] - eta * g[0] * steps.intercept, *slopes]
