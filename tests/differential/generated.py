"""Runs a generated case, and holds two outcomes to the contract within the limits of float64."""

import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
from hypothesis import HealthCheck, given, seed, settings

import twinlearn
from tests.differential.harness import OPTIMISED, find, model_difference, model_outputs, outcome

DEEPER = 20  # `--deep` runs this many times the cases.
NO_CONVERGENCE = "no_convergence"


def for_all(strategy, check, cases, config):
    """Call `check` with the strategy's values, which are the same in every run."""
    deep = config.getoption("deep")

    @seed(int(deep))
    @settings(
        max_examples=cases * DEEPER if deep else cases,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(strategy)
    def test(case):
        check(*case)

    test()


class Tally:
    """One test's line in the table that ends the run."""

    def __init__(self):
        self.cases, self.answers, self.gap, self.limits = 0, 0, 0.0, Counter()

    def add(self, found, gap, limits=()):
        self.cases += 1
        self.answers += "value" in found
        self.gap = max(self.gap, float(gap))
        self.limits.update(limits)

    def record(self, name, record_property):
        assert self.answers >= self.cases / 5, "Too many of the cases only compare errors."
        record_property("agreement", (name, self.cases, self.gap))
        for limit, count in self.limits.items():
            record_property("limit", (name, limit, count))


def run(subject, params, data, twin):
    """One twin's outcome, in which none of numpy's warnings may leak."""

    def outputs(twin):
        model = find(twin, subject.name)(**params).fit(data.X, data.y)
        found = model_outputs(model, data.queries, subject.attributes)
        return found | (subject.extra(model, data.queries) if subject.extra else {})

    found = outcome(outputs, twin)
    assert not any(warning.startswith("RuntimeWarning") for warning in found["warnings"]), found
    return found


def held_to_contract(subject, params, data, first, second):
    """The difference between two outcomes, and the names of the limits that they needed."""
    with suppress(AssertionError):
        return model_difference(first, second, subject.tolerance), []
    said = first["warnings"] + second["warnings"]
    if subject.tolerance == OPTIMISED and any(w.startswith("ConvergenceWarning") for w in said):
        # A solver that says it has not converged promises nothing. On tame data it has no excuse.
        assert abs(data.X).max() > 100 or np.ptp(data.X, axis=0).min() < 1e-3, said
        return 0.0, [NO_CONVERGENCE]
    used = []
    if "value" in first and "value" in second:
        with warnings.catch_warnings(action="ignore"):
            model = find(twinlearn, subject.name)(**params).fit(data.X, data.y)
            for limit in subject.limits:
                if _excuse(limit(model, data), first["value"], second["value"], subject.tolerance):
                    used.append(limit.__name__)
    return model_difference(first, second, subject.tolerance), used


def _excuse(slacks, first, second, tolerance):
    """Copy the entries that are within their slack. Returns whether any had missed the contract."""
    needed, optimised = False, tolerance == OPTIMISED
    for name in slacks.keys() & first.keys() & second.keys():
        a, b = np.array(first[name]), np.array(second[name])
        within = abs(a - b) <= slacks[name]
        excused = within & (abs(a - b) > tolerance * max(abs(a).max(), abs(b).max(), optimised))
        if excused.any():
            second[name], needed = np.where(within, a, b).tolist(), True
        if optimised and name in ("predict_proba", "pairwise_decision_function"):
            for i in np.flatnonzero(excused.any(axis=1)):  # The labels follow these.
                second["predict"][i] = first["predict"][i]
        if name == "decision_function" and not optimised and a.ndim == 2:
            # Nor is a label determined where the two best scores are within their slack.
            lead = np.diff(np.sort(a, axis=1)[:, -2:])
            for i in np.flatnonzero(lead <= 2 * slacks[name]):
                needed |= second["predict"][i] != first["predict"][i]
                second["predict"][i] = first["predict"][i]
    return needed
