"""Removing readings and editing events."""

import json

import pytest
from kafka.consumer.fetcher import ConsumerRecord

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.time import SECOND_US
from herdline.stream import messages
from herdline.v1.readings_pb2 import Event
from herdline.wire.times import stamp
from tests.corrections.farms import ago, assert_same, at, block, correct, import_rows, samples, stored, undo
from tests.rig import NOW_US


def visit(hours_ago, litres, **sender):
    return {"time": ago(hours_ago), "water_l": litres, **(sender or {"animal": "bella"})}


def remove(farm, kind="water", **fields):
    return correct(farm, "RemoveReadings", kind=kind, **fields)


def litres(farm):
    return sorted(value for (value,) in stored(farm, "water", "water_l"))


def test_an_animals_readings_are_those_of_the_devices_that_she_wore_at_the_time(farm):
    farm.send(
        water=[*(visit(h, h, device="tag") for h in (9, 7, 5, 3)), visit(4, 4), visit(6, 6, animal="daisy")]
    )
    for animal, start in (("bella", 8), ("daisy", 4)):
        farm.call("Farms.AssignDevice", assignment={"device": "tag", "animal": animal, "start": at(start)})

    preview = remove(farm, animal="bella", end=at(4), validate_only=True)
    assert preview.what == "remove 2 rows of water (bella), from 2026-06-15 05:00 to 2026-06-15 07:00"
    assert litres(farm) == [3, 4, 5, 6, 7, 9]
    assert remove(farm, animal="bella", end=at(4)).removed == 2
    assert litres(farm) == [3, 4, 6, 9]
    remove(farm, device="tag")
    assert litres(farm) == [4, 6]
    assert not remove(farm, device="tag").what
    assert len(farm.call("Corrections.ListCorrections").corrections) == 2


def test_with_the_last_value_go_the_column_the_online_row_and_the_answers(farm, toy):
    hours = [{"animal": "bella", "time": ago(h), "period_s": 3600, "steps": h} for h in range(1, 30)]
    farm.send(activity=hours)
    assert farm.call("Predictions.ListPredictions", family="toy").predictions
    remove(farm, "activity")
    assert (farm.data().columns, farm.online("animal_hourly")) == (set(), {})
    assert not farm.call("Predictions.ListPredictions", family="toy").predictions
    assert farm.call("Predictions.Predict", family="toy").predictions[0].not_enough_data


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"kind": "animals"}, InvalidError, "records, not readings"),
        ({"barn": "east"}, InvalidError, "do not belong to barns"),
        ({"animal": "nobody"}, NotFoundError, "no animal 'nobody'"),
        ({"animal": " "}, NotFoundError, "no animal"),
        ({"device": " "}, NotFoundError, "has no device"),
        ({"start": at(1), "end": at(2)}, InvalidError, "before start"),
    ],
)
def test_a_bad_choice_removes_nothing(farm, fields, error, message):
    farm.send(water=[visit(3, 3)], drain=False)
    with pytest.raises(error, match=message):
        remove(farm, **fields)
    assert litres(farm) == [3]


def test_an_undo_does_not_bring_back_what_was_removed(farm):
    farm.send(water=[visit(3, 1)], drain=False)
    import_rows(farm, [visit(3, 2), visit(2, 2)], drain=False)
    remove(farm, end=at(2.5))
    farm.send(water=[visit(3, 2)], drain=False)
    undo(farm)
    assert litres(farm) == [2]


def test_removed_acceleration_leaves_what_the_rest_would_have_made(rig):
    messy, clean = rig.farm("messy"), rig.farm("clean")
    kept = [block(samples("bella", 7200, 2900, seed=1)), block(samples("bella", 4000, 30, seed=2))]
    messy.send(acceleration=[*kept, block(samples("bella", 4300, 300, seed=4))])
    clean.send(acceleration=kept)
    start, end = (stamp(NOW_US - seconds * SECOND_US) for seconds in (4300, 4000))
    remove(messy, "acceleration", animal="bella", start=start, end=end)
    assert "budgets.vm_g" in clean.data().columns
    assert_same(messy, clean)


