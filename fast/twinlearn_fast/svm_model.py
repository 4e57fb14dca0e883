"""The support vector classifier. Each pair's dual is solved by `working_sets`, not by SMO."""

import math
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from twinlearn.core.class_weight import class_weights
from twinlearn.core.digits import digits
from twinlearn.core.specs.svm import LongFit, warn_unconverged
from twinlearn.core.types import TIE
from twinlearn_fast.active_set import finish
from twinlearn_fast.arrays import Floats, Ints, floats, lengthen
from twinlearn_fast.budget import matching_penalty
from twinlearn_fast.dual import Dual
from twinlearn_fast.gram import Rows
from twinlearn_fast.kernels import gamma_for
from twinlearn_fast.lockstep import lockstep, suits_lockstep
from twinlearn_fast.preprocessing import balanced_weights, moments
from twinlearn_fast.svm import contests, summed_gap
from twinlearn_fast.svm_decisions import PairwiseMachines, by_pair
from twinlearn_fast.ties import settle
from twinlearn_fast.working_sets import Search

__all__ = ["SVC"]

LEAST_ROUNDS, ROWS_PER_ROUND = 2000, 10  # The cap when max_iter is None: 2000 + n / 10 rounds.


class Machine(NamedTuple):
    """The fit for one pair of classes, without the kernel values that it needed."""

    beta: Floats  # (m,), for the first class's rows and then the second's
    slacks: Floats  # (m,)
    b: float
    margin: float
    objective: float
    gap: float
    history: list[float]
    converged: bool
    reach: float
    long: LongFit | None  # If there is one, b is only the rest of the intercept.


def _machine(dual: Dual, history: list[float], tol: float) -> Machine:
    b, alpha = dual.intercept(), abs(dual.beta)
    shortfall, total = dual.y * (dual.r - b), float(alpha.sum())
    square = float(dual.beta @ (dual.y - dual.r))  # ‖w‖²
    margin = 1 / math.sqrt(square) if square > 4 * total * dual.noise() else math.inf
    objective, long = total - square / 2, dual.long
    if long:
        margin = 1 / math.sqrt(long.square) if long.square * dual.reach > TIE**2 else math.inf
    gap = summed_gap(alpha, shortfall, None if dual.hard else dual.C)
    slacks, converged = np.maximum(shortfall, 0.0), dual.converged(tol)
    return Machine(
        dual.beta, slacks, b, margin, objective, gap, history, converged, dual.reach, long
    )


