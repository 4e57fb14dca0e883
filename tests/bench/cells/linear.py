import math
from functools import partial

import numpy as np
from scipy.special import log_softmax
from sklearn import linear_model

from tests.bench.cell import ModelCell


def mean_cost(C, model, X, y):
    """The penalised cost a row, from either library's weights."""
    coef = np.array(model.coef_)
    Z = X @ coef.T + model.intercept_
    logs = log_softmax(np.c_[0 * Z, Z] if len(coef) == 1 else Z, axis=1)
    return (-logs[np.arange(len(y)), y].sum() + (coef**2).sum() / (2 * C)) / len(y)


def logistic(data, C=1.0, solvers=("lbfgs", "newton-cg", "newton-cholesky"), **options):
    peers = [
        partial(linear_model.LogisticRegression, C=C, solver=s, max_iter=5000) for s in solvers
    ]
    label = "no penalty" if math.isinf(C) else ""
    gap = partial(mean_cost, C)
    return ModelCell(
        "logistic", "LogisticRegression", data, peers, {"C": C}, label, gap=gap, **options
    )


def perceptron(data):
    peer = partial(linear_model.Perceptron, max_iter=10, tol=None, shuffle=False)
    # scikit-learn also updates on a margin of exactly 0, so the two take different paths.
    return ModelCell(
        "perceptron", "Perceptron", data, [peer], {"epochs": 10}, agreement=0.5, row_by_row=True
    )


def adaline(data, **options):
    """scikit-learn has no batch descent. Least squares on ±1 is where Adaline is heading."""
    peer = partial(linear_model.RidgeClassifier, alpha=1e-6)
    return ModelCell("adaline", "Adaline", data, [peer], {"epochs": 500}, agreement=0.95, **options)


def stochastic(data):
    peer = partial(
        linear_model.SGDClassifier,
        loss="log_loss",
        penalty=None,
        learning_rate="constant",
        eta0=0.001,
        max_iter=10,
        tol=None,
    )
    params = {"solver": "sgd", "eta": 0.001, "max_iter": 10, "tol": 0}
    return ModelCell(
        "logistic", "LogisticRegression", data, [peer], params, "sgd", 0.95, row_by_row=True
    )


CELLS = [
    logistic("iris"),
    logistic("2,000 × 20"),
    logistic("200,000 × 50", targets={"fit": 4}),
    logistic("200,000 × 50", C=math.inf, targets={"fit": 4}),
    logistic("20,000 × 300", targets={"fit": 2}),
    logistic("1,000 × 2,000, 4 classes", solvers=("lbfgs", "newton-cg")),
    logistic("100,000 × 3", full=True),
    logistic("digits", full=True),
    logistic("spambase"),
    logistic("letter", solvers=("lbfgs", "newton-cholesky"), full=True),
    logistic("20,000 × 20, 12 classes", full=True),
    logistic("tied 30,000 × 10", full=True),
    logistic("one-hot 5,000 × 300", full=True),
    stochastic("2,000 × 20"),
    perceptron("iris"),
    perceptron("2,000 × 20"),
    adaline("iris"),
    adaline("2,000 × 20"),
    adaline("100,000 × 20", full=True),
]
