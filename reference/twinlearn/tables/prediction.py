"""Applying a predictor to a file of any length, a block of rows at a time."""

import csv
import gc
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TextIO

from twinlearn.core.files import PathLike
from twinlearn.tables.cells import categories, counted, inert, key, listed, number, position, quoted
from twinlearn.tables.coding import Coding, feature_names
from twinlearn.tables.kinds import unreadable
from twinlearn.tables.models import by_name
from twinlearn.tables.predictor import Predictor
from twinlearn.tables.reading import AGAIN, Block, Format, Sheet, open_sheet

BLOCK_CELLS = 100_000
FAR = 1.0  # A value is far out if it lies this many training ranges beyond either end.

_TWO_READINGS = re.compile(r"%|[.,]\d{3}\b")
_FORMULA = re.compile(r"\n\s*(?:[=+@]|-(?![\d.]+\n))")  # In cells that are joined by newlines.


@dataclass
class Outcome:
    """How many rows went to each class, and what was unusual about them."""

    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


class _Surprises:
    """Counts of unusual cells, by column and kind, each with its first example."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.examples: dict[tuple[str, str], str] = {}

    def add(self, name: str, what: str, rows: list[int], block: Block, j: int) -> None:
        if rows:
            self.counts[name, what] += len(rows)
            example = f"{quoted(block.columns[j][rows[0]])} on line {block.lines[rows[0]]}"
            self.examples.setdefault((name, what), example)

    def notes(self) -> list[str]:
        return [
            f"{quoted(name)}: {counted(n, 'cell')} {what}, such as {self.examples[name, what]}."
            for (name, what), n in self.counts.items()
        ]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows make no cycles, and sweeping a block of them for some would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def predict_file(
    predictor: Predictor,
    path: PathLike,
    output: TextIO,
    *,
    form: Format | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Outcome:
    """Write each row of a file as CSV, followed by its prediction and any probabilities."""
    outcome, surprises, writer = Outcome(), _Surprises(), csv.writer(output, lineterminator="\n")
    added = ["prediction"]
    if predictor.has_probabilities:
        added += [f"probability_{label}" for label in predictor.classes]
    labels = list(map(inert, predictor.classes))
    with open_sheet(path, form or Format(), [c.name for c in predictor.codings]) as sheet:
        positions = _positions(predictor, sheet)
        unused = set(map(key, sheet.names)) - {key(sheet.names[j]) for j in positions}
        outcome.notes += [
            f"The file has two columns named {quoted(sheet.names[j])}. The first is used."
            for j in positions
            if key(sheet.names[j] + AGAIN) in unused
        ]
        taken = set(map(key, added))
        names = [f"input {name}" if key(name) in taken else name for name in sheet.names]
        writer.writerow(map(inert, names + added))
        width = max(len(names), len(feature_names(predictor.codings))) + len(added)
        for block in sheet.blocks(BLOCK_CELLS * len(names) // width):
            columns = [
                _values(coding, sheet, block, j, surprises)
                for coding, j in zip(predictor.codings, positions)
            ]
            try:
                codes, probabilities = predictor.predict(columns)
            except ValueError as error:
                message = by_name(error, predictor.classes, feature_names(predictor.codings))
                raise ValueError(_by_line(message, block.lines)) from error
            shares = [[f"{p:.6g}" for p in column] for column in zip(*probabilities)]
            writer.writerows(zip(*map(_inert, block.columns), [labels[k] for k in codes], *shares))
            outcome.counts.update(map(predictor.classes.__getitem__, codes))
            progress(counted(outcome.counts.total(), "row"))
    if sheet.empty_rows:
        outcome.notes.append(f"Skipped with every cell empty: {counted(sheet.empty_rows, 'row')}.")
    outcome.notes += sheet.notes() + surprises.notes()
    return outcome


def _by_line(message: str, lines: Sequence[int]) -> str:
    """A model's message, with the file's line where it has a row of one block."""
    return re.sub(r"Row (\d+)( of X)?", lambda row: f"Line {lines[int(row[1])]}", message)


def _positions(predictor: Predictor, sheet: Sheet) -> list[int]:
    """Where each of the model's columns is in the new file."""
    names = sheet.names
    if predictor.unnamed:
        without_target = [name for name in predictor.unnamed if name != predictor.target]
        layouts = {len(layout): layout for layout in (predictor.unnamed, without_target)}
        if not (sheet.has_header and {c.name for c in predictor.codings} <= set(names)):
            if len(names) not in layouts:
                raise ValueError(
                    f"The model's file had no header, so this one needs the same {max(layouts)} "
                    f"columns in order, or {min(layouts)} without the target. It has {len(names)}."
                )
            names = layouts[len(names)]
    exact = {key(name): j for j, name in enumerate(names)}
    places = {
        c.name: exact[key(c.name)] if key(c.name) in exact else position(names, c.name)
        for c in predictor.codings
    }
    taken = Counter(places.values())
    if absent := [name for name, j in places.items() if j is None or taken[j] > 1]:
        found = f"It has {listed(names)}." if sheet.has_header else "It has no header."
        raise ValueError(f"The file lacks columns that the model needs: {listed(absent)}. {found}")
    return [j for j in places.values() if j is not None]


def _values(coding: Coding, sheet: Sheet, block: Block, j: int, surprises: _Surprises) -> list[Any]:
    """One column's values, with any that training did not prepare for noted."""

    def note(what: str, rows: list[int]) -> None:
        surprises.add(coding.name, what, rows, block, j)

    if coding.kind == "category":
        words, levels = categories(block.columns[j]), set(coding.levels)
        unseen = [i for i, word in enumerate(words) if word not in levels]
        note("with an unseen category, which counts as none of the known ones", unseen)
        return words
    values = sheet.numbers(block, j)
    found = [x for x in values if x is not None]
    if len(found) < len(values):
        slips = unreadable(block.columns[j], values)
        gaps = sorted({i for i, x in enumerate(values) if x is None}.difference(slips))
        note(f"with no readable number, filled with the median {coding.median:g}", slips)
        note(f"missing, filled with the median {coding.median:g}", gaps)
    low, high = coding.low, coding.high
    if found and not low <= min(found) <= max(found) <= high:
        outside = {i: x for i, x in enumerate(values) if x is not None and not low <= x <= high}
        reach, span = FAR * (high - low), f"the training range {low:g} to {high:g}"
        far = [i for i, x in outside.items() if not low - reach <= x <= high + reach]
        misread = [i for i in outside if _could_lie_between(block.columns[j][i], low, high)]
        note(f"far outside {span}", far)
        note(f"outside {span}, but inside it with the other --decimal or without %", misread)
    return values


def _could_lie_between(cell: str, low: float, high: float) -> bool:
    """Whether some reading of a cell is in a range, as 1.200 may be 1200, and 45% may be 45."""
    if not _TWO_READINGS.search(cell):
        return False
    readings = (number(cell.replace("%", ""), mark) for mark in ".,")
    return any(x is not None and low <= x <= high for x in readings)


def _inert(column: Sequence[str]) -> Sequence[str]:
    """A column that no spreadsheet will run. One search clears most columns whole."""
    text = "\n".join(("", *column, ""))
    if text.count("\n") == len(column) + 1 and "\r" not in text and not _FORMULA.search(text):
        return column
    # The csv module quotes a cell for the line end that it writes, and would leave \r bare.
    return [inert(cell.replace("\r\n", "\n").replace("\r", "\n")) for cell in column]
