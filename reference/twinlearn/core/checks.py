"""Checks of single parameters. Each error names the parameter, its value and what would do."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any


def plain(value: Any) -> Any:
    """The value with numpy's scalars and arrays turned into Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def check_number(
    name: str,
    value: object,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
    infinite: bool = False,
    optional: bool = False,
) -> None:
    """Require a real number within bounds. `infinite` admits math.inf and `optional` None."""
    if value is None and optional:
        return
    if isinstance(value, (float, int, Real)) and not isinstance(value, bool):
        number = float(value)
        if (
            (math.isfinite(number) or (infinite and number == math.inf))
            and (above is None or number > above)
            and (at_least is None or number >= at_least)
            and (below is None or number < below)
            and (at_most is None or number <= at_most)
        ):
            return
    bounds = {"above": above, "at least": at_least, "below": below, "at most": at_most}
    limits = " and ".join(f"{word} {at:g}" for word, at in bounds.items() if at is not None)
    others = ", or math.inf" * infinite + ", or None" * optional
    raise ValueError(f"{name} must be a number {limits}".rstrip() + f"{others}; got {value!r}.")


def check_whole(name: str, value: object, *, at_least: int, optional: bool = False) -> None:
    """Require a whole number. `optional` admits None."""
    value = plain(value)
    if not ((value is None and optional) or (type(value) is int and value >= at_least)):
        others = ", or None" * optional
        raise ValueError(
            f"{name} must be a whole number, at least {at_least}{others}; got {value!r}."
        )


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Require one of a few names."""
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Require True or False."""
    if not isinstance(plain(value), bool):
        raise ValueError(f"{name} must be True or False; got {value!r}.")


def check_seed(value: object) -> None:
    """Require a seed. There is no unseeded mode, so every run repeats."""
    check_whole("random_state", value, at_least=0)
