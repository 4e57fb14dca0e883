"""How the plots look inside a model: a search or a pipeline may stand around it."""

from collections.abc import Sequence
from typing import Any

from twinlearn.core.estimator import Spec


def unwrap(model: Any) -> tuple[list[Any], Any]:
    """The transformers that rows pass through, and the model at the end."""
    transformers: list[Any] = []
    while True:
        model = getattr(model, "best_estimator_", model)
        if not hasattr(model, "named_steps"):
            return transformers, model
        *before, model = (step for _, step in model.steps)
        transformers += before


def fitted(model: Any, attribute: str, wanted: str) -> Any:
    """The model at the end, which must be fitted and have this attribute."""
    _, last = unwrap(model)
    if isinstance(last, Spec):
        last._check_fitted()
    if not hasattr(last, attribute):
        raise ValueError(f"This plot needs {wanted}, and {type(last).__name__} has no {attribute}.")
    return last


def names(given: Sequence[object] | None, known: Any, size: int, what: str) -> list[str]:
    """The names that were given, or else those that are known, or else feature_0, feature_1, …"""
    if given is None:
        given = [f"feature_{j}" for j in range(size)] if known is None else known
    found = [given] if isinstance(given, str) else list(map(str, given))
    if len(found) != size:
        raise ValueError(f"{what} must hold {size} names; got {len(found)}.")
    return found
