"""Sending many rows down many trees at once.

Every pair of a row and a tree takes one step down in the same few numpy calls. A leaf points to
itself, so a pair that has arrived needs no test at each step: finished pairs are dropped only when
they are a good part of the work. The comparisons are the reference's, in float64.
"""

from functools import cached_property
from typing import TypeAlias

import numpy as np

from twinlearn.core.tree_record import NO_FEATURE
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.levels import Whole

PAIRS = 2**17  # Pairs that descend together. With fewer, threads queue for the interpreter.
STRAGGLERS = 2**14  # A group's last pairs wait for the other groups', so that calls stay large.
FEW_PAIRS = 32  # This many walk faster in plain Python.
SMALL_TABLE = 2**14  # Up to this many rows times nodes, put every question to every row.
STILL_GOING = 0.6  # Drop the finished pairs when no more than this share is unfinished.
TOP_LEVELS = 3  # That is also the cheaper way down the first few levels of any tree,
TOP_ROWS = 2**9  # given this many rows,
TOP_TREES = 8  # and this many trees to share the cost of turning the rows into columns.

# Pairs on their way: each one's place in the result, its node, and where its row starts in X.
Pairs: TypeAlias = tuple[Ints, Ints, Ints]


class Router:
    """The nodes of T trees, laid out for descent. A right child follows its left sibling."""

    def __init__(self, node_counts: Ints, feature: Ints, threshold: Floats, counts: Whole) -> None:
        splits = feature != NO_FEATURE
        left = 2 * splits.cumsum() - 1 + np.arange(len(node_counts)).repeat(node_counts)
        self.shift = max(0, int(feature.max())).bit_length()
        self.mask = (1 << self.shift) - 1
        # The left child and the feature share a word, which saves a gather at each step.
        self.code = np.where(
            splits, left << self.shift | feature, np.arange(len(left)) << self.shift
        )
        self.limit = np.where(splits, threshold, np.inf)
        self.roots: Ints = node_counts.cumsum() - node_counts
        self.winner: Ints = counts.argmax(axis=1)  # The first of the commonest classes.

    def leaves(self, X: Floats) -> Ints:
        """Alg. 8.4, the leaf that each row reaches in each tree, as (T, n)."""
        (n, d), n_trees, values = X.shape, len(self.roots), X.ravel()
        if n * n_trees <= FEW_PAIRS:
            nodes = [root for root in self.roots.tolist() for _ in range(n)]
            walked = self._walk(values, nodes, [*range(0, n * d, d)] * n_trees)
            return np.array(walked).reshape(n_trees, n)
        if n * len(self.code) <= SMALL_TABLE:
            return self._by_table(X)
        found = np.empty(n_trees * n, dtype=np.intp)
        group = min(n_trees, max(1, PAIRS // n))
        offsets = np.concatenate([np.arange(0, n * d, d)] * group)
        use_top = n >= TOP_ROWS and n_trees >= max(TOP_TREES, d // 4)
        columns = np.ascontiguousarray(X.T) if use_top else None
        waiting = []
        for t in range(0, n_trees, group):
            roots = self.roots[t : t + group]
            node = roots.repeat(n) if columns is None else self._top(columns, roots)
            pairs = np.arange(t * n, t * n + len(node)), node, offsets[: len(node)]
            waiting.append(
                pairs if group == n_trees else self._descend(values, pairs, found, STRAGGLERS)
            )
        place, node, offset = (
            waiting[0] if len(waiting) == 1 else map(np.concatenate, zip(*waiting))
        )
        place, node, offset = self._descend(values, (place, node, offset), found, FEW_PAIRS)
        found[place] = self._walk(values, node.tolist(), offset.tolist())
        return found.reshape(n_trees, n)

    def _by_table(self, X: Floats) -> Ints:
        """Work out where each row would go from each node. Then a step is a single gather."""
        starts = np.arange(0, len(X) * len(self.code), len(self.code))
        table = starts[:, None] + (self.code >> self.shift)  # (n, N)
        table += X.take(self.code & self.mask, axis=1) > self.limit
        at = self.roots[:, None] + starts
        for _ in range(self._depth):
            at = table.take(at)
        return np.asarray(at - starts)

    @cached_property
    def _depth(self) -> int:
        """The most steps that any pair can need."""
        depth, nodes = 0, self.roots
        while len(left := self.code[nodes[self.limit[nodes] < np.inf]] >> self.shift):
            depth, nodes = depth + 1, np.concatenate([left, left + 1])
        return depth

    def _top(self, columns: Floats, roots: Ints) -> Ints:
        """Each pair's node after the first levels. Comparing whole columns needs no gather."""
        nodes = roots[:, None]  # (G, 2^level)
        turns = np.zeros((len(roots), columns.shape[1]), dtype=np.uint8)  # A bit for each level.
        for _ in range(TOP_LEVELS):
            code, limit = self.code.take(nodes), self.limit.take(nodes)
            answers = (columns.take(code & self.mask, axis=0) > limit[:, :, None]).view(np.uint8)
            bit = 1
            while answers.shape[1] > 1:  # Keep the answers on the side that the row took.
                left, right = answers[:, 0::2], answers[:, 1::2]
                answers = left ^ ((left ^ right) & (turns & bit > 0).view(np.uint8)[:, None])
                bit += bit
            turns += turns
            turns += answers[:, 0]
            child = code >> self.shift
            nodes = np.stack([child, child + (limit < np.inf)], axis=-1).reshape(len(roots), -1)
        return nodes.take(turns + np.arange(0, nodes.size, nodes.shape[1])[:, None]).ravel()

    def _descend(self, values: Floats, pairs: Pairs, found: Ints, until: int) -> Pairs:
        """Step down, writing leaves into `found`, and return the last `until` pairs or fewer."""
        place, node, offset = pairs
        code, limits, shift, mask = self.code, self.limit, self.shift, self.mask
        check = False
        while len(node) > until:
            limit = limits.take(node)
            if check:  # Every other step is often enough.
                going = limit < np.inf
                if np.count_nonzero(going) <= STILL_GOING * len(node):
                    found[place] = node
                    keep = going.nonzero()[0]
                    place, node, offset = place.take(keep), node.take(keep), offset.take(keep)
                    limit = limit.take(keep)
            check = not check
            node = code.take(node)
            where = node & mask
            where += offset
            node >>= shift
            node += values.take(where) > limit
        return place, node, offset

    def _walk(self, values: Floats, nodes: list[int], offsets: list[int]) -> list[int]:
        """One pair at a time. A memoryview hands out plain numbers faster than an array does."""
        x = values.data.cast("B").cast("d")  # By way of bytes, since X need not be aligned.
        code, limit = self.code.data, self.limit.data
        shift, mask, found = self.shift, self.mask, []
        for node, offset in zip(nodes, offsets):
            while (left := (word := code[node]) >> shift) != node:
                node = left + (x[offset + (word & mask)] > limit[node])
            found.append(node)
        return found
