"""Animals, their movements and their devices."""

import itertools

from tests.icar.system import ago, cow, deletion, event, resource, tag, weight


def own(number):
    return {"scheme": "com.example.cows", "id": str(number)}


def stays(system, name):
    herd = system.farm.data().herd
    hers = herd.stay_rows.filter(animal_id=herd.names["animal"].ids[name])
    now_us = system.farm.rig.clock.now_us
    return [
        tuple((now_us - us) / 3.6e9 if us else None for us in row)
        for row in hers["start_us", "left_us"].rows()
    ]


def test_an_animal_that_the_farm_has_is_recognized_and_a_namesake_is_not(system):
    known = [
        {"animal": "bella", "eid": tag(1)["id"]},
        {"animal": "2", "breed": "Jersey"},
        {"animal": "3", "birth_date": "2019-01-01"},
        {"animal": "4", "eid": tag(94)["id"], "birth_date": "2015-01-01", "left": ago(900)},
    ]
    system.farm.send(False, animals=known)
    system.store("weights", weight(5, 9, 505))
    said = system.send("animals", *(cow(number, birthDate="2023-05-01") for number in range(1, 6)))
    assert [bool(one) for one in said] == [False, False, True, False, False]
    assert "'3' is already an id of animal '3'" in said[2]
    assert {name: animal.eid[-2:] for name, animal in system.animals().items()} == {
        **{"bella": "01", "2": "02", "3": "", tag(3)["id"]: "03"},
        **{"4 (left 2026-05-09)": "94", "4": "04", "5": "05"},
    }
    assert system.stored("weights", "weight_kg") == [("5", 9, 505)]


def test_a_systems_own_short_ids_are_not_taken_for_the_farms_numbers(system):
    system.store("animals", cow(507, identifier=own(12)), cow(12, identifier=own(40)))
    system.store("weights", *(weight(0, 5, 100 + number, animal=own(number)) for number in (12, 40, 507)))
    system.store("births", event("MovementBirth", 0, 9000, animal=own(12)))
    system.store("animals", cow(9, identifier=own(507)))
    assert system.stored("weights", "weight_kg") == [("12", 5, 140), ("507", 5, 112), ("9", 5, 607)]


def test_an_animals_later_version_replaces_her_ids_and_traits_and_her_deletion_takes_her_readings(system):
    collar = {"scheme": "com.example.collars", "id": "COLLAR-00017"}
    system.store("animals", cow(1, alternativeIdentifiers=[collar], primaryBreed=own("HOL")), cow(2))
    system.store("weights", weight(0, 9, 500, animal=collar), weight(2, 9, 600))
    system.store(
        "animals", cow(2, alternativeIdentifiers=[collar]), cow(1, identifier=tag(71), managementTag="7")
    )
    system.store("weights", weight(0, 3, 610, animal=collar))
    assert {n: (a.eid[-2:], a.breed) for n, a in system.animals().items()} == {
        "7": ("71", ""),
        "2": ("02", ""),
    }
    assert system.stored("weights", "weight_kg") == [("2", 9, 600), ("2", 3, 610), ("7", 9, 500)]

    system.store("animals", cow(2, source_id="made again"), deletion("cow-2"), deletion("cow-1"))
    assert list(system.animals()) == ["2"] and len(system.stored("weights")) == 2
    assert "deleted animal 7" in system.farm.call("Corrections.ListCorrections").corrections[0].what


def test_movements_in_any_order_give_the_same_stays_and_can_be_taken_back(system):
    moves = [("arrivals", 900), ("departures", 500), ("arrivals", 400), ("deaths", 100)]
    orders = list(itertools.permutations(moves))[::5]
    system.store("animals", *(cow(number, status="Dead") for number in range(len(orders))))
    assert stays(system, "0") == [(None, 0.5)]
    for step in range(len(moves)):
        for collection in ("arrivals", "departures", "deaths"):
            due = [
                (number, order[step][1])
                for number, order in enumerate(orders)
                if order[step][0] == collection
            ]
            system.store(collection, *(event("Movement", n, hours, f"{n}-{hours}") for n, hours in due))
    assert {tuple(stays(system, str(number))) for number in range(len(orders))} == {((900, 500), (400, 100))}

    system.store("animals", cow(0, status="Alive"), cow(1, status="Alive"))
    system.store("deaths", deletion("0-100"), event("Movement", 1, 50, "1-100"))
    system.store("arrivals", event("Movement", 1, 300, "1-400"))
    assert (stays(system, "0"), stays(system, "1")) == ([(900, 500), (400, None)], [(900, 500), (300, 50)])
    assert [system.animals()[name].left_reason for name in "01"] == ["", "died"]


def test_a_collar_that_moves_on_leaves_its_readings_with_the_cow_that_wore_it(system):
    def collar(number, modified_h, **fields):
        system.store("devices", resource("Device", "d", modified_h, id="c-1", animal=tag(number), **fields))

    def wearers():
        return [name for name, _ in sorted(system.stored("activity"), key=lambda row: -row[1])]

    system.store("animals", cow(1), cow(2), cow(3))
    reports = [{"device": "c-1", "time": ago(hours), "period_s": 3600, "steps": 5} for hours in (40, 20, 4)]
    system.farm.send(False, activity=reports)
    collar(1, 30)
    collar(1, 29, meta={"validFrom": ago(50)})
    collar(1, 28)
    assert wearers() == ["1", "1", "1"]
    collar(2, 25)
    assert wearers() == ["1", "2", "2"]
    collar(3, 24, meta={"validFrom": ago(25)})
    system.store("devices", deletion("d", 10))
    held = system.farm.call("Farms.ListAssignments").assignments
    assert [(a.animal, a.start.ToJsonString(), a.end.ToJsonString()) for a in held] == [
        ("1", ago(50), ago(25)),
        ("3", ago(25), ago(10)),
    ]
