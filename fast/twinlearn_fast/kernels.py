"""The kernels of chapter 7, for one row or many at once.

Rows lie along the last axis, and the other axes broadcast. `SVC` needs whole blocks of a kernel
matrix, and gets them from `gram` as matrix products.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.svm import KernelFunction, check_spread
from twinlearn_fast.arrays import Floats, floats
from twinlearn_fast.preprocessing import moments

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


def feature_map(x: ArrayLike) -> Floats:
    """Eq. 7.1, lift a row onto a paraboloid: φ(x₁, x₂) = (x₁, x₂, x₁² + x₂²)."""
    x = floats(x)
    return np.concatenate([x, (x * x).sum(axis=-1, keepdims=True)], axis=-1)


def rbf_kernel(x: ArrayLike, z: ArrayLike, gamma: float) -> Floats:
    """Eq. 7.2, the radial basis function kernel: k(x, z) = exp(−γ‖x − z‖²)."""
    with np.errstate(over="ignore"):
        difference = floats(x) - floats(z)
        k: Floats = np.exp(-gamma * linear_kernel(difference, difference))
    return k


def linear_kernel(x: ArrayLike, z: ArrayLike) -> Floats:
    """Eq. 7.3, the kernel of φ(x) = x: k(x, z) = xᵀz."""
    k: Floats = np.einsum("...j,...j->...", floats(x), floats(z))
    return k


def polynomial_kernel(
    x: ArrayLike, z: ArrayLike, gamma: float, degree: int, coef0: float
) -> Floats:
    """Eq. 7.4, the polynomial kernel: k(x, z) = (γ·xᵀz + c)ᵖ."""
    with np.errstate(over="ignore"):
        return (gamma * linear_kernel(x, z) + coef0) ** degree


def feature_map_kernel(x: ArrayLike, z: ArrayLike) -> Floats:
    """Eq. 7.5, the kernel of the paraboloid map: φ(x)ᵀφ(z) = xᵀz + ‖x‖²‖z‖²."""
    return linear_kernel(x, z) + linear_kernel(x, x) * linear_kernel(z, z)


def kernel_matrix(X: ArrayLike, kernel: KernelFunction) -> Floats:
    """Eq. 7.6, the kernel of every two rows: Kᵢⱼ = k(xᵢ, xⱼ)."""
    X = floats(X)
    return floats([[kernel(x, z) for z in X] for x in X])


def scale_gamma(X: ArrayLike) -> float:
    """Eq. 7.7, a γ to suit the rows' spread: 1 / Σⱼ Var(xⱼ), or 1 if they are all the same."""
    return gamma_for(moments(X).deviation)


def gamma_for(deviation: Floats) -> float:
    """Eq. 7.7, from the columns' standard deviations."""
    spread = math.hypot(*deviation.tolist())
    check_spread(spread)
    return 1 / spread**2 if spread else 1.0


def kernel_decision(
    x: ArrayLike, alpha: ArrayLike, X: ArrayLike, y: ArrayLike, b: float, kernel: KernelFunction
) -> float:
    """Eq. 7.8, the decision function: f(x) = Σᵢ αᵢyᵢk(xᵢ, x) + b."""
    x, beta = floats(x), floats(alpha) * floats(y)
    used = beta != 0
    return float(beta[used] @ floats([kernel(x_i, x) for x_i in floats(X)[used]]) + b)
