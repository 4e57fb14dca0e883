"""The gaps between naive Bayes scores that are too large to subtract.

Only the rows in which another class comes close to the leader are sent here. The multinomial model
uses decimals, for the columns that those rows have. The Gaussian one needs none: a difference of
squares is (a − b)(a + b), and both of those can be found exactly.
"""

from decimal import Decimal

import numpy as np

from twinlearn.core.digits import digits
from twinlearn.core.specs.generative import LOG_DIGITS
from twinlearn_fast.arrays import Floats, Ints, floats, lengthen
from twinlearn_fast.exact import two_sum
from twinlearn_fast.ties import settle


class MultinomialLogOdds:
    """Eq. 11.16 for counts. A logarithm is dear, so each is found when it is first needed."""

    def __init__(self, counts: Floats, alpha: float) -> None:
        self.counts, self.alpha = counts, Decimal.from_float(alpha)
        self.logs: dict[float, Decimal] = {}
        with digits(LOG_DIGITS):
            totals = (lengthen(row[row > 0]).sum() + len(row) * self.alpha for row in counts)
            self.log_totals = np.array([[total.ln()] for total in totals])  # (K, 1)

    def __call__(self, X: Floats) -> Floats:
        """Each ln p(x | k) less the greatest, as (K, n)."""
        used = X.any(axis=0)
        with digits(LOG_DIGITS):
            logs = np.frompyfunc(self._log, 1, 1)(self.counts[:, used]) - self.log_totals
            scores = logs @ lengthen(X[:, used]).T
            return floats(scores - scores.max(axis=0))

    def _log(self, count: float) -> Decimal:
        if count not in self.logs:
            self.logs[count] = (Decimal(count) + self.alpha).ln()
        return self.logs[count]


def spike_log_odds(
    X: Floats, leaders: Ints, constants: Floats, units: Floats, variances: Floats
) -> Floats:
    """Eq. 11.16, each class's lead from the columns in which a class has one value, as (K, n)."""
    spike = np.isfinite(constants) & (units > 0)
    used = spike.any(axis=0)
    floors = np.where(spike, variances, np.inf).min(axis=0)[used]
    # Each x − c is halved, so that no sum overflows, and kept in two parts: (2, K, n, columns).
    centres = np.where(spike[:, None, used], constants[:, None, used], X[:, used])
    a = floats(two_sum(X[:, used] / 2, centres / -2))
    b = a[:, None, leaders, np.arange(len(X))]
    leads = (a - b).sum(axis=0) / units[used] * ((a + b).sum(axis=0) / units[used]) * (-2 / floors)
    return settle(leads.sum(axis=2), abs(leads).sum(axis=2))
