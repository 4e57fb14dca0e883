"""The guards against rounding, each just inside and just outside its limit."""

import math

import numpy as np
import pytest

import twinlearn
import twinlearn_fast
from tests.differential.harness import plain
from twinlearn import DivergenceError
from twinlearn.core.types import TIE
from twinlearn_fast import neighbor_screen


def test_the_log_of_a_near_certainty_keeps_its_digits(twin):
    model = twin.LinearDiscriminantAnalysis().fit([[-3], [-1], [1], [3]], [0, 0, 1, 1])
    ((unlikely, likely),) = model.predict_log_proba([[25]])  # The log-odds are 2x.
    assert unlikely == pytest.approx(-50)
    assert likely == pytest.approx(-math.exp(-50), rel=1e-9, abs=0)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_weight_is_settled_on_the_scale_of_its_own_steps(twin, share):
    W, X = [[share * TIE * 0.2, share * TIE * 0.8]], [[3.0], [-5.0]]
    found = twin.descent.settle_weights(
        *((W, X) if twin is twinlearn else map(np.array, (W, X))), 0.1
    )
    assert plain(found) == (W if share > 1 else [[0, 0]])


@pytest.mark.parametrize("solver", ["gd", "sgd"])
def test_a_runaway_is_caught_in_whichever_epoch_it_shows(twin, solver):
    """Each step multiplies the weight by 1 − ηλ, which is below −1."""
    model = twin.LogisticRegression(solver=solver, C=1, eta=6, max_iter=30)
    with pytest.raises(DivergenceError):
        model.fit([[-1], [1]], [0, 1])


@pytest.mark.parametrize("k", [1, 2, 7, 150, 300])
def test_at_least_k_scores_are_within_the_bound(k):
    scores = np.random.default_rng(k).random((200, 700))
    within = (scores <= neighbor_screen._kth_bound(scores, k)[:, None]).sum(axis=1)
    assert k <= within.min() <= within.max() <= 2 * k + 2


@pytest.mark.parametrize("offset", [0.1, 0.2, 0.5, 2])
def test_ldas_quick_bound_covers_every_rows_scale(offset):
    y = np.arange(30) % 3
    X = np.random.default_rng(0).normal(size=(30, 2)) + y[:, None] - 1
    model = twinlearn_fast.LinearDiscriminantAnalysis().fit(X - X.mean(axis=0) + offset, y)
    fixed, c_0, c_1 = model._scale_terms
    assert c_1 == pytest.approx(np.linalg.norm(model._weights, axis=1).max())
    assert c_0 == pytest.approx(fixed.max() + c_1 * np.linalg.norm(model._frame.lag))


@pytest.mark.parametrize(("gap", "margin"), [(1e-3, 1e3), (1e-7, math.inf)])
def test_a_weight_that_is_only_rounding_has_no_margin(twin, gap, margin):
    """Every α is 1, so w is the gap."""
    model = twin.SVC(kernel="linear", C=1).fit([[-1], [1], [-1], [1 + gap]], [0, 0, 1, 1])
    assert model.margin_[0] == pytest.approx(margin, rel=1e-5)
