"""The best question to ask, at every node of a level at once.

The reference scores one split at a time. Here a level goes to `histograms` or to `scanning`,
whichever has less to do. Both score every split exactly and apply the reference's tie rule, so
the choice between them changes only the time taken.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.checks import check_choice
from twinlearn.core.specs.tree import CRITERIA, Growth
from twinlearn_fast.arrays import Floats, Ints, Keys, floats
from twinlearn_fast.histograms import count_splits
from twinlearn_fast.levels import NO_SPLIT, Level, Ranked, make_level
from twinlearn_fast.randomness import draw
from twinlearn_fast.scanning import scan_splits

__all__ = ["best_split", "midpoint"]

BINS_PER_ROW = 0.8  # Count rather than sort while a slot's histogram has no more bins than this,
SMALL_HISTOGRAM = 2**12  # or while all slots' have this few, since counting takes fewer calls.
DEARER_SCAN = 3  # A scan costs this many times more when there are over two classes.
RETRY_VALUES = 2**14  # Scanning this many values costs about as much as the calls that do it.


class Split(NamedTuple):
    """The question x[feature] <= threshold, and the class counts on its two sides."""

    feature: int
    threshold: float
    left: Ints
    right: Ints


def midpoint(low: ArrayLike, high: ArrayLike) -> Floats:
    """Eq. 8.7, a threshold between two neighbouring values: low ≤ θ < high."""
    low, high = floats(low), floats(high)
    middle = low / 2 + high / 2  # low + high could overflow.
    return np.where(middle < high, middle, low)[()]  # Between adjacent floats it may round up.


def best_split(
    X: ArrayLike,
    y: ArrayLike,
    criterion: str = "gini",
    min_samples_leaf: int = 1,
    features: Iterable[int] | None = None,
) -> Split | None:
    """Alg. 8.1, the split with the highest gain, if there is any. Labels are 0, 1, … K − 1."""
    check_choice("criterion", criterion, CRITERIA)
    X, labels = floats(X), np.asarray(y, dtype=np.intp)
    columns = list(range(X.shape[1]) if features is None else features)
    if not columns:
        return None
    data, n, n_classes = Ranked(X[:, columns]), len(X), int(labels.max()) + 1
    level = make_level(np.arange(n), np.zeros(n, dtype=np.intp), labels, None, 1, n_classes)
    growth = Growth(criterion, min_samples_leaf=max(1, min_samples_leaf))
    (choice,) = _search(data, level, None, growth).tolist()
    if choice == NO_SPLIT:
        return None
    slot, rank = divmod(choice, data.n_ranks)
    low, high = data.values[data.first[slot] + rank :][:2]
    left = np.bincount(labels[data.ranks[slot] <= rank], minlength=n_classes)
    return Split(columns[slot], float(midpoint(low, high)), left, level.counts[0] - left)


def choose_splits(
    data: Ranked, level: Level, growth: Growth, keys: Keys | None
) -> tuple[Ints, Ints, Ints]:
    """Alg. 9.2, the nodes that can split, with each one's feature and last rank on the left."""
    if keys is None or growth.max_features is None:
        choice = _search(data, level, None, growth)
        able = (choice != NO_SPLIT).nonzero()[0]
        return able, *np.divmod(choice.take(able), data.n_ranks)
    order = draw(keys[:, None], np.arange(data.d)).argsort(axis=1)  # (N, d)
    choice = _search(data, level, order[:, : growth.max_features].T, growth)
    stuck = (choice == NO_SPLIT).nonzero()[0]
    if len(stuck) and growth.max_features < data.d:
        choice[stuck] = _draw_more(
            data, level.only(stuck), order[stuck], growth, growth.max_features
        )
    able = (choice != NO_SPLIT).nonzero()[0]
    slot, rank = np.divmod(choice.take(able), data.n_ranks)
    return able, order[able, slot], rank


def _draw_more(data: Ranked, level: Level, order: Ints, growth: Growth, m: int) -> Ints:
    """For nodes that their first m features cannot split, the best of the first m that can."""
    choice = np.full(len(order), NO_SPLIT)
    stuck, start = np.arange(len(order)), m
    while True:
        # Several draws are tried side by side, each on its own copy of the node.
        wanted = max(start // m // 2, RETRY_VALUES // (m * len(level.rows)), 1)
        draws = min(wanted, -(-(data.d - start) // m))
        # A short last draw is filled up with its last feature, which loses the tie to itself.
        slots = np.minimum(np.arange(start, start + draws * m), data.d - 1).reshape(draws, m)
        features = order[stuck, slots.T[:, :, None]].reshape(m, -1)  # (m, draws × N)
        found = _search(data, level.repeated(draws), features, growth).reshape(draws, -1)
        np.add(found, slots[:, :1] * data.n_ranks, out=found, where=found != NO_SPLIT)
        choice[stuck] = first = found.min(axis=0)
        still, start = (first == NO_SPLIT).nonzero()[0], start + draws * m
        if start >= data.d or not len(still):
            return choice
        level, stuck = level.only(still), stuck.take(still)


def _search(data: Ranked, level: Level, features: Ints | None, growth: Growth) -> Ints:
    """Each node's best split as slot × n_ranks + rank. The lowest such number wins a tie."""
    n_cells = int(np.count_nonzero(level.counts))
    bins, n_slots = n_cells * data.n_ranks, data.d if features is None else len(features)
    most = BINS_PER_ROW * (1 if level.counts.shape[1] == 2 else DEARER_SCAN)
    if bins <= most * len(level.rows) or bins * n_slots <= SMALL_HISTOGRAM:
        return count_splits(data, level, features, growth, n_cells)
    return scan_splits(data, level, features, growth)
