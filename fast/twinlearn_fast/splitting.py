"""The reference's splits, from one stable sort of the shuffled rows by class.

The shuffle is the same, and all else is whole numbers or a single division, so the rows are too.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from twinlearn.core.specs.splitting import KFoldSpec, LeaveOneOutSpec, Splitter, plan_hold_out
from twinlearn.core.types import Data
from twinlearn_fast.arrays import Ints, as_labels, encode
from twinlearn_fast.randomness import permutation


def train_test_split(
    *arrays: Data,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: int = 0,
    shuffle: bool = True,
    stratify: Data | None = "auto",
) -> list[Any]:
    """Alg. 12.19, a training part and a test part of each array, stratified by the second."""
    plan = plan_hold_out(arrays, test_size, train_size, random_state, shuffle, stratify)
    rows = row_order(plan.n, shuffle, random_state)
    if plan.strata is None:
        train, test = rows[: plan.n_train], rows[-plan.n_test :]
    else:
        y = encode(as_labels(plan.strata, plan.strata_name))[1]
        train, test = hold_out(rows, y, plan.n_test)
        if len(train) > plan.n_train:
            train, _ = hold_out(train, y, len(train) - plan.n_train)
    return [take(array, rows) for array in map(held, plan.arrays) for rows in (train, test)]


def hold_out(rows: Ints, y: Ints, m: int) -> tuple[Ints, Ints]:
    """Alg. 12.19, the rows that stay and the m that go, with each class giving its share."""
    places, sizes = by_class(y.take(rows))
    ends = sizes.cumsum()
    turns = (ends.repeat(sizes) - np.arange(len(rows)) - 0.5) / sizes.repeat(sizes)
    turns[ends - sizes] += 1  # Training keeps a row of every class for as long as it can.
    last = np.partition(turns, m - 1)[m - 1]
    going = np.zeros(len(rows), dtype=bool)
    going[places[turns < last]] = True
    going[np.sort(places[turns == last])[np.count_nonzero(going) - m :]] = True
    return rows.compress(~going), rows.compress(going)


def deal(rows: Ints, sizes: Ints, k: int) -> Ints:
    """Alg. 12.20, each row's fold. `rows` holds the groups one after another."""
    turns = np.arange(0, len(sizes) * k, k).repeat(sizes) + np.arange(len(rows)) % k
    turns.sort()  # Within each group, so that a fold gets one run of it.
    folds = np.empty_like(rows)
    folds[rows] = turns % k
    return folds


def by_class(y: Ints) -> tuple[Ints, Ints]:
    """Alg. 12.21, the places in y of each class in turn, as first met, and the classes' sizes."""
    sizes = np.bincount(y)
    narrow = y.astype(np.min_scalar_type(len(sizes)))  # numpy sorts narrow integers by radix.
    places, sizes = narrow.argsort(kind="stable"), sizes[sizes > 0]
    starts = sizes.cumsum() - sizes
    order = places[starts].argsort()
    starts, sizes = starts[order], sizes[order]
    shifts = starts - (sizes.cumsum() - sizes)
    return places.take(np.arange(len(y)) + shifts.repeat(sizes)), sizes


def row_order(n: int, shuffle: bool, seed: int) -> Ints:
    """Alg. 1.4, the row numbers, shuffled or as they come."""
    return permutation(n, int(seed)) if shuffle else np.arange(n)


def held(values: Any) -> Any:
    """What rows are taken from: an array in which no value has changed, or a DataFrame."""
    if not isinstance(values, list):
        return values
    with suppress(ValueError):  # Rows of unequal length.
        array = np.array(values)
        if array.dtype.kind in "biO" or array.tolist() == values:
            return array
        if array.dtype.kind == "f" and not (abs(array) >= 2**53).any():  # Tuples, or NaN.
            return array
    return np.fromiter(values, dtype=object, count=len(values))


def take(values: Any, rows: Ints) -> Any:
    """The rows with these numbers."""
    if hasattr(values, "iloc"):
        return values.iloc[rows]
    # `take` is the quicker, but it would first copy the whole of any other layout.
    return values.take(rows, axis=0) if values.flags.c_contiguous else values[rows]


class _Folds(Splitter[Ints]):
    @staticmethod
    def _pair(folds: Ints, fold: int) -> tuple[Ints, Ints]:
        inside = folds == fold
        return (~inside).nonzero()[0], inside.nonzero()[0]


class KFold(KFoldSpec[Ints], _Folds):
    """Alg. 12.20, folds whose sizes differ by at most one row."""

    def _folds(self, n: int, y: Data | None) -> Ints:
        rows = row_order(n, self.shuffle, self.random_state)
        return deal(rows, np.array([n]), self.get_n_splits())


class StratifiedKFold(KFoldSpec[Ints], _Folds):
    """Alg. 12.21, folds that share out every class as evenly as it can be."""

    def _folds(self, n: int, y: Data | None) -> Ints:
        rows = row_order(n, self.shuffle, self.random_state)
        places, sizes = by_class(encode(as_labels(self._required(y)))[1].take(rows))
        return deal(rows.take(places), sizes, self.get_n_splits())


class LeaveOneOut(LeaveOneOutSpec[Ints], _Folds):
    """Alg. 12.20, with a fold for each row."""

    def _folds(self, n: int, y: Data | None) -> Ints:
        return np.arange(n)
