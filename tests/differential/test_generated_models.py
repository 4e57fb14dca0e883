"""The twins agree on generated data and parameters, for every model."""

import pytest
from hypothesis import strategies as st

from tests.differential.generated import Tally, for_all, run
from tests.differential.harness import TWINS, model_difference
from tests.differential.paths import shrunk, switches
from tests.differential.strategies import as_users_give
from tests.differential.subjects import SUBJECTS, resolved
from twinlearn.core.catalogue import MODELS

CASES = 200


@pytest.mark.parametrize("subject", SUBJECTS, ids=str)
def test_twins_agree(subject, pytestconfig, record_property):
    tally = Tally()

    def check(recipe, params, switched):
        data = recipe.data()
        params, held = resolved(params, data.y), recipe.held(data)
        with shrunk(subject.family, switched):
            reference, fast = (run(subject, params, held, twin) for twin in TWINS)
        tally.add(reference, model_difference(reference, fast, subject.tolerance))

    cases = st.tuples(
        as_users_give(subject.recipes, subject.positive),
        st.fixed_dictionaries(subject.params),
        switches(subject.family),
    )
    for_all(cases, check, CASES, pytestconfig)
    tally.record(subject.name, record_property)


def test_every_model_is_generated():
    assert {subject.name for subject in SUBJECTS} == set(MODELS)
