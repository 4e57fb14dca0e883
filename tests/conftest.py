import pytest

import twinlearn
import twinlearn_fast


@pytest.fixture(params=[twinlearn, twinlearn_fast], ids=["reference", "fast"])
def twin(request):
    """Runs a test once for each twin's package."""
    return request.param
