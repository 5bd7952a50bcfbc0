"""Amounts that come from several devices or by several routes, and reports that state no period."""

import random

import numpy as np
import polars as pl
import pytest

from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US, Grid, Steps
from herdline.wire.times import stamp
from tests.rig import iso, us

DAY_US = us("2026-06-10")


def on_the_day(farm, name):
    series = farm.data().series(Subject.ANIMAL, Grid.DAY)
    day = int(series.steps.at(DAY_US))
    return series.get(name, np.array([1]), day, day + 1)[0, 0]


def total(device, amount, hours=24, since=0):
    return {"device": device, "time": iso(DAY_US + since * HOUR_US), "period_s": hours * 3600}, amount


def visit(device, amount, hour=8):
    return total(device, amount, 0, hour)


AMOUNTS = {
    "totals of two troughs": ([total("x", 40), total("y", 50)], 90),
    "equal totals of two troughs": ([total("x", 45), total("y", 45)], 90),
    "a total, and a visit to another trough": ([total("x", 90), visit("y", 3)], 93),
    "a total, and an hour of another trough": ([total("x", 90), total("y", 3, 1, 8)], 93),
    "visits to two troughs": ([visit("x", 4), visit("y", 5, 9), visit("", 6, 10)], 15),
    "one visit by two routes": ([visit("x", 4), visit("", 4), visit("y", 4)], 4),
    "one total by two routes": ([total("x", 90), total("", 90)], 90),
    "two troughs, and her total from a file": ([total("x", 40), total("y", 50), total("", 90)], 90),
    "a trough's total and some of its visits": ([total("x", 90), visit("x", 3)], 90),
    "a trough's total and all of its visits": ([total("x", 9), visit("x", 4), visit("x", 5, 9)], 9),
    "a trough's total, and its visits from a file": ([total("x", 9), visit("", 4), visit("", 5, 9)], 9),
    "a trough's day and its halves": ([total("x", 50), total("x", 20, 12), total("x", 29, 12, 12)], 49),
    "a meter replaced at noon": ([total("x", 40, 12), total("y", 50, 12, 12)], 90),
    "two troughs, both silent after noon": ([total("x", 40, 12), total("y", 50, 12)], np.nan),
}


@pytest.mark.parametrize("case", AMOUNTS)
def test_troughs_add_up_and_the_same_amount_by_two_routes_counts_once(farm, case):
    readings, expected = AMOUNTS[case]
    columns = {"water": "water_l", "feed": "feed_kg", "milk": "milk_kg"}
    farm.send(
        drain=False,
        **{
            kind: [{"animal": "a", **row, name: amount} for row, amount in readings]
            for kind, name in columns.items()
        },
    )
    assert [on_the_day(farm, name) for name in columns.values()] == pytest.approx([expected] * 3, nan_ok=True)


def reports(minutes, count, first_us=DAY_US, **values):
    return [
        {"animal": "a", "time": iso(first_us + at * minutes * MINUTE_US), **values} for at in range(count)
    ]


def periods(farm):
    return [row.period_s for row in farm.call("Readings.ListReadings", kind="activity").batch.activity]


@pytest.mark.parametrize(("size", "shuffled"), [(96, False), (1, False), (7, True)])
def test_quarter_hours_with_no_period_add_up_however_they_arrive(farm, size, shuffled):
    sent = reports(15, 96, rumination_min=5)
    if shuffled:
        sent = random.Random(1).sample(sent * 2, 192)
    for first in range(0, len(sent), size):
        farm.send(activity=sent[first : first + size], drain=first == 0)
    farm.drain()
    assert periods(farm) == [900] * 96
    assert farm.online("animal_daily")["a"][1]["rumination_min"] == 480
    assert farm.features("animal_hourly")["rumination_min"].to_list() == [20] * 24


def test_a_lost_quarter_hour_is_not_made_up_and_a_correction_finds_its_report(farm):
    sent = reports(15, 8, rumination_min=5, steps=10)
    for report in sent[:2] + sent[3:]:
        farm.send(activity=[report], drain=False)
    farm.send(activity=reports(15, 1, DAY_US + HOUR_US, steps=20))
    assert periods(farm) == [900] * 7
    assert farm.features("animal_hourly")["steps"].to_list() == [None, 50]


