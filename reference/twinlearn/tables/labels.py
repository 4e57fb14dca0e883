"""Which rows of a file are labelled examples, and what their classes are."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from twinlearn.tables.cells import (
    categories,
    category,
    is_number,
    key,
    listed,
    number,
    numbers,
    quoted,
    tidy,
)
from twinlearn.tables.kinds import FEW
from twinlearn.tables.reading import SAMPLE_LINES, Block, Sheet

MAX_CELLS = 20_000_000
MAX_CLASSES = 100
BLOCK_CELLS = 100_000
RARER = 5  # A class may be a misspelling of one with this many times its rows.

_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum|average|mean):?(?: ?\(.*\))?")


def labelled_rows(sheet: Sheet, t: int) -> Block:
    """The rows with a label in column t, without the subheadings and footers around them."""
    block = _all_rows(sheet, t)
    labels, start, end = categories(block.columns[t]), 0, len(block.lines)
    while end and _is_footer(block, end - 1):
        end -= 1
    while start < min(end, 2) and labels.count(labels[start]) == 1 and _is_heading(block, start):
        start += 1
    rows = []
    for i, line in enumerate(block.lines):
        if i < start:
            sheet.note("Skipped as a second header", line)
        elif i >= end:
            sheet.note("Skipped below the table", line)
        elif not labels[i]:
            sheet.note("Set aside with no label", line)
        else:
            rows.append(i)
    if len(rows) == len(labels):
        return block
    return Block([block.lines[i] for i in rows], [[c[i] for i in rows] for c in block.columns])


def _all_rows(sheet: Sheet, t: int) -> Block:
    """Read a block at a time, so that a limit stops the reading as soon as it is passed."""
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in sheet.names]
    seen: set[str] = set()
    for block in sheet.blocks(BLOCK_CELLS):
        lines += block.lines
        for column, more in zip(columns, block.columns):
            column += more
        if len(lines) * len(columns) > MAX_CELLS:
            raise ValueError(f"The file is over the limit of {MAX_CELLS:,} cells. Use a sample.")
        seen.update(map(category, set(block.columns[t])))
        if len(seen) > 2 * MAX_CLASSES:  # Too many for footers to account for.
            raise _not_classes(sheet.names[t], list(seen), f"its first {len(lines):,}")
    if not lines:
        raise ValueError("The file has a header but no rows.")
    return Block(lines, list(columns))


def _is_heading(block: Block, i: int) -> bool:
    """Whether a row has only words, even above numbers, as a survey's questions do."""
    if any(is_number(column[i]) for column in block.columns):
        return False
    return any(
        category(column[i]) and sum(map(is_number, column[i + 1 : i + 11])) > 5
        for column in block.columns
    )


def _is_footer(block: Block, i: int) -> bool:
    """Whether a row is a remark or a total, which in any language adds up the rows above."""
    first, *rest = (key(column[i]) for column in block.columns)
    alone = block.columns[0].count(block.columns[0][i]) == 1
    if alone and ((len(rest) > 1 and not any(rest)) or _TOTAL.fullmatch(first)):
        return True
    figures = [column for column in block.columns if is_number(column[i])]
    sums = sum(any(_adds_up(column, i, mark) for mark in ".,") for column in figures)
    titled = alone and not is_number(first)
    return sums + titled >= 2 and 2 * sums >= len(figures)


def _adds_up(column: Sequence[str], i: int, mark: str) -> bool:
    """Whether cell i is the sum of four or more above it, and stands well clear of them."""
    total = number(column[i], mark) or 0.0
    for stop in (min(i, SAMPLE_LINES), i):  # The first few cells rule out most columns.
        above = list(filter(None, numbers(column[:stop], mark)))
        if abs(total) < 1.5 * max(map(abs, above), default=0.0):
            return False
    return len(above) >= 4 and math.isclose(total, sum(above), rel_tol=1e-3)  # Cells are rounded.


def read_classes(target: str, texts: Sequence[str]) -> tuple[list[str], list[int], list[str]]:
    """The classes in their commonest spellings, each row's class, and notes on them."""
    spellings: dict[str, dict[str, None]] = {}
    for text, _ in Counter(texts).most_common():
        spellings.setdefault(category(text), {})[tidy(text)] = None
    K, n = len(spellings), len(texts)
    values = {k: x for k in spellings if (x := number(k.replace(",", "."))) is not None}
    fractional = sum(not x.is_integer() for x in values.values())
    if K > MAX_CLASSES or max(FEW, n / 2) < K or fractional > min(FEW / 2, n / 2):
        raise _not_classes(target, list(spellings), f"{n:,}")
    order = sorted(spellings, key=lambda k: (k not in values, values.get(k, 0), k))
    code = {k: i for i, k in enumerate(order)}
    classes = [k if k.lstrip("-").isdecimal() else next(iter(spellings[k])) for k in order]
    labels = [code[k] for k in categories(texts)]
    notes = [f"Read as one class: {listed(list(s))}." for s in spellings.values() if len(s) > 1]
    if len(values) > FEW:
        notes.append(f"{quoted(target)} may be a measurement: each number is a class of its own.")
    return (
        classes,
        labels,
        notes + _misspellings({classes[k]: m for k, m in Counter(labels).items()}),
    )


def _not_classes(target: str, values: list[str], rows: str) -> ValueError:
    sample = values[:SAMPLE_LINES]
    looks = "a measurement" if 2 * sum(map(is_number, sample)) > len(sample) else "an id or text"
    return ValueError(
        f"{quoted(target)} has {len(values):,} different values in {rows} rows, so it looks like "
        f"{looks}. Choose another --target, or group it into at most {MAX_CLASSES} classes."
    )


def _misspellings(counts: dict[str, int]) -> list[str]:
    """A note for each class that is spelt nearly as a much commoner one is."""
    notes = []
    for name, n in counts.items():
        common = {key(other): other for other, m in counts.items() if m >= RARER * n}
        close = get_close_matches(key(name), common, n=1, cutoff=0.8)
        if close and not _is_contrast(key(name), close[0]):
            notes.append(
                f"{quoted(name)} is read as a class of its own. If it is a misspelling of "
                f"{quoted(common[close[0]])}, correct it in the file."
            )
    return notes


def _is_contrast(a: str, b: str) -> bool:
    """Whether names differ on purpose, as "valid" and "invalid" do, or "type 1" and "type 2"."""
    short, long = sorted((a, b), key=len)
    return long[2:].endswith(short) or bool(re.search(r"\d|\b\w$", a))
