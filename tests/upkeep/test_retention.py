"""These run on TimescaleDB too: see tests/cluster/test_upkeep.py."""

import json

import numpy as np
import pytest

from herdline.domain.farm import Subject
from herdline.domain.records import Spans
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US, MINUTE_US
from herdline.history import schema
from herdline.history.herd import herds
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.pipeline.collars import scoring
from tests.rig import NOW_US, iso
from tests.upkeep.collars import collar, days_pass

HOUR = NOW_US - 3 * HOUR_US


def held(farm, track):
    """Each source and minute after HOUR with any record."""
    with farm.history.read() as tx:
        herd = herds.load(tx)
        found = track.read(tx, Spans.between(herd.sources_of(Subject.ANIMAL), 0, FOREVER_US))
    names = herd.names[Subject.ANIMAL].texts[herd.subject_of(found.source, found.time_us)]
    return set(zip(names, ((found.time_us - HOUR) // MINUTE_US).tolist(), strict=True))


def stored(farm, table, column="time_us"):
    with farm.history.read() as tx:
        return sorted(value for (value,) in tx.tuples(tx.select(table, column)))


def resting_min(farm):
    return farm.features("animal_hourly")["resting_min"].drop_nulls().to_list()


def test_by_default_samples_go_after_a_week_seconds_after_ninety_days_and_budgets_never(rig, farm):
    farm.ingest(collar(HOUR, 3600))
    hour = {("a", minute) for minute in range(60)}
    for days, samples, seconds in (
        (6.99, hour, hour),
        (0.02, set(), hour),
        (82.98, set(), hour),
        (0.02, set(), set()),
    ):
        days_pass(rig, days)
        assert (held(farm, ACCELERATION), held(farm, BEHAVIOR)) == (samples, seconds)
    assert resting_min(farm) == [60]


def test_it_counts_from_arrival_and_leaves_other_farms_alone(rig, farm):
    farm.ingest(collar(HOUR, 5))
    days_pass(rig, 5)
    other = rig.farm("south")
    other.ingest(collar(HOUR, 5))
    farm.ingest(collar(HOUR - 400 * DAY_US, 5))
    days_pass(rig, 5)
    assert held(farm, ACCELERATION) == {("a", -400 * 1440)}
    assert held(other, ACCELERATION) == {("a", 0)}


def test_labelled_recordings_stay_however_the_label_names_their_animal(rig, farm):
    for minute in (0, 30):
        for wearer in (("a", ""), ("unlabelled", ""), ("", "collar"), ("", "assigned-later")):
            farm.ingest(collar(HOUR + minute * MINUTE_US, 5, *wearer), drain=False)

    def assign(device, animal):
        farm.call("Farms.AssignDevice", assignment={"device": device, "animal": animal, "start": {}})

    assign("collar", "b")
    bout = {"time": iso(HOUR), "end": iso(HOUR + MINUTE_US), "behavior": "lying"}
    farm.send(labels=[{"animal": name, **bout} for name in "abc"])
    days_pass(rig, 1000)
    assign("assigned-later", "c")
    assert held(farm, ACCELERATION) == {("a", 0), ("b", 0), ("c", 0)}


def test_what_is_still_due_stays_until_it_is_done(rig, farm):
    farm.ingest(collar(HOUR, 5))
    with farm.history.write() as tx:
        scoring.rescore(tx, 0)
    farm.ingest(collar(HOUR + HOUR_US, 5, "never-scored"), drain=False)
    days_pass(rig, 100)
    assert held(farm, ACCELERATION) == {("a", 0), ("never-scored", 60)}
    farm.drain()
    days_pass(rig, 8)
    assert held(farm, BEHAVIOR) >= {("never-scored", 60)}
    assert held(farm, ACCELERATION) == set()


def test_a_late_scrap_does_not_replace_an_hour_whose_seconds_are_gone(rig, farm):
    farm.ingest(collar(HOUR, 3600))
    days_pass(rig, 91)
    farm.ingest(collar(HOUR, 60, shake=400))
    assert resting_min(farm) == [60]


@pytest.mark.parametrize("rig", [{"keep_readings_days": 40, "keep_predictions_days": 10}], indirect=True)
def test_readings_go_by_whole_local_days_which_then_take_no_more(rig):
    farm = rig.farm(timezone="Asia/Tokyo")
    midnight_us = NOW_US + 3 * HOUR_US - 3 * DAY_US
    visits_us = (midnight_us + np.array([-2, -1, 1, 2]) * HOUR_US).tolist()
    visits = [{"animal": "a", "time": iso(time_us), "water_l": 10} for time_us in visits_us]
    farm.send(
        water=visits[:3], events=[{"barn": "b", "time": iso(visits_us[0]), "event": "fan", "state": "on"}]
    )
    days_pass(rig, 20)
    farm.send(water=visits[3:])
    days_pass(rig, 25)
    tables = schema.metadata.tables
    assert stored(farm, tables["readings_water"]) == visits_us[2:]
    assert stored(farm, tables["readings_events"]) == visits_us[:1]
    assert farm.features("animal_daily")["water_l"].drop_nulls().to_list() == [20]
    answer = farm.call("Readings.Ingest", encoded=json.dumps({"water": visits[::-1][:3]}).encode())
    assert (answer.accepted, [(r.index, "expired" in r.reason) for r in answer.rejects]) == (2, [(2, True)])
    assert stored(farm, tables["readings_water"]) == visits_us[2:]


@pytest.mark.parametrize(
    "rig", [{"keep_acceleration_days": "forever", "keep_predictions_days": 10}], indirect=True
)
def test_each_kind_has_its_own_time(rig, farm):
    farm.ingest(collar(HOUR, 5))
    times_us = (HOUR - np.arange(100) * 10 * MINUTE_US).tolist()
    farm.send(climate=[{"barn": "b", "time": iso(time_us), "temp_c": 20} for time_us in times_us])
    farm.call("Readings.Ingest", encoded=b'{"weights": [{"animal": "a"}]}')
    for days, kept in ((9, (True, True)), (2, (False, True)), (20, (False, False))):
        days_pass(rig, days)
        assert (bool(stored(farm, schema.predictions)), bool(stored(farm, schema.rejects, "row"))) == kept
    assert held(farm, ACCELERATION) == {("a", 0)}
