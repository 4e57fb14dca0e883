import math

import numpy as np
import pandas as pd
import pytest

import twinlearn
from twinlearn import UndefinedMetricWarning
from twinlearn_fast import counting


def test_log_loss_is_not_clipped(twin):
    loss = twin.metrics.log_loss
    assert loss([1, 0], [1e-30, 0.5]) == pytest.approx(34.885349985190665, rel=1e-14)
    assert loss([1, 0], [0, 0.5]) == loss([1, 0], [0.5, 1]) == math.inf
    assert loss([0], [1e-30]) == 1e-30


def test_columns_follow_labels(twin):
    y = ["red", "blue"]
    for P in ([[0.9, 0.1], [0.2, 0.8]], [0.1, 0.8], pd.DataFrame([[0.9, 0.1], [0.2, 0.8]])):
        assert twin.metrics.log_loss(y, P, labels=y) == pytest.approx(0.16425203348601802)
        assert twin.metrics.brier_score_loss(y, P, labels=y) == pytest.approx(0.025)


def test_spelling_does_not_pick_the_positive_class(twin):
    y, scores = ["case", "case", "control", "control"], [0.9, 0.5, 0.5, 0.1]
    assert twin.metrics.roc_auc_score(y, scores, pos_label="case") == 0.875
    with pytest.raises(ValueError, match="pass pos_label"):
        twin.metrics.roc_auc_score(y, scores)


@pytest.mark.parametrize(
    "name", ["matthews_corrcoef", "cohen_kappa_score", "roc_auc_score", "specificity_score"]
)
def test_one_class_is_undefined(twin, name):
    with pytest.warns(UndefinedMetricWarning, match="undefined"):
        assert math.isnan(getattr(twin.metrics, name)([1, 1, 1], [1, 1, 1]))


def test_labels_keep_an_absent_class_in_the_matrix(twin):
    C = twin.metrics.confusion_matrix([1, 1, 1], [1, 1, 1], labels=[0, 1])
    assert np.array_equal(C, [[0, 0], [0, 3]])


def test_means_over_undefined_and_absent_classes(twin):
    m, y, predicted = twin.metrics, [0, 0, 0, 1], [0, 0, 0, 0]
    with pytest.warns(UndefinedMetricWarning, match=r"Precision is undefined \(nan\) for 1:"):
        assert math.isnan(m.precision_score(y, predicted, average="macro"))
    assert m.precision_score(y, predicted, average="macro", zero_division=0) == 0.375
    assert m.recall_score(y, predicted, average="macro", labels=[0, 1, 2]) == 0.5
    assert m.specificity_score([0, 0, 0, 0, 1], [0, 0, 0, 1, 0]) == 0.75
    assert m.classification_report(y, predicted).splitlines()[3].split() == [
        *("1", "undefined", "0.00", "0.00", "1")
    ]


@pytest.mark.parametrize(("cost_fn", "cost_fp"), [(1, 1), (5, 1), (1, 3), (0, 1), (1, 0)])
def test_best_threshold_is_the_highest_of_the_cheapest(twin, cost_fn, cost_fp):
    rng = np.random.default_rng(0)
    s = rng.random(80).round(1)
    y = rng.random(80) < s

    def cost(t):
        return cost_fn * (y & (s < t)).sum() + cost_fp * (~y & (s >= t)).sum()

    expected = min([math.inf, *sorted(s, reverse=True)], key=cost)
    assert twin.metrics.best_threshold(y, s, cost_fn=cost_fn, cost_fp=cost_fp) == expected


@pytest.mark.parametrize(
    ("name", "args", "options", "message"),
    [
        ("accuracy_score", ([0, 1], ["0", "1"]), {}, "y_true has numbers but y_pred has text"),
        ("accuracy_score", ([0, 1], [0]), {}, "equally long"),
        ("f1_score", ([0, 1, 2], [0, 1, 2]), {}, "average='macro'"),
        ("f1_score", ([0, 1], [0, 1]), {"pos_label": 2}, "pos_label must be one of 0, 1"),
        ("f1_score", ([0, 1], [0, 1]), {"zero_division": 2}, "zero_division"),
        ("confusion_matrix", ([0, 1], [0, 1]), {"labels": [0, 0]}, "repeats"),
        ("confusion_matrix", (range(5000), range(5000)), {}, "5000 classes"),
        ("log_loss", ([0, 1], [0.5, 1.5]), {}, "Row 1 of y_proba is not between"),
        ("log_loss", ([0, 1], [[0.5, 0.5], [0.5, 0.4]]), {}, "Row 1 of y_proba does not sum"),
        ("log_loss", ([0, 1], [[0.5, 0.5], [0.5, None]]), {}, "column 1 of y_proba is missing"),
        ("log_loss", ([0, 2], [[1, 0], [0, 1]]), {"labels": [0, 1]}, "labels lacks"),
        ("roc_curve", ([0, 1], [[1, 0], [0, 1]]), {}, "one number a row"),
        ("calibration_curve", ([0, 1], [0, 1]), {"n_bins": 0}, "n_bins"),
        ("best_threshold", ([0, 1], [0, 1]), {"cost_fn": -1, "cost_fp": 1}, "cost_fn"),
    ],
)
def test_bad_input_is_named(twin, name, args, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(twin.metrics, name)(*args, **options)


@pytest.mark.parametrize("classes", [[0, 1], [0, 3, 9], [-4, 0, 500], ["b", "a", "zz"]])
def test_counting_in_blocks_and_from_a_sample(monkeypatch, classes):
    monkeypatch.setattr(counting, "BLOCK_ROWS", 16)
    monkeypatch.setattr(counting, "SAMPLE_ROWS", 4)
    y, predicted = np.random.default_rng(0).choice(classes[:2], (2, 501))
    y[7] = classes[-1]  # The sample misses this row.
    expected = twinlearn.metrics.confusion_matrix(y, predicted)
    assert counting.confusion_matrix(y, predicted).tolist() == expected
