"""A labelled table, read from a file or from a bundled data set."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from twinlearn import datasets
from twinlearn.core.files import PathLike
from twinlearn.tables.cells import categories, category, key, listed, number, position, quoted, tidy
from twinlearn.tables.kinds import FEW, Column, read_column
from twinlearn.tables.reading import SEPARATORS, Block, Format, Sheet, open_sheet

MAX_BYTES = 200 * 2**20
MAX_CELLS = 20_000_000
MAX_CLASSES = 100
MIN_ROWS = 4


@dataclass
class Table:
    """Columns and labels. A label is its class's position in `classes`."""

    source: str
    layout: str  # How the file was written, or where the data set is from.
    target: str
    classes: list[str]
    labels: list[int] = field(repr=False)
    columns: list[Column]  # All but the target, whether or not they are usable.
    notes: list[str] = field(default_factory=list)
    unnamed: list[str] | None = None  # Every column in order, if the file had no header.

    @property
    def features(self) -> list[Column]:
        """The columns that models see."""
        return [column for column in self.columns if column.usable]

    @property
    def counts(self) -> dict[str, int]:
        """The number of rows in each class."""
        counts = Counter(self.labels)
        return {name: counts[k] for k, name in enumerate(self.classes)}

    def class_number(self, label: str) -> int:
        """The position of a class, however it is spelt."""
        known = categories(self.classes)
        if category(label) not in known:
            raise ValueError(f"There is no class {quoted(label)}, only {listed(self.classes)}.")
        return known.index(category(label))


def read_table(
    source: PathLike,
    target: str | int | None = None,
    *,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    form: Format | None = None,
) -> Table:
    """Read a file or a bundled data set. Columns go by name, or by number from 1.

    >>> read_table("iris").counts
    {'setosa': 50, 'versicolor': 50, 'virginica': 50}
    """
    if source in datasets.NAMES and not os.path.isfile(source):
        return _bundled(str(source), target, drop)
    if not os.path.exists(source):
        raise ValueError(
            f"There is no file {source}. The bundled data sets are {', '.join(datasets.NAMES)}."
        )
    if os.path.getsize(source) > MAX_BYTES:
        raise ValueError(f"{source} is over the limit of {MAX_BYTES >> 20} MB. Use a sample.")
    with open_sheet(source, form or Format(), [] if target is None else [str(target)]) as sheet:
        if len(sheet.names) == 1:
            raise ValueError(f"{source} has one column. Separate with commas, semicolons or tabs.")
        if target is None:
            raise ValueError(f"Name the labels' column with --target: {listed(sheet.names, 20)}.")
        t = find_column(sheet.names, target)
        dropped, kept = ({find_column(sheet.names, c) for c in given} for given in (drop, keep))
        block = _labelled_rows(sheet, t)
    classes, labels, notes = _classes(sheet.names[t], block.columns[t])
    columns = [
        Column(name, "dropped", []) if j in dropped else read_column(sheet, block, j, j in kept)
        for j, name in enumerate(sheet.names)
        if j != t
    ]
    # A separator at the end of each line makes a column that nobody meant.
    columns = [c for c in columns if not (c.kind == "empty" and c.name.startswith("column "))]
    notes = sheet.notes() + notes + [column.note for column in columns if column.note]
    layout = f"{SEPARATORS[sheet.separator]}, {'a' if sheet.has_header else 'no'} header"
    unnamed = None if sheet.has_header else sheet.names
    name = tidy(os.path.basename(source))
    return _checked(Table(name, layout, sheet.names[t], classes, labels, columns, notes, unnamed))


def find_column(names: Sequence[str], wanted: str | int) -> int:
    """The position of a column that is given by name, or by number from 1."""
    keys, text = list(map(key, names)), key(str(wanted))
    if isinstance(wanted, str) and (j := position(names, wanted)) is not None:
        return j
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    if keys[:2] == ["column 1", "column 2"]:
        hint = f"The file has no header, so give a number from 1 to {len(names)}."
    elif close := get_close_matches(text, keys, n=1):
        hint = f"Did you mean {quoted(names[keys.index(close[0])])}?"
    else:
        hint = f"The columns are {listed(names, 20)}."
    raise ValueError(f"There is no column {quoted(str(wanted))}. {hint}")


