"""Array types, and the way in for users' data.

Clean numeric arrays pass with no copy. Anything doubtful goes through `twinlearn.core.inputs`,
which converts it or raises the error that the reference would.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twinlearn.core import inputs
from twinlearn.core.types import Data, Label

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Keys: TypeAlias = NDArray[np.uint64]
Labels: TypeAlias = NDArray[Any]  # Whole numbers, bools or strings.
Longs: TypeAlias = NDArray[Any]  # Decimals.

WAKE_BLAS = 2**22
BLOCK_VALUES = 2**15  # A block of this many float64 values, and its temporaries, stay in cache.


def floats(values: ArrayLike) -> Floats:
    """The values as float64, unchecked. Equation functions take lists through this."""
    return np.asarray(values, dtype=np.float64)


def lengthen(values: ArrayLike) -> Longs:
    """Floats as the decimals that they are exactly."""
    return np.asarray(np.frompyfunc(Decimal.from_float, 1, 1)(floats(values)))


def blocks(n: int, width: int) -> Iterator[slice]:
    """Slices that cut n rows of `width` values into cache-sized blocks."""
    size = max(1, BLOCK_VALUES // width)
    return (slice(start, start + size) for start in range(0, n, size))


def as_matrix(X: Data) -> Floats:
    """X as (n, d) finite floats, in any memory order. It may be the user's own array."""
    array = _finite_floats(X, ndim=2)
    return np.array(inputs.as_rows(X)) if array is None else array


def as_vector(values: Data, name: str) -> Floats:
    """One sequence as (n,) finite floats. It may be the user's own array."""
    array = _finite_floats(values, ndim=1)
    return np.array(inputs.as_numbers(values, name)) if array is None else array


def as_labels(y: Data, name: str = "y") -> Labels:
    """y as (n,) labels of one kind. It may be the user's own array."""
    if hasattr(y, "dtype") and not hasattr(y, "_mask"):
        array = np.asarray(y)
        if array.ndim == 1 and array.size:
            if array.dtype.kind in "biuU":
                return array
            if array.dtype.kind == "f" and ((array == array.round()) & (abs(array) < 2**15)).all():
                return array.astype(np.int64)
    return label_array(inputs.as_labels(y, name))


def label_array(labels: Sequence[Label]) -> Labels:
    """Checked labels as an array, of objects where a numpy type would change one of them."""
    if isinstance(labels[0], str):
        array = np.array(labels)  # This drops trailing NUL characters.
        return array if array.tolist() == list(labels) else np.array(labels, dtype=object)
    with suppress(OverflowError):
        return np.array(labels, dtype=bool if isinstance(labels[0], bool) else np.int64)
    return np.array(labels, dtype=object)


def encode(labels: Labels) -> tuple[Labels, Ints]:
    """The sorted classes, and each row's position among them. Small whole numbers need no sort."""
    if labels.dtype.kind in "biu":
        low, high = int(labels.min()), int(labels.max())
        if high - low < 2**16 and high < 2**63:
            shifted = np.subtract(labels, low, dtype=np.intp, casting="unsafe")
            present = np.bincount(shifted) > 0
            classes = np.flatnonzero(present) + low
            codes = shifted if present.all() else (present.cumsum() - 1).take(shifted)
            return classes.astype(labels.dtype), codes
    classes = np.unique(labels)
    return classes, classes.searchsorted(labels)


def _finite_floats(values: Any, ndim: int) -> Floats | None:
    """The values as float64 if they are plainly fine, and otherwise None."""
    if isinstance(values, np.ma.MaskedArray):
        return None
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O" and hasattr(values, "columns"):  # Bools beside numbers.
            array = np.column_stack([np.asarray(values[name]) for name in values.columns])
    except ValueError:  # Rows of unequal length.
        return None
    if array.ndim != ndim or array.size == 0 or array.dtype.kind not in "biuf":
        return None
    if array.dtype.kind == "f":
        flat = array.ravel("K")
        # A finite sum of squares clears every value at once. But it wakes BLAS's threads, which
        # then spin for a tenth of a second on cores that a forest's threads may need.
        cleared = flat.size > WAKE_BLAS and math.isfinite(np.vdot(flat, flat))
        if not (cleared or np.isfinite(flat).all()):
            return None
    return array.astype(np.float64, copy=False)
