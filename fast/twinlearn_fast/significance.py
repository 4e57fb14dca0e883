"""The reference's test for two models, with the series for its p-value as one running product."""

import math

import numpy as np

from twinlearn.core.specs.significance import TTest, check_paired
from twinlearn.core.types import Data
from twinlearn_fast.arrays import as_vector
from twinlearn_fast.ties import settle


def corrected_t_test(scores_a: Data, scores_b: Data, test_share: float) -> TTest:
    """Eq. 12.24, Nadeau and Bengio's test: t = d̄ / √((1/J + n_test/n_train)·s²)."""
    a, b = as_vector(scores_a, "scores_a"), as_vector(scores_b, "scores_b")
    check_paired(len(a), len(b), test_share)
    scale = max(abs(a).max(), abs(b).max()) or 1.0
    d = a / scale - b / scale
    mean, s = settle([d.mean(), d.std(ddof=1)], 1).tolist()
    if s == 0:  # The same gap on every split: none at all, or one that no noise explains.
        return TTest(math.copysign(math.inf, mean), 0.0) if mean else TTest(0.0, 1.0)
    share = float(test_share)
    t = mean / (s * math.sqrt(1 / len(d) + share / (1 - share)))
    return TTest(t, student_tail(t, len(d) - 1))


def student_tail(t: float, df: int) -> float:
    """Eq. 12.25, the chance that Student's |T| exceeds |t|: Iₓ(ν/2, ½) at x = ν / (ν + t²)."""
    square = float(t) * float(t)
    if df / (df + square) < (df + 2) / (df + 5):
        return _incomplete_beta(df / (df + square), df / 2, 0.5)
    return 1 - _incomplete_beta(square / (df + square), 0.5, df / 2)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    if x == 0:
        return 0.0
    # No term is more than `ratio` times the last, so this many reach e⁻⁴⁰ of the first.
    ratio = x * max(1, (a + b) / (a + 1))
    j = np.arange(math.ceil(40 / (1 - ratio)))
    total = 1 + float((x * (a + b + j) / (a + 1 + j)).cumprod().sum())
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a * total
