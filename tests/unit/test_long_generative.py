"""Generative models whose scores are huge or whose covariance is thin, against exact arithmetic."""

import math
import pickle
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn
import twinlearn_fast


def log_odds(model, x):
    first, second, *_ = model.predict_log_proba([x])[0]
    return second - first


def reloaded(model, tmp_path):
    """The model in each twin, by way of a file, and by way of pickle after it has been used."""
    twinlearn.save(model, tmp_path / "model.json")
    twins = [twin.load(tmp_path / "model.json") for twin in (twinlearn, twinlearn_fast)]
    return [*twins, pickle.loads(pickle.dumps(model))]


@pytest.mark.parametrize("alpha", [0.5, 1e6])
def test_multinomial_counts_in_the_billions(twin, alpha, tmp_path):
    X, x = [[1.7e9, 1.7e9 + 3, 0], [1.7e9 + 2, 1.7e9, 1]], [1.9e9, 1.7e9, 0]
    with localcontext(prec=60):
        smoothed = [[Decimal(count) + Decimal(alpha) for count in row] for row in X]
        a, b = (
            sum(Decimal(x_j) * (c / sum(row)).ln() for x_j, c in zip(x, row)) for row in smoothed
        )
    model = twin.MultinomialNB(alpha=alpha, priors=[0.25, 0.75]).fit(X, [0, 1]).set_params(alpha=9)
    assert log_odds(model, x) == pytest.approx(float(b - a) + math.log(3), rel=1e-13)
    for copy in reloaded(model, tmp_path):
        assert log_odds(copy, x) == pytest.approx(float(b - a) + math.log(3), rel=1e-13)


def test_the_log_of_a_share_too_small_for_a_float(twin):
    found = twin.naive_bayes.smoothed_log_probabilities([1e50, 1e49, 0], 1e-300)
    assert_allclose(found, [-math.log(1.1), -math.log(11), -math.log(1.1) - 350 * math.log(10)])


@pytest.mark.parametrize("origin", [0.0, 1.7e9])
def test_between_two_spikes_the_priors_decide(twin, origin, tmp_path):
    low, high = origin + 0.1, origin + 12_345.678
    x = low / 2 + high / 2 + 1e-6
    model = twin.GaussianNB(priors=[0.25, 0.75]).fit([[low, 5.0], [high, 5.0]], [0, 1])
    low, high, at = map(Fraction, (low, high, x))
    lead = ((at - low) ** 2 - (at - high) ** 2) / (2 * Fraction(1e-9) * ((high - low) / 2) ** 2)
    for copy in [model, *reloaded(model, tmp_path)]:
        assert log_odds(copy, [x, 9.0]) == pytest.approx(float(lead) + math.log(3), rel=1e-13)


def test_spikes_that_cancel_leave_the_other_columns_to_decide(twin):
    X = np.array([[0, 0, 1], [0, 0, 2], [0.1, 7, 3], [0.1, 7, 6]])
    whole, last = (twin.GaussianNB().fit(rows, [0, 0, 1, 1]) for rows in (X, X[:, 2:]))
    assert log_odds(whole, [0, 7, 2.5]) == pytest.approx(log_odds(last, [2.5]), rel=1e-13)


def exact_inverse(rows_by_class, shrinkage=0):
    """Σ⁻¹ for two columns, and the class means, in fractions."""
    groups = [np.vectorize(Fraction)(np.array(rows, float)) for rows in rows_by_class]
    means = [group.sum(axis=0) / len(group) for group in groups]
    R = np.vstack([group - mean for group, mean in zip(groups, means)])
    (a, b), (_, d) = R.T @ R / (len(R) - len(groups))
    b *= 1 - Fraction(shrinkage)
    return np.array([[d, -b], [-b, a]]) / (a * d - b * b), means


THIN = [[0.0, 0.1], [1.0, 1.10003], [2.0, 2.1], [3.5, 3.60005]]
MOVED = [[x + 1, y + 1.00002 + 1e-5 * x * x] for x, y in THIN]


@pytest.mark.parametrize("shrinkage", [0, 1e-9])
def test_lda_with_a_thin_covariance(twin, shrinkage):
    model = twin.LinearDiscriminantAnalysis(shrinkage=shrinkage)
    inverse, (first, second) = exact_inverse([THIN, MOVED], shrinkage)
    truth = (inverse @ (second - first)).astype(float)
    assert_allclose(model.fit(THIN + MOVED, [0] * 4 + [1] * 4).coef_[0], truth, rtol=1e-9)


