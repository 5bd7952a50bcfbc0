"""The rules for readings and time, through the real pipeline. The clock stands at 2026-06-15 12:00 UTC."""

import math

import pytest

from herdline.domain.errors import ConflictError
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.wire.times import stamp
from tests.rig import iso, us

DAY = "2026-06-14"


def at(clock, day=DAY):
    return f"{day}T{clock}:00Z"


def column(farm, view, name, subject="a"):
    rows = farm.features(view).filter(subject=subject)
    return {iso(time_us)[5:16]: value for time_us, value in rows.select("time_us", name).rows()}


def hours(farm, name, subject="a"):
    return {
        time[6:]: value
        for time, value in column(farm, "animal_hourly", name, subject).items()
        if value is not None
    }


def assign(farm, device, animal, start, end=None):
    assignment = {
        "device": device,
        "animal": animal,
        "start": stamp(us(start)),
        "end": end and stamp(us(end)),
    }
    farm.call("Farms.AssignDevice", assignment=assignment)
    farm.drain()


def test_the_same_key_again_replaces_only_the_values_that_it_carries(farm):
    farm.send(activity=[{"animal": "a", "time": at("08:00"), "steps": 10, "resting_min": 20}])
    farm.send(activity=[{"animal": "a", "time": at("08:00"), "steps": n} for n in (11, 12)])
    assert (hours(farm, "steps"), hours(farm, "resting_min")) == ({"08:00": 12}, {"08:00": 20})


def test_events_at_one_time_are_told_apart_by_name(farm):
    farm.send(
        events=[
            {"barn": "b", "time": at("08:00"), "event": e, "state": s}
            for e, s in [("fan", "on"), ("heater", "on"), ("fan", "off")]
        ]
    )
    events = farm.call("Readings.ListReadings", kind="events").batch.events
    assert [(event.event, event.state) for event in events] == [("fan", "off"), ("heater", "on")]


def test_an_unassigned_devices_readings_wait_and_a_correction_recomputes_both_animals(farm):
    farm.send(activity=[{"device": "tag", "time": at(f"0{hour}:00"), "steps": hour} for hour in (6, 7, 8)])
    assert farm.online("animal_hourly") == {}
    assign(farm, "tag", "a", at("00:00"))
    assign(farm, "tag", "b", at("08:00"))
    assert {name: row["steps"] for name, (_, row) in farm.online("animal_hourly").items()} == {"a": 7, "b": 8}
    assign(farm, "tag", "c", at("08:00"))
    assert {name: row["steps"] for name, (_, row) in farm.online("animal_hourly").items()} == {"a": 7, "c": 8}


def test_assignments_may_not_overlap(farm):
    assign(farm, "tag", "a", at("00:00"), at("10:00"))
    with pytest.raises(ConflictError, match="overlaps"):
        assign(farm, "tag", "b", at("09:00"))


def test_a_barns_sensors_are_averaged_whatever_their_rates(farm):
    often = [{"barn": "b", "device": "x", "time": at(f"08:0{minute}"), "temp_c": 10} for minute in range(9)]
    farm.send(climate=[*often, {"barn": "b", "device": "y", "time": at("08:05"), "temp_c": 20}])
    assert column(farm, "barn_climate", "temp_c", "b") == {"06-14T08:00": 15}


def test_barn_climate_has_the_statistics_of_the_last_hour(farm):
    farm.send(
        climate=[
            {"barn": "b", "time": at(f"08:{i}0"), "temp_c": t} for i, t in enumerate([20, 22, 24, 26, 28])
        ]
    )
    row = farm.online("barn_climate")["b"][1]
    statistics = [row[f"temp_c_{name}_1h"] for name in ("mean", "min", "max", "sd", "last")]
    assert statistics == pytest.approx([24, 20, 28, math.sqrt(10), 28])


def test_an_animal_with_two_tags_counts_one(farm):
    farm.send(
        activity=[
            {"animal": "a", "device": d, "time": at("08:00"), "steps": n} for d, n in [("z", 90), ("m", 100)]
        ]
    )
    assert hours(farm, "steps") == {"08:00": 100}


def quarters(count, hour="08"):
    return [
        {"animal": "a", "time": at(f"{hour}:{15 * i:02}"), "period_s": 900, "resting_min": 10}
        for i in range(count)
    ]


def test_shorter_periods_add_up_and_an_hour_under_80_percent_is_missing(farm):
    farm.send(activity=quarters(4) + quarters(3, "09"))
    assert hours(farm, "resting_min") == {"08:00": 40}
    assert hours(farm, "activity_coverage") == {"08:00": 1, "09:00": 0.75}


def test_a_longer_period_feeds_only_grids_that_coarse(farm):
    farm.send(
        activity=[
            {"animal": "a", "time": at(f"{h:02}:00"), "period_s": 7200, "steps": 5} for h in range(0, 24, 2)
        ]
    )
    assert hours(farm, "steps") == {}
    assert column(farm, "animal_daily", "steps") == {"06-14T00:00": 60}


def test_where_periods_overlap_the_finer_wins_if_it_covers_the_step(farm):
    whole = [
        {"animal": "a", "time": at(f"{hour}:00"), "period_s": 3600, "resting_min": 55}
        for hour in ("08", "09")
    ]
    farm.send(activity=whole + quarters(4) + quarters(1, "09"))
    assert hours(farm, "resting_min") == {"08:00": 40, "09:00": 55}


