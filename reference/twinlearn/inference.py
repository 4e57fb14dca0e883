"""How sure a logistic fit is, and whether its assumptions hold (chapter 5)."""

from collections.abc import Sequence
from decimal import Decimal
from math import erfc, exp, hypot, inf, lgamma, log, log1p, sqrt
from statistics import NormalDist

from twinlearn.conditioning import Frame, find_frame, orthonormal_basis, residual, to_frame
from twinlearn.core.digits import digits
from twinlearn.core.inputs import as_labels, as_rows, check_same_length
from twinlearn.core.specs.inference import (
    ChiSquared,
    Goodness,
    Summary,
    check_several_classes,
    extra_weights,
    no_maximum,
)
from twinlearn.core.specs.logistic import DEPENDENT, INFLATED
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.estimation import Fit, Problem, objective, unpenalised_fit
from twinlearn.linalg import cholesky, forward_substitute, identity, transpose
from twinlearn.long_linalg import lengthen, long_dot, long_inverse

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


def standard_errors(H: Matrix, A: Matrix | None = None) -> Vector:
    """Eq. 5.1, SE(wⱼ) = √(H⁻¹)ⱼⱼ, or for each row a of A, SE(aᵀw) = √(aᵀH⁻¹a).

    >>> standard_errors([[4, 0], [0, 25]])
    [0.5, 0.2]
    """
    L = cholesky(H)
    A = A or identity(len(H))
    return [hypot(*forward_substitute(L, a)) for a in A]  # aᵀH⁻¹a = ‖L⁻¹a‖².


def fit_errors(problem: Problem, frame: Frame, fit: Fit) -> Matrix:
    """Eq. 5.1 for a pivot fit: found in the frame of Eq. 2.15, and given in the features' units."""
    framed = problem._replace(X=to_frame(problem.X, frame))
    units = [1.0, *frame.scale]
    w = [w_j * unit for row in fit.W for w_j, unit in zip(row, units)]
    free = [a for a in range(len(w)) if problem.moves(a)]
    H = objective(framed).hessian(w)
    # The intercept is the net input at x = 0, which in the frame is −centre / scale.
    at_zero = [1.0, *(-c / s for c, s in zip(*frame))]

    def picks(a: int, b: int) -> float:
        """How much of framed weight b there is in weight a."""
        (class_a, j_a), (class_b, j_b) = divmod(a, len(units)), divmod(b, len(units))
        if j_a == 0 and class_a == class_b:  # An intercept draws on all its class's weights.
            return at_zero[j_b]
        return float(a == b)

    A = [[picks(a, b) for b in free] for a in free]
    errors = standard_errors([[H[a][b] for b in free] for a in free], A)
    errors = [se / units[a % len(units)] for a, se in zip(free, errors)]
    size = len(free) // (problem.K - 1)
    return [errors[start : start + size] for start in range(0, len(free), size)]


def wald_test(w: float, se: float) -> tuple[float, float]:
    """Eq. 5.2, z = w / SE(w), and the chance of a z that far from 0 if the true weight is 0.

    >>> z, p = wald_test(3.92, 2)
    >>> z, round(p, 3)
    (1.96, 0.05)
    """
    z = w / se
    return z, erfc(abs(z) / sqrt(2))  # This is 2(1 − Φ(|z|)), without the cancellation.


def confidence_interval(w: float, se: float, level: float = 0.95) -> tuple[float, float]:
    """Eq. 5.3, an interval for a weight: w ± Φ⁻¹((1 + level) / 2)·SE(w).

    >>> [round(end, 2) for end in confidence_interval(0, 1)]
    [-1.96, 1.96]
    """
    reach = NormalDist().inv_cdf((1 + level) / 2) * se
    return w - reach, w + reach


def odds_ratio(w: float) -> float:
    """Eq. 5.3, the factor by which one more unit of a feature multiplies the odds: eʷ.

    >>> odds_ratio(0), odds_ratio(1000)
    (1.0, inf)
    """
    try:
        return exp(w)
    except OverflowError:
        return inf


def goodness_of_fit(
    log_likelihood: float, counts: Sequence[int], n_weights: int, intercept: bool = True
) -> Goodness:
    """Eq. 5.4, deviance, AIC, BIC and McFadden's R², against a model that ignores the features.

    >>> goodness_of_fit(-2.0, [4, 4], n_weights=2).aic
    8.0
    """
    n, deviance = sum(counts), -2 * log_likelihood
    null = -2 * sum(n_k * log(n_k / n if intercept else 1 / len(counts)) for n_k in counts)
    aic, bic = deviance + 2 * n_weights, deviance + log(n) * n_weights
    return Goodness(log_likelihood, deviance, null, aic, bic, 1 - deviance / null)


def likelihood_ratio_test(full: Summary, reduced: Summary) -> ChiSquared:
    """Eq. 5.5, whether the full model's extra columns matter: the fall in deviance, against χ²."""
    df = extra_weights(full, reduced)
    return deviance_test(reduced.deviance - full.deviance, df)


