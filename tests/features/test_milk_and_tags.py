"""Milk, the tags' newer columns, batteries and the details of events and animals."""

import numpy as np
import pytest

from herdline.domain.farm import Subject
from herdline.domain.time import Grid
from herdline.history.readings import batteries
from tests.releases.release import Release
from tests.rig import NOW_US, Rig, TestFarm, us


def daily(farm, name, days=3):
    series = farm.data().series(Subject.ANIMAL, Grid.DAY)
    first = int(series.steps.at(us("2026-06-10")))
    return series.get(name, np.array([1]), first, first + days)[0].tolist()


def at(time, **values):
    return {"animal": "a", "time": f"2026-06-{time}:00Z", **values}


def test_milkings_add_up_and_their_fat_is_averaged_by_yield(farm):
    farm.send(
        milk=[
            at("10T05:00", milk_kg=30, fat_pct=3),
            at("10T17:00", milk_kg=10, fat_pct=5),
            at("12T05:00", milk_kg=30, fat_pct=3),
            at("12T17:00", fat_pct=5),
        ],
        activity=[at("11T00:00", period_s=86400, steps=900)],
    )
    assert daily(farm, "milk_kg") == pytest.approx([40, np.nan, 30], nan_ok=True)
    assert daily(farm, "fat_pct") == pytest.approx([3.5, np.nan, 4], nan_ok=True)


def test_counts_add_up_and_rumen_ph_is_averaged(farm):
    half = {"period_s": 43200, "activity_index": 70, "lying_min": 400, "resting_min": 500, "lying_bouts": 4}
    farm.send(activity=[at("10T00:00", **half, rumen_ph=6), at("10T12:00", **half, rumen_ph=7)])
    names = ("activity_index", "lying_min", "lying_bouts", "rumen_ph")
    assert [daily(farm, name, 1)[0] for name in names] == [140, 800, 8, 6.5]


def test_each_device_keeps_its_own_newest_battery_level(farm):
    farm.send(
        activity=[
            at("14T00:00", device="tag", steps=1, battery_pct=20),
            at("14T01:00", device="tag", steps=1, battery_pct=9),
            at("14T02:00", device="tag", steps=1),
            at("14T00:00", device="bolus", rumen_ph=6, battery_pct=90),
        ],
        climate=[
            {"barn": "b", "device": "probe", "time": "2026-06-14T00:00:00Z", "temp_c": 9, "battery_pct": 50}
        ],
    )
    devices = farm.data().herd.sources["device"]
    with farm.history.read() as tx:
        levels = batteries.newest(tx, np.arange(len(devices)), NOW_US)
    assert dict(zip(devices[levels["source_id"]], levels["battery_pct"], strict=True)) == {
        "tag": 9,
        "bolus": 90,
        "probe": 50,
    }


def test_two_treatments_at_one_time_are_both_kept_and_a_redelivery_is_not(farm):
    events = [
        at("10T08:00", event="treatment", note="penicillin", dose="20 mL", milk_withheld_days=4),
        at("10T08:00", event="treatment", note="meloxicam", meat_withheld_days=15),
        at("10T08:00", event="pregnancy_check", state="open"),
    ]
    farm.send(events=events)
    farm.send(events=[*events[:2], at("10T08:00", event="pregnancy_check", state="pregnant")])
    stored = farm.call("Readings.ListReadings", kind="events").batch.events
    assert sorted(
        (e.note or e.state, e.dose, e.milk_withheld_days, e.meat_withheld_days) for e in stored
    ) == [
        ("meloxicam", "", 0, 15),
        ("penicillin", "20 mL", 4, 0),
        ("pregnant", "", 0, 0),
    ]


def test_an_animal_keeps_her_due_date_parity_and_reason_for_leaving(farm):
    farm.send(animals=[{"animal": "a", "due_date": "2026-07-01", "parity": 0, "left_reason": "sold"}])
    assert farm.data().herd.animals.select("due_date", "parity", "left_reason").row(1) == (
        "2026-07-01",
        0,
        "sold",
    )
    (sent,) = farm.call("Readings.ListReadings", kind="animals").batch.animals
    assert sent.HasField("parity")


def test_an_event_that_the_first_release_stored_is_still_one_when_it_is_delivered_again(tmp_path):
    release = Release(tmp_path)
    with Rig(release.folder / "data", release.now_us) as rig:
        farm = TestFarm(rig)
        stored = farm.call("Readings.ListReadings", kind="events").batch
        assert "leptospirosis" in [event.state for event in stored.events]
        assert farm.call("Readings.Ingest", batch=stored).accepted == len(stored.events)
        assert farm.call("Readings.ListReadings", kind="events").batch == stored
