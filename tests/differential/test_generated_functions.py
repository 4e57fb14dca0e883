"""The twins agree on generated calls of every metric, splitter and inference function."""

import pytest
from hypothesis import strategies as st

import twinlearn
from tests.differential.calls import CALLS
from tests.differential.generated import Tally, for_all
from tests.differential.harness import CLOSED_FORM, OPTIMISED, TWINS, difference, find, outcome
from tests.differential.paths import shrunk, switches

CASES = 60
FITS_A_MODEL = ("inference.likelihood_ratio_test", "inference.box_tidwell")


@pytest.mark.parametrize("name", CALLS)
def test_twins_agree(name, pytestconfig, record_property):
    tally, optimised = Tally(), name in FITS_A_MODEL

    def check(call, switched):
        def use(twin):
            return call.use(find(twin, name), twin, call.source, **call.options)

        with shrunk("counting", switched):
            reference, fast = (outcome(use, twin) for twin in TWINS)
        tolerance = OPTIMISED if optimised else CLOSED_FORM
        tally.add(reference, difference(reference, fast, tolerance, floor=float(optimised)))

    for_all(st.tuples(CALLS[name], switches("counting")), check, CASES, pytestconfig)
    tally.record(name, record_property)


@pytest.mark.parametrize("module", ["metrics", "model_selection", "inference"])
def test_every_function_is_generated(module):
    assert {f"{module}.{name}" for name in getattr(twinlearn, module).__all__} <= set(CALLS)
