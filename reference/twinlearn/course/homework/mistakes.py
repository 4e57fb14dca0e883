"""Mistakes that recur in many exercises, each as a change to the reference's input or result."""

from collections.abc import Callable
from math import log
from typing import Any

from twinlearn.course.homework.exercise import Mistake


def times(value: Any, factor: float) -> Any:
    """A number, or every number in a nest of lists, multiplied."""
    if isinstance(value, (list, tuple)):
        return [times(item, factor) for item in value]
    return None if value is None else value * factor


def scaled(name: str, advice: str, factor: Callable[..., float]) -> Mistake:
    """A mistake that multiplies the answer by `factor(*args)`."""
    return Mistake(name, advice, lambda f, *args: times(f(*args), factor(*args)))


def wrong_log_base(right: str, used: str, factor: float) -> Mistake:
    """A logarithm to another base, which multiplies the answer by a constant."""
    advice = f"The equation uses {right}, and this is {used}."
    return scaled("the wrong log base", advice, lambda *_: factor)


FLIPPED_SIGN = scaled("a flipped sign", "Every answer is the right one times −1.", lambda *_: -1)
OVERFLOW = Mistake(
    "overflow",
    "Ordinary inputs work, but here a step overflows or underflows. Rearrange the formula so "
    "that exp never gets a large argument, and log never gets a number that has rounded to 0.",
    lambda f, *args: f(*args),  # On ordinary inputs it makes no difference.
)
MEAN_FOR_SUM = scaled(
    "a mean for a sum",
    "The equation adds over the rows. Do not divide by their number.",
    lambda rows, *_: 1 / len(rows),
)
MISSING_HALF = scaled("a missing ½", "Every answer is twice the right one.", lambda *_: 2)
NOT_NATURAL_LOG = (
    wrong_log_base("the natural logarithm", "log₂", 1 / log(2)),
    wrong_log_base("the natural logarithm", "log₁₀", 1 / log(10)),
)
NOT_LOG_2 = (
    wrong_log_base("log₂", "the natural logarithm", log(2)),
    wrong_log_base("log₂", "log₁₀", log(2) / log(10)),
)
MISSING_INTERCEPT = Mistake(
    "a missing intercept",
    "The net input starts from w[0].",
    lambda f, *args: f(*args[:-1], [0.0, *args[-1][1:]]),
)
MISSING_INTERCEPT_ENTRY = Mistake(
    "a missing intercept",
    "The gradient has an entry for w[0] too, whose feature is always 1.",
    lambda f, *args: f(*args)[1:],
)
