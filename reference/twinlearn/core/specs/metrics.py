"""The metrics' argument checks, messages and records."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from twinlearn.core.checks import check_choice, check_number, check_whole, plain
from twinlearn.core.errors import UndefinedMetricWarning, warn
from twinlearn.core.inputs import as_labels
from twinlearn.core.specs.splitting import as_sequence
from twinlearn.core.types import Data, Label, Vector

T = TypeVar("T")
ZeroDivision: TypeAlias = float | str

MAX_CLASSES = 4096  # The confusion matrix has a cell for each pair.
MAX_BINS = 10**6
SUM_TOLERANCE = 1e-4  # How far a row of probabilities may be from summing to 1.

_WHY_UNDEFINED = {
    "precision": "no row is predicted to be in the class",
    "recall": "no row of y_true is in the class",
    "specificity": "every row of y_true is in the class",
    "f1": "the class is in neither y_true nor y_pred",
    "The Matthews correlation": "y_true or y_pred has only one class",
    "Cohen's kappa": "both sets of labels have the same single class",
    "The ROC curve": "it needs both positive and negative rows",
    "The AUC": "it needs both positive and negative rows",
    "The precision-recall curve": "y_true has no positive row",
    "Average precision": "y_true has no positive row",
    "Part of the normalised matrix": "a class has no rows to divide by",
}


class Counts(NamedTuple, Generic[T]):
    """True and false positives, and false and true negatives, of each class against the rest."""

    tp: T
    fp: T
    fn: T
    tn: T


class Sweep(NamedTuple, Generic[T]):
    """Thresholds, falling from inf, and the negative and positive rows at or above each."""

    thresholds: T
    fp: T
    tp: T


# Undefined values


def defined(name: str, value: float) -> float:
    """The value. If it is 0/0, a warning says why."""
    if math.isnan(value):
        say_undefined(name)
    return float(value)


def say_undefined(name: str) -> None:
    """Warn that a metric is 0/0."""
    warn(UndefinedMetricWarning, f"{name} is undefined (nan): {_WHY_UNDEFINED[name]}.")


def defined_rates(
    rate: str, values: Vector, classes: Sequence[object], zero_division: ZeroDivision
) -> Vector:
    """Each class's rate, with 0/0 replaced by `zero_division` or else named in a warning."""
    if zero_division != "warn":
        return [float(zero_division) if math.isnan(value) else value for value in values]
    if missing := [label for label, value in zip(classes, values) if math.isnan(value)]:
        warn(
            UndefinedMetricWarning,
            f"{rate.capitalize()} is undefined (nan) for {_listed(missing)}: "
            f"{_WHY_UNDEFINED[rate]}. Pass zero_division=0 to count it as 0.",
        )
    return values


def check_zero_division(value: object) -> None:
    """Require "warn", 0, 1 or nan."""
    value = plain(value)
    if not (value in ("warn", 0, 1) or (isinstance(value, float) and math.isnan(value))):
        raise ValueError(f"zero_division must be 'warn', 0, 1 or math.nan; got {value!r}.")


# Classes


def check_same_kind(**examples: object) -> None:
    """Require text in all the named inputs or in none, given a label from each."""
    if len({isinstance(label, str) for label in examples.values()}) > 1:
        found = " but ".join(
            f"{name} has {'text' if isinstance(label, str) else 'numbers'}"
            for name, label in examples.items()
        )
        raise ValueError(f"{found}, so they can never match: use one kind of label.")


def merged_classes(true: Iterable[Label], predicted: Iterable[Label]) -> list[Label]:
    """The classes of either set of labels, in order."""
    classes = sorted(set(true) | set(predicted))
    _check_class_count(len(classes))
    return classes


def named_classes(seen: list[Label], labels: Data | None) -> list[Label]:
    """The classes that `labels` lists, in its order, or else those that were seen."""
    if labels is None:
        return seen
    classes = as_labels(labels, "labels")
    check_same_kind(y_true=seen[0], labels=classes[0])
    _check_class_count(len(classes))
    if len(set(classes)) < len(classes):
        raise ValueError(f"labels repeats a class: list each once; got {_listed(classes)}.")
    if set(classes).isdisjoint(seen):
        raise ValueError(f"labels must name some of the classes {_listed(seen)}.")
    return classes


def scored_classes(
    seen: list[Label], labels: Data | None, pos_label: Label | None, average: str | None
) -> list[Label]:
    """The classes whose precision, recall, specificity or F1 is wanted."""
    if average is not None:
        check_choice("average", average, ("binary", "macro", "micro", "weighted"))
    classes = named_classes(seen, labels)
    if average == "binary":
        advice = "pass average='macro', 'micro', 'weighted' or None"
        return [positive_label(sorted({*seen, *classes}), pos_label, advice)]
    if pos_label is not None:
        raise ValueError("pos_label is for average='binary': use labels to choose classes.")
    return classes


