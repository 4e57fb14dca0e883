"""Formulas become MathML as the site is built, so a browser needs no script or font from afar."""

import re

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger
from sphinx.writers.html5 import HTML5Translator

CONVERTER = LatexToMathML(fancy_error=False)


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_formula, None), (write_formula, None))


def write_formula(translator: HTML5Translator, node: nodes.Element) -> None:
    latex = node.astext()
    try:
        if isinstance(node, nodes.math_block):
            parts = (CONVERTER.convert_with_local_state(p, displaystyle=True) for p in split(latex))
            translator.body.append(f'<div class="formula">{"".join(parts)}</div>')
        else:
            translator.body.append(CONVERTER.convert_with_local_state(latex, displaystyle=False))
            translator.body.append("&NoBreak;")  # Or a full stop could start the next line.
    except LatexError as error:
        getLogger(__name__).warning("cannot render %s: %s", latex, error, location=node)
    raise nodes.SkipNode


def split(latex: str) -> list[str]:
    r"""The formulas that share a line. MathML cannot wrap, but on a phone these can stack.

    >>> split(r"a = 1, \qquad b = \left( 2 \qquad 3 \right)")
    ['a = 1, ', ' b = \\left( 2 \\qquad 3 \\right)']
    """
    first, *pieces = re.split(r"(\\q?quad)", latex)
    parts = [first]
    for gap, piece in zip(pieces[::2], pieces[1::2]):
        try:
            CONVERTER.convert_with_local_state(parts[-1], displaystyle=True)
            parts.append(piece)
        except LatexError:  # The gap is inside a bracket or an environment.
            parts[-1] += gap + piece
    return parts
