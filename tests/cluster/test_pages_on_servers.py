"""The pages' own tests again, with history and sessions in TimescaleDB and features in Redis."""

import psycopg
import pytest

from tests.pages.conftest import visitor  # noqa: F401
from tests.pages.test_login import *  # noqa: F403
from tests.pages.test_overview_and_timelines import *  # noqa: F403
from tests.pages.test_pages import *  # noqa: F403
from tests.pages.test_uneven_figures import *  # noqa: F403
from tests.pages.visiting import open_site

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def site(servers, tmp_path_factory):
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE pages")
    stores = {
        "database_url": f"{url.rpartition('/')[0]}/pages",
        "redis_url": f"{servers.env['HERDLINE_REDIS_URL']}/2",
    }
    with open_site(tmp_path_factory.mktemp("pages"), profile="embedded", **stores) as made:
        yield made


@pytest.fixture(scope="module")
def stocked(site):
    return site.visitor(site.stocked_farm())
