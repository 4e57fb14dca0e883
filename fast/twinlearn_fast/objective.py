"""The logistic cost as a function of the net inputs, for the solvers.

One exponential for each net input gives the cost, the errors p − y and, from those, the
curvature. Net inputs are (1, n) for two classes and (K, n) for more.
"""

from collections.abc import Iterator

import numpy as np

from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.conditioning import Design

KRONECKER_VALUES = 2**18  # The block size for the Hessian's blocks between classes.


class Loss:
    """Alg. 4.1, the cost to descend: Eq. 2.10 for two classes and Eq. 4.6 for more."""

    def __init__(self, y: Ints, K: int, s: Floats | None) -> None:
        self.y, self.K, self.s = y, K, s  # Row i counts s[i] times.
        self.m = 1 if K == 2 else K
        self.total = float(len(y) if s is None else s.sum())
        if K == 2:
            self.away = 1.0 - 2.0 * y
        else:
            self.at_own = y * len(y) + np.arange(len(y))

    def sample(self, rows: Ints | slice) -> "Loss":
        return Loss(self.y[rows], self.K, None if self.s is None else self.s[rows])

    def weighted(self, values: Floats) -> Floats:
        return values if self.s is None else values * self.s

    def __call__(self, Z: Floats) -> tuple[float, Floats]:
        """The cost, and the unweighted errors p − y."""
        costs, E = self._two_classes(Z) if self.K == 2 else self._more_classes(Z)
        return float(self.weighted(costs).sum()), E

    def _two_classes(self, Z: Floats) -> tuple[Floats, Floats]:
        wrong = Z * self.away  # The log-odds of the wrong class.
        E = np.exp(np.minimum(wrong, 700))
        costs = np.maximum(np.log1p(E), wrong, out=wrong)  # Past 700, ln(1 + eᶻ) is z.
        E /= 1 + E
        E *= self.away
        return costs, E

    def _more_classes(self, Z: Floats) -> tuple[Floats, Floats]:
        E = np.subtract(Z, Z.max(axis=0), order="C")
        flat = E.reshape(-1)
        behind = flat[self.at_own]
        np.exp(E, out=E)
        own = flat[self.at_own]
        flat[self.at_own] = 0
        others = E.sum(axis=0)  # Summed apart, so that 1 − p survives when p rounds to 1.
        flat[self.at_own] = -others
        E *= 1 / (others + own)
        return np.log1p(others + (own - 1)) - behind, E

    def variances(self, E: Floats) -> Floats:
        """p(1 − p) for each net input, weighted."""
        size = abs(E)
        return self.weighted(abs(size * (1 - size)))

    def hessian(self, design: Design, E: Floats) -> Floats:
        """Eq. 2.13 or Eq. 4.8, whole: (m·(d + 1), m·(d + 1))."""
        m, q = self.m, design.width
        if m == 1:
            return floats(design.grams(self.variances(E))[0])
        H = np.zeros((m * q, m * q))
        for block in self._kronecker_rows(design, E):
            H -= block @ block.T
        for k, block in enumerate(design.grams(self.variances(E))):
            H[k * q : (k + 1) * q, k * q : (k + 1) * q] = block
        return H

    def _kronecker_rows(self, design: Design, E: Floats) -> Iterator[Floats]:
        """Blocks with pᵢₖ·xᵢⱼ at [(k, j), i]. Their Gram matrix has the blocks between classes."""
        P = E.copy()
        P.reshape(-1)[self.at_own] += 1
        P = P if self.s is None else P * np.sqrt(self.s)
        size = max(512, KRONECKER_VALUES // (self.m * design.width))
        for start in range(0, design.n, size):
            rows = slice(start, start + size)
            D = design.sample(rows).columns
            yield floats(P[:, None, rows] * D).reshape(-1, D.shape[1])
