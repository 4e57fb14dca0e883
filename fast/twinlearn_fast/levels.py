"""What level-wise growth works on: the features as ranks, and the rows of one level's nodes.

A split depends only on the order of a feature's values. So each column is sorted once, and from
then on a value is its rank among the column's distinct values: a small whole number, exact in
any units, that can be counted in a histogram or packed into a sort key.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.impurity import x_log_x

Whole: TypeAlias = NDArray[np.integer[Any]]  # Of whichever width holds the values.

BLOCK = 2**17  # Values handled by one numpy call: few enough for the cache, plenty for a thread.
TRANSPOSE_VALUES = 2**22  # How much of X is turned from rows into columns at a time.
NO_SPLIT = np.iinfo(np.intp).max


def slot_blocks(n_slots: int, width: int) -> Iterator[slice]:
    """Runs of features, each with `width` values, that make about a block."""
    size = max(1, BLOCK // width)
    return (slice(start, min(start + size, n_slots)) for start in range(0, n_slots, size))


class Level(NamedTuple):
    """The m rows that are in N nodes, in any order. The nodes may be from different trees."""

    rows: Ints  # (m,) positions in X.
    node: Ints  # (m,)
    labels: Ints  # (m,)
    weights: Ints | None  # (m,) how often the bootstrap drew each row. None is once each.
    counts: Ints  # (N, K) weighted.
    sizes: Ints  # (N,) weighted.

    def only(self, nodes: Ints) -> "Level":
        """These nodes, given in rising order, and their rows."""
        if len(nodes) == len(self.sizes):
            return self
        position = np.full(len(self.sizes), -1)
        position[nodes] = np.arange(len(nodes))
        node = position.take(self.node)
        keep = (node >= 0).nonzero()[0]
        return Level(
            self.rows.take(keep),
            node.take(keep),
            self.labels.take(keep),
            None if self.weights is None else self.weights.take(keep),
            self.counts.take(nodes, axis=0),
            self.sizes.take(nodes),
        )

    def repeated(self, times: int) -> "Level":
        """The level several times over, so that each copy of a node can try other features."""
        if times == 1:
            return self
        return Level(
            np.concatenate([self.rows] * times),
            (self.node + len(self.sizes) * np.arange(times)[:, None]).ravel(),
            np.concatenate([self.labels] * times),
            None if self.weights is None else np.concatenate([self.weights] * times),
            np.concatenate([self.counts] * times),
            np.concatenate([self.sizes] * times),
        )


def make_level(
    rows: Ints, node: Ints, labels: Ints, weights: Ints | None, n_nodes: int, n_classes: int
) -> Level:
    """A level, with its nodes' class counts."""
    cell = node * n_classes
    cell += labels
    tally = np.bincount(cell, weights, n_nodes * n_classes).astype(np.intp, copy=False)
    counts = tally.reshape(n_nodes, n_classes)
    return Level(rows, node, labels, weights, counts, np.add.reduce(counts, axis=1))


class Ranked:
    """X by columns, as ranks. values[first[j] + r] is the value with rank r in column j."""

    def __init__(self, X: Floats) -> None:
        self.n, self.d = n, d = X.shape
        ranks = np.empty((d, n), dtype=np.min_scalar_type(n))
        distinct = np.empty(d, dtype=np.intp)
        values = []
        for block, columns in _columns(X):  # (S, n)
            order = columns.argsort(axis=1)
            order += np.arange(0, columns.size, n)[:, None]
            ordered = columns.take(order)
            new = np.empty(columns.shape, dtype=bool)
            np.not_equal(ordered[:, 1:], ordered[:, :-1], out=new[:, 1:])
            new[:, 0] = False
            rank = new.cumsum(axis=1, dtype=ranks.dtype)
            ranks[block].ravel()[order] = rank
            new[:, 0] = True
            values.append(ordered[new])
            distinct[block] = rank[:, -1] + 1
        self.values: Floats = np.concatenate(values)
        self.first: Ints = distinct.cumsum() - distinct
        self.n_ranks = int(distinct.max())
        self.ranks: Whole = ranks.astype(np.min_scalar_type(self.n_ranks), copy=False)  # (d, n)
        self.share_above_lowest = np.count_nonzero(self.ranks) / self.ranks.size

    def gather(self, level: Level, features: Ints | None, block: slice) -> Whole:
        """The level's rows' ranks in a block of slots, as (S, m).

        Slot s of node t holds the feature features[s, t]. With no features given it is feature s.
        """
        if features is None:
            return self.ranks[block].take(level.rows, axis=1)
        where = (features[block] * self.n).take(level.node, axis=1)
        where += level.rows
        return np.asarray(self.ranks.take(where))

    @cached_property
    def c_log_c(self) -> Floats:
        """c log₂ c for every count c that a node can have, so that entropy needs no logarithm."""
        return x_log_x(np.arange(self.n + 1.0))

    @cached_property
    def c_log_c_parts(self) -> NDArray[np.complex128]:
        """The same, as a coarse part whose sums are exact, and a tiny rest in the imaginary part.

        A running sum of these loses nothing to the large nodes that it has passed through.
        """
        coarse = np.round(self.c_log_c * 2**16) / 2**16
        return np.asarray(coarse + 1j * (self.c_log_c - coarse))


def _columns(X: Floats) -> Iterator[tuple[slice, Floats]]:
    """Blocks of columns, each contiguous. Short strips of rows keep the copying in cache."""
    n, d = X.shape
    width = max(8, TRANSPOSE_VALUES // n)  # Eight values share a cache line.
    for start in range(0, d, width):
        part = X[:, start : start + width]
        columns = np.empty(part.shape[::-1])
        for strip in slot_blocks(n, len(columns)):
            columns[:, strip] = part[strip].T
        for block in slot_blocks(len(columns), n):
            yield slice(start + block.start, start + block.stop), columns[block]
