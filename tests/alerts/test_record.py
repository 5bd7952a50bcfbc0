"""An alert is a conclusion from the present record."""

import polars as pl
import pytest

from herdline.cli.doctor import examine
from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.pipeline.steps.alerting import Alerting
from herdline.runtime.clock import wall_clock
from herdline.simulator import farm as simulated
from tests.alerts.tagged import COWS, Tagged, hours_ago
from tests.rig import NOW_US, Rig, iso


def listed(farm, field="animal"):
    farm.drain()
    return sorted(getattr(alert, field) for alert in farm.call("Alerts.GetWorklist").alerts)


def test_late_visits_reword_an_alert_and_then_withdraw_it(farm):
    def visits(cows, days, hours):
        rows = [(cow, hours_ago(12 + 24 * day - hour)) for cow in cows for day in days for hour in hours]
        farm.send(water=[{"animal": cow, "time": iso(time_us), "water_l": 20} for cow, time_us in rows])

    visits(COWS, range(2, 9), (4, 9, 14, 20))
    visits(COWS, [1], [4])
    assert not farm.call("Alerts.ListAlerts").alerts, "a quarter of a day is no day"
    visits(COWS[1:], [1], (9, 14, 20))
    assert listed(farm, "reason") == ["Water intake was 20.0 L on 14 Jun, 75% below the usual 80.0 L."]
    farm.rig.clock.now_us += 2 * HOUR_US
    visits(["c0"], [1], [9])
    assert listed(farm, "reason") == ["Water intake was 40.0 L on 14 Jun, 50% below the usual 80.0 L."]
    visits(["c0"], [1], (14, 20))
    assert [(a.state, a.withdrawn) for a in farm.call("Alerts.ListAlerts").alerts] == [("cleared", True)]


def test_a_corrected_peak_makes_an_alert_milder_and_a_correction_of_nothing_keeps_it(yard):
    def warm(by):
        return yard.alter([4], hours_ago(3), NOW_US, body_temp_c=pl.col("body_temp_c") + by)

    yard.past(warm(2))
    yard.hours(4)
    yard.farm.call("Alerts.SetAlertRule", name="co2")
    assert listed(yard.farm, "severity") == ["urgent"]
    yard.past(warm(0.9), start_us=hours_ago(3), end_us=NOW_US)
    (alert,) = yard.worklist()
    hours = yard.farm.features("animal_hourly").filter(pl.col("time_us") < NOW_US, subject="cow-0004").tail(3)
    assert alert.severity == "warning"
    assert f"averaged {hours['body_temp_c'].mean():.1f} °C in the 3 h to 12:00" in alert.reason
    yard.past(warm(0), start_us=hours_ago(3), end_us=NOW_US)
    assert [event.type for event in yard.events()] == ["alert.opened", "alert.updated", "alert.cleared"]


def test_late_days_become_her_usual_though_a_rule_is_changed_before_the_next_look(yard):
    warm = yard.alter([4], hours_ago(3), body_temp_c=pl.col("body_temp_c") + 0.9)
    yard.past(lambda table: warm(yard.alter([4], until_us=hours_ago(48))(table)))
    assert listed(yard.farm) == [], "she has no usual yet"
    yard.past(end_us=hours_ago(48), drain=False)
    yard.farm.call("Alerts.SetAlertRule", name="co2")
    assert listed(yard.farm) == ["cow-0004"]


def test_battery_levels_that_keep_coming_hold_up_no_alert(yard, monkeypatch):
    commit = Alerting.commit

    def commit_after_a_level(look):
        level = pl.DataFrame({"animal": ["cow-0001"], "time_us": yard.clock.now_us, "battery_pct": 9.0})
        yard.farm.ingest(simulated.checked({kinds.BATTERY: level}), drain=False)
        commit(look)

    yard.past(yard.alter([4], hours_ago(3), body_temp_c=pl.col("body_temp_c") + 2), drain=False)
    with monkeypatch.context() as patch:
        patch.setattr(Alerting, "commit", commit_after_a_level)
        for _ in range(8):
            yard.clock.now_us += MINUTE_US
            yard.farm.rig.pipeline.work()
    assert "cow-0004" in [alert.animal for alert in yard.worklist()]
    yard.hours(1)
    assert listed(yard.farm) == ["cow-0001", "cow-0004"]


def test_alerts_follow_a_limit_as_it_is_changed(yard):
    def limit(**chosen):
        yard.farm.call("Alerts.SetAlertRule", name="heat", **chosen)
        return listed(yard.farm, "barn")

    yard.air(barn="mild", temp_c=22.7, rh_pct=65)
    yard.clock.now_us = NOW_US
    yard.air(barn="hot", temp_c=26.1, rh_pct=65)
    assert limit(threshold=68) == ["hot", "mild"]
    yard.clock.now_us += 10 * MINUTE_US
    assert limit() == ["hot"]
    assert yard.worklist()[0].reason.endswith("the limit is 72.")
    assert limit(threshold=90) == []
    assert limit(threshold=68, barn="mild") == ["mild"]
    assert limit() == ["hot", "mild"]
    assert limit(enabled=False, barn="hot") == ["mild"]


