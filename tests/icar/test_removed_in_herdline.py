"""What a person takes back is not kept with the resource's record, and a resend does not bring it back."""

from datetime import datetime

from herdline.history.icar import identifiers, records
from tests.icar.system import ago, cow, deletion, event, resource, statistic, summary, tag, weight

SUMMARIES = "observation-summary-metrics"
REMOVED = "Information: what it gave was removed in Herdline at"


def moment(hours):
    return datetime.fromisoformat(ago(hours))


def kept(system):
    with system.farm.history.read() as tx:
        tables = (tx.select(records.table, "entries"), tx.select(identifiers.table, "id"))
        return " ".join(text for query in tables for (text,) in tx.tuples(query))


def test_removed_readings_return_only_with_a_later_version(system):
    system.store("animals", cow(1), cow(2))
    hours = [statistic(3, "StepCount", 31313), statistic(2, "StepCount", 90)]
    system.store(
        SUMMARIES, hers := summary(1, hours, "a"), other := summary(2, [statistic(3, "StepCount", 7)])
    )
    system.farm.call("Corrections.RemoveReadings", kind="activity", animal="1", end=moment(2))
    assert "31313" not in kept(system)
    said = system.send(SUMMARIES, hers, other)
    assert said[0].startswith(REMOVED) and not said[1]
    assert system.stored("activity", "steps") == [("1", 2, 90), ("2", 3, 7)]
    system.store(SUMMARIES, deletion("a"))
    assert system.stored("activity", "steps") == [("2", 3, 7)]

    system.store("weights", weight(1, 5, 500, "w"))
    system.farm.call("Corrections.RemoveReadings", kind="weights")
    system.store("weights", weight(1, 5, 510, "w", modified_h=0))
    assert system.stored("weights", "weight_kg") == [("1", 5, 510)]


def test_a_deleted_or_edited_event_stays_so_and_its_neighbor_is_untouched(system):
    system.store("animals", cow(1))
    trims = [event("Treatment", 1, 5, procedure="Trim", site=site) for site in ("Left", "Right")]
    system.store("treatments", *trims)
    system.store("parturitions", birth := event("ReproParturition", 1, 9, remark="Twins"))
    left = {"animal": "1", "time": moment(5), "event": "treatment", "note": "Left"}
    system.farm.call("Corrections.DeleteEvent", event=left)
    calving = {"animal": "1", "time": moment(9), "event": "calving"}
    system.farm.call("Corrections.UpdateEvent", event=calving, corrected=calving | {"note": "One"})
    assert [word in kept(system) for word in ("Left", "Right", "Twins")] == [False, True, False]
    system.send("treatments", *trims), system.send("parturitions", birth)
    assert system.stored("events", "note") == [("1", 9, "One"), ("1", 5, "Right")]


def test_a_deleted_animal_leaves_nothing_and_no_resend_registers_her(system):
    sent = {
        "animals": cow(1),
        "arrivals": event("MovementArrival", 1, 50),
        "weights": weight(1, 5, 500),
        "devices": resource("Device", id="d", serial="collar-1", animal=tag(1)),
    }
    for collection, one in sent.items():
        system.store(collection, one)
    before = kept(system)
    system.farm.call("HerdEdits.DeleteAnimal", name="1", validate_only=True)
    assert kept(system) == before
    system.farm.call("HerdEdits.DeleteAnimal", name="1")
    assert kept(system) == "[] [] [] []"
    assert all(system.send(collection, one)[0].startswith(REMOVED) for collection, one in sent.items())
    assert not system.animals()


def test_the_records_of_a_parted_tags_readings_go_with_them(system):
    system.store("animals", cow(1))
    system.store("weights", weight(1, 5, 515, "w"), weight(1, 3, 616))
    system.farm.call("HerdEdits.PartAnimal", name="1", id=tag(1)["id"])
    system.farm.call("Corrections.RemoveReadings", kind="weights", start=moment(4))
    assert "616.0" not in kept(system) and "515.0" in kept(system)
    system.farm.call("HerdEdits.DeleteAnimal", name="1")
    assert system.stored("weights", "weight_kg") == [(tag(1)["id"], 5, 515)]
    system.store("weights", deletion("w"))
    assert not system.stored("weights")
