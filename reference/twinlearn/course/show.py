"""Find an equation by its number or name, and lay it out with its code in both twins."""

import re
import textwrap
from difflib import get_close_matches

from twinlearn.core.twins import PACKAGES
from twinlearn.course.book import Definition, Equation, chapters, code, definitions, equations
from twinlearn.course.latex import to_text

WIDTH = 100  # That of the source.

_NUMBER = re.compile(r"(?:(eq|alg)[a-z]*\.? ?)?(\d+\.\d+)")
_NOTES_LINE = re.compile(r"([ab]) ?(\d{1,4})")


def show(query: str = "", *, everything: bool = False) -> str:
    """The text for a number, a title, a name in the code, a line of the notes or a chapter.

    With no query it is the table of contents. `everything` gives the source of all that cites
    the equation, where the default names the lesser definitions and their places.
    """
    query = _plain(query)
    if listed := [c for c in chapters() if query in ("", *_plain(c.title).split(". "))]:
        return "\n\n".join(f"{c.title}\n{_listing(list(c.equations))}" for c in listed)
    found = find(query)
    if len(found) > 2:
        return f"Several match. Ask for one by its number:\n{_listing(found)}"
    return "\n\n\n".join(_page(equation, query, everything) for equation in found)


def find(query: str) -> list[Equation]:
    """The equations that a query names: exact matches if there are any, and otherwise partial."""
    query = _plain(query)
    if number := _NUMBER.fullmatch(query):
        # Equations and algorithms are counted apart, so a bare 8.3 may name one of each.
        kind = number[1] or ""
        found = [e for e in equations() if e.number == number[2] and _is_kind(e, kind)]
        found.sort(key=lambda e: not _is_kind(e, "eq"))
    elif line := _NOTES_LINE.fullmatch(query):
        found = [e for e in equations() if _covers(e, line[1].upper(), int(line[2]))]
    else:
        names = _names()
        partial = {e for name in names if f" {query}" in f" {name}" for e in names[name]}
        found = names.get(query) or [e for e in equations() if e in partial]
    if not found:
        raise ValueError(
            f"No equation matches {query!r}.{_suggestion(query)} `twinlearn show` lists them all."
        )
    return found


def _plain(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())


def _is_kind(equation: Equation, kind: str) -> bool:
    return equation.label.lower().startswith(kind)


def _covers(equation: Equation, note: str, line: int) -> bool:
    spans = [span[1:].split("–") for span in equation.lines if span[0] == note]
    return any(int(span[0]) <= line <= int(span[-1]) for span in spans)


def _spellings(definition: Definition) -> set[str]:
    name = definition.name
    return set(map(_plain, [name, name.rpartition(".")[2], f"{definition.path.stem}.{name}"]))


def _names() -> dict[str, list[Equation]]:
    """Each title, and each name in the code, with the equations that it stands for."""
    names: dict[str, list[Equation]] = {}
    for equation in equations():
        citing = [d for twin in PACKAGES for d in definitions(twin) if equation.label in d.cites]
        for name in {_plain(equation.title)}.union(*map(_spellings, citing)):
            names.setdefault(name, []).append(equation)
    return names


def _suggestion(query: str) -> str:
    if number := _NUMBER.fullmatch(query):
        near = get_close_matches(number[2], {e.number for e in equations()})
    else:
        near = get_close_matches(query, [name for name in _names() if "." not in name])
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""


def _listing(listed: list[Equation]) -> str:
    return "\n".join(
        f"  {e.label:<11} {e.title:<44} {e.status.lower():<15} {', '.join(e.lines)}".rstrip()
        for e in listed
    )


def _page(equation: Equation, query: str, everything: bool) -> str:
    main, others = code(equation)
    asked = [p for p in others if everything or any(d and query in _spellings(d) for d in p)]
    parts = [f"{equation.heading}\n{'=' * len(equation.heading)}", _prose(equation.text)]
    for definition in (d for pair in main + asked for d in pair if d):
        twin = "Reference" if definition.twin == "reference" else "Fast twin"
        parts += [f"{twin}: {_place(definition)}", textwrap.indent(definition.source, "    ")]
    if rest := [d for pair in others if pair not in asked for d in pair if d]:
        width = max(len(d.name) for d in rest)
        places = "\n".join(f"  {d.name:<{width}}  {_place(d)}" for d in rest)
        parts.append(f"Also cited by these, which --all prints:\n{places}")
    return "\n\n".join(parts)


def _place(definition: Definition) -> str:
    """A file and line that an editor can open."""
    path, here = definition.path, definition.path.cwd()
    return f"{path.relative_to(here) if path.is_relative_to(here) else path}:{definition.line}"


def _prose(markdown: str) -> str:
    """Markdown for a terminal: formulas in Unicode, examples indented and figures left out."""
    parts = []
    for block in re.split(r"(```.*?```)", markdown, flags=re.S):
        if fence := re.fullmatch(r"```(\w*)\n(.*)```", block, re.S):
            text = to_text(fence[2]).replace("    ", "\n") if fence[1] == "math" else fence[2]
            parts.append(textwrap.indent(text.strip().replace("<BLANKLINE>", ""), "    "))
        else:
            parts += map(_paragraph, block.split("\n\n"))
    return "\n\n".join(filter(None, parts))


def _paragraph(markdown: str) -> str:
    text = re.sub(r"!\[[^\]]*\]\([^)]*\)", "", markdown).strip()
    text = re.sub(r"\$([^$]+)\$", lambda formula: to_text(formula[1]), text)
    text = re.sub(r"\[([^\]]+)\]\([^)\s]*\.md[^)]*\)", r"\1", text)
    text = re.sub(r"(?<![\w*])(\*\*?)(\w[^*]*)\1", r"\2", text)
    is_list_or_table = re.match(r"\d+\. |- |\|", text)
    return text if is_list_or_table else textwrap.fill(text, WIDTH, break_on_hyphens=False)
