"""The table tools, from the file to the answer, against pandas with scikit-learn."""

import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import twinlearn_fast
from tests.bench.cell import TaskCell
from tests.bench.inputs import DATA_FOLDER, synthetic
from twinlearn import tables
from twinlearn.tables.models import RECIPES, splits

PEERS = {
    "perceptron": partial(linear_model.Perceptron, max_iter=10, tol=None),
    "adaline": partial(linear_model.RidgeClassifier, alpha=1e-6),  # Where its descent is heading.
    "logistic": partial(linear_model.LogisticRegression, max_iter=1000),
    "linear-svm": partial(svm.SVC, kernel="linear"),
    "svm": svm.SVC,
    "tree": partial(tree.DecisionTreeClassifier, random_state=0),
    "forest": partial(ensemble.RandomForestClassifier, random_state=0, n_jobs=-1),
    "knn": neighbors.KNeighborsClassifier,
    "naive-bayes": partial(naive_bayes.GaussianNB, var_smoothing=0.01),
    "lda": discriminant_analysis.LinearDiscriminantAnalysis,
    "qda": discriminant_analysis.QuadraticDiscriminantAnalysis,
}


def letter():
    path = DATA_FOLDER / "letter.csv"
    path.stat()  # The runner skips a cell whose file is not found.
    table = tables.read_table(path, "letter", drop=["split"])
    return path, splits(table, twinlearn_fast, 5, seed=0)


def our_comparison(twin, path, folds):
    comparison = tables.compare(tables.read_table(path, "letter", drop=["split"]), twin)
    return {name: comparison[name].accuracy for name in RECIPES}


def peer_comparison(path, folds):
    frame = pd.read_csv(path).drop(columns="split")
    y = np.unique(frame.pop("letter"), return_inverse=True)[1]
    X, scores = frame.to_numpy(float), {name: [] for name in RECIPES}
    for train, test in folds:
        scaled = StandardScaler().fit(X[train]).transform(X)
        for name, recipe in RECIPES.items():
            rows = scaled if recipe.scaled else X
            with warnings.catch_warnings(action="ignore"):
                model = PEERS[name]().fit(rows[train], y[train])
            scores[name].append(model.score(rows[test], y[test]))
    return {name: np.mean(found) for name, found in scores.items()}


def same_scores(ours, theirs):
    """Perceptrons that shuffle differently end in different places."""
    return all(abs(ours[m] - theirs[m]) < (0.08 if m == "perceptron" else 0.015) for m in RECIPES)


def million_rows():
    """Two fitted models, and a folder with the file to predict. It goes when the cell is done."""
    X, y, queries = synthetic(5_000, 4, queries=10**6)
    holder = TemporaryDirectory()
    folder = Path(holder.name)

    def frame(rows):
        colours = np.array(["red", "green", "blue"])[np.arange(len(rows)) % 3]
        return pd.DataFrame(rows.round(4), columns=list("abcd")).assign(colour=colours)

    frame(X).assign(label=y).to_csv(folder / "train.csv", index=False)
    frame(queries).to_csv(folder / "new.csv", index=False)
    tables.fit(tables.read_table(folder / "train.csv", "label"), "logistic").save(folder / "model")
    coding = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    peer = make_pipeline(coding, StandardScaler(), linear_model.LogisticRegression(tol=1e-8))
    return holder, peer.fit(frame(X), y)


def our_predictions(twin, holder, peer):
    folder = Path(holder.name)
    predictor = tables.load_predictor(folder / "model", twin)
    with open(folder / "ours.csv", "w", encoding="utf-8", newline="") as output:
        tables.predict_file(predictor, folder / "new.csv", output)
    return folder / "ours.csv"


def peer_predictions(holder, peer):
    folder = Path(holder.name)
    frame = pd.read_csv(folder / "new.csv")
    shares = peer.predict_proba(frame)
    frame = frame.assign(
        prediction=shares.argmax(axis=1), probability_0=shares[:, 0], probability_1=shares[:, 1]
    )
    frame.to_csv(folder / "theirs.csv", index=False, float_format="%.6g")
    return folder / "theirs.csv"


def same_predictions(ours, theirs):
    a, b = (pd.read_csv(path, usecols=["probability_1"]) for path in (ours, theirs))
    return len(a) == len(b) == 10**6 and np.allclose(a, b, rtol=0, atol=1e-4)


CELLS = [
    TaskCell(
        "tables",
        "compare, 11 models × 5 folds",
        "letter",
        letter,
        our_comparison,
        peer_comparison,
        same_scores,
        target=2,
    ),
    TaskCell(
        "tables",
        "predict, file to file",
        "1,000,000 × 5",
        million_rows,
        our_predictions,
        peer_predictions,
        same_predictions,
    ),
]
