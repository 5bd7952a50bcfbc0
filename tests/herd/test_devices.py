"""Whose a device's readings are, through loans, mistakes and sales."""

import numpy as np
import polars as pl
import pytest

from herdline.domain.errors import ConflictError
from herdline.domain.holdings import holdings
from herdline.domain.time import FOREVER_US
from tests.corrections.farms import import_rows, samples
from tests.herd.farms import ago, assign, change, holders, hourly, newest_steps, steps_by_owner, text_ago


@pytest.fixture
def worn(farm):
    assign(farm, "collar", 9, animal="a")
    farm.send(activity=hourly(6, device="collar"))
    return farm


@pytest.mark.parametrize("end_known", [True, False])
def test_the_owner_has_a_lent_collar_again_after_the_loan(worn, end_known):
    if not end_known:
        assign(worn, "collar", 5, animal="b")
    assign(worn, "collar", 5, 3, animal="b")
    assert steps_by_owner(worn) == {"a": [6, 3, 2, 1], "b": [5, 4]}
    assert (newest_steps(worn), holders(worn)) == ({"a": 1, "b": 4}, {"collar": "a"})
    listed = worn.call("Farms.ListAssignments").assignments
    assert [(one.animal, one.start) for one in listed] == [("a", ago(9)), ("b", ago(5)), ("a", ago(3))]

    assign(worn, "collar", 3, 2, animal="a")
    assert steps_by_owner(worn) == {"a": [6, 3], "b": [5, 4], "": [2, 1]}


def test_an_assignment_that_is_taken_back_leaves_no_trace(worn):
    def answers():
        stress = worn.call("Predictions.Predict", family="stress")
        return worn.online("animal_hourly"), worn.call("Farms.ListAssignments"), stress

    change(worn, "Herds.SaveAnimal", name="b")
    worn.send(activity=hourly(6, device="collar", feeding_min=9))
    before = answers()
    assign(worn, "collar", 4, animal="b")
    preview = change(worn, "Farms.DeleteAssignment", device="collar", start=ago(4), validate_only=True)
    assert preview.what == "delete the assignment of device collar to animal b from 2026-06-15 08:00"
    assert preview.notes == ["from b to a: 4 readings"]
    assert newest_steps(worn) == {"a": 5, "b": 1}
    change(worn, "Farms.DeleteAssignment", device="collar", start=ago(4))
    assert answers() == before


def test_a_collar_that_changed_hands_for_good_does_not_go_back_when_it_is_taken_off(farm):
    assign(farm, "collar", 2000, animal="a")
    assign(farm, "collar", 1000, animal="b")
    assign(farm, "collar", 1000, 2, animal="b")
    farm.send(activity=hourly(3, device="collar"))
    assert steps_by_owner(farm) == {"b": [3], "": [2, 1]}


def test_readings_between_a_mistake_and_its_removal_reach_the_owner_before_any_work_is_done(worn):
    worn.call("Farms.AssignDevice", assignment={"device": "collar", "animal": "b", "start": ago(4)})
    worn.send(drain=False, activity=hourly(1, plus=70, device="collar"))
    change(worn, "Farms.DeleteAssignment", device="collar", start=ago(4))
    assert newest_steps(worn) == {"a": 71}


def test_a_sale_frees_the_animals_devices_and_her_return_restores_them(worn):
    worn.send(weights=[{"animal": "a", "device": "bolus", "time": text_ago(8), "weight_kg": 600}])
    assert not change(worn, "Herds.SaveAnimal", name="a", left=ago(3)).devices
    assert holders(worn) == {"bolus": "", "collar": ""}
    assert (steps_by_owner(worn), newest_steps(worn)) == ({"a": [6, 5, 4], "": [3, 2, 1]}, {"a": 4})
    with pytest.raises(ConflictError, match="left on"):
        assign(worn, "other", 2, animal="a")

    worn.send(animals=[{"animal": "a", "time": text_ago(3), "barn": "east"}])
    assert (holders(worn), newest_steps(worn)) == ({"bolus": "a", "collar": "a"}, {"a": 1})


