"""The chapters' links are up to date, and the site is whole and needs no network."""

import re
import subprocess
import sys
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest

from docs.site import links
from tests.sources import ROOT
from twinlearn.course.book import CITATION, CODE_LINKS, chapters, code, equations, read_chapter

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_links_and_the_index_are_up_to_date():
    stale = [path.name for path, text in links.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make links`"


def test_each_link_leads_to_a_file_that_defines_the_name():
    for chapter in chapters():
        paragraphs = CODE_LINKS.findall(chapter.path.read_text("utf-8"))
        assert len(paragraphs) == len(chapter.equations)
        for names, file in re.findall(r"\[(.+?)\]\((.+?)\)", "".join(paragraphs)):
            source = (chapter.path.parent / file).read_text("utf-8")
            for name in re.findall(r"(\w+)`(?:,|$)", names):
                assert re.search(rf"(def|class) {name}\b", source), (file, name)


@pytest.mark.parametrize("before", ["", "\nReference: [`old`](a.py).\nFast twin: [`old`](b.py).\n"])
def test_links_go_under_the_formula_and_replace_old_ones(before, tmp_path):
    text = (
        "# 8. T\n\n### Eq. 8.4 · Gini\n\n*Supplement.*\n\n```math\nx\n```\n{}\nWords.\n\n## Next\n"
    )
    path = tmp_path / "08.md"
    path.write_text(text.format(before), "utf-8")
    assert links.linked(read_chapter(path)) == text.format(
        "\nReference: [`gini`](../../reference/twinlearn/impurity.py)."
        "\nFast twin: [`gini`](../../fast/twinlearn_fast/impurity.py).\n"
    )


def test_the_index_follows_the_notes():
    lines = re.findall(r"^\| ([AB])(\d+)", links.index(), re.M)
    assert len(lines) == sum(len(equation.lines) for equation in equations())
    assert lines == sorted(lines, key=lambda line: (line[0], int(line[1])))


def test_every_equation_that_a_page_mentions_exists():
    known = {equation.label for equation in equations()}
    for page in PAGES:
        assert set(CITATION.findall(page.read_text("utf-8"))) <= known, page.name


def test_the_site(tmp_path):
    """One test, so that the site is built once however the tests are shared out."""
    sphinx = [sys.executable, "-m", "sphinx", "-q", "--fail-on-warning", "-c", "docs/site"]
    built = subprocess.run([*sphinx, ".", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert (built.returncode, built.stderr) == (0, "")
    site = {path: path.read_text("utf-8") for path in tmp_path.rglob("*.html")}

    home = site[tmp_path / "index.html"]
    for page in PAGES[1:]:
        assert f'href="{page.relative_to(ROOT).with_suffix(".html").as_posix()}"' in home
    for path in site:
        check_links(path, site)
    for style in tmp_path.rglob("*.css"):
        assert not re.search(r"(url\(|@import)\W*(https?:|//)", style.read_text("utf-8"))

    for chapter in chapters():
        html = site[tmp_path / "docs/notes" / f"{chapter.path.stem}.html"]
        assert html.count('class="formula"') == chapter.path.read_text("utf-8").count("```math")
        text = unescape(re.sub(r"<[^>]*>", "", html))
        assert all(d.source in text for e in chapter.equations for d in code(e).main[0])


def check_links(path, site):
    """Only a link that the reader clicks may leave the site, and the others all arrive."""
    for tag, address in re.findall(r'<(\w+)\b[^>]* (?:href|src)="([^"]*)"', site[path]):
        url = urlsplit(unescape(address))
        if url.scheme or url.netloc:
            assert tag == "a", (path.name, address)
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        assert target.is_file(), (path.name, address)
        assert not url.fragment or f'id="{unquote(url.fragment)}"' in site[target], address
