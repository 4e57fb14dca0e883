"""What a fitted support vector classifier says about new rows.

The pairs share their kernel values: each class's support vectors meet the queries once, and one
matrix product turns that block into the class's part of all its K − 1 machines.
"""

import math
from collections.abc import Callable

import numpy as np

from twinlearn.core.digits import digits
from twinlearn.core.estimator import derived
from twinlearn.core.specs.svm import SVCSpec, too_far
from twinlearn.core.types import TIE, Data
from twinlearn_fast.active_set import long_kernel
from twinlearn_fast.arrays import Floats, Ints, Longs, blocks, floats
from twinlearn_fast.base import Classifier
from twinlearn_fast.gram import Kernel, Rows, block, weighted_sums
from twinlearn_fast.svm import contests, one_vs_one_scores

QUERY_VALUES = 2**19  # Queries go in batches with about this many features and decision values.
NEAR_ORIGIN = 100.0  # While Σⱼ |wⱼ·centreⱼ| is under this, rounding stays far inside a tie.
ONE_BLOCK = 2**16  # Up to this many kernel values, all classes share one block.


class PairwiseMachines(SVCSpec, Classifier):
    """Eq. 7.8 and Eq. 6.13, a machine for each pair of classes, and their vote."""

    gamma_: float
    coef_: Floats
    intercept_: Floats
    dual_coef_: Floats
    support_vectors_: Floats
    n_support_: Ints
    _centre: Floats
    _bias: Floats
    _digits: int
    _long_coef: Longs
    _long_bias: Longs

    @property
    def _kernel(self) -> Kernel:
        name = self._kernel_name
        function = self._function if name == "callable" else None
        return Kernel(name, self._centre, self.gamma_, self._degree, self._coef0, function)

    @derived
    def _support(self) -> tuple[Rows, list[slice]]:
        """The support vectors, made ready for the kernel, and where each class's are."""
        counts, ends = self.n_support_.tolist(), self.n_support_.cumsum().tolist()
        spans = [slice(end - n, end) for n, end in zip(counts, ends)]
        return Rows.of(self.support_vectors_, self._kernel), spans

    def _decisions(self, X: Floats) -> Floats:
        """Eq. 7.8 for each pair and each query, as (P, n)."""
        if self._kernel_name == "linear":
            if (abs(self.coef_) @ abs(self._centre)).max() <= NEAR_ORIGIN:
                return floats(self.coef_ @ X.T + self.intercept_[:, None])
            return floats(self.coef_ @ (X - self._centre).T + self._bias[:, None])
        (support, spans), beta = self._support, self.dual_coef_
        if hasattr(self, "_digits"):
            parts = blocks(len(X), len(support))
            return np.hstack([self._long_decisions(X[rows], spans) for rows in parts])
        queries = Rows.of(X, support.kernel).mirrored()
        if len(support) * len(X) <= ONE_BLOCK:
            K = block(support, queries)
            sums = [beta[:, span] @ K[span] for span in spans]
        else:
            sums = [weighted_sums(support[span], beta[:, span], queries) for span in spans]
        return floats(by_pair(floats(sums)) + self._bias[:, None])

    def _long_decisions(self, X: Floats, spans: list[slice]) -> Floats:
        with digits(self._digits):
            K = long_kernel(self.support_vectors_, X, self._long_kernel)
            sums = np.array([self._long_coef[:, span] @ K[span] for span in spans])
            return floats(by_pair(sums) + self._long_bias[:, None])

    def _in_batches(self, X: Floats, finish: Callable[[Floats], Floats]) -> Floats:
        """What `finish` makes of the (n, P) decision values, with few of them held at a time."""
        size = max(64, QUERY_VALUES // (len(self._bias) + X.shape[1]))
        results = []
        for start in range(0, len(X), size):
            with np.errstate(over="ignore", invalid="ignore"):
                f = self._decisions(X[start : start + size])
                magnitude = abs(f)
                if not math.isfinite(magnitude.sum()):
                    for i in np.flatnonzero(~np.isfinite(magnitude.sum(axis=0))):
                        raise too_far(start + int(i))
            f[magnitude <= TIE] = 0.0  # Eq. 1.3. f is measured in margins, so its scale is 1.
            results.append(finish(f.T))
        return results[0] if len(results) == 1 else np.concatenate(results)

    def _scores(self, X: Floats) -> Floats:
        K = len(self._classes)
        return self._in_batches(X, lambda f: f[:, 0] if K == 2 else one_vs_one_scores(f, K))

    def _predict(self, X: Floats) -> Ints:
        scores = self._scores(X)
        return (scores >= 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)

    def pairwise_decision_function(self, X: Data) -> Floats:
        """f(x) for each pair of classes (0, 1), (0, 2), … (1, 2), … Positive favours the later."""
        return self._in_batches(self._query(X), np.ascontiguousarray)

    def decision_function(self, X: Data) -> Floats:
        """f(x) for two classes. For more, the scores of Eq. 6.13, whose argmax is `predict`."""
        return self._scores(self._query(X))


def by_pair(sums: Floats) -> Floats:
    """Add the two classes' parts of each machine: (K, K − 1, m) becomes (P, m)."""
    first, second, _ = contests(len(sums))
    return np.asarray(sums[first, second - 1] + sums[second, first])
