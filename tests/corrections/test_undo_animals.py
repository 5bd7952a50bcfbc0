"""Undoing imports of `animals`, and what becomes of the animals and barns that an import invented."""

import pytest

from tests.corrections.farms import ago, assert_same, at, import_rows, stored, undo

TAG, CALF_TAG = "982000000000001", "982000000000002"


def weighing(animal, hours_ago, weight_kg=500):
    return {"animal": animal, "time": ago(hours_ago), "weight_kg": weight_kg}


def records(farm):
    return stored(farm, "animals", "animal", "barn", "breed", "parity")


@pytest.fixture
def farms(rig):
    return rig.farm("messy"), rig.farm("clean")


def test_traits_and_stays_go_back_and_what_was_sent_since_stays(farm):
    farm.send(
        animals=[{"animal": "bella", "barn": "east", "breed": "Jersey"}, {"animal": "daisy", "barn": "west"}]
    )
    wrong = {"barn": "west", "breed": "Angus", "parity": 9}
    import_rows(
        farm, [{"animal": "bella", **wrong}, {"animal": "daisy", **wrong, "barn": "east", "time": ago(9)}]
    )
    farm.send(animals=[{"animal": "bella", "parity": 9}])
    farm.call("Herds.SaveAnimal", name="daisy", breed="Holstein")

    assert undo(farm, validate_only=True).what == (
        "undo import 1 (file.csv): remove 1 stay; put back 1 stay as before; put back 2 animal records as before"
    )
    undo(farm)
    assert records(farm) == [("bella", "east", "Jersey", 9), ("daisy", "west", "Holstein", None)]


def test_a_list_that_was_imported_again_stands_until_both_imports_are_undone(farm):
    farm.send(weights=[weighing(TAG, 30)])
    for _ in range(2):
        import_rows(farm, [{"animal": "bella", "eid": TAG, "barn": "east", "parity": 2}])
    undo(farm, 1)
    assert (records(farm), stored(farm, "weights", "animal")) == ([("bella", "east", None, 2)], [("bella",)])
    result = undo(farm, 2)
    assert (result.animals, result.barns) == (["bella"], ["east"])
    assert (records(farm), stored(farm, "weights", "animal")) == ([(TAG, None, None, None)], [(TAG,)])


def test_invented_animals_go_unless_something_else_refers_to_them(farm):
    import_rows(farm, [weighing(name, 30) for name in ("typo", "weighed", "collared")])
    farm.send(weights=[weighing("weighed", 40)])
    farm.call("Farms.AssignDevice", assignment={"device": "collar", "animal": "collared", "start": at(1)})
    assert undo(farm, validate_only=True).what.endswith("remove 3 rows of weights; delete 1 animal (typo)")
    assert undo(farm).what.endswith("removed 3 rows of weights; deleted 1 animal (typo)")
    assert [name for name, *_ in records(farm)] == ["collared", "weighed"]
    assert list(farm.online("animal_daily")) == ["weighed"]


def test_a_tag_that_an_import_gave_to_the_wrong_cow_is_parted_with_all_its_readings(farms):
    messy, clean = farms
    for farm in farms:
        farm.send(weights=[weighing("bella", 60, 400), weighing(TAG, 50)], drain=farm is messy)
    import_rows(messy, [{"animal": "bella", "eid": TAG}])
    for farm in farms:
        farm.send(weights=[weighing(TAG, 30, 510) | {"device": "new-scale"}])
    undo(messy)
    assert_same(messy, clean)


def test_a_number_that_an_import_passed_to_a_calf_is_the_cows_again(farms):
    messy, clean = farms
    for farm in farms:
        farm.send(animals=[{"animal": "12", "eid": TAG, "left": ago(100)}], weights=[weighing("12", 120)])
    import_rows(messy, [{"animal": "12", "eid": CALF_TAG, "time": ago(50)}], kind="animals")
    assert len(records(messy)) == 2
    undo(messy)
    assert_same(messy, clean)
