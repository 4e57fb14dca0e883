"""The pictures in `twinlearn compare --report`, as SVG. They need no window and no pyplot."""

import io
from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.figure import Figure

from twinlearn_fast.plot.evaluation import confusion_matrix
from twinlearn_fast.plot.style import color, name_axes


def fold_scores(
    names: Sequence[str], scores: Sequence[Sequence[float]], leading: Sequence[bool], metric: str
) -> bytes:
    """Each model's score on each fold, and their mean. The leading models are in colour."""
    figure = Figure(figsize=(7.5, 0.9 + 0.3 * len(names)), layout="constrained")
    ax = figure.subplots()
    for row, (folds, leads) in enumerate(zip(scores, leading)):
        ink = color(0) if leads else "0.45"
        ax.plot(folds, [row] * len(folds), "o-", color=ink, alpha=0.4, markersize=5)
        ax.plot(sum(folds) / len(folds), row, "|", color=ink, markersize=15, markeredgewidth=3)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.grid(axis="x", color="0.9")
    ax.spines[["top", "right"]].set_visible(False)
    name_axes(ax, metric, "")
    return _svg(figure)


def confusions(y_true: Sequence[str], y_pred: Sequence[str], classes: Sequence[str]) -> bytes:
    """The confusion matrix, sized to its classes and their names."""
    side = 3 + 0.25 * min(len(classes), 30) + 0.07 * max(map(len, classes))
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    confusion_matrix(y_true, y_pred, labels=classes, ax=figure.subplots())
    return _svg(figure)


def _svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    # Text is left to the browser, whose fonts cover more scripts than matplotlib's.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "twinlearn"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()
