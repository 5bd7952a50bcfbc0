"""A system sends its herd and its tags' summaries, and fetches a heat and an attention event."""

import pytest
from jsonschema import ValidationError

from herdline.wire.icar.alerts import _CAUSES
from tests.icar.standard import Standard
from tests.icar.system import System, ago, cow, deletion, event, statistic, summary, tag, weight
from tests.pages.visiting import raise_alert

AN_HOUR = {"RuminationTime": 20, "EatingTime": 10, "StepCount": 100}
IN_HEAT, ILL = {"StepCount": 3, "RuminationTime": 0.6, "EatingTime": 0.5}, {"RuminationTime": 0.2}


def day(number, days_ago, changed_h=0, factors=None, **more):
    """A cow's 24 hours, of which the last may differ from her usual."""
    statistics = [
        statistic(
            h,
            name,
            usual * (1 + 0.01 * (-1) ** (h + number)) * (factors or {}).get(name, 1) ** (h <= changed_h),
        )
        for h in range(24 * days_ago + 24, 24 * days_ago, -1)
        for name, usual in AN_HOUR.items()
    ]
    return summary(number, statistics, f"day-{number}-{days_ago}", **more)


def test_summaries_lead_to_a_heat_and_an_attention_event_which_follow_their_corrections(site, standard):
    system = System(site, standard)
    system.farm.call("Alerts.SetAlertRule", name="stress", enabled=False)
    system.store("animals", *map(cow, range(1, 9)))
    days = [
        day(number, days_ago) for number in range(1, 9) for days_ago in range(9) if days_ago or number > 2
    ]
    system.store("observation-summary-metrics", *days, day(1, 0, 8, IN_HEAT), day(2, 0, 14, ILL))
    system.farm.drain()

    (heat,), (attention,) = system.fetch("heats"), system.fetch("attention-events")
    assert (heat["animal"], heat["certainty"], heat["commencementDateTime"]) == (tag(1), "InHeat", ago(8))
    assert heat["optimumInseminationWindow"] == [{"startDateTime": ago(2), "endDateTime": ago(-10)}]
    assert heat["location"] == {"scheme": "uk.cph", "id": "34/123/1234"}
    assert (attention["animal"], attention["category"]) == (tag(2), "Health")
    assert (attention["causes"], attention["meta"]["isDeleted"]) == (["LowerRumination"], False)
    assert "80% below the usual" in attention["remark"]

    def news(collection, last):
        """`meta-modified-from` is inclusive, so the last one that was seen may come again."""
        system.farm.drain()
        return [
            one
            for one in system.fetch(collection, meta_modified_from=last["meta"]["modified"])
            if one != last
        ]

    assert news("attention-events", attention) == []
    system.store("observation-summary-metrics", day(2, 0, 14, {"RuminationTime": 0.4}, modified_h=0.3))
    (reworded,) = news("attention-events", attention)
    assert reworded["id"] == attention["id"] and "60% below the usual" in reworded["remark"]
    system.store("observation-summary-metrics", deletion("day-2-0"))
    withdrawn = [
        one["meta"]["isDeleted"] for one in news("attention-events", reworded) if one["id"] == reworded["id"]
    ]
    assert withdrawn == [True]

    system.call("POST", "inseminations", event("ReproInsemination", 1, 0, inseminationType="Insemination"))
    (ended,) = news("heats", heat)
    assert (ended["id"], ended["expirationDateTime"], ended["meta"]["isDeleted"]) == (
        heat["id"],
        ago(0),
        False,
    )


def test_the_feed_pages_filters_and_tells_of_false_alerts_and_deleted_animals(site, standard):
    def animals(**parameters):
        found = system.fetch("attention-events", page_size=2, **parameters)
        return [(one["animal"]["id"], one["meta"]["isDeleted"]) for one in found]

    system, one, two = System(site, standard), tag(1)["id"], tag(2)["id"]
    system.store("animals", cow(1), cow(2))
    for name in ("1", "2", "bella", "daisy", "rose"):
        raise_alert(system.farm, name)
    everyone = system.fetch("attention-events")
    assert animals() == [(name, False) for name in (one, two, "bella", "daisy", "rose")]
    assert everyone[2]["animal"]["scheme"] == "herdline.animal"
    assert animals(identifier_scheme="std.iso.11785", identifier_id=two) == [(two, False)]
    assert len(animals(meta_modified_to=everyone[3]["meta"]["modified"])) == 3
    assert [
        len(animals(**{end: day}))
        for end in ("date_from", "date_to")
        for day in ("2026-06-14", "2026-06-15", "2026-06-16")
    ] == [5, 5, 0, 0, 5, 5]

    system.farm.call("Alerts.UpdateAlert", id=1, state="false")
    system.store("animals", deletion("cow-2"), checked=False)
    system.store("weights", weight(3, 1, 500, animal={"scheme": "com.example.names", "id": "bella"}))
    since = everyone[-1]["meta"]["modified"]
    assert animals(meta_modified_from=since) == [("rose", False), (one, True), (two, True), ("bella", False)]
    assert system.fetch("attention-events")[-1]["animal"]["scheme"] == "com.example.names"
    assert system.fetch("heats") == []
    for bad in ({"meta_modified_from": "yesterday"}, {"date_to": "soon"}, {"page": "2"}, {"page_token": "x"}):
        assert system.call("GET", "heats", status=400, checked=False, **bad)["errors"][0]["detail"]

    listed = system.request("GET", "/icar/locations").json()
    assert [(m["name"], m["identifier"]["id"]) for m in listed["member"]] == [("north", "34/123/1234")]
    if standard:
        standard.check_response("GET", "/locations", 200, listed)


@pytest.mark.real_data
def test_the_check_against_the_standard_can_fail_and_knows_every_cause(real_data):
    standard = Standard(real_data / "specs" / "icar-ade.tar.gz")
    path = "/locations/{location-scheme}/{location-id}/heats"
    for wrong in (
        {"certainty": "Sure"},
        {"eventDateTime": "2026-06-15"},
        {"animal": {"id": "1"}},
        {"certanty": "InHeat"},
    ):
        with pytest.raises((ValidationError, AssertionError)):
            standard.check_response("GET", path, 200, {"member": [event("ReproHeat", 1, 1, **wrong)]})
    assert set(_CAUSES.values()) <= set(standard.files["file:///enums/icarAttentionCauseType.json"]["enum"])
