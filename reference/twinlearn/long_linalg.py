"""Linear algebra in long decimals (chapter 2), for sums whose large terms cancel.

Every float is exactly some decimal, so nothing is lost on the way in. The caller chooses how many
digits the arithmetic keeps.
"""

from collections.abc import Iterable
from decimal import Decimal
from operator import mul

from twinlearn.core.digits import LongMatrix, LongVector
from twinlearn.linalg import identity


def lengthen(v: Iterable[float]) -> LongVector:
    """Alg. 2.5, floats as the decimals that they are exactly.

    >>> lengthen([0.5, 2**-10])
    [Decimal('0.5'), Decimal('0.0009765625')]
    """
    return [Decimal.from_float(v_j) for v_j in v]


def long_difference(u: Iterable[float], v: Iterable[float]) -> LongVector:
    """Alg. 2.5, u − v, with none of its digits rounded away."""
    return [Decimal(u_j) - Decimal(v_j) for u_j, v_j in zip(u, v)]


def long_dot(u: Iterable[Decimal], v: Iterable[Decimal]) -> Decimal:
    """Eq. 1.1 in decimals. In floats, this example gives 0.

    >>> long_dot(lengthen([1e20, 1, -1e20]), lengthen([1, 1, 1]))
    Decimal('1')
    """
    return sum(map(mul, u, v), Decimal(0))


def long_softmax(z: LongVector) -> LongVector:
    """Eq. 4.5 in decimals."""
    terms = [(z_k - max(z)).exp() for z_k in z]
    return [term / sum(terms) for term in terms]


def long_solve(A: LongMatrix, b: LongVector) -> LongVector:
    """Alg. 2.5, the x with Ax = b, for a positive definite A.

    >>> long_solve([lengthen([4, 2]), lengthen([2, 10])], lengthen([8, 22]))
    [Decimal('1.0'), Decimal('2')]
    """
    return [x_i for (x_i,) in eliminate(A, [[b_i] for b_i in b])]


def long_inverse(A: LongMatrix) -> LongMatrix:
    """Alg. 2.5, A⁻¹ for a positive definite A."""
    return eliminate(A, [lengthen(row) for row in identity(len(A))])


def eliminate(A: LongMatrix, B: LongMatrix) -> LongMatrix:
    """Alg. 2.5, the X with AX = B: use each equation to take its unknown out of the others."""
    rows = [a + b for a, b in zip(A, B)]
    for i in range(len(rows)):  # Unknown i's column is done with afterwards, so each pass drops it.
        pivot, *rest = rows[i]
        solved = [a / pivot for a in rest]
        rows = [[a - lead * s for a, s in zip(rest, solved)] for lead, *rest in rows]
        rows[i] = solved
    return rows
