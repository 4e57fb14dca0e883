"""Where a chapter links to an equation's code, the site shows both twins' source side by side."""

import re
from html import escape

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx.application import Sphinx

from twinlearn.course.book import CODE_LINKS, SECTION, Definition, Equation, Pair, code, equations


def setup(app: Sphinx) -> None:
    app.connect("source-read", insert_code)
    app.connect("doctree-read", trim_examples)


def insert_code(app: Sphinx, page: str, source: list[str]) -> None:
    by_label = {e.label: e for e in equations() if page == f"docs/notes/{e.path.stem}"}

    def with_code(section: re.Match[str]) -> str:
        # Two lines in place of two, so that Sphinx's warnings give the right line numbers.
        html = f"\n<div>\n{side_by_side(by_label[section[1]])}</div>\n"
        return CODE_LINKS.sub(lambda _: html, section[0])

    if by_label:
        source[0] = SECTION.sub(with_code, source[0])


def trim_examples(app: Sphinx, document: nodes.document) -> None:
    """An example ends with a blank line, for doctest's sake and not the reader's."""
    for block in document.findall(nodes.literal_block):
        block.rawsource = block.astext().replace("\n<BLANKLINE>", "\n").rstrip()
        block[:] = [nodes.Text(block.rawsource)]


def side_by_side(equation: Equation) -> str:
    main, others = code(equation)
    html = "".join(map(row, main))
    if others:
        names = dict.fromkeys(d.name for pair in others for d in pair if d)
        listed = ", ".join(f"<code>{escape(name)}</code>" for name in names)
        summary = f"<summary>Also cited by {listed}</summary>"
        html += f'<details class="more-code">{summary}{"".join(map(row, others))}</details>'
    return html


def row(pair: Pair) -> str:
    return f'<div class="twins">{"".join(panel(d) for d in pair if d)}</div>'


def panel(definition: Definition) -> str:
    """Each line is a block that knows its indent, so that a long one wraps under its own start."""
    coloured = highlight(definition.source, PythonLexer(), HtmlFormatter(nowrap=True))
    lines = "".join(
        f'<span class="line" style="--indent:{len(text) - len(text.lstrip())}ch">{html}&#10;</span>'
        for text, html in zip(definition.source.split("\n"), coloured.split("\n"))
    )
    twin = "Reference" if definition.twin == "reference" else "Fast twin"
    return (
        f'<figure class="twin {definition.twin}">'
        f"<figcaption><b>{twin}</b> {escape(definition.file)}:{definition.line}</figcaption>"
        f'<div class="highlight"><pre>{lines}</pre></div></figure>'
    )
