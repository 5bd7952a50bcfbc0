"""Stages, lists and "nothing is being watched" again, with history in TimescaleDB."""

import uuid

import psycopg
import pytest

from tests.life.test_lists import (  # noqa: F401
    test_a_corrected_check_corrects_the_stage_and_the_features,
    test_the_lists_hold_who_is_in_heat_due_fresh_or_treated,
)
from tests.life.test_watching import test_the_worklist_says_since_when_nothing_is_watched  # noqa: F401
from tests.rig import Rig

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def rig(servers, tmp_path_factory):
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE life")
    with Rig(
        tmp_path_factory.mktemp("life"), profile="embedded", database_url=f"{url.rpartition('/')[0]}/life"
    ) as made:
        yield made


@pytest.fixture
def farm(rig):
    return rig.farm(tenant=uuid.uuid4().hex)
