"""Naive Bayes, LDA and QDA against scikit-learn, scipy, hard cases and published figures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn import datasets, discriminant_analysis, naive_bayes

import twinlearn_fast

WINE = datasets.load_wine(return_X_y=True)
IRIS = datasets.load_iris(return_X_y=True)
DIGITS = tuple(part[:150] for part in datasets.load_digits(return_X_y=True))


def test_gaussian_nb_matches_scikit_learn(twin):
    params = {"var_smoothing": 0, "priors": [0.2, 0.5, 0.3]}
    ours, peer = (m.GaussianNB(**params).fit(*WINE) for m in (twin, naive_bayes))
    assert_allclose(ours.predict_log_proba(WINE[0]), peer.predict_log_proba(WINE[0]), atol=1e-9)
    assert_allclose(ours.theta_, peer.theta_)
    assert_allclose(ours.var_, peer.var_)


@pytest.mark.parametrize("name", ["MultinomialNB", "BernoulliNB", "CategoricalNB"])
def test_counting_models_match_scikit_learn(twin, name):
    X, y = DIGITS
    if name == "CategoricalNB":  # scikit-learn also counts the codes that a column skips.
        X = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X.T])
    ours, peer = (getattr(m, name)(alpha=0.3).fit(X, y) for m in (twin, naive_bayes))
    assert_allclose(ours.predict_log_proba(X), peer.predict_log_proba(X), atol=1e-9)
    assert_allclose(ours.feature_log_prob_[5], peer.feature_log_prob_[5], atol=1e-12)


def test_lda_matches_scikit_learn_but_for_the_divisor(twin):
    X, y = WINE
    ours = twin.LinearDiscriminantAnalysis().fit(X, y)
    peer = discriminant_analysis.LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    ratio = (len(y) - 3) / len(y)
    assert_allclose(np.diff(ours.coef_, axis=0), np.diff(peer.coef_, axis=0) * ratio, rtol=1e-7)
    assert_allclose(np.abs(ours.scalings_), abs(peer.scalings_[:, :2]) * ratio**0.5, rtol=1e-7)
    assert_allclose(ours.explained_variance_ratio_, peer.explained_variance_ratio_)


@pytest.mark.parametrize("gamma", [0, 0.3])
@pytest.mark.parametrize("kind", ["Linear", "Quadratic"])
def test_posteriors_match_scipy_densities(twin, kind, gamma):
    X, y = IRIS[0][20:], IRIS[1][20:]
    groups = [X[y == k] for k in range(3)]
    pooled = sum((len(g) - 1) * np.cov(g.T) for g in groups) / (len(X) - 3)
    scores = []
    for g in groups:
        S = (1 - gamma) * (pooled if kind == "Linear" else np.cov(g.T))
        S += gamma * np.diag(pooled.diagonal())
        scores.append(np.log(len(g)) + stats.multivariate_normal.logpdf(X, g.mean(axis=0), S))
    model = getattr(twin, f"{kind}DiscriminantAnalysis")(shrinkage=gamma).fit(X, y)
    assert_allclose(model.predict_log_proba(X), special.log_softmax(scores, axis=0).T, atol=1e-9)


@pytest.mark.parametrize(("kind", "published"), [("Linear", 0.989), ("Quadratic", 0.994)])
def test_leave_one_out_accuracy_on_wine(kind, published):
    """Aeberhard, Coomans and de Vel (1992), as quoted in the UCI notes on the data."""
    X, y = WINE
    model = getattr(twinlearn_fast, f"{kind}DiscriminantAnalysis")()
    right = [
        model.fit(np.delete(X, i, axis=0), np.delete(y, i)).predict(X[[i]])[0] == y[i]
        for i in range(len(y))
    ]
    assert round(np.mean(right), 3) == published


def test_a_large_column_does_not_swamp_a_small_one(twin):
    X = [[1e6, 0.001], [3e6, 0.003], *[[1e6, 0.007], [3e6, 0.009]] * 2]
    model = twin.GaussianNB().fit(X, [0, 0, 1, 1, 1, 1])
    assert_allclose(model.predict_proba([[2e6, 0.002]])[0][1], 3.045995856161615e-08, rtol=1e-6)


@pytest.mark.parametrize(
    "name", ["GaussianNB", "LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"]
)
def test_constant_features_give_the_priors(twin, name):
    model = getattr(twin, name)().fit([[4], [4], [4]], [0, 1, 1])
    assert_allclose(model.predict_proba([[4], [1e300]]), [[1 / 3, 2 / 3]] * 2)


def test_no_smoothing_is_refused_and_a_trace_of_it_gives_the_limit(twin):
    X, y = [[3, 1, 0], [0, 1, 3]], [0, 1]
    with pytest.raises(ValueError, match="alpha must be a number above 0"):
        twin.MultinomialNB(alpha=0).fit(X, y)
    found = twin.MultinomialNB(alpha=5e-324).fit(X, y).predict_proba([[0, 1, 2], [0, 2, 0]])
    assert_allclose(found, [[0, 1], [0.5, 0.5]])


@pytest.mark.parametrize("unseen", [2, 255, 256, -1, 0.5, 1e300])
def test_an_unseen_category_is_ignored(twin, unseen):
    model = twin.CategoricalNB().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 1, 1])
    assert_allclose(model.predict_proba([[1, unseen]]), [[0.25, 0.75]])


def test_a_class_on_a_line_is_named(twin):
    X = [[0.1, 0.3], [0.2, 0.6], [0.3, 0.9], [0.4, 1.2], [3, 1], [4, 3], [5, 1], [4, 0]]
    y = ["line"] * 4 + ["cloud"] * 4
    with pytest.raises(ValueError, match=r"class 'line' is singular.*Raise shrinkage"):
        twin.QuadraticDiscriminantAnalysis().fit(X, y)
    model = twin.QuadraticDiscriminantAnalysis(shrinkage=0.1).fit(X, y)
    assert model.predict([[0.25, 0.75]])[0] == "line"


@pytest.mark.parametrize("kind", ["Linear", "Quadratic"])
def test_the_divisors_are_unbiased(twin, kind):
    model = getattr(twin, f"{kind}DiscriminantAnalysis")().fit([[0], [2], [4], [6]], [0, 0, 1, 1])
    assert_allclose(model.predict_proba([[4]])[0][1], 0.8807970779778824)
    assert_allclose(model.decision_function([[4]]), [2])