def _bundled(name: str, target: str | int | None, drop: Sequence[str | int]) -> Table:
    data = datasets.load(name)
    names = [*data.feature_names, data.target_name]
    if target is not None and names[find_column(names, target)] != data.target_name:
        raise ValueError(f"The target of {name} is {data.target_name!r}: leave out --target.")
    dropped = {find_column(names, column) for column in drop}
    columns = [
        Column(names[j], "dropped" if j in dropped else "number", list(values))
        if len(set(values)) > 1
        else Column(names[j], "constant", [])
        for j, values in enumerate(zip(*data.X))
    ]
    classes, labels, _ = _classes(data.target_name, list(map(str, data.y)))
    return _checked(Table(name, "bundled", data.target_name, classes, labels, columns))


def _labelled_rows(sheet: Sheet, t: int) -> Block:
    blocks = sheet.blocks(MAX_CELLS)
    if (block := next(blocks, None)) is None:
        raise ValueError("The file has a header but no rows.")
    if next(sheet.records, None):
        raise ValueError(f"The file is over the limit of {MAX_CELLS:,} cells. Use a sample.")
    labels, end = categories(block.columns[t]), len(block.lines)
    while end and _is_footer(block, end - 1):
        end -= 1
    for i, line in enumerate(block.lines):
        if i >= end or not labels[i]:
            sheet.note("Skipped below the table" if i >= end else "Set aside with no label", line)
    rows = [i for i in range(end) if labels[i]]
    if len(rows) == len(labels):
        return block
    return Block([block.lines[i] for i in rows], [[c[i] for i in rows] for c in block.columns])


def _is_footer(block: Block, i: int) -> bool:
    """Whether a row is a total or a remark, whose first cell is like no other in its column."""
    first, *rest = (key(column[i]) for column in block.columns)
    remark = len(rest) > 1 and not any(rest)
    total = first.rstrip(":") in ("total", "totals", "grand total", "sum", "average", "mean")
    return (remark or total) and block.columns[0].count(block.columns[0][i]) == 1


def _classes(target: str, texts: Sequence[str]) -> tuple[list[str], list[int], list[str]]:
    """The classes in their commonest spellings, each row's class, and notes on them."""
    spellings: dict[str, dict[str, None]] = {}
    for text, _ in Counter(texts).most_common():
        spellings.setdefault(category(text), {})[tidy(text)] = None
    K, n = len(spellings), len(texts)
    values = {k: x for k in spellings if (x := number(k.replace(",", "."))) is not None}
    fractional = sum(not x.is_integer() for x in values.values())
    if K > MAX_CLASSES or max(FEW, n / 2) < K or fractional > min(FEW / 2, n / 2):
        looks = "a measurement" if 2 * len(values) > K else "an id or free text"
        raise ValueError(
            f"{quoted(target)} has {K:,} different values in {n:,} rows, so it looks like {looks}. "
            f"Choose another --target, or group it into at most {MAX_CLASSES} classes."
        )
    order = sorted(spellings, key=lambda k: (k not in values, values.get(k, 0), k))
    code = {k: i for i, k in enumerate(order)}
    classes = [k if k in values else next(iter(spellings[k])) for k in order]
    notes = [f"Read as one class: {listed(list(s))}." for s in spellings.values() if len(s) > 1]
    return classes, [code[k] for k in categories(texts)], notes


def _checked(table: Table) -> Table:
    if len(table.labels) < MIN_ROWS:
        raise ValueError(f"At least {MIN_ROWS} rows need a label, and {len(table.labels)} do.")
    if len(table.classes) < 2:
        raise ValueError(
            f"Every row of {quoted(table.target)} is {quoted(table.classes[0])}: "
            "a classifier needs two or more classes."
        )
    if not table.features:
        reasons = ", ".join(f"{quoted(c.name)}: {c.kind}" for c in table.columns[:8])
        raise ValueError(f"No column is left to learn from ({reasons}). See --keep and --drop.")
    return table
