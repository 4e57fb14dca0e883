"""Every model on the same folds, ranked, with the leads that could be luck marked as such."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from time import perf_counter
from types import ModuleType
from typing import Any

from twinlearn.core.checks import check_choice, plain
from twinlearn.core.errors import ConvergenceWarning, UndefinedMetricWarning
from twinlearn.core.scoring import scorer
from twinlearn.tables.cautions import cautions
from twinlearn.tables.models import RECIPES, Fold, by_name, chosen_twin, heard, model_name, splits
from twinlearn.tables.table import Table

BASELINE = "baseline"
LEVEL = 0.05
TIGHT = 1e-10  # The `tol` at which the twins' optima are held to agree.

_OF_LABELS = {
    "accuracy": ("accuracy_score", {}),
    "balanced_accuracy": ("balanced_accuracy_score", {}),
    "f1": ("f1_score", {"average": "macro"}),
    "mcc": ("matthews_corrcoef", {}),
}
_OF_SCORES = {"roc_auc": "roc_auc", "log_loss": "neg_log_loss"}
METRICS = (*_OF_LABELS, *_OF_SCORES)


@dataclass
class Result:
    """How one model did. If it has an `error`, it has no scores."""

    name: str
    scores: list[float] = field(default_factory=list)  # The metric, on each fold.
    accuracies: list[float] = field(default_factory=list)
    predictions: dict[int, int] = field(default_factory=dict, repr=False)  # By row, out of fold.
    outputs: dict[int, list[float]] = field(default_factory=dict, repr=False)  # Only if `strict`.
    seconds: float = 0.0
    warnings: dict[str, type[Warning]] = field(default_factory=dict)
    error: str | None = None
    p: float | None = None  # Against the best model.

    @property
    def score(self) -> float:
        """The metric's mean over the folds."""
        return fmean(self.scores)

    @property
    def spread(self) -> float:
        """The metric's standard deviation over the folds."""
        return stdev(self.scores)

    @property
    def accuracy(self) -> float:
        """The accuracy's mean over the folds."""
        return fmean(self.accuracies)

    @property
    def ties_best(self) -> bool:
        """Whether it cannot be told from the best."""
        return self.p is not None and self.p >= LEVEL


@dataclass
class Comparison:
    """The results, best first, and what to beware of in reading them."""

    table: Table
    twin: ModuleType
    metric: str
    folds: int
    results: list[Result]
    cautions: list[str]

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]


def compare(
    table: Table,
    twin: ModuleType | str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str = "accuracy",
    folds: int = 5,
    seed: int = 0,
    strict: bool = False,
    progress: Callable[[str], None] = lambda step: None,
) -> Comparison:
    """Cross-validate the models. `strict` fits tightly, and keeps what `disagreements` needs."""
    check_choice("metric", metric, METRICS)
    package = chosen_twin(twin)
    names = dict.fromkeys(map(model_name, RECIPES if models is None else models))
    if not names:
        raise ValueError(f"Name at least one model: {', '.join(RECIPES)}.")
    results = [Result(name) for name in (*names, BASELINE)]
    pairs = splits(table, package, folds, seed)
    for number, (train, test) in enumerate(pairs, 1):
        fold = Fold(table, package, train, test)
        for result in results:
            if result.error is None:
                progress(f"fold {number} of {len(pairs)}: {result.name}")
                _try_fold(result, fold, table, metric, strict)
    sign = 1 if metric == "log_loss" else -1
    # Rounded, so that equal scores keep the models' own order in either twin.
    results.sort(key=lambda r: math.inf if r.error else sign * round(r.score, 9))
    for result in results:
        if result.error is None:
            test_of = package.model_selection.corrected_t_test
            result.p = float(test_of(results[0].scores, result.scores, 1 / len(pairs)).p)
    return Comparison(table, package, metric, len(pairs), results, cautions(table, len(pairs)))


class _Majority:
    """The baseline: it always answers with the commonest class."""

    def fit(self, X: Any, y: list[int]) -> None:
        counts = Counter(y)
        self.classes_ = sorted(counts)
        self._shares = [counts[k] / len(y) for k in self.classes_]
        self._commonest = max(self.classes_, key=counts.__getitem__)

    def predict(self, X: Any) -> list[int]:
        return [self._commonest] * len(X)

    def predict_proba(self, X: Any) -> list[list[float]]:
        return [self._shares] * len(X)


def _try_fold(result: Result, fold: Fold, table: Table, metric: str, strict: bool) -> None:
    """Add one fold to a result, or the reason that the model cannot be scored."""
    with heard() as caught:
        try:
            _run_fold(result, fold, len(table.classes), metric, strict)
        except ValueError as error:
            result.error = by_name(error, table.classes, fold.names)
            result.scores, result.accuracies, result.predictions = [], [], {}
    for warning in caught:
        # A perceptron never settles where classes overlap, which is nearly everywhere.
        usual = result.name == "perceptron" and warning.category is ConvergenceWarning
        if not usual and warning.category is not UndefinedMetricWarning:
            result.warnings[by_name(warning.message, table.classes, fold.names)] = warning.category


def _run_fold(result: Result, fold: Fold, K: int, metric: str, strict: bool) -> None:
    model: Any = _Majority()
    train, test = fold.y_train, fold.y_test  # The baseline only counts its rows.
    if recipe := RECIPES.get(result.name):
        if len(set(fold.y_train)) == 1:
            raise ValueError(f"One fold has only class {fold.y_train[0]} to train on. Add rows.")
        model = recipe.build(fold.twin, **({"tol": TIGHT} if strict and recipe.optimised else {}))
        train, test = fold.rows(recipe)
    if metric == "log_loss" and not hasattr(model, "predict_proba"):
        raise ValueError("It gives no probabilities, which log_loss needs.")
    if metric == "roc_auc" and len(set(fold.y_test)) == 1:
        raise ValueError("roc_auc needs two classes in every fold. Use fewer --folds.")
    start = perf_counter()
    model.fit(train, fold.y_train)
    predicted = model.predict(test)
    result.seconds += perf_counter() - start
    metrics = fold.twin.metrics
    if metric in _OF_LABELS:
        name, options = _OF_LABELS[metric]
        score = getattr(metrics, name)(fold.y_test, predicted, **options)
    else:
        score = abs(scorer(metrics, _OF_SCORES[metric], [*range(K)], 1)(model, test, fold.y_test))
    if not math.isfinite(score):
        raise ValueError(f"Its {metric} is infinite: it gave a true class probability 0.")
    result.scores.append(float(score))
    result.accuracies.append(float(metrics.accuracy_score(fold.y_test, predicted)))
    result.predictions.update(zip(fold.test, plain(predicted)))
    if strict:
        methods = ("pairwise_decision_function", "predict_proba", "decision_function")
        method = next(getattr(model, name) for name in methods if hasattr(model, name))
        rows = (row if isinstance(row, list) else [row] for row in plain(method(test)))
        result.outputs.update(zip(fold.test, rows))
