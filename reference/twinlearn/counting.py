"""From true and predicted labels to the confusion matrix (chapter 12)."""

from collections import Counter
from typing import Any

from twinlearn.confusion import Confusion, class_counts, share, totals
from twinlearn.core.checks import check_choice
from twinlearn.core.inputs import as_labels, check_same_length
from twinlearn.core.specs.metrics import (
    Counts,
    check_same_kind,
    merged_classes,
    named_classes,
    say_undefined,
)
from twinlearn.core.types import Data, Label, Matrix


def confusion_matrix(
    y_true: Data, y_pred: Data, *, labels: Data | None = None, normalize: str | None = None
) -> list[list[Any]]:
    """Eq. 12.1, Cⱼₖ counts the rows of class j that are predicted to be of class k.

    >>> confusion_matrix(["a", "a", "b"], ["a", "b", "b"])
    [[1, 1], [0, 1]]
    """
    seen, C = tally(y_true, y_pred)
    classes = named_classes(seen, labels)
    place = {label: k for k, label in enumerate(seen)}
    C = [
        [C[place[j]][place[k]] if j in place and k in place else 0 for k in classes]
        for j in classes
    ]
    return C if normalize is None else normalized(C, normalize)


def normalized(C: Confusion, by: str) -> Matrix:
    """Eq. 12.1, the counts as shares of each true class, of each predicted class, or of all."""
    check_choice("normalize", by, ("true", "pred", "all"))
    n, true, predicted = totals(C)
    wholes = [[{"true": t, "pred": p, "all": n}[by] for p in predicted] for t in true]
    if not all(map(all, wholes)):
        say_undefined("Part of the normalised matrix")
    return [list(map(share, row, whole)) for row, whole in zip(C, wholes)]


def tally(y_true: Data, y_pred: Data) -> tuple[list[Label], list[list[int]]]:
    """Eq. 12.1, the classes that occur, in order, and their confusion matrix."""
    times = Counter(label_pairs(y_true, y_pred))
    classes = merged_classes(*zip(*times))
    return classes, [[times[j, k] for k in classes] for j in classes]


def counts_of(classes: list[Label], seen: list[Label], C: Confusion) -> list[Counts[int]]:
    """Eq. 12.1, the four counts of each class. One that never occurs has only true negatives."""
    found = {label: Counts(*four) for label, four in zip(seen, zip(*class_counts(C)))}
    absent = Counts(0, 0, 0, sum(map(sum, C)))
    return [found.get(label, absent) for label in classes]


def label_pairs(y_true: Data, y_pred: Data) -> list[tuple[Label, Label]]:
    """Eq. 12.1, each row's true and predicted label."""
    true, predicted = as_labels(y_true, "y_true"), as_labels(y_pred, "y_pred")
    check_same_length(y_true=len(true), y_pred=len(predicted))
    check_same_kind(y_true=true[0], y_pred=predicted[0])
    return list(zip(true, predicted))
