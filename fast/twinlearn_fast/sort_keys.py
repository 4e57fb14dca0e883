"""A level's rows as sorted integer keys, and the places where they can be cut.

A row's node, rank, label and weight are packed into one integer, in that order. One in-place sort
of those keys lines up every node's rows by value, with nothing to gather afterwards. The nodes
take up the same positions in each slot, so whatever depends only on the position is worked out
once for the level.
"""

from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from twinlearn_fast.arrays import Bools, Floats, Ints
from twinlearn_fast.levels import Level, Ranked, Whole

T = TypeVar("T", bound=np.generic)

SHORT_KEY_BITS = 31  # Keys of 32 bits sort twice as fast as keys of 64.
FEW_CUTS = 0.45  # When ties leave under this share of the positions as cuts, score only those.


class Layout:
    """The keys' fields, and where the nodes lie once the keys are sorted."""

    def __init__(self, data: Ranked, level: Level) -> None:
        self.data, self.level = data, level
        self.weight_bits, self.rank_shift, self.node_shift = key_fields(data, level)
        short = self.node_shift + (len(level.sizes) - 1).bit_length() <= SHORT_KEY_BITS
        tags = level.node << (self.node_shift - self.weight_bits)
        tags |= level.labels
        if level.weights is not None:
            tags <<= self.weight_bits
            tags |= level.weights
        self.tags: Whole = tags.astype(np.int32) if short else tags  # (m,) all but the rank.
        self.lengths = level.sizes if level.weights is None else np.bincount(level.node)
        self.lasts = self.lengths.cumsum() - 1
        self.starts = self.lasts + 1 - self.lengths
        self.size = level.sizes.repeat(self.lengths)  # (m,) of the node at each position.

    def sorted_keys(self, features: Ints | None, block: slice) -> Whole:
        ranks = self.data.gather(self.level, features, block)  # (S, m)
        keys: Whole = np.multiply(ranks, 1 << self.rank_shift, dtype=self.tags.dtype)
        keys |= self.tags
        keys.sort(axis=1)
        return keys

    def running(self, steps: Ints, totals: Ints) -> Ints:
        """Running sums that start afresh at each node, given the nodes' totals. In place."""
        steps[..., self.starts[1:]] -= totals[:-1]
        return steps.cumsum(axis=-1, out=steps)

    @cached_property
    def places(self) -> Ints:
        """1, 2, 3, … within each node: the left child's size, when rows have no weights."""
        return np.asarray(np.arange(1, len(self.tags) + 1) - self.starts.repeat(self.lengths))


def key_fields(data: Ranked, level: Level) -> tuple[int, int, int]:
    """The bits at which a key's label, rank and node begin."""
    label = 0 if level.weights is None else int(level.weights.max()).bit_length()
    rank = label + (level.counts.shape[1] - 1).bit_length()
    return label, rank, rank + (data.n_ranks - 1).bit_length()


class Cuts:
    """The positions of a block after which a node may be cut: kept in place, or picked out."""

    def __init__(self, layout: Layout, keys: Whole, n_left: Ints, min_samples_leaf: int) -> None:
        self.layout, self.keys = layout, keys
        self.valid: Bools = np.empty(keys.shape, dtype=bool)
        values = (keys >> layout.rank_shift).ravel()
        np.not_equal(values[:-1], values[1:], out=self.valid.ravel()[:-1])
        self.valid[:, layout.lasts] = False
        if min_samples_leaf > 1:
            self.valid &= (n_left >= min_samples_leaf) & (n_left <= layout.size - min_samples_leaf)
        self.few = np.count_nonzero(self.valid) < FEW_CUTS * keys.size
        if self.few:
            self.flat = self.valid.ravel().nonzero()[0]
            self.position = self.flat - self.flat // keys.shape[1] * keys.shape[1]
            self.node = np.right_shift(
                values.take(self.flat), layout.node_shift - layout.rank_shift, dtype=np.intp
            )
            self.valid = np.ones(len(self.flat), dtype=bool)

    def at(self, values: NDArray[T]) -> NDArray[T]:
        """Values for each position (m,), or each slot and position (S, m), at the cuts."""
        if not self.few:
            return values
        return values.take(self.position if values.ndim == 1 else self.flat)

    def keep_best(self, scores: Floats, slack: Floats | float) -> None:
        """Drop the cuts that fall short of their node's best by more than the slack."""
        layout = self.layout
        scores *= self.valid
        if self.few:
            best = np.zeros(len(layout.starts))
            np.maximum.at(best, self.node, scores)
            self.valid &= scores >= (best - slack).take(self.node)
        else:
            top = scores[0] if len(scores) == 1 else np.maximum.reduce(scores, axis=0)
            best = np.maximum.reduceat(top, layout.starts)
            self.valid &= scores >= (best - slack).repeat(layout.lengths)


class Scores(NamedTuple):
    """How good each cut is. The error criterion goes by `correct` first, and then by Gini."""

    cuts: Cuts
    gain: Floats
    correct: Floats | None = None  # The rows that the two children's majorities get right.
