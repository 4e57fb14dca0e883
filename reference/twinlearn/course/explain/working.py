"""A worked example as a list of steps, and how its numbers are written."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import exp, isfinite
from typing import NamedTuple

from twinlearn.core.types import Matrix
from twinlearn.course.book import CITATION
from twinlearn.ties import settle

LARGEST_DENOMINATOR = 10_000
MATCH = 1e-12
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


class Step(NamedTuple):
    """One line of working. A user's own labels may appear in `about`, and never in `maths`."""

    equation: str
    about: str
    maths: str


class Working(NamedTuple):
    """A worked example, with the command-line arguments that repeat it."""

    title: str
    arguments: list[str]
    steps: list[Step]


def citation(function: Callable[..., object]) -> str:
    """The number that a reference function cites first, such as "Eq. 2.3"."""
    return str(CITATION.findall(function.__doc__ or "")[0])


def step(source: Callable[..., object], about: str, maths: str) -> Step:
    """A step whose value came from `source`, and so has its number."""
    return Step(citation(source), about, maths)


def settled(value: float, scale: float) -> float:
    """0 in place of what rounding leaves when terms of this size cancel, as they do on paper."""
    if not isfinite(scale):
        raise OverflowError
    return settle(value, scale)


def number(value: float) -> str:
    """A fraction if a small one matches, and otherwise a decimal.

    >>> number(0.1 + 0.2), number(-2.0), number(2**0.5), number(exp(-40))
    ('3/10', '−2', '1.4142', '4.248×10⁻¹⁸')
    """
    if not isfinite(value):
        raise OverflowError
    size, sign = abs(value), "−" * (value < 0)
    fraction = Fraction(size).limit_denominator(LARGEST_DENOMINATOR)
    # A tiny number is not 0, and a huge float is a short fraction only for want of digits.
    is_telling = size == 0 or 0 < fraction < (1e12 if fraction.denominator == 1 else 1e6)
    if is_telling and abs(fraction - Fraction(size)) <= MATCH:
        return f"{sign}{fraction}"
    if 1e-3 <= size < 1e12:
        return sign + (f"{size:.4f}" if size >= 0.1 else f"{size:#.4g}")
    digits, power = f"{size:.3e}".split("e")
    return f"{sign}{digits}×10{raised(int(power))}"


def exponential(ln: float) -> str:
    """The number with this logarithm, even if no float can hold it."""
    return number(exp(ln)) if abs(ln) < 700 else f"exp({number(ln)})"


def operand(text: str) -> str:
    """A written number, bracketed unless it can safely be divided or raised to a power."""
    return text if text.replace(".", "").isdigit() else f"({text})"


def ratio(top: float, bottom: float) -> str:
    """A division, left undone."""
    return f"{operand(number(top))} / {operand(number(bottom))}"


def product(*factors: float) -> str:
    """A multiplication, left undone: (3/4)(4/9)."""
    return "".join(f"({number(factor)})" for factor in factors)


def products(u: Iterable[float], v: Iterable[float]) -> str:
    """An inner product, left undone."""
    return " + ".join(map(product, u, v))


def total(terms: Iterable[float]) -> str:
    """A sum, left undone: 1 − 2 + 3."""
    return " + ".join(map(number, terms)).replace("+ −", "− ")


def difference(a: float, b: float) -> str:
    """A subtraction, left undone: 1 − (−2)."""
    return f"{number(a)} − {product(b) if b < 0 else number(b)}"


def power(base: float, exponent: int) -> str:
    """A whole power, left undone."""
    return operand(number(base)) + raised(exponent)


def to_the(exponent: float) -> str:
    """Any exponent, to write after its base."""
    return f"^({number(exponent)})" if exponent % 1 else raised(int(exponent))


def vector(values: Iterable[float]) -> str:
    """A row of numbers."""
    return f"({', '.join(map(number, values))})"


def matrix(rows: Matrix) -> str:
    """Rows of numbers."""
    return f"({', '.join(map(vector, rows))})"


def lowered(index: int) -> str:
    """A subscript."""
    return str(index).translate(SUBSCRIPTS)


def raised(exponent: int) -> str:
    """A superscript."""
    return str(exponent).translate(SUPERSCRIPTS)
