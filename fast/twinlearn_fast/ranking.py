"""The reference's curves and areas, from sorted values and binary search.

Sorting values is several times quicker than sorting rows by them. How many rows of a class lie
below a score is then a `searchsorted`, and these are the same whole numbers that the sweep counts.
"""

import math
from collections.abc import Callable
from itertools import permutations
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.inputs import check_same_length
from twinlearn.core.specs import metrics as spec
from twinlearn.core.specs.metrics import Sweep
from twinlearn.core.types import TIE, Data, Label
from twinlearn_fast.arrays import (
    Bools,
    Floats,
    Ints,
    Labels,
    as_labels,
    as_matrix,
    as_vector,
    floats,
)
from twinlearn_fast.confusion import share, weighted_mean
from twinlearn_fast.counting import coded, places

Area: TypeAlias = Callable[[Bools, Floats], float]


def threshold_counts(positive: ArrayLike, scores: ArrayLike) -> Sweep[Labels]:
    """Alg. 12.11, the false and true positives at each threshold. Equal scores pass together."""
    scores = floats(scores)
    positives = _sorted(scores, np.asarray(positive, dtype=bool))
    rising = np.append(scores, np.inf)
    rising.sort()
    starts = _run_starts(rising)
    thresholds = rising.take(starts)
    tp = np.bincount(thresholds.searchsorted(positives), minlength=len(starts))[::-1].cumsum()
    return Sweep(thresholds[::-1], len(scores) - starts[::-1] - tp, tp)


def roc_curve(
    y_true: Data, y_score: Data, *, pos_label: Label | None = None, drop_intermediate: bool = True
) -> tuple[Floats, Floats, Floats]:
    """Eq. 12.12, the false positive rates, the true positive rates and their thresholds."""
    thresholds, fp, tp = threshold_counts(*two_classes(y_true, y_score, pos_label))
    if not (fp[-1] and tp[-1]):
        spec.say_undefined("The ROC curve")
    if drop_intermediate:
        needed = np.ones(len(fp), dtype=bool)
        needed[2:-1] = np.logical_or(np.diff(fp[1:], 2), np.diff(tp[1:], 2))
        kept = needed.nonzero()[0]
        thresholds, fp, tp = thresholds[kept], fp[kept], tp[kept]
    return share(fp, fp[-1]), share(tp, tp[-1]), thresholds


def auc(x: Data, y: Data) -> float:
    """Eq. 12.13, the area under a curve, as a sum of trapezoids."""
    xs, ys = as_vector(x, "x"), as_vector(y, "y")
    check_same_length(x=len(xs), y=len(ys))
    with np.errstate(over="ignore", invalid="ignore"):
        widths = np.diff(xs)
        if len(xs) < 2 or widths.min() < 0 < widths.max():
            spec.check_curve(xs.tolist())
        return float(abs(widths) @ (ys[1:] + ys[:-1])) / 2


def roc_area(positive: Bools, scores: Floats) -> float:
    """Eq. 12.13, the chance that a positive row outscores a negative one, with ties as halves."""
    return _win_share(_sorted(scores, positive), _sorted(scores, ~positive))


def _win_share(a: Floats, b: Floats) -> float:
    """The share of pairs in which the score from a is the higher. Both are sorted."""
    if not (len(a) and len(b)):
        return math.nan
    pairs, swap = len(a) * len(b), len(a) > len(b)
    few, many = (b, a) if swap else (a, b)
    below = many.searchsorted(few)
    tied = (many.take(below, mode="clip") == few).nonzero()[0]  # Only these need a second search.
    ties = many.searchsorted(few.take(tied), side="right") - below.take(tied)
    halves = 2 * int(below.sum()) + int(ties.sum())
    return (2 * pairs - halves if swap else halves) / (2 * pairs)


def roc_auc_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    multi_class: str = "ovr",
    labels: Data | None = None,
    pos_label: Label | None = None,
) -> float | Floats:
    """Eq. 12.13, the area under the ROC curve, from one score a row or one for each class."""
    spec.check_ranking_average(average, multi_class)
    y_score, table = spec.scores_and_shape(y_score, "y_score")
    if not table:
        return spec.defined("The AUC", roc_area(*two_classes(y_true, y_score, pos_label, labels)))
    y, S = many_classes(y_true, y_score, labels, pos_label)
    if multi_class == "ovo":
        return spec.defined("The AUC", one_vs_one_area(y, S))
    return one_vs_rest_area("The AUC", roc_area, y, S, average)


