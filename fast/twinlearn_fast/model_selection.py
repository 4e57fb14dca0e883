"""The reference's cross-validation, with X converted once and each fold taken from the array."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from twinlearn.core.scoring import Scoring
from twinlearn.core.search import GridSearch
from twinlearn.core.types import Data, Label
from twinlearn.core.validation import Folds, Validation
from twinlearn_fast import metrics
from twinlearn_fast.arrays import Floats, Ints, Labels, as_labels, as_matrix, encode, floats
from twinlearn_fast.significance import corrected_t_test, student_tail
from twinlearn_fast.splitting import (
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    held,
    take,
    train_test_split,
)

__all__ = [
    "GridSearchCV",
    "KFold",
    "LeaveOneOut",
    "StratifiedKFold",
    "corrected_t_test",
    "cross_val_predict",
    "cross_val_score",
    "student_tail",
    "train_test_split",
]


def cross_val_score(
    estimator: Any,
    X: Data,
    y: Data,
    *,
    scoring: Scoring = None,
    cv: Folds = 5,
    pos_label: Label | None = None,
) -> Floats:
    """Eq. 12.22, for each fold, the score of a copy of the model trained on the other folds."""
    return floats(_Validation(estimator, X, y, cv).scores([estimator], scoring, pos_label)[0])


def cross_val_predict(
    estimator: Any, X: Data, y: Data, *, cv: Folds = 5, method: str = "predict"
) -> Labels:
    """Eq. 12.22, for each row, the output of a copy of the model trained on the other folds."""
    return np.asarray(_Validation(estimator, X, y, cv).predictions(estimator, method))


class _Validation(Validation):
    """Cross-validation on arrays."""

    metrics: ClassVar[ModuleType] = metrics
    stratified: ClassVar[type[StratifiedKFold]] = StratifiedKFold
    as_rows = staticmethod(as_matrix)
    as_labels = staticmethod(as_labels)
    hold = staticmethod(held)
    take = staticmethod(take)

    @staticmethod
    def classes_of(y: Labels) -> list[Label]:
        return list(encode(y)[0].tolist())

    @staticmethod
    def in_row_order(parts: Sequence[Any], tests: Sequence[Ints]) -> Labels:
        found = np.concatenate([held(part) for part in parts])
        ordered = np.empty_like(found)
        ordered[np.concatenate(tests)] = found
        return ordered


class GridSearchCV(GridSearch):
    """Alg. 12.23, tries every combination of parameters, and keeps the best by cross-validation."""

    _validation = _Validation
