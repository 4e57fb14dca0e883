"""LogisticRegression on arrays. It follows the reference step for step; the solvers differ."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Self

import numpy as np

from twinlearn.core.class_weight import class_weights
from twinlearn.core.specs.inference import Summary
from twinlearn.core.specs.linear import Steps, check_descent, check_magnitude, total_history
from twinlearn.core.specs.logistic import LogisticSpec
from twinlearn.core.types import Data, Vector
from twinlearn_fast import estimation, inference, long_newton
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.conditioning import Frame, find_frame, least_penalised
from twinlearn_fast.descent import row_orders, settle_weights
from twinlearn_fast.estimation import Fit, Problem
from twinlearn_fast.linear import LinearClassifier, largest
from twinlearn_fast.logistic import logit
from twinlearn_fast.logistic_descent import (
    all_at_once,
    as_given,
    final_weights,
    follow,
    row_by_row,
    safe_eta,
)
from twinlearn_fast.multinomial import log_softmax, softmax, to_pivot_form, to_softmax_form
from twinlearn_fast.preprocessing import balanced_weights, moments
from twinlearn_fast.regularization import strength

__all__ = ["LogisticRegression"]


class LogisticRegression(LogisticSpec, LinearClassifier):
    """Eq. 2.11, logistic regression. `history_` has the cost of Eq. 3.2 after each step."""

    def _fit(self, X: Floats, y: Ints) -> None:
        self._threshold()
        self._counts = np.bincount(y)
        problems = self._problems(X, y, balanced_weights(self._counts).tolist())
        self.separated_ = False
        if self.solver == "newton":
            fits, origin = self._newton(X, problems)
            self._keep(self._join([fit.W for fit in fits]), origin)
            if not self.fit_intercept:
                self.intercept_[:] = 0
        else:
            fits = self._descend(X, problems)
            self._keep(settle_weights(self._join([fit.W for fit in fits]), X, self.eta_))
        self.history_ = floats(total_history(fit.history for fit in fits))
        self.n_iter_ = len(self.history_)
        dropped = sorted({j for fit in fits for j in fit.dropped})
        self.dropped_ = np.array(dropped, dtype=np.intp)
        self._report(self.separated_, dropped, all(fit.converged for fit in fits))

    def _problems(self, X: Floats, y: Ints, balanced: Vector) -> list[Problem]:
        """One joint problem, or for independent fits one for each class but the pivot."""
        K, pivot = len(self.classes_), self._pivot()
        weights = floats(class_weights(self.class_weight, self._classes, balanced))
        s = None if self.class_weight is None else weights[y]
        problem = Problem(X, y, s, K, pivot, self.fit_intercept)
        if K == 2 or self.form == "pivot":
            return [problem]
        if self.form == "softmax":
            return [problem._replace(pivot=None)]
        return [estimation.against_pivot(problem, k) for k in range(K) if k != pivot]

    def _join(self, parts: list[Floats]) -> Floats:
        """The weights of the problems, as one model's."""
        if len(parts) > 1:
            return np.insert(np.vstack(parts), self._pivot(), 0, axis=0)
        return to_softmax_form(parts[0]) if self._is_softmax() else parts[0]

    def _newton(self, X: Floats, problems: list[Problem]) -> tuple[list[Fit], Floats]:
        frame, limits = find_frame(X, self.fit_intercept), (self._tol(), self.max_iter)
        root = np.full(X.shape[1], math.sqrt(strength(self.C)))
        if math.isinf(self.C):
            tried = [estimation.unpenalised_fit(p, frame, *limits) for p in problems]
            fits = [fit for fit in tried if fit]
            if len(fits) == len(problems):
                return self._finish(X, problems, frame, root, fits)
            self.separated_ = True
            sigma = moments(X).deviation
            root = np.where(sigma, sigma, 1.0)  # C = 1 on z-scores.
        root = least_penalised(root, X, frame, self.fit_intercept)
        fits = [estimation.newton_fit(p, frame, root, *limits) for p in problems]
        return self._finish(X, problems, frame, root, fits)

    def _finish(
        self, X: Floats, problems: list[Problem], frame: Frame, root: Floats, fits: list[Fit]
    ) -> tuple[list[Fit], Floats]:
        """The final fits, and the origin of their weights. It keeps any standard errors."""
        origin, flat = frame.centre, any(fit.flat for fit in fits)
        if not root.any():  # With no penalty the softmax and pivot forms are one model.
            problems = [p._replace(pivot=self._pivot()) if p.K > 2 else p for p in problems]
        if flat:
            origin = find_frame(X, intercept=True).centre
            root = least_penalised(root, X, frame, self.fit_intercept)
            fits = [
                long_newton.flat_newton(p, root, fit, frame.centre, origin, self.max_iter)
                for p, fit in zip(problems, fits)
            ]
        p, fit = problems[0], fits[0]
        if self._has_standard_errors() and fit.converged and not (fit.dropped or self.separated_):
            self._pivot_used = self._pivot()
            if flat:
                self._errors = long_newton.long_errors(p, root, origin, fit)
            else:
                self._errors = inference.fit_errors(p, frame, fit)
        return fits, origin

    def _descend(self, X: Floats, problems: list[Problem]) -> list[Fit]:
        check_magnitude(largest(X))
        lam, batch = strength(self.C), self.solver == "gd"
        safe = min(safe_eta(p, lam, None if batch else len(p.X)) for p in problems)
        self.eta_ = float(self.eta or safe)

        def fit(p: Problem) -> Fit:
            share = lam if batch else lam / len(p.X)
            orders = partial(row_orders, len(p.X), shuffle=not batch, seed=self.random_state)
            J = as_given(p, lam)
            if batch:
                steps = all_at_once(p, J, self.eta_)
            else:
                steps = row_by_row(p, share, p.zeros(), self.eta_, orders())
            fit = follow(p, J, islice(steps, self.max_iter), self._tol())
            if batch:  # It must at least end lower than it began.
                check_descent(fit.history[-1], J.at(p.zeros()).cost)
            taken = Steps(self.eta_, len(fit.history), batch, lam=share)
            return fit._replace(W=final_weights(p, fit.W, p.zeros(), taken, orders()))

        return [fit(p) for p in problems]

    def partial_fit(self, X: Data, y: Data, classes: Data | None = None) -> Self:
        """Alg. 2.2, one step for each row, in the order given. The first call needs `classes`."""
        draft, rows = self._resume(X, self._stream_classes(classes))
        with np.errstate(over="ignore", invalid="ignore"):
            draft._learn_more(rows, np.array(draft._stream_codes(y, len(rows))), self)
        return self._adopt(draft)

    def _learn_more(self, X: Floats, y: Ints, past: Self) -> None:
        check_magnitude(largest(X))
        lam, W = strength(self.C), np.zeros((len(self._positives()), X.shape[1] + 1))
        self._counts = np.bincount(y, minlength=len(self.classes_))
        if hasattr(past, "coef_"):
            W = np.column_stack([past.intercept_, past.coef_])
            self._counts += past._counts
        problems, n = self._problems(X, y, []), int(self._counts.sum())
        safe = min(safe_eta(p, lam, n) for p in problems if len(p.X))
        self.eta_ = float(self.eta or min(safe, getattr(past, "eta_", math.inf)))
        parts = [W] if len(problems) == 1 else list(np.delete(W, self._pivot(), axis=0)[:, None])
        cost, taken = 0.0, Steps(self.eta_, epochs=1, batch=False, lam=lam / n)
        for i, p in enumerate(problems):
            if len(p.X):
                (W,) = row_by_row(p, lam / n, parts[i], self.eta_, [slice(None)])
                parts[i] = final_weights(p, W, parts[i], taken, [slice(None)])
                cost += as_given(p, 0.0).at(W).cost
        check_descent(cost, 1e300)
        self._keep(settle_weights(self._join(parts), X, self.eta_))
        self.history_, self.n_iter_ = floats([cost]), 1
        self.separated_, self.dropped_ = False, np.array([], dtype=np.intp)

    def _cut(self) -> float:
        threshold = self._threshold()
        return 0.0 if threshold == 0.5 else float(logit(threshold))

    def _class_scores(self, X: Data) -> Floats:
        """A net input for each class, (K, n). Of two classes, the first is the pivot."""
        Z = self._scores(X)
        return np.concatenate([np.zeros_like(Z), Z]) if len(Z) == 1 else Z

    def predict_proba(self, X: Data) -> Floats:
        """Eq. 2.4 and Eq. 4.5, each row's probabilities, in the order of `classes_`."""
        return softmax(self._class_scores(X)).T

    def predict_log_proba(self, X: Data) -> Floats:
        """Eq. 4.3, the probabilities' logs, which stay finite where they themselves round to 0."""
        return log_softmax(self._class_scores(X)).T

    def summary(self, feature_names: Sequence[str] | None = None) -> Summary:
        """Standard errors, tests and intervals for a maximum likelihood fit (chapter 5)."""
        terms, classes, pivot, intercept = self._summary_layout(feature_names)
        W = np.column_stack([self.intercept_, self.coef_])[:, 1 - intercept :]
        if len(W) > 1:
            w = np.delete(to_pivot_form(W, self._pivot_used), self._pivot_used, axis=0)
        else:
            w = W[0]
        se = self._errors.reshape(w.shape).copy()
        z, p = inference.wald_test(w, se)
        columns = w, se, z, p, inference.confidence_interval(w, se), inference.odds_ratio(w)
        log_likelihood = -float(self.history_[-1])
        goodness = inference.goodness_of_fit(log_likelihood, self._counts, w.size, intercept)
        return Summary(terms, classes, pivot, int(self._counts.sum()), *columns, *goodness)
