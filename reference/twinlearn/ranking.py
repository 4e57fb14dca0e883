"""How well scores put positive rows above negative ones (chapter 12).

Every curve comes from one sweep of the threshold, from above the highest score to the lowest.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, permutations
from math import inf, isnan, nan
from typing import TypeAlias

from twinlearn.confusion import precision, share, weighted_mean
from twinlearn.core.inputs import as_labels, as_numbers, as_rows, check_same_length
from twinlearn.core.specs import metrics as spec
from twinlearn.core.specs.metrics import Sweep
from twinlearn.core.types import TIE, Data, Label, Matrix, Vector

Area: TypeAlias = Callable[[Sequence[bool], Vector], float]


def threshold_counts(positive: Sequence[bool], scores: Vector) -> Sweep[Vector]:
    """Alg. 12.11, the false and true positives at each threshold. Equal scores pass together.

    >>> threshold_counts([True, True, False, False], [0.9, 0.5, 0.5, 0.1])
    Sweep(thresholds=[inf, 0.9, 0.5, 0.1], fp=[0, 0, 1, 2], tp=[0, 1, 2, 2])
    """
    rows = Counter(zip(scores, positive))
    thresholds = [inf, *sorted(set(scores), reverse=True)]
    fp: Vector = list(accumulate(rows[t, False] for t in thresholds))
    tp: Vector = list(accumulate(rows[t, True] for t in thresholds))
    return Sweep(thresholds, fp, tp)


def roc_curve(
    y_true: Data, y_score: Data, *, pos_label: Label | None = None, drop_intermediate: bool = True
) -> tuple[Vector, Vector, Vector]:
    """Eq. 12.12, the false positive rates, the true positive rates and their thresholds.

    >>> roc_curve([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1])
    ([0.0, 0.0, 0.5, 1.0], [0.0, 0.5, 1.0, 1.0], [inf, 0.9, 0.5, 0.1])
    """
    thresholds, fp, tp = threshold_counts(*two_classes(y_true, y_score, pos_label))
    if not (fp[-1] and tp[-1]):
        spec.say_undefined("The ROC curve")
    steps = [(fp[i] - fp[i - 1], tp[i] - tp[i - 1]) for i in range(1, len(fp))]
    # A point between two equal steps lies on the line that joins its neighbours.
    needed = [True, *(i == 0 or a != b for i, (a, b) in enumerate(pairwise(steps))), True]
    kept = [i for i in range(len(fp)) if needed[i] or not drop_intermediate]
    fpr, tpr = [share(fp[i], fp[-1]) for i in kept], [share(tp[i], tp[-1]) for i in kept]
    return fpr, tpr, [thresholds[i] for i in kept]


def auc(x: Data, y: Data) -> float:
    """Eq. 12.13, the area under a curve, as a sum of trapezoids.

    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    xs, ys = as_numbers(x, "x"), as_numbers(y, "y")
    check_same_length(x=len(xs), y=len(ys))
    spec.check_curve(xs)
    return sum(abs(x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(zip(xs, ys)))


def roc_area(positive: Sequence[bool], scores: Vector) -> float:
    """Eq. 12.13, the chance that a positive row outscores a negative one, with ties as halves."""
    _, fp, tp = threshold_counts(positive, scores)
    return share(auc(fp, tp), fp[-1] * tp[-1])


def roc_auc_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    multi_class: str = "ovr",
    labels: Data | None = None,
    pos_label: Label | None = None,
) -> float | Vector:
    """Eq. 12.13, the area under the ROC curve, from one score a row or one for each class.

    >>> roc_auc_score([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1])
    0.875
    """
    spec.check_ranking_average(average, multi_class)
    y_score, table = spec.scores_and_shape(y_score, "y_score")
    if not table:
        return spec.defined("The AUC", roc_area(*two_classes(y_true, y_score, pos_label, labels)))
    y, S = many_classes(y_true, y_score, labels, pos_label)
    if multi_class == "ovo":
        return spec.defined("The AUC", one_vs_one_area(y, S))
    return one_vs_rest_area("The AUC", roc_area, y, S, average)


def one_vs_rest_area(
    name: str, area: Area, y: list[int], S: Matrix, average: str | None
) -> float | Vector:
    """Eq. 12.7, each class's area against the rest, or the mean over the classes that have rows."""
    areas = [area([y_i == k for y_i in y], list(column)) for k, column in enumerate(zip(*S))]
    if average is None:
        if any(map(isnan, areas)):
            spec.say_undefined(name)
        return areas
    sizes = [y.count(k) for k in range(len(areas))]
    weights = sizes if average == "weighted" else [size > 0 for size in sizes]
    return spec.defined(name, weighted_mean(areas, weights))


