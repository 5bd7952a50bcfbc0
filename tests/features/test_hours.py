"""Tags' readings by the hour, whatever their period. The clock stands at 2026-06-15 12:00 UTC."""

import numpy as np
import pytest

from herdline.alerts.due import FARM, JOBS
from herdline.domain import kinds
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.history import marks
from tests.rig import NOW_US, iso, us

START_US = us("2026-06-12T00:00")
ONE, GAP = np.array([1]), np.nan


def reports(period_min, values, first_min=0, name="steps", animal="a"):
    return [
        {
            "animal": animal,
            "time": iso(START_US + round((first_min + period_min * n) * MINUTE_US)),
            "period_s": period_min * 60,
            name: value,
        }
        for n, value in enumerate(values)
    ]


def read(farm, hours, name="steps", data=None):
    found = (data or farm.data()).hours
    start = int(found.steps.at(START_US))
    values, period_h = found.read(name, ONE, start, start + hours)
    assert values.dtype == period_h.dtype == np.float32
    assert (np.isnan(values) == np.isnan(period_h)).all()
    return values[0].tolist(), period_h[0].tolist()


def same(values):
    return pytest.approx(values, nan_ok=True, rel=1e-5)


@pytest.mark.parametrize(
    ("period_min", "first_min", "sent", "hours", "period_h"),
    [
        (60, 0, [5, 7], [5, 7, GAP], 1),
        (10, 0, [1] * 12, [6, 6, GAP], 1),
        (45, 0, [30, 60, 90, 120], [50, 100, 150], 1),
        (90, 0, [30, 60], [20, 30, 40], 1.5),
        (120, 0, [10, 30], [5, 5, 15, 15], 2),
        (120, 30, [40, 80], [GAP, 20, 30, 40, GAP], 2),
        (60, 30, [10, 30], [GAP, 20, GAP], 1),
        (60, 0.5, [5, 7], [5, 7], 1),
        (60, 59.5, [5, 7], [GAP, 5, 7], 1),
    ],
)
def test_amounts_are_shared_by_time(farm, period_min, first_min, sent, hours, period_h):
    farm.send(activity=reports(period_min, sent, first_min), drain=False)
    values, periods = read(farm, len(hours))
    assert values == same(hours)
    assert np.nanmin(periods) == np.nanmax(periods) == period_h


def test_a_level_is_repeated(farm):
    farm.send(activity=reports(120, [38, 40], 30, "body_temp_c"), drain=False)
    assert read(farm, 5, "body_temp_c")[0] == same([GAP, 38, 39, 40, GAP])


@pytest.mark.parametrize(
    ("day", "hours"), [("2026-03-29T00:00:00+01:00", 23), ("2025-10-26T00:00:00+02:00", 25)]
)
def test_a_day_on_which_the_clock_moves_has_its_own_length(rig, day, hours):
    farm = rig.farm(timezone="Europe/Berlin")
    farm.send(activity=[{"animal": "a", "time": day, "period_s": hours * 3600, "steps": 575}], drain=False)
    found = farm.data().hours
    start = int(found.steps.at(us(day)))
    assert found.read("steps", ONE, start, start + 26)[0][0] == same(
        [575 / hours] * hours + [GAP] * (26 - hours)
    )


def test_hours_follow_a_clock_that_moves_by_half_an_hour(rig):
    farm, first_us = rig.farm(timezone="Australia/Lord_Howe"), us("2026-04-06T00:00+10:30")
    rows = [{"time": iso(first_us + 2 * n * HOUR_US), "steps": 10 + 20 * n} for n in range(2)]
    farm.send(activity=[row | {"animal": "a", "period_s": 7200} for row in rows], drain=False)
    found = farm.data().hours
    first = int(found.steps.at(first_us))
    assert found.read("steps", ONE, first - 48, first + 4)[0][0, -5:] == same([GAP, 5, 5, 15, 15])


def test_the_finest_reading_wins_for_each_variable(farm):
    daily = [row | {"rumination_min": 480} for row in reports(1440, [2400])]
    farm.send(activity=daily + reports(120, [40], 120) + reports(60, [7], 180), drain=False)
    values, period_h = read(farm, 24)
    assert (values[:5], period_h[:5]) == ([100, 100, 20, 7, 100], [24, 24, 2, 1, 24])
    assert read(farm, 24, "rumination_min") == ([20] * 24, [24] * 24)


@pytest.mark.parametrize("period_min", [10, 15, 45, 60, 90, 120, 1440])
def test_a_moment_in_the_past_looks_as_it_did_then(rig, period_min):
    """One farm has every reading; the other gets each as it ends, into a cache that is patched."""
    random = np.random.default_rng(period_min)
    hours, first_min = (50 if period_min == 1440 else 7), int(random.integers(2, 58))
    rows = reports(period_min, random.integers(1, 99, hours * 60 // period_min).tolist(), first_min)
    whole, live = rig.farm("whole"), rig.farm("live")
    whole.send(activity=rows, drain=False)
    live.send(activity=[rows[0] | {"time": iso(START_US - 48 * HOUR_US)}], drain=False)
    kept, seen = live.data(), 0
    for end in range(1, hours + 1):
        ended = [
            r for r in rows if us(r["time"]) + (r["period_s"] - 60) * SECOND_US <= START_US + end * HOUR_US
        ]
        if new := ended[seen:]:
            live.send(activity=new, drain=False)
            kept.changed(kinds.ACTIVITY, ONE.repeat(len(new)), np.array([us(row["time"]) for row in new]))
        seen = len(ended)
        assert read(live, end, data=kept)[0] == same(read(whole, end)[0])
    assert not np.isnan(read(whole, hours)[0]).all()


def test_the_end_of_a_long_reading_makes_a_look_for_alerts_due(farm):
    farm.send(activity=[{"animal": "a", "time": iso(NOW_US - 2 * HOUR_US), "period_s": 7200, "steps": 9}])
    with farm.history.read() as tx:
        assert max(marks.of(tx, job, FARM).last_us[0] for job in JOBS) == NOW_US - HOUR_US
