"""The `class_weight` parameter: None, "balanced", or a mapping from labels to weights."""

from collections.abc import Mapping
from typing import TypeAlias

from twinlearn.core.checks import check_number
from twinlearn.core.types import Label, Vector

ClassWeight: TypeAlias = Mapping[Label, float] | str | None


def check_class_weight(class_weight: object) -> None:
    """Require one of the three forms, with positive weights."""
    if isinstance(class_weight, Mapping):
        for label, weight in class_weight.items():
            check_number(f"class_weight[{label!r}]", weight, above=0)
    elif class_weight not in (None, "balanced"):
        raise ValueError(
            "class_weight must be None, 'balanced' or a dict from labels to weights; "
            f"got {class_weight!r}."
        )


def class_weights(class_weight: ClassWeight, classes: list[Label], balanced: Vector) -> Vector:
    """A weight for each class. `balanced` is the twin's own Eq. 3.6."""
    if class_weight == "balanced":
        return balanced
    given = class_weight if isinstance(class_weight, Mapping) else {}
    for label in given:
        if label not in classes:
            raise ValueError(f"class_weight names {label!r}, but the classes are {classes}.")
    return [float(given.get(label, 1)) for label in classes]
