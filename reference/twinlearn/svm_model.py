"""The support vector classifier: one machine for each pair of classes (chapters 6 and 7)."""

from decimal import Decimal
from math import inf, sqrt
from typing import NamedTuple

from twinlearn.active_set import finish
from twinlearn.budget import matching_penalty
from twinlearn.core.class_weight import class_weights
from twinlearn.core.digits import digits
from twinlearn.core.specs.svm import MOST_NOISE, warn_unconverged
from twinlearn.core.types import TIE, Matrix, Vector
from twinlearn.kernels import scale_gamma
from twinlearn.linalg import add_scaled, dot, transpose, weighted_sum
from twinlearn.long_linalg import lengthen
from twinlearn.preprocessing import balanced_weights, moments
from twinlearn.smo import Dual, smo
from twinlearn.svm import row_gap, settled_weights
from twinlearn.svm_decisions import PairwiseMachines

__all__ = ["SVC"]

STEPS_PER_ROW = 300  # The cap on SMO steps when max_iter is None.


class Machine(NamedTuple):
    """The fit for one pair of classes."""

    rows: list[int]  # The pair's rows in X.
    dual: Dual
    history: Vector


def widest_margin(dual: Dual) -> float:
    """Eq. 6.2, M = 1 / ‖w‖, where ‖w‖² = βᵀKβ = βᵀ(y − r)."""
    if dual.long:
        return 1 / sqrt(dual.long.square) if dual.long.square * dual.reach > TIE**2 else inf
    total = dot(dual.beta, dual.y)
    square = total - dot(dual.beta, dual.r)
    return 1 / sqrt(square) if square > 4 * total * dual.noise() else inf


def remaining_gap(dual: Dual) -> float:
    """Eq. 6.11, the duality gap at the point reached."""
    b, rows = dual.intercept(), zip(dual.beta, dual.y, dual.r, dual.low, dual.high)
    return sum(row_gap(abs(beta), y * (r - b), high - low) for beta, y, r, low, high in rows)


