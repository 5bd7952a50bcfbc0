"""An edit of the herd makes work due for those that it touches, and a running process follows it."""

import numpy as np

from herdline.domain.errors import HerdlineError
from herdline.domain.farm import Subject
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY
from herdline.history import marks
from herdline.history.herd import herd_tables
from herdline.pipeline.corrections import recount
from herdline.pipeline.steps.memory import FarmMemory
from tests.herd.farms import NEW_TAG, TAG, ago, assign, hourly, text_ago
from tests.rig import NOW_US, Rig, TestFarm


def due(farm):
    with farm.history.read() as tx:
        ids = np.union1d(
            *(marks.ready(tx, ANIMAL_HOURLY.name, 1000, urgent).subject_id for urgent in (True, False))
        )
    return sorted(farm.data().herd.names[Subject.ANIMAL].texts[ids])


def test_an_edit_makes_due_the_animals_concerned_and_their_barn_mates_alone(farm, monkeypatch):
    monkeypatch.setattr(recount, "MATES_PER_ANIMAL", 2)
    barns = {"a": "east", "b": "east", "c": "east", **dict.fromkeys("defghi", "west")}
    farm.send(
        animals=[{"animal": name, "barn": barn} for name, barn in barns.items()],
        activity=[row for name in barns for row in hourly(3, animal=name, device=f"collar-{name}")],
    )
    for device, animal, start, expected in [("a", "b", 0, ""), ("b", "c", 2, "abc"), ("d", "e", 2, "de")]:
        assignment = {"device": f"collar-{device}", "animal": animal, "start": ago(start)}
        farm.call("Farms.AssignDevice", assignment=assignment)
        assert due(farm) == list(expected)
        farm.drain()
    farm.call("Herds.SaveAnimal", name="calf", barn="east")
    assert due(farm) == []


def test_another_process_reads_only_the_rows_that_changed(rig, farm, monkeypatch):
    farm.send(animals=[{"animal": "a"}])
    with Rig(rig.settings.data_dir) as second:
        other = TestFarm(second, tenant=farm.caller.tenant)
        other.data()
        assign(farm, "collar", 5, animal="b")
        monkeypatch.setattr(herd_tables, "read", None)
        assert [one.devices for one in other.call("Herds.ListAnimals").animals] == [[], ["collar"]]


def random_edit(farm, random):
    def pick(*choices):
        return choices[random.integers(len(choices))]

    name, barn, hours = pick(*"abcd"), pick("east", "west", "south"), pick(4, 12, 28, 40)
    held = {"device": pick("x", "y"), "start": ago(hours)}
    method, fields = pick(
        ("Farms.AssignDevice", {"assignment": {**held, "animal": name, "end": pick(None, ago(hours - 3))}}),
        ("Farms.AssignDevice", {"assignment": {**held, "animal": name}}),
        ("Farms.DeleteAssignment", held),
        ("Herds.SaveAnimal", {"name": name, "barn": barn, "since": ago(hours)}),
        ("Herds.SaveAnimal", {"name": name, "left": ago(hours - 1)}),
        ("Herds.SaveAnimal", {"name": name, "eid": pick(TAG, NEW_TAG)}),
        ("Herds.SaveAnimal", {"name": name, "add_ids": [pick(*"abcd")]}),
        ("HerdEdits.PartAnimal", {"name": name, "id": pick(TAG, *"abcd")}),
        ("HerdEdits.UpdateAnimal", {"name": name, "clear": [pick("left", "eid")]}),
        ("HerdEdits.UpdateAnimal", {"name": name, "new_name": pick(*"abcdef")}),
        ("HerdEdits.DeleteStay", {"name": name, "start": ago(hours)}),
        ("HerdEdits.DeleteBarn", {"name": barn, "into": pick("", "east")}),
    )
    try:
        farm.call(method, **fields)
    except HerdlineError:
        return False
    return True


def test_a_process_that_follows_random_edits_holds_what_a_new_one_would_read(farm):
    farm.send(
        drain=False,
        activity=[row for n, who in enumerate("xy") for row in hourly(45, plus=100 * n, device=who)]
        + [row for who in ("a", "b", TAG) for row in hourly(45, 20, plus=len(who), animal=who)],
        events=[{"device": "x", "time": text_ago(30), "event": "calving"}],
        water=[{"animal": who, "time": text_ago(9 + n), "water_l": 5} for n, who in enumerate("bc")],
    )

    def held(data):
        hours, days, ids = (
            data.view(ANIMAL_HOURLY),
            data.view(ANIMAL_DAILY),
            data.herd.names[Subject.ANIMAL].all(),
        )
        hour, day = int(hours.steps.at(NOW_US)), int(days.steps.at(NOW_US))
        return (
            hours.table(["steps", "water_l"], ids, hour - 48, hour),
            hours.barn_mean("steps", np.arange(len(data.herd.names[Subject.BARN])), hour - 48, hour),
            days.table(["steps", "days_in_milk", "stay_days"], ids, day - 2, day + 1),
        )

    memory, random, made = FarmMemory(farm.history), np.random.default_rng(0), 0
    while made < 16:
        if random_edit(farm, random):
            made += 1
            with farm.history.read() as tx:
                np.testing.assert_equal(held(memory.data(tx)), held(farm.data()))
