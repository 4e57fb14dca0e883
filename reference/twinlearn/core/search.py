"""The grid search: it lists the candidates, cross-validates each, and refits the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import product
from statistics import fmean
from typing import Any, ClassVar, Self, TypeAlias

from twinlearn.core.checks import check_flag
from twinlearn.core.errors import NotFittedError
from twinlearn.core.estimator import Estimator, clone
from twinlearn.core.inputs import as_list
from twinlearn.core.scoring import UNSEEN, Scoring, scorer
from twinlearn.core.specs.splitting import as_sequence
from twinlearn.core.types import TIE, Data, Label, Matrix, Vector
from twinlearn.core.validation import Folds, Validation, check_estimator

Grid: TypeAlias = Mapping[str, Data]

_METHODS = {"predict", *UNSEEN}  # A search has one only if its model does.


@dataclass(eq=False, repr=False)
class GridSearch(Estimator):
    """A model that chooses its own parameters. Each twin names its `_validation`."""

    _validation: ClassVar[type[Validation]]

    estimator: Any
    param_grid: Grid | Sequence[Grid]
    _: KW_ONLY
    scoring: Scoring = None
    cv: Folds = 5
    refit: bool = True
    pos_label: Label | None = None

    def fit(self, X: Data, y: Data) -> Self:
        """Score every combination on the same folds, then train the best on all the rows."""
        check_flag("refit", self.refit)
        check_estimator(self.estimator)
        grid = candidates(self.param_grid)
        models = [
            clone(self.estimator).set_params(**{k: clone(v) for k, v in params.items()})
            for params in grid
        ]
        data = self._validation(models[0], X, y, self.cv)
        scores = data.scores(models, self.scoring, self.pos_label)
        means = [sum(row) / len(row) for row in scores]
        if all(map(math.isnan, means)):
            raise ValueError(
                "Every candidate's score is undefined on some fold, so none is best: "
                "use fewer folds or another scoring."
            )
        ranks = _ranks(means)
        best = ranks.index(1)
        if self.refit:
            self.best_estimator_ = models[best].fit(data.X, data.y)
        else:
            vars(self).pop("best_estimator_", None)
        self.best_index_, self.best_params_, self.best_score_ = best, grid[best], means[best]
        self.n_splits_ = len(scores[0])
        columns = _columns(scores, means, ranks)
        self.cv_results_ = {"params": grid} | {k: data.hold(v) for k, v in columns.items()}
        return self

    def score(self, X: Data, y: Data) -> float:
        """The best model's score, by the search's own `scoring`."""
        model, twin = self._best(), self._validation
        classes = twin.classes_of(twin.as_labels([*model.classes_, *as_sequence(y, "y")], "y"))
        return float(scorer(twin.metrics, self.scoring, classes, self.pos_label)(model, X, y))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The search's parameters, and with `deep` its model's too, as `estimator__name`."""
        inner = self.estimator.get_params() if deep else {}
        return super().get_params() | {f"estimator__{k}": v for k, v in inner.items()}

    def set_params(self, **params: Any) -> Self:
        """Change the search's parameters, or its model's."""
        inner = [name for name in params if name.startswith("estimator__")]
        super().set_params(**{k: v for k, v in params.items() if k not in inner})
        self.estimator.set_params(**{k.removeprefix("estimator__"): params[k] for k in inner})
        return self

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS and hasattr(vars(self).get("best_estimator_", self.estimator), name):

            def call(X: Data) -> Any:
                return getattr(self._best(), name)(X)

            call.__name__ = name
            return call
        if name in ("classes_", "n_features_in_", "feature_names_in_"):
            return getattr(self._best(), name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")

    def _best(self) -> Any:
        if "best_estimator_" not in vars(self):
            raise NotFittedError("This search has no fitted model: call fit, with refit=True.")
        return self.best_estimator_


def candidates(param_grid: Grid | Sequence[Grid]) -> list[dict[str, Any]]:
    """Every combination in each grid. Names are sorted, and the last changes fastest.

    >>> candidates({"p": [1, 2], "n_neighbors": [3]})
    [{'n_neighbors': 3, 'p': 1}, {'n_neighbors': 3, 'p': 2}]
    """
    grids: Sequence[Any] = param_grid if isinstance(param_grid, (list, tuple)) else [param_grid]
    if not grids or not all(isinstance(grid, Mapping) for grid in grids):
        raise ValueError(
            "param_grid must be a dict from parameters to lists of values, or a list of such "
            f"dicts; got {param_grid!r}."
        )
    found = []
    for grid in grids:
        names = sorted(grid, key=str)
        values = [
            as_list(grid[name], f"param_grid[{name!r}]", "a list of values") for name in names
        ]
        if [] in values:
            raise ValueError(f"param_grid[{names[values.index([])]!r}] is empty: give it a value.")
        found += [dict(zip(map(str, names), choice)) for choice in product(*values)]
    return found


def _ranks(means: Vector) -> list[int]:
    """1 for the best. Tied means share a rank, and undefined ones come last."""
    defined = [mean for mean in means if not math.isnan(mean)]
    return [
        1 + sum(not (b <= a or math.isclose(a, b, rel_tol=TIE)) for b in defined) for a in means
    ]


def _columns(scores: Matrix, means: Vector, ranks: list[int]) -> dict[str, Any]:
    columns = {f"split{j}_test_score": list(column) for j, column in enumerate(zip(*scores))}
    spreads = [math.sqrt(fmean((s - m) ** 2 for s in row)) for row, m in zip(scores, means)]
    return columns | {"mean_test_score": means, "std_test_score": spreads, "rank_test_score": ranks}
