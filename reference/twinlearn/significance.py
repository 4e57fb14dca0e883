"""Whether one model's lead over another could be luck (chapter 12)."""

from math import copysign, exp, inf, lgamma, log, sqrt
from statistics import fmean, stdev

from twinlearn.core.inputs import as_numbers
from twinlearn.core.specs.significance import TTest, check_paired
from twinlearn.core.types import Data
from twinlearn.ties import settle


def corrected_t_test(scores_a: Data, scores_b: Data, test_share: float) -> TTest:
    """Eq. 12.24, Nadeau and Bengio's test: t = d̄ / √((1/J + n_test/n_train)·s²).

    The scores come from the same J splits, each of which tests on `test_share` of the rows.

    >>> t, p = corrected_t_test([0.9, 0.8, 0.7], [0.6, 0.6, 0.6], test_share=1 / 3)
    >>> round(t, 3), round(p, 3)
    (2.191, 0.16)
    """
    a, b = as_numbers(scores_a, "scores_a"), as_numbers(scores_b, "scores_b")
    check_paired(len(a), len(b), test_share)
    scale = max(map(abs, a + b)) or 1.0
    d = [a_j / scale - b_j / scale for a_j, b_j in zip(a, b)]
    mean, s = settle(fmean(d), 1), settle(stdev(d), 1)
    if s == 0:  # The same gap on every split: none at all, or one that no noise explains.
        return TTest(copysign(inf, mean), 0.0) if mean else TTest(0.0, 1.0)
    share = float(test_share)
    t = mean / (s * sqrt(1 / len(d) + share / (1 - share)))
    return TTest(t, student_tail(t, len(d) - 1))


def student_tail(t: float, df: int) -> float:
    """Eq. 12.25, the chance that Student's |T| exceeds |t|: Iₓ(ν/2, ½) at x = ν / (ν + t²).

    >>> round(student_tail(1, df=1), 12)
    0.5
    """
    a, b, x = df / 2, 0.5, df / (df + t * t)
    if x < (a + 1) / (a + b + 2):
        return incomplete_beta(x, a, b)
    return 1 - incomplete_beta(t * t / (df + t * t), b, a)  # The series is slow near x = 1.


def incomplete_beta(x: float, a: float, b: float) -> float:
    """Eq. 12.25, Iₓ(a, b), by a series of positive terms."""
    if x == 0:
        return 0.0
    total, term, j = 0.0, 1.0, 0
    while total + term > total:
        total += term
        term *= x * (a + b + j) / (a + 1 + j)
        j += 1
    log_beta = lgamma(a) + lgamma(b) - lgamma(a + b)
    return exp(a * log(x) + b * log(1 - x) - log_beta) / a * total
