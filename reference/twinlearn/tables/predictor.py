"""One model trained on a whole table, with all that it needs to read a new one."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from types import ModuleType
from typing import Any

from twinlearn.core.checks import check_number, plain
from twinlearn.core.files import PathLike
from twinlearn.core.saving import decode_model, encode_model, read_document, write_document
from twinlearn.core.scoring import outputs
from twinlearn.tables.cautions import giveaways
from twinlearn.tables.cells import categories, quoted, tidy
from twinlearn.tables.coding import Coding, check_size, encode, feature_names, learn
from twinlearn.tables.models import RECIPES, Fold, by_name, chosen_twin, heard, model_name, splits
from twinlearn.tables.table import Table

FORMAT = "twinlearn table model"
FOLDS = 5
NEVER = sys.float_info.max  # A threshold that no score reaches. JSON has no infinity.


@dataclass
class Predictor:
    """Codings, a scaler and a model, whose labels are positions in `classes`."""

    name: str
    target: str
    classes: list[str]
    codings: list[Coding]
    pipeline: Any
    unnamed: list[str] | None = None  # The training file's columns, if it had no header.
    positive: int = 1
    threshold: float | None = None  # The positive class needs at least this score.
    notes: list[str] = field(default_factory=list)  # From training. They are not saved.

    @property
    def has_probabilities(self) -> bool:
        """Whether the model gives probabilities."""
        return hasattr(self.pipeline, "predict_proba")

    def predict(self, columns: Sequence[Sequence[Any]]) -> tuple[list[int], list[list[float]]]:
        """Each row's class, and its probabilities if there are any, from a column per coding."""
        model, X = self.pipeline[-1], self.pipeline[0].transform(encode(self.codings, columns))
        probabilities = plain(model.predict_proba(X)) if self.has_probabilities else []
        if self.threshold is None:
            return plain(model.predict(X)), probabilities
        scores = _scores(model, X, self.positive)
        return [self.positive ^ (s < self.threshold) for s in scores], probabilities

    def save(self, path: PathLike) -> None:
        """Write it all to one JSON file, which either twin can load."""
        content = {name: value for name, value in vars(self).items() if name != "notes"}
        content["codings"] = [asdict(coding) for coding in self.codings]
        write_document(path, FORMAT, content | {"pipeline": encode_model(self.pipeline)})


