"""The benchmark's inputs. Each gives (X, y, queries), from a fixed seed or from real data."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

# letter.csv and spambase.csv are not part of the project. Their cells run when they are here.
DATA_FOLDER = Path(os.environ.get("TWINLEARN_DATA", Path(__file__).parents[3] / "shared/data"))


def synthetic(n, d, classes=2, queries=20_000, seed=0):
    """Overlapping clusters with correlated, standardised columns and 1% of labels flipped."""
    X, y = datasets.make_classification(
        n + queries,
        d,
        n_informative=max(min(d, 3), d // 2),
        n_redundant=0,
        n_classes=classes,
        n_clusters_per_class=2,
        random_state=seed,
    )
    X = np.ascontiguousarray((X - X.mean(axis=0)) / X.std(axis=0))
    return X[:n], y[:n], X[n:]


def counts(n, d, classes=2, queries=20_000, seed=0):
    """Whole numbers from 0 to 7, so that values and distances tie heavily."""
    X, y, Q = synthetic(n, d, classes, queries, seed)
    return np.clip((1.5 * X + 3).round(), 0, 7), y, np.clip((1.5 * Q + 3).round(), 0, 7)


def one_hot(n, d, queries=3_000, seed=0):
    """Rare flags, as one-hot coding gives. Trees grow over a hundred levels deep on them."""
    rng = np.random.default_rng(seed)
    X = (rng.random((n + queries, d)) < 0.03).astype(float)
    y = (X[:n] @ rng.normal(size=d) + rng.logistic(size=n) > 0).astype(int)
    return X[:n], y, X[n:]


def _standardised(X, y):
    X = np.asarray(X, dtype=float)
    X = np.ascontiguousarray((X - X.mean(axis=0)) / np.where(X.std(axis=0), X.std(axis=0), 1))
    return X, np.unique(y, return_inverse=True)[1], X


def _bundled(name):
    return _standardised(*getattr(datasets, f"load_{name}")(return_X_y=True))


def _from_file(name, label):
    table = pd.read_csv(DATA_FOLDER / f"{name}.csv").drop(columns="split")
    return _standardised(table.drop(columns=label), table[label])


INPUTS = {
    "iris": partial(_bundled, "iris"),
    "digits": partial(_bundled, "digits"),
    "letter": partial(_from_file, "letter", "letter"),
    "spambase": partial(_from_file, "spambase", "spam"),
    "2,000 × 20": partial(synthetic, 2_000, 20, queries=2_000),
    "15,000 × 20": partial(synthetic, 15_000, 20, queries=5_000),
    "30,000 × 20": partial(synthetic, 30_000, 20),
    "50,000 × 20": partial(synthetic, 50_000, 20, queries=5_000),
    "100,000 × 20": partial(synthetic, 100_000, 20, queries=100_000),
    "200,000 × 50": partial(synthetic, 200_000, 50, queries=200_000),
    "20,000 × 300": partial(synthetic, 20_000, 300),
    "1,000 × 2,000, 4 classes": partial(synthetic, 1_000, 2_000, 4, queries=1_000),
    "100,000 × 3": partial(synthetic, 100_000, 3),
    "20,000 × 20, 12 classes": partial(synthetic, 20_000, 20, 12),
    "one-hot 5,000 × 300": partial(one_hot, 5_000, 300),
    "tied 30,000 × 10": partial(counts, 30_000, 10, queries=5_000),
    "tied 200,000 × 50": partial(counts, 200_000, 50, queries=200_000),
}
