"""A resource with a known `sourceId` replaces its earlier version, and `isDeleted` takes it back."""

import json
import random

from herdline.domain.time import DAY_US
from herdline.history.icar import records
from herdline.history.operations import retention
from tests.icar.system import ago, cow, deletion, event, statistic, summary, weight

SUMMARIES = "observation-summary-metrics"


def changes(system):
    return [change.what for change in system.api.call("Changes.ListChanges").changes if "ICAR" in change.what]


def test_an_update_replaces_its_record_though_its_time_and_animal_change_and_features_follow(system):
    def weights():
        system.farm.drain()
        online = system.farm.online("animal_daily")
        return {name: values["weight_kg"] for name, (_, values) in online.items() if "weight_kg" in values}

    system.store("animals", cow(1), cow(2))
    for _ in range(2):
        system.store("weights", first := weight(1, 30, 500, "w", modified_h=3))
    assert weights() == {"1": 500} and len(changes(system)) == 1
    system.store("weights", weight(2, 28, 510, "w", modified_h=2))
    assert (system.stored("weights", "weight_kg"), weights()) == ([("2", 28, 510)], {"2": 510})
    assert changes(system)[0] == "com.example.herd removed or replaced 1 row of weights over ICAR: w"

    assert "Error" in system.send("weights", weight(2, 27, 9000, "w", modified_h=1), status=400)[0]
    assert system.send("weights", first) == ["Information: a later version of it has been sent"]
    system.store("weights", weight(2, 26, 520, "w", meta={"source": "com.example.other"}))
    assert system.stored("weights", "weight_kg") == [("2", 28, 510), ("2", 26, 520)]
    system.store("weights", deletion("w"), deletion("never sent"))
    assert "later version" in system.send("weights", first)[0]
    assert (system.stored("weights", "weight_kg"), weights()) == ([("2", 26, 520)], {"2": 520})


def test_a_deletion_takes_only_its_own_values_from_a_row_that_others_share(system):
    def stored():
        return system.stored("activity", "rumination_min", "steps", "body_temp_c")

    system.store("animals", cow(1))
    hour = {"animal": "826000123450001", "time": ago(2), "period_s": 3600}
    system.farm.send(False, activity=[hour | {"body_temp_c": 38.6}])
    chewing, walking = [statistic(2, "RuminationTime", 20)], [statistic(2, "StepCount", 90)]
    system.store(
        SUMMARIES, summary(1, chewing, "a"), summary(1, walking, "b"), summary(1, chewing, "a again")
    )
    system.store(SUMMARIES, deletion("a"))
    assert stored() == [("1", 2, 20, 90, 38.6)]
    system.store(SUMMARIES, deletion("a again"), summary(1, [statistic(1, "StepCount", 70)], "b"))
    assert stored() == [("1", 2, None, None, 38.6), ("1", 1, None, 70, None)]


def test_a_corrected_treatment_is_not_a_second_one(system):
    for note, modified_h in (("LF", 2), ("RF", 1)):
        system.store(
            "treatments", event("Treatment", 1, 5, "t", procedure="Trim", site=note, modified_h=modified_h)
        )
    system.store("parturitions", event("ReproParturition", 1, 9, "p", remark="Twins"))
    system.store("parturitions", event("ReproParturition", 1, 9, "p"))
    assert [row[2:] for row in system.stored("events", "event", "note")] == [
        ("calving", None),
        ("treatment", "RF"),
    ]


def test_versions_in_any_order_leave_what_the_last_ones_say(system):
    """Each record has hours of its own, so that the expected rows follow from its last version alone."""
    draw, versions, expected = random.Random(1), [], []
    for record in range(12):
        for modified_h in (3, 2, 1):
            number, hours = draw.randint(1, 3), draw.sample(range(3 * record + 1, 3 * record + 4), 2)
            rows = [(str(number), hour, draw.randint(1, 50)) for hour in hours] * (draw.random() < 0.7)
            statistics = [statistic(hour, "StepCount", steps) for _, hour, steps in rows]
            given = summary(number, statistics, f"s{record}", modified_h=modified_h)
            versions.append(given if rows else deletion(f"s{record}", modified_h))
        expected += rows
    system.store("animals", *map(cow, (1, 2, 3)))
    draw.shuffle(versions)
    for first in range(0, len(versions), 6):
        system.send(SUMMARIES, *versions[first : first + 6])
    assert sorted(system.stored("activity", "steps")) == sorted(expected)


def test_the_record_of_a_reading_expires_with_it(farm):
    def send(*resources):
        farm.call("Icar.SendIcarResources", collection="weights", resources=json.dumps(resources).encode())

    send(weight(1, 2400, 500), weight(1, 2, 510))
    farm.drain()
    farm.rig.clock.now_us += DAY_US
    assert sum(retention.expire_readings(farm.history, farm.rig.clock.now_us - DAY_US + 1)) == 1
    with farm.history.read() as tx:
        assert [one.entries[0]["weight_kg"] for one in records.of_animals(tx, "weights", [1])] == [510]
