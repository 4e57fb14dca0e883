"""The best split of every node in a level, by sorting. It suits features with many values.

The slots are sorted and scored a block at a time. A block passes on only the cuts that are tied
for its own best, which must include any that are tied for the best of all.
"""

from typing import NamedTuple

import numpy as np

from twinlearn.core.specs.tree import Growth
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Bools, Floats, Ints
from twinlearn_fast.levels import NO_SPLIT, Level, Ranked, slot_blocks
from twinlearn_fast.sort_keys import Layout, Scores, key_fields
from twinlearn_fast.sweeps import ManyClasses, TwoClasses

KEY_BITS = 63


class Finalists(NamedTuple):
    """Cuts that are tied for the best of their node, within their block."""

    node: Ints
    split: Ints
    gain: Floats
    correct: Floats


def scan_splits(data: Ranked, level: Level, features: Ints | None, growth: Growth) -> Ints:
    """Alg. 8.1, each node's best split as slot × n_ranks + rank, or NO_SPLIT."""
    n_nodes, n_classes = level.counts.shape
    if n_nodes > 1 and key_fields(data, level)[-1] + (n_nodes - 1).bit_length() > KEY_BITS:
        return np.concatenate(
            [
                scan_splits(
                    data, level.only(half), None if features is None else features[:, half], growth
                )
                for half in np.array_split(np.arange(n_nodes), 2)
            ]
        )
    layout, slack = Layout(data, level), TIE * level.sizes.astype(np.float64)
    sweep = TwoClasses(layout, growth) if n_classes == 2 else ManyClasses(layout, growth)
    found = [
        _finalists(sweep.scores(layout.sorted_keys(features, block)), block.start, slack)
        for block in slot_blocks(data.d if features is None else len(features), len(level.rows))
    ]
    node, split = found[0].node, found[0].split
    if len(found) > 1:
        node, split, gain, correct = map(np.concatenate, zip(*found))
        if growth.criterion == "error":
            gain[~_near_best(node, correct, np.zeros(n_nodes))] = -np.inf
        tied = _near_best(node, gain, slack)
        node, split = node[tied], split[tied]
    first = np.full(n_nodes, NO_SPLIT)
    np.minimum.at(first, node, split)
    return first


def _finalists(scores: Scores, first_slot: int, slack: Floats) -> Finalists:
    cuts, gain, correct = scores
    layout = cuts.layout
    if correct is not None:
        cuts.keep_best(correct, 0.0)
    cuts.keep_best(gain, slack)
    kept = cuts.valid.ravel().nonzero()[0]
    flat = cuts.flat.take(kept) if cuts.few else kept
    keys = cuts.keys.take(flat).astype(np.intp)
    rank = (keys & (1 << layout.node_shift) - 1) >> layout.rank_shift
    split = (flat // cuts.keys.shape[1] + first_slot) * layout.data.n_ranks + rank
    gain = gain.take(kept)
    return Finalists(
        keys >> layout.node_shift, split, gain, gain if correct is None else correct.take(kept)
    )


def _near_best(node: Ints, scores: Floats, slack: Floats) -> Bools:
    best = np.full(len(slack), -np.inf)
    np.maximum.at(best, node, scores)
    return np.asarray(scores >= (best - slack).take(node))
