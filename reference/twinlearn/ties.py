"""When two scores count as equal (chapter 1).

In floating point 0.1 + 0.2 − 0.3 is not 0. Without one rule for such near misses, a prediction
would depend on the order in which a sum was added up, and the twins could not agree exactly.
"""

from collections.abc import Sequence

from twinlearn.core.types import TIE

__all__ = ["first_best", "settle"]


def settle(z: float, scale: float) -> float:
    """Eq. 1.3, a score that is tied with 0 is 0: |z| ≤ 10⁻¹² × scale.

    >>> settle(0.1 + 0.2 - 0.3, scale=0.6), settle(1e-20, scale=1e-20)
    (0.0, 1e-20)
    """
    return 0.0 if abs(z) <= TIE * scale else z


def first_best(scores: Sequence[float], scale: float) -> int:
    """Eq. 1.3, the position of the first score that is tied with the highest.

    >>> first_best([0.2, 0.3, 0.1 + 0.2], scale=1)
    1
    """
    least = max(scores) - TIE * scale
    return next(k for k, score in enumerate(scores) if score >= least)


def level_with_best(scores: Sequence[float], scale: float) -> list[float]:
    """Eq. 1.3, the scores, with those that are tied with the highest made equal to it.

    >>> level_with_best([0.2, 0.3, 0.1 + 0.2], scale=1)
    [0.2, 0.30000000000000004, 0.30000000000000004]
    """
    best = max(scores)
    return [best if score >= best - TIE * scale else score for score in scores]
