"""From what a user hands over to rows of floats and a list of labels, or to a clear error.

The fast twin converts clean arrays itself and sends everything else here, so the twins accept
the same inputs and refuse the rest in the same words.
"""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

from twinlearn.core.checks import plain
from twinlearn.core.types import Data, Label, Matrix, Vector


def column_names(X: object) -> list[str] | None:
    """A DataFrame's column names, unless they are just positions."""
    columns = getattr(X, "columns", None)
    if columns is None or not any(isinstance(name, str) for name in columns):
        return None
    return [str(name) for name in columns]


def as_rows(X: Data) -> Matrix:
    """A copy of X as equally long rows of finite floats."""
    if hasattr(X, "toarray"):
        raise ValueError("X is a sparse matrix, and only dense data is supported: use X.toarray().")
    names = column_names(X)
    rows = [_row(row, i, names) for i, row in enumerate(as_list(X, "X", "rows of numbers"))]
    if not rows:
        raise ValueError("X has no rows: give at least one.")
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(
                f"Row {i} of X has {len(row)} values but row 0 has {len(rows[0])}: "
                "give every row the same columns."
            )
    if not rows[0]:
        raise ValueError(
            f"X has 0 feature(s) (shape=({len(rows)}, 0)) while a minimum of 1 is required."
        )
    return rows


def as_numbers(values: Data, name: str) -> Vector:
    """A copy of one sequence as finite floats."""
    items = as_list(values, name, "a sequence of numbers")
    return [_number(value, f"Row {i} of {name}") for i, value in enumerate(items)]


def as_labels(y: Data, name: str = "y") -> list[Label]:
    """A copy of y as labels of one kind: whole numbers, bools or strings."""
    if y is None:
        raise ValueError(f"This requires {name} to be passed, but the target {name} is None.")
    labels = as_list(y, name, "a sequence of labels")
    if not labels:
        raise ValueError(f"{name} has no labels: give one for each row.")
    if set(map(type, labels)) in ({int}, {str}, {bool}):
        return labels
    labels = [_label(value, f"Row {i} of {name}") for i, value in enumerate(labels)]
    for i, label in enumerate(labels):
        if isinstance(label, str) != isinstance(labels[0], str):
            raise ValueError(
                f"{name} mixes text and numbers: row 0 is {labels[0]!r} and row {i} is {label!r}. "
                "Use one kind of label."
            )
    return list(map(int, labels)) if int in set(map(type, labels)) else labels


def check_same_length(**lengths: int) -> None:
    """Require as many rows in each named input."""
    if len(set(lengths.values())) > 1:
        counts = " but ".join(f"{name} has {length} rows" for name, length in lengths.items())
        raise ValueError(f"{counts}: they must be equally long.")


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping, Set))


def as_list(values: Any, name: str, wanted: str) -> list[Any]:
    """Any sequence, array or frame as a plain list. `wanted` says in an error what it should be."""
    if hasattr(values, "__array__") and not hasattr(values, "tolist"):
        values = values.__array__()
    if getattr(getattr(values, "dtype", None), "kind", None) in ("M", "m"):
        raise ValueError(f"{name} holds dates or durations: convert them, for instance to seconds.")
    values = plain(values)
    if not _is_sequence(values):
        raise ValueError(f"{name} must be {wanted}; got {type(values).__name__}.")
    return list(values)


def _row(row: Any, i: int, names: list[str] | None) -> Vector:
    row = plain(row)
    if type(row) is not list and not _is_sequence(row):
        raise ValueError(
            f"X must be rows of numbers, but row {i} is {row!r}. Reshape your data: "
            "[[a], [b]] is two rows of one feature, and [[a, b]] is one row of two."
        )
    row = list(row)
    if set(map(type, row)) == {float} and all(map(math.isfinite, row)):
        return list(row)
    return [
        _number(value, f"Row {i}, column {names[j] if names else j!r} of X")
        for j, value in enumerate(row)
    ]


def _number(value: Any, place: str) -> float:
    value = plain(value)
    if _is_missing(value):
        raise ValueError(f"{place} is missing (NaN): fill it in or drop the row.")
    if isinstance(value, complex):
        raise ValueError(f"{place} is {value}. Complex data not supported: use real numbers.")
    if not hasattr(type(value), "__float__"):
        raise ValueError(f"{place} is {value!r}, not a number: convert or encode it.")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if math.isinf(number):
        raise ValueError(f"{place} is infinite or too large: replace it or drop the row.")
    return number


def _label(value: Any, place: str) -> Label:
    value = plain(value)
    if isinstance(value, (list, tuple)) and len(value) == 1:  # y was given as one column.
        value = plain(value[0])
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if _is_missing(value):
        raise ValueError(f"{place} is a missing label (NaN): label the row or drop it.")
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise ValueError(
        f"{place} is {value!r}. Unknown label type: labels are whole numbers, bools or strings, "
        "one a row. Cut a continuous target into classes first."
    )


def _is_missing(value: Any) -> bool:
    """None, NaN, and pandas' NA and NaT: the last three are not equal to themselves."""
    return value is None or plain(value == value) is not True