def test_a_collar_does_not_go_back_to_an_earlier_wearer_when_the_last_is_sold(worn):
    assign(worn, "collar", 5, animal="b")
    worn.send(animals=[{"animal": "b", "left": text_ago(3)}])
    assert steps_by_owner(worn) == {"a": [6], "b": [5, 4], "": [3, 2, 1]}


@pytest.mark.parametrize("assigned", [True, False])
def test_a_barn_has_no_value_once_its_sensor_is_moved_to_an_animal(farm, assigned):
    if assigned:
        assign(farm, "probe", 9, barn="east")
    named = {} if assigned else {"barn": "east"}
    farm.send(climate=[{**named, "device": "probe", "time": text_ago(1), "temp_c": 21}])
    assert farm.online("barn_climate")["east"][1]["temp_c"] == 21
    assign(farm, "probe", 9, animal="a")
    assert farm.online("barn_climate") == {}
    (answer,) = farm.call("Predictions.Predict", family="barn_climate").predictions
    assert answer.not_enough_data


def test_a_trough_that_is_assigned_to_a_barn_still_tells_of_its_visitors(farm):
    assign(farm, "trough", 9, barn="east")
    farm.send(water=[{"animal": "a", "device": "trough", "time": text_ago(1), "water_l": 8}])
    assert [one.animal for one in farm.call("Readings.ListReadings", kind="water").batch.water] == ["a"]


def test_holdings_agree_with_asking_about_each_moment():
    random = np.random.default_rng(0)
    for _ in range(40):
        rows = [
            (
                device,
                "animal",
                int(random.integers(1, 4)),
                start,
                int(random.choice([start + 2, 15, FOREVER_US])),
            )
            for device in "xy"
            for start in random.choice(12, random.integers(1, 5), replace=False).tolist()
        ]
        table = pl.DataFrame(rows, ["device", "subject", "subject_id", "start_us", "end_us"], orient="row")
        found = holdings(table, pl.DataFrame({"animal_id": [1], "left_us": [7]})).rows()
        for device in "xy":
            for time in range(17):
                given = [row for row in rows if row[0] == device and row[3] <= time < row[4]]
                latest = [row[2] for row in sorted(given, key=lambda row: row[3])[-1:]]
                expected = [animal for animal in latest if animal != 1 or time < 7]
                assert [row[2] for row in found if row[0] == device and row[3] <= time < row[4]] == expected


def test_an_assignment_is_taken_back_by_its_start_as_lists_show_it(farm):
    assign(farm, "collar", 3.9999, animal="a")
    farm.call("Farms.DeleteAssignment", device="collar", start=ago(4))
    assert not farm.call("Farms.ListAssignments").assignments


def test_a_device_goes_from_the_list_with_its_last_reading(farm):
    farm.send(drain=False, activity=hourly(3, 3, animal="a", device="kept"))
    import_rows(
        farm, [*hourly(2, animal="a", device="kept"), *hourly(2, animal="a", device="wrong")], drain=False
    )
    import_rows(farm, samples("a", 60, 2, seed=1) | {"device": "collar"}, drain=False)
    farm.send(drain=False, activity=hourly(1, 1, animal="a", device="collar"))
    farm.call("Corrections.RemoveReadings", kind="activity", device="collar")
    farm.call("Corrections.UndoImport", number=1)
    assert holders(farm) == {"kept": "a", "collar": "a"}
    change(farm, "Corrections.UndoImport", number=2)
    assert holders(farm) == {"kept": "a"}
    change(farm, "Corrections.RemoveReadings", kind="activity")
    assert holders(farm) == {}
    farm.send(activity=hourly(1, animal="a", device="wrong"))
    assert (holders(farm), newest_steps(farm)) == ({"wrong": "a"}, {"a": 1})
