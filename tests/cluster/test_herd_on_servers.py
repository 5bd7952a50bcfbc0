"""The herd's corrections again, with history in TimescaleDB and features in Redis."""

import psycopg
import pytest

from tests.herd.conftest import farm  # noqa: F401
from tests.herd.test_edits import *  # noqa: F403
from tests.herd.test_ids import (  # noqa: F401
    test_a_number_can_pass_on_twice,
    test_a_reading_sent_again_under_another_id_corrects_it,
)
from tests.rig import Rig

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def rig(servers, tmp_path_factory):
    """A database of its own, as these tests run on a clock that a stream service does not share."""
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE herd")
    stores = {
        "database_url": f"{url.rpartition('/')[0]}/herd",
        "redis_url": f"{servers.env['HERDLINE_REDIS_URL']}/3",
    }
    with Rig(tmp_path_factory.mktemp("herd"), profile="embedded", **stores) as made:
        yield made
