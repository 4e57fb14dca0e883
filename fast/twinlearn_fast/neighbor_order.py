"""The last step of every neighbour search: measure the candidates, and order them by Alg. 10.1.

Most queries have no tie, and one sort orders them. Most ties are plain: the tied distances are
far closer together than the tolerance, and far from all others, so a second sort by row does it.
The rest follow Alg. 10.1 step by step. If rounding could sway one of those steps, the query is
measured again with Python's own arithmetic, which is the reference's to the last bit.
"""

import math

import numpy as np

from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Bools, Floats, Ints, blocks

SMALL = 1e-290  # A smaller sum of squares may have lost digits to underflow.
SUBNORMAL = 2.0**-1022  # A smaller distance is rounded to a fixed step, not to 16 digits.
GRAIN = 2.0**-1072  # Four of those steps.
TABLE_VALUES = 2**16  # Candidates are ordered in tables of about this size.


def rounding(d: int) -> float:
    """A bound on how far rounding moves the ratio of two distances over d features."""
    return (d + 8) * 2.0**-51


def lengths(gaps: Floats, p: float) -> Floats:
    """Eq. 10.1 from the (n, d) differences. Only a distance that no float can hold overflows."""
    if p == 2:
        squares: Floats = np.einsum("ij,ij->i", gaps, gaps)
        result = np.sqrt(squares)
        if squares.min() < SMALL or squares.max() == np.inf:
            unsafe = ((squares < SMALL) | (squares == np.inf)).nonzero()[0]
            if (gaps := gaps.take(unsafe, axis=0)).any():
                result[unsafe] = _rescaled(abs(gaps), p)
        return result
    if p == 1:
        return np.asarray(np.einsum("ij->i", abs(gaps)))
    return np.asarray(abs(gaps).max(axis=1)) if p == np.inf else _rescaled(abs(gaps), p)


def _rescaled(gaps: Floats, p: float) -> Floats:
    largest: Floats = gaps.max(axis=1)
    gaps /= np.where((largest > 0) & (largest < np.inf), largest, 1.0)[:, None]
    gaps **= p
    return np.asarray(largest * np.einsum("ij->i", gaps) ** (1 / p))


def _python_length(gaps: list[float], p: float) -> float:
    if p == 2:
        return math.hypot(*gaps)
    if p == 1:
        return sum(gaps)
    largest = max(gaps)
    if p == math.inf or largest in (0, math.inf):
        return largest
    return largest * math.pow(sum((gap / largest) ** p for gap in gaps), 1 / p)


def measure(X: Floats, Q: Floats, queries: Ints, rows: Ints, p: float) -> Floats:
    """The distance within each pair of a query and a training row."""
    distances = np.empty(len(rows))
    for block in blocks(len(rows), X.shape[1]):
        gaps = X.take(rows[block], axis=0)
        gaps -= Q.take(queries[block], axis=0)
        distances[block] = lengths(gaps, p)
    return distances


def choose(
    X: Floats, Q: Floats, queries: Ints, rows: Ints, k: int, p: float
) -> tuple[Ints, Floats, Ints]:
    """The queries that have candidates, and for each the (k,) distances and rows of Alg. 10.1.

    The pairs are in order of query. A query has none, or every row that Alg. 10.1 could take.
    """
    measured = measure(X, Q, queries, rows, p)
    counts = np.bincount(queries)
    served = counts.nonzero()[0]
    counts = counts.take(served)
    starts = counts.cumsum() - counts
    distances, taken = np.empty((len(served), k)), np.empty((len(served), k), np.intp)
    for part in _similar(counts, k):
        # One line for each query. Its padding comes last in both orders, by distance and by row.
        place = np.arange(counts[part].max())
        pairs, padding = starts[part, None] + place, place >= counts[part, None]
        D, R = measured.take(pairs, mode="clip"), rows.take(pairs, mode="clip")
        D[padding], R[padding] = np.inf, len(X)
        distances[part], taken[part] = _order(D, R, k, X, Q.take(served[part], axis=0), p)
    return served, distances, taken


