"""LogisticRegression: the equations of chapters 2 to 5, put to work."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from math import inf, isinf, sqrt
from typing import Self

from twinlearn import estimation, inference, long_newton
from twinlearn.conditioning import Frame, find_frame, least_penalised
from twinlearn.core.class_weight import class_weights
from twinlearn.core.specs.inference import Figures, Summary
from twinlearn.core.specs.linear import Steps, check_descent, check_magnitude, total_history
from twinlearn.core.specs.logistic import LogisticSpec
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.descent import row_orders, settle_weights
from twinlearn.estimation import Fit, Problem
from twinlearn.linear import LinearClassifier
from twinlearn.logistic import logit
from twinlearn.logistic_descent import all_at_once, final_weights, follow, row_by_row, safe_eta
from twinlearn.multinomial import log_softmax, softmax, to_pivot_form, to_softmax_form
from twinlearn.preprocessing import balanced_weights, moments
from twinlearn.regularization import strength

__all__ = ["LogisticRegression"]


class LogisticRegression(LogisticSpec, LinearClassifier):
    """Eq. 2.11, logistic regression. `history_` has the cost of Eq. 3.2 after each step.

    >>> model = LogisticRegression().fit([[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1])
    >>> [round(p, 2) for _, p in model.predict_proba([[0], [1]])]
    [0.25, 0.75]
    """

    def _fit(self, X: Matrix, y: list[int]) -> None:
        self._threshold()
        self._counts = [y.count(k) for k in range(len(self.classes_))]
        problems = self._problems(X, y, balanced_weights(self._counts))
        self.separated_ = False
        if self.solver == "newton":
            fits, origin = self._newton(X, problems)
            self._keep(self._join([fit.W for fit in fits]), origin)
            if not self.fit_intercept:
                self.intercept_ = [0.0] * len(self.coef_)
        else:
            fits = self._descend(X, problems)
            self._keep(settle_weights(self._join([fit.W for fit in fits]), X, self.eta_))
        self.history_ = total_history(fit.history for fit in fits)
        self.n_iter_ = len(self.history_)
        self.dropped_ = sorted({j for fit in fits for j in fit.dropped})
        self._report(self.separated_, self.dropped_, all(fit.converged for fit in fits))

    def _problems(self, X: Matrix, y: list[int], balanced: Vector) -> list[Problem]:
        """One joint problem, or for independent fits one for each class but the pivot."""
        K, pivot = len(self.classes_), self._pivot()
        s = class_weights(self.class_weight, self.classes_, balanced)
        problem = Problem(X, y, [s[k] for k in y], K, pivot, self.fit_intercept)
        if K == 2 or self.form == "pivot":
            return [problem]
        if self.form == "softmax":
            return [problem._replace(pivot=None)]
        return [estimation.against_pivot(problem, k) for k in range(K) if k != pivot]

    def _join(self, parts: list[Matrix]) -> Matrix:
        """The weights of the problems, as one model's."""
        if len(parts) > 1:
            W = [part[0] for part in parts]
            W.insert(self._pivot(), [0.0] * len(W[0]))
            return W
        return to_softmax_form(parts[0]) if self._is_softmax() else parts[0]

    def _newton(self, X: Matrix, problems: list[Problem]) -> tuple[list[Fit], Vector]:
        frame, limits = find_frame(X, self.fit_intercept), (self._tol(), self.max_iter)
        root = [sqrt(strength(self.C))] * len(X[0])
        if isinf(self.C):
            # With no penalty the softmax and pivot forms are one model, and the pivot's is unique.
            pivoted = [p._replace(pivot=self._pivot()) if p.K > 2 else p for p in problems]
            tried = [estimation.unpenalised_fit(p, frame, *limits) for p in pivoted]
            fits = [fit for fit in tried if fit]
            if len(fits) == len(problems):
                return self._finish(X, pivoted, frame, root, fits)
            self.separated_ = True
            root = [sigma or 1.0 for sigma in moments(X).deviation]  # C = 1 on z-scores.
        root = least_penalised(root, frame)
        fits = [estimation.newton_fit(p, frame, root, *limits) for p in problems]
        return self._finish(X, problems, frame, root, fits)

    def _finish(
        self, X: Matrix, problems: list[Problem], frame: Frame, root: Vector, fits: list[Fit]
    ) -> tuple[list[Fit], Vector]:
        """The final fits, and the origin of their weights. It keeps any standard errors."""
        origin, flat = frame.centre, any(fit.flat for fit in fits)
        if flat:
            origin, root = find_frame(X, intercept=True).centre, least_penalised(root, frame)
            fits = [
                long_newton.flat_newton(p, root, fit.dropped, origin, self.max_iter)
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

    def _descend(self, X: Matrix, problems: list[Problem]) -> list[Fit]:
        check_magnitude(max(abs(value) for x in X for value in x))
        lam, batch = strength(self.C), self.solver == "gd"
        safe = min(safe_eta(p, lam, None if batch else len(p.X)) for p in problems)
        self.eta_ = float(self.eta or safe)

        def fit(p: Problem) -> Fit:
            share = lam if batch else lam / len(p.X)
            orders = partial(row_orders, len(p.X), shuffle=not batch, seed=self.random_state)
            if batch:
                steps = all_at_once(p, lam, self.eta_)
            else:
                steps = row_by_row(p, share, p.zeros(), self.eta_, orders())
            fit = follow(p, lam, islice(steps, self.max_iter), self._tol())
            if batch:  # It must at least end lower than it began.
                check_descent(fit.history[-1], estimation.objective(p).cost(p.zeros()))
            taken = Steps(self.eta_, len(fit.history), batch, lam=share)
            return fit._replace(W=final_weights(p, fit.W, p.zeros(), taken, orders()))

        return [fit(p) for p in problems]

    def partial_fit(self, X: Data, y: Data, classes: Data | None = None) -> Self:
        """Alg. 2.2, one step for each row, in the order given. The first call needs `classes`."""
        draft, rows = self._resume(X, self._stream_classes(classes))
        draft._learn_more(rows, draft._stream_codes(y, len(rows)), self)
        return self._adopt(draft)

    def _learn_more(self, X: Matrix, y: list[int], past: Self) -> None:
        check_magnitude(max(abs(value) for x in X for value in x))
        K, lam, started = len(self.classes_), strength(self.C), hasattr(past, "coef_")
        W = [[0.0] * (len(X[0]) + 1) for _ in self._positives()]
        self._counts = [y.count(k) + (past._counts[k] if started else 0) for k in range(K)]
        if started:
            W = [[b, *w] for b, w in zip(past.intercept_, past.coef_)]
        problems, n = self._problems(X, y, []), sum(self._counts)
        safe = min(safe_eta(p, lam, n) for p in problems if p.X)
        self.eta_ = float(self.eta or min(safe, getattr(past, "eta_", inf)))
        parts = [W] if len(problems) == 1 else [[w] for k, w in enumerate(W) if k != self._pivot()]
        cost, taken = 0.0, Steps(self.eta_, epochs=1, batch=False, lam=lam / n)
        for i, p in enumerate(problems):
            if p.X:
                start, order = [w_j for row in parts[i] for w_j in row], list(range(len(p.X)))
                (w,) = row_by_row(p, lam / n, start, self.eta_, [order])
                parts[i] = final_weights(p, p.rows(w), start, taken, [order])
                cost += estimation.objective(p).cost(w)
        check_descent(cost, 1e300)
        self._keep(settle_weights(self._join(parts), X, self.eta_))
        self.history_, self.n_iter_ = [cost], 1
        self.separated_, self.dropped_ = False, []

    def _cut(self) -> float:
        return logit(self._threshold())

    def _class_scores(self, X: Data) -> Matrix:
        """A net input for each class. Of two classes, the first is the pivot."""
        return [[0.0, *z] if len(z) == 1 else z for z, _ in self._scores(self._query(X))]

    def predict_proba(self, X: Data) -> Matrix:
        """Eq. 2.4 and Eq. 4.5, each row's probabilities, in the order of `classes_`."""
        return [softmax(z) for z in self._class_scores(X)]

    def predict_log_proba(self, X: Data) -> Matrix:
        """Eq. 4.3, the probabilities' logs, which stay finite where they themselves round to 0."""
        return [log_softmax(z) for z in self._class_scores(X)]

    def summary(self, feature_names: Sequence[str] | None = None) -> Summary:
        """Standard errors, tests and intervals for a maximum likelihood fit (chapter 5)."""
        terms, classes, pivot, intercept = self._summary_layout(feature_names)
        W = [[b, *w] if intercept else w for b, w in zip(self.intercept_, self.coef_)]
        if len(W) > 1:
            W = to_pivot_form(W, self._pivot_used)
            del W[self._pivot_used]
        tables = []
        for w, se in zip(W, self._errors):
            z, p = map(list, zip(*map(inference.wald_test, w, se)))
            ci = list(map(inference.confidence_interval, w, se))
            tables.append((list(w), list(se), z, p, ci, list(map(inference.odds_ratio, w))))
        figures = Figures._make(tables[0] if len(tables) == 1 else map(list, zip(*tables)))
        size = len(W) * len(terms)
        goodness = inference.goodness_of_fit(-self.history_[-1], self._counts, size, intercept)
        return Summary(terms, classes, pivot, sum(self._counts), *figures, *goodness)
