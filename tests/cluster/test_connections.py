"""History's pooled connections, when PostgreSQL has closed them."""

import uuid
from contextlib import ExitStack, closing

import psycopg
import pytest

from herdline.history.database import History

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize("write", [False, True])
def test_no_call_fails_on_a_connection_that_was_closed_while_idle(servers, write):
    url, name = servers.env["HERDLINE_DATABASE_URL"], uuid.uuid4().hex

    def three_backends(history):
        with ExitStack() as held:
            connections = [held.enter_context(history.connect(write)) for _ in range(3)]
            return {each.exec_driver_sql("SELECT pg_backend_pid()").scalar() for each in connections}

    with closing(History(f"{url}?application_name={name}")) as history:
        before = three_backends(history)
        assert three_backends(history) == before
        with psycopg.connect(url, autocommit=True) as admin:
            ended = admin.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = %s",
                [name],
            )
            assert ended.fetchall() == [(True,)] * 3
        assert three_backends(history).isdisjoint(before)
