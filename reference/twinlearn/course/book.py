"""The chapters' equations, and the code that cites them.

Both twins are read as text and neither is imported, so none of this needs numpy.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple, TypeAlias

from twinlearn.core.twins import PACKAGES

CITATION = re.compile(r"(?:Eq|Alg)\. \d+\.\d+")
HEADING = re.compile(rf"^### ({CITATION.pattern}) · (.+)\n", re.M)
# A heading, and all that lies before the next. A line of an example starts with >>>, never #.
SECTION = re.compile(rf"{HEADING.pattern}((?:(?!#+ ).*\n)*)", re.M)
# The paragraph that leads from an equation to its code. `make links` writes it.
CODE_LINKS = re.compile(r"\nReference: \[`.*\nFast twin: \[`.*\n")

_STATUS = re.compile(r"\*(From the notes|Corrected|Supplement)(?: \(([^)]*)\))?\.\*")


@dataclass(frozen=True)
class Equation:
    """A numbered equation or algorithm."""

    label: str  # "Eq. 8.3" or "Alg. 8.1"
    title: str
    status: str  # "From the notes", "Corrected" or "Supplement"
    lines: tuple[str, ...]  # Where the lecture notes have it, such as "A70–73".
    text: str  # Its Markdown, without the heading and the links to the code.
    path: Path

    @property
    def number(self) -> str:
        return self.label.split()[1]

    @property
    def heading(self) -> str:
        return f"{self.label} · {self.title}"


class Chapter(NamedTuple):
    title: str  # "8. Decision trees"
    path: Path
    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class Definition:
    """A function, class or method whose docstring opens with a citation."""

    twin: str  # "reference" or "fast"
    name: str  # A method's is "Class.method".
    path: Path
    line: int
    source: str
    cites: tuple[str, ...]
    is_function: bool
    is_public: bool

    @property
    def file(self) -> str:
        """Its file's path from the top of the repository."""
        return f"{self.twin}/{PACKAGES[self.twin]}/{self.path.name}"


Pair: TypeAlias = tuple[Definition | None, Definition | None]  # Reference, then fast twin.


class Code(NamedTuple):
    """What cites an equation: the definitions to read first, and the others."""

    main: list[Pair]
    others: list[Pair]


@cache
def chapters() -> tuple[Chapter, ...]:
    """The chapters in order, from the copy in a wheel or else from the repository."""
    here = Path(__file__).parent
    folder = here / "notes" if (here / "notes").is_dir() else here.parents[2] / "docs" / "notes"
    return tuple(read_chapter(path) for path in sorted(folder.glob("[0-9]*.md")))


def equations() -> list[Equation]:
    """Every equation and algorithm, in the order of the chapters."""
    return [equation for chapter in chapters() for equation in chapter.equations]


def read_chapter(path: Path) -> Chapter:
    text = path.read_text("utf-8")
    found = []
    for label, title, section in SECTION.findall(text):
        body = CODE_LINKS.sub("", section).strip()
        status = _STATUS.match(body)
        if not status:
            raise ValueError(
                f"{label} in {path.name} must open with *From the notes (A1).*, "
                "*Corrected (A1).* or *Supplement.*"
            )
        lines = tuple(re.findall(r"[AB]\d+(?:–\d+)?", status[2] or ""))
        found.append(Equation(label, title, status[1], lines, body, path))
    return Chapter(text.partition("\n")[0].removeprefix("# "), path, tuple(found))


@cache
def definitions(twin: str) -> tuple[Definition, ...]:
    """All that cites an equation in the maths modules of the "reference" or the "fast" twin."""
    spec = find_spec(PACKAGES[twin])
    assert spec and spec.origin  # One distribution installs both twins.
    paths = sorted(Path(spec.origin).parent.glob("*.py"))
    return tuple(definition for path in paths for definition in read_module(twin, path))


def read_module(twin: str, path: Path) -> Iterator[Definition]:
    text = path.read_text("utf-8")
    module, lines = ast.parse(text), text.split("\n")
    public = _exported(module)
    for name, node in _named(module.body):
        if cites := CITATION.findall((ast.get_docstring(node) or "").partition("\n")[0]):
            start = min(part.lineno for part in [node, *node.decorator_list])
            source = dedent("\n".join(lines[start - 1 : node.end_lineno]))
            is_function = isinstance(node, ast.FunctionDef) and "." not in name
            yield Definition(
                twin, name, path, start, source, tuple(cites), is_function, name in public
            )


def code(equation: Equation) -> Code:
    """The definitions that cite an equation, with each beside its namesake in the other twin."""
    reference, fast = (
        sorted(
            (d for d in definitions(twin) if equation.label in d.cites),
            key=lambda d: (_rank(d, equation), -_shared_words(d.name, equation.title)),
        )
        for twin in PACKAGES
    )
    matched: list[Pair] = []
    for ours in list(reference):
        if namesakes := [d for d in fast if d.name == ours.name]:
            theirs = min(namesakes, key=lambda d: d.path.name != ours.path.name)
            matched.append((ours, theirs))
            reference.remove(ours)
            fast.remove(theirs)

    def rank(pair: Pair) -> tuple[bool, tuple[bool, ...], bool]:
        return not all(pair), max(_rank(d, equation) for d in pair if d), pair not in matched

    pairs = sorted([*matched, *zip_longest(reference, fast)], key=rank)
    leading = max(1, sum(pair in matched and rank(pair) == rank(pairs[0]) for pair in pairs))
    return Code(pairs[:leading], pairs[leading:])


def _rank(definition: Definition, equation: Equation) -> tuple[bool, bool, bool]:
    """Lowest for a function that cites this equation first, and is public or named after it."""
    is_first = definition.cites[0] == equation.label
    stands_out = definition.is_public or _shared_words(definition.name, equation.title)
    return not is_first, not definition.is_function, not stands_out


def _shared_words(name: str, title: str) -> int:
    return sum(word in title.lower() for word in name.lower().split("_") if len(word) > 2)


def _named(
    body: list[ast.stmt], prefix: str = ""
) -> Iterator[tuple[str, ast.FunctionDef | ast.ClassDef]]:
    for node in body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _named(node.body, f"{prefix}{node.name}.")


def _exported(module: ast.Module) -> list[str]:
    for node in module.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return list(ast.literal_eval(node.value))
    return []
