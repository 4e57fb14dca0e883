"""The types and the one constant that the whole library shares."""

from collections.abc import Iterable
from typing import Any, TypeAlias

Vector: TypeAlias = list[float]
Matrix: TypeAlias = list[Vector]
Label: TypeAlias = int | str  # A bool is an int.

# What a user hands over, before it is checked: lists, tuples, arrays, a DataFrame or a Series.
Data: TypeAlias = Iterable[Any]

# Two scores are tied when they differ by no more than this share of their scale.
TIE = 1e-12
