"""A caller's own settings for the decimal module reach no model."""

import decimal

import numpy as np
import pytest

CASES = [
    ("MultinomialNB", {}, [[1e7, 1e7], [1e7 + 2, 1e7]], [0, 1], [1e7, 1e7]),
    ("GaussianNB", {}, [[0], [0], [1], [1]], [0, 0, 1, 1], [0.5]),
    ("SVC", {"kernel": "poly", "C": 1e9}, [[1999], [2000], [2001]], [1, 0, 1], [2000.5]),
    ("SVC", {"gamma": 1.0, "C": 1e20}, [[0], [1e-7]], [0, 1], [2e-7]),
    ("SVC", {"kernel": "linear"}, [[1e9], [2e9], [3e9], [4e9]], [0, 1, 0, 1], [0]),
    ("LogisticRegression", {"C": 1.0}, [[0], [0], [1e11]], [0, 1, 1], [1e10]),
    ("Adaline", {"epochs": 3}, [[1.7e9], [1.7e9 + 1]], [0, 1], [1.7e9]),
]


@pytest.mark.filterwarnings("ignore::twinlearn.ConvergenceWarning")
@pytest.mark.parametrize(("name", "params", "X", "y", "query"), CASES)
def test_strict_settings_change_nothing(twin, monkeypatch, tmp_path, name, params, X, y, query):
    def answer():
        twin.save(getattr(twin, name)(**params).fit(X, y), tmp_path / "model.json")
        model = twin.load(tmp_path / "model.json")
        return (getattr(model, "predict_proba", None) or model.decision_function)([query])

    usual, traps = answer(), [decimal.FloatOperation, decimal.Inexact]
    for trap in traps:
        monkeypatch.setitem(decimal.DefaultContext.traps, trap, True)
    with decimal.localcontext(prec=3, capitals=0, Emax=9, traps=traps):
        assert np.array_equal(answer(), usual)
