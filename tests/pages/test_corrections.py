"""The Corrections page, and changing an event."""

import html
import re

from tests.corrections.farms import stored
from tests.pages.visiting import hours_ago, words

FILE = ("scale.csv", b"animal,time,weight_kg\newe-12,2026-06-14 08:00,610\n")


def hidden_fields(response):
    """What the confirming button would send."""
    fields = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', response.text)
    return {name: html.unescape(value) for name, value in fields}


def test_an_import_is_undone_after_a_preview_and_the_page_says_by_whom(visitor):
    assert "Undo import 1" in words(visitor.post("import", files={"file": FILE}, action="import"))
    assert "scale.csv 1 row of weights" in visitor.text("corrections")

    preview = visitor.post("corrections/undo", number=1)
    assert "This will undo import 1 (scale.csv): remove 1 row of weights" in words(preview)
    assert stored(visitor.farm, "weights", "weight_kg") == [(610,)]
    assert visitor.post("corrections/undo", **hidden_fields(preview), confirmed=1).status_code == 303
    assert stored(visitor.farm, "weights") == []
    assert "key test Undid import 1 (scale.csv)" in visitor.text("corrections")


def test_readings_are_removed_by_the_farms_clock_and_the_zone_is_changed(visitor):
    visitor.farm.send(water=[{"animal": "ewe-12", "time": hours_ago(h), "water_l": h} for h in (1, 2, 3)])
    refused = visitor.post("corrections/remove", kind="water", animal="ewe-21")
    assert (refused.status_code, "no animal 'ewe-21'" in words(refused)) == (400, True)
    preview = visitor.post(
        "corrections/remove", kind="water", start="2026-06-15T20:00", end="2026-06-15T21:00"
    )
    visitor.post("corrections/remove", **hidden_fields(preview), confirmed=1)
    assert stored(visitor.farm, "water", "water_l") == [(1,), (3,)]

    visitor.post("import", files={"file": FILE}, action="import")
    preview = visitor.post("corrections/timezone", timezone="Europe/Rome")
    assert "the times of import 1 (scale.csv), which had no offset" in words(preview)
    visitor.post("corrections/timezone", **hidden_fields(preview), confirmed=1)
    assert visitor.farm.call("Farms.GetFarm").timezone == "Europe/Rome"


def test_an_event_is_changed_and_deleted_from_its_row(visitor):
    time = "2026-06-15T01:02:03Z"
    visitor.farm.send(events=[{"animal": "ewe-12", "time": time, "event": "treatment", "note": '<b>\n"x"'}])

    def its_form():
        address = html.unescape(re.search(r'href="([^"]*)">Change', visitor.get("events").text)[1])
        page = visitor.http.get(address)
        fields = re.findall(r'<input[^>]* name="(\w+)"[^>]* value="([^"]*)"', page.text)
        # A browser takes the line breaks out of a field.
        return {name: html.unescape(value).replace("\n", "") for name, value in fields}

    before = stored(visitor.farm, "events", "milk_withheld_days")
    preview = visitor.post("events", **its_form() | {"milk_withheld_days": 4}, action="change")
    assert "This will change the event treatment of ewe-12" in words(preview)
    assert "milk_withheld_days 4" in words(preview) and "Yes, change it" in words(preview)
    assert stored(visitor.farm, "events", "milk_withheld_days") == before
    assert visitor.post("events", **hidden_fields(preview), action="save").status_code == 303
    (event,) = visitor.farm.call("Readings.ListReadings", kind="events").batch.events
    assert (event.time.ToJsonString(), event.note, event.milk_withheld_days) == (time, '<b>\n"x"', 4)

    preview = visitor.post("events", **its_form(), action="delete")
    assert "This will delete the event treatment of ewe-12" in words(preview)
    visitor.post("events", **hidden_fields(preview), action="confirm")
    assert stored(visitor.farm, "events") == []


def test_a_key_that_only_reads_sees_the_lists_and_can_change_nothing(site):
    reader = site.visitor(site.farm(), scopes=frozenset({"read"}))
    assert "Remove readings" not in reader.text("corrections")
    assert reader.post("corrections/remove", kind="water", confirmed=1).status_code == 403
