"""The reference's scores for probabilities, in a few passes and with no one-hot table."""

import numpy as np

from twinlearn.core.specs import metrics as spec
from twinlearn.core.types import Data, Label
from twinlearn_fast.arrays import Bools, Floats, Ints, blocks
from twinlearn_fast.ranking import many_classes, two_classes


def log_loss(
    y_true: Data, y_proba: Data, *, labels: Data | None = None, pos_label: Label | None = None
) -> float:
    """Eq. 12.16, the mean of −ln(the probability given to the true class). Nothing is clipped."""
    y_proba, table = spec.scores_and_shape(y_proba, "y_proba")
    with np.errstate(divide="ignore"):  # ln 0 is −inf, and that is the answer.
        if table:
            y, P = distributions(y_true, y_proba, labels, pos_label)
            return 0.0 - float(np.log(P[np.arange(len(y)), y]).mean())
        positive, p = probabilities(y_true, y_proba, pos_label, labels, "y_proba")
        total = np.log(p.compress(positive)).sum() + np.log1p(-p.compress(~positive)).sum()
    return 0.0 - float(total) / len(p)


def brier_score_loss(
    y_true: Data, y_proba: Data, *, labels: Data | None = None, pos_label: Label | None = None
) -> float:
    """Eq. 12.17, the mean squared distance between the probabilities and what happened."""
    y_proba, table = spec.scores_and_shape(y_proba, "y_proba")
    if not table:
        positive, p = probabilities(y_true, y_proba, pos_label, labels, "y_proba")
        errors = p - positive
        return float(errors @ errors) / len(p)
    y, P = distributions(y_true, y_proba, labels, pos_label)
    total = 0.0
    for rows in blocks(*P.shape):
        errors = P[rows].copy()
        errors[np.arange(len(errors)), y[rows]] -= 1
        total += float(np.vdot(errors, errors))
    return total / len(y) / (2 if P.shape[1] == 2 else 1)  # Two columns hold the same error twice.


def calibration_curve(
    y_true: Data,
    y_prob: Data,
    *,
    pos_label: Label | None = None,
    n_bins: int = 5,
    strategy: str = "uniform",
) -> tuple[Floats, Floats]:
    """Eq. 12.18, for each bin that has rows: the share that are positive, and their mean p."""
    spec.check_bins(n_bins, strategy)
    positive, p = probabilities(y_true, y_prob, pos_label, None, "y_prob")
    # Once sorted, a bin is a run of values: only the edges are searched for, and not each row.
    ordered, positives = np.sort(p), np.sort(p.compress(positive))
    b = np.arange(1, int(n_bins) + 1)
    edges = b / len(b) if strategy == "uniform" else ordered[(len(p) - 1) * b // len(b)]
    ends = ordered.searchsorted(edges, side="right")
    sizes = np.diff(ends, prepend=0)
    hits = np.diff(positives.searchsorted(edges, side="right"), prepend=0)
    used = sizes > 0
    return hits[used] / sizes[used], np.add.reduceat(ordered, (ends - sizes)[used]) / sizes[used]


def probabilities(
    y_true: Data, y_proba: Data, pos_label: Label | None, labels: Data | None, name: str
) -> tuple[Bools, Floats]:
    """Whether each row is positive, and its probability, checked."""
    positive, p = two_classes(y_true, y_proba, pos_label, labels, name)
    _check_range(p, name)
    return positive, p


def distributions(
    y_true: Data, y_proba: Data, labels: Data | None, pos_label: Label | None
) -> tuple[Ints, Floats]:
    """Each row's true column, and its (n, K) probabilities, checked."""
    y, P = many_classes(y_true, y_proba, labels, pos_label, "y_proba")
    _check_range(P, "y_proba")
    wrong = abs(P @ np.ones(P.shape[1]) - 1) > spec.SUM_TOLERANCE
    if wrong.any():
        raise spec.not_a_distribution("y_proba", int(wrong.argmax()))
    return y, P


def _check_range(p: Floats, name: str) -> None:
    if p.min() < 0 or p.max() > 1:
        raise spec.not_a_probability(name, int(((p < 0) | (p > 1)).nonzero()[0][0]))
