"""Brute-force searches, which score every row roughly and keep the few that could be neighbours.

`neighbor_bounds` says why none is missed. Finding the k-th score exactly would cost more than
the scores do. So the rows are dealt into piles: the k-th lowest of the piles' minima is the score
of k different rows or more, and is nearly as good.
"""

import math

import numpy as np

from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.neighbor_bounds import (
    MOST_PAIRS,
    Frame,
    Precision,
    Reals,
    uncrowded,
    where_true,
)

TILE_VALUES = 2**17  # Scores or differences that are made and reduced while still in cache.
SCORE_VALUES = 2**18  # Scores that are kept for one block of queries.
PRODUCT_QUERIES = 128  # A matrix product needs about this many queries to run at full speed.
TILE_WIDTH = 64  # Groups side by side in one tile of the product.
GROUP_SIZES = (4, 64)  # The fewest rows that are worth grouping, and the most in a group.
PILES = 64  # The least number of piles. There are also at least four for each neighbour.
CROWD = 2048  # With this many spare candidates, a query goes on to a more precise search.


def _kth_bound(scores: Reals, k: int) -> Reals:
    """For each line of (m, n) scores, a score that at least k of them do not exceed."""
    m, n = scores.shape
    piles = max(PILES, 4 * k, n // 32)
    if n >= 4 * piles:
        scores = scores[:, : n - n % piles].reshape(m, -1, piles).min(axis=1)
    return np.partition(scores, k - 1, axis=1)[:, k - 1]


def _most_candidates(n: int, k: int) -> int:
    return min(n, 16 * k + min(CROWD, n // 4))


def _under(scores: Reals, limit: Reals, most: int) -> tuple[Ints, Ints]:
    """The lines and columns of the scores within their line's limit, but for crowded lines."""
    mask = scores <= limit[:, None]
    if np.count_nonzero(mask) > most * len(mask):
        mask[mask.sum(axis=1) > most] = False
    return uncrowded(*where_true(mask), most)


class ProductScreen:
    """For p = 2. ‖q − z‖² − ‖q‖² is (−2q, 1)·(z, ‖z‖²), so one matrix product gives all scores.

    With many rows the scores would not fit in cache, and only each group's lowest is kept. The
    few groups under the limit are then scored again.
    """

    def __init__(self, X: Floats, k: int, precision: Precision) -> None:
        n, d = X.shape
        self.k, self.frame, self.most = k, Frame(X, 2, precision), _most_candidates(n, k)
        # This balances keeping n / size minima against scoring k groups again.
        size = 2 ** int(math.log2(max(1, n / (k * (d + 8)))) / 2)
        self.size = size = min(size, GROUP_SIZES[1]) if size >= GROUP_SIZES[0] else 1
        self.groups = n if size == 1 else -(-n // (size * TILE_WIDTH)) * TILE_WIDTH

        Z = np.zeros((size * self.groups, d + 1), precision)
        rows = self.frame.place(X, out=Z[:n, :d])
        Z[:n, d] = np.einsum("ij,ij->i", rows, rows)
        Z[n:, d] = np.finfo(precision).max / 4  # Padding, beyond every limit.
        if size == 1:
            self.columns = Z.T
            block = max(PRODUCT_QUERIES, SCORE_VALUES // n)
        else:
            # Row i is in group i mod groups, so that rows which were sorted together are parted.
            self.members = Z.reshape(size, -1, d + 1).transpose(1, 0, 2).copy()
            self.tiles = Z.reshape(size, -1, TILE_WIDTH, d + 1).transpose(1, 0, 3, 2).copy()
            block = PRODUCT_QUERIES
        self.block = max(1, min(block, MOST_PAIRS // self.most, 4 * MOST_PAIRS // self.groups))

    def candidates(self, Q: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and a row, in order of query. A query with too many gets none."""
        Z = self.frame.place(Q)
        A = np.ones((len(Z), Z.shape[1] + 1), Z.dtype)
        np.multiply(Z, -2, out=A[:, :-1])
        scores = A @ self.columns if self.size == 1 else self._minima(A)
        limit = self.frame.product_limit(_kth_bound(scores, self.k), Z).astype(Z.dtype)
        queries, groups = _under(scores, limit, self.most)
        if self.size == 1 or not len(queries):
            return queries, groups
        return self._rescore(A, limit, queries, groups)

    def _minima(self, A: Reals) -> Reals:
        """(m, groups), each group's lowest score."""
        m, tiles = len(A), len(self.tiles)
        step = min(tiles, max(1, TILE_VALUES // (m * self.size * TILE_WIDTH)))
        scores = np.empty((step, self.size, m, TILE_WIDTH), A.dtype)
        minima = np.empty((tiles, m, TILE_WIDTH), A.dtype)
        for start in range(0, tiles, step):
            part = np.matmul(A, self.tiles[start : start + step], out=scores[: tiles - start])
            np.minimum.reduce(part, axis=1, out=minima[start : start + step])
        return minima.transpose(1, 0, 2).reshape(m, -1)

    def _rescore(self, A: Reals, limit: Reals, queries: Ints, groups: Ints) -> tuple[Ints, Ints]:
        """The rows under the limit in each pair of a query and a group."""
        near = np.empty((len(queries), self.size), bool)
        step = max(1, TILE_VALUES // self.members[0].size)
        for start in range(0, len(queries), step):
            part = slice(start, start + step)
            members = self.members.take(groups[part], axis=0)  # (pairs, size, d + 1)
            scores = members @ A.take(queries[part], axis=0)[:, :, None]
            near[part] = scores[:, :, 0] <= limit.take(queries[part])[:, None]
        if np.count_nonzero(near) > self.most:
            crowded = np.bincount(queries, near.sum(axis=1)) > self.most
            near[crowded.take(queries)] = False
        pairs, places = where_true(near)
        return queries.take(pairs), groups.take(pairs) + places * self.groups


class DirectScreen:
    """For any p. It takes the differences themselves, a cache-sized tile at a time."""

    def __init__(self, X: Floats, k: int, p: float, precision: Precision) -> None:
        n, d = X.shape
        self.k, self.frame, self.most = k, Frame(X, p, precision), _most_candidates(n, k)
        self.columns = np.empty((d, 1, n), precision)
        self.frame.place(X, out=self.columns[:, 0].T)
        self.block = max(1, min(4 * SCORE_VALUES // n, MOST_PAIRS // self.most))

    def candidates(self, Q: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and a row, in order of query. A query with too many gets none."""
        Z = self.frame.place(Q)
        scores = self._scores(Z)
        limit, _ = self.frame.direct_limit(_kth_bound(scores, self.k), Z)
        return _under(scores, limit.astype(Z.dtype), self.most)

    def _scores(self, Z: Reals) -> Reals:
        (m, d), n = Z.shape, self.columns.shape[2]
        width = min(n, max(TILE_WIDTH, TILE_VALUES // d))
        height = max(1, TILE_VALUES // (d * width))
        scores, space = np.empty((m, n), Z.dtype), np.empty(d * height * width, Z.dtype)
        points = Z.T[:, :, None]
        with np.errstate():  # This restores the buffer size.
            np.setbufsize(64)  # Or numpy copies short lines to join them into long ones.
            for left in range(0, n, width):
                columns = self.columns[:, :, left : left + width]
                for top in range(0, m, height):
                    out = scores[top : top + height, left : left + width]
                    gaps = space[: d * out.size].reshape(d, *out.shape)
                    np.subtract(columns, points[:, top : top + height], out=gaps)
                    self.frame.combine.reduce(self.frame.terms(gaps), axis=0, out=out)
        return scores