def test_samples_that_are_being_classified_when_they_are_removed_leave_no_behavior(rig, farm, monkeypatch):
    farm.send(
        acceleration=[block(samples(name, 100, 10, seed=1)) for name in ("bella", "daisy")], drain=False
    )
    run = rig.pipeline.runner.run

    def removing(jobs):
        monkeypatch.undo()
        farm.call("Corrections.RemoveReadings", kind="acceleration", animal="bella")
        return run(jobs)

    monkeypatch.setattr(rig.pipeline.runner, "run", removing)
    farm.drain()
    assert {name for frame in farm.call("Predictions.ListBehavior").frames for name in frame.animals} == {
        "daisy"
    }


def test_a_replay_from_kafka_brings_nothing_back_but_a_new_message_or_a_file_can(rig, farm):
    def take(topic, *sent):
        blank = ConsumerRecord(*[None] * len(ConsumerRecord._fields))
        records = [
            blank._replace(offset=offset, timestamp=0, value=json.dumps(batch).encode(), headers=headers)
            for offset, (batch, headers) in enumerate(sent)
        ]
        messages.take(rig.pipeline, farm.history, topic, records)

    old = {"water": [visit(3, 3), visit(2, 2)], "acceleration": [block(samples("bella", 9000, 2, seed=1))]}
    sent_before = [(messages.SENT_HEADER, b"%d" % rig.clock())]
    take("first", (old, []))
    rig.clock.now_us += SECOND_US
    remove(farm, end=at(2.5))
    remove(farm, "acceleration")

    take("made again", (old, []), (old, sent_before), ({"water": [visit(1, 1)]}, []))
    assert (litres(farm), stored(farm, "acceleration")) == ([1, 2], [])
    assert "a person removed" in farm.call("Readings.ListRejects").rejects[0].reason
    take("third", (old, []), ({"water": [visit(3, 30)]}, [(messages.SENT_HEADER, b"%d" % rig.clock())]))
    assert litres(farm) == [1, 2, 30]
    import_rows(farm, samples("bella", 9000, 2, seed=1))
    assert len(stored(farm, "acceleration")) == 20


def test_one_of_two_treatments_is_changed_and_the_other_deleted(farm):
    both = [{"animal": "bella", "time": ago(5), "event": "treatment", "note": note} for note in ("a", "b")]
    farm.send(events=both, animals=[{"animal": "daisy"}])

    def event(**fields):
        return Event(**{"animal": "bella", "time": at(5), "event": "treatment"} | fields)

    with pytest.raises(ConflictError, match="2 events fit"):
        correct(farm, "DeleteEvent", event=event())
    for wrong, error in (({"animal": "dasiy"}, NotFoundError), ({"milk_withheld_days": -1}, InvalidError)):
        with pytest.raises(error):
            correct(farm, "UpdateEvent", event=event(note="a"), corrected=event(**wrong))
    changed = correct(
        farm, "UpdateEvent", event=event(note="a"), corrected=event(animal="daisy", dose="5 mL")
    )
    assert changed.what == (
        "changed the event treatment of bella at 2026-06-15 07:00 (note a)"
        " to treatment of daisy at 2026-06-15 07:00 (dose 5 mL)"
    )
    assert stored(farm, "events", "animal", "note", "dose") == [("bella", "b", None), ("daisy", None, "5 mL")]
    correct(farm, "DeleteEvent", event=event())
    assert stored(farm, "events", "animal") == [("daisy",)]
    with pytest.raises(NotFoundError, match="there is no event"):
        correct(farm, "DeleteEvent", event=event())


def test_an_event_that_is_moved_overwrites_no_other(farm):
    notes = [("bella", "twins"), ("daisy", "easy")]
    farm.send(events=[{"animal": a, "time": ago(5), "event": "calving", "note": note} for a, note in notes])

    def change(**fields):
        hers = {"animal": "bella", "time": at(5), "event": "calving"}
        correct(farm, "UpdateEvent", event=Event(**hers), corrected=Event(**hers | fields))

    with pytest.raises(ConflictError, match=r"calving of daisy .* \(note easy\) already"):
        change(animal="daisy", note="twins")
    assert stored(farm, "events", "animal", "note") == notes
    change(note="triplets")
    assert stored(farm, "events", "animal", "note") == [("bella", "triplets"), ("daisy", "easy")]
    change(animal="daisy")
    assert stored(farm, "events", "animal", "note") == [("daisy", "easy")]
