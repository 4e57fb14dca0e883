"""Inference for a logistic fit, on arrays.

numpy has no erfc or lgamma, so tail probabilities come from `math`, a value at a time. All the
variance inflation factors come from one triangular factor instead of d regressions.
"""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.inputs import check_same_length
from twinlearn.core.specs.inference import (
    ChiSquared,
    Goodness,
    Summary,
    check_several_classes,
    extra_weights,
    no_maximum,
)
from twinlearn.core.specs.logistic import DEPENDENT, INFLATED
from twinlearn.core.types import Data
from twinlearn_fast.arrays import Floats, as_labels, as_matrix, encode, floats
from twinlearn_fast.conditioning import (
    Frame,
    centred_triangle,
    clear_triangle,
    find_frame,
    make_design,
    orthonormal_basis,
)
from twinlearn_fast.estimation import Fit, Problem, objective, unpenalised_fit
from twinlearn_fast.exact import exact_product, power_of_two

__all__ = [
    "box_tidwell",
    "chi_squared_tail",
    "confidence_interval",
    "events_per_variable",
    "goodness_of_fit",
    "likelihood_ratio_test",
    "odds_ratio",
    "standard_errors",
    "variance_inflation_factors",
    "wald_test",
]


def standard_errors(H: ArrayLike, A: ArrayLike | None = None) -> Floats:
    """Eq. 5.1, SE(wⱼ) = √(H⁻¹)ⱼⱼ, or for each row a of A, SE(aᵀw) = √(aᵀH⁻¹a)."""
    H = floats(H)
    units = 1 / np.sqrt(H.diagonal())
    H = H * np.outer(units, units)  # (p, p), with 1 down the diagonal
    H.flat[:: len(H) + 1] += 1e-15  # Rounding alone must not make it singular.
    B = np.diag(units) if A is None else (floats(A) * units).T
    return floats(np.sqrt(abs(np.einsum("ij,ij->j", B, np.linalg.solve(H, B)))))


def fit_errors(problem: Problem, frame: Frame, fit: Fit) -> Floats:
    """Eq. 5.1 for a pivot fit: found in the frame of Eq. 2.15, and given in the features' units."""
    J, units = objective(problem, make_design(problem.X, frame), 0.0), np.append(1.0, frame.scale)
    H = J.loss.hessian(J.design, J.at(fit.W * units).E)
    # The intercept is the net input at x = 0, which in the frame is −centre / scale.
    picks = np.eye(len(units))
    picks[0, 1:] = -frame.centre / frame.scale
    free = np.ix_(J.free.ravel(), J.free.ravel())
    errors = standard_errors(H[free], np.kron(np.eye(J.loss.m), picks)[free])
    return floats(errors.reshape(problem.K - 1, -1) / units[1 - problem.intercept :])


def wald_test(w: ArrayLike, se: ArrayLike) -> tuple[Floats, Floats]:
    """Eq. 5.2, z = w / SE(w), and the chance of a z that far from 0 if the true weight is 0."""
    z = floats(w) / floats(se)
    return z, np.vectorize(math.erfc)(abs(z) / math.sqrt(2))


def confidence_interval(w: ArrayLike, se: ArrayLike, level: float = 0.95) -> Floats:
    """Eq. 5.3, an interval for a weight: w ± Φ⁻¹((1 + level) / 2)·SE(w)."""
    reach = NormalDist().inv_cdf((1 + level) / 2) * floats(se)
    return np.stack([floats(w) - reach, floats(w) + reach], axis=-1)


def odds_ratio(w: ArrayLike) -> Floats:
    """Eq. 5.3, the factor by which one more unit of a feature multiplies the odds: eʷ."""
    with np.errstate(over="ignore"):
        return np.exp(floats(w))


def goodness_of_fit(
    log_likelihood: float, counts: ArrayLike, n_weights: int, intercept: bool = True
) -> Goodness:
    """Eq. 5.4, deviance, AIC, BIC and McFadden's R², against a model that ignores the features."""
    counts = floats(counts)
    n, deviance = float(counts.sum()), -2 * log_likelihood
    null = -2 * float(counts @ np.log(counts / n)) if intercept else 2 * n * math.log(len(counts))
    aic, bic = deviance + 2 * n_weights, deviance + math.log(n) * n_weights
    return Goodness(log_likelihood, deviance, null, aic, bic, 1 - deviance / null)


