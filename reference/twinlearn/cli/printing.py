"""Tables, paragraphs and progress on a terminal."""

import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from twinlearn.tables import Table
from twinlearn.tables.wording import column_groups, overview

WIDTH = 96
PATIENCE = 2.0  # Seconds before progress appears on a terminal.
LOG_EVERY = 10.0  # Seconds between lines of progress anywhere else.


def paragraph(text: str, lead: str = "") -> str:
    """Wrapped text that hangs from its lead."""
    hang = " " * len(lead)
    return textwrap.fill(
        text, WIDTH, initial_indent=lead, subsequent_indent=hang, break_on_hyphens=False
    )


def grid(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lines of aligned cells. A short row's last cell is a remark, which runs on."""
    widths = [
        max(len(row[j]) for row in rows if len(row) == len(align) or j < len(row) - 1)
        for j in range(len(align))
    ]
    lines = []
    for row in rows:
        cells = [f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths)]
        if len(row) < len(align):
            lines.append(paragraph(row[-1], "  " + "   ".join(cells[:-1]) + "   "))
        else:
            lines.append(("  " + "   ".join(cells)).rstrip())
    return lines


def print_table(table: Table) -> None:
    """Say what was read."""
    print(overview(table))
    for name, items in column_groups(table).items():
        whole = ", ".join(item.replace(" ", "\0") for item in items)  # Break only between items.
        print(paragraph(whole, f"  {name:<12}").replace("\0", " "))
    for note in table.notes:
        print(paragraph(note, f"  {'Note':<12}"))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Reports steps on stderr once a run proves long: in place on a terminal, else now and then."""
    live, shown = sys.stderr.isatty(), 0
    due = monotonic() + (PATIENCE if live else LOG_EVERY)

    def report(step: str) -> None:
        nonlocal due, shown
        if monotonic() < due:
            return
        if live:
            print(f"\r{step:<{shown}}", end="", file=sys.stderr, flush=True)
            shown = len(step)
        else:
            print(step, file=sys.stderr, flush=True)
            due = monotonic() + LOG_EVERY

    try:
        yield report
    finally:
        if shown:
            print("\r" + " " * shown + "\r", end="", file=sys.stderr, flush=True)
