import pytest

from tests.api.running import running


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("api"), webhook_allowed_networks="127.0.0.1") as made:
        yield made


@pytest.fixture(params=["grpc", "rest"])
def transport(request):
    return request.param


@pytest.fixture
def api(site, transport):
    """A new tenant with an empty farm called north, over each transport in turn."""
    return site.tenant(transport)
