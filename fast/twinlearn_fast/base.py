"""What every fast model starts from: it takes any rows in, and gives arrays back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from twinlearn.core import estimator
from twinlearn.core.files import PathLike
from twinlearn.core.inputs import check_same_length
from twinlearn.core.types import Data, Label
from twinlearn_fast.arrays import Floats, Ints, Labels, as_labels, as_matrix, encode, label_array


class Model(estimator.Model[Floats]):
    """A model whose rows are a float64 array. It may be the user's: copy it to keep or change."""

    @staticmethod
    def _as_rows(X: Data) -> tuple[Floats, int, int]:
        rows = as_matrix(X)
        return rows, rows.shape[0], rows.shape[1]

    @staticmethod
    def _container(values: Sequence[Any], kind: type) -> Labels:
        return np.array(values, dtype=kind) if kind in (float, object) else _exact(values, kind)


def _exact(values: Sequence[Any], kind: type) -> Labels:
    flat = len(values) > 0 and not isinstance(values[0], list)
    return label_array(values) if flat else np.array(values, dtype=kind)


class Transformer(Model, estimator.Transformer[Floats]):
    """Subclasses add `_fit(X)` and `transform(X)`."""


class Classifier(Model, estimator.Classifier[Floats, Ints, Labels]):
    """Subclasses add `_fit(X, y)` and `_predict(X)`, where labels are 0, 1, … K − 1."""

    @staticmethod
    def _encode(y: Data) -> tuple[list[Label], Ints, int]:
        classes, codes = encode(as_labels(y))
        return classes.tolist(), codes, len(codes)

    def _decode(self, codes: Ints) -> Labels:
        return self.classes_.take(codes)

    def _unchecked_query(self, X: Data) -> Floats:
        """`_query`, but a float64 array of the right shape is not searched for NaN or infinity.

        The caller will meet them in its own pass over X, and must then call `as_matrix`.
        """
        shape = (getattr(self, "n_features_in_", None),)
        if type(X) is np.ndarray and X.dtype == np.float64 and X.shape[1:] == shape and len(X):
            return X
        return Model._query(self, X)

    def score(self, X: Data, y: Data) -> float:
        """The share of rows whose label is predicted correctly."""
        from twinlearn_fast.metrics import accuracy_score

        predicted, labels = self.predict(X), as_labels(y)
        check_same_length(X=len(predicted), y=len(labels))
        return accuracy_score(labels, predicted)


def load(path: PathLike) -> Any:
    """Read a model that either twin saved, as a fast model."""
    from twinlearn.core.saving import load_model

    return load_model(path, "twinlearn_fast")
