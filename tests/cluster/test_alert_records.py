"""The alerts' own tables and queries, on TimescaleDB. The tests for SQLite run here as they are."""

import pytest

from herdline.history.alerts import alert_rows, alert_rules, timeline
from tests.alerts.conftest import Yard
from tests.alerts.test_barns import test_a_barn_sensor_is_stuck_then_silent_in_one_alert  # noqa: F401
from tests.alerts.test_mating import (  # noqa: F401
    test_bouts_of_one_heat_are_one_alert_and_those_of_the_past_only_replay,
)
from tests.alerts.test_periods import test_a_daily_tag_is_silent_only_once_a_report_is_overdue  # noqa: F401
from tests.alerts.test_record import (  # noqa: F401
    test_a_low_battery_is_a_notice_until_it_is_changed,
    test_a_new_sign_reaches_the_worklist_past_a_dismissed_alert,
    test_alerts_follow_a_limit_as_it_is_changed,
)
from tests.alerts.test_replay import test_a_reading_from_long_ago_adds_no_moment_to_judge  # noqa: F401
from tests.cluster.test_upkeep import new_database
from tests.rig import Rig

pytestmark = pytest.mark.cluster


@pytest.fixture
def rig(servers, tmp_path):
    with Rig(tmp_path, database_url=new_database(servers), grace_s=0) as made:
        yield made


@pytest.fixture
def yard(farm):
    return Yard(farm)


def test_a_deleted_barn_takes_its_alert_with_what_people_wrote_and_its_own_limit(yard):
    def counts():
        with yard.farm.history.read() as tx:
            return [len(tx.tuples(tx.select(table, "farm_id"))) for table in tables]

    tables = alert_rows.table, timeline.table, alert_rules.scoped
    yard.air(co2_ppm=3600)
    yard.farm.call("Alerts.UpdateAlert", id=1, state="snoozed", note="Fan ordered")
    yard.farm.call("Alerts.SetAlertRule", name="heat", barn="barn-1", threshold=68)
    assert counts() == [1, 1, 1]
    yard.farm.call("HerdEdits.DeleteBarn", name="barn-1")
    assert counts() == [0, 0, 0]
    assert yard.events()[-1].type == "alert.cleared"
