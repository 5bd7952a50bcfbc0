import pytest

from tests.pages.visiting import open_site


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with open_site(tmp_path_factory.mktemp("pages"), webhook_allowed_networks="127.0.0.1") as running:
        yield running


@pytest.fixture
def visitor(site):
    """Logged in to a new tenant's empty farm."""
    return site.visitor(site.farm())


@pytest.fixture(scope="package")
def stocked(site):
    """The same, for a farm with one of everything. Tests must not change it."""
    return site.visitor(site.stocked_farm())
