"""The names that `scoring` accepts, and how each gets its input from a fitted model."""

import math
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, TypeAlias

from twinlearn.core.checks import check_choice, plain
from twinlearn.core.specs.metrics import positive_label
from twinlearn.core.types import Data, Label

Scorer: TypeAlias = Callable[[Any, Any, Any], float]  # (model, X, y); higher is better.
Scoring: TypeAlias = str | Scorer | None

_OF_LABELS = {
    "accuracy": "accuracy_score",
    "balanced_accuracy": "balanced_accuracy_score",
    "matthews_corrcoef": "matthews_corrcoef",
    "cohen_kappa": "cohen_kappa_score",
}
_OF_EACH_CLASS = {
    rate + suffix: (f"{rate}_score", suffix[1:] or "binary")
    for rate in ("precision", "recall", "specificity", "f1")
    for suffix in ("", "_macro", "_micro", "_weighted")
}
_OF_PROBABILITIES = {"neg_log_loss": "log_loss", "neg_brier_score": "brier_score_loss"}
_OF_RANKS = {
    "roc_auc": ("roc_auc_score", {}),
    "roc_auc_ovr": ("roc_auc_score", {}),
    "roc_auc_ovo": ("roc_auc_score", {"multi_class": "ovo"}),
    "roc_auc_ovr_weighted": ("roc_auc_score", {"average": "weighted"}),
    "average_precision": ("average_precision_score", {}),
}
SCORINGS = (*_OF_LABELS, *_OF_EACH_CLASS, *_OF_PROBABILITIES, *_OF_RANKS)

# What each method says of a class that the model never saw.
UNSEEN = {
    "predict_proba": 0.0,
    "predict_log_proba": -math.inf,
    "decision_function": -sys.float_info.max,
}


def scorer(
    metrics: ModuleType, scoring: Scoring, classes: list[Label], pos_label: Label | None
) -> Scorer:
    """A scorer on a twin's metrics. It knows all the classes, so a fold may lack some."""
    if scoring is None:
        return lambda model, X, y: float(model.score(X, y))
    if callable(scoring):
        return scoring
    check_choice("scoring", scoring, SCORINGS)
    if scoring in _OF_PROBABILITIES:
        loss = partial(getattr(metrics, _OF_PROBABILITIES[scoring]), labels=classes)
        return lambda model, X, y: 0.0 - loss(y, outputs(model, "predict_proba", X, classes))
    if scoring in _OF_RANKS:
        name, options = _OF_RANKS[scoring]
        metric = partial(getattr(metrics, name), **options)
        if len(classes) > 2:
            return partial(_score_columns, metric, classes)
        # The area under the ROC curve is the same whichever class is called positive.
        positive = classes[-1] if name == "roc_auc_score" else positive_label(classes, pos_label)
        return partial(_score_one_column, metric, classes, positive)
    if scoring in _OF_LABELS:
        metric = partial(getattr(metrics, _OF_LABELS[scoring]))
    else:
        name, average = _OF_EACH_CLASS[scoring]
        metric = partial(getattr(metrics, name), average=average, labels=classes)
        if average == "binary":
            advice = f"use scoring='{scoring}_macro'"
            metric = partial(metric, pos_label=positive_label(classes, pos_label, advice))
    return lambda model, X, y: float(metric(y, model.predict(X)))


def outputs(model: Any, method: str, X: Data, classes: list[Label]) -> Any:
    """What a method gives for X, with a column even for a class that training did not have."""
    if not hasattr(model, method):
        raise ValueError(
            f"{model!r} has no {method}: choose another model, or a scoring or method that "
            "needs only labels."
        )
    found = getattr(model, method)(X)
    if method == "predict" or (known := list(plain(model.classes_))) == classes:
        return found
    rows = (row if isinstance(row, list) else [-row, row] for row in plain(found))
    by_class = (dict(zip(known, row)) for row in rows)
    return [[row.get(label, UNSEEN[method]) for label in classes] for row in by_class]


def _score_columns(
    metric: Callable[..., float], classes: list[Label], model: Any, X: Data, y: Data
) -> float:
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    return metric(y, outputs(model, method, X, classes), labels=classes)


def _score_one_column(
    metric: Callable[..., float], classes: list[Label], positive: Label, model: Any, X: Any, y: Any
) -> float:
    # Decision values come first: they still differ where probabilities have rounded to 0 or 1.
    if hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        if positive != classes[-1]:
            scores = [-z for z in plain(scores)]
    else:
        k = classes.index(positive)
        scores = [row[k] for row in plain(outputs(model, "predict_proba", X, classes))]
    return metric(y, scores, pos_label=positive)
