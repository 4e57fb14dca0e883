"""The library's warnings and errors. Every error for bad input is a ValueError."""

import sys
import warnings


class TwinlearnWarning(UserWarning):
    """The base of every warning that twinlearn gives."""


class ConvergenceWarning(TwinlearnWarning):
    """A solver stopped before it met its stopping rule."""


class SeparationWarning(TwinlearnWarning):
    """The classes separate, so the likelihood has no maximum."""


class CollinearityWarning(TwinlearnWarning):
    """A column is a combination of earlier ones, so its weight is not identified."""


class UndefinedMetricWarning(TwinlearnWarning):
    """A metric is 0/0 on these labels."""


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


class DivergenceError(ValueError):
    """The steps of a descent grew instead of shrinking."""


class ModelFileError(ValueError):
    """A file is not a whole, valid saved model."""


def warn(category: type[Warning], message: str) -> None:
    """Give a warning that points at the user's line, however deep in the library it arises."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("twinlearn"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
