"""Reading a student's numbers: fractions, lists, rows and labels."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from math import inf, isfinite
from typing import NamedTuple

from twinlearn.core.types import Matrix, Vector
from twinlearn.course.explain.working import Step


class Option(NamedTuple):
    """One argument of a topic. `read` turns its text into a value, or raises ValueError."""

    name: str
    read: Callable[[str], object]
    help: str
    default: str | None = None


class Topic(NamedTuple):
    """Something to explain. `work` takes each option by name, and yields the steps."""

    title: str
    work: Callable[..., Iterable[Step]]
    options: Sequence[Option]
    data: Mapping[str, str]  # The example's data, which is used whole or not at all.
    rest: Mapping[str, str] = {}  # Other options that the example needs.


def real(text: str) -> float:
    """A number or a fraction.

    >>> real("-1/4"), real("2.5e1")
    (-0.25, 25.0)
    """
    top, slash, bottom = text.replace("−", "-").partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        value = inf
    if not isfinite(value):
        raise ValueError(f"{text.strip()!r} is not a finite number, such as -2, 0.5 or 1/3")
    return value


def positive(text: str) -> float:
    """A number above 0."""
    if real(text) <= 0:
        raise ValueError(f"{text.strip()} is not above 0")
    return real(text)


def whole(least: int, most: float = 1e12) -> Callable[[str], int]:
    """A reader of whole numbers in a range."""

    def read(text: str) -> int:
        if real(text) % 1 or not least <= real(text) <= most:
            raise ValueError(f"{text.strip()} is not a whole number from {least} to {most:,.0f}")
        return int(real(text))

    return read


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    """A reader of a few names."""

    def read(text: str) -> str:
        if text not in choices:
            raise ValueError(f"{text!r} is not one of {', '.join(choices)}")
        return text

    return read


def reals(text: str) -> Vector:
    """Numbers, with commas between them."""
    return [real(part) for part in text.split(",")]


def counts(text: str) -> list[int]:
    """Counts, with commas between them, and not all 0."""
    values = list(map(whole(0), text.split(",")))
    if not any(values):
        raise ValueError("the counts are all 0, so there are no rows")
    return values


def rows(text: str) -> Matrix:
    """Rows with semicolons between them. With no semicolon, each number is a row.

    >>> rows("1,2"), rows("1,2;"), rows("1,2; 3,4")
    ([[1.0], [2.0]], [[1.0, 2.0]], [[1.0, 2.0], [3.0, 4.0]])
    """
    if ";" not in text:
        return [[value] for value in reals(text)]
    X = [reals(row) for row in text.strip().removesuffix(";").split(";")]
    for i, x in enumerate(X, start=1):
        if len(x) != len(X[0]):
            raise ValueError(f"row {i} has length {len(x)}, but row 1 has length {len(X[0])}")
    return X


def square_counts(text: str) -> list[list[int]]:
    """A confusion matrix."""
    C = [list(map(whole(0), row.split(","))) for row in text.strip().removesuffix(";").split(";")]
    if len(C) < 2 or any(len(row) != len(C) for row in C) or not any(map(any, C)):
        raise ValueError("give a square table of counts, not all 0, in quotes: '50,10;5,35'")
    return C


def binary(text: str) -> list[int]:
    """Labels of two classes as 0 and 1, whether they were written so or as −1 and 1."""
    values = reals(text)
    if not (set(values) <= {0, 1} or set(values) <= {-1, 1}):
        raise ValueError("the labels must be 0 and 1, or -1 and 1")
    return [int(value == 1) for value in values]


def labels(text: str) -> list[str]:
    """Names of classes."""
    names = [name.strip() for name in text.split(",")]
    if not all(name and name.isprintable() for name in names):
        raise ValueError("each label must be some visible text, with commas between them")
    return names


def check_length(name: str, values: Sized, size: int, reason: str) -> None:
    """Require an option to have as many values as the others imply."""
    if len(values) != size:
        raise ValueError(f"--{name} needs {size}, {reason}; got {len(values)}.")


def check_rows(X: Matrix, y: Sized) -> None:
    """Require a label for each row."""
    check_length("y", y, len(X), "a label for each row of --x (write rows as '1,2;3,4')")


def weights(X: Matrix, w: Vector | None) -> Vector:
    """The weights to start from: those given, or zeros."""
    size = len(X[0]) + 1
    check_length("w", w or [0] * size, size, "the intercept and then a weight for each feature")
    return w or [0.0] * size


ROWS = Option("x", rows, "the rows: 1,2,3 for one feature, or '1,2;3,4' for more")
BINARY = Option("y", binary, "a label for each row: 0 and 1, or -1 and 1")
LABELS = Option("y", labels, "a label for each row, such as cat,dog,cat")
QUERY = Option("query", reals, "the row to classify")