def likelihood_ratio_test(full: Summary, reduced: Summary) -> ChiSquared:
    """Eq. 5.5, whether the full model's extra columns matter: the fall in deviance, against χ²."""
    df = extra_weights(full, reduced)
    return _deviance_test(reduced.deviance - full.deviance, df)


def _deviance_test(fall: float, df: int) -> ChiSquared:
    return ChiSquared(max(fall, 0.0), df, chi_squared_tail(fall, df))


def chi_squared_tail(x: float, df: int) -> float:
    """Eq. 5.6, P(χ² > x), by the finite sum that a whole number of degrees of freedom allows."""
    if x / 2 <= 0:
        return 1.0
    h, powers = x / 2, np.arange(df // 2) + df % 2 / 2
    terms = np.exp(powers * math.log(h) - h - floats([math.lgamma(a + 1) for a in powers]))
    return min(1.0, float(terms.sum()) + df % 2 * math.erfc(math.sqrt(h)))


def variance_inflation_factors(X: Data) -> Floats:
    """Eq. 5.7, VIFⱼ = 1 / (1 − Rⱼ²), where Rⱼ² is how much of column j the others explain."""
    rows = as_matrix(X)
    R = centred_triangle(make_design(rows, find_frame(rows, intercept=True)), intercept=True)
    totals = (R**2).sum(axis=0)
    if clear_triangle(R.T @ R) is not None:
        unexplained = 1 / (np.linalg.inv(R) ** 2).sum(axis=1)
    else:  # Some columns are dependent, so there is no inverse: regress each on the others.
        bases = (orthonormal_basis(np.delete(R, j, axis=1))[1] for j in range(len(totals)))
        unexplained = floats([((v - Q @ v @ Q) ** 2).sum() for v, Q in zip(R.T, bases)])
    finite = unexplained > DEPENDENT**2 * totals
    factors = np.where(finite, totals / np.where(finite, unexplained, 1), np.inf)
    for j in np.flatnonzero(finite & (factors[finite] > INFLATED).any()):
        others = np.delete(np.arange(len(totals)), j)
        factors[j] = _careful_inflation(rows[:, [j, *others[orthonormal_basis(R[:, others])[0]]]])
    return factors


def _careful_inflation(X: Floats) -> float:
    """Eq. 5.7 for the first column. Its residual is found exactly, and then regressed again."""
    X = X / power_of_two(abs(X).max(axis=0))
    centred = X - X[0]
    centred -= centred.mean(axis=0)
    Q, R = np.linalg.qr(centred[:, 1:])
    w = np.append(1.0, -np.linalg.solve(R, centred[:, 0] @ Q))
    both = np.hstack([X, np.broadcast_to(X[0], X.shape)])
    residual = exact_product(np.append(w, -w)[None], both.T)[0]  # Measured from the first row.
    residual -= residual.mean()
    residual -= Q @ (residual @ Q)
    return float(centred[:, 0] @ centred[:, 0] / (residual @ residual))


def box_tidwell(X: Data, y: Data) -> list[ChiSquared | None]:
    """Eq. 5.8, for each column, whether adding x ln x improves the fit: a small p means a curve.

    A column gets None if it has a negative value or under three different ones, or if the
    larger model has no maximum.
    """
    rows, (classes, codes) = as_matrix(X), encode(as_labels(y))
    check_same_length(X=len(rows), y=len(codes))
    check_several_classes(len(classes))

    def fit(X: Floats) -> Fit | None:
        return unpenalised_fit(Problem(X, codes, K=len(classes)), find_frame(X, intercept=True))

    straight = fit(rows)
    if straight is None:
        raise no_maximum()

    def test(column: Floats) -> ChiSquared | None:
        if column.min() < 0 or len(np.unique(column)) < 3:
            return None
        u = (column - column.mean()) / column.mean()
        bend = (1 + u) * np.log1p(np.where(u > -1, u, 0)) - u  # x ln x, less its tangent.
        bend = np.where(abs(u) < 1e-4, u * u * (1 / 2 - u / 6 + u * u / 12), bend)  # Its series.
        curved = fit(np.column_stack([rows, bend]))
        if curved is None or curved.dropped != straight.dropped:
            return None
        return _deviance_test(2 * (straight.history[-1] - curved.history[-1]), len(classes) - 1)

    return [test(column) for column in rows.T]


def events_per_variable(counts: ArrayLike, n_features: int) -> float:
    """Eq. 5.9, the rarest class's rows for each slope that is fitted: min nₖ / ((K − 1)·d)."""
    counts = floats(counts)
    return float(counts.min()) / ((len(counts) - 1) * n_features)