def deviance_test(fall: float, df: int) -> ChiSquared:
    """Eq. 5.5, a fall in deviance against χ². It can be under 0 only by rounding."""
    return ChiSquared(max(fall, 0.0), df, chi_squared_tail(fall, df))


def chi_squared_tail(x: float, df: int) -> float:
    """Eq. 5.6, P(χ² > x), by the finite sum that a whole number of degrees of freedom allows.

    >>> round(chi_squared_tail(3.841, 1), 4), round(chi_squared_tail(5.991, 2), 4)
    (0.05, 0.05)
    """
    h = x / 2
    if h <= 0:
        return 1.0
    powers = [df / 2 - k for k in range(1, df // 2 + 1)]
    terms = sum(exp(a * log(h) - h - lgamma(a + 1)) for a in powers)
    return min(1.0, terms + (erfc(sqrt(h)) if df % 2 else 0))


def variance_inflation_factors(X: Data) -> Vector:
    """Eq. 5.7, VIFⱼ = 1 / (1 − Rⱼ²), where Rⱼ² is how much of column j the others explain.

    >>> [round(v, 2) for v in variance_inflation_factors([[1, 1], [2, 3], [3, 2], [4, 4]])]
    [2.78, 2.78]
    """
    rows = as_rows(X)
    columns = transpose(to_frame(rows, find_frame(rows, intercept=True)))
    factors, regressors = [], []
    for j, column in enumerate(columns):
        mean = sum(column) / len(column)
        v = [x - mean for x in column]
        basis = orthonormal_basis(columns[:j] + columns[j + 1 :], centred=True)
        total, unexplained = hypot(*v), hypot(*residual(v, list(basis.values())))
        factors.append((total / unexplained) ** 2 if unexplained > DEPENDENT * total else inf)
        regressors.append([k if k < j else k + 1 for k in basis])
    if any(INFLATED < factor < inf for factor in factors):
        for j, others in enumerate(regressors):
            if factors[j] < inf:
                factors[j] = long_inflation([[x[k] for x in rows] for k in [j, *others]])
    return factors


def long_inflation(columns: Matrix) -> float:
    """Eq. 5.7 in decimals for the first column: S₁₁·(S⁻¹)₁₁, where S is the columns' scatter."""
    with digits(100):
        means = [sum(lengthen(column), Decimal(0)) / len(column) for column in columns]
        centred = [[x - mean for x in lengthen(column)] for column, mean in zip(columns, means)]
        S = [[long_dot(u, v) for v in centred] for u in centred]
        return float(S[0][0] * long_inverse(S)[0][0])


def bend(column: Vector) -> Vector:
    """Eq. 5.8, x ln x, less its tangent at the mean m, which the model already has.

    In units of m that is (1 + u) ln(1 + u) − u, where x = m(1 + u). At x = 0 its limit is 1.

    >>> [round(b, 3) for b in bend([0, 1, 2])]
    [1.0, 0.0, 0.386]
    """
    m = sum(column) / len(column)

    def height(u: float) -> float:
        if abs(u) < 1e-4:  # The formula's two terms cancel here, so use its series.
            return u**2 / 2 - u**3 / 6 + u**4 / 12
        return (1 + u) * log1p(u) - u if u > -1 else 1.0

    return [height((x - m) / m) for x in column]


def box_tidwell(X: Data, y: Data) -> list[ChiSquared | None]:
    """Eq. 5.8, for each column, whether adding x ln x improves the fit: a small p means a curve.

    A column gets None if it has a negative value or under three different ones, or if the
    larger model has no maximum.
    """
    rows, labels = as_rows(X), as_labels(y)
    check_same_length(X=len(rows), y=len(labels))
    classes = sorted(set(labels))
    check_several_classes(len(classes))
    codes = [classes.index(label) for label in labels]

    def fit(X: Matrix) -> Fit | None:
        problem = Problem(X, codes, [1.0] * len(X), len(classes))
        return unpenalised_fit(problem, find_frame(X, intercept=True))

    straight = fit(rows)
    if straight is None:
        raise no_maximum()

    def test(column: Vector) -> ChiSquared | None:
        if min(column) < 0 or len(set(column)) < 3:
            return None
        curved = fit([[*x, b] for x, b in zip(rows, bend(column))])
        if curved is None or curved.dropped != straight.dropped:
            return None
        return deviance_test(2 * (straight.history[-1] - curved.history[-1]), len(classes) - 1)

    return [test(column) for column in transpose(rows)]


def events_per_variable(counts: Sequence[int], n_features: int) -> float:
    """Eq. 5.9, the rarest class's rows for each slope that is fitted: min nₖ / ((K − 1)·d).

    >>> events_per_variable([900, 100], n_features=20)
    5.0
    """
    return min(counts) / ((len(counts) - 1) * n_features)
