import re

import pytest

from herdline.domain.alerts import Severity
from herdline.domain.time import DAY_US, HOUR_US
from tests.alerts.tagged import Tagged, hours_ago
from tests.rig import NOW_US, iso


@pytest.mark.parametrize("period_min", [10, 45, 120, 360, 1440])
def test_any_period_finds_a_sick_cow_and_nobody_else(farm, period_min):
    herd = Tagged(farm)
    sick = ("c3", 24, 0, {"rumination_min": 0.1, "body_temp_c": 41 / 38.5})
    herd.report(sick, period_min=period_min, columns=("rumination_min", "steps", "body_temp_c"))
    (cow, alert), *others = herd.raised().items()
    assert (cow, alert.severity, others) == ("c3", Severity.URGENT, [])
    minutes, hours = map(
        int, re.search(r"Rumination was (\d+) min in the (\d+) h to 12:00", alert.reason).groups()
    )
    assert minutes == 2 * hours and "90% below the usual" in alert.reason
    assert "Body temperature averaged 41.0 °C" in alert.reason


def test_a_reading_counts_only_once_its_period_has_ended(farm):
    herd = Tagged(farm)
    herd.report(("c3", 24, 0, {"rumination_min": 0.1}), period_min=1440)
    assert herd.raised(hours=30)["c3"].opened_us == NOW_US


def test_a_thermometer_that_is_read_every_six_hours_finds_a_fever(farm):
    moments = [
        {
            "animal": "a",
            "time": iso(hours_ago(ago + 0.5)),
            "body_temp_c": 38.48 + ago % 5 / 100 if ago else 39.6,
        }
        for ago in range(0, 200, 6)
    ]
    farm.send(activity=moments)
    (alert,) = farm.call("Alerts.GetWorklist").alerts
    assert (
        alert.reason
        == "Body temperature averaged 39.6 °C in the 6 h to 12:00 on 15 Jun, against the usual 38.5."
    )


def test_a_daily_tag_is_silent_only_once_a_report_is_overdue(farm):
    farm.send(activity=[{"animal": "a", "time": iso(NOW_US - DAY_US), "period_s": 86_400, "steps": 2000}])
    titles = []
    for hours in (29, 1):
        farm.rig.clock.now_us += hours * HOUR_US
        farm.drain()
        titles.append([alert.title for alert in farm.call("Alerts.GetWorklist").alerts])
    assert titles == [[], ["Silent tag"]]


def test_the_rules_say_which_of_them_the_data_cannot_feed(farm):
    Tagged(farm).report(days=1, columns=("steps",))
    lacks = {rule.name: rule.lacks for rule in farm.call("Alerts.ListAlertRules").rules}
    assert (lacks["estrus"], lacks["lameness"], lacks["rumination"]) == ("", "", "rumination_min")
    assert "due_date" in lacks["calving"]
