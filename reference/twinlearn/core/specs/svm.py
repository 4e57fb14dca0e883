"""SVC."""

import math
import sys
from collections.abc import Callable, Mapping
from itertools import combinations
from numbers import Real
from typing import Any, ClassVar, TypeAlias

from twinlearn.core.checks import check_number, check_whole, plain
from twinlearn.core.class_weight import ClassWeight, check_class_weight
from twinlearn.core.errors import ConvergenceWarning, warn
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field

KernelFunction: TypeAlias = Callable[[Any, Any], float]  # Of two rows, as the twin holds them.

KERNELS = ("rbf", "linear", "poly")
MAX_DEGREE = 100

# The limits of floating point, which both twins must draw in the same place. R is the length of
# the longest row in feature space.
EPSILON = sys.float_info.epsilon
LEAST_MARGIN = 1e-5  # A hard margin under this share of R counts as none.
LARGEST_C = 1e8  # The search for a budget stops at this over R².
MOST_NOISE = 1e-6  # A fit warns if rounding can move a decision value by more than this and tol.
DUST = 1e-13  # A coefficient that is within this share of Σα of a bound is on it.
WIDEST = 1e100  # Lengths between this and its reciprocal can be squared and added up.


@parameters
class SVCSpec(Spec):
    kernel: str | KernelFunction = "rbf"
    C: float = 1.0
    budget: float | None = None
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 1.0
    class_weight: ClassWeight = None
    tol: float = 1e-6
    max_iter: int | None = None

    # s support vectors, n training rows, P pairs of classes, and J = K − 1 rivals of each class.
    _state: ClassVar[Mapping[str, Field]] = {
        "support_": Field(int, "s"),
        "support_vectors_": Field(float, "sd"),
        "n_support_": Field(int, "K"),
        "dual_coef_": Field(float, "Js"),
        "intercept_": Field(float, "P"),
        "coef_": Field(float, "Pd", optional=True),
        "gamma_": Field(float),
        "C_": Field(float, infinite=True),
        "margin_": Field(float, "P", infinite=True),
        "slacks_": Field(float, "Jn"),
        "dual_objective_": Field(float, "P"),
        "duality_gap_": Field(float, "P", infinite=True),
        "history_": Field(float, "t"),
        "n_iter_": Field(int, "P"),
        "_centre": Field(float, "d"),
        "_bias": Field(float, "P"),  # The intercepts, for a linear kernel measured from the centre.
        "_kernel_index": Field(int),
        "_degree": Field(int),
        "_coef0": Field(float),
    }

    def _check_params(self) -> None:
        if not (callable(self.kernel) or (isinstance(self.kernel, str) and self.kernel in KERNELS)):
            raise ValueError(
                "kernel must be 'rbf', 'linear', 'poly' or a function of two rows; "
                f"got {self.kernel!r}."
            )
        check_number("C", self.C, at_least=1 / WIDEST, infinite=True)
        check_number("budget", self.budget, at_least=0, optional=True)
        if not isinstance(self.gamma, str):
            check_number("gamma", self.gamma, above=0)
        elif self.gamma != "scale":
            raise ValueError(f"gamma must be 'scale' or a number above 0; got {self.gamma!r}.")
        check_whole("degree", self.degree, at_least=1)
        check_number("degree", self.degree, at_most=MAX_DEGREE)
        check_number("coef0", self.coef0, at_least=0)  # Below 0 it is no inner product.
        check_class_weight(self.class_weight)
        check_number("tol", self.tol, above=0, at_most=1)
        check_whole("max_iter", self.max_iter, at_least=1, optional=True)
        if self.budget is not None and self.class_weight is not None:
            raise ValueError("budget counts every row's slack alike: use C with class_weight.")

    def _check_state(self) -> None:
        state = vars(self)
        if self._kernel_index not in range(len(KERNELS)):
            raise ValueError(
                "Cannot save or load this kernel: a file holds data, never a callable or code."
            )
        counts, K = plain(state["n_support_"]), len(self._classes)
        if min(counts) < 0 or not 0 < sum(counts) == len(state["support_"]):
            raise ValueError("n_support_ does not count the support vectors")
        if len(state["dual_coef_"]) != K - 1 or len(state["_bias"]) != K * (K - 1) // 2:
            raise ValueError("it does not have one machine for each pair of classes")
        if ("coef_" in state) != (self._kernel_name == "linear"):
            raise ValueError("coef_ belongs to the linear kernel, and to no other")
        if state["gamma_"] <= 0 or not 1 <= self._degree <= MAX_DEGREE:
            raise ValueError("its gamma or degree is out of range")

    def _remember_kernel(self) -> None:
        """Keep the kernel that the fit uses, so that `set_params` cannot spoil predictions."""
        self._function = None if isinstance(self.kernel, str) else self.kernel
        self._kernel_index = KERNELS.index(self.kernel) if isinstance(self.kernel, str) else -1
        self._degree, self._coef0 = self.degree, float(self.coef0)

    @property
    def _kernel_name(self) -> str:
        return KERNELS[self._kernel_index] if self._kernel_index >= 0 else "callable"

    def _pairs(self) -> list[tuple[int, int]]:
        """The pairs of classes, in the order of `intercept_`: (0, 1), (0, 2), … (1, 2), …"""
        return list(combinations(range(len(self._classes)), 2))

    def _check_budget_applies(self) -> None:
        if len(self._classes) > 2:
            raise ValueError(f"budget is for two classes, and y has {len(self._classes)}: use C.")

    def _inseparable(self, first: int, second: int) -> ValueError:
        return ValueError(
            f"C=math.inf asks for a hard margin, but with this kernel classes "
            f"{self._classes[first]!r} and {self._classes[second]!r} have none (or one under "
            f"{LEAST_MARGIN:g} of the data's spread): use a finite C, standardise X, or try "
            "another kernel."
        )


