"""What a confusion matrix says (chapter 12). Its rows are true classes, its columns predicted.

A value that is 0/0 is nan here. The functions that start from labels also warn of it.
"""

from collections.abc import Sequence
from math import nan, sqrt
from typing import TypeAlias

from twinlearn.core.specs.metrics import Counts

Confusion: TypeAlias = Sequence[Sequence[int]]


def class_counts(C: Confusion) -> Counts[list[int]]:
    """Eq. 12.1, the TP, FP, FN and TN of each class against the rest.

    >>> class_counts([[5, 1], [2, 4]])
    Counts(tp=[5, 4], fp=[2, 1], fn=[1, 2], tn=[4, 5])
    """
    n, true, predicted = totals(C)
    tp = [row[k] for k, row in enumerate(C)]
    fp = [p_k - hits for p_k, hits in zip(predicted, tp)]
    fn = [t_k - hits for t_k, hits in zip(true, tp)]
    return Counts(tp, fp, fn, [n - sum(others) for others in zip(tp, fp, fn)])


def totals(C: Confusion) -> tuple[int, list[int], list[int]]:
    """Eq. 12.1, the number of rows n, and each class's true total tₖ and predicted total pₖ."""
    true = [sum(row) for row in C]
    return sum(true), true, [sum(column) for column in zip(*C)]


def accuracy(C: Confusion) -> float:
    """Eq. 12.2, accuracy: Σₖ Cₖₖ / n.

    >>> accuracy([[5, 1], [2, 4]])
    0.75
    """
    return share(sum(class_counts(C).tp), sum(map(sum, C)))


def precision(tp: float, fp: float) -> float:
    """Eq. 12.3, the share of predicted positives that are right: TP / (TP + FP).

    >>> precision(4, 1), precision(0, 0)
    (0.8, nan)
    """
    return share(tp, tp + fp)


def recall(tp: float, fn: float) -> float:
    """Eq. 12.4, the share of positives that are found: TP / (TP + FN).

    >>> recall(3, 1)
    0.75
    """
    return share(tp, tp + fn)


def specificity(tn: float, fp: float) -> float:
    """Eq. 12.5, the share of negatives that are cleared: TN / (TN + FP).

    >>> specificity(9, 1)
    0.9
    """
    return share(tn, tn + fp)


def f1(tp: float, fp: float, fn: float) -> float:
    """Eq. 12.6, the harmonic mean of precision and recall: 2TP / (2TP + FP + FN).

    >>> f1(3, 1, 1), f1(0, 0, 2)
    (0.75, 0.0)
    """
    return share(2 * tp, 2 * tp + fp + fn)


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    """Eq. 12.7, Σₖ aₖmₖ / Σₖ aₖ. A value with no weight may be undefined.

    >>> weighted_mean([1.0, 0.5, nan], [3, 1, 0])
    0.875
    """
    return share(sum(a * m for m, a in zip(values, weights) if a), sum(weights))


def balanced_accuracy(C: Confusion) -> float:
    """Eq. 12.8, the mean recall of the classes that have rows.

    >>> balanced_accuracy([[99, 0], [1, 0]])
    0.5
    """
    tp, _, fn, _ = class_counts(C)
    return weighted_mean(list(map(recall, tp, fn)), [any(row) for row in C])


def matthews(C: Confusion) -> float:
    """Eq. 12.9, the Matthews correlation: (cn − Σtₖpₖ) / √((n² − Σtₖ²)(n² − Σpₖ²)).

    >>> matthews([[3, 1], [1, 3]])
    0.5
    """
    n, true, predicted = totals(C)
    covariance = sum(class_counts(C).tp) * n - sum(t * p for t, p in zip(true, predicted))
    spread_true = n**2 - sum(t**2 for t in true)
    spread_predicted = n**2 - sum(p**2 for p in predicted)
    return share(covariance, sqrt(spread_true * spread_predicted))


def kappa(C: Confusion) -> float:
    """Eq. 12.10, Cohen's kappa: (pₒ − pₑ) / (1 − pₑ), which is (cn − Σtₖpₖ) / (n² − Σtₖpₖ).

    >>> kappa([[20, 5], [10, 15]])
    0.4
    """
    n, true, predicted = totals(C)
    chance = sum(t * p for t, p in zip(true, predicted))
    return share(sum(class_counts(C).tp) * n - chance, n**2 - chance)


def share(part: float, whole: float) -> float:
    """Eq. 12.3, a ratio of counts. A share of nothing is undefined."""
    return part / whole if whole else nan
