import pytest

from tests.pages.visiting import open_site
from tests.people.joining import Team


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with open_site(tmp_path_factory.mktemp("people"), webhook_allowed_networks="127.0.0.1") as running:
        yield running


@pytest.fixture
def team(site):
    return Team(site)


@pytest.fixture
def wait(site):
    """Move the clock on by so many microseconds, until the test ends."""
    began_us = site.rig.clock()
    yield lambda us: setattr(site.rig.clock, "now_us", site.rig.clock() + us)
    site.rig.clock.now_us = began_us