def positive_label(
    classes: list[Label],
    pos_label: Label | None,
    advice: str = "score one class against the rest, with y_true as True or False",
) -> Label:
    """The positive one of two classes. It is never guessed from spelling."""
    if len(classes) > 2:
        raise ValueError(f"This is for two classes, but there are {len(classes)}: {advice}.")
    if pos_label is None:
        if set(classes) <= {0, 1} or set(classes) <= {-1, 1}:
            return True if isinstance(classes[0], bool) else 1
        raise ValueError(f"Say which of {_listed(classes)} is positive: pass pos_label.")
    (positive,) = as_labels([pos_label], "pos_label")
    check_same_kind(y_true=classes[0], pos_label=positive)
    if len(classes) == 2 and positive not in classes:
        raise ValueError(f"pos_label must be one of {_listed(classes)}; got {positive!r}.")
    return positive


def _check_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            f"There are {count} classes, and a confusion matrix takes at most {MAX_CLASSES}: "
            "check that these are labels, and not measurements or row numbers."
        )


def _listed(classes: Sequence[object]) -> str:
    return ", ".join(map(repr, classes[:10])) + ", …" * (len(classes) > 10)


# Scores and probabilities


def scores_and_shape(values: Data, name: str) -> tuple[Any, bool]:
    """The scores, and whether they are a table with a column for each class."""
    scores = as_sequence(values, name)
    if getattr(scores, "ndim", 1) > 1:
        return scores, True
    first = plain(next(iter(scores), None))
    return scores, isinstance(first, (list, tuple))


def one_score_a_row(values: Data, name: str) -> Any:
    """The scores, which must not be a table."""
    scores, table = scores_and_shape(values, name)
    if table:
        raise ValueError(f"{name} must be one number a row: pass the positive class's column.")
    return scores


def read_table(read: Callable[[Data], T], values: Data, name: str) -> T:
    """Read a table as if it were X, but under its own name."""
    try:
        return read(values)
    except ValueError as error:
        raise ValueError(re.sub(r"(?<!')\bX\b", name, str(error))) from None


def column_classes(
    seen: list[Label], labels: Data | None, pos_label: Label | None, width: int, name: str
) -> list[Label]:
    """The class of each column of a table of scores."""
    if pos_label is not None:
        raise ValueError(f"pos_label is for one number a row: name {name}'s columns with labels.")
    classes = _covering(seen, labels)
    if len(classes) != width or width < 2:
        raise ValueError(
            f"{name} has {width} columns, for the classes {_listed(classes)}: give a column for "
            "each of two or more classes, and name them with labels=model.classes_."
        )
    return classes


def scored_label(seen: list[Label], labels: Data | None, pos_label: Label | None) -> Label:
    """The class that one score a row stands for: `pos_label`, or the second of two `labels`."""
    classes = _covering(seen, labels)
    if labels is not None and pos_label is None and len(classes) == 2:
        return classes[1]
    return positive_label(classes, pos_label, "give a column of scores for each class")


def _covering(seen: list[Label], labels: Data | None) -> list[Label]:
    classes = named_classes(seen, labels)
    if missing := sorted(set(seen) - set(classes)):
        raise ValueError(f"y_true has {_listed(missing)}, which labels lacks: list every class.")
    return classes


def not_a_probability(name: str, row: int) -> ValueError:
    """The error for a value outside [0, 1]."""
    return ValueError(f"Row {row} of {name} is not between 0 and 1: pass predict_proba's output.")


def not_a_distribution(name: str, row: int) -> ValueError:
    """The error for a row whose probabilities do not add up."""
    return ValueError(f"Row {row} of {name} does not sum to 1: give every class's probability.")


def check_ranking_average(average: str | None, multi_class: str = "ovr") -> None:
    """Require a way to combine the classes' areas."""
    check_choice("multi_class", multi_class, ("ovr", "ovo"))
    if multi_class == "ovo":
        check_choice("With multi_class='ovo', average", average, ("macro",))
    elif average is not None:
        check_choice("average", average, ("macro", "weighted"))


def relative_costs(cost_fn: float, cost_fp: float) -> tuple[float, float]:
    """The two costs as shares of the larger, so that no total overflows."""
    check_number("cost_fn", cost_fn, at_least=0)
    check_number("cost_fp", cost_fp, at_least=0)
    larger = float(max(cost_fn, cost_fp))
    if not larger:
        raise ValueError("cost_fn and cost_fp are both 0: give one kind of mistake a cost.")
    return float(cost_fn) / larger, float(cost_fp) / larger


def check_bins(n_bins: int, strategy: str) -> None:
    """Require a number of bins, and a way to place them."""
    check_whole("n_bins", n_bins, at_least=1)
    check_number("n_bins", n_bins, at_most=MAX_BINS)
    check_choice("strategy", strategy, ("uniform", "quantile"))


def check_curve(x: Vector) -> None:
    """Require two or more points that run in one direction."""
    if len(x) < 2 or sorted(x) not in (x, x[::-1]):
        raise ValueError("x must have two or more values, in rising or falling order.")
