import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from twinlearn import NotFittedError, UndefinedMetricWarning, datasets

X, Y = datasets.load_iris()
UNEVEN = ["a"] * 12 + ["b"] * 7 + ["c"] * 2 + ["d"]


def test_stratified_folds_are_even_and_ignore_spelling(twin):
    def tests(y, **options):
        return [list(test) for _, test in twin.StratifiedKFold(4, **options).split(y, y)]

    folds = tests(UNEVEN)
    assert sorted(i for fold in folds for i in fold) == list(range(22))
    assert sorted(map(len, folds)) == [5, 5, 6, 6]
    for label in "abcd":
        assert np.ptp([sum(UNEVEN[i] == label for i in fold) for fold in folds]) <= 1
    assert folds == tests([-ord(label) for label in UNEVEN]) != tests(UNEVEN, random_state=1)


def test_hold_out_keeps_shares_and_a_training_row_of_each_class(twin):
    train, test, _, y_test = twin.train_test_split(range(150), Y, test_size=0.2)
    assert sorted([*train, *test]) == list(range(150))
    assert [Y[i] for i in test] == list(y_test)
    assert set(Counter(y_test).values()) == {10}
    assert sorted(twin.train_test_split(UNEVEN, UNEVEN, train_size=4)[0]) == list("abcd")
    assert len(twin.train_test_split(range(100), test_size=0.07)[1]) == 7
    assert list(twin.train_test_split(range(150), Y, test_size=2, shuffle=False)[1]) == [148, 149]


def test_column_names_survive(twin):
    frame = pd.DataFrame(X, columns=list("abcd"), index=range(150, 0, -1))
    y = pd.Series(Y, index=frame.index)
    X_train, _, y_train, _ = twin.train_test_split(frame, y)
    assert list(X_train.index) == list(y_train.index)

    def named(model, X, y):
        return list(model.feature_names_in_) == list(X.columns) == list("abcd")

    assert list(twin.cross_val_score(twin.GaussianNB(), frame, y, scoring=named)) == [1] * 5
    assert list(twin.GridSearchCV(twin.GaussianNB(), {}).fit(frame, y).feature_names_in_) == [
        *"abcd"
    ]


def test_a_test_fold_may_lack_a_class(twin):
    y = [0, 0, 0, 1, 1, 1, 2, 2]
    for scoring, best in [("neg_log_loss", 0), ("f1_macro", 1), ("roc_auc", 1)]:
        tree = twin.DecisionTreeClassifier()
        scores = twin.cross_val_score(tree, [[k] for k in y], y, cv=3, scoring=scoring)
        assert list(scores) == [best] * 3


def test_a_class_missing_from_training_has_probability_zero(twin):
    y, model = [0, 1, 1, 1, 2, 2, 2], twin.KNeighborsClassifier(n_neighbors=1)
    P = twin.cross_val_predict(model, [[k] for k in y], y, cv=3, method="predict_proba")
    assert np.array_equal(P, np.eye(3)[[1, *y[1:]]])
    assert not hasattr(model, "classes_")


def test_a_search_takes_the_first_of_tied_means_and_ranks_nan_last(twin):
    values = {1: math.nan, 2: 0.3, 3: 0.1 + 0.2, 4: -math.inf}
    search = twin.GridSearchCV(
        twin.KNeighborsClassifier(),
        {"n_neighbors": np.arange(1, 5)},
        scoring=lambda model, X, y: values[model.n_neighbors],
        cv=2,
    )
    with pytest.raises(NotFittedError):
        search.predict(X)
    assert not hasattr(search, "decision_function")
    assert search.fit(X, Y).best_params_ == {"n_neighbors": 2}
    assert list(search.cv_results_["rank_test_score"]) == [4, 1, 1, 3]


def test_a_search_with_no_defined_score_has_no_winner(twin):
    search = twin.GridSearchCV(twin.GaussianNB(), {}, scoring="roc_auc", cv=twin.LeaveOneOut())
    with pytest.warns(UndefinedMetricWarning), pytest.raises(ValueError, match="none is best"):
        search.fit(X[:8], [0, 1] * 4)


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([*X[:-1], [1, 2, 3, math.nan]], Y, {}, "Row 149, column 3"),
        (X, Y, {"cv": 1}, "cv must be a whole number"),
        (X, Y, {"cv": 151}, "too few for 151 folds"),
        (X, Y, {"cv": [([0, 60], [60])]}, "trains and tests on row 60"),
        (X, Y, {"cv": [([0, 60], [150])]}, "from 0 to 149"),
        (X, Y, {"scoring": "best"}, "scoring must be one of"),
        (X, Y, {"scoring": "f1"}, "f1_macro"),
        (X[:100], Y[:100], {"scoring": "f1"}, "pass pos_label"),
        (X[:51], Y[:51], {}, "only the class 'setosa'"),
    ],
)
def test_bad_input_is_named(twin, X, y, options, message):
    with pytest.raises(ValueError, match=message):
        twin.cross_val_score(twin.GaussianNB(), X, y, **options)


def test_a_constant_gap(twin):
    test = twin.model_selection.corrected_t_test
    assert test([0.3, 0.7], [0.1 + 0.2, 0.7], 0.5) == (0, 1)
    assert test([0.1, 0.7], [0.2, 0.8], 0.5) == (-math.inf, 0)


@pytest.mark.parametrize("big", [2**53 - 1, 2**53 + 1, -(2**53) - 1])
def test_a_split_rounds_no_value(twin, big):
    train, test = twin.train_test_split([big, 0.5, big], test_size=1, shuffle=False)
    assert (int(train[0]), train[1], int(test[0])) == (big, 0.5, big)
