"""The best split of every node in a level, by counting. It suits features with few values.

One `bincount` tallies the rows by slot, rank and cell, where a cell is one class in one node. A
running sum over the ranks then gives the left child's counts at every threshold. The histogram is
exact, since a bin is one value. A rank that a node lacks repeats the split before it, and loses
the tie to it. Cells that hold no row are left out once they are the majority, so the work does not
grow with the number of classes.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from twinlearn.core.specs.tree import Growth
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Ints
from twinlearn_fast.levels import NO_SPLIT, Level, Ranked, Whole, slot_blocks

T = TypeVar("T", bound=np.generic)

FULL_CELLS = 0.4  # With this share of the cells in use, keeping the empty ones is cheaper.
SPARSE = 0.15  # With fewer values than this above their column's lowest, count only those.
WIDE = 256  # From this many counts at each rank, adding rank to rank beats `cumsum`.


class Cells:
    """Where each class of each node is tallied, along a histogram's last axis."""

    def __init__(self, level: Level, n_used: int) -> None:
        self.n_nodes, n_classes = level.counts.shape
        self.starts: Ints | None = None  # Each node's first cell, if empty cells are left out.
        if n_used >= FULL_CELLS * level.counts.size:
            self.totals = level.counts.T.ravel()
            self.of_row = level.labels * self.n_nodes + level.node
        else:
            used = (level.counts.ravel() > 0).nonzero()[0]
            position = np.empty(level.counts.size, dtype=np.intp)
            position[used] = np.arange(n_used)
            self.totals = level.counts.take(used)
            self.of_row = position.take(level.node * n_classes + level.labels)
            self.starts = used.searchsorted(np.arange(0, level.counts.size, n_classes))

    def over_classes(self, combine: np.ufunc, values: NDArray[T]) -> NDArray[T]:
        """Values for each split and cell, (B, C), combined for each split and node, (B, N)."""
        if self.starts is None:
            return np.asarray(combine.reduce(values.reshape(len(values), -1, self.n_nodes), axis=1))
        starts = np.arange(0, values.size, values.shape[1])[:, None] + self.starts
        return combine.reduceat(values.ravel(), starts.ravel()).reshape(starts.shape)


def count_splits(
    data: Ranked, level: Level, features: Ints | None, growth: Growth, n_used: int
) -> Ints:
    """Alg. 8.1, each node's best split as slot × n_ranks + rank, or NO_SPLIT."""
    cells, sizes = Cells(level, n_used), level.sizes
    n_slots = data.d if features is None else len(features)
    scores = np.empty(
        (n_slots * data.n_ranks, len(sizes))
    )  # N × gain, plus a constant of the node.
    correct = np.empty_like(scores) if growth.criterion == "error" else None
    for block in slot_blocks(n_slots, max(len(level.rows), data.n_ranks * len(cells.totals))):
        span = slice(block.start * data.n_ranks, block.stop * data.n_ranks)
        left = _left_counts(data, level, features, block, cells)  # (B, C)
        right = cells.totals - left
        n_left = cells.over_classes(np.add, left)  # (B, N)
        n_right = sizes - n_left
        too_small = np.minimum(n_left, n_right) < growth.min_samples_leaf
        if correct is not None:
            correct[span] = cells.over_classes(np.maximum, left)
            correct[span] += cells.over_classes(np.maximum, right)
            np.putmask(correct[span], too_small, 0)
        score = scores[span]
        if growth.criterion == "entropy":
            table = data.c_log_c
            within = cells.over_classes(np.add, table.take(left) + table.take(right))
            np.subtract(within, table.take(n_left) + table.take(n_right), out=score)
        else:
            np.divide(cells.over_classes(np.add, left * left), np.maximum(n_left, 1), out=score)
            score += cells.over_classes(np.add, right * right) / np.maximum(n_right, 1)
        np.putmask(score, too_small, -np.inf)
    if correct is not None:
        np.putmask(scores, correct < correct.max(axis=0), -np.inf)
    best = np.maximum.reduce(scores, axis=0)
    return np.asarray(
        np.where(best > -np.inf, (scores >= best - TIE * sizes).argmax(axis=0), NO_SPLIT)
    )


def _left_counts(
    data: Ranked, level: Level, features: Ints | None, block: slice, cells: Cells
) -> Ints:
    """The weight in each cell at or below each rank of each slot, as (S × n_ranks, C)."""
    n_slots, n_cells = block.stop - block.start, len(cells.totals)
    count = _sparse_tally if data.share_above_lowest < SPARSE else _tally
    tally = count(data.gather(level, features, block), data.n_ranks, level.weights, cells)
    if n_slots * n_cells < WIDE:
        tally = tally.cumsum(axis=1)
    else:
        for rank in range(1, data.n_ranks):
            at_rank = tally[:, rank]
            at_rank += tally[:, rank - 1]
    return tally.reshape(-1, n_cells)


def _tally(ranks: Whole, n_ranks: int, weights: Ints | None, cells: Cells) -> Ints:
    """The weight at each slot, rank and cell, from the (S, m) ranks."""
    n_slots, per_slot = len(ranks), n_ranks * len(cells.totals)
    where = np.multiply(ranks, len(cells.totals), dtype=np.intp)
    where += cells.of_row
    if n_slots > 1:
        where += np.arange(0, n_slots * per_slot, per_slot)[:, None]
    tiled = None if weights is None else np.concatenate([weights] * n_slots, dtype=np.float64)
    tally = np.bincount(where.ravel(), tiled, n_slots * per_slot).astype(np.intp, copy=False)
    return tally.reshape(n_slots, n_ranks, -1)


def _sparse_tally(ranks: Whole, n_ranks: int, weights: Ints | None, cells: Cells) -> Ints:
    """The same where most ranks are 0, as in one-hot columns: those are what the rest leave."""
    above = (ranks != 0).ravel().nonzero()[0]
    slot = above // ranks.shape[1]
    row = above - slot * ranks.shape[1]
    where = (slot * n_ranks + ranks.take(above).astype(np.intp)) * len(
        cells.totals
    ) + cells.of_row.take(row)
    size, taken = (
        len(ranks) * n_ranks * len(cells.totals),
        None if weights is None else weights[row],
    )
    tally = (
        np.bincount(where, taken, size).astype(np.intp, copy=False).reshape(len(ranks), n_ranks, -1)
    )
    tally[:, 0] = cells.totals - tally.sum(axis=1)
    return tally
