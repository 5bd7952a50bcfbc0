"""The online store's own tests again, on Redis."""

import pytest
import redis

from herdline.domain.errors import UnavailableError
from herdline.features.views import ANIMAL_HOURLY
from infra.local.servers import REDIS_PORT
from tests.features.test_online_store import *  # noqa: F403
from tests.features.test_online_store import FARM, Pair, some_rows

pytestmark = pytest.mark.cluster
DATABASES = (2, 3)


@pytest.fixture
def pair(servers, tmp_path):
    clients = [redis.Redis("127.0.0.1", REDIS_PORT, db) for db in DATABASES]
    for client in clients:
        client.flushdb()
    stores = [
        {"type": "redis", "connection_string": f"127.0.0.1:{REDIS_PORT},db={db}", "skip_dedup": True}
        for db in DATABASES
    ]

    def dump():
        return [{key: client.hgetall(key) for key in client.scan_iter()} for client in clients]

    return Pair(tmp_path, {"redis_url": f"redis://127.0.0.1:{REDIS_PORT}/{DATABASES[0]}"}, *stores, dump)


def test_a_refused_write_leaves_no_reply_for_the_next_call(pair):
    rows, client = some_rows(ANIMAL_HOURLY, 3), redis.Redis("127.0.0.1", REDIS_PORT, DATABASES[0])
    pair.online.write(FARM, ANIMAL_HOURLY, rows)
    client.set(min(client.keys()), "not a hash")
    with pytest.raises(UnavailableError):
        pair.online.write(FARM, ANIMAL_HOURLY, rows)
    assert pair.online.read(FARM, ANIMAL_HOURLY, rows.subjects[2:], rows.names).time_us == rows.time_us[2]


def test_a_connection_that_redis_closed_is_replaced(pair):
    rows, client = some_rows(ANIMAL_HOURLY, 1), redis.Redis("127.0.0.1", REDIS_PORT)
    pair.online.write(FARM, ANIMAL_HOURLY, rows)
    own = [found["id"] for found in client.client_list() if found["db"] == str(DATABASES[0])]
    assert sum(client.client_kill_filter(_id=number) for number in own)
    assert pair.online.read(FARM, ANIMAL_HOURLY, rows.subjects, rows.names).time_us == rows.time_us
