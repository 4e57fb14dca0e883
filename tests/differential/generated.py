"""Runs generated cases, and counts them for the table that ends the run."""

from hypothesis import HealthCheck, given, seed, settings

from tests.differential.harness import find, model_outputs, outcome

DEEPER = 20  # `--deep` runs this many times the cases.


def for_all(strategy, check, cases, config):
    """Call `check` with the strategy's values, which are the same in every run."""
    deep = config.getoption("deep")

    @seed(2 * config.getoption("draw") + deep)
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
        self.cases, self.answers, self.gap = 0, 0, 0.0

    def add(self, found, gap):
        self.cases += 1
        self.answers += "value" in found
        self.gap = max(self.gap, float(gap))

    def record(self, name, record_property):
        assert self.answers >= self.cases / 5, "Too many of the cases only compare errors."
        record_property("agreement", (name, self.cases, self.gap))


def run(subject, params, data, twin):
    """One twin's outcome, in which none of numpy's warnings may leak."""

    def outputs(twin):
        model = find(twin, subject.name)(**params).fit(data.X, data.y)
        found = model_outputs(model, data.queries, subject.attributes)
        return found | (subject.extra(model, data.queries) if subject.extra else {})

    found = outcome(outputs, twin)
    assert not any(warning.startswith("RuntimeWarning") for warning in found["warnings"]), found
    return found