def _similar(counts: Ints, k: int) -> list[Ints]:
    """Groups of queries with about as many candidates, so that a table has little padding."""
    most = int(counts.max())
    if most * len(counts) <= TABLE_VALUES // 8:
        return [np.arange(len(counts))]
    parts: list[Ints] = []
    low, high = 0, k + 3
    while low < most:
        members = ((counts > low) & (counts <= high)).nonzero()[0]
        size = max(1, TABLE_VALUES // high)
        parts += (members[start : start + size] for start in range(0, len(members), size))
        low, high = high, 3 * high
    return parts


def _flat(columns: Ints, width: int) -> Ints:
    """For `take`, the positions of each line's chosen columns in a table of this width."""
    return columns + np.arange(0, len(columns) * width, width)[:, None]


def _order(D: Floats, R: Ints, k: int, X: Floats, Q: Floats, p: float) -> tuple[Floats, Ints]:
    """The first k of each line's distances D and rows R, both (m, width)."""
    width, error = D.shape[1], rounding(X.shape[1])
    order = _flat(D.argsort(axis=1), width)
    D, R = D.take(order), R.take(order)
    distances, rows = D[:, :k], R[:, :k]
    apart = D[:, 1:] > D[:, :-1] * (1 + TIE + error) + GRAIN
    if apart[:, :k].all():
        return distances, rows

    tied = np.flatnonzero(~apart[:, :k].all(axis=1))
    D, R = D.take(tied, axis=0), R.take(tied, axis=0)
    begins = np.ones(D.shape, bool)  # Where a run of close distances begins.
    begins[:, 1:] = apart.take(tied, axis=0)
    run = begins.cumsum(axis=1)
    order = _flat((run * (len(X) + 1) + R).argsort(axis=1)[:, :k], width)
    distances[tied], rows[tied] = D.take(order), R.take(order)

    first = np.maximum.accumulate(np.where(begins, D, 0.0), axis=1)
    loose = (first * (1 + TIE - error) < D) | ((D > 0) & (D < SUBNORMAL))
    hard = np.flatnonzero((loose & (run <= run[:, k - 1, None])).any(axis=1))
    if len(hard):
        lines = tied[hard]
        distances[lines], rows[lines] = _order_in_turn(D[hard], R[hard], k, X, Q[lines], p)
    return distances, rows


def _order_in_turn(
    D: Floats, R: Ints, k: int, X: Floats, Q: Floats, p: float
) -> tuple[Floats, Ints]:
    order = _flat(R.argsort(axis=1), R.shape[1])
    D, R = D.take(order), R.take(order)
    taken, doubtful = take_in_turn(D, k, rounding(X.shape[1]))
    doubtful |= ((D > 0) & (D < SUBNORMAL)).any(axis=1)
    if doubtful.any():
        for i in doubtful.nonzero()[0]:
            rows = R[i, R[i] < len(X)]
            for block in blocks(len(rows), X.shape[1]):
                gaps = abs(X[rows[block]] - Q[i]).tolist()
                D[i, : len(rows)][block] = [_python_length(row, p) for row in gaps]
        taken[doubtful], _ = take_in_turn(D[doubtful], k, error=0.0)
    taken = _flat(taken, R.shape[1])
    return D.take(taken), R.take(taken)


def take_in_turn(D: Floats, k: int, error: float) -> tuple[Ints, Bools]:
    """Alg. 10.1 on each line of D: the columns, and whether this much error could change them."""
    left, lines = D.copy(), np.arange(len(D))
    taken, doubtful = np.empty((len(D), k), np.intp), np.zeros(len(D), bool)
    for step in range(k):
        limit = np.fmin.reduce(left, axis=1, keepdims=True) * (1 + TIE)
        taken[:, step] = (left <= limit).argmax(axis=1)
        if error:
            doubtful |= ((left > limit * (1 - error)) & (left <= limit * (1 + error))).any(axis=1)
        left[lines, taken[:, step]] = np.nan  # Not inf, which a distance may be.
    return taken, doubtful
