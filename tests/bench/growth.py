"""How the fast twin's time and memory grow when the rows are multiplied by ten."""

from functools import partial

import twinlearn_fast
from tests.bench.inputs import counts, synthetic
from tests.bench.measure import median_time, peak_mb
from tests.bench.report import duration

# The group, the model, its input for n rows, the usual n, and the cost of fitting and then
# predicting 2,000 rows.
CASES = [
    ("perceptron", "Perceptron", {"epochs": 3}, partial(synthetic, d=20), 20_000, "n"),
    ("adaline", "Adaline", {}, partial(synthetic, d=20), 100_000, "n"),
    ("logistic", "LogisticRegression", {}, partial(synthetic, d=50), 200_000, "n"),
    ("svm", "SVC", {"kernel": "linear"}, partial(synthetic, d=20), 100_000, "n"),
    ("svm", "SVC", {}, partial(synthetic, d=20), 15_000, "n²"),
    ("tree", "DecisionTreeClassifier", {}, partial(synthetic, d=20), 100_000, "n log² n"),
    ("forest", "RandomForestClassifier", {}, partial(synthetic, d=20), 30_000, "n log² n"),
    ("knn", "KNeighborsClassifier", {}, partial(synthetic, d=20), 50_000, "n"),
    ("knn", "KNeighborsClassifier", {}, partial(synthetic, d=3), 100_000, "n log n"),
    ("naive_bayes", "GaussianNB", {}, partial(synthetic, d=50), 200_000, "n"),
    ("naive_bayes", "CategoricalNB", {}, partial(counts, d=50), 200_000, "n"),
    ("discriminant", "LinearDiscriminantAnalysis", {}, partial(synthetic, d=50), 200_000, "n"),
    ("discriminant", "QuadraticDiscriminantAnalysis", {}, partial(synthetic, d=50), 200_000, "n"),
]


def measure(name, params, X, y, queries):
    def work():
        getattr(twinlearn_fast, name)(**params).fit(X, y).predict(queries)

    return median_time(work), peak_mb(work)


def print_growth(wanted):
    print("| Model | Rows × features | Time | At 10× | Growth | Complexity | Peak | At 10× |")
    print("|---|---|---:|---:|---:|---|---:|---:|")
    for group, name, params, make, n, complexity in CASES:
        if wanted(group, name):
            X, y, queries = make(10 * n, queries=2000)
            (t, mb), (t10, mb10) = (
                measure(name, params, X[:k], y[:k], queries) for k in (n, 10 * n)
            )
            print(
                f"| {getattr(twinlearn_fast, name)(**params)} | {n:,} × {X.shape[1]} "
                f"| {duration(t)} | {duration(t10)} | {t10 / t:.1f}× | {complexity} "
                f"| {mb:.0f} MB | {mb10:.0f} MB |",
                flush=True,
            )
