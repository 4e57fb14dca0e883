"""Code and chapters cite each other: nothing on either side stands alone."""

import ast
import re

import pytest

import twinlearn
import twinlearn_fast
from tests.sources import ROOT, maths_modules

CITATION = re.compile(r"(?:Eq|Alg)\. \d+\.\d+")
NUMBERED = [
    number
    for chapter in sorted((ROOT / "docs/notes").glob("[0-9]*.md"))
    for number in re.findall(rf"^### ({CITATION.pattern})", chapter.read_text("utf-8"), re.M)
]


def parse(path):
    return ast.parse(path.read_text("utf-8"))


def cited(node):
    return CITATION.findall((ast.get_docstring(node) or "").partition("\n")[0])


def test_no_number_is_used_twice():
    assert len(NUMBERED) == len(set(NUMBERED))


@pytest.mark.parametrize("path", maths_modules(twinlearn).values(), ids=lambda path: path.stem)
def test_every_reference_function_cites_its_equation(path):
    functions = [node for node in parse(path).body if isinstance(node, ast.FunctionDef)]
    assert [node.name for node in functions if not cited(node)] == []


@pytest.mark.parametrize("module", maths_modules(twinlearn))
def test_public_functions_cite_the_same_numbers_in_both_twins(module):
    for name in getattr(getattr(twinlearn, module), "__all__", ()):
        docs = [getattr(getattr(t, module), name).__doc__ for t in (twinlearn, twinlearn_fast)]
        reference, fast = (CITATION.findall(doc.partition("\n")[0]) for doc in docs)
        assert reference, name
        assert reference == fast, name


def test_every_citation_has_an_equation(twin):
    for path in maths_modules(twin).values():
        assert set(CITATION.findall(path.read_text("utf-8"))) <= set(NUMBERED), path.name


def test_every_equation_has_code(twin):
    found = {
        number
        for path in maths_modules(twin).values()
        for node in ast.walk(parse(path))
        if isinstance(node, (ast.FunctionDef, ast.ClassDef))
        for number in cited(node)
    }
    assert [number for number in NUMBERED if number not in found] == []
