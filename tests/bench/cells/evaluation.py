from functools import partial

import numpy as np
from sklearn import calibration, metrics, model_selection, naive_bayes

from tests.bench.cell import TaskCell
from tests.bench.inputs import INPUTS

MILLION = 10**6


def labels(n, classes=2, text=False):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    predicted = np.where(rng.random(n) < 0.7, y, rng.integers(classes, size=n))
    names = np.array([f"class {k}" for k in range(classes)])
    return (names[y], names[predicted]) if text else (y, predicted)


def scores(n, decimals=17):
    rng = np.random.default_rng(0)
    p = rng.random(n)
    return (rng.random(n) < p).astype(int), p.round(decimals)


def table(n, classes):
    rng = np.random.default_rng(0)
    return rng.integers(classes, size=n), rng.dirichlet(np.ones(classes), n)


def same(ours, theirs):
    pairs = zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]
    return all(np.allclose(a, b, rtol=1e-9, atol=0) for a, b in pairs)


def metric(name, data, target=None, **options):
    peer = getattr(calibration if name == "calibration_curve" else metrics, name)
    return TaskCell(
        "metrics",
        name,
        data,
        DATA[data],
        lambda twin, *arguments: getattr(twin.metrics, name)(*arguments, **options),
        partial(peer, **options),
        same,
        target=target,
        reference=data.startswith(("150 ", "2,000 ")),
        small=data.startswith("150 "),
    )


def cross_validation(data, scoring):
    # Unshuffled, the two libraries make the same folds.
    def run(library, model, X, y):
        folds = library.StratifiedKFold(5, shuffle=False)
        return library.cross_val_score(model, X, y, cv=folds, scoring=scoring)

    return TaskCell(
        "metrics",
        f"cross_val_score, GaussianNB, {scoring}",
        data,
        lambda: INPUTS[data]()[:2],
        lambda twin, X, y: run(twin, twin.GaussianNB(), X, y),
        lambda X, y: run(model_selection, naive_bayes.GaussianNB(), X, y),
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-4),
        reference=data in ("iris", "2,000 × 20"),
        small=data == "iris",
    )


DATA = {
    "1,000,000 labels": partial(labels, MILLION),
    "1,000,000 labels, 10 classes": partial(labels, MILLION, 10),
    "200,000 text labels": partial(labels, 200_000, 5, text=True),
    "150 labels": partial(labels, 150, 3),
    "1,000,000 scores": partial(scores, MILLION),
    "1,000,000 tied scores": partial(scores, MILLION, 2),
    "2,000 scores": partial(scores, 2_000),
    "150 scores": partial(scores, 150),
    "200,000 × 10 probabilities": partial(table, 200_000, 10),
}

CELLS = [
    metric("roc_auc_score", "1,000,000 scores", 5),
    metric("roc_auc_score", "1,000,000 tied scores"),
    metric("roc_auc_score", "2,000 scores"),
    metric("roc_auc_score", "150 scores"),
    metric("confusion_matrix", "1,000,000 labels", 20),
    metric("f1_score", "1,000,000 labels", 20),
    metric("matthews_corrcoef", "1,000,000 labels, 10 classes", 20),
    metric("f1_score", "200,000 text labels", average="macro"),
    metric("f1_score", "150 labels", average="macro"),
    metric("average_precision_score", "1,000,000 scores"),
    metric("roc_curve", "1,000,000 scores"),
    metric("calibration_curve", "1,000,000 scores", n_bins=10),
    metric("brier_score_loss", "1,000,000 scores"),
    metric("log_loss", "200,000 × 10 probabilities"),
    cross_validation("iris", "accuracy"),
    cross_validation("2,000 × 20", "roc_auc"),
    cross_validation("100,000 × 20", "f1_macro"),
]
