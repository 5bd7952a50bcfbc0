"""The API's own tests again, with history in TimescaleDB and features in Redis."""

import psycopg
import pytest

from tests.api.conftest import api, transport  # noqa: F401
from tests.api.running import running
from tests.api.test_export_and_deletion import *  # noqa: F403
from tests.api.test_feature_history import *  # noqa: F403
from tests.api.test_herds import *  # noqa: F403
from tests.api.test_isolation import *  # noqa: F403
from tests.api.test_keys import *  # noqa: F403
from tests.api.test_openapi import *  # noqa: F403
from tests.api.test_predictions import *  # noqa: F403

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def site(servers, tmp_path_factory):
    """A database of its own, as these tests run on a clock that a stream service does not share."""
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE api")
    settings = {
        "profile": "embedded",
        "database_url": f"{url.rpartition('/')[0]}/api",
        "redis_url": f"{servers.env['HERDLINE_REDIS_URL']}/1",
        "webhook_allowed_networks": "127.0.0.1",
    }
    with running(tmp_path_factory.mktemp("api"), **settings) as made:
        yield made
