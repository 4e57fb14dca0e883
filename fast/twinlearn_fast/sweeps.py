"""Every cut's score, from running sums along a level's sorted keys.

A score is N × gain, give or take a constant of the node, and is never below 0 but for rounding.
Sums are exact until the last step, so the tie rule sees the full accuracy of float64.
"""

from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from twinlearn.core.specs.tree import Growth
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.levels import Whole
from twinlearn_fast.sort_keys import Cuts, Layout, Scores

T = TypeVar("T", bound=np.generic)


class TwoClasses:
    """With two classes, a cut is known by its left child's size and its count of class 1."""

    def __init__(self, layout: Layout, growth: Growth) -> None:
        self.layout, self.growth = layout, growth
        self.node_ones = layout.level.counts[:, 1]

    def scores(self, keys: Whole) -> Scores:
        """Eq. 8.2 at each cut of a block of sorted keys, (S, m)."""
        layout = self.layout
        tags = np.bitwise_and(keys, (1 << layout.rank_shift) - 1, dtype=np.intp)
        if layout.level.weights is None:
            n_left, ones = layout.places, layout.running(tags, self.node_ones)
        else:  # One running sum carries both counts, in the two halves of a word.
            both = layout.running(self.steps.take(tags), self.node_ones << 32 | layout.level.sizes)
            n_left = both & 0xFFFFFFFF
            ones = np.right_shift(both, 32, out=both)
        cuts = Cuts(layout, keys, n_left, self.growth.min_samples_leaf)
        n_left, ones = cuts.at(n_left), cuts.at(ones)
        if self.growth.criterion == "entropy":
            return Scores(cuts, self._entropy(cuts, n_left, ones))
        gain = self._gini(cuts, n_left, ones)
        if self.growth.criterion == "gini":
            return Scores(cuts, gain)
        n_right, others = cuts.at(layout.size) - n_left, cuts.at(self.all_ones) - ones
        correct = np.maximum(ones, n_left - ones) + np.maximum(others, n_right - others)
        return Scores(cuts, gain, correct.astype(np.float64))

    def _gini(self, cuts: Cuts, n_left: Ints, ones: Ints) -> Floats:
        """N × gain = 2N e² / (N_left N_right), where e is the left's surplus of class 1."""
        if self.layout.level.weights is None:
            expected, scale = map(cuts.at, self.unweighted_terms)
        else:
            expected, scale = self._gini_terms(n_left, cuts if cuts.few else None)
        gain = ones.astype(np.float64)
        gain -= expected
        gain *= gain
        gain *= scale
        return gain

    def _gini_terms(self, n_left: Ints, cuts: Cuts | None) -> tuple[Floats, Floats]:
        """A useless cut's count of class 1, and 2N / (N_left N_right), at cuts or everywhere."""
        size, twice, share = self.node_terms if cuts is None else map(cuts.at, self.node_terms)
        left = n_left.astype(np.float64)
        scale = size - left
        scale *= left
        if cuts is None:
            scale[..., self.layout.lasts] = 1  # Nothing lies to the right of these.
        left *= share
        return left, np.divide(twice, scale, out=scale)

    def _entropy(self, cuts: Cuts, n_left: Ints, ones: Ints) -> Floats:
        """N × entropy is N log N − Σ c log c, over the class counts c."""
        table = self.layout.data.c_log_c
        n_right, others = cuts.at(self.layout.size) - n_left, cuts.at(self.all_ones) - ones
        gain = table.take(ones)
        gain += table.take(n_left - ones)
        gain += table.take(others)
        gain += table.take(np.subtract(n_right, others, out=others))
        if self.layout.level.weights is None:
            gain += cuts.at(self.unweighted_bits)
        else:
            gain += cuts.at(self.bits) - table.take(n_left) - table.take(n_right)
        return gain

    @cached_property
    def steps(self) -> Ints:
        """What each label and weight adds to the two halves."""
        weights = np.arange(1 << self.layout.weight_bits)
        return np.concatenate([weights, weights << 32 | weights])

    @cached_property
    def all_ones(self) -> Ints:
        return self.node_ones.repeat(self.layout.lengths)

    @cached_property
    def node_terms(self) -> tuple[Floats, Floats, Floats]:
        """At each position, its node's N, 2N and share of class 1."""
        size = self.layout.size.astype(np.float64)
        share = np.repeat(self.node_ones / self.layout.level.sizes, self.layout.lengths)
        return size, size + size, share

    @cached_property
    def bits(self) -> Floats:
        table, level = self.layout.data.c_log_c, self.layout.level
        bits = table.take(level.sizes) - table.take(level.counts).sum(axis=1)
        return np.repeat(bits, self.layout.lengths)

    @cached_property
    def unweighted_terms(self) -> tuple[Floats, Floats]:
        return self._gini_terms(self.layout.places, None)

    @cached_property
    def unweighted_bits(self) -> Floats:
        table, n_left = self.layout.data.c_log_c, self.layout.places
        return self.bits - table.take(n_left) - table.take(self.layout.size - n_left)


