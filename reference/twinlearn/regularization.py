"""The L2 penalty (chapter 3): charge for the length of the weights, but never for the intercept."""

from math import hypot

from twinlearn.core.types import Matrix, Vector
from twinlearn.descent import Objective
from twinlearn.linalg import dot
from twinlearn.logistic import cost

__all__ = ["l2_cost", "l2_cost_with_c", "length", "strength"]


def length(w: Vector) -> float:
    """Eq. 3.1, the length of the weights: ‖w‖ = √(w₁² + … + w_d²), without w₀.

    >>> length([100, 3, 4])
    5.0
    """
    return hypot(*w[1:])


def l2_cost(X: Matrix, y: list[int], w: Vector, lam: float) -> float:
    """Eq. 3.2, the penalised cost: J(w) + (λ/2)‖w‖².

    >>> round(l2_cost([[0]], [1], [0, 2], lam=10), 4)
    20.6931
    """
    return cost(X, y, w) + lam / 2 * length(w) ** 2


def strength(C: float) -> float:
    """Eq. 3.3, the penalty's strength: λ = 1 / C.

    >>> strength(4), strength(float("inf"))
    (0.25, 0.0)
    """
    return 1 / C


def l2_cost_with_c(X: Matrix, y: list[int], w: Vector, C: float) -> float:
    """Eq. 3.4, the penalised cost times C: C·J(w) + ½‖w‖².

    >>> round(l2_cost_with_c([[0]], [1], [0, 2], C=0.1), 4)
    2.0693
    """
    return C * cost(X, y, w) + length(w) ** 2 / 2


def penalised(J: Objective, lam: Vector) -> Objective:
    """Eq. 3.2 with its derivatives, for any cost and with a λ for each weight: J + ½ Σⱼ λⱼwⱼ²."""

    def pull(w: Vector) -> Vector:
        return [lam_j * w_j for lam_j, w_j in zip(lam, w)]

    def hessian(w: Vector) -> Matrix:
        H = J.hessian(w)
        for j, lam_j in enumerate(lam):
            H[j][j] += lam_j
        return H

    return Objective(
        cost=lambda w: J.cost(w) + dot(pull(w), w) / 2,
        gradient=lambda w: [g + p for g, p in zip(J.gradient(w), pull(w))],
        hessian=hessian,
    )