@pytest.mark.parametrize(
    ("midnight", "length"), [("2026-03-29T00:00+01:00", 23), ("2025-10-26T00:00+02:00", 25)]
)
def test_a_day_is_the_farms_own_when_the_clock_changes(rig, midnight, length):
    farm = rig.farm(timezone="Europe/Rome")
    farm.send(
        activity=[
            {"animal": "a", "time": iso(us(midnight) + h * HOUR_US), "steps": 1} for h in range(length + 24)
        ]
    )
    days = farm.features("animal_daily").select("time_us", "steps").rows()
    assert days == [(us(midnight), length), (us(midnight) + length * HOUR_US, 24)]


def test_an_hour_is_the_farms_own_where_the_offset_is_not_whole(rig):
    farm = rig.farm(timezone="Asia/Kolkata")
    farm.send(
        water=[{"animal": "a", "time": at(clock), "water_l": 1} for clock in ("08:35", "09:25", "09:35")]
    )
    assert hours(farm, "water_l") == {"08:30": 2, "09:30": 1}


def test_lags_and_deltas_go_by_time_not_by_row(farm):
    farm.send(
        weights=[
            {"animal": "a", "time": at("08:00", f"2026-06-{d}"), "weight_kg": kg}
            for d, kg in [(10, 500), (11, 504), (14, 510)]
        ]
    )
    row = farm.online("animal_daily")["a"][1]
    assert (row["weight_kg_delta_3d"], row["weight_kg_lag_3d"], row["weight_kg_mean_5d"]) == pytest.approx(
        (6, 504, 1514 / 3)
    )
    assert "weight_kg_lag_1d" not in row


def test_a_step_closes_when_readings_cover_it(farm):
    readings = [
        {**reading, "time": reading["time"].replace(DAY, "2026-06-15")} for reading in quarters(4, "11")
    ]
    farm.send(activity=readings[:3])
    assert farm.online("animal_hourly") == {}
    farm.send(activity=readings[3:])
    assert farm.online("animal_hourly")["a"][1]["resting_min"] == 40


def test_a_step_closes_when_a_later_reading_arrives_or_the_grace_passes(rig, farm):
    farm.send(climate=[{"barn": "b", "time": at("11:55", "2026-06-15"), "temp_c": 20}])
    assert farm.online("barn_climate") == {}
    farm.send(climate=[{"barn": "b", "time": at("12:00", "2026-06-15"), "temp_c": 21}])
    rig.clock.now_us += 15 * MINUTE_US - SECOND_US
    while rig.pipeline.work():
        pass
    assert farm.online("barn_climate")["b"][1]["temp_c"] == 20
    rig.clock.now_us += SECOND_US
    while rig.pipeline.work():
        pass
    assert farm.online("barn_climate")["b"][1]["temp_c"] == 21


def visits(animal, *clocks, day=DAY):
    return [{"animal": animal, "time": at(clock, day), "water_l": 5} for clock in clocks]


def test_no_visit_is_zero_only_while_the_animal_is_heard_and_its_barn_records_visits(farm):
    farm.send(
        animals=[{"animal": name, "barn": barn} for name, barn in [("a", "x"), ("mate", "x"), ("far", "y")]],
        water=[
            *visits("a", "08:10"),
            *visits("mate", "07:10", "09:10"),
            *visits("far", "10:10"),
            *visits("mate", "07:10", "08:10", day="2026-06-15"),
        ],
    )
    expected = {"06-14T08:00": 5, "06-14T09:00": 0, "06-15T07:00": 0}
    assert column(farm, "animal_hourly", "water_l") == expected


def test_membership_is_dated_and_animals_leave(farm):
    stays = [
        {"animal": "a", "barn": "x", "time": at("00:00")},
        {"animal": "a", "barn": "y", "time": at("10:00"), "left": at("12:00")},
        {"animal": "in-x", "barn": "x"},
        {"animal": "in-y", "barn": "y"},
    ]
    others = visits("in-x", "08:30", "10:30") + visits("in-y", "09:30", "11:30", "12:30")
    farm.send(animals=stays, water=visits("a", "07:30") + others)
    assert hours(farm, "water_l") == {"07:00": 5, "08:00": 0, "11:00": 0}


def test_a_late_reading_of_a_herd_mate_turns_a_gap_into_a_zero(farm):
    farm.send(activity=[{"animal": "a", "time": at("09:00"), "steps": 1}], water=visits("mate", "05:00"))
    assert "water_l" not in farm.online("animal_hourly")["a"][1]
    farm.send(water=visits("mate", "09:30"))
    assert farm.online("animal_hourly")["a"][1]["water_l"] == 0


def test_a_days_weather_gives_the_intake_papers_terms(farm):
    hourly = [
        {
            "time": at(f"{h:02}:00"),
            "period_s": 3600,
            "temp_c": 25 + 10 * (h % 2),
            "rh_pct": 60,
            "precip_mm": 0.5,
        }
        for h in range(24)
    ]
    farm.send(weather=hourly, weights=[{"animal": "a", "time": at("08:00"), "weight_kg": 500}])
    weather, animal = farm.online("farm_weather")[""][1], farm.online("animal_daily")["a"][1]
    expected = {
        "temp_c": 30,
        "temp_c_range": 10,
        "precip_mm": 12,
        "precip_any": 1,
        "thi": 80.016,
        "thi_category": 2,
    }
    assert {name: weather[name] for name in expected} == pytest.approx(expected)
    assert weather["day_of_week_sin"] == pytest.approx(math.sin(2 * math.pi * 6 / 7))  # a Sunday
    assert (animal["weight_kg_x_temp_c"], animal["weight_kg_squared"]) == pytest.approx((15_000, 250_000))
