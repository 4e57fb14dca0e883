"""Where a model predicts each class, over two of its features."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from twinlearn.core.checks import check_flag, check_whole, plain
from twinlearn.core.inputs import check_same_length, column_names
from twinlearn.core.specs.metrics import check_same_kind, merged_classes
from twinlearn.core.types import Data
from twinlearn_fast.arrays import Floats, as_labels, as_matrix, as_vector, encode, floats
from twinlearn_fast.plot import style
from twinlearn_fast.plot.models import names, unwrap

PADDING = 0.08  # The space around the rows, as a share of their range.
BATCH_VALUES = 2**21  # The grid goes to the model in batches of about this size.


def decision_regions(
    model: Any,
    X: Data,
    y: Data,
    *,
    features: Sequence[int | str] = (0, 1),
    feature_names: Sequence[str] | None = None,
    at: Data | None = None,
    limits: Sequence[Sequence[float]] | None = None,
    resolution: int = 200,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Shade what a fitted model predicts over two features, and mark the rows of X by class.

    Any other features are held at their medians in X, or at their values in the row `at`.
    For an SVM, the rows that are support vectors are ringed, and two classes get their margins.
    """
    if not hasattr(model, "predict"):
        raise ValueError(f"model must have a predict method, and {type(model).__name__} has none.")
    check_whole("resolution", resolution, at_least=2)
    check_flag("legend", legend)
    rows, (present, codes) = as_matrix(X), encode(as_labels(y))
    check_same_length(X=len(rows), y=len(codes))
    known = column_names(X) or getattr(model, "feature_names_in_", None)
    columns = names(feature_names, known, rows.shape[1], "feature_names")
    pair = _positions(features, columns)
    points, base = rows[:, pair], _base(rows, at)
    xs, ys = (np.linspace(low, high, int(resolution)) for low, high in _limits(points, limits))
    plane = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)

    def over_plane(method: Callable[[Any], Any]) -> list[Any]:
        outputs, size = [], max(1, BATCH_VALUES // len(base))
        for start in range(0, len(plane), size):
            batch = np.tile(base, (min(size, len(plane) - start), 1))
            batch[:, pair] = plane[start : start + size]
            outputs += list(plain(method(_like(X, batch))))
        check_same_length(grid=len(plane), predictions=len(outputs))
        return outputs

    predicted, regions = encode(as_labels(over_plane(model.predict), "the predictions"))
    check_same_kind(y=present.item(0), predictions=predicted.item(0))
    # The model's own classes fix the colours, so that they are the same whichever rows are shown.
    classes = merged_classes(present.tolist(), predicted.tolist())
    classes = merged_classes(classes, list(plain(getattr(model, "classes_", classes))))
    ax = style.axes(ax)
    for code, label in enumerate(predicted.tolist()):
        inside = floats(regions == code).reshape(len(ys), len(xs))
        ax.contourf(xs, ys, inside, [0.5, 1.5], colors=[style.tint(classes.index(label), 0.22)])
        _level(ax, xs, ys, inside, 0.5, colors=style.GREY, linewidths=0.6)

    code_of = {label: code for code, label in enumerate(present.tolist())}
    handles: list[Artist] = [
        _mark(ax, points[codes == code_of.get(label, -1)], k, len(points))
        for k, label in enumerate(classes)
    ]
    entries: list[object] = list(classes)
    transformers, last = unwrap(model)
    if hasattr(last, "support_vectors_"):
        ringed = points[_among(_like(X, rows), transformers, last.support_vectors_)]
        if len(ringed):
            look: dict[str, Any] = {"facecolors": "none", "edgecolors": style.INK, "lw": 0.7}
            handles.append(ax.scatter(ringed[:, 0], ringed[:, 1], 3.5 * _area(len(points)), **look))
            entries.append("support vector")
        if len(last.classes_) == 2:
            f = floats(over_plane(model.decision_function)).reshape(len(ys), len(xs))
            for level, dashes in (-1, "--"), (0, "-"), (1, "--"):
                _level(ax, xs, ys, f, level, colors=style.INK, linewidths=1, linestyles=dashes)

    ax.set(xlim=(xs[0], xs[-1]), ylim=(ys[0], ys[-1]))
    style.name_axes(ax, *(columns[j] for j in pair))
    if legend:
        scale = (_area(1) / _area(len(points))) ** 0.5
        style.legend(ax, handles, entries, markerscale=scale, **style.BESIDE)
    return ax


def _positions(features: Sequence[int | str], columns: list[str]) -> list[int]:
    if len(columns) < 2:
        raise ValueError("Decision regions need two features, and X has only one.")
    given = plain(features)
    chosen = list(map(plain, given)) if isinstance(given, (list, tuple, range)) else []
    pair = [columns.index(j) if j in columns else j for j in chosen]
    found = [j for j in pair if type(j) is int and 0 <= j < len(columns)]
    if not len(pair) == len(set(found)) == 2:
        raise ValueError(
            "features must be two different columns, by name or by number from 0 to "
            f"{len(columns) - 1}; got {features!r}."
        )
    return found


def _base(rows: Floats, at: Data | None) -> Floats:
    """The row that the plane passes through. The lower median is a value that occurs."""
    base = (
        floats(np.quantile(rows, 0.5, axis=0, method="lower"))
        if at is None
        else as_vector(at, "at")
    )
    if len(base) != rows.shape[1]:
        raise ValueError(f"at must be one row of {rows.shape[1]} values; got {len(base)}.")
    return base


def _limits(points: Floats, given: Sequence[Sequence[float]] | None) -> Floats:
    """((left, right), (bottom, top))."""
    if given is None:
        low, high = points.min(axis=0), points.max(axis=0)
        space = PADDING * np.where(high > low, high - low, np.maximum(abs(low), 1.0))
        return np.column_stack([low - space, high + space])
    limits = floats(given)
    if limits.shape != (2, 2) or not (np.isfinite(limits).all() and (np.diff(limits) > 0).all()):
        raise ValueError(f"limits must be ((left, right), (bottom, top)), rising; got {given!r}.")
    return limits


def _like(X: Any, rows: Floats) -> Any:
    """The rows as a DataFrame, if X is one: a model may go by the names of its columns."""
    return type(X)(rows, columns=X.columns) if hasattr(X, "iloc") else rows


def _among(X: Any, transformers: list[Any], vectors: Any) -> list[bool]:
    """Whether each row, once transformed, is one of the vectors."""
    for transformer in transformers:
        X = transformer.transform(X)
    wanted = set(map(tuple, floats(vectors).tolist()))
    return [tuple(row) in wanted for row in floats(X).tolist()]


def _level(ax: Axes, xs: Floats, ys: Floats, values: Floats, level: float, **look: Any) -> None:
    if values.min() < level < values.max():
        ax.contour(xs, ys, values, [level], zorder=1, **look)


def _area(n: int) -> float:
    """The more rows there are, the smaller their markers."""
    return min(28.0, max(4.0, 280 / float(np.sqrt(n))))


def _mark(ax: Axes, points: Floats, k: int, n: int) -> Artist:
    return ax.scatter(
        points[:, 0],
        points[:, 1],
        s=_area(n),
        color=style.color(k),
        marker=style.MARKERS[k % len(style.MARKERS)],
        edgecolors="white",
        linewidths=0.4,
    )
