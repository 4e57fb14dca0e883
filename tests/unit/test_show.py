"""Reading the chapters and the citations, and `twinlearn show`."""

import inspect
import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.sources import ROOT
from twinlearn.cli import main
from twinlearn.course.book import chapters, code, definitions, equations, read_chapter, read_module
from twinlearn.course.latex import to_text
from twinlearn.course.show import find, show


def test_every_heading_of_the_twelve_chapters_is_read():
    assert [int(chapter.title.partition(".")[0]) for chapter in chapters()] == [*range(1, 13)]
    for chapter in chapters():
        headings = re.findall(r"^### ((?:Eq|Alg).*)", chapter.path.read_text("utf-8"), re.M)
        assert [equation.heading for equation in chapter.equations] == headings


def test_an_equation_has_its_status_and_its_lines_in_the_notes():
    [equation] = find("2.8")
    assert (equation.title, equation.status) == ("Likelihood", "Corrected")
    assert equation.lines == ("A22–24", "B31")


def test_an_equation_must_say_where_it_is_from(tmp_path):
    path = tmp_path / "01.md"
    path.write_text("# 1. One\n\n### Eq. 1.1 · Sum\n\nWords.\n", "utf-8")
    with pytest.raises(ValueError, match=r"Eq\. 1\.1 in 01\.md must open with"):
        read_chapter(path)


def test_only_a_docstrings_first_line_cites(tmp_path):
    path = tmp_path / "model.py"
    path.write_text(
        'class A:\n    """A.\n\n    Eq. 1.1."""\n\n'
        '    @property\n    def b(self):\n        """Eq. 1.2 and Alg. 1.10."""\n'
    )
    [found] = read_module("fast", path)
    assert (found.name, found.line, found.cites) == ("A.b", 6, ("Eq. 1.2", "Alg. 1.10"))
    assert found.source.startswith("@property\ndef b(self):\n")


def test_all_that_cites_an_equation_is_shown_once_in_its_own_column():
    for equation in equations():
        leading, others = code(equation)
        assert all(leading[0]), equation.label
        for column, twin in zip(zip(*leading, *others), ("reference", "fast")):
            citing = [d for d in definitions(twin) if equation.label in d.cites]
            assert sorted(map(id, filter(None, column))) == sorted(map(id, citing))


@pytest.mark.parametrize(
    ("query", "name"),
    [("eq 1.1", "net_input"), ("eq 2.10", "cost"), ("eq 3.2", "l2_cost"), ("alg 1.1", "train")],
)
def test_the_equations_own_function_comes_first(query, name):
    assert [d.name for d in code(*find(query)).main[0]] == [name, name]


def test_functions_with_different_names_come_before_a_class_with_the_same():
    [(reference, fast)] = code(*find("alg 9.3")).main
    assert reference.is_function and fast.is_function


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("2.1", ["Eq. 2.1", "Alg. 2.1"]),
        ("2.10", ["Eq. 2.10"]),
        ("Eq. 8.3", ["Eq. 8.3"]),
        ("algorithm 8.3", ["Alg. 8.3"]),
        ("ENTROPY", ["Eq. 8.3"]),
        ("cross entropy", ["Eq. 4.6"]),
        ("binary_gain", ["Eq. 8.2"]),
        ("adaline.cost", ["Eq. 1.6"]),
        ("minkow", ["Eq. 10.1"]),
        ("A67", ["Eq. 8.2"]),
        ("b61", ["Eq. 4.2"]),
    ],
)
def test_queries(query, labels):
    assert [equation.label for equation in find(query)] == labels


def test_a_page_has_the_correction_the_formula_and_the_source(twin):
    page = show("entropy")
    assert "Corrected (A" in page
    assert "p(i | t) log₂ p(i | t)" in page
    source, line = inspect.getsourcelines(twin.impurity.entropy)
    assert f"{twin.__name__}{os.sep}impurity.py:{line}\n\n    {source[0]}" in page


def test_a_helper_is_printed_when_it_is_asked_for():
    assert "def weighted_outer_sum" not in show("2.13")
    assert "weighted_outer_sum" in show("2.13")
    assert "def weighted_outer_sum" in show("2.13", everything=True)
    assert "def weighted_outer_sum" in show("weighted_outer_sum")


def test_no_latex_or_link_reaches_the_terminal():
    for equation in equations():
        prose = show(equation.label).partition("\nReference: ")[0]
        assert not re.search(r"\\|\$|```|\]\(\.", prose), prose


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\ln \frac{p}{1 - p}", "ln (p / (1 − p))"),
        (r"\frac{1}{n} \sum_{i=1}^{n} x_i", "(1 / n) Σᵢ₌₁ⁿ xᵢ"),
        (r"\frac{a}{2b} + \frac{f(a + b)}{\lVert w \rVert}", "a / (2b) + f(a + b) / ‖w‖"),
        (r"\sqrt{a^2 + b^{\gamma + 1}}", "√(a² + b^(γ + 1))"),
        (
            r"\hat{y} = \begin{cases} 1 & \text{if } z \ge 0 \\ 0 \end{cases}",
            "ŷ = { 1, if z ≥ 0; 0 }",
        ),
        (r"\frac{1}{\lvert B \rvert} \ge \lVert a - b \rVert", "1 / |B| ≥ ‖a − b‖"),
        (r"\unknown x", r"\unknown x"),
    ],
)
def test_formulas_keep_their_meaning(latex, text):
    assert to_text(latex) == text


def test_listings(capsys):
    assert main(["show"]) == 0
    listed = re.findall(r"^  ((?:Eq|Alg)\. \S+)", capsys.readouterr().out, re.M)
    assert listed == [equation.label for equation in equations()]
    assert show("1").count("Eq. ") == show("1").count("Eq. 1.") > 0
    assert show("Decision trees") == show("8")
    assert show("gradient").startswith("Several match")


@pytest.mark.parametrize(
    ("query", "message"),
    [("entorpy", "Did you mean 'entropy'"), ("8.33", "'8.3'"), ("(*", "lists them all")],
)
def test_a_miss_suggests_near_matches(query, message, capsys):
    assert main(["show", query]) != 0
    assert message in capsys.readouterr().err


def test_a_wheel_shows_equations_and_tests_claims_on_bare_python(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)

    def twinlearn(*arguments):
        bare = [sys.executable, "-S", "-X", "utf8", "-m", "twinlearn"]  # -S hides every package.
        return subprocess.check_output([*bare, *arguments], cwd=tmp_path, encoding="utf-8")

    page = twinlearn("show", "eq", "8.3")
    assert page.startswith("Eq. 8.3 · Entropy")
    assert f"Fast twin: twinlearn_fast{os.sep}impurity.py:" in page
    assert twinlearn("claims", "shrinkage").endswith("Verdict: holds.\n")
