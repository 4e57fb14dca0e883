"""Every row of the table agrees, and every public name has a row."""

from importlib import import_module
from inspect import signature

import pytest

import twinlearn
import twinlearn_fast
from tests.differential.harness import TWINS, find
from tests.differential.table import TABLE
from tests.sources import maths_modules
from twinlearn.core.catalogue import PUBLIC

CASES = [
    pytest.param(row.name, run, id=f"{row.name}[{label}]")
    for row in TABLE
    for label, run in row.cases()
]


@pytest.mark.parametrize(("name", "run"), CASES)
def test_twins_agree(name, run, record_property):
    outcome, gap = run()
    assert not any(warning.startswith("RuntimeWarning") for warning in outcome["warnings"])
    record_property("agreement", (name, 1, gap))


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row.name)
def test_a_row_compares_more_than_errors(row):
    assert any("value" in run()[0] for _, run in row.cases())


def public_names(twin):
    return {
        f"{module}.{name}"
        for module in maths_modules(twin)
        for name in getattr(import_module(f"{twin.__name__}.{module}"), "__all__", ())
    }


def test_twins_have_the_same_public_names():
    assert public_names(twinlearn) == public_names(twinlearn_fast)


@pytest.mark.parametrize("name", sorted(public_names(twinlearn)))
def test_twins_take_the_same_arguments(name):
    reference, fast = (
        [(p.name, p.kind, p.default is p.empty) for p in parameters.values()]
        for parameters in (signature(find(twin, name)).parameters for twin in TWINS)
    )
    assert reference == fast


def test_every_public_name_has_a_row():
    assert public_names(twinlearn) == {row.name for row in TABLE}


@pytest.mark.parametrize("name", sorted(set(PUBLIC) - {"load"}))
def test_a_top_level_name_is_shared_or_has_a_row(name):
    shared = getattr(twinlearn, name) is getattr(twinlearn_fast, name)
    assert shared or any(row.name.endswith(f".{name}") for row in TABLE)
