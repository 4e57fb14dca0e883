import pytest
from hypothesis.internal.conjecture import providers

import twinlearn
import twinlearn_fast
from tests.differential import agreement


def pytest_addoption(parser):
    parser.addoption("--deep", action="store_true", help="run far more generated cases")
    parser.addoption("--draw", type=int, default=0, help="generate another set of cases")


def pytest_terminal_summary(terminalreporter):
    passed = terminalreporter.stats.get("passed", [])
    lines = agreement.table(item for report in passed for item in report.user_properties)
    if lines:
        terminalreporter.section("The twins agree")
        terminalreporter.line("\n".join(lines))


@pytest.fixture(params=[twinlearn, twinlearn_fast], ids=["reference", "fast"])
def twin(request):
    """Runs a test once for each twin's package."""
    return request.param


@pytest.fixture(scope="session", autouse=True)
def _repeatable_cases():
    """Hypothesis also tries constants from whichever modules are loaded, and has no setting to stop
    that. A seed would then give other cases after any edit, or in another worker.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", lambda: providers._local_constants)
        yield
