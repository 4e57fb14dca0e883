"""Finding one's way: a sidebar of every page, a home page, and a link at each "Eq. 8.3"."""

import re
import shutil

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from twinlearn.course.book import CITATION, HEADING, equations


def setup(app: Sphinx) -> None:
    app.add_object_type("equation", "equation", objname="with its code")
    app.connect("source-read", add_sidebar)
    app.connect("doctree-read", name_equations)
    app.connect("doctree-read", unlink_folders)
    app.connect("doctree-resolved", link_citations)
    app.connect("build-finished", copy_home_page)


def add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    """The index and the chapters, then the other pages in the order that the README names them."""
    if page != app.config.root_doc:
        return
    pages = sorted(app.env.found_docs - {page})
    book = [p for p in pages if p.startswith("docs/notes/")]
    book.sort(key=lambda p: not p.endswith("README"))
    manual = [p for p in pages if p not in book]
    manual.sort(key=lambda p: (f"({p}.md)" not in source[0], source[0].rfind(f"({p}.md)")))
    for caption, listed in ("The book", book), ("The manual", manual):
        lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", *listed, "```", ""]
        source[0] += "\n".join(lines)


def target(label: str) -> str:
    """An address for an equation that does not change with its title.

    >>> target("Eq. 8.3")
    'eq-8-3'
    """
    return re.sub(r"\W+", "-", label.lower())


def name_equations(app: Sphinx, document: nodes.document) -> None:
    """Give each equation its address, and let a search lead to it and not just to its chapter."""
    for section in document.findall(nodes.section):
        if heading := HEADING.match(f"### {section[0].astext()}\n"):
            section["ids"].append(address := target(heading[1]))
            app.env.domains.standard_domain.note_object("equation", section[0].astext(), address)


def unlink_folders(app: Sphinx, document: nodes.document) -> None:
    """GitHub can show a folder of the repository. The site has none, and keeps the link's text."""
    here = app.env.doc2path(app.env.docname).parent
    for link in list(document.findall(pending_xref)):
        if (here / link["reftarget"]).is_dir():
            link.replace_self(link.children)


def link_citations(app: Sphinx, document: nodes.document, page: str) -> None:
    chapter_of = {e.label: f"docs/notes/{e.path.stem}" for e in equations()}
    for text in list(document.findall(nodes.Text)):
        if type(text.parent) in (nodes.paragraph, nodes.emphasis) and CITATION.search(text):
            pieces: list[nodes.Node] = []
            for piece in re.split(f"({CITATION.pattern})", text):
                if piece in chapter_of:
                    place = chapter_of[piece], target(piece)
                    unbroken = nodes.Text(piece.replace(" ", "\N{NO-BREAK SPACE}"))
                    pieces.append(make_refnode(app.builder, page, *place, unbroken))
                else:
                    pieces.append(nodes.Text(piece))
            text.parent.replace(text, pieces)


def copy_home_page(app: Sphinx, error: Exception | None) -> None:
    if not error:
        shutil.copyfile(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")
