"""Animals, barns, devices and assignments, over both transports."""

from tests.api.clients import refused
from tests.api.running import hours_ago, steps
from tests.rig import NOW_US

TAG = "982000123456789"


def newest_steps(api):
    rows = api.call("Features.GetFeatures", farm="north", view="animal_hourly", features=["steps"]).rows
    return {row.subject: row.values.get("steps") for row in rows}


def owners(api):
    readings = api.call("Readings.ListReadings", farm="north", kind="activity").batch.activity
    return [reading.animal for reading in readings]


def assign(api, animal, start, **more):
    assignment = {"device": "collar-1", "animal": animal, "start": hours_ago(start), **more}
    return api.call("Farms.AssignDevice", farm="north", assignment=assignment)


def test_readings_wait_for_an_assignment_and_move_with_its_correction(site, api):
    site.feed(api, activity=steps([10, 20], device="collar-1"))
    waiting = api.call("Herds.ListDevices", farm="north", unassigned=True).devices
    assert [device.name for device in waiting] == ["collar-1"]

    assign(api, "bella", 5)
    site.drain(api)
    assert newest_steps(api) == {"bella": 20}

    assign(api, "daisy", 5)
    site.drain(api)
    assert newest_steps(api) == {"bella": None, "daisy": 20}
    assert owners(api) == ["daisy", "daisy"]
    assert api.call("Herds.ListDevices", farm="north").devices[0].animal == "daisy"

    api.call("Farms.DeleteAssignment", farm="north", device="collar-1", start=hours_ago(5))
    site.drain(api)
    assert newest_steps(api) == {"bella": None, "daisy": None}
    assert owners(api) == ["", ""]
    with refused("NOT_FOUND", "has no assignment"):
        api.call("Farms.DeleteAssignment", farm="north", device="collar-1", start=hours_ago(5))


def test_a_later_assignment_ends_the_open_one_and_an_overlap_is_refused(api):
    assign(api, "bella", 9)
    assign(api, "daisy", 4)
    with refused("ALREADY_EXISTS", "overlaps"):
        assign(api, "molly", 6, end=hours_ago(3))
    pages = list(api.pages("Farms.ListAssignments", farm="north", page_size=1))
    (first,), (second,) = (page.assignments for page in pages)
    assert (first.animal, first.end, second.animal, second.HasField("end")) == (
        "bella",
        second.start,
        "daisy",
        False,
    )
    assert list(api.call("Farms.ListAssignments", farm="north", animal="daisy").assignments) == [second]


def test_an_animal_answers_to_each_of_its_ids(site, api):
    api.call("Herds.SaveAnimal", farm="north", name="bella", eid=TAG, add_ids=["HB/17"])
    early, middle, late = steps([1, 2, 3])
    site.feed(
        api, activity=[{**early, "animal": TAG}, {**middle, "animal": "HB/17"}, {**late, "animal": "bella"}]
    )
    assert owners(api) == ["bella"] * 3
    (found,) = api.call("Herds.ListAnimals", farm="north", subjects=["HB/17"]).animals
    assert (found.name, found.eid, found.other_ids) == ("bella", TAG, ["HB/17"])
    assert api.call("Herds.ListAnimals", farm="north", search="hb/").total == 1


def test_readings_that_came_under_an_id_join_the_animal_once_the_id_is_known(site, api):
    site.feed(api, activity=[*steps([5], animal=TAG), *steps([7], animal="vendor-9")])
    site.feed(api, animals=[{"animal": "bella", "eid": TAG}])
    api.call("Herds.SaveAnimal", farm="north", name="daisy", add_ids=["vendor-9"])
    site.drain(api)
    assert newest_steps(api) == {"bella": 5, "daisy": 7}
    site.feed(api, activity=steps([6], animal=TAG))
    assert newest_steps(api) == {"bella": 6, "daisy": 7}
    assert sorted(owners(api)) == ["bella", "daisy"]


def test_an_id_of_another_animal_is_refused_and_nothing_is_kept(api):
    api.call("Herds.SaveAnimal", farm="north", name="bella", eid=TAG)
    for taken in ({"eid": TAG}, {"add_ids": [TAG]}, {"add_ids": ["bella"]}):
        with refused("ALREADY_EXISTS", "already an id of animal 'bella'"):
            api.call("Herds.SaveAnimal", farm="north", name="daisy", **taken)
    assert [animal.name for animal in api.call("Herds.ListAnimals", farm="north").animals] == ["bella"]


def test_a_move_keeps_the_past_and_an_animal_that_left_is_in_no_barn(api):
    api.call("Herds.SaveBarn", farm="north", name="empty")
    for name in ("bella", "daisy"):
        api.call("Herds.SaveAnimal", farm="north", name=name, barn="east", species="cattle")
    assert api.call("Herds.SaveAnimal", farm="north", name="bella", barn="west").species == "cattle"
    gone = api.call("Herds.SaveAnimal", farm="north", name="daisy", left=hours_ago(1))
    assert (gone.barn, gone.HasField("left")) == ("", True)

    barns = api.call("Herds.ListBarns", farm="north").barns
    assert {barn.name: barn.animals for barn in barns} == {"empty": 0, "east": 0, "west": 1}
    assert [a.name for a in api.call("Herds.ListAnimals", farm="north", barn="west").animals] == ["bella"]
    stays = api.call("Readings.ListReadings", farm="north", kind="animals", subjects=["bella"]).batch.animals
    assert [(stay.barn, stay.time.ToMicroseconds()) for stay in stays] == [("east", 0), ("west", NOW_US)]
    with refused("INVALID_ARGUMENT", "birth_date"):
        api.call("Herds.SaveAnimal", farm="north", name="bella", birth_date="last spring")
