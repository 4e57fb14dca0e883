"""Chooses how to search for neighbours, and builds each search when it is first needed.

The searches run from the quickest to the surest: a k-d tree where it suits, a float32 screen, a
float64 screen, and a scan of all the distances. Each passes on the queries that it cannot narrow
down. Whichever finds a query's candidates, `neighbor_order` has the last word.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from twinlearn.core.types import TIE
from twinlearn_fast.arrays import BLOCK_VALUES, Floats, Ints, blocks
from twinlearn_fast.neighbor_bounds import Precision, Search, where_true
from twinlearn_fast.neighbor_order import GRAIN, choose, lengths, rounding
from twinlearn_fast.neighbor_screen import DirectScreen, ProductScreen
from twinlearn_fast.neighbor_tree import KDTree, leaf_rows
from twinlearn_fast.threads import in_parts, threads_for

SCAN_VALUES = 2**13  # Up to this many differences in all, it is quickest to take every one.
TREE_FEATURES = 5  # With more features, a query reaches too many leaves.
TREE_LEAVES = (64, 12)  # The tree pays from this many leaves × 2ᵈ: for p = 2, and for other p.
TREE_PAIRS = 2**19  # With fewer queries × rows, brute force is over before the tree gets going.
COPY_ROWS = 512  # Fewer rows are not worth searching for copies.
PAIRS_PER_VALUE = 8  # Screening this many pairs takes about as long as reading one value.
ORDER_PAIRS = 2**14  # Candidates are gathered up to about this many before they are ordered.


class Scan:
    """Measures every distance. It never passes a query on."""

    def __init__(self, X: Floats, k: int, p: float) -> None:
        self.X, self.k, self.p = X, k, p
        self.block = max(1, BLOCK_VALUES // X.size)

    def candidates(self, Q: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and a row, in order of query."""
        n, d = self.X.shape
        D = np.empty((len(Q), n))
        for block in blocks(n, d):
            gaps = self.X[block] - Q[:, None]
            D[:, block] = lengths(gaps.reshape(-1, d), self.p).reshape(len(Q), -1)
        kth = np.partition(D, self.k - 1, axis=1)[:, self.k - 1, None]
        return where_true(kth * (1 + TIE + rounding(d)) + GRAIN >= D)


def without_spare_copies(X: Floats, k: int) -> Ints | None:
    """The rows to search, or None for all. Alg. 10.1 never takes a row's copies after the k-th."""
    n, d = X.shape
    if n < COPY_ROWS:
        return None
    # Equal rows have equal keys. Unequal rows that share one are told apart below.
    keys = np.empty(n, np.uint64)
    odd = np.cumprod(np.full(d, 0x9E3779B97F4A7C15, np.uint64))
    for block in blocks(n, d):
        bits = X[block].view(np.uint64)
        keys[block] = (bits ^ (bits >> 32)) @ odd
    ranked = np.sort(keys)
    if np.count_nonzero(ranked[k:] == ranked[:-k]) <= k:  # So few cannot crowd a query.
        return None
    order = keys.argsort(kind="stable")
    repeats = np.zeros(n, bool)  # Whether each row, in that order, equals the one before.
    for block in blocks(n - 1, d):
        repeats[1:][block] = (X[order[1:][block]] == X[order[:-1][block]]).all(axis=1)
    position = np.arange(n)
    earlier = position - np.maximum.accumulate(np.where(repeats, 0, position))
    return np.sort(order[earlier < k])


class Index:
    """Finds the k nearest rows of X by Eq. 10.1 and Alg. 10.1."""

    def __init__(self, X: Floats, k: int, p: float) -> None:
        self.k, self.p = k, p
        self.kept = without_spare_copies(X, k)
        self.X = X if self.kept is None else X.take(self.kept, axis=0)

    def search(self, Q: Floats) -> tuple[Floats, Ints]:
        """The (m, k) distances and rows of each query's neighbours."""
        distances, rows = np.empty((len(Q), self.k)), np.full((len(Q), self.k), -1)
        waiting = np.arange(len(Q))

        def serve(search: Search, waiting: Ints, share: slice) -> None:
            points = Q.take(waiting[share], axis=0)
            for part, queries, candidates in _gather(search, points):
                served, D, R = choose(self.X, points[part], queries, candidates, self.k, self.p)
                served = waiting[share][part].take(served)
                distances[served], rows[served] = D, R

        with np.errstate(over="ignore", under="ignore"):
            for search in self._searches(len(Q)):
                threads = threads_for(len(waiting) * len(self.X) // PAIRS_PER_VALUE)
                in_parts(partial(serve, search, waiting), len(waiting), threads)
                waiting = (rows[:, 0] < 0).nonzero()[0]
                if not len(waiting):
                    break
        return distances, rows if self.kept is None else self.kept.take(rows)

    def _searches(self, m: int) -> Iterator[Search]:
        n, d = self.X.shape
        if m * n * d > SCAN_VALUES:
            leaves = n // leaf_rows(self.k)
            if (
                d <= TREE_FEATURES
                and leaves >= TREE_LEAVES[self.p != 2] << d
                and m * n > TREE_PAIRS
            ):
                yield self._tree
            yield self._rough_screen
            yield self._fine_screen
        yield Scan(self.X, self.k, self.p)

    @cached_property
    def _tree(self) -> Search:
        return KDTree(self.X, self.k, self.p)

    @cached_property
    def _rough_screen(self) -> Search:
        return self._screen(np.float32)

    @cached_property
    def _fine_screen(self) -> Search:
        return self._screen(np.float64)

    def _screen(self, precision: Precision) -> Search:
        if self.p == 2:
            return ProductScreen(self.X, self.k, precision)
        return DirectScreen(self.X, self.k, self.p, precision)


def _gather(search: Search, Q: Floats) -> Iterator[tuple[slice, Ints, Ints]]:
    """Runs of queries, each with its candidate pairs. Queries count from the start of their run."""
    found: list[tuple[Ints, Ints]] = []
    first = pairs = 0
    for start in range(0, len(Q), search.block):
        stop = start + search.block
        queries, rows = search.candidates(Q[start:stop])
        found.append((queries + (start - first), rows))
        pairs += len(rows)
        if pairs >= ORDER_PAIRS or (pairs and stop >= len(Q)):
            queries, rows = found[0] if len(found) == 1 else map(np.concatenate, zip(*found))
            yield slice(first, stop), queries, rows
            found, first, pairs = [], stop, 0
