"""SVC."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from itertools import combinations
from numbers import Real
from typing import Any, ClassVar, NamedTuple, TypeAlias

from twinlearn.core.checks import check_number, check_whole, plain
from twinlearn.core.class_weight import ClassWeight, check_class_weight
from twinlearn.core.digits import LongVector
from twinlearn.core.errors import ConvergenceWarning, warn
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field
from twinlearn.core.types import Vector

KernelFunction: TypeAlias = Callable[[Any, Any], float]  # Of two rows, as the twin holds them.

KERNELS = ("rbf", "linear", "poly")
MAX_DEGREE = 100

# The limits of floating point, which both twins must draw in the same place. R is the length of
# the longest row in feature space.
EPSILON = sys.float_info.epsilon
LEAST_MARGIN = 1e-5  # A hard margin under this share of R counts as none.
LARGEST_C = 1e8  # The search for a budget stops at this over the square of the finest scale.
MOST_NOISE = 1e-6  # A fit warns if rounding can move a decision value by more than this and tol.
DUST = 1e-13  # A coefficient that is within this share of Σα of a bound is on it.
WIDEST = 1e100  # Lengths between this and its reciprocal can be squared and added up.

# Finishing in long decimals (Alg. 6.4).
LEAST_NOISE = 1e-10  # It is for a fit whose rounding error is above both this and tol.
LONG_TOL = 1e-14
NEGLIGIBLE = -20  # The power of ten by which its lift and its ridge may move a residual.
LONGEST_C = 1e200  # With a larger C, the sums that are made from its result overflow.
MOST_DIGITS = 2000  # More than that C and the largest R can need.
KEPT_NOISE = 1e-8  # With more rounding error than this, predictions stay in decimals too.


class LongKernel(NamedTuple):
    """A kernel with its settings, for decimals."""

    name: str
    origin: Vector  # For the linear kernel.
    gamma: Decimal
    coef0: Decimal
    degree: int
    function: KernelFunction | None


class LongFit(NamedTuple):
    """What a machine that was finished in decimals knows better than its rounded β can tell."""

    beta: LongVector
    b: Decimal  # The part of the intercept that the residuals already allow for.
    w: Vector  # For the linear kernel.
    square: float  # ‖w‖²
    digits: int

    def cancels(self, reach: float) -> bool:
        """Whether floats would spoil its predictions, given R²."""
        return EPSILON * reach * sum(abs(float(beta)) for beta in self.beta) > KEPT_NOISE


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
        # For a curved boundary that was finished in decimals: dual_coef_ and _bias, unrounded.
        "_long_coef": Field(Decimal, "Js", optional=True),
        "_long_bias": Field(Decimal, "P", optional=True),
        "_digits": Field(int, optional=True),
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
        long = [name in state for name in ("_long_coef", "_long_bias", "_digits")]
        if any(long) and not (
            all(long) and self._kernel_name != "linear" and 8 <= state["_digits"] <= MOST_DIGITS
        ):
            raise ValueError("its long coefficients are incomplete or out of range")

    def _remember_kernel(self) -> None:
        """Keep the kernel that the fit uses, so that `set_params` cannot spoil predictions."""
        self._function = None if isinstance(self.kernel, str) else self.kernel
        self._kernel_index = KERNELS.index(self.kernel) if isinstance(self.kernel, str) else -1
        self._degree, self._coef0 = self.degree, float(self.coef0)

    @property
    def _kernel_name(self) -> str:
        return KERNELS[self._kernel_index] if self._kernel_index >= 0 else "callable"

    @property
    def _long_kernel(self) -> LongKernel:
        state, name = vars(self), self._kernel_name
        gamma, coef0 = map(Decimal.from_float, (state["gamma_"], self._coef0))
        function = self._function if name == "callable" else None
        return LongKernel(name, plain(state["_centre"]), gamma, coef0, self._degree, function)

    def _needs_digits(self, steps: int, violation: float, noise: float) -> bool:
        """Whether a search in floats, which has ended like this, goes on in decimals."""
        rough = max(violation, noise) > max(self.tol, LEAST_NOISE)
        return rough and steps < (self.max_iter or math.inf)

    def _pairs(self) -> list[tuple[int, int]]:
        """The pairs of classes, in the order of `intercept_`: (0, 1), (0, 2), … (1, 2), …"""
        return list(combinations(range(len(self._classes)), 2))

    def _finest(self, reach: float, deviations: Iterable[float]) -> float:
        """The square of the finest scale on which a machine can lower its slack."""
        if self._kernel_name != "linear":
            return reach
        return min([reach, *(max(sigma * sigma, 1e-40 * reach) for sigma in deviations if sigma)])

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


def long_box(C: float, reach: float) -> float:
    """C, or for a hard margin a bound that α meets only if the margin counts as none."""
    return C if math.inf > C else LEAST_MARGIN**-2 / reach


def long_settings(reach: float, C: float, n: int) -> tuple[int, Decimal, Decimal]:
    """The digits, the lift and the ridge of Alg. 6.4, for n rows whose largest penalty is C."""
    log_reach, log_C = (math.ceil(math.log10(value or 1)) for value in (reach, C))
    lost = max(0, log_reach + log_C + len(str(n)))  # The digits that cancel in a residual.
    lift, ridge = log_reach + lost - NEGLIGIBLE, NEGLIGIBLE - log_C
    # The matrix spans lift − ridge digits, and updating its inverse can lose that many twice.
    return 2 * (lift - ridge) + 20, Decimal(f"1e{lift}"), Decimal(f"1e{ridge}")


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