class SVC(PairwiseMachines):
    """Eq. 6.5 and Eq. 6.13, the boundary with the widest margin, between each two classes."""

    def _fit(self, X: Floats, y: Ints) -> None:
        self._remember_kernel()
        origin, offset, deviation = moments(X)
        gamma = gamma_for(deviation)
        self.gamma_ = gamma if isinstance(self.gamma, str) else float(self.gamma)
        self._centre = origin + offset
        counts, order = np.bincount(y), y.argsort(kind="stable")
        ends = counts.cumsum().tolist()
        spans = [slice(end - n, end) for n, end in zip(counts.tolist(), ends)]
        # Whatever overflows is caught by the checks of the kernel and of the result.
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            rows = Rows.of(X.take(order, axis=0), self._kernel)  # Sorted by class.
            if self.budget is None:
                machines = self._fit_pairs(rows, counts, spans)
            else:
                machines = [self._fit_budget(rows, counts, self.budget)]
        if not all(machine.converged for machine in machines):
            warn_unconverged()
        self._keep_support(rows, order, spans, machines)
        self.support_vectors_ = X.take(self.support_, axis=0)
        self.n_support_ = np.bincount(y[self.support_], minlength=len(counts))
        self._keep_machines(machines)
        cancels = any(m.long and m.long.cancels(m.reach) for m in machines)
        if cancels and self._kernel_name != "linear":
            self._keep_digits(order, spans, machines)

    def _fit_pairs(self, rows: Rows, counts: Ints, spans: list[slice]) -> list[Machine]:
        self.C_ = float(self.C)
        weights = class_weights(self.class_weight, self._classes, balanced_weights(counts).tolist())
        penalties = self.C_ * floats(weights)
        together = penalties.max() < math.inf and suits_lockstep(counts.tolist())
        starts = lockstep(rows, counts, penalties, self.tol) if together else []
        C, position = penalties.repeat(counts), np.arange(len(rows))
        machines, patient = [], True
        for (first, second), start in zip_longest(self._pairs(), starts):
            pair = np.concatenate((position[spans[first]], position[spans[second]]))
            signs = np.ones(len(pair))
            signs[: counts[first]] = -1.0
            dual = Dual(rows if len(counts) == 2 else rows[pair], signs, C[pair])
            history = self._solve(dual, C[pair], start, patient)
            if dual.has_no_margin():
                raise self._inseparable(first, second)
            machines.append(_machine(dual, history, self.tol))
            patient &= machines[-1].converged  # After one failure, the fit will warn anyway.
        return machines

    def _fit_budget(self, rows: Rows, counts: Ints, budget: float) -> Machine:
        self._check_budget_applies()
        signs = floats([-1, 1]).repeat(counts)
        if budget == 0:
            self.C_, dual = math.inf, Dual(rows, signs, np.full(len(rows), math.inf))
            history = self._solve(dual, np.full(len(rows), math.inf))
            if not dual.has_no_margin():
                return _machine(dual, history, self.tol)
        dual, history = Dual(rows, signs, np.ones(len(rows))), []

        def slack_at(C: float) -> float:
            dual.restart(C)
            history[:] = self._solve(dual, np.full(len(rows), C))
            return float(_machine(dual, history, self.tol).slacks.sum())

        most = 2 * int(counts.min())
        reach = dual.reach or 1.0
        finest = self._finest(reach, moments(rows.X).deviation.tolist())
        self.C_ = matching_penalty(slack_at, budget, most, reach, self.tol, finest)
        return _machine(dual, history, self.tol)

    def _solve(
        self,
        dual: Dual,
        C: Floats,
        start: tuple[Floats, Floats] | None = None,
        patient: bool = True,
    ) -> list[float]:
        cap = self.max_iter or LEAST_ROUNDS + len(dual.y) // ROWS_PER_ROUND
        history = Search(dual, cap).run(self.tol, start)
        rough = patient and self._needs_digits(len(history), dual.violation(), dual.noise())
        if rough and not dual.has_no_margin() and finish(dual, C, self._long_kernel):
            history.append(dual.W)
        return history

    def _keep_support(
        self, rows: Rows, order: Ints, spans: list[slice], machines: list[Machine]
    ) -> None:
        """A row's K − 1 coefficients, and its slacks, are a column: one entry for each rival."""
        beta = self._by_rival(spans, [machine.beta for machine in machines])
        slacks = self._by_rival(spans, [machine.slacks for machine in machines])
        used = np.flatnonzero(beta.any(axis=0))
        self.support_, self.dual_coef_ = order[used], beta.take(used, axis=1)
        self.slacks_ = np.empty(slacks.shape)
        self.slacks_[:, order] = slacks
        if self._kernel_name == "linear":
            self.coef_ = _weights(beta, rows.Z, spans, machines)

    def _by_rival(self, spans: list[slice], each: list[Floats]) -> Floats:
        """Each machine's values for its rows, as (K − 1, n)."""
        table = np.empty((len(spans) - 1, spans[-1].stop), dtype=each[0].dtype)
        for (i, j), values in zip(self._pairs(), each):
            cut = spans[i].stop - spans[i].start
            table[j - 1, spans[i]], table[i, spans[j]] = values[:cut], values[cut:]
        return table

    def _keep_machines(self, machines: list[Machine]) -> None:
        numbers = floats([(m.b, m.margin, m.objective, m.gap) for m in machines]).T.copy()
        self._bias, self.margin_, self.dual_objective_, self.duality_gap_ = numbers
        linear = self._kernel_name == "linear"
        for pair, machine in enumerate(machines):
            if machine.long:
                self._bias[pair] += float(machine.long.b)
        self.intercept_ = self._bias - (self.coef_ @ self._centre if linear else 0.0)
        self.history_ = floats([W for machine in machines for W in machine.history])
        self.n_iter_ = np.array([len(machine.history) for machine in machines])

    def _keep_digits(self, order: Ints, spans: list[slice], machines: list[Machine]) -> None:
        """Kernel values that cancelled in the fit will cancel in each prediction too."""
        self._digits = max(m.long.digits for m in machines if m.long)
        betas = [np.array(m.long.beta) if m.long else lengthen(m.beta) for m in machines]
        self._long_coef = self._by_rival(spans, betas)[:, order.argsort()[self.support_]]
        with digits(self._digits):
            biases = [Decimal(m.b) + (m.long.b if m.long else 0) for m in machines]
        self._long_bias = np.array(biases)


def _weights(beta: Floats, Z: Floats, spans: list[slice], machines: list[Machine]) -> Floats:
    """Eq. 6.7 for each pair. A weight is 0 if its terms cancel and it moves no row (Eq. 1.3)."""
    W = by_pair(floats([beta[:, span] @ Z[span] for span in spans]))
    for w, machine in zip(W, machines):
        if machine.long:
            w[:] = machine.long.w
    sizes, (first, second, _) = abs(Z), contests(len(spans))
    terms = by_pair(floats([abs(beta[:, span]) @ sizes[span] for span in spans]))
    if (abs(W) > TIE * terms).all():
        return W
    widest = floats([sizes[span].max(axis=0) for span in spans])
    widest = np.maximum(widest[first], widest[second])
    return settle(W, np.minimum(terms, 1 / np.where(widest, widest, 1)))