def test_a_stage_can_have_its_own_threshold(farm):
    herd = Tagged(farm)
    herd.log("c1", "calving", 15 * 24)
    herd.report(("c1 c2", 24, 0, {"rumination_min": 0.6}))
    assert listed(farm) == ["c1", "c2"]
    rule = farm.call("Alerts.SetAlertRule", name="rumination", stage="fresh", threshold=15)
    assert [(one.stage, one.threshold) for one in rule.exceptions] == [("fresh", 15)]
    assert listed(farm) == ["c2"]
    for error, fields in [
        (InvalidError, {"stage": "tired"}),
        (InvalidError, {"stage": "dry", "hours": 6}),
        (InvalidError, {"stage": "dry", "barn": "main"}),
        (NotFoundError, {"barn": "nowhere"}),
    ]:
        with pytest.raises(error):
            farm.call("Alerts.SetAlertRule", name="rumination", **fields)


@pytest.mark.parametrize(
    ("state", "title"), [("false", "High ammonia"), ("closed", "High CO2, high ammonia")]
)
def test_a_new_sign_reaches_the_worklist_past_a_dismissed_alert(yard, state, title):
    yard.air(co2_ppm=3600, nh3_ppm=5)
    yard.farm.call("Alerts.UpdateAlert", id=1, state=state, note="Sensor by the door")
    yard.air(co2_ppm=3600, nh3_ppm=6)
    assert not yard.worklist()
    yard.air(co2_ppm=3600, nh3_ppm=28)
    assert listed(yard.farm, "title") == [title]
    first = yard.farm.call("Alerts.GetAlert", id=1)
    assert first.state == ("false" if state == "false" else "open")
    assert [(done.state, done.note) for done in first.actions] == [(state, "Sensor by the door")]


def test_an_alert_moves_with_a_corrected_collar(farm):
    hours = [
        {"device": "collar", "time": iso(hours_ago(ago)), "period_s": 3600, "body_temp_c": 41 + ago / 20}
        for ago in (1, 2, 3)
    ]
    farm.send(activity=hours)
    for cow in ("wrong", "right"):
        since = {"seconds": hours_ago(24) // 10**6}
        farm.call("Farms.AssignDevice", assignment={"device": "collar", "animal": cow, "start": since})
        assert listed(farm) == [cow]
        farm.rig.clock.now_us += HOUR_US


def test_a_clock_that_ran_ahead_leaves_nothing_behind_and_the_doctor_sees_it(tmp_path):
    def hour(ago, degrees):
        return {
            "animal": "a",
            "time": iso(now_us - ago * HOUR_US),
            "period_s": 3600,
            "body_temp_c": degrees + ago / 20,
        }

    now_us = wall_clock() // HOUR_US * HOUR_US
    with Rig(tmp_path, now_us) as rig:
        farm = rig.farm()
        farm.send(activity=[hour(ago, 38.5) for ago in (1, 2, 3)])
        rig.clock.now_us += 2 * DAY_US
        assert listed(farm, "title") == ["Silent tag"]
        assert ["in the future" in found.found for found in examine(rig.settings) if found.fix] == [True]
        rig.clock.now_us = now_us
        farm.send(False, activity=[hour(ago, 41) for ago in (1, 2, 3)])
        while rig.pipeline.work():
            pass
        assert [alert.title for alert in farm.call("Alerts.GetWorklist").alerts] == ["Fever"]
        assert not [found for found in examine(rig.settings) if found.fix]


def test_a_low_battery_is_a_notice_until_it_is_changed(farm):
    def report(ago_h, levels):
        time = iso(hours_ago(ago_h))
        farm.send(
            activity=[
                {"animal": "a", "device": device, "time": time, "steps": 9 + ago_h, "battery_pct": level}
                for device, level in levels.items()
            ]
        )
        return listed(farm, "reason")

    assert report(3, {"ear": 80, "leg": 40}) == []
    assert report(2, {"ear": 80, "leg": 12}) == [
        "The battery of leg was at 12% at 10:00 on 15 Jun; the limit is 20."
    ]
    assert report(1, {"ear": 79, "leg": 100}) == []
    farm.send(battery=[{"animal": "collared", "time": iso(NOW_US), "battery_pct": 9}])
    assert listed(farm) == ["collared"]


@pytest.mark.parametrize(
    ("weather", "felt"),
    [
        ({"temp_c": 0, "wind_ms": 1}, ""),
        # The wind chill tables give -18 for -10 °C in 20 km/h, and -4 for 2 °C in 30 km/h.
        ({"temp_c": -10, "wind_ms": 5.56}, "feels like -18 °C"),
        ({"temp_c": 2, "wind_ms": 8.33, "precip_mm": 6}, "feels like -14 °C"),
    ],
)
def test_cold_stress_allows_for_wind_and_rain(farm, weather, felt):
    farm.send(weather=[{"time": iso(hours_ago(3)), "period_s": 3 * 3600, **weather}])
    assert [(a.kind, felt in a.reason) for a in farm.call("Alerts.ListAlerts").alerts] == [
        ("cold", True)
    ] * bool(felt)


def test_a_new_animal_joins_the_usual_that_is_already_worked_out(farm, monkeypatch):
    Tagged(farm).report(("c1", 12, 0, {"rumination_min": 0.3}))
    assert listed(farm) == ["c1"]
    monkeypatch.delattr("herdline.alerts.baseline.Baseline.past")
    farm.send(animals=[{"animal": "calf", "barn": "main"}])
    farm.send(activity=[{"animal": "calf", "time": iso(hours_ago(1)), "period_s": 3600, "rumination_min": 2}])
    assert listed(farm) == ["c1"]
