"""A decision tree as boxes and lines, with no Graphviz."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.text import Text

from twinlearn.core.checks import check_whole, plain
from twinlearn.core.tree_record import NO_FEATURE
from twinlearn_fast.plot import style
from twinlearn_fast.plot.models import fitted, names

FONT = 10.0  # In points. Text shrinks from this size until the boxes fit.
LEAF_WIDTH, LEVEL_HEIGHT, LARGEST_SIDE = 1.8, 1.2, 40.0  # Of a new figure, in inches.
MOST_COUNTS = 5  # With more classes, a box gives only the count of the commonest.


def tree(
    model: Any,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    max_depth: int | None = 3,
    ax: Axes | None = None,
) -> Axes:
    """Draw a fitted tree, down to `max_depth` questions. A row goes left when the answer is yes.

    A box has the colour of its commonest class, and is paler the more mixed its rows are.
    """
    check_whole("max_depth", max_depth, at_least=0, optional=True)
    wanted = "a twinlearn DecisionTreeClassifier, or one of a forest's estimators_"
    last = fitted(model, "tree_", wanted)
    nodes = last.tree_
    if not hasattr(nodes, "counts"):
        raise ValueError(f"This plot needs {wanted}.")
    known = getattr(model, "feature_names_in_", None)
    known = known if known is not None and len(known) == last.n_features_in_ else None
    columns = names(feature_names, known, last.n_features_in_, "feature_names")
    classes = names(class_names, last.classes_, len(last.classes_), "class_names")

    places, children = _layout(nodes, max_depth)
    width, height = len(places) - len(children), 1 + max(depth for _, depth in places.values())
    size = min(LEAF_WIDTH * width, LARGEST_SIDE), min(LEVEL_HEIGHT * height, LARGEST_SIDE)
    ax = style.axes(ax, size)
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    ax.set_axis_off()
    for t, pair in children.items():
        for child in pair:
            ax.plot(*zip(places[t], places[child]), "-", color=style.GREY, linewidth=1, zorder=1)

    boxes = []
    for t, place in places.items():
        counts = list(plain(nodes.counts[t]))
        k, chance = counts.index(max(counts)), 1 / len(counts)
        purity = (counts[k] / sum(counts) - chance) / (1 - chance)
        lines = [style.shown(classes[k]), _tally(counts)]
        if t in children:
            lines.insert(0, f"{style.shown(columns[nodes.feature[t]])} ≤ {_number(nodes, t)}")
        elif nodes.feature[t] != NO_FEATURE:
            lines.append("splits further")
        boxes.append(_box(ax, place, "\n".join(lines), style.tint(k, 0.5 * purity), style.GREY))

    answers = [
        _box(ax, ((places[0][0] + places[child][0]) / 2, 0.5), answer, "white", "none")
        for child, answer in zip(children.get(0, ()), ("yes", "no"))
    ]
    font = _font_that_fits(ax, boxes, width, height)
    for box in boxes + answers:
        box.set_fontsize(font)
    return ax


def _layout(
    nodes: Any, max_depth: int | None
) -> tuple[dict[int, tuple[float, int]], dict[int, tuple[int, int]]]:
    """Each drawn node's (x, depth), and the children of those that are drawn with them.

    Leaves stand one apart, from left to right, and a parent midway between its children.
    """
    places: dict[int, tuple[float, int]] = {}
    children, pending = {}, [(0, 0)]
    while pending:
        t, depth = pending.pop()
        if nodes.feature[t] == NO_FEATURE or depth == max_depth:
            places[t] = len(places), depth
        else:
            left, right = children[t] = int(nodes.children_left[t]), int(nodes.children_right[t])
            pending += [(right, depth + 1), (left, depth + 1)]
    for t, (left, right) in reversed(children.items()):
        places[t] = (places[left][0] + places[right][0]) / 2, places[left][1] - 1
    return places, children


def _number(nodes: Any, t: int) -> str:
    """Six digits, or all of a large number's whole part, so that timestamps stay apart."""
    threshold = float(nodes.threshold[t])
    return f"{threshold:.15g}" if abs(threshold) >= 1e5 else f"{threshold:.6g}"


def _tally(counts: list[int]) -> str:
    return str(counts) if len(counts) <= MOST_COUNTS else f"{max(counts)} of {sum(counts)}"


def _box(ax: Axes, place: tuple[float, float], words: str, fill: Any, edge: str) -> Text:
    frame = {"boxstyle": "round,pad=0.3", "facecolor": fill, "edgecolor": edge, "linewidth": 0.7}
    text = ax.text(*place, words, ha="center", va="center", size=FONT, color=style.INK, bbox=frame)
    style.literal(text)
    return text


def _font_that_fits(ax: Axes, boxes: list[Text], width: int, height: int) -> float:
    """The largest size at which no box touches its neighbour or leaves the Axes."""
    border, unit = FONT * ax.figure.dpi / 72, ax.bbox.width / width  # In pixels.
    levels = [[(-0.5, 0.0), (width - 0.5, 0.0)] for _ in range(height)]  # Each box's x and reach.
    scale = 1.0
    for box in boxes:
        (x, depth), extent = box.get_position(), box.get_window_extent()
        levels[int(depth)].append((x, (extent.width + border) / 2))
        scale = min(scale, 0.75 * ax.bbox.height / height / (extent.height + border))
    for level in levels:
        for (left, left_reach), (right, right_reach) in pairwise(sorted(level)):
            scale = min(scale, (right - left) * unit / (left_reach + right_reach))
    return max(1.0, FONT * scale)
