"""Runs one call in both twins, and holds the two outcomes to the agreement contract.

An outcome is the value, or the ValueError's class and message, and every warning. The table in
`table/` says what to run: a `Function` or a `Model` is one row.
"""

import dataclasses
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import reduce

import numpy as np

import twinlearn
import twinlearn_fast
from tests.differential.samples import SAMPLES

TWINS = (twinlearn, twinlearn_fast)

# The contract's three levels. Labels, counts, text, errors and warnings are always exact.
EXACT, CLOSED_FORM, OPTIMISED = 0.0, 1e-9, 1e-6

METHODS = (
    "predict_proba",
    "predict_log_proba",
    "decision_function",
    "pairwise_decision_function",
    "transform",
    "kneighbors",
)


def find(twin, name):
    """`find(twin, "logistic.sigmoid")`."""
    return reduce(getattr, name.split("."), twin)


def plain(value):
    """Arrays, tuples, records and generators as lists and dicts."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range, Iterator)):
        return [plain(item) for item in value]
    return value


def outcome(call, twin):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = {"value": plain(call(twin))}
        except ValueError as error:
            result = {"error": f"{type(error).__name__}: {error}"}
    return result | {"warnings": [f"{w.category.__name__}: {w.message}" for w in caught]}


def magnitude(value):
    """The largest finite float in nested lists."""
    if isinstance(value, list):
        return max(map(magnitude, value), default=0.0)
    return abs(value) if isinstance(value, float) and math.isfinite(value) else 0.0


def difference(a, b, tolerance, floor=0.0, where="", scale=None):
    """The largest difference, relative to each output's scale. Fails past the tolerance."""
    if isinstance(a, dict) and isinstance(b, dict):
        assert a.keys() == b.keys(), f"{where}: {a.get('error', b.get('error'))}\n{a}\n{b}"
        pairs = [(a[key], b[key], f"{where}.{key}") for key in a]
        return max((difference(x, y, tolerance, floor, at) for x, y, at in pairs), default=0.0)
    scale = scale or max(magnitude(a), magnitude(b), floor)
    if isinstance(a, list) and isinstance(b, list):
        assert len(a) == len(b), f"{where}: reference {a}, fast {b}"
        pairs = [(x, y, f"{where}[{i}]") for i, (x, y) in enumerate(zip(a, b))]
        return max((difference(x, y, tolerance, floor, at, scale) for x, y, at in pairs), default=0)
    message = f"{where}: reference {a!r}, fast {b!r}"
    if float in (type(a), type(b)) and {type(a), type(b)} <= {int, float}:
        if a == b or (math.isnan(a) and math.isnan(b)):
            return 0.0
        assert abs(a - b) <= tolerance * scale, message
        return abs(a - b) / scale
    assert (type(a), a) == (type(b), b), message
    return 0.0


def compare(call, tolerance=CLOSED_FORM):
    """Run `call(twin)` in both twins. Returns the reference's outcome and the difference."""
    reference, fast = (outcome(call, twin) for twin in TWINS)
    return reference, difference(reference, fast, tolerance)


def model_outputs(model, queries, attributes=(), extra=None):
    """Everything that a fitted model says about the queries, and the named attributes."""
    found = {m: getattr(model, m)(queries) for m in METHODS if hasattr(model, m)}
    if hasattr(model, "predict"):
        found |= {"classes_": model.classes_, "predict": model.predict(queries)}
    if hasattr(model, "threshold"):
        found["cut"] = math.log(model.threshold / (1 - model.threshold))
    found |= {attribute: getattr(model, attribute) for attribute in attributes}
    return found | ({"extra": extra(model, queries)} if extra else {})


def model_difference(reference, fast, tolerance):
    """The difference between two outcomes of `model_outputs`."""
    if tolerance == OPTIMISED and "value" in reference and "value" in fast:
        _excuse_close_calls(reference["value"], fast["value"])
    # Probabilities and optimised decision values have a natural scale of 1.
    return difference(reference, fast, tolerance, floor=float(tolerance == OPTIMISED))


def compare_models(name, params, X, y, queries, tolerance, attributes=(), extra=None):
    """Fit in both twins and compare all outputs. Returns the outcome and the difference."""

    def outputs(twin):
        return model_outputs(find(twin, name)(**params).fit(X, y), queries, attributes, extra)

    reference, fast = (outcome(outputs, twin) for twin in TWINS)
    return reference, model_difference(reference, fast, tolerance)


def _excuse_close_calls(reference, fast):
    """An optimised model's label may differ where a row is within tolerance of a boundary."""
    pairwise = "pairwise_decision_function" in reference
    scores = reference["pairwise_decision_function" if pairwise else "decision_function"]
    reach = OPTIMISED * max(magnitude(scores), 1.0)
    for i, row in enumerate(scores):
        if pairwise or not isinstance(row, list):
            close = np.abs(np.subtract(row, reference.get("cut", 0))).min() <= reach
        else:
            close = np.diff(sorted(row))[-1] <= 2 * reach
        if close:
            fast["predict"][i] = reference["predict"][i]
            if pairwise:  # The votes jump there too.
                fast["decision_function"][i] = reference["decision_function"][i]


class Function:
    """A row for a function: its name, then a tuple of arguments for each call.

    A call may also be a lambda, which is given the twin's function and the twin.
    """

    def __init__(self, name, *calls, tolerance=CLOSED_FORM):
        self.name, self.calls, self.tolerance = name, calls, tolerance

    def cases(self):
        for i, call in enumerate(self.calls):
            yield str(i), lambda call=call: compare(lambda t: self._run(t, call), self.tolerance)

    def _run(self, twin, call):
        function = find(twin, self.name)
        return call(function, twin) if callable(call) else function(*call)


@dataclasses.dataclass
class Model:
    """A row for a model: each set of parameters is fitted to each of the named samples."""

    name: str
    params: list[dict]
    tolerance: float = CLOSED_FORM
    attributes: tuple[str, ...] = ()  # Fitted attributes to compare, beside every method's output.
    samples: tuple[str, ...] = tuple(SAMPLES)
    extra: Callable | None = None  # extra(model, queries) gives anything else to compare.

    def cases(self):
        for params in self.params:
            for sample in self.samples:
                spelt = (f"{k}={getattr(v, '__name__', v)}" for k, v in params.items())
                yield f"{','.join(spelt)}-{sample}", lambda p=params, s=sample: self._run(p, s)

    def _run(self, params, sample):
        data = SAMPLES[sample]
        return compare_models(self.name, params, *data, self.tolerance, self.attributes, self.extra)
