"""The reference's formulas on a confusion matrix, for all the classes at once. 0/0 is nan."""

import math

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.metrics import Counts
from twinlearn_fast.arrays import Floats, Ints, floats


def class_counts(C: ArrayLike) -> Counts[Ints]:
    """Eq. 12.1, the TP, FP, FN and TN of each class against the rest."""
    C = np.asarray(C)  # (K, K)
    tp, true, predicted = C.diagonal().copy(), C.sum(axis=1), C.sum(axis=0)
    return Counts(tp, predicted - tp, true - tp, true.sum() - true - predicted + tp)


def accuracy(C: ArrayLike) -> float:
    """Eq. 12.2, accuracy: Σₖ Cₖₖ / n."""
    C = floats(C)
    return float(share(C.trace(), C.sum()))


def precision(tp: ArrayLike, fp: ArrayLike) -> Floats:
    """Eq. 12.3, the share of predicted positives that are right: TP / (TP + FP)."""
    return share(tp, floats(tp) + floats(fp))


def recall(tp: ArrayLike, fn: ArrayLike) -> Floats:
    """Eq. 12.4, the share of positives that are found: TP / (TP + FN)."""
    return share(tp, floats(tp) + floats(fn))


def specificity(tn: ArrayLike, fp: ArrayLike) -> Floats:
    """Eq. 12.5, the share of negatives that are cleared: TN / (TN + FP)."""
    return share(tn, floats(tn) + floats(fp))


def f1(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike) -> Floats:
    """Eq. 12.6, the harmonic mean of precision and recall: 2TP / (2TP + FP + FN)."""
    twice = 2 * floats(tp)
    return share(twice, twice + floats(fp) + floats(fn))


def weighted_mean(values: ArrayLike, weights: ArrayLike) -> float:
    """Eq. 12.7, Σₖ aₖmₖ / Σₖ aₖ. A value with no weight may be undefined."""
    a = floats(weights)
    return float(share(np.where(a, floats(values), 0.0) @ a, a.sum()))


def balanced_accuracy(C: ArrayLike) -> float:
    """Eq. 12.8, the mean recall of the classes that have rows."""
    C = floats(C)
    true = C.sum(axis=1)
    return weighted_mean(share(C.diagonal(), true), true > 0)


def matthews(C: ArrayLike) -> float:
    """Eq. 12.9, the Matthews correlation: (cn − Σtₖpₖ) / √((n² − Σtₖ²)(n² − Σpₖ²))."""
    n, c, t, p = _totals(C)
    return float(share(c * n - t @ p, math.sqrt((n * n - t @ t) * (n * n - p @ p))))


def kappa(C: ArrayLike) -> float:
    """Eq. 12.10, Cohen's kappa: (cn − Σtₖpₖ) / (n² − Σtₖpₖ)."""
    n, c, t, p = _totals(C)
    return float(share(c * n - t @ p, n * n - t @ p))


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """Eq. 12.3, a ratio of counts. A share of nothing is undefined."""
    whole = floats(whole)
    return floats(part) / np.where(whole, whole, np.nan)


def _totals(C: ArrayLike) -> tuple[int, int, Ints, Ints]:
    """n, the rows that are right, and each class's totals, as Python's exact integers."""
    C = np.asarray(C)
    true, predicted = C.sum(axis=1).astype(object), C.sum(axis=0).astype(object)
    return true.sum(), C.trace().item(), true, predicted
