"""Generated calls of every metric, splitter and inference function.

`CALLS` gives each function's strategy. A value of it is a `Call`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from tests.differential.harness import find
from tests.differential.strategies import (
    LAYOUTS,
    SEEDS,
    SEQUENCES,
    SPELLINGS,
    TABLES,
    as_users_give,
    one_of,
    recipes,
    spell,
)
from tests.differential.subjects import FLAG, SEED
from twinlearn.core.scoring import SCORINGS


class Call(NamedTuple):
    use: Callable  # use(function, twin, source, **options) makes the call.
    source: object  # What its data is made from.
    options: dict


def calls(use, source, **options):
    return st.builds(Call, st.just(use), source, st.fixed_dictionaries(options))


def directly(function, twin, arguments):
    return function(*arguments)


def of(*arguments):
    return calls(directly, st.tuples(*arguments))


# From scores z (rows, classes) that lean towards the truth, rows that sum to 1 or need not.
SCORES = {
    "shares": lambda z: np.exp(z) / np.exp(z).sum(axis=1, keepdims=True),
    "votes": lambda z: (z.argmax(axis=1)[:, None] == range(z.shape[1])) * 0.5 + 0.5 / z.shape[1],
    "certain": lambda z: (z.argmax(axis=1)[:, None] == range(z.shape[1])) * 1.0,
    "sharp": lambda z: SCORES["shares"](40 * z),
    "level": lambda z: SCORES["shares"](0 * z),
    "tenths": lambda z: SCORES["shares"](z).round(1),
    "margins": lambda z: z.round(),
    "last digits": lambda z: 0.5 + z.round() * 2.0**-53,
    "vast": lambda z: z * 1e307,
}


@dataclass(frozen=True)
class Predictions:
    """True labels with a model's labels and scores, by description."""

    rows: int
    classes: int
    layout: str
    skill: float
    scores: str
    spelling: str
    sequence: str
    table: str
    seed: int

    def _drawn(self):
        rng = np.random.default_rng(self.seed)
        codes = LAYOUTS[self.layout](rng, self.rows, self.classes)
        z = rng.normal(size=(self.rows, self.classes)) + self.skill * np.eye(self.classes)[codes]
        return codes, z

    def names(self):
        return spell(range(self.classes), self.spelling)

    def _held(self, codes):
        names = self.names()
        return SEQUENCES[self.sequence]([names[k] for k in codes])

    def labels(self):
        codes, z = self._drawn()
        return self._held(codes), self._held(z.argmax(axis=1))

    def scored(self, whole_table):
        codes, z = self._drawn()
        S = SCORES[self.scores](z)
        held = TABLES[self.table](S) if whole_table else SEQUENCES[self.sequence](S[:, 1].tolist())
        return self._held(codes), held

    def resolved(self, options):
        """The options, with labels for the words that stand for them."""
        names = self.names()
        words = {"first": names[0], "last": names[-1], "every": names, "some": names[:0:-1]}
        return {k: words.get(v, v) if "label" in k else v for k, v in options.items()}


def predictions(*classes):
    return st.builds(
        Predictions,
        rows=one_of(1, 2, 3, 5, 10, 20, 60),
        classes=one_of(*classes),
        layout=one_of(*LAYOUTS),
        skill=one_of(0.0, 1.0, 5.0),
        scores=one_of("shares", "shares", *SCORES),
        spelling=one_of(*SPELLINGS),
        sequence=one_of("array", *SEQUENCES),
        table=one_of(*TABLES),
        seed=SEEDS,
    )


def on_labels(function, twin, source, **options):
    return function(*source.labels(), **source.resolved(options))


def on_scores(function, twin, source, whole_table=False, **options):
    return function(*source.scored(whole_table or source.classes > 2), **source.resolved(options))


def on_flags(function, twin, source):
    codes, z = source._drawn()
    return function((codes > 0).tolist(), SCORES[source.scores](z)[:, 1].tolist())


