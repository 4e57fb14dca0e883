"""LogisticRegression."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from twinlearn.core.checks import (
    check_choice,
    check_flag,
    check_number,
    check_seed,
    check_whole,
)
from twinlearn.core.class_weight import ClassWeight, check_class_weight
from twinlearn.core.errors import CollinearityWarning, ConvergenceWarning, SeparationWarning, warn
from twinlearn.core.estimator import parameters
from twinlearn.core.inputs import as_labels, check_same_length
from twinlearn.core.specs.inference import Layout
from twinlearn.core.specs.linear import LARGEST_VALUE, LINEAR_STATE, LinearSpec
from twinlearn.core.state import Field
from twinlearn.core.types import Data, Label

DEFAULT_TOL = {"newton": 1e-8, "gd": 1e-4, "sgd": 1e-2}
DEPENDENT = 1e-7  # A column whose relative residual on earlier ones is under this is dropped.
INFLATED = 1e11  # A larger variance inflation factor costs all of them digits, so they are redone.
LEVEL = 1e-9  # A margin that falls by under this share of the greatest rise has not moved.
LEAST_STRENGTH = 1e-24  # In a frame's units. No penalty is weaker, unless it is none.
MOST_SUMMARISED = 1000  # Standard errors need the whole Hessian, so they stop at this many weights.


def least_curvature(tol: float) -> float:
    """The share of the cost, in a frame's units, under which a curvature calls for Alg. 2.6."""
    # Rounding moves a weight by about 10⁻¹⁶ over its curvature: here, by a thousand times tol.
    return 1e-19 / max(tol, 1e-12)


