"""What kind of thing a column holds, and so whether a model should see it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from twinlearn.tables.cells import (
    NO_NUMBER,
    categories,
    counted,
    is_date,
    is_number,
    key,
    listed,
    quoted,
    unit,
)
from twinlearn.tables.reading import Block, Sheet

MAX_CATEGORIES = 100
FEW = 20  # This many different values, or fewer, are never ids.
TYPOS = 0.05  # Up to this share of repeated words among numbers are slips, not categories.

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|number|index|key|row)\.?$|^id[\W_]|^unnamed|^#$)|[a-z]I[Dd]$"
)
_DATE_NAME = re.compile(r"(?i:(^|[\W_])date($|[\W_]))|[a-z]Date$")
_TEXT_NAME = re.compile(r"(?i)(^|[\W_])(comment|note|remark|description)s?$")
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|postal|plz|(tele)?phone|post(?=.?code))(.?code)?$")
_DRESS = re.compile(r"[^\d.,+ eE-]")
_MEASURE = re.compile(r"-?\d[\d.,]* ?([^\d\s.,+-]{1,6})")
_DAY_NUMBERS = ((10_000, 80_000), (1900_01_01, 2100_12_31))  # A spreadsheet's, and YYYYMMDD.


@dataclass
class Column:
    """One column. A number's missing values are None, and a category's are ""."""

    name: str
    kind: str  # "number" or "category"; or, if set aside, why.
    values: list[Any] = field(repr=False)
    note: str | None = None

    @property
    def usable(self) -> bool:
        """Whether models see this column."""
        return self.kind in ("number", "category")

    @property
    def missing(self) -> int:
        """How many rows have no value."""
        return self.values.count(None if self.kind == "number" else "")


def read_column(sheet: Sheet, block: Block, j: int, keep: bool = False) -> Column:
    """Column j, with its kind. With `keep` it is never taken for an id, a date or text."""
    name, texts = sheet.names[j], block.columns[j]
    sample = [text for text in texts[:: max(1, len(texts) // 300)] if key(text) not in NO_NUMBER]
    if sample and 2 * sum(map(is_number, sample)) < len(sample):
        return _words(name, texts, keep)
    if not keep and _numbers_are_codes(name, sample):
        column = _words(name, texts, keep)
        column.note = f"{quoted(name)} holds codes, not amounts. --keep reads them as numbers."
        return column
    values = sheet.numbers(block, j)
    found = [x for x in values if x is not None]
    slips = unreadable(texts, values)
    if not found or len(found) < len(slips):
        return _words(name, texts, keep)
    notes = []
    if slips:
        example = f"such as {quoted(texts[slips[0]])} on line {block.lines[slips[0]]}"
        note = f"{quoted(name)} has {counted(len(slips), 'cell')} with no number, {example}"
        repeated = sum(n for n in Counter(key(texts[i]) for i in slips).values() if n > 1)
        if repeated > max(2, TYPOS * len(found)) and len(set(categories(texts))) <= FEW:
            return Column(name, "category", categories(texts), f"{note}: read as categories.")
        notes.append(f"{note}: read as missing.")
    if mixed := _mixed_units(texts, values):
        notes.append(
            f"{quoted(name)} mixes units, as in {listed(mixed)}. Check them: 5% is read as 0.05, "
            "and currencies are not converted."
        )
    if len(set(values)) == 1:
        return Column(name, "constant", categories(texts))
    if not keep and _numbers_are_dates(name, found):
        return Column(name, "date", categories(texts))
    if not keep and _numbers_are_ids(name, found, leads=j == 0 and name == "column 1"):
        return Column(name, "id", categories(texts))
    return Column(name, "number", values, " ".join(notes) or None)


def unreadable(texts: Sequence[str], values: Sequence[float | None]) -> list[int]:
    """The rows that hold neither a number nor a mark for a missing one."""
    if None not in values:
        return []
    return [i for i, x in enumerate(values) if x is None and key(texts[i]) not in NO_NUMBER]


def _mixed_units(texts: Sequence[str], values: Sequence[float | None]) -> list[str]:
    """A cell in each unit, if they clash. A bare number may be money, but is no percentage."""
    if not _DRESS.search("".join(texts)):
        return []
    amounts = (text for text, x in zip(texts, values) if x)
    examples = {unit(t) if _DRESS.search(t) else "": t for t in dict.fromkeys(amounts)}
    if "%" not in examples:
        examples.pop("", None)
    return sorted(examples.values()) if len(examples) > 1 else []


def _numbers_are_codes(name: str, sample: list[str]) -> bool:
    """Postcodes and the like: named so, or five or more digits that zeros pad to one width."""
    digits = [text for text in map(key, sample) if text.lstrip("+").isdecimal()]
    if 2 * len(digits) <= len(sample) or (width := max(map(len, digits))) < 4:
        return False
    padded = min(map(len, digits)) == width >= 5 and any(text[0] == "0" for text in digits)
    return padded or bool(_CODE_NAME.search(name))


def _numbers_are_dates(name: str, values: list[float]) -> bool:
    if not _DATE_NAME.search(name):
        return False
    return any(low <= min(values) and max(values) <= high for low, high in _DAY_NUMBERS)


def _numbers_are_ids(name: str, values: list[float], leads: bool) -> bool:
    """Many whole numbers, which are named as ids, count the rows, or are long and come first."""
    distinct, n = set(values), len(values)
    if not all(x.is_integer() for x in distinct):
        return False
    if _ID_NAME.search(name) and (len(distinct) == n or len(distinct) > max(FEW, n / 4)):
        return True
    if len(distinct) <= FEW:
        return False
    if sum(b - a == 1 for a, b in pairwise(values)) > 0.9 * n and len(distinct) > n / 4:
        return True
    numbered = max(distinct) - min(distinct) == n - 1 == len(distinct) - 1
    return leads and (numbered or (len(distinct) > 0.9 * n and min(distinct) >= 1000))


def _words(name: str, texts: Sequence[str], keep: bool) -> Column:
    values = categories(texts)
    counts = Counter(filter(None, values))
    if not counts or len(set(values)) == 1:
        return Column(name, "constant" if counts else "empty", values)
    if keep and len(counts) > MAX_CATEGORIES:
        raise ValueError(
            f"{quoted(name)} has {len(counts):,} categories, and the limit is {MAX_CATEGORIES}. "
            "Group them, or leave the column out of --keep."
        )
    column = Column(name, "category" if keep else _kind_of_words(name, counts), values)
    units = Counter(m[1] for word in list(counts)[:300] if (m := _MEASURE.fullmatch(word)))
    if max(units.values(), default=0) > max(5, min(len(counts), 300) / 2):
        column.note = (
            f"{quoted(name)} is read as words. To use it as numbers, remove the unit "
            f"{quoted(units.most_common(1)[0][0])} from its cells."
        )
    return column


def _kind_of_words(name: str, counts: Counter[str]) -> str:
    sample, n = list(counts)[:300], counts.total()
    if sum(map(is_date, sample)) > 0.8 * len(sample):
        return "date"
    words = sum(len(text.split()) for text in sample) / len(sample)
    if len(counts) == n > 5 or len(counts) > max(FEW, n / 2):
        return "id" if words < 2 else "free text"
    sentences = words >= 5 and 1 in counts.values() and len(counts) > 5
    if sentences or (words >= 3 and _TEXT_NAME.search(name)):
        return "free text"
    return "category" if len(counts) <= MAX_CATEGORIES else f"over {MAX_CATEGORIES} categories"
