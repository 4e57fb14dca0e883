"""Decimal arithmetic of a chosen length, for the few fits that a float's 16 digits cannot hold."""

from contextlib import AbstractContextManager
from decimal import Context, Decimal, localcontext
from typing import TypeAlias

LongVector: TypeAlias = list[Decimal]
LongMatrix: TypeAlias = list[LongVector]


def digits(count: int) -> AbstractContextManager[Context]:
    """Within this, decimals keep `count` digits, whatever settings the caller has."""
    return localcontext(Context(prec=count))
