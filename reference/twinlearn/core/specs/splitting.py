"""The splitters' parameters and checks. A twin adds which row goes where."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from twinlearn.core.checks import check_flag, check_seed, check_whole, plain
from twinlearn.core.inputs import as_list, check_same_length
from twinlearn.core.types import Data

Indices = TypeVar("Indices")  # A twin's row numbers.


def as_sequence(values: Data, name: str) -> Any:
    """Anything with rows, as a DataFrame, a Series, an array or a list. Values are not checked."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is sparse, and only dense data is supported: use toarray().")
    if hasattr(values, "iloc") or (hasattr(values, "take") and getattr(values, "shape", None)):
        return values
    return as_list(values, name, "a sequence of rows")


class Splitter(ABC, Generic[Indices]):
    """Cuts rows into folds, so that each row is tested exactly once."""

    @abstractmethod
    def _folds(self, n: int, y: Data | None) -> Indices:
        """Each row's fold."""

    @staticmethod
    @abstractmethod
    def _pair(folds: Indices, fold: int) -> tuple[Indices, Indices]:
        """The rows outside one fold, and the rows in it."""

    @abstractmethod
    def get_n_splits(self, X: Data | None = None, y: Data | None = None, groups: Any = None) -> int:
        """The number of folds."""

    def split(
        self, X: Data, y: Data | None = None, groups: None = None
    ) -> Iterator[tuple[Indices, Indices]]:
        """For each fold, the row numbers to train on and to test on, in rising order."""
        if groups is not None:
            raise ValueError(f"{self} cannot keep groups together: give cv your own splits.")
        X = as_sequence(X, "X")
        if y is not None:
            y = as_sequence(y, "y")
            check_same_length(X=len(X), y=len(y))
        n, k = len(X), self.get_n_splits(X)
        if n < max(k, 2):
            raise ValueError(
                f"X has {n} rows, too few for {max(k, 2)} folds: each fold needs a row of its own."
            )
        folds = self._folds(n, y)
        return (self._pair(folds, fold) for fold in range(k))


@dataclass(eq=False)
class KFoldSpec(Splitter[Indices]):
    """The parameters of `KFold` and `StratifiedKFold`."""

    n_splits: int = 5
    _: KW_ONLY
    shuffle: bool = True
    random_state: int = 0

    def __post_init__(self) -> None:
        self.get_n_splits()

    def get_n_splits(self, X: Data | None = None, y: Data | None = None, groups: Any = None) -> int:
        """The number of folds."""
        check_whole("n_splits", self.n_splits, at_least=2)
        check_flag("shuffle", self.shuffle)
        check_seed(self.random_state)
        return int(self.n_splits)

    @staticmethod
    def _required(y: Data | None) -> Data:
        if y is None:
            raise ValueError("Stratified folds need the labels: call split(X, y).")
        return y


@dataclass(eq=False)
class LeaveOneOutSpec(Splitter[Indices]):
    """`LeaveOneOut` has no parameters."""

    def get_n_splits(self, X: Data | None = None, y: Data | None = None, groups: Any = None) -> int:
        """The number of rows."""
        if X is None:
            raise ValueError("LeaveOneOut has a fold for each row: call get_n_splits(X).")
        return len(as_sequence(X, "X"))


@dataclass(frozen=True)
class HoldOut:
    """A checked request to `train_test_split`."""

    arrays: list[Any]
    n: int
    n_train: int
    n_test: int
    strata: Any  # The labels to stratify by, or None.
    strata_name: str  # How a message names them.


def plan_hold_out(
    arrays: Sequence[Data],
    test_size: float | None,
    train_size: float | None,
    random_state: int,
    shuffle: bool,
    stratify: Data | None,
) -> HoldOut:
    """Check the arguments of `train_test_split`, and turn shares into counts."""
    check_seed(random_state)
    check_flag("shuffle", shuffle)
    if not arrays:
        raise ValueError("There is nothing to split: call train_test_split(X, y).")
    names = ["X", "y", *(f"array {i}" for i in range(2, len(arrays)))]
    given = {name: as_sequence(array, name) for name, array in zip(names, arrays)}
    lengths = {name: len(array) for name, array in given.items()}
    if isinstance(stratify, str) and stratify == "auto":
        strata = given.get("y") if shuffle else None
        strata_name = "y (stratify=None splits without classes)"
    else:
        strata = None if stratify is None else as_sequence(stratify, "stratify")
        strata_name = "stratify"
        lengths |= {} if strata is None else {"stratify": len(strata)}
    check_same_length(**lengths)
    n = lengths["X"]
    return HoldOut(list(given.values()), n, *_sizes(n, train_size, test_size), strata, strata_name)


def _sizes(n: int, train_size: float | None, test_size: float | None) -> tuple[int, int]:
    if test_size is None and train_size is not None:
        n_test = n - math.floor(_rows("train_size", train_size, n))
    else:
        n_test = math.ceil(_rows("test_size", 0.25 if test_size is None else test_size, n))
    n_train = n - n_test if train_size is None else math.floor(_rows("train_size", train_size, n))
    if min(n_train, n_test) < 1 or n_train + n_test > n:
        raise ValueError(
            f"{n} rows cannot give {n_train} to train on and {n_test} to test on: change test_size "
            "or train_size, so that both parts have rows and no row is in both."
        )
    return n_train, n_test


def _rows(name: str, size: object, n: int) -> Fraction:
    value = plain(size)
    if type(value) is int and value >= 1:
        return Fraction(value)
    if type(value) is float and 0 < value < 1:
        # In floating point 0.07 × 100 is just over 7, and would be rounded up to 8.
        return Fraction(round(value * n * 10**6), 10**6)
    raise ValueError(f"{name} must be a share between 0 and 1, or a count of rows; got {size!r}.")
