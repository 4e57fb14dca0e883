"""Matrix products in which large terms cancel exactly, by BLAS alone.

Cut each factor into slices of a few bits on a common grid. A product of two slices then has no
rounding error at all, and adding the products up from the largest loses nothing that matters.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from twinlearn_fast.arrays import Floats

KEPT_BITS = 120  # Of each factor, counted from its largest entry.


def power_of_two(values: Floats) -> Floats:
    """The greatest one that is no more than each value, or ½ for 0."""
    return np.asarray(np.ldexp(0.5, np.frexp(values)[1]))


def slice_bits(terms: int) -> int:
    """How wide slices can be, if a sum of this many of their products is to be exact."""
    return (47 - terms.bit_length()) // 2


def slices(A: Floats, bits: int, axis: int | None) -> Iterator[Floats]:
    """Parts that add up to A, largest first. Entries along the axis share their grids."""
    grid = 2 * power_of_two(abs(A).max(axis=axis, keepdims=True))
    for _ in range(0, KEPT_BITS, bits):
        grid = np.maximum(grid * 0.5**bits, 5e-324)
        part = np.rint(A / grid) * grid
        yield part
        A = A - part
        if not A.any():
            return


def sliced_product(left: Iterable[Floats], right: Iterable[Floats]) -> Floats:
    """AB from the slices of each. Those of A are all held at once, so it should be the smaller."""
    stack, levels = np.array(list(left)), list[Floats]()
    for j, part in enumerate(right):
        for level, product in enumerate(stack @ part, start=j):
            if level < len(levels):
                levels[level] += product
            else:
                levels.append(product.copy())
    return sum(levels[1:], start=levels[0])


def exact_product(A: Floats, B: Floats) -> Floats:
    """AB, as good as rounded once unless its terms are over 10²⁰ times their sum."""
    bits = slice_bits(len(B))
    return sliced_product(slices(A, bits, axis=1), slices(B, bits, axis=0))


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b, and what rounding took from it."""
    total = a + b
    rounded_b = total - a
    return total, (a - (total - rounded_b)) + (b - rounded_b)
