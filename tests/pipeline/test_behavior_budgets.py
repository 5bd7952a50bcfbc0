"""From collar samples to hourly time budgets."""

import numpy as np
import pytest

from herdline.domain.readings import Readings, Signal
from herdline.domain.time import HOUR_US, SECOND_US
from herdline.history.readings.tracks import Track
from tests.rig import NOW_US, iso

HOUR = NOW_US - 3 * HOUR_US


def collar(start_us, still_s, active_s, rate_hz=10.0, wearer=("a", "")):
    index = np.arange(round((still_s + active_s) * rate_hz))
    milli_g = np.zeros((len(index), 3), np.int16)
    milli_g[:, 2] = 1000 + (index >= still_s * rate_hz) * 400 * np.sin(2 * np.pi * 2 * index / rate_hz)
    time_us = start_us + np.rint(index * SECOND_US / rate_hz).astype(np.int64)
    return Readings(signals=[Signal([wearer], np.zeros_like(index), time_us, milli_g)])


@pytest.mark.parametrize("rate_hz", [10, 12.5, 30, 100])
def test_with_no_labels_the_baseline_tells_active_from_still_at_any_rate(farm, rate_hz):
    farm.ingest(collar(HOUR, 4, 6, rate_hz))
    frames = farm.call("Predictions.ListBehavior").frames
    assert [frame.behaviors[0] for frame in frames] == ["still"] * 4 + ["active"] * 6
    assert all(frame.model.baseline for frame in frames)


def test_seconds_add_up_to_an_hours_budget_and_a_silent_collar_is_not_rest(farm):
    farm.ingest(collar(HOUR, 2400, 1200))
    farm.ingest(collar(HOUR + HOUR_US, 2800, 0))
    rows = farm.features("animal_hourly").select("time_us", "resting_min", "active_min", "activity_coverage")
    assert rows.rows() == [
        (HOUR, 40, 20, 1),
        (HOUR + HOUR_US, None, None, pytest.approx(2800 / 3600, abs=1e-4)),
    ]
    assert "feeding_min" not in farm.features("animal_hourly").columns


def test_late_samples_and_a_new_label_map_recompute_the_budget(farm):
    farm.ingest(collar(HOUR, 3600, 0))
    farm.ingest(collar(HOUR, 0, 600))
    assert farm.online("animal_hourly")["a"][1]["active_min"] == 10
    farm.call("Farms.UpdateFarm", settings={"behavior_map": {"active": "feeding_min"}})
    farm.drain()
    row = farm.online("animal_hourly")["a"][1]
    assert (row["feeding_min"], row["resting_min"], "active_min" in row) == (10, 50, False)


def test_what_a_tag_reports_comes_before_what_a_collar_implies(farm):
    farm.ingest(collar(HOUR, 2400, 1200))
    farm.send(activity=[{"animal": "a", "time": iso(HOUR), "resting_min": 33}])
    row = farm.online("animal_hourly")["a"][1]
    assert (row["resting_min"], row["active_min"]) == (33, 20)


def test_a_live_hour_closes_with_its_last_second(rig, farm):
    rig.clock.now_us = HOUR + 3599 * SECOND_US
    farm.ingest(collar(HOUR, 3599, 0))
    assert farm.online("animal_hourly") == {}
    rig.clock.now_us += SECOND_US
    farm.ingest(collar(HOUR + 3599 * SECOND_US, 1, 0))
    assert farm.online("animal_hourly")["a"][1]["resting_min"] == 60


def test_an_hour_that_was_scored_as_it_came_closes_with_no_rereading(rig, farm, monkeypatch):
    for part in range(3):
        rig.clock.now_us = HOUR + (part + 1) * 1200 * SECOND_US
        farm.ingest(collar(HOUR + part * 1200 * SECOND_US, 900, 300), drain=part < 2)
    monkeypatch.delattr(Track, "stretches")
    while rig.pipeline.work():
        pass
    row = farm.online("animal_hourly")["a"][1]
    assert (row["resting_min"], row["active_min"]) == (45, 15)
