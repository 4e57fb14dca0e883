"""Naive Bayes, LDA and QDA."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from twinlearn.core.checks import check_number, plain
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field

DEPENDENT = 1e-10  # A column with no more than this share of its variance left is dependent.
FLAT = 1e-24  # A variance within a class, in standardised units, that is only rounding error.
FARTHEST = 1e50  # The largest count or z-score that is scored, so that no score overflows.
LARGEST_STATE = 1e60  # The same bound for the numbers in a saved model.
MOST_SMOOTHING = 1e12
NARROW = 1e-3  # A covariance of z-scores with a direction this thin is factored twice (Alg. 11.3).
HUGE_SCORE = 2e5  # The gaps between larger log scores are lost in their rounding (Eq. 11.16).
LOG_DIGITS = 40  # Enough for a gap that is wider than a tie.

EIGEN_GAP = 1e-7  # Eigenvalues that differ by this share of their size are one repeated value.
EIGEN_NOISE = 1e-12  # So are those that differ by this share of the largest, and 0 is among them.
FAINT = 1e-4  # A direction whose eigenvalue is under this share of the largest is found apart.
EIGEN_LEAD = 1e-8  # A squared entry of an eigenvector must exceed this to decide its sign.


def _numbers(value: Any) -> Iterator[float]:
    """Every number in nested lists or an array."""
    value = plain(value)
    if isinstance(value, list):
        for item in value:
            yield from _numbers(item)
    else:
        yield value


@parameters
class BayesSpec(Spec):
    priors: Sequence[float] | None = None

    _state: ClassVar[Mapping[str, Field]] = {
        "class_count_": Field(int, "K"),
        "priors_": Field(float, "K"),
    }

    def _check_params(self) -> None:
        priors = plain(self.priors)
        if priors is None:
            return
        if not isinstance(priors, (list, tuple)):
            raise ValueError(
                f"priors must be a list with one probability for each class, or None; "
                f"got {priors!r}."
            )
        for k, prior in enumerate(priors):
            check_number(f"priors[{k}]", plain(prior), above=0, at_most=1)
        if abs(math.fsum(priors) - 1) > 1e-6:
            raise ValueError(f"priors must add up to 1; they add up to {math.fsum(priors):.7g}.")

    def _given_priors(self) -> list[float] | None:
        """The user's priors, if there are any, checked against the classes."""
        if self.priors is None:
            return None
        if len(self.priors) != len(self._classes):
            raise ValueError(
                f"priors has {len(self.priors)} entries, but y has {len(self._classes)} classes: "
                "give one for each class, in sorted order."
            )
        return [float(prior) / math.fsum(self.priors) for prior in self.priors]

    def _check_state(self) -> None:
        self._require("priors_", math.ulp(0), 1)

    def _require(self, name: str, least: float, most: float = LARGEST_STATE) -> None:
        if not all(least <= value <= most for value in _numbers(vars(self)[name])):
            raise ValueError(f"{name} is out of range")


class GaussianSpec(BayesSpec):
    """A model whose classes are bells. It works on z-scores, so its state has no units."""

    _state: ClassVar[Mapping[str, Field]] = {
        **BayesSpec._state,
        "_origin": Field(float, "d"),
        "_offset": Field(float, "d"),
        "_unit": Field(float, "d"),  # Each column's deviation: 0 if it is constant.
        "_means": Field(float, "Kd"),
    }

    def _check_state(self) -> None:
        super()._check_state()
        self._require("_unit", 0, math.inf)
        self._require("_means", -LARGEST_STATE)
        for offset, unit in zip(plain(vars(self)["_offset"]), plain(vars(self)["_unit"])):
            if unit and abs(offset) / unit > LARGEST_STATE:
                raise ValueError("_offset is out of range")

    def _too_far(self, i: int, j: int) -> ValueError:
        return ValueError(
            f"Row {i}, column {self._column(j)} of X is over {FARTHEST:g} deviations from the "
            "training rows, which is too far to score: check its units."
        )


@parameters
class GaussianNBSpec(GaussianSpec):
    var_smoothing: float = 1e-9

    _state: ClassVar[Mapping[str, Field]] = {
        **GaussianSpec._state,
        "_variances": Field(float, "Kd"),
        # If any class has one value alone in a varying column: those values, and inf elsewhere.
        "_constants": Field(float, "Kd", optional=True, infinite=True),
    }

    def _check_params(self) -> None:
        super()._check_params()
        check_number("var_smoothing", self.var_smoothing, at_least=0, at_most=MOST_SMOOTHING)

    def _check_state(self) -> None:
        super()._check_state()
        self._require("_variances", FLAT)

    def _no_variance(self, k: int, j: int) -> ValueError:
        return ValueError(
            f"Column {self._column(j)} is constant in class {self._classes[k]!r}, so it has no "
            "density there: raise var_smoothing, say to 1e-9."
        )


