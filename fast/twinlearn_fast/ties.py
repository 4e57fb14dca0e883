"""The reference's tie rule, for many rows at once."""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Bools, Floats, Ints, floats

__all__ = ["first_best", "settle"]


def settle(z: ArrayLike, scale: ArrayLike) -> Floats:
    """Eq. 1.3, a score that is tied with 0 is 0: |z| ≤ 10⁻¹² × scale."""
    z = floats(z)
    return np.where(abs(z) <= TIE * floats(scale), 0.0, z)


def first_best(scores: ArrayLike, scale: ArrayLike) -> Ints:
    """Eq. 1.3, in each row the position of the first score that is tied with the highest."""
    scores = floats(scores)  # (n, K), with a scale for each row or one for all
    least = scores.max(axis=-1) - TIE * floats(scale)
    return np.asarray((scores >= least[..., None]).argmax(axis=-1))


def level_with_best(scores: Floats, scale: Floats | float) -> Floats:
    """Eq. 1.3, (K, n) scores, with those that are tied with their highest made equal to it."""
    best = scores.max(axis=0)
    return np.where(scores >= best - TIE * scale, best, scores)


def sole_leaders(leading: Bools) -> tuple[Ints, Bools]:
    """From (K, n) marks, each column's marked class, and whether it has not exactly one.

    Sums down the columns are several times quicker than an `argmax` across so few classes.
    """
    narrow = np.min_scalar_type(len(leading))
    marks, classes = leading.view(np.uint8), np.arange(len(leading), dtype=narrow)
    leader = np.add.reduce(marks * classes[:, None], axis=0, dtype=narrow)
    return leader.astype(np.intp), np.add.reduce(marks, axis=0, dtype=narrow) != 1
