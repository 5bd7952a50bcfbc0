"""An empty worklist must not pass for a healthy herd when no sensor reports."""

import pytest

from herdline.wire.times import stamp_us
from tests.pages.visiting import collar, hours_ago, open_site


def tag(ago, hours=1):
    return {
        "activity": [{"animal": "a", "time": hours_ago(ago + hours), "period_s": 3600 * hours, "steps": 9}]
    }


def air(ago):
    return {"climate": [{"barn": "east", "time": hours_ago(ago), "temp_c": 18}]}


def drink(ago):
    return {"water": [{"animal": "a", "time": hours_ago(ago), "water_l": 9}]}


NOTHING = "Nothing is being watched: no sensor has reported"
FARMS = {
    "hourly tags": (tag(2), ""),
    "hourly tags, stopped": (tag(8), f"{NOTHING} since 15 June 2026, 04:00."),
    "daily totals": (tag(26, hours=24), ""),
    "daily totals, stopped": (tag(36, hours=24), f"{NOTHING} since 14 June 2026, 00:00."),
    "a trough overnight": (drink(10), ""),
    "a new collar": ({"acceleration": [collar("a", 60, 30, [1])]}, ""),
    "barns alone": (air(1), ""),
    "old import": (tag(2400) | air(2352), f"{NOTHING} since 9 March 2026, 12:00."),
    "barns go on": (
        tag(48) | air(1),
        "No animal is being watched: no animal's sensor has reported since 13 June 2026, 12:00.",
    ),
    "no readings": ({"animals": [{"animal": "a"}]}, f"{NOTHING} yet."),
}


@pytest.mark.parametrize("name", FARMS)
def test_the_worklist_says_since_when_nothing_is_watched(farm, name):
    batch, said = FARMS[name]
    farm.send(**batch, drain="acceleration" in batch)
    worklist = farm.call("Alerts.GetWorklist")
    assert (worklist.not_watched, stamp_us(worklist.not_watched_since) > 0) == (said, "since" in said)


def test_today_does_not_say_that_nothing_needs_attention_after_an_old_import(tmp_path):
    with open_site(tmp_path) as site:
        visitor = site.visitor(farm := site.farm())
        farm.send(**tag(2400))
        said = visitor.text("today")
        assert f"{NOTHING} since 7 March 2026, 22:00." in said and "Nothing needs attention" not in said
        farm.send(**tag(0))
        assert "Nothing needs attention" in visitor.text("today")