@parameters
class DiscriminantSpec(GaussianSpec):
    shrinkage: float = 0.0

    def _check_params(self) -> None:
        super()._check_params()
        check_number("shrinkage", self.shrinkage, at_least=0, at_most=1)

    def _singular(self, k: int | None = None) -> ValueError:
        """The error for class k's covariance, or with no k for the pooled one."""
        if k is None:
            subject, rows = "The pooled covariance", "within the classes"
        else:
            subject, rows = f"The covariance of class {self._classes[k]!r}", "within that class"
        return ValueError(
            f"{subject} is singular: {rows}, a column is constant or a combination of others, "
            "or there are too few rows for the columns. Raise shrinkage, say to 0.1."
        )


class LinearDiscriminantSpec(DiscriminantSpec):
    _state: ClassVar[Mapping[str, Field]] = {
        **GaussianSpec._state,
        "_weights": Field(float, "Kd"),  # Σ⁻¹μₖ
        "_contrasts": Field(float, "KKd", optional=True),  # Σ⁻¹(μₖ − μₗ), if the scores are huge.
    }

    def _check_state(self) -> None:
        super()._check_state()
        for name in {"_weights", "_contrasts"} & vars(self).keys():
            self._require(name, -LARGEST_STATE)


class QuadraticDiscriminantSpec(DiscriminantSpec):
    _state: ClassVar[Mapping[str, Field]] = {
        **GaussianSpec._state,
        "_whiteners": Field(float, "Kdd"),  # Lₖ⁻¹, with zeros for a column that is ignored.
    }

    def _check_state(self) -> None:
        super()._check_state()
        self._require("_whiteners", -LARGEST_STATE)


@parameters
class DiscreteSpec(BayesSpec):
    """A naive Bayes model that counts."""

    alpha: float = 1.0

    def _check_params(self) -> None:
        super()._check_params()
        check_number("alpha", self.alpha, above=0, at_most=MOST_SMOOTHING)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On measurements, which these models are not for.
        return tags


_COUNTS = {"feature_count_": Field(float, "Kd"), "feature_log_prob_": Field(float, "Kd")}


class MultinomialNBSpec(DiscreteSpec):
    _state: ClassVar[Mapping[str, Field]] = {
        **BayesSpec._state,
        **_COUNTS,
        "_alpha": Field(float, optional=True),  # The fit's own, which `set_params` cannot change.
    }

    def _check_state(self) -> None:
        super()._check_state()
        if "_alpha" in vars(self):
            self._require("_alpha", math.ulp(0))
            self._require("feature_count_", 0, math.inf)
        self._require("feature_log_prob_", -LARGEST_STATE, 0)

    def _not_a_count(self, i: int, j: int, value: float) -> ValueError:
        return ValueError(
            "Negative values in data. "
            * (value < 0)
            + f"Row {i}, column {self._column(j)} of X is {value:g}, but MultinomialNB takes "
            f"counts from 0 to {FARTHEST:g}: use GaussianNB for measurements."
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class BernoulliNBSpec(DiscreteSpec):
    _state: ClassVar[Mapping[str, Field]] = {
        **BayesSpec._state,
        **_COUNTS,
        "_log_absent": Field(float, "Kd"),
    }

    def _check_state(self) -> None:
        super()._check_state()
        self._require("feature_log_prob_", -LARGEST_STATE, 0)
        self._require("_log_absent", -LARGEST_STATE, 0)


class CategoricalNBSpec(DiscreteSpec):
    _state: ClassVar[Mapping[str, Field]] = {
        **BayesSpec._state,
        "n_categories_": Field(int, "d"),
        "_values": Field(float, "c"),  # Every column's sorted categories, end to end.
        "_log_probs": Field(float, "Kc"),
    }

    def _spans(self) -> list[slice]:
        """Where each column's categories lie in `_values`."""
        spans, start = [], 0
        for size in plain(vars(self)["n_categories_"]):
            spans.append(slice(start, start + size))
            start += size
        return spans

    def _check_state(self) -> None:
        super()._check_state()
        self._require("n_categories_", 1)
        self._require("_log_probs", -LARGEST_STATE, 0)
        values, spans = plain(vars(self)["_values"]), self._spans()
        in_order = all(values[span] == sorted(set(values[span])) for span in spans)
        if spans[-1].stop != len(values) or not in_order:
            raise ValueError("its categories are not distinct and in order")
