"""Kernels: inner products in a feature space that is never built (chapter 7).

A support vector machine sees its rows only through inner products. Replace each by
k(x, z) = φ(x)ᵀφ(z), and its flat boundary among the φ(x) is a curved one among the x.
"""

from collections.abc import Callable
from math import dist, exp, hypot, prod
from typing import TypeAlias

from twinlearn.core.specs.svm import check_spread
from twinlearn.core.types import Matrix, Vector
from twinlearn.linalg import dot
from twinlearn.preprocessing import moments

__all__ = [
    "feature_map",
    "feature_map_kernel",
    "kernel_decision",
    "kernel_matrix",
    "linear_kernel",
    "polynomial_kernel",
    "rbf_kernel",
    "scale_gamma",
]

Kernel: TypeAlias = Callable[[Vector, Vector], float]


def feature_map(x: Vector) -> Vector:
    """Eq. 7.1, lift a row onto a paraboloid: φ(x₁, x₂) = (x₁, x₂, x₁² + x₂²).

    >>> feature_map([3.0, 4.0])
    [3.0, 4.0, 25.0]
    """
    return [*x, dot(x, x)]


def rbf_kernel(x: Vector, z: Vector, gamma: float) -> float:
    """Eq. 7.2, the radial basis function kernel: k(x, z) = exp(−γ‖x − z‖²).

    >>> rbf_kernel([1.7e9], [1.7e9 + 2], gamma=0.25) == exp(-1)
    True
    """
    distance = dist(x, z)  # Not ‖x‖² − 2xᵀz + ‖z‖², which cancels far from the origin.
    return exp(-gamma * distance * distance)


def linear_kernel(x: Vector, z: Vector) -> float:
    """Eq. 7.3, the kernel of φ(x) = x: k(x, z) = xᵀz.

    >>> linear_kernel([1, 2], [3, 4])
    11.0
    """
    return dot(x, z)


def polynomial_kernel(x: Vector, z: Vector, gamma: float, degree: int, coef0: float) -> float:
    """Eq. 7.4, the polynomial kernel: k(x, z) = (γ·xᵀz + c)ᵖ.

    >>> polynomial_kernel([1, 2], [3, 4], gamma=1, degree=2, coef0=1)
    144.0
    """
    return prod([gamma * dot(x, z) + coef0] * degree)  # This overflows to inf, where ** raises.


def feature_map_kernel(x: Vector, z: Vector) -> float:
    """Eq. 7.5, the kernel of the paraboloid map: φ(x)ᵀφ(z) = xᵀz + ‖x‖²‖z‖².

    >>> feature_map_kernel([1, 2], [3, 4]), dot(feature_map([1, 2]), feature_map([3, 4]))
    (136.0, 136.0)
    """
    return dot(x, z) + dot(x, x) * dot(z, z)


def kernel_matrix(X: Matrix, kernel: Kernel) -> Matrix:
    """Eq. 7.6, the kernel of every two rows: Kᵢⱼ = k(xᵢ, xⱼ).

    >>> kernel_matrix([[1], [2]], linear_kernel)
    [[1.0, 2.0], [2.0, 4.0]]
    """
    return [[kernel(x, z) for z in X] for x in X]


def scale_gamma(X: Matrix) -> float:
    """Eq. 7.7, a γ to suit the rows' spread: 1 / Σⱼ Var(xⱼ), or 1 if they are all the same.

    >>> scale_gamma([[10.0], [14.0], [10.0], [14.0]])
    0.25
    """
    spread = hypot(*moments(X).deviation)
    check_spread(spread)
    return 1 / spread**2 if spread else 1.0


def kernel_decision(
    x: Vector, alpha: Vector, X: Matrix, y: Vector, b: float, kernel: Kernel
) -> float:
    """Eq. 7.8, the decision function: f(x) = Σᵢ αᵢyᵢk(xᵢ, x) + b.

    >>> kernel_decision([3], [0.5, 0.5], [[0], [2]], [-1, 1], -1, linear_kernel)
    2.0
    """
    return sum(a * y_i * kernel(x_i, x) for a, x_i, y_i in zip(alpha, X, y) if a) + b
