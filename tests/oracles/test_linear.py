"""The linear models against published results, statsmodels, scikit-learn and scipy."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn import datasets, linear_model
from statsmodels.stats.outliers_influence import variance_inflation_factor

import twinlearn_fast
from twinlearn import ConvergenceWarning, SeparationWarning

IRIS, SPECIES = datasets.load_iris(return_X_y=True)
SPECTOR = sm.datasets.spector.load_pandas()
ANES = sm.datasets.anes96.load_pandas()


def weights(model):
    return [*model.intercept_, *model.coef_[0]]


def test_spector_matches_stata(twin):
    table = twin.LogisticRegression().fit(SPECTOR.exog, SPECTOR.endog).summary()
    assert table.terms == ["intercept", "GPA", "TUCE", "PSI"]
    assert_allclose(table.coef, [-13.02134832, 2.82611297, 0.09515767, 2.37868773], atol=1e-5)
    assert_allclose(table.se, [4.93132463, 1.26294115, 0.14155421, 1.06456430], atol=1e-5)
    assert_allclose(table.p, [0.00827746, 0.02523910, 0.50143420, 0.02545521], atol=1e-6)
    figures = table.log_likelihood, table.null_deviance / -2, table.aic, table.bic, table.pseudo_r2
    published = -12.8896334653, -20.5917296966, 33.7792669307, 39.6422105419, 0.374038332125
    assert (abs(np.subtract(figures, published)) <= [1e-5, 1e-5, 1e-5, 1e-5, 1e-6]).all()


@pytest.mark.parametrize("intercept", [True, False])
def test_a_binary_summary_matches_statsmodels(twin, intercept):
    X, y = SPECTOR.exog, SPECTOR.endog
    table = twin.LogisticRegression(fit_intercept=intercept).fit(X, y).summary()
    peer = sm.Logit(y, sm.add_constant(X) if intercept else X).fit(disp=0)
    assert_allclose(table.z, peer.tvalues, rtol=1e-7)
    assert_allclose(table.ci, peer.conf_int(), rtol=1e-7)
    assert_allclose(table.odds_ratio, np.exp(peer.params), rtol=1e-7)
    assert_allclose([table.aic, table.bic], [peer.aic, peer.bic])


def test_anes_matches_stata_and_statsmodels(twin):
    table = twin.LogisticRegression(pivot=0).fit(ANES.exog, ANES.endog).summary()
    last = [-12.105751, -0.14088069, 2.0700801, -0.00943265, 0.3219257, 0.10889408]
    assert_allclose(table.coef[-1], last, rtol=0, atol=1e-6)
    figures = table.log_likelihood, table.null_deviance / -2, table.aic, table.bic
    assert_allclose(figures, [-1461.92274731, -1750.34670999, 2995.84549462, 3170.45003661], 1e-9)
    peer = sm.MNLogit(ANES.endog, sm.add_constant(ANES.exog)).fit(disp=0)
    assert_allclose(table.coef, peer.params.T, atol=1e-7)
    assert_allclose(table.se, peer.bse.T, atol=1e-7)
    assert str(table).count("against 0") == 6


def test_tests_and_diagnostics_match_statsmodels(twin):
    X, y = SPECTOR.exog.to_numpy(), SPECTOR.endog
    D = sm.add_constant(X)

    def fall(full, reduced):
        return 2 * (sm.Logit(y, full).fit(disp=0).llf - sm.Logit(y, reduced).fit(disp=0).llf)

    full, reduced = (twin.LogisticRegression().fit(A, y).summary() for A in (X, X[:, :1]))
    statistic = fall(D, D[:, :2])
    expected = statistic, 2, stats.chi2.sf(statistic, 2)
    assert_allclose(twin.inference.likelihood_ratio_test(full, reduced), expected)
    with pytest.raises(ValueError, match="first model must have"):
        twin.inference.likelihood_ratio_test(reduced, full)
    factors = [variance_inflation_factor(D, j) for j in (1, 2, 3)]
    assert_allclose(twin.inference.variance_inflation_factors(X), factors)
    gpa, _, psi = twin.inference.box_tidwell(X, y)
    assert_allclose(gpa.statistic, fall(np.c_[D, X[:, 0] * np.log(X[:, 0])], D), rtol=1e-6)
    assert (gpa.df, psi) == (1, None)


@pytest.mark.parametrize("df", [1, 2, 3, 10, 2001])
def test_the_chi_squared_tail_matches_scipy(twin, df):
    for x in (1e-6, 0.7, df, 3 * df + 100):
        assert_allclose(twin.inference.chi_squared_tail(x, df), stats.chi2.sf(x, df), rtol=1e-9)


def test_the_iris_perceptron(twin):
    model = twin.Perceptron(eta=0.1, epochs=10).fit(IRIS[:100, [0, 2]], SPECIES[:100])
    assert_allclose(weights(model), [-0.4, -0.68, 1.82])


def test_the_iris_perceptron_on_overlapping_classes_matches_exact_fractions(twin):
    X, y = IRIS[50:, [1, 3]], SPECIES[50:] == 1
    with pytest.warns(ConvergenceWarning):
        model = twin.Perceptron(eta=0.01, epochs=25).fit(X, y)
    assert (model.predict(X) != y).sum() == 47


def test_the_iris_adaline(twin):
    X = IRIS[:100, [0, 3]]
    X[34, 1] = 0.1  # The published run used UCI's copy of iris, which has this for Fisher's 0.2.
    X = twin.StandardScaler().fit_transform(X)
    model = twin.Adaline(eta=0.01, epochs=30).fit(X, SPECIES[:100])
    assert_allclose(weights(model), [0, -0.08, 1.02], atol=0.01)
    assert round(model.history_[-1], 2) == 3.79


def test_the_iris_softmax(twin):
    model = twin.LogisticRegression(C=1).fit(IRIS, SPECIES)
    published = [[0.982, 0.0182, 1.44e-08], [0.972, 0.0282, 3.02e-08]]
    assert_allclose(model.predict_proba(IRIS[:2]), published, atol=0.001)
    assert round(model.score(IRIS, SPECIES), 2) == 0.97


@pytest.mark.parametrize("rows", [slice(50, None), slice(20, None)], ids=["binary", "softmax"])
@pytest.mark.parametrize("params", [{}, {"class_weight": "balanced"}, {"fit_intercept": False}])
def test_penalised_fits_match_scikit_learn(twin, rows, params):
    X, y = IRIS[rows], SPECIES[rows]
    peer = linear_model.LogisticRegression(C=0.7, solver="newton-cholesky", tol=1e-12, **params)
    model = twin.LogisticRegression(C=0.7, **params).fit(X, y)
    assert_allclose(model.predict_log_proba(X), peer.fit(X, y).predict_log_proba(X), atol=1e-7)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_the_classic_data_sets_separate(name):
    with pytest.warns(SeparationWarning):
        twinlearn_fast.LogisticRegression().fit(*getattr(datasets, f"load_{name}")(return_X_y=True))


@pytest.mark.filterwarnings("ignore::twinlearn.core.errors.TwinlearnWarning")
def test_separation_matches_a_linear_programme(twin):
    verdicts = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        K, n, d = rng.integers(2, 4), rng.integers(6, 16), rng.integers(1, 4)
        X, y = rng.integers(3, size=(n, d)) @ rng.integers(-2, 3, (d, d)), np.arange(n) % K
        A = np.array([np.kron(np.eye(K)[c] - e, [1, *x]) for x, c in zip(X, y) for e in np.eye(K)])
        best = optimize.linprog(-A.sum(axis=0), -A, np.zeros(len(A)), bounds=(-1, 1))
        verdicts.append(-best.fun > 1e-6)
        assert twin.LogisticRegression().fit(X, y).separated_ == verdicts[-1], seed
    assert 10 < sum(verdicts) < 50
