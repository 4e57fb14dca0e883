"""The loop of cross-validation. A twin supplies the folds, the taking of rows and the metrics."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any, ClassVar, TypeAlias

from twinlearn.core.checks import check_choice, check_whole, plain
from twinlearn.core.estimator import Model, clone
from twinlearn.core.inputs import as_list, check_same_length, column_names
from twinlearn.core.pipeline import Pipeline
from twinlearn.core.scoring import UNSEEN, Scorer, Scoring, outputs, scorer
from twinlearn.core.specs.splitting import KFoldSpec, Splitter, as_sequence
from twinlearn.core.types import Data, Label, Matrix

Folds: TypeAlias = Any  # A number of stratified folds, a splitter, or (train, test) pairs.


class Validation(ABC):
    """One data set and one way to cut it, on which any number of models can be tried."""

    metrics: ClassVar[ModuleType]
    stratified: ClassVar[type[KFoldSpec[Any]]]

    @staticmethod
    @abstractmethod
    def as_rows(X: Data) -> Any:
        """X, checked, as this twin holds rows."""

    @staticmethod
    @abstractmethod
    def as_labels(y: Data, name: str) -> Any:
        """y, checked, as this twin holds labels."""

    @staticmethod
    @abstractmethod
    def classes_of(y: Any) -> list[Label]:
        """The distinct labels, in order."""

    @staticmethod
    @abstractmethod
    def hold(values: Any) -> Any:
        """A list or an array as this twin holds it. A DataFrame stays as it is."""

    @staticmethod
    @abstractmethod
    def take(values: Any, rows: Any) -> Any:
        """These rows of what `hold` gave."""

    @staticmethod
    @abstractmethod
    def in_row_order(parts: Sequence[Any], tests: Sequence[Any]) -> Any:
        """The outputs for each fold's test rows, put back in the order of X."""

    def __init__(self, estimator: Any, X: Data, y: Data, cv: Folds) -> None:
        check_estimator(estimator)
        X = as_sequence(X, "X")
        first = estimator[0] if isinstance(estimator, Pipeline) else estimator
        if isinstance(first, Model):
            # Checked whole, so that an error gives the row's place in X and not in some fold.
            rows = self.as_rows(X)
            X = X if column_names(X) else rows
        self.X, self.y, self.cv = self.hold(X), self.as_labels(y, "y"), cv
        check_same_length(X=len(self.X), y=len(self.y))
        self.classes = self.classes_of(self.y)

    def scores(self, models: Sequence[Any], scoring: Scoring, pos_label: Label | None) -> Matrix:
        """Each model's score on each fold. All the models see the same folds."""
        score = scorer(self.metrics, scoring, self.classes, pos_label)
        folds = [self._try(models, score, train, test) for train, test in self._splits()]
        return [list(scores) for scores in zip(*folds)]

    def predictions(self, model: Any, method: str) -> Any:
        """Each row's output from the copy of the model that was not trained on it."""
        check_choice("method", method, ("predict", *UNSEEN))
        parts, tests = [], []
        for train, test in self._splits(partition=True):
            fitted = clone(model).fit(*self._training(train))
            parts.append(outputs(fitted, method, self.take(self.X, test), self.classes))
            tests.append(test)
        return self.in_row_order(parts, tests)

    def _try(self, models: Sequence[Any], score: Scorer, train: Any, test: Any) -> list[float]:
        training = self._training(train)
        X, y = self.take(self.X, test), self.take(self.y, test)
        return [float(score(clone(model).fit(*training), X, y)) for model in models]

    def _training(self, rows: Any) -> tuple[Any, Any]:
        y = self.take(self.y, rows)
        if len(self.classes) > 1 and y[0] == y[-1] and len(self.classes_of(y)) == 1:
            raise ValueError(
                f"One fold leaves only the class {plain(y[0])!r} to train on: use stratified "
                "folds, and give at least two classes two rows each."
            )
        return self.take(self.X, rows), y

    def _splits(self, partition: bool = False) -> Iterator[tuple[Any, Any]]:
        cv = self.cv
        if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
            check_whole("cv", cv, at_least=2)
            cv = self.stratified(int(cv))
        if isinstance(cv, Splitter):
            return cv.split(self.X, self.y)
        n = len(self.y)
        given = cv.split(self.X, self.y) if hasattr(cv, "split") else cv
        pairs = [_checked_split(pair, n) for pair in given]
        if not pairs:
            raise ValueError("cv gave no splits. A generator runs only once: put it in a list.")
        if partition and sorted(i for _, test in pairs for i in test) != list(range(n)):
            raise ValueError("cross_val_predict needs a cv that tests each row exactly once.")
        return iter(pairs)


def check_estimator(estimator: Any) -> None:
    """Require a model that can be copied and fitted."""
    if isinstance(estimator, type) or not all(hasattr(estimator, m) for m in ("fit", "get_params")):
        raise ValueError(f"estimator must be a model, such as GaussianNB(); got {estimator!r}.")


def _checked_split(pair: Any, n: int) -> tuple[list[int], list[int]]:
    wanted = "a (train, test) pair of row numbers"
    parts = [
        list(map(plain, as_list(part, "Each split of cv", wanted)))
        for part in as_list(pair, "Each split of cv", wanted)
    ]
    numbers = all(type(i) is int and 0 <= i < n for part in parts for i in part)
    if len(parts) != 2 or not (all(parts) and numbers):
        raise ValueError(f"Each split of cv must be {wanted} from 0 to {n - 1}, neither empty.")
    train, test = parts
    if shared := set(train) & set(test):
        raise ValueError(f"cv trains and tests on row {min(shared)}: keep the two parts apart.")
    return train, test
