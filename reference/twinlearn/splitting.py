"""Which rows to train on, and which to test on (chapter 12).

A model's score on its own training rows flatters it, so some rows are always kept back.
"""

from collections.abc import Sequence
from typing import Any

from twinlearn.core.checks import plain
from twinlearn.core.inputs import as_labels
from twinlearn.core.specs.splitting import KFoldSpec, LeaveOneOutSpec, Splitter, plan_hold_out
from twinlearn.core.types import Data, Label
from twinlearn.randomness import permutation


def train_test_split(
    *arrays: Data,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: int = 0,
    shuffle: bool = True,
    stratify: Data | None = "auto",
) -> list[Any]:
    """Alg. 12.19, a training part and a test part of each array, stratified by the second.

    >>> train_test_split([1, 2, 3, 4], ["a", "a", "b", "b"], test_size=0.5)
    [[3, 2], [1, 4], ['b', 'a'], ['a', 'b']]
    """
    plan = plan_hold_out(arrays, test_size, train_size, random_state, shuffle, stratify)
    y = [0] * plan.n if plan.strata is None else as_labels(plan.strata, plan.strata_name)
    rest, test = hold_out(row_order(plan.n, shuffle, random_state), y, plan.n_test)
    train, _ = hold_out(rest, y, len(rest) - plan.n_train)
    return [take(held(array), rows) for array in plan.arrays for rows in (train, test)]


def hold_out(rows: list[int], y: Sequence[Label], m: int) -> tuple[list[int], list[int]]:
    """Alg. 12.19, the rows that stay and the m that go, with each class giving its share.

    >>> hold_out([0, 1, 2, 3, 4, 5], "aaaabb", 3)
    ([0, 1, 4], [2, 3, 5])
    """
    turn = {}
    for members in by_class(rows, y):
        for j, i in enumerate(reversed(members)):
            turn[i] = (j + 0.5) / len(members)
        turn[members[0]] += 1  # Training keeps a row of every class for as long as it can.
    queue = sorted(rows, key=turn.__getitem__, reverse=True)  # On a tie the later row goes.
    going = set(queue[len(rows) - m :])
    return [i for i in rows if i not in going], [i for i in rows if i in going]


def deal(groups: list[list[int]], k: int) -> list[int]:
    """Alg. 12.20, each row's fold: the folds take turns, running on from one group to the next.

    >>> deal([[0, 1, 2], [3, 4, 5]], 2)
    [0, 0, 1, 0, 1, 1]
    """
    fold: dict[int, int] = {}
    for rows in groups:
        turns = [(len(fold) + j) % k for j in range(len(rows))]
        fold.update(zip(rows, sorted(turns)))  # Sorted, so that a fold gets one run of the group.
    return [fold[i] for i in range(len(fold))]


def by_class(rows: list[int], y: Sequence[Label]) -> list[list[int]]:
    """Alg. 12.21, the rows of each class. Classes come as first met, whatever their spelling."""
    groups: dict[Label, list[int]] = {}
    for i in rows:
        groups.setdefault(y[i], []).append(i)
    return list(groups.values())


def row_order(n: int, shuffle: bool, seed: int) -> list[int]:
    """Alg. 1.4, the row numbers, shuffled or as they come."""
    return permutation(n, int(seed)) if shuffle else list(range(n))


def held(values: Any) -> Any:
    """Alg. 12.19, what rows are taken from: a list, or a DataFrame with its names."""
    return values if hasattr(values, "iloc") else plain(values)


def take(values: Any, rows: Sequence[int]) -> Any:
    """Alg. 12.19, the rows with these numbers."""
    return values.iloc[rows] if hasattr(values, "iloc") else [values[i] for i in rows]


class _Folds(Splitter[list[int]]):
    @staticmethod
    def _pair(folds: list[int], fold: int) -> tuple[list[int], list[int]]:
        rows = range(len(folds))
        return [i for i in rows if folds[i] != fold], [i for i in rows if folds[i] == fold]


class KFold(KFoldSpec[list[int]], _Folds):
    """Alg. 12.20, folds whose sizes differ by at most one row.

    >>> list(KFold(2, shuffle=False).split(range(5)))
    [([3, 4], [0, 1, 2]), ([0, 1, 2], [3, 4])]
    """

    def _folds(self, n: int, y: Data | None) -> list[int]:
        return deal([row_order(n, self.shuffle, self.random_state)], self.get_n_splits())


class StratifiedKFold(KFoldSpec[list[int]], _Folds):
    """Alg. 12.21, folds that share out every class as evenly as it can be."""

    def _folds(self, n: int, y: Data | None) -> list[int]:
        rows = row_order(n, self.shuffle, self.random_state)
        return deal(by_class(rows, as_labels(self._required(y))), self.get_n_splits())


class LeaveOneOut(LeaveOneOutSpec[list[int]], _Folds):
    """Alg. 12.20, with a fold for each row."""

    def _folds(self, n: int, y: Data | None) -> list[int]:
        return list(range(n))
