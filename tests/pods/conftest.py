import pytest

from infra.local.stack import Stack
from tests.pods.release import Release
from tests.pods.servers import start_servers


@pytest.fixture(scope="module")
def release(request):
    """A namespace with the production example's Secrets, which lead to servers of this module's own."""
    with Stack() as stack:
        made = Release(request.path.stem.removeprefix("test_").replace("_", "-"), stack, start_servers(stack))
        try:
            yield made
        finally:
            made.remove()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and (release := getattr(item, "funcargs", {}).get("release")):
        report.sections.append(("the pods", release.describe()))
    return report