def split_in_two(function, twin, recipe, stratify, **options):
    X, y, _ = recipe.held(recipe.data())
    parts = function(X, y, stratify=y if stratify == "y" else stratify, **options)
    return [np.asarray(part, dtype=object).tolist() for part in parts]


def folded(splitter, twin, recipe, **options):
    X, y, _ = recipe.held(recipe.data())
    return splitter(**options).split(X, y)


def validated(function, twin, recipe, model, **options):
    X, y, _ = recipe.held(recipe.data())
    return function(find(twin, model)(), X, y, **options)


def searched(search, twin, recipe, **options):
    X, y, queries = recipe.held(recipe.data())
    grid = {"n_neighbors": [1, 2], "weights": ["uniform", "distance"]}
    search = search(twin.KNeighborsClassifier(), grid, **options).fit(X, y)
    return {"best": search.best_params_, "labels": search.predict(queries)} | search.cv_results_


def on_rows(function, twin, recipe, labelled=False):
    X, y, _ = recipe.held(recipe.data())
    return function(X, y) if labelled else function(X)


def nested(test, twin, recipe):
    X, y, _ = recipe.data()
    return test(*(twin.LogisticRegression().fit(part, y).summary() for part in (X, X[:, :1])))


def on_hessian(function, twin, seed, size, combined):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(size + 3, size)) * 10.0 ** rng.integers(-9, 9, size)
    return function((root.T @ root).tolist(), root[:2].tolist() if combined else None)


def on_pairs(function, twin, pairs, **options):
    return function([a for a, _ in pairs], [b for _, b in pairs], **options)


def on_curve(function, twin, pairs, falling):
    return on_pairs(function, twin, sorted(pairs, reverse=falling))


def _each(names, strategy, module="metrics"):
    return {f"{module}.{name}": strategy for name in names.split()}


TWO, ANY = predictions(2), predictions(2, 2, 3, 5)
COUNT = one_of(0, 1, 2) | st.integers(0, 10**9)
COUNTS = st.lists(st.integers(1, 10**6), min_size=2, max_size=5)
MATRIX = st.one_of([st.tuples(*[st.tuples(*[COUNT] * K)] * K) for K in (1, 2, 3)])
SHARE = st.integers(0, 20).map(lambda k: k / 20)
PAIRS = st.lists(st.tuples(SHARE, SHARE), min_size=1, max_size=8)
REAL = st.floats(-40, 40) | st.floats(-1e9, 1e9)
POSITIVE = st.floats(1e-9, 1e9) | st.floats(0.1, 10)
COST = one_of(1, 0.1, 0.3, 5, 0, 1e300)
POS_LABEL = one_of("last", "last", "first", None)
LABELS = one_of(None, None, "every", "some")
ZERO_DIVISION = one_of("warn", 0, 1)
AVERAGE = one_of("macro", "weighted", None)
RANKED = {"whole_table": FLAG, "labels": one_of(None, "every"), "pos_label": one_of(None, "last")}
ROWS = as_users_give(recipes(widths=(1, 2)))
FOLDS = calls(folded, ROWS, n_splits=one_of(2, 3, 5), shuffle=FLAG, random_state=SEED)
VALIDATED = as_users_give(recipes(rows=(4, 9, 12, 20), widths=(1, 2)))
EXACT_MODELS = one_of("DecisionTreeClassifier", "KNeighborsClassifier")
OVERLAPPING = recipes(rows=(12, 30, 30), widths=(2, 2, 3), classes=(2, 2, 3), signals=(0.0, 0.5))

