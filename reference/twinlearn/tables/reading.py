"""From a file to named columns of text: the separator, the header and the rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice, tee
from typing import TypeAlias

from twinlearn.core.files import PathLike
from twinlearn.tables import cells
from twinlearn.tables.cells import NO_NUMBER, counted, is_number, key, quoted, squeezed, tidy

Record: TypeAlias = tuple[int, list[str]]  # A line number, and the cells that end on that line.

# Of two that fit equally, the earlier wins: 1,5;2,5 is two numbers and not three.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
SAMPLE_LINES = 200
MAX_COLUMNS = 2_000
AGAIN = " (again)"  # Ends a name that an earlier column has.


@dataclass(frozen=True)
class Format:
    """How a file is written. What is None is worked out from the file."""

    encoding: str = "utf-8-sig"
    decimal: str | None = None
    header: bool | None = None


@dataclass
class Block:
    """Some rows of a file, by column."""

    lines: Sequence[int]
    columns: list[Sequence[str]]


@dataclass
class Sheet:
    """An open file whose header has been read."""

    names: list[str]
    has_header: bool
    separator: str
    decimal: str | None  # As the user gave it.
    records: Iterator[Record]
    oddities: Counter[str] = field(default_factory=Counter)
    empty_rows: int = 0  # Those that have cells, all of them empty.
    _first_lines: dict[str, int] = field(default_factory=dict)
    _marks: dict[int, str] = field(default_factory=dict)  # The decimal marks proved so far.

    def blocks(self, size: int) -> Iterator[Block]:
        """The rows, about `size` cells at a time."""
        rows = self._rows()
        while batch := list(islice(rows, max(1, size // len(self.names)))):
            lines, table = zip(*batch)
            yield Block(lines, list(zip(*table)))

    def numbers(self, block: Block, j: int) -> list[float | None]:
        """The numbers in column j, with None wherever there is none."""
        return cells.numbers(block.columns[j], self.decimal or self._decimal_mark(block, j))

    def note(self, what: str, line: int) -> None:
        """Count a line that was not an ordinary row."""
        self.oddities[what] += 1
        self._first_lines.setdefault(what, line)

    def notes(self) -> list[str]:
        """A sentence for each kind of line that was not an ordinary row."""
        return [
            f"{what}: {counted(n, 'line')} ({'first at ' * (n > 1)}line {self._first_lines[what]})."
            for what, n in self.oddities.items()
        ]

    def _rows(self) -> Iterator[Record]:
        width = len(self.names)
        for line, row in self.records:
            if _is_empty(row):
                self.empty_rows += 1
                continue
            if len(row) > width:
                if "".join(row[width:]).strip():
                    raise ValueError(
                        f"Line {line} has {len(row)} cells, but the table has {width} columns. "
                        f"Put quotes around any cell that contains {SEPARATORS[self.separator]}."
                    )
                row = row[:width]
            elif len(row) == 1 < width and not is_number(row[0]):
                self.note("Skipped as a remark", line)
                continue
            elif len(row) < width:
                self.note("Too few cells, so the last ones count as missing", line)
                row = row + [""] * (width - len(row))
            if row[-1] == self.names[-1] and list(map(tidy, row)) == self.names:
                self.note("Skipped as a repeat of the header", line)
                continue
            yield line, row

    def _decimal_mark(self, block: Block, j: int) -> str:
        """The mark that the column proves, or failing that the one that the others do."""
        column = block.columns[j]
        if j in self._marks:
            return self._marks[j]
        if not re.search("[.,]", "".join(column)):
            return "."
        mark = cells.decimal_mark(dict.fromkeys(column))
        if mark is None:
            others = {cells.decimal_mark(c[:SAMPLE_LINES]) for c in block.columns} - {None}
            mark = others.pop() if len(others) == 1 else None
        if mark is not None:
            return self._marks.setdefault(j, mark)
        # A point is likely to group thousands only among semicolons, or in 968 beside 1.204.
        grouping = self.separator == ";" or any(re.fullmatch(r"[1-9]\d\d", c) for c in column)
        for line, cell in zip(block.lines, column):
            doubtful = "," in cell or ("." in cell and grouping)
            if doubtful and None not in (cells.number(cell, "."), cells.number(cell, ",")):
                raise ValueError(
                    f"Line {line}, column {quoted(self.names[j])}: {quoted(cell)} may have "
                    "decimals or thousands. Add --decimal point or --decimal comma."
                )
        return "."


@contextmanager
def open_sheet(path: PathLike, form: Format, expected: Sequence[str] = ()) -> Iterator[Sheet]:
    """Open a file. Its header is the row with the `expected` names, if there is such a row."""
    try:
        "".encode(form.encoding)
    except LookupError:
        raise ValueError(f"--encoding {form.encoding} is not a known text encoding.") from None
    with open(path, encoding=form.encoding, newline="") as file:
        try:
            yield _sheet(file, form, expected)
        except UnicodeError:
            raise ValueError(
                f"{path} is not {form.encoding.removesuffix('-sig')} text. Save it as UTF-8 CSV, "
                "or name its encoding, as in --encoding cp1252 or --encoding utf-16."
            ) from None


def _sheet(lines: Iterator[str], form: Format, expected: Sequence[str]) -> Sheet:
    head = list(islice(lines, SAMPLE_LINES))
    if any("\0" in line for line in head):
        raise ValueError("The file is not plain text. Save it as UTF-8 CSV, or give --encoding.")
    if head and (declared := re.fullmatch(r'"?sep=([\t;,|])"?\s*', head[0])):  # Excel's hint.
        separator, head[0] = declared[1], "\n"
    else:
        separator = max(SEPARATORS, key=lambda s: _regular_rows(head, s))
        separator = separator if _regular_rows(head, separator) else ","
    records = _records(chain(head, lines), separator)
    sample, records = tee(records)
    filled = list(islice((record for record in sample if not _is_empty(record[1])), SAMPLE_LINES))
    if not filled:
        raise ValueError("The file is empty.")
    rows = [row for _, row in filled]
    if (widest := max(map(_extent, rows))) > MAX_COLUMNS:
        raise ValueError(f"The file has {widest:,} columns, and the limit is {MAX_COLUMNS:,}.")
    start, has_header = _first_row(rows, set(map(squeezed, expected)), form.header)
    width = len(rows[start]) if has_header else max(map(_extent, rows[start:]))
    if not has_header:  # A stray cell is an error, but a column that is mostly empty is not.
        width = min(width, Counter(map(len, rows[start:])).most_common(1)[0][0])
    names = _names(rows[start][:MAX_COLUMNS] if has_header else [""] * width)
    first_line = filled[start][0] + has_header
    body = dropwhile(lambda record: record[0] < first_line, records)
    sheet = Sheet(names, has_header, separator, form.decimal, body)
    for line, _ in filled[:start]:
        sheet.note("Skipped above the table", line)
    return sheet


def _records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """The rows, without the blank lines."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            if row:
                yield line, row
    except csv.Error as error:
        raise ValueError(
            f"The row at line {line + 1} is not valid CSV ({error}). Check its quotes."
        ) from None