class SVC(PairwiseMachines):
    """Eq. 6.5 and Eq. 6.13, the boundary with the widest margin, between each two classes.

    >>> model = SVC(kernel="linear").fit([[1], [2], [4], [5]], ["no", "no", "yes", "yes"])
    >>> model.coef_, model.intercept_, model.support_, model.margin_
    ([[1.0]], [-3.0], [1, 2], [1.0])
    >>> model.predict([[2.5], [3.5]])
    ['no', 'yes']
    """

    def _fit(self, X: Matrix, y: list[int]) -> None:
        self._remember_kernel()
        gamma, (origin, offset, _) = scale_gamma(X), moments(X)
        self.gamma_ = gamma if isinstance(self.gamma, str) else float(self.gamma)
        self._centre = add_scaled(origin, 1, offset)
        if self.budget is None:
            self.C_ = float(self.C)
            counts = [y.count(k) for k in range(len(self._classes))]
            weights = class_weights(self.class_weight, self._classes, balanced_weights(counts))
            machines = [self._fit_pair(X, y, weights, *pair) for pair in self._pairs()]
        else:
            machines = [self._fit_budget(X, y, self.budget)]
        if not all(self._converged(machine.dual) for machine in machines):
            warn_unconverged()
        self._keep_support(X, y, machines)
        self._keep_machines(X, machines)
        cancels = any(dual.long and dual.long.cancels(dual.reach) for _, dual, _ in machines)
        if cancels and self._kernel_name != "linear":
            self._keep_digits(y, machines)

    def _fit_pair(
        self, X: Matrix, y: list[int], weights: Vector, first: int, second: int
    ) -> Machine:
        rows = [i for i, k in enumerate(y) if k in (first, second)]
        signs = [1.0 if y[i] == second else -1.0 for i in rows]
        C = [self.C_ * weights[y[i]] for i in rows]
        pair = [X[i] for i in rows]
        dual = self._dual(pair, signs, C)
        history = self._solve(dual, pair)
        if dual.has_no_margin():
            raise self._inseparable(first, second)
        return Machine(rows, dual, history)

    def _fit_budget(self, X: Matrix, y: list[int], budget: float) -> Machine:
        self._check_budget_applies()
        rows, signs = list(range(len(y))), [2.0 * k - 1 for k in y]
        if budget == 0:
            self.C_, dual = inf, self._dual(X, signs, [inf] * len(y))
            history = self._solve(dual, X)
            if not dual.has_no_margin():
                return Machine(rows, dual, history)
        dual, history = self._dual(X, signs, [1.0] * len(y)), []

        def slack_at(C: float) -> float:
            dual.restart(C)
            history[:] = self._solve(dual, X)
            return sum(dual.slacks())

        most = 2 * min(y.count(0), y.count(1))
        reach = dual.reach or 1.0
        finest = self._finest(reach, moments(X).deviation)
        self.C_ = matching_penalty(slack_at, budget, most, reach, self.tol, finest)
        return Machine(rows, dual, history)

    def _dual(self, X: Matrix, signs: Vector, C: Vector) -> Dual:
        # A linear machine is the same about any origin, and about the mean it rounds least.
        Z = [self._centred(x) for x in X] if self._kernel_name == "linear" else X
        return Dual(Z, signs, C, self._kernel)

    def _solve(self, dual: Dual, X: Matrix) -> Vector:
        cap = STEPS_PER_ROW * len(X)
        history = [W for _, W in zip(range(self.max_iter or cap), smo(dual, self.tol))]
        rough = self._needs_digits(len(history), dual.violation(), dual.noise())
        if rough and not dual.has_no_margin() and finish(dual, X, self._long_kernel, cap):
            history.append(dual.objective())
        return history

    def _converged(self, dual: Dual) -> bool:
        noise = dual.noise()
        return dual.violation() <= max(self.tol, noise) and noise <= max(self.tol, MOST_NOISE)

    def _keep_support(self, X: Matrix, y: list[int], machines: list[Machine]) -> None:
        """A row's K − 1 coefficients, and its slacks, are a column: one entry for each rival."""
        K = len(self._classes)
        beta = [[0.0] * len(X) for _ in range(K - 1)]
        self.slacks_ = [[0.0] * len(X) for _ in range(K - 1)]
        for (first, second), (rows, dual, _) in zip(self._pairs(), machines):
            for i, beta_i, slack in zip(rows, dual.beta, dual.slacks()):
                rival = first if y[i] == second else second - 1
                beta[rival][i], self.slacks_[rival][i] = beta_i, slack
        used = [i for i, column in enumerate(transpose(beta)) if any(column)]
        self.support_ = sorted(used, key=lambda i: y[i])
        self.support_vectors_ = [list(X[i]) for i in self.support_]
        self.n_support_ = [sum(y[i] == k for i in used) for k in range(K)]
        self.dual_coef_ = [[row[i] for i in self.support_] for row in beta]

    def _keep_machines(self, X: Matrix, machines: list[Machine]) -> None:
        duals = [machine.dual for machine in machines]
        self._bias = [dual.intercept() + float(dual.long.b if dual.long else 0) for dual in duals]
        self.intercept_ = list(self._bias)
        self.margin_ = [widest_margin(dual) for dual in duals]
        self.dual_objective_ = [dual.objective() for dual in duals]
        self.duality_gap_ = [remaining_gap(dual) for dual in duals]
        self.history_ = [W for machine in machines for W in machine.history]
        self.n_iter_ = [len(machine.history) for machine in machines]
        if self._kernel_name == "linear":  # Eq. 6.7.
            self.coef_ = [self._weights(dual, [X[i] for i in rows]) for rows, dual, _ in machines]
            self.intercept_ = [b - dot(w, self._centre) for w, b in zip(self.coef_, self._bias)]

    def _weights(self, dual: Dual, X: Matrix) -> Vector:
        Z = [self._centred(x) for x in X]
        w = dual.long.w if dual.long else weighted_sum(dual.beta, Z)
        return settled_weights(w, dual.beta, Z)

    def _keep_digits(self, y: list[int], machines: list[Machine]) -> None:
        """Kernel values that cancelled in the fit will cancel in each prediction too."""
        self._digits = max(dual.long.digits for _, dual, _ in machines if dual.long)
        self._long_coef = [lengthen(row) for row in self.dual_coef_]
        self._long_bias = lengthen(self._bias)
        column = {i: s for s, i in enumerate(self.support_)}
        for pair, ((first, second), (rows, dual, _)) in enumerate(zip(self._pairs(), machines)):
            if dual.long:
                with digits(self._digits):
                    self._long_bias[pair] = dual.long.b + Decimal(dual.intercept())
                for i, beta_i in zip(rows, dual.long.beta):
                    if i in column:
                        self._long_coef[first if y[i] == second else second - 1][column[i]] = beta_i
