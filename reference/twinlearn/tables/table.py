"""A labelled table, read from a file or from a bundled data set."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from twinlearn import datasets
from twinlearn.core.files import PathLike
from twinlearn.tables.cells import categories, category, key, listed, position, quoted, tidy
from twinlearn.tables.kinds import Column, read_column
from twinlearn.tables.labels import labelled_rows, read_classes
from twinlearn.tables.reading import SEPARATORS, Format, open_sheet

MAX_BYTES = 200 * 2**20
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
        dropped, kept = (_find_features(sheet.names, given, t) for given in (drop, keep))
        block = labelled_rows(sheet, t)
    classes, labels, notes = read_classes(sheet.names[t], block.columns[t])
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
        hint = f"The file has no header, so give a number from 1 to {len(names)}, or --header."
    elif close := get_close_matches(text, keys, n=1):
        hint = f"Did you mean {quoted(names[keys.index(close[0])])}?"
    else:
        hint = f"The columns are {listed(names, 20)}."
    raise ValueError(f"There is no column {quoted(str(wanted))}. {hint}")


def _find_features(names: Sequence[str], wanted: Sequence[str | int], target: int) -> set[int]:
    """The positions of some columns. An item that is no name may be several, as in "A,B"."""
    found = set()
    for item in wanted:
        if isinstance(item, str) and position(names, item) is None:
            found |= {find_column(names, part) for part in item.split(",") if part.strip()}
        else:
            found.add(find_column(names, item))
    if target in found:
        raise ValueError(f"{quoted(names[target])} is the target, so not for --drop or --keep.")
    return found


def _bundled(name: str, target: str | int | None, drop: Sequence[str | int]) -> Table:
    data = datasets.load(name)
    names = [*data.feature_names, data.target_name]
    if target is not None and names[find_column(names, target)] != data.target_name:
        raise ValueError(f"The target of {name} is {data.target_name!r}: leave out --target.")
    dropped = _find_features(names, drop, len(names) - 1)
    columns = [
        Column(names[j], "dropped" if j in dropped else "number", list(values))
        if len(set(values)) > 1
        else Column(names[j], "constant", [])
        for j, values in enumerate(zip(*data.X))
    ]
    classes, labels, _ = read_classes(data.target_name, list(map(str, data.y)))
    return _checked(Table(name, "bundled", data.target_name, classes, labels, columns))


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
