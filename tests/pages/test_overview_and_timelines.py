import threading

import pytest

from herdline.domain.errors import LimitError
from herdline.domain.time import HOUR_US, MINUTE_US
from herdline.wire.times import stamp
from herdline.worker.chores import herd_summary
from tests.pages.visiting import hourly, hours_ago, refresh_figures
from tests.rig import NOW_US, iso


def figures(farm):
    return {row.animal: dict(row.figures) for row in farm.call("Overview.SearchHerd").rows}


def test_the_herds_figures_are_a_days_totals_against_the_animals_own_usual(stocked):
    found = figures(stocked.farm)
    assert found["ewe-12"] == {
        "rumination_min": 480,
        "rumination_change_pct": 0,
        "feeding_min": 240,
        "feeding_change_pct": 0,
        "water_l": 5,
        "weight_kg": 61.5,
    }
    # Its three whole days had 720, 720 and 690 minutes.
    assert found["ewe-9"]["rumination_change_pct"] == pytest.approx(100 * (360 / 710 - 1))
    assert found["ewe-100"] == {}


def test_figures_follow_corrections_and_a_silent_tags_are_not_shown_as_todays(rig, farm):
    farm.send(activity=hourly("heard", 24, 1, feeding_min=10) + hourly("silent", 120, 73, feeding_min=10))
    refresh_figures(farm)
    assert figures(farm)["heard"]["feeding_min"] == 240
    farm.send(activity=hourly("heard", 5, 5, feeding_min=40) + hourly("heard", 48, 25, feeding_min=10))
    rig.clock.now_us += 2 * MINUTE_US
    refresh_figures(farm)
    assert (figures(farm)["heard"]["feeding_min"], figures(farm)["silent"]) == (270, {})


def test_the_worker_copies_a_whole_herd_at_once_and_a_trickle_once_a_minute(rig, farm):
    def report(*animals):
        farm.send(activity=[row for animal in animals for row in hourly(animal, 1, 1, body_temp_c=39)])
        herd_summary.CHORE.run(rig.service, threading.Event())
        return sum(bool(row.figures) for row in farm.call("Overview.SearchHerd", page_size=1000).rows)

    assert [report(*map(str, range(501))), report("first"), report("second")] == [501, 502, 502]
    rig.clock.now_us += MINUTE_US
    assert report("third") == 504


def test_sensors_are_listed_quietest_first_with_their_coverage(stocked, visitor):
    visitor.farm.send(
        activity=[
            *hourly("", 30, 1, steps=1, device="whole"),
            *hourly("bella", 13, 8, steps=1, device="stopped"),
        ]
    )
    found = visitor.farm.call("Overview.ListSensors")
    rows = [(s.device, s.subject, s.quiet, s.coverage, s.last_seen.ToMicroseconds()) for s in found.sensors]
    assert rows == [("stopped", "bella", True, 0.25, NOW_US - 7 * HOUR_US), ("whole", "", False, 1, NOW_US)]
    assert "sold" not in stocked.text("sensors")
    (collar,) = stocked.farm.call("Overview.ListSensors", kind="acceleration").sensors
    assert (collar.subject, collar.last_seen.ToMicroseconds()) == ("ewe-12", NOW_US - 100_000)


def test_a_timeline_equals_the_exported_features_when_a_device_changes_hands(farm):
    tag = [{**row, "feeding_min": index} for index, row in enumerate(hourly("", 12, 1, device="tag"))]
    farm.send(activity=tag + hourly("other", 12, 1, feeding_min=50))
    for animal, ago in (("first", 12), ("second", 5)):
        farm.call(
            "Farms.AssignDevice",
            assignment={"device": "tag", "animal": animal, "start": stamp(NOW_US - ago * HOUR_US)},
        )
    farm.drain()
    exported = farm.features("animal_hourly")
    for animal, count in (("first", 7), ("second", 5), ("other", 12)):
        (timeline,) = farm.call("Timelines.GetTimelines", animals=[animal]).timelines
        steps = [(step.time.ToMicroseconds(), step.values["feeding_min"]) for step in timeline.steps]
        assert steps == exported.filter(subject=animal).select("time_us", "feeding_min").rows()
        assert len(steps) == count


def test_a_day_that_has_not_ended_has_a_weight_but_no_sums(farm):
    farm.send(
        water=[{"animal": "bella", "time": hours_ago(1), "water_l": 9}],
        weights=[{"animal": "bella", "time": hours_ago(1), "weight_kg": 500}],
    )
    (timeline,) = farm.call("Timelines.GetTimelines", animals=["bella"], grid="day").timelines
    assert [dict(step.values) for step in timeline.steps] == [{"weight_kg": 500}]
    with pytest.raises(LimitError, match="shorter range"):
        farm.call("Timelines.GetTimelines", animals=["bella"], start=stamp(0))


def test_past_forecasts_are_those_first_issued_so_many_steps_earlier(rig, farm):
    def send(*minutes_and_values):
        farm.send(
            climate=[
                {"barn": "east", "time": iso(NOW_US + m * MINUTE_US), "temp_c": c}
                for m, c in minutes_and_values
            ]
        )

    send(*((minute, 10) for minute in range(-720, 1, 10)))
    for minute in range(10, 61, 10):
        rig.clock.now_us = NOW_US + minute * MINUTE_US
        send((minute, 10 + minute))
    send((10, 0))

    (forecast,) = farm.call(
        "Timelines.GetForecasts",
        family="barn_climate",
        subjects=["east"],
        steps_ahead=2,
        start=stamp(NOW_US + 20 * MINUTE_US),
    ).forecasts

    # The baseline says that the air stays as it is.
    past = [((one.time.ToMicroseconds() - NOW_US) // MINUTE_US, one.value) for one in forecast.past]
    assert past == [(20, 10), (30, 20), (40, 30), (50, 40)]
    assert {one.value for one in forecast.newest.estimates} == {60}
