"""Decimal arithmetic of a chosen length, for the few fits that a float's 16 digits cannot hold."""

from contextlib import AbstractContextManager
from decimal import (
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    DivisionByZero,
    InvalidOperation,
    localcontext,
)
from typing import TypeAlias

LongVector: TypeAlias = list[Decimal]
LongMatrix: TypeAlias = list[LongVector]


def digits(count: int) -> AbstractContextManager[Context]:
    """Within this, decimals keep `count` digits, whatever settings the caller has."""
    traps = [DivisionByZero, InvalidOperation]
    return localcontext(Context(count, ROUND_HALF_EVEN, -999_999, 999_999, 1, 0, [], traps))
