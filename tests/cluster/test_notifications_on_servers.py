"""Timelines and notifications on TimescaleDB. The tests for SQLite run here as they are."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from herdline.worker.chores import notifications
from tests.alerts.test_actions import (  # noqa: F401
    pair,
    test_undo_goes_back_one_change_at_a_time_and_keeps_the_notes,
)
from tests.cluster.test_alert_records import rig, yard  # noqa: F401
from tests.cluster.test_upkeep import new_database
from tests.notifications.conftest import open_office
from tests.notifications.crew import join
from tests.notifications.test_channels import test_an_alert_reaches_a_phone_and_its_url_stays_secret  # noqa: F401
from tests.notifications.test_notifications import (  # noqa: F401
    test_an_urgent_alert_goes_from_one_person_to_the_next_until_someone_takes_it,
    test_the_morning_list_comes_once_a_day_and_not_for_days_that_were_missed,
)
from tests.pages.visiting import raise_alert

pytestmark = pytest.mark.cluster


@pytest.fixture
def office(servers, tmp_path):
    with open_office(tmp_path, database_url=new_database(servers)) as made:
        yield made


def test_workers_that_run_at_once_send_each_message_once(office):
    names = ["ann", "bo", "cy", "di"]
    for name in names:
        join(office.farm, name)
    raise_alert(office.farm, "bella")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(notifications.run, [office.rig.service] * 3, [threading.Event()] * 3))
    assert [who for who, _ in office.subjects(5)] == names
