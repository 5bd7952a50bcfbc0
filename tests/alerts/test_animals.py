import polars as pl
from pytest import approx

from herdline.alerts import due
from herdline.alerts.rule import ANIMALS
from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history import marks
from herdline.pipeline.task import Share
from tests.rig import NOW_US, iso

FEVER = {"body_temp_c": pl.col("body_temp_c") + 0.9}
OFF_FEED = {"feeding_min": pl.col("feeding_min") * 0.2, "rumination_min": pl.col("rumination_min") * 0.3}
EVERYONE = range(1, 13)


def test_an_illness_is_one_alert_that_opens_grows_and_clears(yard):
    yard.past()
    assert not yard.alerts()
    yard.hours(3, yard.alter([4], **FEVER))
    (alert,) = yard.worklist()
    assert (alert.animal, alert.barn, alert.title, alert.severity) == (
        "cow-0004",
        "barn-1",
        "Fever",
        "warning",
    )
    readings = yard.farm.features("animal_hourly").filter(subject="cow-0004")
    assert (
        f"averaged {readings['body_temp_c'].tail(3).mean():.1f} °C in the 3 h to 15:00 on 15 Jun"
        in alert.reason
    )

    yard.farm.call("Alerts.UpdateAlert", id=alert.id, state="closed")
    yard.hours(1, yard.alter([4], **FEVER))
    assert not yard.worklist()
    yard.hours(12, yard.alter([4], **FEVER, **OFF_FEED))
    (worse,) = yard.worklist()
    assert (worse.id, worse.severity, worse.state) == (alert.id, "urgent", "open")
    assert {"body_temp", "feeding", "rumination"} <= {sign.rule for sign in worse.signs}

    yard.hours(30)
    assert [(a.id, a.state) for a in yard.alerts()] == [(alert.id, "cleared")]
    assert [e.type for e in yard.events()] == [
        "alert.opened",
        "alert.closed",
        "alert.updated",
        "alert.cleared",
    ]


def test_a_calm_herd_is_looked_at_less_often_but_a_striking_report_at_once(yard):
    def report(cow, **columns):
        yard.clock.now_us += 10_000
        own = pl.col("animal") == f"cow-{cow:04}"
        change = yard.alter([cow], **columns) if columns else lambda table: table
        yard.past(lambda table: change(table).filter(own), start_us=NOW_US, drain=False)
        while yard.farm.rig.pipeline.work():
            pass
        with yard.farm.history.read() as tx:
            return marks.of(tx, ANIMALS, due.FARM).published_us[0] == yard.clock.now_us

    yard.past()
    yard.clock.now_us += HOUR_US
    assert (report(1), report(2), report(4, body_temp_c=pl.lit(41.5))) == (True, False, True)
    assert [alert.animal for alert in yard.alerts()] == ["cow-0004"]


def test_a_reason_counts_only_the_hours_that_were_reported(yard):
    since_us = NOW_US - 12 * HOUR_US
    low, gap = yard.alter([4], since_us, feeding_min=1.0), yard.alter([4], since_us, since_us + 2 * HOUR_US)
    yard.past(lambda table: gap(low(table)))
    assert yard.alerts()[0].reason.startswith("Feeding time was 10 min in 10 of the 12 h to 12:00 on 15 Jun")


def test_a_redelivery_raises_nothing_twice(yard):
    fever = yard.alter([4], NOW_US - 4 * HOUR_US, **FEVER)
    yard.past(fever)
    yard.past(fever)
    yard.farm.rig.pipeline.keep_only([])
    yard.farm.call("Alerts.SetAlertRule", name="heat")
    yard.past(fever)
    assert [(event.type, event.alert.animal) for event in yard.events()] == [("alert.opened", "cow-0004")]


def test_an_import_raises_nothing_for_the_past(yard):
    ended = yard.alter([2], NOW_US - 4 * DAY_US, NOW_US - 3 * DAY_US, **FEVER)
    last_seen = yard.alter([4], NOW_US - 20 * HOUR_US, **FEVER)
    yard.past(lambda table: last_seen(ended(table)), end_us=NOW_US - 7 * HOUR_US)
    yard.clock.now_us += DAY_US
    yard.farm.drain()
    assert not yard.alerts()


def test_a_barn_that_moves_together_is_one_alert(yard):
    yard.past(yard.alter(EVERYONE, NOW_US - 6 * HOUR_US, feeding_min=pl.col("feeding_min") * 0.2))
    (alert,) = yard.alerts()
    assert (alert.animal, alert.barn, alert.signs[0].animals) == ("", "barn-1", 12)
    assert alert.reason.startswith("Feeding time is low in 12 of 12 animals")


def test_a_sick_animal_in_a_warm_barn_still_has_its_own_alert(yard):
    warm, sick = (yard.alter(cows, NOW_US - 4 * HOUR_US, **FEVER) for cows in (EVERYONE, [7]))
    yard.past(lambda table: sick(warm(table)))
    assert sorted(alert.animal for alert in yard.alerts()) == ["", "cow-0007"]


def test_an_outbreak_is_one_alert_that_names_the_animals(yard):
    yard.past(yard.alter([1, 2, 3, 4, 5], NOW_US - 4 * HOUR_US, **FEVER))
    (alert,) = yard.alerts()
    assert (alert.animal, alert.title, alert.severity) == ("", "Fever in many animals", "urgent")
    assert all(f"cow-000{cow}" in alert.reason for cow in range(1, 6))