CALLS = {
    **_each(
        "accuracy_score balanced_accuracy_score matthews_corrcoef cohen_kappa_score",
        calls(on_labels, ANY),
    ),
    **_each(
        "precision_score recall_score specificity_score f1_score",
        calls(on_labels, TWO, pos_label=POS_LABEL, zero_division=ZERO_DIVISION)
        | calls(
            on_labels,
            ANY,
            labels=LABELS,
            average=AVERAGE | st.just("micro"),
            zero_division=ZERO_DIVISION,
        ),
    ),
    "metrics.confusion_matrix": calls(
        on_labels, ANY, labels=LABELS, normalize=one_of(None, "true", "pred", "all")
    ),
    "metrics.classification_report": calls(
        on_labels, ANY, labels=LABELS, output_dict=FLAG, zero_division=ZERO_DIVISION
    ),
    **_each("class_counts accuracy balanced_accuracy matthews kappa", of(MATRIX)),
    **_each("precision recall specificity", of(COUNT, COUNT)),
    "metrics.f1": of(COUNT, COUNT, COUNT),
    "metrics.weighted_mean": calls(on_pairs, PAIRS),
    "metrics.threshold_counts": calls(on_flags, TWO),
    "metrics.roc_curve": calls(on_scores, TWO, pos_label=POS_LABEL, drop_intermediate=FLAG),
    "metrics.precision_recall_curve": calls(on_scores, TWO, pos_label=POS_LABEL),
    "metrics.auc": calls(on_curve, PAIRS, falling=FLAG),
    "metrics.roc_auc_score": calls(
        on_scores, ANY, average=AVERAGE, multi_class=one_of("ovr", "ovr", "ovo"), **RANKED
    ),
    "metrics.average_precision_score": calls(on_scores, ANY, average=AVERAGE, **RANKED),
    **_each("log_loss brier_score_loss", calls(on_scores, ANY, **RANKED)),
    "metrics.best_threshold": calls(
        on_scores, TWO, cost_fn=COST, cost_fp=COST, pos_label=POS_LABEL
    ),
    "metrics.cost_threshold": of(COST | POSITIVE, COST | POSITIVE),
    "metrics.calibration_curve": calls(
        on_scores,
        TWO,
        pos_label=POS_LABEL,
        n_bins=one_of(1, 2, 5, 10, 99),
        strategy=one_of("uniform", "quantile"),
    ),
    "model_selection.train_test_split": calls(
        split_in_two,
        ROWS,
        test_size=one_of(None, 0.1, 0.5, 1, 3),
        train_size=one_of(None, None, 0.3, 2),
        shuffle=one_of(True, True, False),
        stratify=one_of("auto", "y", None),
        random_state=SEED,
    ),
    **_each("KFold StratifiedKFold", FOLDS, "model_selection"),
    "model_selection.LeaveOneOut": calls(folded, ROWS),
    "model_selection.cross_val_score": calls(
        validated, VALIDATED, model=EXACT_MODELS, cv=one_of(2, 3), scoring=one_of(None, *SCORINGS)
    ),
    "model_selection.cross_val_predict": calls(
        validated,
        VALIDATED,
        model=EXACT_MODELS | st.just("BernoulliNB"),
        cv=one_of(2, 3),
        method=one_of("predict", "predict_proba"),
    ),
    "model_selection.GridSearchCV": calls(
        searched, VALIDATED, cv=one_of(2, 3), scoring=one_of(None, "f1_macro", "roc_auc_ovr")
    ),
    "model_selection.corrected_t_test": calls(on_pairs, PAIRS, test_share=one_of(0.1, 0.5)),
    "model_selection.student_tail": of(REAL, st.integers(1, 1000)),
    "inference.standard_errors": calls(on_hessian, SEEDS, size=one_of(1, 2, 5), combined=FLAG),
    "inference.wald_test": of(REAL, POSITIVE),
    "inference.confidence_interval": of(REAL, POSITIVE, st.floats(0.01, 0.999)),
    "inference.odds_ratio": of(REAL),
    "inference.goodness_of_fit": of(st.floats(-1e6, 0), COUNTS, st.integers(1, 50), FLAG),
    "inference.chi_squared_tail": of(REAL | st.floats(0, 500), st.integers(1, 300)),
    "inference.events_per_variable": of(COUNTS, st.integers(1, 500)),
    "inference.variance_inflation_factors": calls(on_rows, as_users_give(recipes())),
    "inference.likelihood_ratio_test": calls(nested, OVERLAPPING),
    "inference.box_tidwell": calls(
        on_rows, as_users_give(OVERLAPPING, positive=(True, True, False)), labelled=st.just(True)
    ),
}
