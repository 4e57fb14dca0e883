from functools import partial

import numpy as np
from sklearn.svm import SVC, LinearSVC

from tests.bench.cell import ModelCell

TOL = 1e-3  # libsvm's default. Both sides stop by the same rule, so equal tol is equal accuracy.


class ScaledSVC(SVC):
    """libsvm with our gamma="scale", which differs where columns have unequal means."""

    def fit(self, X, y):
        self.gamma = 1 / X.var(axis=0).sum()
        return super().fit(X, y)


def hinge_objective(model, X, y):
    """Eq. 6.5 at C = 1, for two classes."""
    w, f = np.ravel(model.coef_), np.asarray(model.decision_function(X))
    return w @ w / 2 + np.maximum(0, 1 - (2 * np.asarray(y) - 1) * f).sum()


def rbf(data, peer=SVC, **more):
    return ModelCell("svm", "SVC", data, [partial(peer, tol=TOL)], {"tol": TOL}, "rbf", **more)


def linear(data, peers, **more):
    params = {"kernel": "linear", "tol": TOL}
    return ModelCell(
        "svm", "SVC", data, peers, params, "linear", gap=hinge_objective, gap_goal=1e-4, **more
    )


libsvm = partial(SVC, kernel="linear", tol=TOL)
liblinear = partial(LinearSVC, loss="hinge", tol=TOL, max_iter=10**6, random_state=0)

CELLS = [
    rbf("iris"),
    rbf("digits"),
    rbf("letter", full=True),
    rbf("spambase"),
    rbf("2,000 × 20", slow_reference=True),
    rbf("15,000 × 20", targets={"fit": 4, "predict": 10}),
    rbf("50,000 × 20", full=True),
    rbf("1,000 × 2,000, 4 classes", full=True),
    rbf("tied 30,000 × 10", ScaledSVC, full=True),
    linear("2,000 × 20", [libsvm, liblinear], slow_reference=True),
    linear("100,000 × 20", [liblinear], targets={"fit": 10}),  # libsvm takes minutes here.
]
