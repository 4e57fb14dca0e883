"""What a fitted support vector classifier says about new rows (chapters 6 and 7)."""

from functools import partial
from itertools import accumulate
from math import isfinite

from twinlearn.active_set import long_kernel
from twinlearn.base import Classifier
from twinlearn.core.digits import LongMatrix, LongVector, digits
from twinlearn.core.estimator import derived
from twinlearn.core.specs.svm import SVCSpec, kernel_value, too_far
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.kernels import Kernel, linear_kernel, polynomial_kernel, rbf_kernel
from twinlearn.linalg import add_scaled, dot
from twinlearn.long_linalg import long_dot
from twinlearn.svm import one_vs_one_scores
from twinlearn.ties import settle


class PairwiseMachines(SVCSpec, Classifier):
    """Eq. 7.8 and Eq. 6.13, a machine for each pair of classes, and their vote."""

    gamma_: float
    coef_: Matrix
    dual_coef_: Matrix
    support_vectors_: Matrix
    n_support_: list[int]
    _centre: Vector
    _bias: Vector
    _digits: int
    _long_coef: LongMatrix
    _long_bias: LongVector

    @property
    def _kernel(self) -> Kernel:
        name, gamma = self._kernel_name, self.gamma_
        if name == "rbf":
            return partial(rbf_kernel, gamma=gamma)
        if name == "poly":
            return partial(polynomial_kernel, gamma=gamma, degree=self._degree, coef0=self._coef0)
        if name == "linear" or not (function := self._function):
            return linear_kernel
        return lambda x, z: kernel_value(function(list(x), list(z)))

    @derived
    def _spans(self) -> list[slice]:
        """Where each class's support vectors are."""
        return [slice(end - n, end) for n, end in zip(self.n_support_, accumulate(self.n_support_))]

    def _centred(self, x: Vector) -> Vector:
        return add_scaled(x, -1, self._centre)

    def _decisions(self, x: Vector) -> Vector:
        """Eq. 7.8 for each pair. The pairs share one kernel value for each support vector."""
        if self._kernel_name == "linear":
            z = self._centred(x)
            return [dot(w, z) + b for w, b in zip(self.coef_, self._bias)]
        if hasattr(self, "_digits"):
            with digits(self._digits):
                return list(map(float, self._long_decisions(x)))
        k = list(map(partial(self._kernel, x), self.support_vectors_))
        sums = [[dot(row[span], k[span]) for row in self.dual_coef_] for span in self._spans]
        return [sums[i][j - 1] + sums[j][i] + b for (i, j), b in zip(self._pairs(), self._bias)]

    def _long_decisions(self, x: Vector) -> LongVector:
        kernel = self._long_kernel
        k = [long_kernel(x, z, kernel) for z in self.support_vectors_]
        sums = [[long_dot(row[span], k[span]) for row in self._long_coef] for span in self._spans]
        pairs = zip(self._pairs(), self._long_bias)
        return [sums[i][j - 1] + sums[j][i] + b for (i, j), b in pairs]

    def _pairwise(self, X: Matrix) -> Matrix:
        table = [self._decisions(x) for x in X]
        for i, row in enumerate(table):
            if not isfinite(sum(map(abs, row))):
                raise too_far(i)
        return [[settle(f, scale=1) for f in row] for row in table]  # f is measured in margins.

    def _scores(self, X: Matrix) -> Matrix:
        return [one_vs_one_scores(row, len(self._classes)) for row in self._pairwise(X)]

    def _predict(self, X: Matrix) -> list[int]:
        if len(self._classes) == 2:
            return [int(f >= 0) for (f,) in self._pairwise(X)]
        return [scores.index(max(scores)) for scores in self._scores(X)]

    def pairwise_decision_function(self, X: Data) -> Matrix:
        """f(x) for each pair of classes (0, 1), (0, 2), … (1, 2), … Positive favours the later."""
        return self._pairwise(self._query(X))

    def decision_function(self, X: Data) -> Vector | Matrix:
        """f(x) for two classes. For more, the scores of Eq. 6.13, whose argmax is `predict`."""
        rows = self._query(X)
        if len(self._classes) == 2:
            return [f for (f,) in self._pairwise(rows)]
        return self._scores(rows)