def _regular_rows(lines: list[str], separator: str) -> int:
    """How many rows this separator cuts into the same number of cells, two or more."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0)


def _is_empty(row: list[str]) -> bool:
    return not (row[0].strip() or "".join(row).strip())


def _extent(row: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next(j for j in range(len(row), 0, -1) if row[j - 1].strip())


def _first_row(rows: list[list[str]], expected: set[str], header: bool | None) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    width = Counter(map(_extent, rows)).most_common(1)[0][0]
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    full = [i for i, row in enumerate(filled) if 2 * len(row) > width or is_number(row[0])] or [0]
    words = {name for name in expected if not is_number(name)}
    named = max(full[:20], key=lambda i: len(words.intersection(map(squeezed, rows[i]))))
    if header is not False and words.intersection(map(squeezed, rows[named])):
        return named, True
    start = next((i for i in full if len(rows[i]) >= width), full[0])
    return start, _is_header(rows[start], rows[start + 1 :]) if header is None else header


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    """Each column votes on whether its first cell is unlike those below."""
    if first == list(map(str, range(len(first)))) and len(first) > 2:  # As pandas numbers them.
        return True
    votes = 0
    for j, name in enumerate(map(key, first)):
        below = [c for row in body[:100] if j < len(row) and (c := key(row[j])) not in NO_NUMBER]
        if name in NO_NUMBER:
            continue
        if is_number(name) or name in below:
            votes -= 1
        elif 2 * sum(map(is_number, below)) >= len(below) or 2 * len(set(below)) <= len(below):
            votes += 1
    return votes > 0


def _names(header: list[str]) -> list[str]:
    """A different name for each column."""
    names: dict[str, str] = {}
    for j, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {j}"
        while key(name) in names:
            name += AGAIN
        names[key(name)] = name
    return list(names.values())