def check_spread(spread: float) -> None:
    """Require a total deviation, √Σⱼ Var(xⱼ), whose square is an ordinary number."""
    if spread and not 1 / WIDEST < spread < WIDEST:
        raise _out_of_range("The spread of X")


def check_reach(reach: float) -> None:
    """Require the same of R², the largest k(x, x)."""
    if reach and not WIDEST**-2 < reach < WIDEST**2:
        raise _out_of_range("The kernel of a row with itself")


def _out_of_range(what: str) -> ValueError:
    return ValueError(f"{what} is too large or too small to compute with: standardise X.")


def too_far(i: int) -> ValueError:
    """The error for a query whose decision value is beyond floating point."""
    return ValueError(
        f"Row {i} of X is so large that its decision value overflows: check its units."
    )


def kernel_value(value: object) -> float:
    """What a user's kernel returned, checked."""
    value = plain(value)
    if isinstance(value, (float, Real)) and math.isfinite(value):
        return float(value)
    raise ValueError(f"kernel must return one finite number for two rows; got {value!r}.")


def unusable_budget(budget: float, least: float, most: int) -> ValueError:
    """The error for a budget that no boundary meets, or that w = 0 meets."""
    least = math.ceil(least * 100 - 0.01) / 100  # Rounded up, so that the printed value is usable.
    if least >= most:
        return ValueError(
            f"No budget is usable here: no boundary needs less slack than the {most} of w = 0. "
            "Try another kernel."
        )
    return ValueError(
        f"budget must be at least {least:.10g}, the least total slack on these rows, and below "
        f"{most}, which w = 0 meets; got {budget!r}."
    )


def warn_unconverged() -> None:
    """The warning for a fit that met its iteration cap, or the limits of floating point."""
    warn(
        ConvergenceWarning,
        "SVC could not meet the optimality conditions to within tol. Scale the features "
        "(StandardScaler), lower C, or raise max_iter.",
    )
