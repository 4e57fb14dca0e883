"""From columns to rows of numbers: filling gaps and one-hot coding, learnt from training rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

from twinlearn.tables.kinds import Column

MAX_FEATURES = 2_000
MAX_VALUES = 50_000_000


@dataclass(frozen=True)
class Coding:
    """How one column becomes numbers. A missing category is a category of its own."""

    name: str
    kind: str
    median: float = 0.0
    low: float = 0.0
    high: float = 0.0
    levels: list[str] = field(default_factory=list)  # The commonest comes first.

    @property
    def names(self) -> list[str]:
        """A name for each column of numbers."""
        if self.kind == "number":
            return [self.name]
        return [f"{self.name} = {level or '(missing)'}" for level in self.levels]

    def apply(self, values: Sequence[Any]) -> list[Sequence[float]]:
        """The columns of numbers. An unseen category is 0 in all of them."""
        if self.kind == "category":
            return [[float(value == level) for value in values] for level in self.levels]
        return [[self.median if x is None else x for x in values] if None in values else values]


def learn(column: Column, values: Sequence[Any]) -> Coding:
    """The coding that some of a column's values teach.

    >>> learn(Column("age", "number", []), [30.0, None, 50.0, 31.0]).apply([None, 7.0])
    [[31.0, 7.0]]
    """
    if column.kind == "category":
        counts = Counter(values)
        return Coding(column.name, "category", levels=sorted(counts, key=lambda v: (-counts[v], v)))
    found = sorted(x for x in values if x is not None) or [0.0]
    return Coding(column.name, "number", median_low(found), found[0], found[-1])


def encode(codings: Sequence[Coding], columns: Sequence[Sequence[Any]]) -> list[tuple[float, ...]]:
    """Rows of numbers, from a column of values for each coding."""
    return list(zip(*(x for coding, values in zip(codings, columns) for x in coding.apply(values))))


def feature_names(codings: Sequence[Coding]) -> list[str]:
    """The names of the columns that `encode` gives."""
    return [name for coding in codings for name in coding.names]


def check_size(columns: Sequence[Column]) -> None:
    """Refuse a table that one-hot coding would make too large."""
    d = sum(len(set(c.values)) if c.kind == "category" else 1 for c in columns)
    n = len(columns[0].values)
    if d > MAX_FEATURES or n * d > MAX_VALUES:
        raise ValueError(
            f"One-hot coding gives {n:,} rows of {d:,} features, and the limits are "
            f"{MAX_FEATURES:,} features and {MAX_VALUES:,} values. Use --drop, or fewer rows."
        )