def fit(
    table: Table,
    model: str,
    twin: ModuleType | str | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    cost: Mapping[str, float] | None = None,
    positive: str | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Predictor:
    """Train on every row. `cost` prices a missed positive ("fn") and a false alarm ("fp")."""
    package, name, params = chosen_twin(twin), model_name(model), dict(params or {})
    if params.get("pivot") is not None:
        params["pivot"] = table.class_number(str(params["pivot"]))
    if positive is not None and cost is None:
        raise ValueError("--positive names the class that --cost is about: give both.")
    check_size(table.features)
    recipe, values = RECIPES[name], [column.values for column in table.features]
    codings = list(map(learn, table.features, values))
    pipeline = package.make_pipeline(recipe.scaler(package), recipe.build(package, **params))
    predictor = Predictor(name, table.target, table.classes, codings, pipeline, table.unnamed)
    names = feature_names(codings)
    with heard() as caught:
        try:
            if cost is not None:
                _check_cost(cost, table, params)
                predictor.positive = _positive_class(table, positive)
                _choose_threshold(predictor, table, package, cost, progress)
            progress("fitting on all rows")
            pipeline.fit(encode(codings, values), table.labels)
        except ValueError as error:
            raise ValueError(by_name(error, table.classes, names)) from error
    predictor.notes += dict.fromkeys(by_name(w.message, table.classes, names) for w in caught)
    predictor.notes += giveaways(table)
    return predictor


def load_predictor(path: PathLike, twin: ModuleType | str | None = None) -> Predictor:
    """Read what `Predictor.save` wrote."""
    package = chosen_twin(twin).__name__

    def decode(content: Any) -> Predictor:
        codings = [Coding(**coding) for coding in content["codings"]]
        pipeline = decode_model(content["pipeline"], package)
        predictor = Predictor(**(content | {"codings": codings, "pipeline": pipeline}))
        _check_loaded(predictor)
        return predictor

    return read_document(path, FORMAT, decode)


def _check_loaded(p: Predictor) -> None:
    lists = [p.classes, p.unnamed or [], *(c.levels for c in p.codings)]
    texts = [p.name, p.target, *(c.name for c in p.codings), *(t for ts in lists for t in ts)]
    figures = [p.threshold or 0.0, *(x for c in p.codings for x in (c.median, c.low, c.high))]
    if not (
        all(isinstance(texts, list) for texts in lists)
        and all(text == tidy(text) for text in texts)
        and all(map(math.isfinite, figures))
        and all(c.kind in ("number", "category") for c in p.codings)
        and len(p.pipeline) == 2
        and len(feature_names(p.codings)) == p.pipeline.n_features_in_
        and plain(p.pipeline.classes_) == list(range(len(p.classes)))
        and (p.threshold is None or (len(p.classes) == 2 and repr(p.positive) in ("0", "1")))
    ):
        raise ValueError("its columns, classes and model do not belong together")


def _check_cost(cost: Mapping[str, float], table: Table, params: Mapping[str, Any]) -> None:
    if sorted(cost) != ["fn", "fp"]:
        raise ValueError("--cost needs fn and fp, as in --cost fn=5,fp=1.")
    for kind, price in cost.items():
        check_number(f"The cost {kind}", price, above=0)
    if len(table.classes) != 2:
        raise ValueError(f"--cost is for two classes, and there are {len(table.classes)}.")
    if min(table.counts.values()) < 2:
        raise ValueError("--cost needs at least two rows of each class.")
    if "threshold" in params:
        raise ValueError("--cost chooses the threshold: leave out --set threshold.")


def _positive_class(table: Table, label: str | None) -> int:
    """The class that is named, or that means yes, or else the rarer."""
    if label is not None:
        return table.class_number(label)
    names = categories(table.classes)
    for no, yes in (("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("false", "true")):
        if {no, yes} == set(names):
            return names.index(yes)
    return min((1, 0), key=table.labels.count)


def _scores(model: Any, X: Any, positive: int) -> list[float]:
    """How strongly each row looks positive: a probability, or else a decision value."""
    if hasattr(model, "predict_proba"):
        return [row[positive] for row in plain(outputs(model, "predict_proba", X, [0, 1]))]
    return [z if positive else -z for z in plain(model.decision_function(X))]


def _choose_threshold(
    predictor: Predictor,
    table: Table,
    twin: ModuleType,
    cost: Mapping[str, float],
    progress: Callable[[str], None],
) -> None:
    """Set the threshold that costs least on rows that the model scoring them has not seen."""
    positive = predictor.positive
    y: list[int] = []
    scores: list[float] = []
    for number, (train, test) in enumerate(splits(table, twin, FOLDS, seed=0), 1):
        progress(f"choosing the threshold: fold {number}")
        fold = Fold(table, twin, train, test)
        X_train, X_test = fold.rows(RECIPES[predictor.name])
        model = twin.clone(predictor.pipeline[-1]).fit(X_train, fold.y_train)
        scores += _scores(model, X_test, positive)
        y += fold.y_test
    prices = {"cost_fn": cost["fn"], "cost_fp": cost["fp"], "pos_label": positive}
    best = float(twin.metrics.best_threshold(y, scores, **prices))
    # Every threshold down to the next score costs the same, and the middle is the safest.
    below = max((s for s in scores if s < best), default=best)
    predictor.threshold = threshold = min(best / 2 + below / 2, NEVER)
    missed = sum(s < best for s, k in zip(scores, y) if k == positive)
    alarms = sum(s >= best for s, k in zip(scores, y) if k != positive)
    score = "probability" if predictor.has_probabilities else "decision value"
    rule = "never" if threshold == NEVER else f"when its {score} is at least {threshold:.4g}"
    predictor.notes.append(
        f"Threshold: predict {quoted(table.classes[positive])}, the positive class, {rule}. Out of "
        f"fold, that misses {missed:,} of {y.count(positive):,} and wrongly flags {alarms:,}, "
        f"at a cost of {(cost['fn'] * missed + cost['fp'] * alarms) / len(y):.3g} a row."
    )
