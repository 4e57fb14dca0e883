"""The L2 penalty. The solvers add it to their own cost, gradient and Hessian as a vector of λs."""

import math

from numpy.typing import ArrayLike

from twinlearn_fast.arrays import floats
from twinlearn_fast.logistic import cost

__all__ = ["l2_cost", "l2_cost_with_c", "length", "strength"]


def length(w: ArrayLike) -> float:
    """Eq. 3.1, the length of the weights: ‖w‖ = √(w₁² + … + w_d²), without w₀."""
    return math.hypot(*floats(w)[1:])


def l2_cost(X: ArrayLike, y: ArrayLike, w: ArrayLike, lam: float) -> float:
    """Eq. 3.2, the penalised cost: J(w) + (λ/2)‖w‖²."""
    return cost(X, y, w) + lam / 2 * length(w) ** 2


def strength(C: float) -> float:
    """Eq. 3.3, the penalty's strength: λ = 1 / C."""
    return 1 / C


def l2_cost_with_c(X: ArrayLike, y: ArrayLike, w: ArrayLike, C: float) -> float:
    """Eq. 3.4, the penalised cost times C: C·J(w) + ½‖w‖²."""
    return C * cost(X, y, w) + length(w) ** 2 / 2
