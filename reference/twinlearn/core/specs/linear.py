"""Perceptron and Adaline, and what every model with a straight boundary shares."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import ClassVar, NamedTuple

from twinlearn.core.checks import check_choice, check_flag, check_number, check_seed, check_whole
from twinlearn.core.errors import ConvergenceWarning, DivergenceError, warn
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field

LARGEST_VALUE = 1e60  # Learners that take X as given multiply up to four values together.
RUNAWAY = 1e6  # A descent whose cost has grown by this factor has diverged.
SETTLED = 0.05  # Adaline warns if it ends on a steeper slope (Eq. 1.9) than this.

# Retracing a descent in decimals (Alg. 1.5).
CANCELLED = 1e-5  # It is for a weight under this share of its steps,
MOST_RETRACED = 50_000  # if rows × epochs × weights is at most this.
STEP_DIGITS = 50

LINEAR_STATE = {
    "coef_": Field(float, "md"),
    "intercept_": Field(float, "m"),
    "_origin": Field(float, "d"),
    "_level": Field(float, "m"),
    "history_": Field(float, "t"),
    "n_iter_": Field(int),
}


class Steps(NamedTuple):
    """The settings of one descent."""

    eta: float
    epochs: int
    batch: bool  # Whether a step takes all the rows, or one.
    logistic: bool = False  # Whether the cost is the logistic one, or Adaline's.
    class_weights: Sequence[float] = ()  # For the logistic cost.
    lam: float = 0.0  # The penalty in one step.
    pivot: int | None = None  # The row of weights that stays at 0.
    intercept: bool = True


class LinearSpec(Spec):
    """One row of weights for two classes, and one for each class when there are more."""

    _state: ClassVar[Mapping[str, Field]] = LINEAR_STATE

    def _check_state(self) -> None:
        K = len(self._classes)
        if len(vars(self)["coef_"]) != (1 if K == 2 else K):
            raise ValueError("coef_ does not match the classes")

    def _positives(self) -> range:
        """The classes that get a row of weights."""
        K = len(self._classes)
        return range(1, 2) if K == 2 else range(K)


@parameters
class PerceptronSpec(LinearSpec):
    eta: float = 1.0
    epochs: int = 100
    shuffle: bool = False
    random_state: int = 0

    _state: ClassVar[Mapping[str, Field]] = LINEAR_STATE | {"history_": Field(int, "t")}

    def _check_params(self) -> None:
        check_number("eta", self.eta, above=0, at_most=LARGEST_VALUE)
        check_whole("epochs", self.epochs, at_least=1)
        check_flag("shuffle", self.shuffle)
        check_seed(self.random_state)

    def _check_settled(self, mistakes: float) -> None:
        if mistakes:
            warn(
                ConvergenceWarning,
                f"The perceptron still made mistakes in epoch {self.epochs}. It never settles if "
                "the classes overlap; if they do not, raise epochs or standardise the features.",
            )


@parameters
class AdalineSpec(LinearSpec):
    eta: float | None = None
    epochs: int = 200
    solver: str = "batch"
    shuffle: bool = False
    random_state: int = 0

    _state: ClassVar[Mapping[str, Field]] = LINEAR_STATE | {"eta_": Field(float)}

    def _check_params(self) -> None:
        check_number("eta", self.eta, above=0, at_most=LARGEST_VALUE, optional=True)
        check_whole("epochs", self.epochs, at_least=1)
        check_choice("solver", self.solver, ("batch", "stochastic"))
        check_flag("shuffle", self.shuffle)
        check_seed(self.random_state)

    def _check_settled(self, slope: float) -> None:
        if slope > SETTLED:
            warn(
                ConvergenceWarning,
                f"Adaline is still far from its least cost after epoch {self.epochs}. "
                "Standardise the features, raise epochs or change eta.",
            )


def check_magnitude(largest: float) -> None:
    """Refuse values that would overflow in a learner that takes X as given."""
    if largest > LARGEST_VALUE:
        raise ValueError(f"X has a value beyond ±{LARGEST_VALUE:g}: standardise the features.")


def check_descent(cost: float, limit: float) -> None:
    """Raise if a cost has passed its limit, or is no longer a number."""
    if not cost <= limit * (1 + 1e-9):
        raise DivergenceError(
            "The descent diverged: its cost grew. Lower eta, leave eta=None to derive a safe "
            "one, or standardise the features."
        )


def too_large(row: int) -> ValueError:
    """The error for a row whose net input overflows."""
    return ValueError(f"Row {row} of X is too large to score: check its values and units.")


def total_history(histories: Iterable[Sequence[float]]) -> list[float]:
    """The histories of separate fits, added up. One that ends early keeps its last value."""
    runs = list(histories)
    return [
        sum(run[-1] if value is None else value for run, value in zip(runs, values))
        for values in zip_longest(*runs)
    ]
