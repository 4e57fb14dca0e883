"""Counting by class, a cache-sized block at a time, for the naive Bayes models that count."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from twinlearn_fast.arrays import BLOCK_VALUES, Floats, Ints, as_matrix, blocks
from twinlearn_fast.threads import in_blocks

FEW_CLASSES = 16  # Up to here, a product with one-hot labels beats gathering each class's rows.

# Checks some rows of X, and gives the numbers that are counted for them.
Reader = Callable[[Floats, slice | Ints], Floats]


def class_sums(X: Floats, y: Ints, counts: Ints, read: Reader) -> Floats:
    """Each class's column sums, (K, d)."""
    K, d = len(counts), X.shape[1]
    sums = np.zeros((K, d))
    if min(FEW_CLASSES, BLOCK_VALUES // d) >= K:  # Each block's sums are then smaller than it.
        one_hot = np.eye(K)

        def count(rows: slice) -> Floats:
            return np.asarray(one_hot.take(y[rows], axis=0).T @ read(X, rows))

        return sum(in_blocks(count, len(X), max(d, K)), start=sums)
    order = y.astype(np.min_scalar_type(K)).argsort(kind="stable")
    for total, members in zip(sums, np.split(order, counts.cumsum()[:-1])):
        for rows in blocks(len(members), d):
            block = read(X, members[rows])
            total += np.ones(len(block)) @ block
    return sums


def linear_scores(X: Floats, weights: Floats, intercepts: Floats, read: Reader) -> Floats:
    """Scores (K, n), from weights (K, d) and intercepts (K, 1)."""
    scores = np.empty((len(weights), len(X)))
    in_blocks(lambda rows: np.matmul(weights, read(X, rows).T, out=scores[:, rows]), *X.shape)
    scores += intercepts
    return scores


def as_bytes(X: Floats) -> NDArray[np.uint8] | None:
    """X itself if it holds only whole numbers from 0 to 255, as category codes mostly do."""
    codes = np.empty(X.shape, dtype=np.uint8)
    with np.errstate(invalid="ignore"):
        for rows in blocks(*X.shape):
            codes[rows] = X[rows]
            if not (codes[rows] == X[rows]).all():
                return None
    return codes


def count_categories(X: Floats, y: Ints, K: int) -> tuple[Ints, Floats, Ints]:
    """Each column's number of categories, all of them end to end (c,), and their counts (K, c)."""
    (n, d), codes = X.shape, as_bytes(X)
    if codes is None:
        values, tables = [], []
        for column in as_matrix(X).T:
            seen, positions = np.unique(column, return_inverse=True)
            values.append(seen)
            tables.append(np.bincount(positions * K + y, minlength=len(seen) * K).reshape(-1, K))
        return np.array([len(v) for v in values]), np.concatenate(values), np.concatenate(tables).T
    span = int(codes.max()) + 1
    table, starts = np.zeros(K * d * span, dtype=np.intp), np.arange(d) * span
    size = max(BLOCK_VALUES // d, K * span)  # No block is smaller than the table that it adds to.
    firsts = np.arange(K)[:, None] * (d * span) + starts  # (K, d), the cell of each code 0
    for start in range(0, n, size):
        cells = firsts.take(y[start : start + size], axis=0)
        cells += codes[start : start + size]
        table += np.bincount(cells.ravel(), minlength=len(table))
    by_class = table.reshape(K, d * span)
    used = np.flatnonzero(by_class.any(axis=0))
    return np.bincount(used // span), (used % span).astype(np.float64), by_class[:, used]
