"""The perceptron, Adaline, and prediction from weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twinlearn_fast
from tests.differential.harness import CLOSED_FORM, compare_models
from tests.differential.samples import SAMPLES
from twinlearn import ConvergenceWarning, DivergenceError

LINE = [[3], [4], [5], [6], [7], [8]], [0, 0, 0, 1, 1, 1]
TENS = [[10], [20], [30], [40]], [0, 0, 1, 1]


def test_perceptron_runs_to_its_first_clean_epoch(twin):
    model = twin.Perceptron().fit(*LINE)
    assert (model.coef_[0][0], model.intercept_[0], model.n_iter_) == (2, -12, 10)
    assert list(model.history_) == [2, 2, 3, 3, 3, 2, 3, 3, 1, 0]
    assert list(model.predict(LINE[0])) == LINE[1]


def test_perceptron_warns_when_it_stops_sooner(twin):
    with pytest.warns(ConvergenceWarning, match="mistakes in epoch 9"):
        twin.Perceptron(epochs=9).fit(*LINE)


def test_a_net_input_tied_with_zero_gives_the_second_class(twin):
    model = twin.Perceptron(eta=0.1).fit(*LINE)
    assert list(model.decision_function([[6]])) == [0]
    assert list(model.predict([[6], [6 - 1e-13], [6 - 1e-10]])) == [1, 1, 0]


def test_tied_classes_go_to_the_first(twin):
    model = twin.Adaline().fit([[-1, 0], [1, 0], [0, 0.7]], ["a", "b", "c"])
    assert list(model.predict([[0, -3], [1e-14, -3], [1e-9, -3]])) == ["a", "a", "b"]


def test_weights_that_are_only_rounding_are_zero(twin):
    X, y = [[0.1], [0.2], [0.3], [0.0]], [1, 1, 0, 0]
    model = twin.Adaline(epochs=3).fit(X, y)
    assert (model.coef_[0][0], model.intercept_[0]) == (0, 0)


def test_shuffling_follows_the_seed(twin):
    X, y, _ = SAMPLES["separable"]
    a, b, c = (twin.Perceptron(shuffle=True, random_state=s).fit(X, y).coef_ for s in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


def test_adaline_steps_match_a_hand_calculation(twin):
    X, y = [[1], [2]], [0, 1]
    with pytest.warns(ConvergenceWarning, match="far from its least cost"):
        batch = twin.Adaline(eta=0.1, epochs=1).fit(X, y)
    assert_allclose([*batch.intercept_, *batch.coef_[0], *batch.history_], [0, 0.1, 0.925])
    with pytest.warns(ConvergenceWarning):
        rowwise = twin.Adaline(eta=0.1, epochs=1, solver="stochastic").fit(X, y)
    assert_allclose([*rowwise.intercept_, *rowwise.coef_[0]], [0.03, 0.16])


@pytest.mark.parametrize("solver", ["batch", "stochastic"])
def test_adaline_names_divergence(twin, solver):
    with pytest.raises(DivergenceError, match="Lower eta"):
        twin.Adaline(eta=0.01, solver=solver).fit(*TENS)


def test_adaline_is_stable_up_to_the_textbook_limit(twin):
    X, y = [[-2], [2]], [0, 1]  # The largest eigenvalue of XᵀX is 8.
    assert_allclose(twin.Adaline(eta=0.22).fit(X, y).coef_, [[0.5]])
    with pytest.raises(DivergenceError):
        twin.Adaline(eta=0.2501, epochs=1).fit(X, y)


@pytest.mark.parametrize("solver", ["batch", "stochastic"])
def test_adalines_default_step_cannot_diverge_and_says_when_it_is_slow(twin, solver):
    with pytest.warns(ConvergenceWarning, match="Standardise"):
        model = twin.Adaline(solver=solver).fit(*TENS)
    assert model.eta_ == 1 / 3004
    assert model.history_[-1] < model.history_[0]


def test_adaline_reaches_least_squares(twin):
    X, y, _ = SAMPLES["two classes"]
    model = twin.Adaline().fit(X, y)
    best = np.linalg.lstsq(np.c_[np.ones(len(X)), X], 2.0 * np.array(y) - 1)[0]
    assert_allclose([*model.intercept_, *model.coef_[0]], best, atol=1e-8)


@pytest.mark.parametrize("name", ["Perceptron", "Adaline"])
def test_values_that_would_overflow_are_refused(twin, name):
    with pytest.raises(ValueError, match="standardise"):
        getattr(twin, name)().fit([[1.0], [-1e200]], [0, 1])


def test_a_row_that_overflows_is_named(twin):
    model = twin.Perceptron().fit(*LINE)
    for method in (model.predict, model.decision_function):
        with pytest.raises(ValueError, match="Row 1 of X is too large"):
            method([[1.0], [1.7e308]])
    assert list(model.predict([[1e300], [-1e300]])) == [1, 0]


@pytest.mark.parametrize("sample", ["three classes", "counts with ties"])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("Perceptron", {"epochs": 5, "eta": 0.1}),
        ("Adaline", {"epochs": 3}),
        ("Adaline", {"epochs": 3, "solver": "stochastic", "eta": 0.02}),
        ("LogisticRegression", {"max_iter": 2, "solver": "sgd", "C": 0.1, "eta": 0.3}),
    ],
)
@pytest.mark.parametrize("joint", [1, 99])
def test_small_windows_and_blocks_give_the_references_steps(
    monkeypatch, joint, sample, name, params
):
    monkeypatch.setattr(twinlearn_fast.perceptron, "JOINT_CLASSES", joint)
    monkeypatch.setattr(twinlearn_fast.perceptron, "JOINT_WINDOW", 3)
    monkeypatch.setattr(twinlearn_fast.perceptron, "WINDOW", 2)
    monkeypatch.setattr(twinlearn_fast.descent, "BLOCK_ROWS", 7)
    monkeypatch.setattr(twinlearn_fast.adaline, "MOST_GRAM_COLUMNS", 0)
    found, _ = compare_models(name, params, *SAMPLES[sample], CLOSED_FORM, ("coef_", "history_"))
    assert "value" in found


def test_a_weight_that_cancels_does_not_decide_a_tie(twin):
    X = [[x / 10] for x in (-2, 1, 3, 1, 2, 1, 0, -3, 2, -1)]
    with pytest.warns(ConvergenceWarning):
        model = twin.Perceptron(eta=0.1, epochs=1).fit(X, [1, 0, 1, 1, 0, 0, 1, 1, 1, 0])
    assert_allclose([*model.intercept_, *model.coef_[0], *model.history_], [-0.2, 0.02, 5])


@pytest.mark.parametrize("work", [0, 100, 10**6])
def test_adaline_takes_the_same_steps_in_runs_of_any_length(monkeypatch, work):
    monkeypatch.setattr(twinlearn_fast.adaline, "RUN_WORK", work)
    data = SAMPLES["three classes"]
    found, _ = compare_models("Adaline", {"epochs": 23}, *data, CLOSED_FORM, ("coef_", "history_"))
    assert len(found["value"]["history_"]) == 23
