import numpy as np
import pytest
from scipy import stats
from sklearn import calibration, datasets, metrics, model_selection
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import twinlearn.datasets
from twinlearn.core.scoring import SCORINGS

rng = np.random.default_rng(0)
P, TABLE = rng.uniform(0.1, 0.9, 200), rng.dirichlet([1, 2, 3, 4], 200)
Y, GUESS = (rng.random((2, 200)) < P).astype(int)
FOUR, FOUR_GUESS = np.array([rng.choice(4, 2, p=p) for p in TABLE]).T
RATES = ("precision_score", "recall_score", "f1_score")
WHOLE = ("accuracy_score", "balanced_accuracy_score", "matthews_corrcoef", "cohen_kappa_score")
AREAS = ("roc_auc_score", "average_precision_score")
LOSSES = ("log_loss", "brier_score_loss")
CALLS = [
    *((name, (Y, GUESS), {}) for name in (*RATES, *WHOLE, "confusion_matrix")),
    *((name, (FOUR, FOUR_GUESS), {}) for name in (*WHOLE, "confusion_matrix")),
    *(
        ("confusion_matrix", (FOUR, FOUR_GUESS), {"normalize": by})
        for by in ("true", "pred", "all")
    ),
    *(
        (name, (FOUR, FOUR_GUESS), {"average": average, "labels": labels})
        for name in RATES
        for average in (None, "macro", "micro", "weighted")
        for labels in (None, [3, 1])
    ),
    *(
        (name, (Y, scores), {})
        for name in (*AREAS, *LOSSES, "roc_curve", "precision_recall_curve", "calibration_curve")
        for scores in (P, P.round(1))
    ),
    *((name, (FOUR, TABLE), {}) for name in (*LOSSES, "average_precision_score")),
    ("roc_auc_score", (FOUR, TABLE), {"multi_class": "ovo"}),
    ("roc_auc_score", (FOUR, TABLE), {"multi_class": "ovr", "average": "weighted"}),
    ("calibration_curve", (Y, P), {"strategy": "quantile", "n_bins": 7}),
]


@pytest.mark.parametrize(("name", "args", "options"), CALLS)
def test_metrics(twin, name, args, options):
    if name == "calibration_curve":  # Their defaults are about to change.
        theirs = calibration.calibration_curve(
            *args, **{"n_bins": 5, "strategy": "uniform"} | options
        )
    else:
        theirs = getattr(metrics, name)(*args, **options)
    ours = getattr(twin.metrics, name)(*args, **options)
    for a, b in zip(ours, theirs, strict=True) if isinstance(theirs, tuple) else [(ours, theirs)]:
        np.testing.assert_allclose(a, b, rtol=1e-12)


def test_report(twin):
    ours, theirs = (m.classification_report(FOUR, FOUR_GUESS) for m in (twin.metrics, metrics))
    assert ours == theirs


@pytest.mark.parametrize("name", ["KFold", "StratifiedKFold"])
def test_unshuffled_folds(twin, name):
    ours, theirs = (
        getattr(m, name)(7, shuffle=False).split(P, FOUR) for m in (twin, model_selection)
    )
    assert [list(map(list, pair)) for pair in ours] == [list(map(list, pair)) for pair in theirs]


@pytest.mark.parametrize("scoring", sorted(set(SCORINGS) & set(metrics.get_scorer_names())))
def test_scorers(twin, scoring):
    X, model, cv = np.c_[P, TABLE[:, 0]], LogisticRegression(), twin.StratifiedKFold(2)
    theirs = model_selection.cross_val_score(model, X, Y, cv=cv, scoring=scoring)
    assert twin.cross_val_score(model, X, Y, cv=cv, scoring=scoring) == pytest.approx(theirs)


def test_grid_search_over_a_pipeline(twin):
    X, y = datasets.load_wine(return_X_y=True)
    X, y, cv = X[::2], y[::2] == 1, twin.StratifiedKFold(2)  # Two classes, so that no vote ties.
    grid = {"kneighborsclassifier__n_neighbors": [1, 3], "kneighborsclassifier__p": [1, 2]}
    ours = twin.make_pipeline(twin.StandardScaler(), twin.KNeighborsClassifier())
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier())
    a = twin.GridSearchCV(ours, grid, cv=cv).fit(X, y)
    b = model_selection.GridSearchCV(theirs, grid, cv=cv).fit(X, y)
    assert a.best_params_ == b.best_params_
    for key in ("mean_test_score", "std_test_score", "split1_test_score"):
        assert a.cv_results_[key] == pytest.approx(b.cv_results_[key])
    assert list(twin.cross_val_predict(a, X, y, cv=cv)) == list(
        model_selection.cross_val_predict(a, X, y, cv=cv)
    )


@pytest.mark.parametrize("df", [1, 2, 9, 49, 2000])
def test_student_tail(twin, df):
    for t in (0, 1e-6, 0.5, -1.7, 1.8, 4, 25):
        expected = 2 * stats.t.sf(abs(t), df)
        assert twin.model_selection.student_tail(t, df) == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_correction_rescales_the_paired_test(twin):
    t = stats.ttest_rel(P[:10], P[10:20]).statistic / np.sqrt(1 + 10 / 4)
    found = twin.model_selection.corrected_t_test(P[:10], P[10:20], 0.2)
    assert found == pytest.approx((t, 2 * stats.t.sf(abs(t), 9)))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_data_sets_are_scikit_learns(name):
    ours, theirs = twinlearn.datasets.load(name), getattr(datasets, f"load_{name}")()
    assert theirs.data.tolist() == ours.X
    assert ours.y == theirs.target_names[theirs.target].tolist()
