import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.browsing import browser, tab  # noqa: F401
from tests.rig import Rig

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_settings_from_outside(request, monkeypatch):
    if not request.node.get_closest_marker("cluster"):
        for name in list(os.environ):
            if name.startswith("HERDLINE_") and not name.startswith("HERDLINE_TEST_"):
                monkeypatch.delenv(name)


@pytest.fixture
def rig(tmp_path):
    """The embedded profile on a clock that the test moves."""
    with Rig(tmp_path / "data") as made:
        yield made


@pytest.fixture
def farm(rig):
    return rig.farm()


@pytest.fixture(scope="session")
def real_data() -> Path:
    if "HERDLINE_TEST_DATA" not in os.environ:
        pytest.skip("HERDLINE_TEST_DATA names no folder of real data")
    return Path(os.environ["HERDLINE_TEST_DATA"])
