"""The reference's random stream, for many keys and positions at once.

Unsigned 64-bit arrays wrap around by themselves, which is the reference's `% 2**64`.
"""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn_fast.arrays import Ints, Keys

__all__ = ["draw", "draw_below", "permutation"]


def draw(key: int | Keys, position: ArrayLike) -> Keys:
    """Alg. 1.4, SplitMix64: 64 random bits for each key and position, which broadcast."""
    keys = np.asarray(key % 2**64 if isinstance(key, int) else key, dtype=np.uint64)
    with np.errstate(over="ignore"):
        z = keys + (np.asarray(position, dtype=np.uint64) + 1) * 0x9E3779B97F4A7C15
        z ^= z >> 30
        z *= 0xBF58476D1CE4E5B9
        z ^= z >> 27
        z *= 0x94D049BB133111EB
        z ^= z >> 31
    return z


def draw_below(n: int, key: int | Keys, position: ArrayLike) -> Ints:
    """Alg. 1.4, one of 0, 1, … n − 1: each draw's top 32 bits, as a fraction of n."""
    return ((draw(key, position) >> 32) * n >> 32).astype(np.intp)


def permutation(n: int, key: int | Keys) -> Ints:
    """Alg. 1.4, a shuffle: 0, 1, … n − 1 in the order of their draws, which are all different."""
    return draw(key, np.arange(n)).argsort()
