"""A comparison as one web page, which fetches nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib import import_module

from twinlearn.core.files import PathLike, atomic_write
from twinlearn.core.twins import load_plot
from twinlearn.tables.comparison import BASELINE, Comparison
from twinlearn.tables.models import heard
from twinlearn.tables.wording import column_groups, conclusion, model_warnings, overview, standing

LONGEST_LABEL = 48

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: white;
  max-width: 48rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem } h2 { font-size: 1.2rem; margin-top: 2rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #dde2e8 }
td:first-child { white-space: nowrap; vertical-align: top }
.leading { background: #e8f2fa }
.warning { border-left: 4px solid #e69f00; background: #fdf6e7; padding: .5rem .8rem }
figure { margin: 1.5rem 0 } img { max-width: 100% } figcaption { color: #556; font-size: .9rem }
dt { font-weight: 600 } dd { margin: 0 0 .6rem }
</style>"""


def write_report(comparison: Comparison, path: PathLike) -> None:
    """Write the page. It needs the `plot` extra."""
    page = "\n".join(_page(comparison))
    with atomic_write(path) as file:
        file.write(page + "\n")


def _tag(name: str, text: str, attributes: str = "") -> str:
    """An element. All text reaches the page through here or `_figure`, and so is escaped."""
    return f"<{name}{attributes}>{escape(text)}</{name}>"


def _figure(svg: bytes, caption: str) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    image = f'<img src="{source}" alt="{escape(caption)}">'
    return f"<figure>{image}{_tag('figcaption', caption)}</figure>"


def _page(comparison: Comparison) -> Iterator[str]:
    table = comparison.table
    title = f"Classifiers compared on {table.source}"
    yield from (_HEAD, _tag("title", title), _tag("h1", title), _tag("p", conclusion(comparison)))
    for warning in comparison.cautions + model_warnings(comparison):
        yield _tag("p", warning, ' class="warning"')
    yield _tag("h2", f"Scores over {comparison.folds} folds")
    yield from _ranking(comparison)
    with heard():  # matplotlib warns of characters that it cannot measure. The browser has them.
        figures = list(_figures(comparison))
    yield from (*figures, _tag("h2", "What was read"), _tag("p", overview(table) + "."), "<dl>")
    for name, items in column_groups(table).items():
        yield _tag("dt", name) + _tag("dd", ", ".join(items))
    yield from ("</dl>", *(_tag("p", note) for note in table.notes), "</html>")


def _ranking(comparison: Comparison) -> Iterator[str]:
    heads = ("model", comparison.metric, "spread", "against the best")
    yield "<table><tr>" + "".join(_tag("th", head) for head in heads) + "</tr>"
    for result in comparison.results:
        if result.error:
            cells = _tag("td", f"No score. {result.error}", ' colspan="3"')
        else:
            texts = f"{result.score:.3f}", f"{result.spread:.3f}", standing(comparison, result)
            cells = "".join(_tag("td", text) for text in texts)
        opening = '<tr class="leading">' if result.ties_best else "<tr>"
        yield f"{opening}{_tag('td', result.name)}{cells}</tr>"
    yield "</table>"


def _figures(comparison: Comparison) -> Iterator[str]:
    pictures = import_module(".pictures", load_plot().__name__)
    table, scored = comparison.table, [r for r in comparison.results if not r.error]
    # The baseline is so far behind, as a rule, that it would squeeze the rest together.
    if not (shown := [r for r in scored if r.name != BASELINE or r.ties_best]):
        return
    names, scores, leading = zip(*((r.name, r.scores, r.ties_best) for r in shown))
    yield _figure(
        pictures.fold_scores(names, scores, leading, comparison.metric),
        "A dot is one fold and a bar is the mean. Blue models cannot be told from the best.",
    )
    classes = [
        name if len(name) <= LONGEST_LABEL else f"{name[:LONGEST_LABEL]}… ({k})"
        for k, name in enumerate(table.classes, 1)
    ]
    rows, guesses = zip(*scored[0].predictions.items())
    truth = [classes[table.labels[i]] for i in rows]
    yield _figure(
        pictures.confusions(truth, [classes[k] for k in guesses], classes),
        f"What {scored[0].name} predicted for each row, when it had not been trained on that row.",
    )
