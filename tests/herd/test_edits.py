"""After a mistake about the herd is taken back, a farm answers as one that never had it."""

import json

import pytest
from kafka.consumer.fetcher import ConsumerRecord

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.features.views import VIEWS
from herdline.history.herd import herd_tables, herds
from herdline.models.family import all_families
from herdline.stream import messages
from tests.herd.farms import (
    NEW_TAG,
    TAG,
    ago,
    animals,
    assign,
    change,
    hourly,
    newest_steps,
    steps_by_owner,
    text_ago,
)
from tests.pages.visiting import raise_alert

EAST = {"barn": "east", "time": text_ago(60)}


def stock(farm):
    farm.send(
        drain=False,
        animals=[{"animal": "a", "eid": TAG, **EAST}, {"animal": "b", "breed": "Jersey", **EAST}],
        activity=[
            row for n, name in enumerate("abc") for row in hourly(50, plus=n, animal=name, feeding_min=9 + n)
        ]
        + hourly(50, device="collar"),
        water=[
            {"animal": name, "time": text_ago(hours), "water_l": 9} for name, hours in (("a", 2), ("b", 5))
        ],
        climate=[{"barn": "east", "time": text_ago(n / 6), "temp_c": 20 + n % 3} for n in range(1, 40)],
    )
    assign(farm, "collar", 55, animal="d")
    return farm


def answers(farm):
    """All that a user can see of the herd, with lists in the order of their names."""

    def listed(method, **fields):
        answer = farm.call(method, **fields)
        items = getattr(answer, answer.DESCRIPTOR.fields[0].name)
        return sorted(map(str, items)) if hasattr(items, "append") else sorted(str(items).splitlines())

    lists = ["Herds.ListAnimals", "Herds.ListBarns", "Herds.ListDevices", "Farms.ListAssignments"]
    forecasts = {
        (family, one.subject): ([round(estimate.value, 3) for estimate in one.estimates], one.not_enough_data)
        for family in all_families()
        for one in farm.call("Predictions.Predict", family=family).predictions
    }
    return {
        **{method: listed(method) for method in (*lists, "Overview.ListSensors", "Alerts.ListAlerts")},
        **{kind: listed("Readings.ListReadings", kind=kind) for kind in ("animals", "activity", "climate")},
        **{view: farm.online(view) for view in VIEWS},
        "herd": [row.animal for row in farm.call("Overview.SearchHerd").rows],
        **forecasts,
    }


def invented_animal(farm):
    farm.send(
        animals=[{"animal": "x", "eid": NEW_TAG, **EAST}], activity=hourly(50, plus=900, animal=NEW_TAG)
    )
    farm.send(water=[{"animal": "x", "device": "bucket", "time": text_ago(1), "water_l": 4}])
    assign(farm, "collar", 9, animal="x")
    raise_alert(farm, "x")
    return "DeleteAnimal", {"name": NEW_TAG}


def invented_barn(farm):
    farm.send(
        animals=[{"animal": "a", "barn": "eats", "time": text_ago(30)}, {"animal": "c", "barn": "eats"}],
        climate=[{"barn": "eats", "time": text_ago(1), "temp_c": 35}],
    )
    return "DeleteBarn", {"name": "eats"}


def misspelt_barn(farm):
    farm.send(animals=[{"animal": "a", **EAST, "barn": "eats"}])
    return "DeleteBarn", {"name": "eats", "into": "east"}


def renamed_barn(farm):
    change(farm, "HerdEdits.RenameBarn", name="east", new_name="west")
    assert list(farm.online("barn_climate")) == ["west"]
    return "RenameBarn", {"name": "west", "new_name": "east"}


def wrong_record(farm):
    change(farm, "HerdEdits.UpdateAnimal", name="b", new_name="bee", breed="Angus", parity=0, eid=NEW_TAG)
    assert (animals(farm)["bee"].other_ids, newest_steps(farm)["bee"]) == (["b"], 2)
    change(farm, "HerdEdits.UpdateAnimal", name="b", new_name="b")
    change(farm, "Herds.SaveAnimal", name="b", birth_date="2020-01-01")
    return "UpdateAnimal", {"name": "b", "breed": "Jersey", "clear": ["parity", "eid", "birth_date"]}


def wrong_sale(farm):
    change(farm, "Herds.SaveAnimal", name="d", left=ago(20), left_reason="sold")
    return "UpdateAnimal", {"name": "d", "clear": ["left"]}


def wrong_move(farm):
    change(farm, "Herds.SaveAnimal", name="a", production_system="grazing", since=ago(30))
    return "DeleteStay", {"name": "a", "start": ago(30)}


