"""ICAR and the polling of alerts again, with history in TimescaleDB."""

import pytest

from tests.alerts.test_changes import (  # noqa: F401
    test_a_listing_waits_for_a_change_that_is_being_stored,
    test_a_poller_hears_of_decisions_new_names_and_deletions_whatever_the_clock_does,
)
from tests.api.running import running
from tests.cluster.test_upkeep import new_database
from tests.icar.conftest import system  # noqa: F401
from tests.icar.test_herd import *  # noqa: F403
from tests.icar.test_removed_in_herdline import *  # noqa: F403
from tests.icar.test_round_trip import (  # noqa: F401
    test_the_feed_pages_filters_and_tells_of_false_alerts_and_deleted_animals,
)
from tests.icar.test_versions import *  # noqa: F403
from tests.rig import Rig

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def site(servers, tmp_path_factory):
    with running(tmp_path_factory.mktemp("icar"), database_url=new_database(servers)) as made:
        yield made


@pytest.fixture
def rig(servers, tmp_path):
    with Rig(tmp_path, database_url=new_database(servers)) as made:
        yield made


@pytest.fixture
def standard():
    return None
