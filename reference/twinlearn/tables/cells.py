"""What one cell's text means: nothing, a number, a date or a word."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

_FAILED_FORMULAS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#error!"}
MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"} | _FAILED_FORMULAS
# These can be real categories, so they mean "missing" only among numbers.
NO_NUMBER = MISSING | {"-", "--", "–", "—", ".", "..", "none", "nil", "missing", "unknown"}

_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # Full-width forms of ASCII.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_DIGITS = {
    mark: re.compile(
        rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:e[+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_SYMBOL = r"(?:us|r|c|ca|a|au|nz|hk|mx|s)?\$|[€£¥₹₩₽₺₪₱₫฿元円]"
_CODE = r"usd|eur|gbp|chf|jpy|cny|inr|brl|cad|aud|mxn|sek|nok|dkk|pln|czk|kr\.?|rs\.?|zł|kč"
# A code in front needs a space, or a name such as rs123 would be money.
_BEFORE, _AFTER = rf"{_SYMBOL}|(?:{_CODE})(?= )", rf"{_SYMBOL}|{_CODE}|%"
_DRESSED = re.compile(
    rf"'?([+(-]?) ?({_BEFORE})? ?([+(-]?)([\d.,](?:[\d.,'’ e+-]*[\d.,])?)"
    rf"(\)?) ?({_AFTER})?([)-]?)"
)
_NO_MONEY = re.compile(rf"(?:{_BEFORE}) ?-|- ?(?:{_SYMBOL}|{_CODE})")  # An accountant's 0.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?:[a-z]+day,? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{2,4}|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- ]{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?[a-z]{{0,2}},? \d{{4}})"
    r"(?:,?[t ]\d\d?:\d\d.*)?"
)


def tidy(text: str) -> str:
    """Text as it is shown: on one line, singly spaced, and with nothing for a terminal to obey."""
    spaced = " ".join(unicodedata.normalize("NFC", _COLOUR.sub("", text)).split())
    return spaced if spaced.isprintable() else "".join(filter(str.isprintable, spaced)).strip()


def key(text: str) -> str:
    """Text as it is matched, so that stray spaces and letter case make no difference.

    >>> key("  Body  MASS ")
    'body mass'
    """
    return tidy(text).translate(_NARROW).casefold()


def position(names: Sequence[str], wanted: str) -> int | None:
    """Where a name is. Failing that, where the one name is that differs only in its word breaks.

    >>> position(["id", "BodyMass"], "body_mass"), position(["a b", "a_b"], "ab")
    (1, None)
    """
    for form in (key, squeezed):
        sought = form(wanted)
        found = [j for j, name in enumerate(names) if form(name) == sought]
        if len(found) == 1:
            return found[0]
    return None


def squeezed(name: str) -> str:
    """A column's name without its word breaks."""
    return key(name).replace(" ", "").replace("_", "")


def quoted(text: str) -> str:
    """Text for a message, cut short if it is long."""
    text = tidy(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[str], most: int = 8) -> str:
    """The first few texts, for a message."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def counted(n: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{n:,} {noun}" + "s" * (n != 1)


def number(cell: str, decimal: str = ".") -> float | None:
    """The finite number in a cell, as a spreadsheet might print it, or None.

    >>> number("1,234.5"), number("-1.234,5 €", decimal=","), number("(12)"), number("12 kg")
    (1234.5, -1234.5, -12.0, None)
    """
    text = key(cell).replace("−", "-")
    if not (parts := _DRESSED.fullmatch(text)):
        return 0.0 if _NO_MONEY.fullmatch(text) else None
    sign, digits = "".join(parts.group(1, 3, 5, 7)), parts[4]
    sign = "-" if sign == "()" else sign  # An accountant's minus.
    if sign not in ("", "+", "-") or not _DIGITS[decimal].fullmatch(digits):
        return None
    value = float(sign + re.sub(rf"[^\de+\-{decimal}]", "", digits).replace(",", "."))
    return value / (100 if "%" in text else 1) if math.isfinite(value) else None


def unit(cell: str) -> str:
    """The currency or the per cent sign that a number is written with, or "".

    >>> unit("CHF 5"), unit("5 %"), unit("5")
    ('chf', '%', '')
    """
    parts = _DRESSED.fullmatch(key(cell).replace("−", "-"))
    return (parts[2] or parts[6] or "") if parts else ""


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return number(cell, ".") is not None or number(cell, ",") is not None


def is_date(cell: str) -> bool:
    """Whether a cell is a date or a time. Dates are set aside, so their order does not matter."""
    return bool(_DATE.fullmatch(key(cell)))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells prove, if any. 1,5 proves a comma, and 1,500 proves nothing.

    >>> decimal_mark(["1,500", "1,5"]), decimal_mark(["1,500", "2"])
    (',', None)
    """
    lead = marked = 0
    for cell in cells:
        if "." in cell or "," in cell:
            marked += 1
            lead += (number(cell, ".") is not None) - (number(cell, ",") is not None)
            if abs(lead) == 20:
                break
    if lead == 0 or (abs(lead) == 1 and marked > 10):  # One cell among many may be a slip.
        return None
    return "." if lead > 0 else ","


def numbers(cells: Sequence[str], decimal: str) -> list[float | None]:
    """The number in each cell of a column."""
    if decimal == ".":
        try:
            plain: list[float] = list(map(float, cells))
            if math.isfinite(sum(plain)) and "_" not in "".join(cells):  # float takes 1_0 as 10.
                return list(plain)
        except ValueError:
            pass
    known = {cell: number(cell, decimal) for cell in set(cells)}
    return [known[cell] for cell in cells]


def category(cell: str) -> str:
    """The category in a cell, or "" if it is missing. 1 is 1.0, and 1,5 is 1.5.

    >>> category(" Red."), category("2.0"), category("NA")
    ('red', '2', '')
    """
    text = key(cell)
    if whole := re.fullmatch(r"\+?(-?\d+)(?:[.,]0{1,2}|\.0{4,})?", text):
        return whole[1]
    if re.fullmatch(r"-?\d+,\d\d?", text):
        return text.replace(",", ".")
    return "" if text in MISSING else text.rstrip(".") or text


def categories(cells: Sequence[str]) -> list[str]:
    """The category in each cell of a column."""
    known = {cell: category(cell) for cell in set(cells)}
    return [known[cell] for cell in cells]


def inert(cell: str) -> str:
    """A cell that a spreadsheet will show and never run: a formula gets a leading apostrophe.

    >>> inert("=1+1"), inert("-1.5"), inert("+")
    ("'=1+1", '-1.5', '+')
    """
    text = cell.strip()
    if not text.startswith(("=", "+", "-", "@")) or len(text) == 1:
        return cell
    return cell if is_number(text) and not re.search("(?i)[a-df-z]", text) else "'" + cell