def one_vs_one_area(y: list[int], S: Matrix) -> float:
    """Eq. 12.13, the mean area of class j against class k alone, over all ordered pairs."""
    areas = []
    for j, k in permutations(sorted(set(y)), 2):
        rows = [i for i, y_i in enumerate(y) if y_i in (j, k)]
        areas.append(roc_area([y[i] == j for i in rows], [S[i][j] for i in rows]))
    return sum(areas) / len(areas) if areas else nan


def precision_recall_curve(
    y_true: Data, y_score: Data, *, pos_label: Label | None = None
) -> tuple[Vector, Vector, Vector]:
    """Eq. 12.14, precision and recall at rising thresholds, then the end point (1, 0).

    >>> precision_recall_curve([1, 0], [0.9, 0.1])
    ([0.5, 1.0, 1.0], [1.0, 1.0, 0.0], [0.1, 0.9])
    """
    sweep = threshold_counts(*two_classes(y_true, y_score, pos_label))
    thresholds, fp, tp = (list(reversed(values[1:])) for values in sweep)  # Without t = ∞.
    if not tp[0]:
        spec.say_undefined("The precision-recall curve")
    precisions = [precision(hits, alarms) for hits, alarms in zip(tp, fp)]
    recalls = [share(hits, tp[0]) for hits in tp]  # The lowest threshold finds every positive.
    return [*precisions, 1.0], [*recalls, 0.0], thresholds


def precision_area(positive: Sequence[bool], scores: Vector) -> float:
    """Eq. 12.14, average precision: Σₘ (Rₘ − Rₘ₋₁)·Pₘ."""
    _, fp, tp = threshold_counts(positive, scores)
    gains = [after - before for before, after in pairwise(tp)]
    return weighted_mean(list(map(precision, tp[1:], fp[1:])), gains)


def average_precision_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    labels: Data | None = None,
    pos_label: Label | None = None,
) -> float | Vector:
    """Eq. 12.14, the mean, over the positive rows, of the precision at each one's score.

    >>> average_precision_score([1, 0, 0, 1], [4, 3, 2, 1])
    0.75
    """
    spec.check_ranking_average(average)
    y_score, table = spec.scores_and_shape(y_score, "y_score")
    if not table:
        area = precision_area(*two_classes(y_true, y_score, pos_label, labels))
        return spec.defined("Average precision", area)
    y, S = many_classes(y_true, y_score, labels, pos_label)
    return one_vs_rest_area("Average precision", precision_area, y, S, average)


def best_threshold(
    y_true: Data, y_score: Data, *, cost_fn: float, cost_fp: float, pos_label: Label | None = None
) -> float:
    """Eq. 12.15, the highest threshold t with the least cost c_FN·FN + c_FP·FP.

    Rows with score ≥ t are predicted positive, so inf means that none should be.

    >>> best_threshold([1, 0, 0, 1, 0], [5, 4, 3, 2, 1], cost_fn=3, cost_fp=1)
    2.0
    """
    c_fn, c_fp = spec.relative_costs(cost_fn, cost_fp)
    thresholds, fp, tp = threshold_counts(*two_classes(y_true, y_score, pos_label))
    costs = [c_fn * (tp[-1] - hits) + c_fp * alarms for hits, alarms in zip(tp, fp)]
    least = min(costs) * (1 + TIE)
    return next(t for t, cost in zip(thresholds, costs) if cost <= least)


def cost_threshold(cost_fn: float, cost_fp: float) -> float:
    """Eq. 12.15, the best threshold on true probabilities: c_FP / (c_FP + c_FN).

    >>> cost_threshold(cost_fn=4, cost_fp=1)
    0.2
    """
    c_fn, c_fp = spec.relative_costs(cost_fn, cost_fp)
    return c_fp / (c_fp + c_fn)


def two_classes(
    y_true: Data,
    y_score: Data,
    pos_label: Label | None,
    labels: Data | None = None,
    name: str = "y_score",
) -> tuple[list[bool], Vector]:
    """Alg. 12.11, its input: whether each row is positive, and its score."""
    y, scores = as_labels(y_true, "y_true"), as_numbers(spec.one_score_a_row(y_score, name), name)
    check_same_length(y_true=len(y), **{name: len(scores)})
    positive = spec.scored_label(sorted(set(y)), labels, pos_label)
    return [label == positive for label in y], scores


def many_classes(
    y_true: Data, y_score: Data, labels: Data | None, pos_label: Label | None, name: str = "y_score"
) -> tuple[list[int], Matrix]:
    """Alg. 12.11, its input for several classes: each row's true column, and its scores."""
    y, S = as_labels(y_true, "y_true"), spec.read_table(as_rows, y_score, name)
    check_same_length(y_true=len(y), **{name: len(S)})
    classes = spec.column_classes(sorted(set(y)), labels, pos_label, len(S[0]), name)
    column = {label: k for k, label in enumerate(classes)}
    return [column[label] for label in y], S
