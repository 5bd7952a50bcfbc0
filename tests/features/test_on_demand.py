"""A question about a few animals reads only what it needs, and gets the answer that the whole herd's data gives."""

import numpy as np
import pytest

from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY
from tests.rig import NOW_US, iso

BARNS = {"a": "east", "b": "east", "c": "west", "d": "west"}
HOURS_US = range(NOW_US - 3 * DAY_US, NOW_US, HOUR_US)


@pytest.fixture
def farm(farm):
    """Only b and d drink, b every third hour, and d never in the same hour. The tag of c reports every two hours."""
    farm.send(
        drain=False,
        animals=[{"animal": a, "barn": barn, "time": iso(NOW_US - 9 * DAY_US)} for a, barn in BARNS.items()],
        activity=[
            {"animal": animal, "time": iso(time_us), "period_s": 3600 * hours, "steps": 10 + n}
            for animal, hours in (("a", 1), ("b", 1), ("c", 2), ("d", 1))
            for n, time_us in enumerate(HOURS_US[::hours])
        ],
        water=[
            {"animal": animal, "time": iso(time_us), "water_l": 4}
            for first, animal in enumerate("bd")
            for time_us in HOURS_US[first::3]
        ],
    )
    return farm


@pytest.mark.parametrize("view", [ANIMAL_HOURLY, ANIMAL_DAILY], ids=lambda view: view.name)
def test_every_feature_equals_the_whole_herds_in_whatever_order_it_is_asked(farm, view):
    whole, few, random = farm.data(), farm.data().on_demand(), np.random.default_rng(0)
    names, now = whole.view(view).feature_names, int(whole.view(view).steps.at(NOW_US))
    for animal in (1, 3, 2, 4, 1):
        start = now - int(random.integers(2, 60))
        asked = np.array([animal]), start, start + int(random.integers(1, 60))
        np.testing.assert_equal(few.view(view).table(names, *asked), whole.view(view).table(names, *asked))
        np.testing.assert_equal(
            vars(few.hours.timed("steps", *asked)), vars(whole.hours.timed("steps", *asked))
        )


def test_one_animals_timeline_shows_no_water_as_zero_while_her_barn_was_drinking(farm):
    found = farm.call("Timelines.GetTimelines", animals=["a"]).timelines[0].steps
    drinking = [time_us for time_us in HOURS_US[::3] if time_us >= found[0].time.ToMicroseconds()]
    zeros = [step.time.ToMicroseconds() for step in found if step.values.get("water_l") == 0]
    assert len(zeros) >= 7 and zeros == drinking


def test_only_her_own_readings_and_her_barns_visits_are_read(farm, monkeypatch):
    data, read = farm.data().on_demand(), set()
    numbers, names = data.reader.numbers, data.herd.names[Subject.ANIMAL]

    def noting(herd, kind, columns, sources, *times):
        read.update((kind.name, name) for name in names.texts[herd.subject_of(sources, NOW_US)])
        return numbers(herd, kind, columns, sources, *times)

    monkeypatch.setattr(data.reader, "numbers", noting)
    series, now = data.view(ANIMAL_HOURLY), NOW_US // HOUR_US
    series.table(series.feature_names, names.find(["a"]), now - 24, now)
    assert read == {("activity", "a"), ("water", "a"), ("water", "b")}
