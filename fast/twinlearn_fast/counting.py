"""The confusion matrix as one `bincount` of the codes j·K + k, with no sort of the rows.

Small whole numbers are their own codes, and 0/1 labels need only three counts of non-zeros.
"""

import numpy as np

from twinlearn.core.checks import check_choice
from twinlearn.core.inputs import check_same_length
from twinlearn.core.specs.metrics import (
    Counts,
    check_same_kind,
    merged_classes,
    named_classes,
    say_undefined,
)
from twinlearn.core.types import Data, Label
from twinlearn_fast.arrays import Floats, Ints, Labels, as_labels, encode
from twinlearn_fast.confusion import class_counts, share

OWN_CODES = 128  # Labels from 0 to just under this index the matrix directly.
BLOCK_ROWS = 2**16  # So many codes stay in cache while they are counted.
SAMPLE_ROWS = 2**10  # Text labels are first looked for among about this many rows.


def confusion_matrix(
    y_true: Data, y_pred: Data, *, labels: Data | None = None, normalize: str | None = None
) -> Labels:
    """Eq. 12.1, Cⱼₖ counts the rows of class j that are predicted to be of class k."""
    seen, C = tally(y_true, y_pred)
    if labels is not None:
        at = places(named_classes(seen, labels), seen)
        C = np.pad(C, (0, 1))[np.ix_(at, at)]
    return C if normalize is None else normalized(C, normalize)


def normalized(C: Ints, by: str) -> Floats:
    """Eq. 12.1, the counts as shares of each true class, of each predicted class, or of all."""
    check_choice("normalize", by, ("true", "pred", "all"))
    wholes = C.sum(axis={"true": 1, "pred": 0, "all": None}[by], keepdims=True)
    if not wholes.all():
        say_undefined("Part of the normalised matrix")
    return share(C, wholes)


def tally(y_true: Data, y_pred: Data) -> tuple[list[Label], Ints]:
    """Eq. 12.1, the classes that occur, in order, and their confusion matrix."""
    true, predicted = label_pairs(y_true, y_pred)
    K = _bound(true, predicted)
    if 0 < K <= OWN_CODES:
        C = _count_two(true, predicted) if K <= 2 else _count(true, predicted, K, K)
        rows, columns = C.sum(axis=1).nonzero()[0], C.sum(axis=0).nonzero()[0]
        seen = merged_classes(
            rows.astype(true.dtype).tolist(), columns.astype(predicted.dtype).tolist()
        )
        at = np.array(seen, dtype=np.intp)
        return seen, C if len(seen) == len(C) else C[np.ix_(at, at)]
    (row_classes, j), (column_classes, k) = coded(true), coded(predicted)
    seen = merged_classes(row_classes, column_classes)
    C = np.zeros((len(seen), len(seen)), dtype=np.intp)
    cells = np.ix_(places(row_classes, seen), places(column_classes, seen))
    C[cells] = _count(j, k, len(row_classes), len(column_classes))
    return seen, C


def counts_of(classes: list[Label], seen: list[Label], C: Ints) -> Counts[Ints]:
    """Eq. 12.1, the four counts of each class. One that never occurs has only true negatives."""
    if classes == seen:
        return class_counts(C)
    table = np.zeros((4, len(seen) + 1), dtype=np.intp)
    table[:, :-1], table[-1, -1] = class_counts(C), C.sum()
    return Counts(*table[:, places(classes, seen)])


def label_pairs(y_true: Data, y_pred: Data) -> tuple[Labels, Labels]:
    """The true and the predicted labels, checked."""
    true, predicted = as_labels(y_true, "y_true"), as_labels(y_pred, "y_pred")
    check_same_length(y_true=len(true), y_pred=len(predicted))
    check_same_kind(y_true=true[0], y_pred=predicted[0])
    return true, predicted


def places(labels: list[Label], among: list[Label]) -> Ints:
    """Each label's position in a list, or one past its end if it is not there."""
    place = {label: k for k, label in enumerate(among)}
    return np.array([place.get(label, len(among)) for label in labels], dtype=np.intp)


def coded(labels: Labels) -> tuple[list[Label], Ints]:
    """The sorted classes, and each row's position among them."""
    if labels.dtype.kind != "U" or len(labels) <= SAMPLE_ROWS:
        classes, codes = encode(labels)
        return classes.tolist(), codes
    # Only a sample is sorted, and then the rows whose class it missed.
    classes = np.unique(labels[:: len(labels) // SAMPLE_ROWS])
    codes = classes.searchsorted(labels)
    missed = classes.take(codes, mode="clip") != labels
    if missed.any():
        classes = np.union1d(classes, labels[missed])
        codes = classes.searchsorted(labels)
    return classes.tolist(), codes


def _bound(true: Labels, predicted: Labels) -> int:
    """A number above every label, from one pass. It is 0 or less unless all are whole and ≥ 0."""
    if true.dtype.kind not in "biu" or predicted.dtype.kind not in "biu":
        return 0
    return (int(np.bitwise_or.reduce(true)) | int(np.bitwise_or.reduce(predicted))) + 1


def _count_two(true: Labels, predicted: Labels) -> Ints:
    true, predicted = true.astype(bool, copy=False), predicted.astype(bool, copy=False)
    t, p, tp = map(np.count_nonzero, (true, predicted, true & predicted))
    return np.array([[len(true) - t - p + tp, p - tp], [t - tp, tp]], dtype=np.intp)


def _count(j: Labels, k: Labels, rows: int, columns: int) -> Ints:
    cells = np.zeros(rows * columns, dtype=np.intp)
    size = max(BLOCK_ROWS, len(cells))  # Each block costs a pass over the cells too.
    for start in range(0, len(j), size):
        codes = np.multiply(j[start : start + size], columns, dtype=np.intp, casting="unsafe")
        np.add(codes, k[start : start + size], out=codes, dtype=np.intp, casting="unsafe")
        cells += np.bincount(codes, minlength=len(cells))
    return cells.reshape(rows, columns)