def test_qda_with_thin_covariances(twin):
    def score(rows, x):
        inverse, (mean,) = exact_inverse([rows])
        r, ((a, b), (_, d)) = np.vectorize(Fraction)(x) - mean, inverse
        return (math.log(a * d - b * b) - r @ inverse @ r) / 2

    model, x = twin.QuadraticDiscriminantAnalysis().fit(THIN + MOVED, [0] * 4 + [1] * 4), [1.0, 2.0]
    assert log_odds(model, x) == pytest.approx(score(MOVED, x) - score(THIN, x), rel=1e-9)


def test_qda_keeps_the_priors_far_from_two_equal_classes(twin):
    model = twin.QuadraticDiscriminantAnalysis(priors=[0.25, 0.75])
    model.fit([[0.0], [1.0]] * 2, [0, 0, 1, 1])
    assert model.decision_function([[1e4]])[0] == pytest.approx(math.log(3), rel=1e-14)


@pytest.mark.parametrize("d", [1, 7])
def test_lda_tells_two_classes_apart_beside_a_distant_third(twin, d, tmp_path):
    X = np.repeat([[0.0], [2.0], [1.5], [3.5], [1e5], [1e5 + 2]], d, axis=1)
    model = twin.LinearDiscriminantAnalysis(shrinkage=1).fit(X, [0, 0, 1, 1, 2, 2])
    for copy in [model, *reloaded(model, tmp_path)]:  # The variance is 2.
        assert log_odds(copy, [3.0] * d) == pytest.approx(d * 1.5 * 1.25 / 2, rel=1e-10)


def test_lda_on_classes_with_one_mean_has_no_weights(twin):
    X = np.array([[0.1, 0.7], [0.5, 0.2], [0.3, 0.3], [0.2, 0.1], [0.4, 0.7], [0.3, 0.4]])
    model = twin.LinearDiscriminantAnalysis().fit(X, [0, 0, 0, 1, 1, 1])
    assert not np.any(model.coef_) and not np.any(model.intercept_)


def test_lda_gives_exactly_0_where_terms_cancel(twin):
    X = np.array([[-0.1, 0.3], [-0.7, 0.9], [0.1, 0.3], [0.7, 0.9]]) * [3e9, 1e-9]
    model = twin.LinearDiscriminantAnalysis().fit(X, [0, 0, 1, 1])
    assert model.coef_[0][0] > 0 and model.coef_[0][1] == 0 and model.intercept_[0] == 0


def test_faint_directions_beside_a_strong_one_are_kept_apart(twin):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    corners = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    means = (corners * [1, 2e-5, 1e-5] @ turn).tolist()
    ratios, directions = twin.discriminant.fisher_directions(means, means, [0.25] * 4)
    assert_allclose(ratios, [1, 4e-10, 1e-10], rtol=1e-10)
    assert_allclose(directions, -turn, atol=1e-10)


def test_huge_counts_are_added_up_with_one_rounding(twin):
    X = np.random.default_rng(0).random((200, 3)) * 1e9
    found = twin.MultinomialNB().fit(X, np.arange(200) % 2).feature_count_
    assert np.array_equal(found, [[math.fsum(column) for column in X[k::2].T] for k in (0, 1)])


def test_lda_keeps_a_small_lead_between_two_distant_classes(twin):
    model = twin.LinearDiscriminantAnalysis(shrinkage=1e-4).fit([[-1.0], [1.0]], [0, 1])
    assert model.decision_function([[1e-13]])[0] == pytest.approx(2e-9, rel=1e-3)


def test_narrow_classes_far_from_the_rest_keep_their_odds(twin):
    X = np.array([[-1e6], [1e6], [1e6 - 1], [1e6 + 1], [1e6], [1e6 + 2]])
    model = twin.GaussianNB(var_smoothing=0).fit(X, [0, 0, 1, 1, 2, 2])
    (logs,) = model.predict_log_proba([[1e6 + 0.3]])
    assert logs[1] - logs[2] == pytest.approx((0.7**2 - 0.3**2) / 2, rel=1e-8)
