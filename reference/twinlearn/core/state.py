"""What a fitted model holds: a description of each attribute, against which files are checked."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from twinlearn.core.checks import plain

_INFINITIES = {"inf": math.inf, "-inf": -math.inf}  # Strict JSON has no spelling for them.
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?([Ee][+-][0-9]{1,5})?")  # Nor for these digits.


@dataclass(frozen=True)
class Field:
    """One fitted attribute: a number, or lists of numbers nested as `shape` says.

    Each letter of `shape` names a length that is the same wherever it stands in one model.
    "d" is the number of features and "K" the number of classes. "Kd" is a K × d matrix.
    """

    kind: type[float] | type[int] | type[bool] | type[Decimal]
    shape: str = ""
    optional: bool = False  # It may be absent.
    infinite: bool = False  # It may hold ±inf.

    def encode(self, value: Any) -> Any:
        """The value as strict JSON can hold it."""
        value = plain(value)
        if isinstance(value, (list, tuple)):
            return [self.encode(item) for item in value]
        as_text = self.kind is Decimal or (self.infinite and math.isinf(value))
        return str(value) if as_text else self.kind(value)

    def decode(self, name: str, value: Any, sizes: dict[str, int], depth: int = 0) -> Any:
        """The value from a file, checked. Lengths that `sizes` lacks are added to it."""
        if depth < len(self.shape):
            letter = self.shape[depth]
            if not isinstance(value, list) or len(value) != sizes.setdefault(letter, len(value)):
                raise ValueError(f"{name} has the wrong shape")
            return [self.decode(name, item, sizes, depth + 1) for item in value]
        if self.infinite and isinstance(value, str) and value in _INFINITIES:
            return _INFINITIES[value]
        if self.kind is Decimal and isinstance(value, str) and _DECIMAL.fullmatch(value):
            value = Decimal(value)
        if type(value) is not self.kind or not math.isfinite(value):
            raise ValueError(f"{name} holds {value!r}, not a finite {self.kind.__name__}")
        return value
