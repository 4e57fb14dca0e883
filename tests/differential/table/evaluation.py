import numpy as np

from tests.differential.harness import EXACT, Function
from tests.differential.samples import SAMPLES
from twinlearn.core.scoring import SCORINGS

rng = np.random.default_rng(12)
Y, GUESS, THREE, THREE_GUESS = (rng.integers(k, size=60) for k in (2, 2, 3, 3))
P, TABLE = rng.random(60), rng.dirichlet([1, 1, 1], 60)
WORDS = np.array(["pear", "apple", "fig"])


def call(*args, **options):
    return lambda function, twin: function(*args, **options)


PAIRS = [
    (Y, GUESS),
    (2 * Y - 1, 2 * GUESS - 1),
    (Y > 0, GUESS > 0),
    (Y > 0, THREE_GUESS),
    (Y.astype(np.uint64), GUESS.astype(np.int8)),
    (THREE * 5, THREE_GUESS * 5),
    (THREE * 10**9, THREE_GUESS.astype(float)),
    (WORDS[THREE], WORDS[THREE_GUESS].tolist()),
    (WORDS[THREE], WORDS[GUESS]),
    ([2**70, 1], [1, 1]),
    ([1, 1], [1, 1]),
    ([0, 0], [0, 0]),
    ([0, 1], ["a", "b"]),
    ([0, 1], [0]),
    ([0, 1], [0.5, 1]),
    ([], []),
]
RATES = [
    *PAIRS,
    *(
        call(*pair, average=average, **options)
        for average in (None, "macro", "micro", "weighted")
        for pair, options in [
            ((WORDS[THREE], WORDS[GUESS]), {}),
            ((Y, THREE), {"zero_division": 1}),
            ((THREE, THREE_GUESS), {"labels": [2, 7, 0]}),
            ((Y, THREE), {"labels": [2]}),
        ]
    ),
    call(WORDS[Y], WORDS[GUESS], pos_label="apple"),
]
SCORES = [
    (Y, P),
    (Y > 0, P.round(1)),
    (1 - 2 * Y, np.full(60, 0.5)),
    ([1, 0, 1, 0], [0.0, 1.0, 1.0, -0.0]),
    ([1, 1], [0.2, 0.3]),
    ([0], [0.2]),
    ([0, 1], [-3, 1e300]),
    ([0, 1], [0.2, np.nan]),
    (THREE, P),
    (WORDS[Y], P),
]
CURVES = [*SCORES, call(WORDS[Y], P, pos_label="apple"), (THREE, TABLE)]
TABLES = [
    *CURVES,
    call(WORDS[THREE], TABLE.tolist(), labels=WORDS),
    call(Y, TABLE, labels=[1, 2, 0]),
    call(WORDS[Y], P, labels=["pear", "apple"]),
    (Y, np.c_[1 - P, P]),
    (Y, TABLE),
    (THREE, TABLE.round(1)),
    (THREE, -TABLE),
]
AREAS = [
    *TABLES,
    call(THREE, TABLE, average="weighted"),
    call(Y, TABLE, average=None, labels=[0, 1, 2]),
]
MATRICES = [([[5, 1], [2, 4]],), ([[3, 0, 1], [0, 0, 0], [2, 2, 9]],), ([[4]],)]
MATRICES += [([[10**12, 3], [1, 2]],)]
STRATA = [THREE, WORDS[THREE].tolist(), [5, *Y[1:]], range(60)]


def folds(*args, **options):
    return [lambda cls, twin, y=y: cls(*args, **options).split(P, y) for y in STRATA]


def validated(sample, **options):
    return lambda function, twin: function(twin.GaussianNB(), *SAMPLES[sample][:2], **options)


def searched(cls, twin):
    X, y, queries = SAMPLES["three classes"]
    search = cls(twin.KNeighborsClassifier(), {"n_neighbors": [1, 5], "p": [1, 2]}, cv=3).fit(X, y)
    return search.cv_results_, search.best_params_, search.predict(queries), search.score(X, y)


