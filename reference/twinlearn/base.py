"""What every reference model starts from: it takes any rows in, and gives lists back."""

from collections.abc import Sequence
from typing import Any

from twinlearn.core import estimator
from twinlearn.core.files import PathLike
from twinlearn.core.inputs import as_labels, as_rows, check_same_length
from twinlearn.core.types import Data, Label, Matrix


class Model(estimator.Model[Matrix]):
    """A model whose rows are lists of floats."""

    @staticmethod
    def _as_rows(X: Data) -> tuple[Matrix, int, int]:
        rows = as_rows(X)
        return rows, len(rows), len(rows[0])

    @staticmethod
    def _container(values: Sequence[Any], kind: type) -> list[Any]:
        return list(values)


class Transformer(Model, estimator.Transformer[Matrix]):
    """Subclasses add `_fit(X)` and `transform(X)`."""


class Classifier(Model, estimator.Classifier[Matrix, list[int], list[Label]]):
    """Subclasses add `_fit(X, y)` and `_predict(X)`, where labels are 0, 1, … K − 1."""

    @staticmethod
    def _encode(y: Data) -> tuple[list[Label], list[int], int]:
        labels = as_labels(y)
        position = {label: k for k, label in enumerate(sorted(set(labels)))}
        return list(position), [position[label] for label in labels], len(labels)

    def _decode(self, codes: list[int]) -> list[Label]:
        return [self.classes_[k] for k in codes]

    def score(self, X: Data, y: Data) -> float:
        """The share of rows whose label is predicted correctly."""
        from twinlearn.metrics import accuracy_score

        predicted, labels = self.predict(X), as_labels(y)
        check_same_length(X=len(predicted), y=len(labels))
        return accuracy_score(labels, predicted)


def load(path: PathLike) -> Any:
    """Read a model that either twin saved, as a reference model."""
    from twinlearn.core.saving import load_model

    return load_model(path, "twinlearn")
