"""Which animal an id stands for, through new tags and numbers that are given out again."""

import pytest

from herdline.domain.farm import Subject
from herdline.history.herd import herds
from tests.corrections.farms import block, import_rows, samples, stored
from tests.herd.farms import (
    NEW_TAG,
    TAG,
    THIRD_TAG,
    ago,
    animals,
    assign,
    change,
    hourly,
    newest_steps,
    steps_by_owner,
    text_ago,
)

COW = {"animal": "12", "eid": TAG, "breed": "Holstein", "barn": "east", "left": text_ago(4)}
CALF = {"animal": "12", "eid": NEW_TAG, "barn": "hutches"}
SOLD = "12 (left 2026-06-15)"


def register_by_call(farm):
    farm.send(animals=[COW])
    change(farm, "Herds.SaveAnimal", name="12", eid=NEW_TAG, barn="hutches")


REGISTERING = {
    "by a call": register_by_call,
    "by two files": lambda farm: [farm.send(animals=[row]) for row in (COW, CALF)],
    "by one file": lambda farm: farm.send(animals=[CALF, COW]),
    "calf first": lambda farm: [farm.send(animals=[row]) for row in ({**CALF, "time": text_ago(4)}, COW)],
}


@pytest.mark.parametrize("how", REGISTERING)
def test_a_calf_under_a_sold_cows_number_is_a_new_animal(farm, how):
    farm.send(activity=[*hourly(6, 6, animal="12"), *hourly(3, 3, animal="12")])
    REGISTERING[how](farm)
    farm.send(activity=[*hourly(5, 5, animal="12"), *hourly(7, 7, animal=TAG), *hourly(2, animal="12")])

    found = animals(farm)
    assert {name: (one.eid, one.breed, one.barn, one.HasField("left")) for name, one in found.items()} == {
        SOLD: (TAG, "Holstein", "", True),
        "12": (NEW_TAG, "", "hutches", False),
    }
    assert steps_by_owner(farm) == {SOLD: [7, 6, 5], "12": [3, 2, 1]}
    assert newest_steps(farm) == {SOLD: 5, "12": 1}

    farm.send(animals=[COW])
    assert animals(farm) == found


def test_a_calf_inherits_neither_the_collar_nor_the_features_of_the_cow(farm):
    assign(farm, "collar", 9, animal="12")
    farm.send(activity=hourly(6, device="collar"), animals=[COW])
    assert not change(farm, "Herds.SaveAnimal", name="12", eid=NEW_TAG).devices
    assert newest_steps(farm) == {SOLD: 5}


def test_a_number_can_pass_on_twice(farm):
    farm.send(animals=[COW, {**CALF, "left": text_ago(2)}, {"animal": "12", "eid": THIRD_TAG}])
    farm.send(activity=hourly(5, animal="12"))
    assert steps_by_owner(farm) == {SOLD: [5], f"{SOLD} 2": [4, 3], "12": [2, 1]}


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({"animal": "12", "left": text_ago(4)}, {"animal": "12", "eid": NEW_TAG}),
        ({**COW, "birth_date": "2020-01-01"}, {"animal": "12", "eid": NEW_TAG, "birth_date": "2020-01-01"}),
        (COW, {**COW, "eid": NEW_TAG}),
        (COW, {"animal": "12", "eid": TAG, "time": text_ago(2)}),
    ],
)
def test_a_sold_cows_own_record_can_still_be_completed(farm, first, then):
    farm.send(animals=[first])
    farm.send(animals=[then])
    assert {name: one.eid for name, one in animals(farm).items()} == {"12": then["eid"]}


@pytest.mark.parametrize("at_once", [True, False])
def test_a_replaced_tag_still_reaches_the_animal(farm, at_once):
    rows = [{"animal": "bella", "eid": tag} for tag in (TAG, NEW_TAG)]
    for some in [rows] if at_once else [rows[:1], rows[1:]]:
        farm.send(animals=some)
    farm.send(activity=[*hourly(2, 2, animal=TAG), *hourly(1, animal=NEW_TAG)])
    assert steps_by_owner(farm) == {"bella": [2, 1]}
    assert [(one.eid, one.other_ids) for one in animals(farm).values()] == [(NEW_TAG, [TAG])]
    assert len(farm.call("Overview.ListSensors").sensors) == 1


def test_a_replaced_tag_can_be_given_to_another_animal_and_earlier_readings_stay(farm):
    farm.send(animals=[{"animal": "bella", "eid": TAG}], activity=hourly(3, 3, animal=TAG))
    change(farm, "Herds.SaveAnimal", name="bella", eid=NEW_TAG)
    change(farm, "Herds.SaveAnimal", name="daisy", eid=TAG)
    farm.send(activity=hourly(1, animal=TAG))
    assert steps_by_owner(farm) == {"bella": [3], "daisy": [1]}


