"""Packed days give what the readings give, and are never read once they may not."""

import threading

import numpy as np
import pytest

from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US
from herdline.features.packed_days import Packable
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY, BARN_CLIMATE
from herdline.history import schema
from herdline.worker.chores import packed_days
from tests.rig import NOW_US, iso

HOURS_US = range(NOW_US - 4 * DAY_US, NOW_US, HOUR_US)
OLD_US = NOW_US - 3 * DAY_US


@pytest.fixture
def farm(rig, monkeypatch):
    """Its hours start at half past. One tag reports every three hours, and one is worn by nobody yet."""
    monkeypatch.setattr(packed_days, "SOURCES_MIN", 1)
    monkeypatch.setattr(packed_days, "_DAYS", 3)
    farm = rig.farm(timezone="Asia/Kolkata")
    tags = ({"animal": "a"}, 1), ({"animal": "b"}, 3), ({"device": "spare"}, 1)
    farm.send(
        drain=False,
        animals=[{"animal": name, "barn": "east", "time": iso(NOW_US - 9 * DAY_US)} for name in "abc"],
        activity=[
            {**who, "time": iso(time_us + HOUR_US // 2), "period_s": 3600 * hours, "steps": 10 + n}
            for who, hours in tags
            for n, time_us in enumerate(HOURS_US[:-3:hours])
        ],
        climate=[{"barn": "east", "time": iso(t), "temp_c": n % 30} for n, t in enumerate(HOURS_US)],
    )
    pack(farm)
    return farm


def pack(farm):
    packed_days.pack(farm.history, threading.Event())


def everything(farm, packed=True):
    """The cells of the last five days, and the starts of the ranges for which readings were read."""
    data, read_us, found = farm.data(), [], []
    numbers = data.reader.numbers
    data.reader.numbers = lambda *asked: read_us.append(asked[-2:]) or numbers(*asked)
    if not packed:
        data.reader.packed = lambda *_: []
    for view in (ANIMAL_HOURLY, ANIMAL_DAILY, BARN_CLIMATE):
        series, ids = data.view(view), data.herd.names[view.subject].all()
        start, end = series.steps.at([NOW_US - 5 * DAY_US, NOW_US]).tolist()
        # The first question ends within a day, so the second takes the rest of that day.
        found += [
            series.table(series.measured_names, ids, first, end) for first in ((start + end) // 2, start)
        ]
    ids, now = data.herd.names[Subject.ANIMAL].all(), int(data.hours.steps.at(NOW_US))
    return [*found, vars(data.hours.timed("steps", ids, now - 120, now))], read_us


def assert_true(farm):
    np.testing.assert_equal(everything(farm)[0], everything(farm, packed=False)[0])


def old_day_is_read_from_its_readings(farm):
    return any(start_us <= OLD_US + DAY_US < end_us - DAY_US // 2 for start_us, end_us in everything(farm)[1])


def test_packed_days_are_read_in_place_of_their_readings(farm):
    assert_true(farm)
    assert not old_day_is_read_from_its_readings(farm)


CHANGES = {
    "late reading": lambda farm: farm.send(
        drain=False, activity=[{"animal": "c", "time": iso(OLD_US), "period_s": 86400, "steps": 5000}]
    ),
    "new column": lambda farm: farm.send(
        drain=False, activity=[{"animal": "a", "time": iso(OLD_US), "period_s": 60, "body_temp_c": 38.5}]
    ),
    "removal": lambda farm: farm.call("Corrections.RemoveReadings", kind="activity", animal="a"),
    "assignment": lambda farm: farm.call(
        "Farms.AssignDevice",
        assignment={"device": "spare", "animal": "c", "start": {"seconds": OLD_US // 10**6}},
    ),
    "zone": lambda farm: farm.call("Corrections.ChangeTimezone", timezone="UTC"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_to_the_past_shows_at_once_and_is_packed_again(farm, change):
    before = everything(farm)[0]
    change(farm)
    assert_true(farm)
    with pytest.raises(AssertionError):
        np.testing.assert_equal(everything(farm)[0], before)
    pack(farm)
    assert_true(farm)
    assert not old_day_is_read_from_its_readings(farm)


def test_a_new_animal_and_a_new_reading_leave_the_days_packed(farm):
    farm.send(
        drain=False,
        activity=[
            {"animal": "d", "device": "new", "time": iso(NOW_US - HOUR_US), "period_s": 3600, "steps": 1}
        ],
    )
    assert_true(farm)
    assert not old_day_is_read_from_its_readings(farm)


def test_removed_readings_leave_no_copy(farm):
    CHANGES["removal"](farm)
    with farm.history.read() as tx:
        assert not tx.tuples(tx.select(schema.packed_days, "name"))


def test_a_day_that_changes_while_it_is_packed_is_not_saved(farm, monkeypatch):
    CHANGES["removal"](farm)
    real, sent = Packable.pack, []

    def interrupted(self, start_us, end_us):
        made = real(self, start_us, end_us)
        if "activity" in self.name and start_us not in sent:
            sent.append(start_us)
            farm.send(
                drain=False, activity=[{"animal": "c", "time": iso(start_us), "period_s": 3600, "steps": 7}]
            )
        return made

    monkeypatch.setattr(Packable, "pack", interrupted)
    pack(farm)
    assert sent
    assert_true(farm)
