"""The reference's scores for labels, with each formula applied to all the classes at once."""

from collections.abc import Callable

import numpy as np

from twinlearn.core.checks import plain
from twinlearn.core.report import RATES, Report, lay_out, quietly, report_names
from twinlearn.core.specs.metrics import (
    Counts,
    ZeroDivision,
    check_zero_division,
    defined,
    defined_rates,
    named_classes,
    scored_classes,
)
from twinlearn.core.types import Data, Label
from twinlearn_fast import confusion
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.counting import confusion_matrix, counts_of, label_pairs, tally

FORMULAS: dict[str, Callable[[Counts[Ints]], Floats]] = {
    "precision": lambda counts: confusion.precision(counts.tp, counts.fp),
    "recall": lambda counts: confusion.recall(counts.tp, counts.fn),
    "specificity": lambda counts: confusion.specificity(counts.tn, counts.fp),
    "f1": lambda counts: confusion.f1(counts.tp, counts.fp, counts.fn),
}


def accuracy_score(y_true: Data, y_pred: Data) -> float:
    """Eq. 12.2, the share of rows that are predicted correctly."""
    true, predicted = label_pairs(y_true, y_pred)
    return int(np.count_nonzero(true == predicted)) / len(true)


def precision_score(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    pos_label: Label | None = None,
    average: str | None = "binary",
    zero_division: ZeroDivision = "warn",
) -> float | Floats:
    """Eq. 12.3, the share of a class's predictions that are right."""
    return rate_score("precision", y_true, y_pred, labels, pos_label, average, zero_division)


def recall_score(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    pos_label: Label | None = None,
    average: str | None = "binary",
    zero_division: ZeroDivision = "warn",
) -> float | Floats:
    """Eq. 12.4, the share of a class's rows that are found."""
    return rate_score("recall", y_true, y_pred, labels, pos_label, average, zero_division)


def specificity_score(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    pos_label: Label | None = None,
    average: str | None = "binary",
    zero_division: ZeroDivision = "warn",
) -> float | Floats:
    """Eq. 12.5, the share of the other rows that are kept out of a class."""
    return rate_score("specificity", y_true, y_pred, labels, pos_label, average, zero_division)


def f1_score(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    pos_label: Label | None = None,
    average: str | None = "binary",
    zero_division: ZeroDivision = "warn",
) -> float | Floats:
    """Eq. 12.6, the harmonic mean of precision and recall."""
    return rate_score("f1", y_true, y_pred, labels, pos_label, average, zero_division)


def balanced_accuracy_score(y_true: Data, y_pred: Data) -> float:
    """Eq. 12.8, the mean recall of the classes in y_true."""
    return confusion.balanced_accuracy(confusion_matrix(y_true, y_pred))


def matthews_corrcoef(y_true: Data, y_pred: Data) -> float:
    """Eq. 12.9, the correlation between the true and the predicted classes."""
    return defined("The Matthews correlation", confusion.matthews(confusion_matrix(y_true, y_pred)))


def cohen_kappa_score(y1: Data, y2: Data) -> float:
    """Eq. 12.10, the agreement of two sets of labels, beyond what chance would give."""
    return defined("Cohen's kappa", confusion.kappa(confusion_matrix(y1, y2)))


def classification_report(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    target_names: Data | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Report:
    """Eq. 12.7, each class's precision, recall and F1, and their means, as text or as a dict."""
    seen, C = tally(y_true, y_pred)
    classes = named_classes(seen, labels)
    counts, fill = counts_of(classes, seen, C), quietly(zero_division)
    rates = {
        average: [plain(averaged(rate, classes, counts, average, fill)) for rate in RATES]
        for average in (None, "macro", "weighted")
    }
    names, support = report_names(classes, target_names), (counts.tp + counts.fn).tolist()
    return lay_out(names, support, rates, confusion.accuracy(C), int(C.sum()), digits, output_dict)


def rate_score(
    rate: str,
    y_true: Data,
    y_pred: Data,
    labels: Data | None,
    pos_label: Label | None,
    average: str | None,
    zero_division: ZeroDivision,
) -> float | Floats:
    """Eq. 12.7, one of the four rates, from the labels."""
    seen, C = tally(y_true, y_pred)
    classes = scored_classes(seen, labels, pos_label, average)
    return averaged(rate, classes, counts_of(classes, seen, C), average, zero_division)


def averaged(
    rate: str,
    classes: list[Label],
    counts: Counts[Ints],
    average: str | None,
    zero_division: ZeroDivision,
) -> float | Floats:
    """Eq. 12.7, a rate for each class, for one class, or averaged over the classes."""
    check_zero_division(zero_division)
    if average == "micro":
        pooled = FORMULAS[rate](Counts(*np.sum(counts, axis=1, keepdims=True)))
        return defined_rates(rate, pooled.tolist(), [classes], zero_division)[0]
    values = FORMULAS[rate](counts)  # (K,)
    if average in (None, "binary"):
        found = defined_rates(rate, values.tolist(), classes, zero_division)
        return found[0] if average else floats(found)
    support = counts.tp + counts.fn
    weights = support if average == "weighted" else np.sign(support + counts.fp)
    counted = np.where(weights, values, 0.0).tolist()
    mean = confusion.weighted_mean(defined_rates(rate, counted, classes, zero_division), weights)
    return mean if weights.any() else defined_rates("recall", [mean], [classes], zero_division)[0]
