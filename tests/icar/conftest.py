import pytest

from tests.api.running import running
from tests.icar.standard import Standard
from tests.icar.system import System


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("icar")) as made:
        yield made


@pytest.fixture
def system(site):
    return System(site)


@pytest.fixture(scope="package", params=["plain", pytest.param("validated", marks=pytest.mark.real_data)])
def standard(request):
    """A test that takes this runs twice: as it is, and with every exchange checked against the standard."""
    if request.param == "validated":
        return Standard(request.getfixturevalue("real_data") / "specs" / "icar-ade.tar.gz")
    return None