def one_vs_rest_area(
    name: str, area: Area, y: Ints, S: Floats, average: str | None
) -> float | Floats:
    """Eq. 12.7, each class's area against the rest, or the mean over the classes that have rows."""
    areas = floats([area(y == k, np.ascontiguousarray(column)) for k, column in enumerate(S.T)])
    if average is None:
        if np.isnan(areas).any():
            spec.say_undefined(name)
        return areas
    sizes = np.bincount(y, minlength=len(areas))
    return spec.defined(name, weighted_mean(areas, sizes if average == "weighted" else sizes > 0))


def one_vs_one_area(y: Ints, S: Floats) -> float:
    """Eq. 12.13, the mean area of class j against class k alone, over all ordered pairs."""
    ordered = {k: np.sort(S[y == k].T.copy()) for k in np.bincount(y).nonzero()[0]}  # (K, nₖ)
    areas = [_win_share(ordered[j][j], ordered[k][j]) for j, k in permutations(ordered, 2)]
    return sum(areas) / len(areas) if areas else math.nan


def precision_recall_curve(
    y_true: Data, y_score: Data, *, pos_label: Label | None = None
) -> tuple[Floats, Floats, Floats]:
    """Eq. 12.14, precision and recall at rising thresholds, then the end point (1, 0)."""
    thresholds, fp, tp = (
        values[:0:-1] for values in threshold_counts(*two_classes(y_true, y_score, pos_label))
    )
    if not tp[0]:
        spec.say_undefined("The precision-recall curve")
    return np.append(tp / (tp + fp), 1.0), np.append(share(tp, tp[0]), 0.0), thresholds


def precision_area(positive: Bools, scores: Floats) -> float:
    """Eq. 12.14, average precision. Only a positive row's score can raise the recall."""
    positives, negatives = _sorted(scores, positive), _sorted(scores, ~positive)
    if not len(positives):
        return math.nan
    starts = _run_starts(positives)
    tp = len(positives) - starts
    fp = len(negatives) - negatives.searchsorted(positives.take(starts))
    return float(np.diff(starts, append=len(positives)) @ (tp / (tp + fp))) / len(positives)


def average_precision_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    labels: Data | None = None,
    pos_label: Label | None = None,
) -> float | Floats:
    """Eq. 12.14, the mean, over the positive rows, of the precision at each one's score."""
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
    """
    c_fn, c_fp = spec.relative_costs(cost_fn, cost_fp)
    thresholds, fp, tp = threshold_counts(*two_classes(y_true, y_score, pos_label))
    costs = c_fn * (tp[-1] - tp) + c_fp * fp
    return float(thresholds[(costs <= costs.min() * (1 + TIE)).argmax()])


def cost_threshold(cost_fn: float, cost_fp: float) -> float:
    """Eq. 12.15, the best threshold on true probabilities: c_FP / (c_FP + c_FN)."""
    c_fn, c_fp = spec.relative_costs(cost_fn, cost_fp)
    return c_fp / (c_fp + c_fn)


def two_classes(
    y_true: Data,
    y_score: Data,
    pos_label: Label | None,
    labels: Data | None = None,
    name: str = "y_score",
) -> tuple[Bools, Floats]:
    """Whether each row is positive, and its score."""
    y, scores = as_labels(y_true, "y_true"), as_vector(spec.one_score_a_row(y_score, name), name)
    check_same_length(y_true=len(y), **{name: len(scores)})
    # Two comparisons show that there are at most two classes, with no sort.
    like_first = y == y[:1]
    other = int(like_first.argmin())
    two = (like_first | (y == y[other : other + 1])).all()
    seen = sorted({y.item(0), y.item(other)}) if two else coded(y)[0]
    positive = spec.scored_label(seen, labels, pos_label)
    if positive not in seen:
        return np.zeros_like(like_first), scores
    return like_first if positive == y.item(0) else ~like_first, scores


def many_classes(
    y_true: Data, y_score: Data, labels: Data | None, pos_label: Label | None, name: str = "y_score"
) -> tuple[Ints, Floats]:
    """Each row's true column, and its (n, K) scores."""
    y, S = as_labels(y_true, "y_true"), spec.read_table(as_matrix, y_score, name)
    check_same_length(y_true=len(y), **{name: len(S)})
    seen, codes = coded(y)
    classes = spec.column_classes(seen, labels, pos_label, S.shape[1], name)
    return codes if classes == seen else places(seen, classes).take(codes), S


def _sorted(scores: Floats, chosen: Bools) -> Floats:
    values = scores.compress(chosen)
    values.sort()
    return values


def _run_starts(ordered: Floats) -> Ints:
    """Where each distinct value first stands."""
    return np.asarray(np.concatenate(([True], ordered[1:] != ordered[:-1])).nonzero()[0])