class ManyClasses:
    """A row that crosses the cut changes only its own class's term of the impurity.

    To know by how much, it needs the weight of its class that crossed before it. A stable radix
    sort by label gives that, so the cost for a row is the same for any number of classes.
    """

    def __init__(self, layout: Layout, growth: Growth) -> None:
        self.layout, self.growth = layout, growth
        level = layout.level
        n_nodes, n_classes = level.counts.shape
        self.label_type = np.min_scalar_type(n_classes - 1)
        self.squares = np.einsum("tk,tk->t", level.counts, level.counts)
        self.all_squares = self.squares.repeat(layout.lengths)
        # In that second order, the rows of each class of each node lie together.
        totals = level.counts.T.ravel()
        used = (totals > 0).nonzero()[0]
        lengths = totals = totals.take(used)
        if level.weights is not None:
            lengths = np.bincount(level.labels * n_nodes + level.node).take(used)
        self.total = totals.repeat(lengths)  # (m,) the weight of the row's class in its node.
        self.earlier = (totals.cumsum() - totals).repeat(lengths)  # (m,) and of those before it.

    def scores(self, keys: Whole) -> Scores:
        """Eq. 8.2 at each cut of a block of sorted keys, (S, m)."""
        layout, m = self.layout, keys.shape[1]
        labels = (keys & (1 << layout.rank_shift) - 1) >> layout.weight_bits
        order = labels.astype(self.label_type).argsort(axis=1, kind="stable")
        if len(keys) > 1:
            order += np.arange(0, keys.size, m)[:, None]
        weight: Ints | int = 1
        if layout.level.weights is None:
            n_left, after = layout.places, np.arange(1, m + 1) - self.earlier
        else:
            weights = np.bitwise_and(keys, (1 << layout.weight_bits) - 1, dtype=np.intp)
            weight = weights.take(order)
            after = weight.cumsum(axis=1)
            after -= self.earlier
            n_left = layout.running(weights, layout.level.sizes)
        before = after - weight  # The row's class on the left, before and after it crosses.
        cuts = Cuts(layout, keys, n_left, self.growth.min_samples_leaf)
        n_left = cuts.at(n_left)
        n_right = cuts.at(layout.size) - n_left

        if self.growth.criterion == "entropy":
            gain = self._entropy_change(cuts, order, before, after)
            table = layout.data.c_log_c
            gain += table.take(n_left + n_right) - table.take(n_left) - table.take(n_right)
            return Scores(cuts, gain)

        # Σ right² = Σ (total − left)² = Σ total² − 2 Σ total·left + Σ left²
        left = cuts.at(layout.running(_unsorted(order, (after + before) * weight), self.squares))
        cross = _unsorted(order, self.total * (2 * weight))
        right = left - cuts.at(layout.running(cross, 2 * self.squares))
        right += cuts.at(self.all_squares)
        gain = left / n_left
        gain += right / np.maximum(n_right, 1)
        if self.growth.criterion == "gini":
            return Scores(cuts, gain)
        return Scores(cuts, gain, cuts.at(self._correct(order, before, after)).astype(np.float64))

    def _entropy_change(self, cuts: Cuts, order: Ints, before: Ints, after: Ints) -> Floats:
        """The change in Σ c log c over both children. It is back at 0 by each node's end."""
        table = self.layout.data.c_log_c_parts
        steps = table.take(after)
        steps -= table.take(before)
        steps += table.take(self.total - after)
        steps -= table.take(self.total - before)
        change = cuts.at(_unsorted(order, steps).cumsum(axis=1))
        return np.asarray(change.real + change.imag)

    def _correct(self, order: Ints, before: Ints, after: Ints) -> Ints:
        """The largest count on the left plus the largest on the right, by running maxima."""
        # Each node is lifted above those before it, so that a maximum does not carry over.
        sizes = self.layout.level.sizes
        lift = (sizes.cumsum() - sizes).repeat(self.layout.lengths)
        correct: Ints = np.maximum.accumulate(_unsorted(order, after) + lift, axis=1) - lift
        lift = lift[-1] + sizes[-1] - lift - self.layout.size  # Now above those after it.
        remaining = _unsorted(order, self.total - before) + lift
        right = np.maximum.accumulate(remaining[:, ::-1], axis=1)[:, ::-1] - lift
        correct[:, :-1] += right[:, 1:]
        return correct


def _unsorted(order: Ints, values: NDArray[T]) -> NDArray[T]:
    """Values that are in the order of the labels, put back in the order of the keys."""
    result = np.empty(order.shape, dtype=values.dtype)
    flat = result.ravel()
    flat[order.ravel()] = np.broadcast_to(values, order.shape).ravel()
    return result
