"""Plots of training: its course, and what one parameter does to the weights or the score."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from twinlearn.core.checks import plain
from twinlearn.core.estimator import clone
from twinlearn.core.inputs import column_names
from twinlearn.core.scoring import Scorer, Scoring
from twinlearn.core.types import Data, Label
from twinlearn.core.validation import Folds, check_estimator
from twinlearn_fast.arrays import Floats, as_vector, floats
from twinlearn_fast.model_selection import _Validation
from twinlearn_fast.plot import style
from twinlearn_fast.plot.models import fitted, names, unwrap

MOST_MARKED = 40  # A longer history is drawn without a marker at each step.
MOST_NAMED = 10  # In a path, only this many of the largest weights get a colour and a name.
LOG_SPAN = 50  # Positive values that span this ratio go on a logarithmic axis.

_HISTORIES = {
    "Perceptron": ("epoch", "mistakes"),
    "Adaline": ("epoch", "cost"),
    "SVC": ("step", "dual objective"),
}


def cost_history(model: Any, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """A fitted model's `history_`, step by step. An SVM has a curve for each pair of classes."""
    last = fitted(model, "history_", "a model that is trained in steps")
    history, kind = floats(last.history_), type(last).__name__
    runs: list[tuple[str | None, Floats]] = [(label, history)]
    if kind == "SVC" and len(last.classes_) > 2:
        classes, prefix = plain(last.classes_), "" if label is None else f"{label}: "
        pairs = [f"{prefix}{a} / {b}" for i, a in enumerate(classes) for b in classes[i + 1 :]]
        parts = np.split(history, np.cumsum(last.n_iter_)[:-1])
        runs = [(pair if len(pairs) <= MOST_NAMED else None, h) for pair, h in zip(pairs, parts)]
    ax = style.axes(ax)
    for name, values in runs:
        marker = "o" if len(values) <= MOST_MARKED else ""
        style.curve(ax, np.arange(1, len(values) + 1), values, name, marker=marker, markersize=3)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    style.name_axes(ax, *_HISTORIES.get(kind, ("step", "cost")))
    style.curve_legend(ax)
    return ax


def regularization_path(
    model: Any,
    X: Data,
    y: Data,
    *,
    Cs: Data | None = None,
    class_label: Label | None = None,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each feature's weight against C, from a copy of the model fitted at each of `Cs`.

    With more than two classes, `class_label` says whose weights to draw.
    """
    check_estimator(model)
    if "C" not in unwrap(model)[1].get_params():
        raise ValueError("This plot needs a model with a C, such as LogisticRegression().")
    values = np.logspace(-4, 3, 22) if Cs is None else np.sort(as_vector(Cs, "Cs"))
    if not len(values) or values[0] <= 0:
        raise ValueError("Cs must hold one or more numbers above 0.")
    path = floats([_weights(model, X, y, C, class_label) for C in values.tolist()])  # (Cs, d)
    known = column_names(X)
    known = known if known and len(known) == path.shape[1] else None
    columns = names(feature_names, known, path.shape[1], "feature_names")

    ax = style.axes(ax)
    ax.set_xscale("log")
    ax.axhline(0, color=style.GREY, linewidth=0.6)
    ranked = np.argsort(-abs(path).max(axis=0), kind="stable")
    for j in ranked[MOST_NAMED:]:
        ax.plot(values, path[:, j], color=style.GREY, linewidth=0.6, alpha=0.5)
    for j in np.sort(ranked[:MOST_NAMED]):
        style.curve(ax, values, path[:, j], columns[j])
    style.name_axes(ax, "C", "weight" if class_label is None else f"weight for {class_label}")
    style.curve_legend(ax, **style.BESIDE)
    return ax


def _weights(model: Any, X: Data, y: Data, C: float, class_label: Label | None) -> Floats:
    copy = clone(model)
    unwrap(copy)[1].set_params(C=C)
    last = fitted(copy.fit(X, y), "coef_", "a linear model")
    classes, W = list(plain(last.classes_)), floats(last.coef_)
    if len(classes) > 2 and hasattr(last, "support_vectors_"):
        raise ValueError("An SVM has weights for each pair of classes: pass the rows of just two.")
    if class_label is None and len(classes) == 2:
        return floats(W[0])
    if class_label not in classes:
        raise ValueError(f"class_label must be one of {classes}; got {class_label!r}.")
    k = classes.index(class_label)
    return floats(W[k] if len(classes) > 2 else W[0] if k else -W[0])


class _BothScores(_Validation):
    """Cross-validation that scores each model on its training rows and then on its test rows."""

    def _try(self, models: Sequence[Any], score: Scorer, train: Any, test: Any) -> list[float]:
        parts = self._training(train), (self.take(self.X, test), self.take(self.y, test))
        trained = (clone(model).fit(*parts[0]) for model in models)
        return [float(score(model, *part)) for model in trained for part in parts]


def validation_curve(
    model: Any,
    X: Data,
    y: Data,
    *,
    param_name: str,
    param_range: Iterable[Any],
    cv: Folds = 5,
    scoring: Scoring = None,
    pos_label: Label | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Training and validation scores against one parameter: mean ± one deviation over the folds."""
    check_estimator(model)
    values = list(map(plain, param_range))
    if not values:
        raise ValueError("param_range has no values: give at least one.")
    numeric = all(type(value) in (int, float) and math.isfinite(value) for value in values)
    values = sorted(values) if numeric else values
    models = [clone(model).set_params(**{param_name: clone(value)}) for value in values]
    scores = floats(_BothScores(models[0], X, y, cv).scores(models, scoring, pos_label))
    scores[np.isinf(scores)] = np.nan  # A log loss may be infinite. That leaves a gap.

    ax = style.axes(ax)
    x = floats(values if numeric else range(len(values)))
    if not numeric:
        ax.set_xticks(x, list(map(style.shown, values)))
        style.literal(*ax.get_xticklabels())
    elif x[0] > 0 and x[-1] >= LOG_SPAN * x[0]:
        ax.set_xscale("log")
    elif all(type(value) is int for value in values):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    for name, folds in ("training", scores[0::2]), ("validation", scores[1::2]):
        mean, spread = folds.mean(axis=1), folds.std(axis=1)
        line = style.curve(ax, x, mean, name, marker="o", markersize=3)
        ax.fill_between(x, mean - spread, mean + spread, color=line.get_color(), alpha=0.15, lw=0)
    measure = "accuracy" if scoring is None else scoring if isinstance(scoring, str) else "score"
    style.name_axes(ax, param_name, measure)
    style.curve_legend(ax)
    return ax
