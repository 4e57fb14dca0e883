"""Eq. 1.3 gives every boundary a band of ties. Both twins must put its edge in the same place."""

from itertools import pairwise

import numpy as np
import pytest

import twinlearn
from twinlearn.core.saving import decode_model, encode_model

MODELS = [
    ("Adaline", {}),
    ("LogisticRegression", {"C": 1}),
    ("GaussianNB", {}),
    ("MultinomialNB", {}),
    ("LinearDiscriminantAnalysis", {}),
    ("QuadraticDiscriminantAnalysis", {}),
]


def edge(model, a, b, company):
    """How far from a to b the label first changes, by bisection."""
    low, high, label = 0.0, 1.0, model.predict([a])[0]
    for _ in range(52):
        t = (low + high) / 2
        same = model.predict([*company, a + t * (b - a)])[-1] == label
        low, high = (t, high) if same else (low, t)
    return low


@pytest.mark.filterwarnings("ignore::twinlearn.ConvergenceWarning")
@pytest.mark.parametrize(("name", "params"), MODELS)
@pytest.mark.parametrize(("K", "offset"), [(2, 4), (3, 4), (3, 20)])
def test_a_label_changes_at_the_same_point_in_both_twins(name, params, K, offset):
    """The band is over 10⁻¹³ of the way wide, so a wrong scale moves its edge by more than this."""
    y = np.minimum(np.arange(28) % 4, K - 1)
    X = np.random.default_rng(K).uniform(-2, 2, (28, 3)) + 5 * np.eye(3)[y] + offset
    reference = getattr(twinlearn, name)(**params).fit(X, y)
    fast = decode_model(encode_model(reference), "twinlearn_fast")
    means = [X[y == k].mean(axis=0) for k in range(K)]
    for a, b in pairwise(means):
        expected = edge(reference, a, b, [])
        assert 0.01 < expected < 0.99
        assert edge(fast, a, b, []) == pytest.approx(expected, abs=1e-14, rel=0)
    assert edge(fast, a, b, means) == pytest.approx(expected, abs=1e-14, rel=0)


def test_large_weights_on_a_large_row_can_cancel_to_a_tie(twin):
    """The scale is Σⱼ |wⱼxⱼ| = 2 × 10¹², so a net input within 2 of 0 is 0."""
    model = twin.Perceptron().fit([[-1e6, 1e6], [1e6, -1e6]], [0, 1])
    w = model.coef_[0][0]
    assert w == -model.coef_[0][1] >= 1e6
    for z, label in [(-1.9, 1), (-2.1, 0)]:
        assert list(model.predict([[1e12 / w, (1e12 + model.intercept_[0] - z) / w]])) == [label]


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_a_mean_that_is_tied_with_0_is_0(twin, unit):
    X, y = unit * np.array([[0.1], [0.2], [-0.3], [0.7], [-0.4], [-0.3]]), [0, 0, 0, 1, 1, 1]
    for shift in (0, 1e-10 * unit):
        means = [*twin.StandardScaler().fit(X + shift).mean_]
        means += [mean for (mean,) in twin.GaussianNB().fit(X + shift, y).means_]
        assert means == pytest.approx([shift] * 3, rel=1e-5, abs=0)
