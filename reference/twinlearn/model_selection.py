"""Choosing among models by their scores on rows that they have not seen (chapter 12)."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, ClassVar

from twinlearn import metrics
from twinlearn.core.checks import plain
from twinlearn.core.inputs import as_labels, as_rows
from twinlearn.core.scoring import Scoring
from twinlearn.core.search import GridSearch
from twinlearn.core.types import Data, Label, Vector
from twinlearn.core.validation import Folds, Validation
from twinlearn.significance import corrected_t_test, student_tail
from twinlearn.splitting import KFold, LeaveOneOut, StratifiedKFold, held, take, train_test_split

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
) -> Vector:
    """Eq. 12.22, for each fold, the score of a copy of the model trained on the other folds."""
    return _Validation(estimator, X, y, cv).scores([estimator], scoring, pos_label)[0]


def cross_val_predict(
    estimator: Any, X: Data, y: Data, *, cv: Folds = 5, method: str = "predict"
) -> list[Any]:
    """Eq. 12.22, for each row, the output of a copy of the model trained on the other folds."""
    return list(_Validation(estimator, X, y, cv).predictions(estimator, method))


class _Validation(Validation):
    """Cross-validation on lists."""

    metrics: ClassVar[ModuleType] = metrics
    stratified: ClassVar[type[StratifiedKFold]] = StratifiedKFold
    as_rows = staticmethod(as_rows)
    as_labels = staticmethod(as_labels)
    hold = staticmethod(held)
    take = staticmethod(take)

    @staticmethod
    def classes_of(y: list[Label]) -> list[Label]:
        return sorted(set(y))

    @staticmethod
    def in_row_order(parts: Sequence[Any], tests: Sequence[list[int]]) -> list[Any]:
        found = {i: out for test, part in zip(tests, parts) for i, out in zip(test, plain(part))}
        return [found[i] for i in range(len(found))]


class GridSearchCV(GridSearch):
    """Alg. 12.23, tries every combination of parameters, and keeps the best by cross-validation."""

    _validation = _Validation
