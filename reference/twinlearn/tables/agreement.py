"""Holding one comparison from each twin to the agreement contract."""

import math

from twinlearn.core.errors import ConvergenceWarning
from twinlearn.tables.cells import counted
from twinlearn.tables.comparison import Comparison, Result
from twinlearn.tables.models import RECIPES

CLOSED_FORM, OPTIMISED = 1e-9, 1e-6


def disagreements(first: Comparison, second: Comparison) -> dict[str, str]:
    """What differs, by model, between two comparisons that were made with `strict=True`."""
    found = {a.name: _difference(a, second[a.name]) for a in first.results}
    return {name: reason for name, reason in found.items() if reason}


def largest_gap(a: Result, b: Result) -> float:
    """The largest difference in a probability or a decision value, relative to their scale."""
    pairs = [pair for i, row in a.outputs.items() for pair in zip(row, b.outputs[i], strict=True)]
    if not all(math.isfinite(u - v) for u, v in pairs):  # max would pass over a NaN.
        return math.inf
    gap = max(abs(u - v) for u, v in pairs)
    return gap / max(max(abs(u), abs(v)) for u, v in pairs) if gap else 0.0


def _difference(a: Result, b: Result) -> str | None:
    if a.error or b.error:
        return None if a.error == b.error else f"one twin alone says: {a.error or b.error}"
    if a.outputs.keys() != a.predictions.keys() or b.outputs.keys() != b.predictions.keys():
        raise ValueError("Make both comparisons with strict=True.")
    if list(a.predictions) != list(b.predictions):
        return "the folds differ"
    optimised = a.name in RECIPES and RECIPES[a.name].optimised
    for message, kind in a.warnings.items() ^ b.warnings.items():
        if not (optimised and kind is ConvergenceWarning):
            return f"one twin alone warns: {message}"
    tolerance = OPTIMISED if optimised else CLOSED_FORM
    if (gap := largest_gap(a, b)) > tolerance:
        return f"outputs differ by {gap:.0e}, and the contract allows {tolerance:.0e}"
    rows = [i for i, k in a.predictions.items() if k != b.predictions[i]]
    if optimised:
        rows = [i for i in rows if _from_boundary(a.name, a.outputs[i]) > 2 * OPTIMISED]
    return f"labels differ on {counted(len(rows), 'row')}" if rows else None


def _from_boundary(name: str, outputs: list[float]) -> float:
    """How near a row is to changing class: by its closest duel, or its two best probabilities."""
    if RECIPES[name].model == "SVC":
        return min(map(abs, outputs))
    *_, second, best = sorted(outputs)
    return best - second