def test_a_reading_sent_again_under_another_id_corrects_it(rig, farm):
    farm.send(animals=[{"animal": "bella", "eid": TAG}], activity=hourly(2, animal="bella", feeding_min=9))
    for plus, name in ((10, TAG), (20, "bella")):
        rig.clock.now_us += 1
        farm.send(activity=hourly(1, plus=plus, animal=name))
        assert steps_by_owner(farm) == {"bella": [2, 1 + plus]}
        values = farm.online("animal_hourly")["bella"][1]
        assert (values["steps"], values["feeding_min"]) == (1 + plus, 9)


def test_a_tag_that_was_stored_with_zeros_before_it_is_the_same_animal(farm):
    with farm.history.write() as tx:
        herds.register_subjects(tx, Subject.ANIMAL, [f"0{TAG}"])
    farm.send(activity=hourly(1, animal=f"0{TAG}"))
    change(farm, "Herds.SaveAnimal", name=f"0{TAG}", barn="east", since=ago(5))
    assert (list(animals(farm)), newest_steps(farm)) == ([f"0{TAG}"], {f"0{TAG}": 1})


def test_parity_keeps_the_time_at_which_it_was_last_changed(rig, farm):
    def stated_us(parity):
        rig.clock.now_us += 1
        farm.send(drain=False, animals=[{"animal": "bella", "parity": parity}])
        return farm.data().herd.animals["parity_us"][1]

    first = stated_us(2)
    assert (stated_us(2), stated_us(3)) == (first, first + 2)


def test_each_value_is_the_last_one_sent_under_any_id_and_parting_sorts_them_out(rig, farm):
    def send(name, **values):
        rig.clock.now_us += 1
        farm.send(drain=False, activity=[{"animal": name, "time": text_ago(1), "period_s": 3600, **values}])
        return stored(farm, "activity", "animal", "steps", "feeding_min")

    farm.send(drain=False, animals=[{"animal": "bella", "eid": TAG}])
    send("bella", steps=1, feeding_min=1)
    assert send(TAG, steps=2) == [("bella", 2, 1)]
    assert send("bella", steps=1) == [("bella", 1, 1)]
    assert send(TAG, feeding_min=3) == [("bella", 1, 3)]
    assert send("bella", steps=4) == send("bella", steps=4) == [("bella", 4, 3)]
    farm.drain()
    assert newest_steps(farm) == {"bella": 4}
    change(farm, "HerdEdits.PartAnimal", name="bella", id=TAG)
    assert stored(farm, "activity", "animal", "steps", "feeding_min") == [(TAG, 2, 3), ("bella", 4, 1)]


@pytest.mark.parametrize("names", [("bella", TAG, "bella"), ("bella", "bella", TAG)])
@pytest.mark.parametrize("undone", [1, 2, 3])
def test_undoing_an_import_leaves_the_last_value_of_the_others_under_any_id(rig, farm, names, undone):
    farm.send(drain=False, animals=[{"animal": "bella", "eid": TAG}])
    for number, name in enumerate(names, 1):
        rig.clock.now_us += 1
        import_rows(farm, [{"animal": name, "time": text_ago(9), "weight_kg": 500 + number}], drain=False)
    rig.clock.now_us += 1
    farm.call("Corrections.UndoImport", number=undone)
    assert stored(farm, "weights", "weight_kg") == [(502 if undone == 3 else 503,)]


def test_samples_have_the_behavior_of_labels_that_gave_another_of_her_ids(farm):
    label = {"animal": TAG, "time": text_ago(2), "end": text_ago(0.5), "behavior": "grazing"}
    blocks = [block(samples(name, 3600, 1, seed=1)) for name in ("bella", "daisy")]
    farm.send(drain=False, animals=[{"animal": "bella", "eid": TAG}], labels=[label], acceleration=blocks)
    assert set(stored(farm, "acceleration", "animal", "behavior")) == {("bella", "grazing"), ("daisy", None)}


def test_parting_a_tag_that_replaced_hers_by_mistake_gives_her_own_back(farm):
    farm.send(drain=False, animals=[{"animal": "bella", "eid": TAG}])
    before = animals(farm)
    farm.call("Herds.SaveAnimal", name="bella", eid=NEW_TAG)
    farm.call("HerdEdits.PartAnimal", name="bella", id=NEW_TAG)
    assert animals(farm) == before


def test_deleting_an_event_does_not_bring_back_what_it_corrected_under_another_id(rig, farm):
    check = {"event": "pregnancy_check", "time": text_ago(5)}
    farm.send(drain=False, animals=[{"animal": "bella", "eid": TAG}])
    for name, state in ((TAG, "pregnant"), ("bella", "open")):
        rig.clock.now_us += 1
        farm.send(drain=False, events=[{**check, "animal": name, "state": state}])
    farm.call("Corrections.DeleteEvent", event={**check, "animal": "bella", "time": ago(5)})
    assert stored(farm, "events") == []
