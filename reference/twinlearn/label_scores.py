"""Scores for predicted labels (chapter 12): count the confusion matrix, then read it."""

from collections.abc import Callable

from twinlearn import confusion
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
from twinlearn.core.types import Data, Label, Vector
from twinlearn.counting import confusion_matrix, counts_of, label_pairs, tally

FORMULAS: dict[str, Callable[[int, int, int, int], float]] = {
    "precision": lambda tp, fp, fn, tn: confusion.precision(tp, fp),
    "recall": lambda tp, fp, fn, tn: confusion.recall(tp, fn),
    "specificity": lambda tp, fp, fn, tn: confusion.specificity(tn, fp),
    "f1": lambda tp, fp, fn, tn: confusion.f1(tp, fp, fn),
}


def accuracy_score(y_true: Data, y_pred: Data) -> float:
    """Eq. 12.2, the share of rows that are predicted correctly.

    >>> accuracy_score(["a", "b", "b", "c"], ["a", "b", "c", "c"])
    0.75
    """
    pairs = label_pairs(y_true, y_pred)
    return sum(true == predicted for true, predicted in pairs) / len(pairs)


def precision_score(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    pos_label: Label | None = None,
    average: str | None = "binary",
    zero_division: ZeroDivision = "warn",
) -> float | Vector:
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
) -> float | Vector:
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
) -> float | Vector:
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
) -> float | Vector:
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
        average: [averaged(rate, classes, counts, average, fill) for rate in RATES]
        for average in (None, "macro", "weighted")
    }
    names, support = report_names(classes, target_names), [tp + fn for tp, _, fn, _ in counts]
    return lay_out(
        names, support, rates, confusion.accuracy(C), sum(map(sum, C)), digits, output_dict
    )


def rate_score(
    rate: str,
    y_true: Data,
    y_pred: Data,
    labels: Data | None,
    pos_label: Label | None,
    average: str | None,
    zero_division: ZeroDivision,
) -> float | Vector:
    """Eq. 12.7, one of the four rates, from the labels."""
    seen, C = tally(y_true, y_pred)
    classes = scored_classes(seen, labels, pos_label, average)
    return averaged(rate, classes, counts_of(classes, seen, C), average, zero_division)


def averaged(
    rate: str,
    classes: list[Label],
    counts: list[Counts[int]],
    average: str | None,
    zero_division: ZeroDivision,
) -> float | Vector:
    """Eq. 12.7, a rate for each class, for one class, or averaged over the classes."""
    check_zero_division(zero_division)
    formula = FORMULAS[rate]
    if average == "micro":
        return defined_rates(rate, [formula(*map(sum, zip(*counts)))], [classes], zero_division)[0]
    values = [formula(*four) for four in counts]
    if average in (None, "binary"):
        values = defined_rates(rate, values, classes, zero_division)
        return values[0] if average else values
    # In a macro mean every class weighs 1, unless it is neither true nor predicted of any row.
    occurs = [int(tp + fp + fn > 0) for tp, fp, fn, _ in counts]
    weights = [tp + fn for tp, _, fn, _ in counts] if average == "weighted" else occurs
    counted = [value if weight else 0.0 for value, weight in zip(values, weights)]
    mean = confusion.weighted_mean(defined_rates(rate, counted, classes, zero_division), weights)
    return mean if any(weights) else defined_rates("recall", [mean], [classes], zero_division)[0]
