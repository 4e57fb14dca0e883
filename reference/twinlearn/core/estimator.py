"""The estimator contract: parameters, fitting, and the checks on the way in.

A model is a spec from `core.specs`, which has its parameters, joined to a twin's base class,
which has its containers. What the model itself adds is mathematics: `_fit` and `_predict`.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, Self, TypeVar, cast, dataclass_transform

from twinlearn.core.checks import plain
from twinlearn.core.errors import NotFittedError
from twinlearn.core.inputs import check_same_length, column_names
from twinlearn.core.state import Field
from twinlearn.core.types import Data, Label

T = TypeVar("T")
Rows = TypeVar("Rows")  # A twin's checked X.
Codes = TypeVar("Codes")  # A twin's labels, as positions in `classes_`.
Labels = TypeVar("Labels")  # A twin's labels, as users see them.


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: type[T]) -> type[T]:
    """Make a class's annotated attributes its keyword arguments."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


class derived(Generic[T]):
    """A property of a fitted model that is worked out on first use, and again after each fit."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, model: Any, owner: type | None = None) -> T:
        if model is None:
            return cast(T, self)
        try:
            value: T = model._derived[self.name]
        except (AttributeError, KeyError):
            model._check_fitted()
            value = model._derived[self.name] = self.compute(model)
        return value


def _defaults(model: Any) -> dict[str, Any]:
    return {field.name: field.default for field in fields(model)}


def clone(model: T) -> T:
    """An unfitted model with the same parameters. It may be any with `get_params`."""
    if isinstance(model, (list, tuple)):
        return cast(T, type(model)(map(clone, model)))
    if isinstance(model, type) or not hasattr(model, "get_params"):
        return copy.deepcopy(model)
    params = cast(Estimator, model).get_params(deep=False)
    return type(model)(**{name: clone(value) for name, value in params.items()})


class Estimator:
    """Parameters that are stored as given and checked on use, as scikit-learn expects."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name."""
        return {name: getattr(self, name) for name in _defaults(self)}

    def set_params(self, **params: Any) -> Self:
        """Change parameters. Call `fit` again to train with them."""
        self._check_names(params)
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = _defaults(self)
        given = self.get_params(deep=False).items()
        changed = [f"{k}={v!r}" for k, v in given if repr(v) != repr(defaults[k])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so only then is it imported."""
        from sklearn.utils import ClassifierTags, Tags, TargetTags, TransformerTags

        predicts = hasattr(self, "predict")
        return Tags(
            estimator_type="classifier" if predicts else None,
            target_tags=TargetTags(required=predicts),
            classifier_tags=ClassifierTags() if predicts else None,
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
        )

    def _check_names(self, params: Mapping[str, Any]) -> None:
        known = self.get_params()
        for name in params:
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}; it has {', '.join(known)}."
                )


class Spec(Estimator):
    """The part of a model that is the same in both twins."""

    _state: ClassVar[Mapping[str, Field]] = {}  # The fitted attributes that are saved.

    n_features_in_: int
    _names: list[str] | None  # The training columns' names, if they had any.
    _derived: dict[str, Any]  # What `derived` properties have worked out since the last fit.
    _classes: list[Label]  # `classes_` as a plain list, in a classifier.

    def _check_params(self) -> None:
        """Raise ValueError for a bad parameter."""

    def _check_state(self) -> None:
        """Raise ValueError if a loaded state, whose shapes are right, still makes no sense."""

    def _column(self, j: int) -> str:
        """How a message names a column."""
        return repr(self._names[j]) if self._names else str(j)

    def __sklearn_is_fitted__(self) -> bool:
        return "n_features_in_" in vars(self)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")


class Model(Spec, ABC, Generic[Rows]):
    """Anything that learns from rows. Each twin supplies the abstract methods once."""

    @staticmethod
    @abstractmethod
    def _as_rows(X: Data) -> tuple[Rows, int, int]:
        """X, checked, with its numbers of rows and columns."""

    @staticmethod
    @abstractmethod
    def _container(values: Sequence[Any], kind: type) -> Any:
        """Plain nested lists as this twin holds them."""

    def _draft(self) -> Self:
        """A blank copy to train, so that a fit that fails leaves this model as it was."""
        draft = type(self)(**{name: plain(value) for name, value in self.get_params().items()})
        draft._check_params()
        return draft

    def _adopt(self, draft: Self) -> Self:
        """Take over what a draft has learnt."""
        stale = {*self._state, "feature_names_in_"}
        # scikit-learn's tools hang attributes of their own on a model, and expect them to stay.
        kept = {k: v for k, v in vars(self).items() if not (k in stale or hasattr(type(self), k))}
        self.__dict__ = kept | vars(draft) | self.get_params()
        return self

    def _remember_columns(self, d: int, names: list[str] | None) -> None:
        self.n_features_in_, self._names, self._derived = d, names, {}
        if names:
            self.feature_names_in_ = self._container(names, object)

    def _query(self, X: Data) -> Rows:
        """Rows to predict on, checked against the training columns."""
        self._check_fitted()
        rows, _, d = self._as_rows(X)
        self._check_columns(d, column_names(X))
        return rows

    def _check_columns(self, d: int, names: list[str] | None) -> None:
        if names and self._names and names != self._names:
            raise ValueError(
                f"The columns of X are {names}, but the model was fitted on {self._names}: "
                "pass the same columns in the same order."
            )
        if d != self.n_features_in_:
            raise ValueError(
                f"X has {d} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )


class Transformer(Model[Rows]):
    """A model that learns from X alone, and returns new rows."""

    @abstractmethod
    def _fit(self, X: Rows) -> None: ...

    @abstractmethod
    def transform(self, X: Data) -> Rows: ...

    def fit(self, X: Data, y: Data | None = None) -> Self:
        """Learn from the rows of X. y is ignored."""
        draft = self._draft()
        rows, _, d = self._as_rows(X)
        draft._remember_columns(d, column_names(X))
        draft._fit(rows)
        return self._adopt(draft)

    def fit_transform(self, X: Data, y: Data | None = None) -> Rows:
        """Learn from X, then transform it."""
        return self.fit(X).transform(X)


class Classifier(Model[Rows], Generic[Rows, Codes, Labels]):
    """A model that predicts labels. Its mathematics sees them as 0, 1, … K − 1."""

    classes_: Labels

    @staticmethod
    @abstractmethod
    def _encode(y: Data) -> tuple[list[Label], Codes, int]:
        """The sorted classes, each row's position among them, and the number of rows."""

    @abstractmethod
    def _decode(self, codes: Codes) -> Labels:
        """The classes at these positions."""

    @abstractmethod
    def _fit(self, X: Rows, y: Codes) -> None: ...

    @abstractmethod
    def _predict(self, X: Rows) -> Codes: ...

    def fit(self, X: Data, y: Data) -> Self:
        """Learn from the rows of X and their labels y."""
        draft = self._draft()
        rows, n, d = self._as_rows(X)
        classes, codes, n_labels = self._encode(y)
        check_same_length(X=n, y=n_labels)
        draft._remember_columns(d, column_names(X))
        draft._remember_classes(classes)
        draft._fit(rows, codes)
        return self._adopt(draft)

    def predict(self, X: Data) -> Labels:
        """A label for each row of X."""
        return self._decode(self._predict(self._query(X)))

    def _resume(self, X: Data, classes: list[Label]) -> tuple[Self, Rows]:
        """A draft for `partial_fit`, with this model's columns if it has any, and the new rows."""
        draft = self._draft()
        rows, _, d = self._as_rows(X)
        names = column_names(X)
        if self.__sklearn_is_fitted__():
            self._check_columns(d, names)
            names = self._names
        draft._remember_columns(d, names)
        draft._remember_classes(classes)
        return draft, rows

    def _remember_classes(self, classes: list[Label]) -> None:
        if len(classes) < 2:
            raise ValueError(
                f"y has only one class, {classes[0]!r}: a classifier needs rows from two or more."
            )
        self._classes = classes
        self.classes_ = self._container(classes, type(classes[0]))
