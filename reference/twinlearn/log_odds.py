"""The gaps between naive Bayes scores that are too large to subtract (chapter 11).

A score of −10⁹ is good only to about 10⁻⁷, and so would be any probability that came from it.
These safeguards find each class's lead over another directly.
"""

from decimal import Decimal
from math import isfinite

from twinlearn.core.digits import LongMatrix, LongVector, digits
from twinlearn.core.specs.generative import LOG_DIGITS
from twinlearn.core.types import Matrix, Vector
from twinlearn.long_linalg import lengthen, long_dot
from twinlearn.ties import settle


def long_log_probabilities(counts: Matrix, alpha: float) -> LongMatrix:
    """Eq. 11.6 in decimals, for each class."""
    with digits(LOG_DIGITS):
        smoothed = [[count + Decimal(alpha) for count in lengthen(row)] for row in counts]
        return [
            [(count / total).ln() for count in row]
            for row, total in zip(smoothed, map(sum, smoothed))
        ]


def multinomial_log_odds(x: Vector, log_probs: LongMatrix) -> Vector:
    """Eq. 11.16, each class's ln p(x | k) less the greatest: Σⱼ xⱼ (ln θₖⱼ − ln θₗⱼ).

    >>> logs = long_log_probabilities([[1e9, 1e9], [1e9 + 2, 1e9]], alpha=1)
    >>> [round(gap, 7) for gap in multinomial_log_odds([1e9 + 5e8, 1e9], logs)]
    [-0.5, 0.0]
    """
    with digits(LOG_DIGITS):
        scores = [long_dot(lengthen(x), row) for row in log_probs]
        return [float(score - max(scores)) for score in scores]


def spike_terms(x: Vector, constants: Vector, units: Vector, variances: Vector) -> LongVector:
    """Eq. 11.16, −(xⱼ − cⱼ)² / 2σⱼ² for each column in which a class has the one value cⱼ."""
    columns = zip(*map(lengthen, (x, constants, units, variances)))
    with digits(LOG_DIGITS):
        return [
            -(((x_j - c) / unit) ** 2) / var / 2 if isfinite(c) and unit else Decimal(0)
            for x_j, c, unit, var in columns
        ]


def spike_log_odds(own: LongVector, leader: LongVector) -> float:
    """Eq. 11.16, the lead that those terms give one class over another, or 0 if it is a tie.

    >>> spike_log_odds(lengthen([-1e9, 0]), lengthen([0, -1e9 - 1e-7]))
    0.0
    """
    with digits(LOG_DIGITS):
        leads = [a - b for a, b in zip(own, leader)]
        return settle(float(sum(leads)), float(sum(map(abs, leads))))