@parameters
class LogisticSpec(LinearSpec):
    C: float = math.inf
    solver: str = "newton"
    form: str = "softmax"
    pivot: Label | None = None
    eta: float | None = None
    class_weight: ClassWeight = None
    threshold: float = 0.5
    fit_intercept: bool = True
    tol: float | None = None
    max_iter: int = 1000
    random_state: int = 0

    _state: ClassVar[Mapping[str, Field]] = LINEAR_STATE | {
        "separated_": Field(bool),
        "dropped_": Field(int, "r"),
        "eta_": Field(float, optional=True),
        "_counts": Field(int, "K"),
        "_errors": Field(float, "pe", optional=True, infinite=True),
        "_pivot_used": Field(int, optional=True),
    }

    def _check_params(self) -> None:
        check_number("C", self.C, at_least=1e-300, infinite=True)
        check_choice("solver", self.solver, DEFAULT_TOL)
        check_choice("form", self.form, ("softmax", "pivot", "independent"))
        check_number("eta", self.eta, above=0, at_most=LARGEST_VALUE, optional=True)
        check_class_weight(self.class_weight)
        check_flag("fit_intercept", self.fit_intercept)
        check_number("tol", self.tol, at_least=0, optional=True)
        check_whole("max_iter", self.max_iter, at_least=1)
        check_seed(self.random_state)
        check_number("threshold", self.threshold, above=0, below=1)

    def _check_state(self) -> None:
        super()._check_state()
        state, K = vars(self), len(self._classes)
        if "_errors" in state and not (
            len(state["_errors"]) == K - 1
            and len(state["_errors"][0]) - self.n_features_in_ in (0, 1)
            and 0 <= state["_pivot_used"] < K
            and min(state["_counts"]) > 0
            and len(state["history_"]) > 0
        ):
            raise ValueError("its standard errors do not match its weights")

    def _tol(self) -> float:
        return DEFAULT_TOL[self.solver] if self.tol is None else self.tol

    def _threshold(self) -> float:
        """Checked on each use, because it may be moved after `fit`."""
        check_number("threshold", self.threshold, above=0, below=1)
        if self.threshold != 0.5 and len(self._classes) > 2:
            raise ValueError(
                f"threshold is for two classes, and y has {len(self._classes)}: leave it at 0.5."
            )
        return float(self.threshold)

    def _pivot(self) -> int:
        """The position of the class that the others are measured against."""
        if self.pivot is not None and self.pivot not in self._classes:
            raise ValueError(f"pivot is {self.pivot!r}, but the classes are {self._classes}.")
        if len(self._classes) == 2:
            return 0
        return len(self._classes) - 1 if self.pivot is None else self._classes.index(self.pivot)

    def _is_softmax(self) -> bool:
        return self.form == "softmax" and len(self._classes) > 2

    def _has_standard_errors(self) -> bool:
        """Whether these parameters ask for a plain maximum likelihood fit, of a modest size."""
        return self._summary_obstacle() is None

    def _summary_obstacle(self) -> str | None:
        K = len(self._classes)
        if math.isfinite(self.C):
            return f"C={self.C:g} is a penalty, which biases the weights: fit with C=math.inf"
        if self.solver != "newton":
            return f"solver={self.solver!r} stops short of the maximum: use solver='newton'"
        if self.class_weight is not None:
            return "class weights change the likelihood: fit with class_weight=None"
        if self.form == "independent" and K > 2:
            return "independent fits share no likelihood: use form='pivot'"
        if (K - 1) * (self.n_features_in_ + 1) > MOST_SUMMARISED:
            return f"the model has over {MOST_SUMMARISED:,} weights: use fewer columns"
        return None

    def _summary_layout(self, feature_names: Sequence[str] | None) -> Layout:
        """What a summary's rows are called, or the reason that there can be none."""
        self._check_fitted()
        state, d = vars(self), self.n_features_in_
        if "_errors" not in state:
            reason = self._summary_obstacle() or "the fit did not reach the maximum: fit again"
            if state["separated_"]:
                reason = "separation leaves no finite maximum: drop the columns that separate"
            elif len(state["dropped_"]):
                reason = f"of collinearity: drop {self._columns(state['dropped_'])}"
            raise ValueError(f"There are no valid standard errors, because {reason}.")
        names = self._names or [f"x{j}" for j in range(d)]
        if feature_names is not None:
            names = list(map(str, feature_names))
        if len(names) != d:
            raise ValueError(f"feature_names has {len(names)} names for {d} features.")
        terms = ["intercept", *names][-len(state["_errors"][0]) :]
        others = list(self._classes)
        pivot = others.pop(state["_pivot_used"])
        return Layout(terms, others, pivot, len(terms) > d)

    def _columns(self, columns: Sequence[int]) -> str:
        return "column" + "s" * (len(columns) > 1) + " " + ", ".join(map(self._column, columns))

    def _report(self, separated: bool, dropped: Sequence[int], converged: bool) -> None:
        """Warn of whatever kept the fit from being the one that was asked for."""
        if separated:
            warn(
                SeparationWarning,
                "Separation: some direction moves rows towards their own class and none away, so "
                "no finite weights maximise the likelihood. The fit uses C=1 on standardised "
                "features instead. Set C to choose the penalty yourself.",
            )
        if dropped:
            warn(
                CollinearityWarning,
                f"Collinearity: {self._columns(dropped)} can be made from earlier columns and got "
                "weight 0. The probabilities are right. Drop each, or set C.",
            )
        if not converged:
            remedy = "" if self.solver == "newton" else ", change eta or use solver='newton'"
            warn(
                ConvergenceWarning,
                f"Solver {self.solver!r} stopped at max_iter={self.max_iter} before reaching tol. "
                f"Standardise the features, raise max_iter{remedy}.",
            )

    def _stream_classes(self, classes: Data | None) -> list[Label]:
        """The classes for `partial_fit`: given on the first call, and unchanged afterwards."""
        if self.class_weight == "balanced":
            raise ValueError(
                "partial_fit cannot count the classes ahead: give class_weight a dict."
            )
        known: list[Label] | None = vars(self).get("_classes")
        if classes is None:
            if known is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            return known
        given = sorted(set(as_labels(classes, "classes")))
        if known is not None and given != known:
            raise ValueError(f"classes is {given}, but the model was started with {known}.")
        return given

    def _stream_codes(self, y: Data, n: int) -> list[int]:
        """The positions of a batch's labels among the classes."""
        labels = as_labels(y)
        check_same_length(X=n, y=len(labels))
        position = {label: k for k, label in enumerate(self._classes)}
        for i, label in enumerate(labels):
            if label not in position:
                raise ValueError(f"Row {i} of y is {label!r}, not one of {self._classes}.")
        return [position[label] for label in labels]