def test_hourly_reports_keep_their_hour_when_late_restamped_or_in_turns(farm):
    late = reports(55, 3, rumination_min=20)
    restamped = reports(60, 1, DAY_US + 3 * SECOND_US, rumination_min=20)
    farm.send(activity=late + restamped + reports(60, 3, DAY_US + 30 * MINUTE_US, steps=9))
    assert periods(farm) == [3600] * 7


@pytest.mark.parametrize("size", [1, 5, 99])
@pytest.mark.parametrize(("hours", "count"), [(2, 13), (24, 3)])
def test_slow_reports_with_no_period_cover_the_time_between_them(farm, hours, count, size):
    sent = reports(60 * hours, count, steps=100 * hours)
    for first in range(0, count, size):
        farm.send(activity=sent[first : first + size], drain=first == 0)
    farm.send(activity=[sent[1] | {"steps": 100 * hours + 7}])
    assert periods(farm) == [3600 * hours] * count
    assert farm.features("animal_daily")["steps"].to_list()[:2] == (
        [2407, None] if hours == 2 else [2400, 2407]
    )
    assert farm.features("animal_hourly").get_column("steps", default=pl.Series()).drop_nulls().is_empty()


@pytest.mark.parametrize("size", [1, 99])
def test_an_hourly_tag_that_loses_reports_or_adds_a_column_at_times_stays_hourly(farm, size):
    hourly = reports(60, 40, steps=1)
    sent = hourly[:6] + hourly[7:16:2] + hourly[30:]
    sent += [
        row | {"animal": "b"} | ({} if at % 2 else {"lying_bouts": 1}) for at, row in enumerate(hourly[:12])
    ]
    for first in range(0, len(sent), size):
        farm.send(activity=sent[first : first + size], drain=False)
    assert periods(farm) == [3600] * len(sent)


def test_an_import_keeps_its_own_periods_and_not_those_of_other_reports_among_its_times(farm):
    rows = "".join(f"\nb,{iso(DAY_US + hours * HOUR_US)},3600,8" for hours in (-1, 0, 1))
    farm.call("Imports.ImportFile", name="b.csv", encoded=f"animal,time,period_s,steps{rows}".encode())
    for report in reports(15, 4, steps=1) + reports(15, 1, DAY_US + 105 * MINUTE_US, steps=1, animal="b"):
        farm.send(activity=[report], drain=False)
    farm.send(activity=reports(15, 1, DAY_US + 75 * MINUTE_US, steps=1, animal="b"))
    assert sorted(periods(farm)) == [900] * 5 + [1800] + [3600] * 3


def test_a_stated_period_stands_however_often_it_is_reported(farm):
    farm.send(activity=reports(15, 96, period_s=3600, rumination_min=20))
    assert on_the_day(farm, "rumination_min") == pytest.approx(480)


@pytest.mark.parametrize("zone", ["Australia/Lord_Howe", "America/Caracas", "Asia/Kathmandu", "Europe/Rome"])
def test_no_hour_lies_in_two_of_the_farms_days(zone):
    hours, days = Steps(Grid.HOUR, zone), Steps(Grid.DAY, zone)
    midnights_us = days.start_us(np.arange(*days.at([us("2015-01-01"), us("2018-01-01")])))
    assert (hours.start_us(hours.at(midnights_us)) == midnights_us).all()
    times_us = np.arange(midnights_us[0], midnights_us[-1], 10 * MINUTE_US)
    step = hours.at(times_us)
    assert ((hours.start_us(step) <= times_us) & (times_us < hours.start_us(step + 1))).all()


def test_day_buckets_hold_the_farms_own_hours_on_lord_howe_island_in_winter(rig):
    farm, midnight_us = rig.farm(timezone="Australia/Lord_Howe"), us("2026-06-10T00:00+10:30")
    farm.send(
        activity=reports(60, 24, midnight_us, steps=1) + reports(60, 24, midnight_us + 24 * HOUR_US, steps=2)
    )
    asked = {
        "view": "animal_hourly",
        "features": ["steps"],
        "bucket": "day",
        "start": stamp(us("2026-06-01")),
    }
    (series,) = farm.call("Features.ListFeatures", **asked).series
    assert [(bucket.time.ToMicroseconds(), bucket.sum) for bucket in series.buckets] == [
        (midnight_us, 24),
        (midnight_us + 24 * HOUR_US, 48),
    ]
