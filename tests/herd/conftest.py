import itertools

import pytest

from tests.rig import Rig

_tenants = itertools.count()


@pytest.fixture(scope="package")
def rig(tmp_path_factory):
    """Shared, since making history's tables would take longer than most of these tests."""
    with Rig(tmp_path_factory.mktemp("herd")) as made:
        yield made


@pytest.fixture
def farm(rig):
    return rig.farm(tenant=f"herd-{next(_tenants)}")
