"""Whether probabilities can be taken at their word (chapter 12)."""

from bisect import bisect_left
from math import inf, log, log1p
from statistics import fmean

from twinlearn.core.specs import metrics as spec
from twinlearn.core.types import Data, Label, Matrix, Vector
from twinlearn.ranking import many_classes, two_classes


def log_loss(
    y_true: Data, y_proba: Data, *, labels: Data | None = None, pos_label: Label | None = None
) -> float:
    """Eq. 12.16, the mean of −ln(the probability given to the true class). Nothing is clipped.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 4), log_loss([1, 0], [0.0, 0.5])
    (0.6931, inf)
    """
    y_proba, table = spec.scores_and_shape(y_proba, "y_proba")
    if table:
        y, P = distributions(y_true, y_proba, labels, pos_label)
        return fmean(surprise(p[k]) for k, p in zip(y, P))
    positive, chances = probabilities(y_true, y_proba, pos_label, labels, "y_proba")
    return fmean(surprise(p) if y_i else surprise_if_not(p) for y_i, p in zip(positive, chances))


def surprise(p: float) -> float:
    """Eq. 12.16, one row's loss: −ln p."""
    return 0.0 - log(p) if p else inf  # Plain −log(1) would be −0.0.


def surprise_if_not(p: float) -> float:
    """Eq. 12.16, the loss of a negative row that was given the probability p: −ln(1 − p)."""
    return -log1p(-p) if p < 1 else inf  # log1p keeps a tiny p, which 1 − p would round away.


def brier_score_loss(
    y_true: Data, y_proba: Data, *, labels: Data | None = None, pos_label: Label | None = None
) -> float:
    """Eq. 12.17, the mean squared distance between the probabilities and what happened.

    >>> brier_score_loss([1, 0], [0.5, 0.0])
    0.125
    """
    y_proba, table = spec.scores_and_shape(y_proba, "y_proba")
    if not table:
        positive, chances = probabilities(y_true, y_proba, pos_label, labels, "y_proba")
        return fmean((p - y_i) ** 2 for y_i, p in zip(positive, chances))
    y, P = distributions(y_true, y_proba, labels, pos_label)
    score = fmean(sum((p_k - (k == y_i)) ** 2 for k, p_k in enumerate(p)) for y_i, p in zip(y, P))
    return score / 2 if len(P[0]) == 2 else score  # Two columns hold the same error twice.


def calibration_curve(
    y_true: Data,
    y_prob: Data,
    *,
    pos_label: Label | None = None,
    n_bins: int = 5,
    strategy: str = "uniform",
) -> tuple[Vector, Vector]:
    """Eq. 12.18, for each bin that has rows: the share that are positive, and their mean p.

    >>> calibration_curve([0, 1, 1, 1], [0.25, 0.25, 0.5, 1.0], n_bins=4)
    ([0.5, 1.0, 1.0], [0.25, 0.5, 1.0])
    """
    spec.check_bins(n_bins, strategy)
    positive, p = probabilities(y_true, y_prob, pos_label, None, "y_prob")
    if strategy == "uniform":
        edges = [b / n_bins for b in range(1, n_bins)]
    else:
        ordered = sorted(p)
        edges = [ordered[(len(p) - 1) * b // int(n_bins)] for b in range(1, n_bins)]
    members: dict[int, list[int]] = {}
    for i, p_i in enumerate(p):
        members.setdefault(bisect_left(edges, p_i), []).append(i)
    bins = [members[b] for b in sorted(members)]
    observed = [fmean(positive[i] for i in rows) for rows in bins]
    return observed, [fmean(p[i] for i in rows) for rows in bins]


def probabilities(
    y_true: Data, y_proba: Data, pos_label: Label | None, labels: Data | None, name: str
) -> tuple[list[bool], Vector]:
    """Eq. 12.16, its input for two classes: whether each row is positive, and 0 ≤ p ≤ 1."""
    positive, p = two_classes(y_true, y_proba, pos_label, labels, name)
    for i, p_i in enumerate(p):
        if not 0 <= p_i <= 1:
            raise spec.not_a_probability(name, i)
    return positive, p


def distributions(
    y_true: Data, y_proba: Data, labels: Data | None, pos_label: Label | None
) -> tuple[list[int], Matrix]:
    """Eq. 12.16, its input as a table: each row's true column, and probabilities that sum to 1."""
    y, P = many_classes(y_true, y_proba, labels, pos_label, "y_proba")
    for i, p in enumerate(P):
        if min(p) < 0 or max(p) > 1:
            raise spec.not_a_probability("y_proba", i)
    for i, p in enumerate(P):
        if abs(sum(p) - 1) > spec.SUM_TOLERANCE:
            raise spec.not_a_distribution("y_proba", i)
    return y, P