def wrong_stay(farm):
    change(farm, "HerdEdits.UpdateStay", name="a", start=ago(60), since=ago(10), left=ago(3))
    assert animals(farm)["a"].HasField("left")
    return "UpdateStay", {"name": "a", "start": ago(10), "since": ago(60), "clear": ["left"]}


def joined_ids(farm):
    change(farm, "Herds.SaveAnimal", name="a", add_ids=["c", "d"])
    farm.send(activity=hourly(3, plus=2, animal="c", feeding_min=11))
    assert list(animals(farm)) == ["a", "b"]
    change(farm, "HerdEdits.PartAnimal", name="a", id="d")
    return "PartAnimal", {"name": "a", "id": "c"}


MISTAKES = [
    *(invented_animal, invented_barn, misspelt_barn, renamed_barn),
    *(wrong_record, wrong_sale, wrong_move, wrong_stay, joined_ids),
]


def test_each_mistake_taken_back_leaves_the_farm_as_it_was_and_a_preview_changes_nothing(farm):
    clean = answers(stock(farm))
    for mistake in MISTAKES:
        method, fields = mistake(farm)
        with farm.history.read() as tx:
            before = tx.state, [rows.rows() for rows in herd_tables.read(tx).values()]
        preview = farm.call(f"HerdEdits.{method}", validate_only=True, **fields)
        with farm.history.read() as tx:
            assert (tx.state, [rows.rows() for rows in herd_tables.read(tx).values()]) == before

        done = change(farm, f"HerdEdits.{method}", **fields)
        assert (done.what.split()[1:], done.notes) == (preview.what.split()[1:], preview.notes)
        assert farm.call("Corrections.ListCorrections").corrections[0].what == done.what
        assert answers(farm) == clean, mistake.__name__
        # What the process has kept up by the log of changes is what a new one would read.
        with farm.history.read() as tx:
            assert all(
                rows.equals(herds.load(tx).stored[name]) for name, rows in herd_tables.read(tx).items()
            )


def test_a_preview_says_what_would_go_and_what_would_move(farm):
    assign(farm, "collar", 9, animal="a")
    farm.send(
        activity=hourly(3, device="collar"), weights=[{"animal": "a", "time": text_ago(1), "weight_kg": 9}]
    )
    preview = farm.call("HerdEdits.DeleteAnimal", name="a", validate_only=True)
    assert preview.what == "delete animal a, with 1 assignment, 1 row of weights"
    assert "from a to nobody: 3 readings" in preview.notes


def test_a_new_animal_has_nothing_of_a_deleted_or_renamed_one_of_that_name(farm):
    farm.send(activity=[*hourly(2, animal="a")], animals=[{"animal": "a", "breed": "Jersey"}])
    assign(farm, "collar", 9, animal="b")
    farm.send(activity=hourly(2, device="collar"))
    change(farm, "HerdEdits.DeleteAnimal", name="a")
    change(farm, "HerdEdits.UpdateAnimal", name="b", new_name="c")
    farm.send(animals=[{"animal": "a"}, {"animal": "b"}])
    assert (newest_steps(farm), animals(farm)["a"].breed) == ({"c": 1}, "")


def test_a_replay_from_kafka_does_not_bring_a_deleted_animal_back(rig, farm):
    batch = {"animals": [{"animal": "a", "eid": TAG}], "activity": hourly(2, animal=TAG)}
    blank = ConsumerRecord(*[None] * len(ConsumerRecord._fields))
    message = blank._replace(offset=0, timestamp=0, value=json.dumps(batch).encode(), headers=[])
    messages.take(rig.pipeline, farm.history, "first", [message])
    rig.clock.now_us += 1000
    change(farm, "HerdEdits.DeleteAnimal", name="a")
    messages.take(rig.pipeline, farm.history, "made again", [message])
    assert not animals(farm)


def test_deleting_a_calf_gives_her_number_and_the_readings_that_give_it_back_to_the_cow(farm):
    cow = {"animal": "12", "eid": TAG, "left": text_ago(3)}
    farm.send(animals=[cow, {"animal": "12", "eid": NEW_TAG}], activity=hourly(5, animal="12"))
    change(farm, "HerdEdits.UpdateStay", name=TAG, left=ago(2))
    assert steps_by_owner(farm)["12"] == [2, 1]
    farm.send(activity=hourly(1, plus=70, animal=NEW_TAG, device="her own tag"))
    result = change(farm, "HerdEdits.DeleteAnimal", name="12")
    assert (result.removed, result.notes[-1]) == (1, "from 12 to 12 (left 2026-06-15): 2 readings")
    assert (steps_by_owner(farm), newest_steps(farm)) == ({"12": [5, 4, 3, 2, 1]}, {"12": 1})
    assert [one.eid for one in animals(farm).values()] == [TAG]