def test_a_large_outage_stays_one_alert_while_its_tags_come_back(yard):
    def report(tags):
        hour = {"time": iso(yard.clock.now_us - HOUR_US), "period_s": 3600, "steps": yard.clock.now_us % 997}
        yard.farm.send(activity=[{"animal": f"tag-{tag}", **hour} for tag in range(tags)])
        yard.clock.now_us += HOUR_US
        return len(yard.worklist())

    assert [report(tags) for tags in (200, *[170] * 6, 190, 198)] == [0] * 6 + [1, 1, 2]


def test_a_silent_tag_alerts_once_and_is_no_sick_animal(yard):
    yard.past()
    yard.hours(5, yard.alter([3]))
    assert not yard.alerts()
    for hours in (1, 60):
        yard.hours(hours, yard.alter([3]))
    (alert,) = yard.worklist()
    assert (alert.animal, alert.reason) == ("cow-0003", "The tag has sent nothing since 12:00 on 15 Jun.")
    yard.hours(1)
    assert [event.type for event in yard.events()] == ["alert.opened", "alert.cleared"]


def test_readings_that_wait_outside_after_an_outage_are_no_silence(yard):
    yard.past()
    yard.clock.now_us += 6 * HOUR_US
    while yard.farm.rig.pipeline.work(Share(behind={yard.farm.history.farm.id})):
        pass
    assert not yard.alerts()


def test_the_clock_alone_finds_a_silent_barn_and_its_stragglers_follow(yard):
    yard.past()
    yard.clock.now_us += 6 * HOUR_US
    while yard.farm.rig.pipeline.work():
        pass
    assert [(a.kind, a.animal, a.signs[0].animals) for a in yard.alerts()] == [("sensor", "", 12)]
    yard.hours(1, yard.alter([3]))
    assert [a.animal for a in yard.worklist()] == ["cow-0003"]
    yard.farm.send(animals=[{"animal": "cow-0003", "left": iso(yard.clock.now_us)}])
    yard.hours(1, yard.alter([3]))
    assert not yard.worklist()


def test_a_stuck_tag_is_no_sick_animal(yard):
    frozen = dict.fromkeys([*kinds.MINUTES[:3], "intense_min", "steps"], 1.0)
    stuck = yard.alter([6], NOW_US - 5 * HOUR_US, **frozen, resting_min=56.0, body_temp_c=38.5)
    yard.past(stuck)
    assert not yard.alerts()
    yard.hours(1, stuck)
    assert [(a.animal, a.title) for a in yard.alerts()] == [("cow-0006", "Stuck tag")]


def test_an_animal_that_stops_moving_is_urgent(yard):
    still = dict.fromkeys([*kinds.MINUTES[:3], "intense_min", "steps"], 0.0)
    yard.past(yard.alter([6], NOW_US - 4 * HOUR_US, **still, resting_min=60.0, body_temp_c=38.5))
    (alert,) = yard.alerts()
    assert (alert.animal, alert.kind, alert.severity) == ("cow-0006", "health", "urgent")
    assert "The tag measured next to no movement for 4 h, up to 12:00 on 15 Jun." in alert.reason


def test_a_fever_needs_no_history_and_its_limit_suits_the_species(yard):
    herd = [{"animal": "ewe", "species": "Sheep"}, {"animal": "cow", "species": "cattle"}]
    hours = [
        {
            "animal": animal,
            "time": iso(NOW_US - ago * HOUR_US),
            "period_s": 3600,
            "body_temp_c": 40 + ago / 20,
        }
        for animal in ("ewe", "cow")
        for ago in (1, 2, 3)
    ]
    yard.farm.send(animals=herd, activity=hours)
    assert [(a.animal, a.title) for a in yard.alerts()] == [("cow", "Fever")]


def test_a_fever_is_found_at_a_time_of_day_for_which_she_has_no_usual(farm):
    """Until today her bolus was never heard in the morning, when she is out of range."""
    hours = [
        {"animal": "a", "time": iso(NOW_US - ago * HOUR_US), "period_s": 3600}
        | {"body_temp_c": (40.8 if ago <= 4 else 38.5) + ago % 5 / 100}
        for ago in range(1, 200)
        if ago < 24 or ago % 24 > 6
    ]
    farm.send(activity=hours)
    assert [alert.title for alert in farm.call("Alerts.GetWorklist").alerts] == ["Fever"]


def test_water_and_weight_fall_but_a_slip_on_the_scale_does_not_count(yard):
    yard.past(yard.alter([1], NOW_US - 36 * HOUR_US, water_l=pl.col("water_l") / 3), kinds.WATER, drain=False)
    lost = yard.alter([2], NOW_US - 2 * DAY_US, weight_kg=pl.col("weight_kg") * 0.92)
    slipped = yard.alter([3], NOW_US - DAY_US, weight_kg=pl.col("weight_kg") * 0.8)
    yard.past(lambda table: slipped(lost(table)), kinds.WEIGHTS)
    found = {alert.animal: alert.signs[0] for alert in yard.alerts()}
    assert {cow: sign.rule for cow, sign in found.items()} == {"cow-0001": "water", "cow-0002": "weight"}
    assert found["cow-0002"].strength == approx(8 / 4, abs=0.3)


def test_a_farm_can_change_a_rule_or_turn_it_off(yard):
    yard.farm.call("Alerts.SetAlertRule", name="body_temp", threshold=1.5)
    yard.past(yard.alter([4], NOW_US - 4 * HOUR_US, **FEVER))
    assert not yard.alerts()
    for values, listed in (({}, 1), ({"enabled": False}, 0)):
        yard.farm.call("Alerts.SetAlertRule", name="body_temp", **values)
        yard.farm.drain()
        assert len(yard.worklist()) == listed
