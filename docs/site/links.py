"""Rewrite each equation's links to its code, and the chapters' index. `make links` runs this."""

import re
from pathlib import Path

from twinlearn.course.book import (
    CODE_LINKS,
    SECTION,
    Chapter,
    Definition,
    Equation,
    chapters,
    code,
    equations,
)

INDEX = Path(__file__).parents[1] / "notes" / "README.md"
MARK = "<!-- `make links` writes everything below this line. -->\n"


def pages() -> dict[Path, str]:
    """What each chapter and the index should hold."""
    introduction = INDEX.read_text("utf-8").partition(MARK)[0]
    return {c.path: linked(c) for c in chapters()} | {INDEX: introduction + MARK + index()}


def linked(chapter: Chapter) -> str:
    """A chapter with the links right under each formula, or after the steps of an algorithm."""
    by_label = {equation.label: equation for equation in chapter.equations}

    def relink(section: re.Match[str]) -> str:
        text = CODE_LINKS.sub("", section[0])
        blocks = list(re.finditer(r"^```math\n(.*\n)*?```\n|^\d+\. .*\n(.+\n)*", text, re.M))
        end = blocks[-1].end() if blocks else len(text.rstrip()) + 1
        return text[:end] + code_links(by_label[section[1]]) + text[end:]

    return SECTION.sub(relink, chapter.path.read_text("utf-8"))


def code_links(equation: Equation) -> str:
    """Links name a function and lead to its file, so they outlive any move within the file."""
    main = code(equation).main
    reference, fast = ([pair[side] for pair in main] for side in (0, 1))
    return (
        f"\nReference: {_by_file(equation, reference)}.\nFast twin: {_by_file(equation, fast)}.\n"
    )


def _by_file(equation: Equation, definitions: list[Definition | None]) -> str:
    names: dict[str, list[str]] = {}
    for definition in filter(None, definitions):
        names.setdefault(definition.file, []).append(f"`{definition.name}`")
    if not names:
        raise ValueError(f"Cite {equation.label} in the first line of a docstring in each twin.")
    return ", ".join(f"[{', '.join(names[file])}](../../{file})" for file in names)


def index() -> str:
    rows = ["", "## Chapters", ""]
    for chapter in chapters():
        number, _, title = chapter.title.partition(". ")
        rows.append(f"{number}. [{title}]({chapter.path.name})")
    for note in "AB":
        rows += ["", f"## Note {note}, line by line", "", "| Line | Here | |", "|---|---|---|"]
        cited = [(span, e) for e in equations() for span in e.lines if span[0] == note]
        for span, e in sorted(cited, key=lambda entry: int(entry[0][1:].partition("–")[0])):
            status = "" if e.status == "From the notes" else e.status.lower()
            rows.append(f"| {span} | [{e.heading}]({e.path.name}#{anchor(e.heading)}) | {status} |")
    return "\n".join(rows) + "\n"


def anchor(heading: str) -> str:
    """The name that GitHub gives a heading.

    >>> anchor("Eq. 3.3 · C and λ")
    'eq-33--c-and-λ'
    """
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


if __name__ == "__main__":
    for path, text in pages().items():
        if path.read_text("utf-8") != text:
            path.write_text(text, "utf-8", newline="\n")
            print(f"Rewrote {path.name}")
