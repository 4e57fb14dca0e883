"""What the plots share: colours, literal text, legends and new Axes."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers and dashes vary too.
# Their numbers share no factor with 7, so a colour that comes round again has a new look.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
MARKERS = "os^DvP<X>*"
DASHES = ("-", "--", "-.", ":")
INK, GREY = "#222222", "#888888"

LEGEND_ROWS = 14
BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}  # A legend's place.


class Curve(Line2D):
    """A line that shows data. Counting these gives the next one on the same Axes its look."""


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """The given Axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Only now, so that drawing on a bare Figure needs no backend.

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def color(k: int) -> str:
    """The colour of the k-th class or curve."""
    return COLORS[k % len(COLORS)]


def tint(k: int, strength: float) -> tuple[float, float, float]:
    """That colour mixed with white."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(color(k)))
    return red, green, blue


def shown(name: object) -> str:
    """A label or name as one line. No font can draw a control character, so those are escaped."""
    text = str(name)
    return text if text.isprintable() else repr(text)


def literal(*texts: Any) -> None:
    """Draw these Text objects as they are written: "$5 to $10" is not a formula."""
    for text in texts:
        text.set(parse_math=False, usetex=False)


def name_axes(ax: Axes, x: object, y: object) -> None:
    """Label both axes."""
    literal(ax.set_xlabel(shown(x)), ax.set_ylabel(shown(y)))


def legend(ax: Axes, handles: Sequence[Artist], names: Sequence[object], **options: Any) -> None:
    """A legend that shows each name as it is written."""
    columns = -(-len(handles) // LEGEND_ROWS)
    box = ax.legend(handles, ["?"] * len(handles), fontsize="small", ncols=columns, **options)
    # The names go in afterwards, since matplotlib may hide one that starts with an underscore.
    for text, name in zip(box.get_texts(), names):
        text.set_text(shown(name))
    literal(*box.get_texts())


def curve(ax: Axes, x: ArrayLike, y: ArrayLike, name: object, **options: Any) -> Curve:
    """Add a line that looks unlike the curves already there. `name` may be None."""
    k = sum(isinstance(line, Curve) for line in ax.lines)
    look: dict[str, Any] = {"color": color(k), "linestyle": DASHES[k % len(DASHES)]} | options
    line = Curve(x, y, label="" if name is None else shown(name), **look)
    ax.add_line(line)
    if name is None:
        line.set_label("")  # add_line makes one up.
    ax.autoscale_view()
    return line


def curve_legend(ax: Axes, **options: Any) -> None:
    """A legend of all the named curves so far."""
    named = [line for line in ax.lines if isinstance(line, Curve) and line.get_label()]
    if named:
        legend(ax, named, [line.get_label() for line in named], **options)