ROWS = [
    *(
        Function(f"metrics.{name}", *calls)
        for names, calls in [
            ("accuracy_score balanced_accuracy_score matthews_corrcoef cohen_kappa_score", PAIRS),
            ("precision_score recall_score specificity_score f1_score", RATES),
            ("class_counts accuracy balanced_accuracy matthews kappa", MATRICES),
            ("precision recall specificity", [(3, 1), (0, 2), (0, 0)]),
            ("log_loss brier_score_loss", TABLES),
        ]
        for name in names.split()
    ),
    Function("metrics.f1", (3, 1, 2), (0, 0, 0)),
    Function("metrics.weighted_mean", ([0.5, np.nan, 1.0], [1, 0, 3]), ([1.0], [0])),
    Function(
        "metrics.confusion_matrix",
        *PAIRS,
        *(call(Y, THREE, labels=[2, 9, 0], normalize=by) for by in (None, "true", "pred", "all")),
    ),
    Function(
        "metrics.classification_report",
        *PAIRS,
        call(Y, THREE, output_dict=True),
        call(Y, THREE, labels=[2, 0], target_names=["b", "a"], digits=4, zero_division=0),
    ),
    Function("metrics.threshold_counts", ((Y > 0).tolist(), P.round(1).tolist()), tolerance=EXACT),
    Function("metrics.roc_curve", *CURVES, call(Y, P, drop_intermediate=False), tolerance=EXACT),
    Function("metrics.precision_recall_curve", *CURVES, tolerance=EXACT),
    Function("metrics.auc", ([0, 1, 3], [1, 2, 0]), ([3, 1], [1, 2]), ([0, 2, 1], [1, 1, 1])),
    Function("metrics.roc_auc_score", *AREAS, call(THREE, TABLE.round(1), multi_class="ovo")),
    Function("metrics.average_precision_score", *AREAS),
    Function(
        "metrics.best_threshold",
        *(call(*pair, cost_fn=cost, cost_fp=0.3) for pair in SCORES for cost in (0.1, 0.9)),
        tolerance=EXACT,
    ),
    Function("metrics.cost_threshold", (4, 1), (1e308, 1e308), (0, 0)),
    Function(
        "metrics.calibration_curve",
        *CURVES,
        *(
            call(Y, P.round(1), n_bins=n, strategy=s)
            for n in (1, 10, 99)
            for s in ("uniform", "quantile")
        ),
    ),
    Function(
        "model_selection.train_test_split",
        *(
            call(TABLE, y, **options)
            for y in STRATA
            for options in ({}, {"test_size": 58}, {"test_size": 0.1, "train_size": 20})
        ),
        call(P, train_size=0.5, test_size=7, random_state=3),
        call(P, Y, shuffle=False),
        call(P, shuffle=False, stratify=THREE),
        ([["a", 1.5], ["b", 2], ["c", None], ["d"]],),
        ([["a", 1.5], ["b", 2], ["c", 3], ["d", 4]],),
        (TABLE, P),
        tolerance=EXACT,
    ),
    Function("model_selection.KFold", *folds(7), *folds(shuffle=False), *folds(61)),
    Function("model_selection.StratifiedKFold", *folds(7, random_state=4), *folds(shuffle=False)),
    Function("model_selection.LeaveOneOut", folds()[0]),
    Function(
        "model_selection.cross_val_score",
        *(
            validated(s, scoring=name, cv=3)
            for s in ("two classes", "rare class")
            for name in SCORINGS
        ),
    ),
    Function(
        "model_selection.cross_val_predict",
        *(
            validated(sample, method=method)
            for sample in ("three classes", "rare class")
            for method in ("predict", "predict_proba", "predict_log_proba")
        ),
    ),
    Function("model_selection.GridSearchCV", searched),
    Function(
        "model_selection.corrected_t_test",
        (P[:10], P[10:20], 0.1),
        (P, P, 0.2),
        (P, P + 0.1, 0.2),
        ([1], [2], 0.5),
    ),
    Function(
        "model_selection.student_tail", *((t, df) for t in (0, -1.7, 30) for df in (1, 4, 999))
    ),
]
