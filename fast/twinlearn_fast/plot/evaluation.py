"""Plots of predictions against the truth (chapter 12). The numbers come from `metrics`."""

import numpy as np
from matplotlib.axes import Axes

from twinlearn.core.checks import plain
from twinlearn.core.specs.metrics import check_same_kind, merged_classes
from twinlearn.core.types import Data, Label
from twinlearn_fast import metrics
from twinlearn_fast.arrays import Floats, as_labels, encode, floats
from twinlearn_fast.plot import style

MOST_WRITTEN = 26  # With more classes, a cell of the confusion matrix is too small for its number.


def roc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ROC curve of Eq. 12.12, with its area. Draw again on the same Axes to compare models."""
    false, true, _ = metrics.roc_curve(y_true, y_score, pos_label=pos_label)
    _require_both(false, true)
    ax = _unit_square(ax, "false positive rate", "true positive rate", chance=(0, 1))
    style.curve(ax, false, true, _scored(label, "AUC", metrics.auc(false, true)))
    style.curve_legend(ax, loc="lower right")
    return ax


def precision_recall(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The precision-recall curve of Eq. 12.14, as steps whose area is the average precision."""
    precision, recall, _ = metrics.precision_recall_curve(y_true, y_score, pos_label=pos_label)
    _require_both(precision, recall)
    # The lowest threshold passes every row, so its precision is that of guessing.
    ax = _unit_square(ax, "recall", "precision", chance=(precision[0], precision[0]))
    area = float(-np.diff(recall) @ precision[:-1])
    style.curve(ax, recall, precision, _scored(label, "AP", area), drawstyle="steps-post")
    style.curve_legend(ax, loc="lower left")
    return ax


def calibration(
    y_true: Data,
    y_prob: Data,
    *,
    pos_label: Label | None = None,
    n_bins: int = 5,
    strategy: str = "uniform",
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The calibration curve of Eq. 12.18. Honest probabilities lie on the diagonal."""
    observed, predicted = metrics.calibration_curve(
        y_true, y_prob, pos_label=pos_label, n_bins=n_bins, strategy=strategy
    )
    ax = _unit_square(ax, "mean predicted probability", "share that are positive", chance=(0, 1))
    style.curve(ax, predicted, observed, label, marker="o", markersize=4)
    style.curve_legend(ax, loc="upper left")
    return ax


def confusion_matrix(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data | None = None,
    normalize: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The confusion matrix of Eq. 12.1, with a row for each true class."""
    true, predicted = as_labels(y_true, "y_true"), as_labels(y_pred, "y_pred")
    check_same_kind(y_true=true.item(0), y_pred=predicted.item(0))
    if labels is None:
        classes = merged_classes(encode(true)[0].tolist(), encode(predicted)[0].tolist())
    else:
        classes = plain(as_labels(labels, "labels"))
    C = metrics.confusion_matrix(true, predicted, labels=classes, normalize=normalize)
    K, top = len(C), float(np.nan_to_num(C).max()) or 1.0

    side = min(12.0, max(4.5, 1.5 + 0.4 * K))
    ax = style.axes(ax, (side, side))
    image = ax.imshow(C, cmap="Blues", vmin=0, vmax=top, origin="upper", interpolation="nearest")
    cell = min(ax.bbox.size) * 72 / ax.figure.dpi / K  # In points.
    digits = len(str(int(top))) if normalize is None else 4
    font = min(10.0, max(1.0, 1.2 * cell / max(digits, 2)))
    if K <= MOST_WRITTEN:
        for (i, j), value in np.ndenumerate(C):
            words = str(value) if normalize is None else "–" if np.isnan(value) else f"{value:.2f}"
            ink = "white" if value > 0.6 * top else style.INK
            ax.text(j, i, words, ha="center", va="center", color=ink, size=font)
    else:
        ax.figure.colorbar(image, ax=ax, shrink=0.8)

    ticks, size = list(map(style.shown, classes)), min(10.0, max(1.0, 0.8 * cell))
    ax.set_xticks(range(K), ticks, size=size)
    ax.set_yticks(range(K), ticks, size=size)
    if K * max(map(len, ticks)) > 30 and max(map(len, ticks)) > 2:
        for text in ax.get_xticklabels():
            text.set(rotation=45, ha="right", rotation_mode="anchor")
    style.literal(*ax.get_xticklabels(), *ax.get_yticklabels())
    style.name_axes(ax, "predicted class", "true class")
    ax.grid(False)
    return ax


def _require_both(*rates: Floats) -> None:
    if np.isnan(floats(rates)).any():
        raise ValueError("This curve needs rows of both classes, and y_true has only one.")


def _scored(label: str | None, measure: str, value: float) -> str:
    score = f"{measure} {value:.3f}"
    return score if label is None else f"{style.shown(label)} ({score})"


def _unit_square(ax: Axes | None, x: str, y: str, chance: tuple[float, float]) -> Axes:
    """Axes for two rates, with a faint line to compare the curves with."""
    ax = style.axes(ax, (4.8, 4.8))
    ax.plot((0, 1), chance, color=style.GREY, linestyle=":", linewidth=1, zorder=1)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    style.name_axes(ax, x, y)
    return ax
