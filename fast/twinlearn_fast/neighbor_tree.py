"""A k-d tree, for many rows in few dimensions.

Each node halves its rows at the median of its widest feature. The tree is complete, so it needs
no pointers: node i has the children 2i and 2i + 1, and a whole level is built, or visited by all
queries, in a few numpy calls. The leaf that a query falls in bounds its k-th distance, and only
leaves within that distance are scored. `neighbor_bounds` says why no neighbour is missed.
"""

import numpy as np

from twinlearn_fast.arrays import Floats, Ints, blocks, floats
from twinlearn_fast.neighbor_bounds import MOST_PAIRS, Frame, Reals, uncrowded, where_true

LEAF_ROWS = 16  # A leaf has from this many rows to twice as many, and three for each neighbour.
MOST_LEAVES = 96  # A query that reaches more leaves is quicker by brute force.


def leaf_rows(k: int) -> int:
    """The fewest rows in a leaf."""
    return max(LEAF_ROWS, 3 * k)


class KDTree:
    """The rows of X, which must fill at least one leaf."""

    def __init__(self, X: Floats, k: int, p: float) -> None:
        n, d = X.shape
        self.k, self.frame = k, Frame(X, p, np.float64)
        self.depth = (n // leaf_rows(k)).bit_length() - 1
        self.leaves = leaves = 2**self.depth
        # Stand-ins, copied from rows all through X, make the leaves equally large.
        spare = -n % leaves
        source = np.concatenate([np.arange(n), np.arange(spare) * (n // max(spare, 1))])
        points = np.ascontiguousarray(self.frame.place(X).take(source, axis=0).T)  # (d, n + spare)

        self.feature = np.zeros(leaves, np.intp)
        self.left_ends, self.right_starts = np.zeros(leaves), np.zeros(leaves)
        order = np.arange(n + spare)
        for level in range(self.depth):
            moves = self._split(points.reshape(d, 2**level, -1))
            points, order = points.take(moves, axis=1), order.take(moves)

        self.points = points.reshape(d, leaves, -1)
        self.lows, self.highs = self.points.min(axis=2), self.points.max(axis=2)  # (d, leaves)
        points[:, order >= n] = np.inf
        self.rows = order.reshape(leaves, -1)
        self.block = max(1, MOST_PAIRS // (MOST_LEAVES * self.rows.shape[1]))

    def _split(self, points: Reals) -> Ints:
        """Split a level's (d, nodes, size) points. Returns their new order, left before right."""
        _, count, size = points.shape
        nodes, level, half = np.arange(count), slice(count, 2 * count), size // 2
        self.feature[level] = feature = np.ptp(points, axis=2).argmax(axis=0)
        values = points[feature, nodes]
        moves = values.argpartition(half, axis=1) + (nodes * size)[:, None]
        self.left_ends[level] = values.take(moves[:, :half]).max(axis=1)
        self.right_starts[level] = values.take(moves[:, half])
        return np.asarray(moves.ravel())

    def candidates(self, Q: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and a row, in order of query. A query with too many gets none."""
        Z = floats(self.frame.place(Q))
        home = self._scores(Z, self._home(Z))
        home.partition(self.k - 1, axis=1)
        limit, radius = self.frame.direct_limit(home[:, self.k - 1], Z)
        queries, leaves = self._reached(Z, radius)

        # The corner of a leaf's box that is nearest to the query scores no more than its rows do.
        points, limit = Z.take(queries, axis=0), limit.take(queries)
        corner = np.maximum(self.lows.take(leaves, axis=1), points.T)
        np.minimum(corner, self.highs.take(leaves, axis=1), out=corner)
        corner -= points.T
        keep = (self.frame.combine.reduce(self.frame.terms(corner)) <= limit).nonzero()[0]
        queries, leaves = queries.take(keep), leaves.take(keep)
        points, limit = points.take(keep, axis=0), limit.take(keep)

        size = self.rows.shape[1]
        near = np.empty((len(leaves), size), bool)
        for block in blocks(len(leaves), size):
            near[block] = self._scores(points[block], leaves[block]) <= limit[block, None]
        pairs, places = where_true(near)
        return queries.take(pairs), self.rows.take(leaves.take(pairs) * size + places)

    def _home(self, Z: Floats) -> Ints:
        """The leaf that each query falls in."""
        nodes, starts = np.ones(len(Z), np.intp), np.arange(0, Z.size, Z.shape[1])
        for _ in range(self.depth):
            values = Z.take(starts + self.feature.take(nodes))
            nodes = 2 * nodes + (values >= self.right_starts.take(nodes))
        return np.asarray(nodes - self.leaves)

    def _reached(self, Z: Floats, radius: Floats) -> tuple[Ints, Ints]:
        """Pairs of a query and each leaf that the cube around it may touch, in order of query."""
        lows, highs = Z - radius[:, None], Z + radius[:, None]
        queries = (radius >= 0).nonzero()[0]
        nodes = np.ones(len(queries), np.intp)
        for _ in range(self.depth):
            cells = queries * Z.shape[1] + self.feature.take(nodes)
            sides = np.empty((len(nodes), 2), bool)
            np.less_equal(lows.take(cells), self.left_ends.take(nodes), out=sides[:, 0])
            np.greater_equal(highs.take(cells), self.right_starts.take(nodes), out=sides[:, 1])
            children = sides.ravel().nonzero()[0]
            parents = children >> 1
            queries, nodes = queries.take(parents), 2 * nodes.take(parents) + (children & 1)
            if len(nodes) > MOST_LEAVES * len(Z):
                queries, nodes = uncrowded(queries, nodes, MOST_LEAVES)
        return uncrowded(queries, nodes - self.leaves, MOST_LEAVES)

    def _scores(self, Z: Floats, leaves: Ints) -> Reals:
        """(m, leaf size), from each of m points to the rows of its leaf."""
        gaps = self.points.take(leaves, axis=1)
        gaps -= Z.T[:, :, None]
        return np.asarray(self.frame.combine.reduce(self.frame.terms(gaps)))
