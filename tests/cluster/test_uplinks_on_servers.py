"""Uplinks again, with history in TimescaleDB."""

import uuid

import psycopg
import pytest

from tests.rig import Rig
from tests.uplinks.test_receiving import (  # noqa: F401
    test_a_device_is_one_however_its_eui_is_written,
    test_a_running_total_gives_its_rises_with_a_gap_at_a_restart,
    test_each_unusable_message_is_a_reject_with_its_cause_and_spares_its_neighbors,
    test_uplinks_wait_until_a_mapping_reads_them,
)

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def rig(servers, tmp_path_factory):
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE uplinks")
    with Rig(
        tmp_path_factory.mktemp("uplinks"),
        profile="embedded",
        database_url=f"{url.rpartition('/')[0]}/uplinks",
    ) as made:
        yield made


@pytest.fixture
def farm(rig):
    return rig.farm(tenant=uuid.uuid4().hex)