def test_readings_under_a_tag_that_was_on_the_wrong_record_go_to_the_right_one(farm):
    farm.send(animals=[{"animal": "a", "eid": TAG}], activity=hourly(2, animal=TAG))
    farm.send(animals=[{"animal": "a", "eid": NEW_TAG}, {"animal": "b", "eid": TAG}])
    change(farm, "HerdEdits.PartAnimal", name="a", id=TAG)
    assert (steps_by_owner(farm), list(animals(farm))) == ({"b": [2, 1]}, ["a", "b"])


def test_sources_that_do_not_say_which_id_they_came_under_are_parted_by_number(farm):
    farm.send(activity=[*hourly(2, 2, animal="a"), *hourly(1, animal="b")])
    change(farm, "Herds.SaveAnimal", name="a", add_ids=["b"])
    with farm.history.write() as tx:  # As the migration leaves two animals that release 0.1.0 joined.
        tx.run(
            tx.update(herd_tables.sources)
            .where(herd_tables.sources.c.subject == Subject.ANIMAL.value)
            .values(named="a")
        )
        herds.changed(tx)
    assert (
        "choose the sources"
        in farm.call("HerdEdits.PartAnimal", name="a", id="b", validate_only=True).notes[-1]
    )
    change(farm, "HerdEdits.PartAnimal", name="a", id="b")
    _, second = farm.call("HerdEdits.ListSources", animal="a").sources
    assert (second.kinds, second.first) == (["activity"], ago(1))
    change(farm, "HerdEdits.PartAnimal", name="a", id="b", sources=[second.number])
    assert newest_steps(farm) == {"a": 2, "b": 1}


def test_edits_that_cannot_be_right_are_refused(farm):
    farm.send(animals=[{"animal": "a", "eid": TAG, **EAST}, {"animal": "a", "barn": "west"}, {"animal": "b"}])
    for error, method, fields in [
        (ConflictError, "UpdateAnimal", {"name": "b", "new_name": TAG}),
        (ConflictError, "UpdateAnimal", {"name": "b", "eid": TAG}),
        (InvalidError, "UpdateAnimal", {"name": "a", "clear": ["name"]}),
        (InvalidError, "UpdateAnimal", {"name": "a", "breed": "Angus", "clear": ["breed"]}),
        (InvalidError, "UpdateAnimal", {"name": "a", "birth_date": "soon"}),
        (NotFoundError, "UpdateAnimal", {"name": "nobody", "breed": "Angus"}),
        (NotFoundError, "DeleteAnimal", {"name": ""}),
        (InvalidError, "UpdateStay", {"name": "a", "start": ago(60), "left": ago(70)}),
        (ConflictError, "UpdateStay", {"name": "a", "since": ago(60)}),
        (NotFoundError, "UpdateStay", {"name": "a", "barn": "nowhere"}),
        (NotFoundError, "DeleteStay", {"name": "a", "start": ago(1)}),
        (InvalidError, "PartAnimal", {"name": "a", "id": "a"}),
        (NotFoundError, "PartAnimal", {"name": "a", "id": "b"}),
        (NotFoundError, "PartAnimal", {"name": "a", "id": TAG, "sources": [7]}),
        (ConflictError, "RenameBarn", {"name": "east", "new_name": "west"}),
        (InvalidError, "DeleteBarn", {"name": "east", "into": "east"}),
    ]:
        with pytest.raises(error):
            farm.call(f"HerdEdits.{method}", **fields)
    assert not farm.call("Corrections.ListCorrections").corrections


def test_a_merged_barns_readings_count_once_and_can_be_corrected(rig, farm):
    for barn, temp_c in (("east", 20), ("eats", 40)):
        farm.send(drain=False, climate=[{"barn": barn, "time": text_ago(1), "temp_c": temp_c}])
        rig.clock.now_us += 1
    farm.call("HerdEdits.DeleteBarn", name="eats", into="east")
    assert [one.temp_c for one in farm.call("Readings.ListReadings", kind="climate").batch.climate] == [40]
    farm.send(climate=[{"barn": "east", "time": text_ago(1), "temp_c": 20}])
    assert farm.online("barn_climate")["east"][1]["temp_c"] == 20
