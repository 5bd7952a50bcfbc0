import re
from datetime import date

import numpy as np
import polars as pl
import pytest

from herdline.domain.alerts import Severity
from herdline.domain.period import Period
from herdline.gateway.pages.collar import Collar
from herdline.v1.timelines_pb2 import BehaviorLane
from tests.pages.visiting import collar, hourly, hours_ago, raise_alert, refresh_figures, words

PAGES = (
    "today",
    "alerts",
    "herd",
    "barns",
    "events",
    "sensors",
    "rejects",
    "models",
    "import",
    "assistant",
    "settings",
)
MARKUP = "=<img src=x onerror=alert(1)>'\"&/../{{7*7}}"


@pytest.mark.parametrize(
    ("page", "help"),
    [
        ("today", "Import a file"),
        ("herd", "No animals yet"),
        ("barns", "No barns yet"),
        ("sensors", "No sensor has reported yet"),
        ("rejects", "Nothing was refused"),
        ("events", "No events in these days"),
        ("alerts", "No alerts here"),
        ("models", "Nothing to answer from yet"),
    ],
)
def test_an_empty_farms_pages_say_what_to_do(visitor, page, help):
    assert help in visitor.text(page)


def test_an_animal_and_a_barn_with_no_readings_have_pages(visitor):
    visitor.farm.send(animals=[{"animal": "bella", "barn": "east"}])
    assert "No readings yet" in visitor.text("animal", animal="bella")
    assert "No climate sensor has reported" in visitor.text("barn", barn="east")
    for part in ("budget", "timeline", "signal", "rhythm", "forecast", "amounts"):
        assert visitor.rows("animal", animal="bella", download=part) == []


def test_pages_load_nothing_from_other_sites_and_all_their_links_work(stocked):
    pages = [stocked.get(page) for page in PAGES]
    pages += [stocked.get("animal", animal="ewe-12"), stocked.get("barn", barn="east")]
    assert all("default-src 'self'" in page.headers["content-security-policy"] for page in pages)
    links = {link for page in pages for link in re.findall(r'(?:src|href)="([^"#][^"]*)"', page.text)}
    assert all(re.match("/(?!/)", link) for link in links)
    statuses = {
        link: stocked.http.get(link.replace("&amp;", "&")).status_code for link in links - {"/", "/docs"}
    }
    assert statuses == dict.fromkeys(statuses, 200)


def test_an_alert_is_acknowledged_snoozed_and_marked_false_from_the_worklist(visitor):
    mild, bad = raise_alert(visitor.farm, "mild", severity=Severity.NOTICE), raise_alert(visitor.farm, "bad")

    def listed():
        return [int(number) for number in re.findall(r'id="alert-(\d+)"', visitor.get("today").text)]

    assert listed() == [bad, mild]
    done = visitor.post(
        "alerts", id=bad, state="acknowledged", note="Vet called", back="/farms/north/today?show=9"
    )
    assert re.search(
        "Vet called.*Acknowledged. It stays.*Undo", words(visitor.http.get(done.headers["location"]))
    )
    assert listed() == [mild, bad]
    visitor.post("alerts", id=mild, state="snoozed", snooze_h=4)
    visitor.post("alerts", id=mild, state="noted", snooze_h=12, note="Limping")
    assert "Limping Notice Snoozed until tomorrow, 02:00" in visitor.text("alerts", state="snoozed")
    visitor.post("alerts", id=bad, state="false")
    assert listed() == []


def test_today_shows_each_barns_air_and_its_forecast_on_the_farms_clock(stocked):
    today = stocked.text("today")
    assert "Monday 15 June 2026, 22:00 AEST" in today
    # 30 °C at 60% is a THI of 80.
    assert re.search(
        r"east 2 animals · 10 min ago Now At 23:\d0 Temperature 30.0 °C 30.0 .* THI 80 80", today
    )


def test_the_herd_is_searched_filtered_and_sorted_and_downloads_as_shown(stocked):
    def names(**query):
        shown = re.findall(r'<th scope="row"[^>]*><a [^>]*>(.*?)</a>', stocked.get("herd", **query).text)
        assert [row["animal"] for row in stocked.rows("herd", download=1, **query)] == shown
        return shown

    assert names() == ["ewe-9", "ewe-12", "ewe-100"]
    assert names(search="EWE-1") == names(barn="east") == ["ewe-12", "ewe-100"]
    assert names(search="3456789") == ["ewe-12"]
    assert names(search=".*") == []
    assert names(left=1) == ["sold"]
    assert names(sort="rumination_min") == ["ewe-9", "ewe-12", "ewe-100"]
    assert names(sort="rumination_min", descending=1) == ["ewe-12", "ewe-9", "ewe-100"]


def test_a_large_herd_is_paged_and_downloads_whole(visitor):
    visitor.farm.send(drain=False, animals=[{"animal": str(number)} for number in range(1, 10_052)])
    assert re.search(r" 10051 never 10,051–10,051 of 10,051 Previous", visitor.text("herd", skip=10_050))
    assert [row["animal"] for row in visitor.rows("herd", download=1)] == list(map(str, range(1, 10_052)))


def test_an_animals_charts_and_downloads_follow_its_filters_in_local_time(stocked):
    sunday = {"animal": "ewe-12", "from": "2026-06-14", "to": "2026-06-14", "behavior": "rumination_min"}
    (bars,) = stocked.chart("animal", "budget", **sunday)["data"]
    assert (bars["x"][0], bars["x"][-1], bars["y"]) == (
        "2026-06-14 00:00:00",
        "2026-06-14 23:00:00",
        [20] * 24,
    )
    assert "On an average day Rumination 8 h " in stocked.text("animal", **sunday)
    rows = stocked.rows("animal", download="budget", **sunday)
    assert rows[0] == {"animal": "ewe-12", "time": "2026-06-14T00:00:00+10:00", "rumination_min": "20.0"}
    assert len(rows) == 24
    day = stocked.rows("animal", download="amounts", **sunday)[-1]
    assert (day["water_l"], day["weight_kg"]) == ("5.0", "61.5")


def test_a_few_hours_are_not_shown_as_a_whole_day(stocked):
    assert "In the 2 h recorded Feeding 20 min Rumination 2 min" in stocked.text("animal", animal="ewe-100")
    assert "Too few hours" in stocked.text("animal", animal="ewe-100")


def test_the_rhythm_sets_the_last_day_against_the_days_before(stocked):
    rows = stocked.rows("animal", animal="ewe-9", download="rhythm")
    assert [int(row["hour"]) for row in rows] == list(range(24))
    assert {(row["recent_curve"], row["usual_curve"]) for row in rows} == {("15.0", "30.0")}


def test_a_chosen_minute_gives_its_raw_signal_with_its_behavior(stocked):
    rows = stocked.rows("animal", animal="ewe-12", minute="2026-06-15T21:58", download="signal")
    assert len(rows) == 600 and rows[0]["time"] == "2026-06-15T21:58:00+10:00"
    assert [(row["x_g"], row["behavior"]) for row in (rows[0], rows[-1])] == [
        ("1.0", "still"),
        ("1.0", "active"),
    ]
    still = stocked.rows("animal", animal="ewe-12", behavior="still", download="timeline")
    assert [(row["time"][11:16], row["seconds"]) for row in still] == [("21:57", "30"), ("21:58", "30")]


def test_a_gap_breaks_a_charts_line(visitor):
    visitor.farm.send(activity=hourly("bella", 9, 8, steps=5) + hourly("bella", 4, 3, steps=7))
    (line,) = [
        t for t in visitor.chart("animal", "forecast", animal="bella")["data"] if t["name"] == "What happened"
    ]
    assert line["y"] == [5, 5, None, 7, 7]


def test_an_animal_is_found_by_its_tag_or_part_of_its_name(stocked):
    assert stocked.text("animal", animal="982000123456789").startswith("ewe-12 ")
    assert stocked.text("animal", animal="100").startswith("ewe-100 ")
    assert stocked.get("animal", 303, animal="ewe").headers["location"] == "/farms/north/herd?search=ewe"


@pytest.mark.parametrize(
    ("page", "query", "status", "said"),
    [
        ("animal", {"from": "14/06/2026"}, 400, "is not a date"),
        ("animal", {"to": "0001-01-01"}, 400, "too far"),
        ("animal", {"days": "99999999"}, 413, "92 days at most"),
        ("animal", {"minute": "noon"}, 400, "is not a time"),
        ("animal", {"download": "name"}, 400, "no download"),
        ("barn", {"barn": "north"}, 404, "no barn"),
        ("herd", {"sort": "color"}, 400, "cannot be sorted"),
        ("herd", {"skip": "-1"}, 400, "page_token"),
        ("sensors", {"kind": "events"}, 400, "do not come from sensors"),
    ],
)
def test_a_bad_filter_gets_a_page_that_says_why(stocked, page, query, status, said):
    assert said.lower() in words(stocked.get(page, status, **{"animal": "ewe-12", **query})).lower()


def test_users_text_stays_text_in_pages_charts_and_downloads(visitor):
    visitor.farm.send(
        animals=[{"animal": MARKUP, "barn": MARKUP, "breed": MARKUP}],
        activity=hourly(MARKUP, 3, 1, feeding_min=5, device=MARKUP),
        climate=[{"barn": MARKUP, "time": hours_ago(1), "temp_c": 20}],
        acceleration=[collar(MARKUP, 60, 5, [1])],
        events=[{"animal": MARKUP, "time": hours_ago(1), "event": MARKUP}],
    )
    refresh_figures(visitor.farm)
    raise_alert(visitor.farm, MARKUP, MARKUP)
    filters = {"animal": MARKUP, "barn": MARKUP, "search": "img", "query": "open_alerts"}
    for page in ("today", "alerts", "herd", "animal", "barns", "barn", "events", "sensors", "assistant"):
        response = visitor.get(page, **{} if page == "today" else filters)
        assert MARKUP in words(response) and "<img src=x" not in response.text, page
    for page, part in (("herd", 1), ("events", 1), ("animal", "budget"), ("barn", 1)):
        row = visitor.rows(page, download=part, **filters)[0]
        assert row.get("animal", row.get("barn")) == f"'{MARKUP}"
        saved_as = visitor.get(page, download=part, **filters).headers["content-disposition"]
        assert re.fullmatch(r'attachment; filename="[\w.-]+\.csv"', saved_as)


def test_a_behaviors_name_is_no_markup_to_plotly():
    day, lanes = (
        Period(date(2026, 6, 15), date(2026, 6, 15), "UTC"),
        [BehaviorLane(behavior=MARKUP, seconds=[60])],
    )
    signal = pl.DataFrame({"time_us": [0, 59_000_000], "x_g": 0, "y_g": 0, "z_g": 1, "behavior": MARKUP})
    drawn = Collar(day, lanes, lanes, np.zeros(1, np.int64), 0, signal)
    for figure in (str(drawn.timeline_figure), str(drawn.signal_figure)):
        assert "&lt;img" in figure and "<" not in figure


def test_an_event_is_logged_at_the_farms_time_and_a_mistyped_animal_is_refused(visitor):
    visitor.farm.send(animals=[{"animal": "bella"}])
    refused = visitor.post("events", animal="bela", event="vaccination", time="2026-06-15T09:30")
    assert "no animal 'bela'" in words(refused) and 'value="vaccination"' in refused.text
    assert (
        visitor.post("events", animal="bella", event="vaccination", time="2027-06-15T09:30").status_code
        == 400
    )

    assert (
        visitor.post("events", animal="bella", event="vaccination", time="2026-06-15T09:30").status_code
        == 303
    )

    (event,) = visitor.farm.call("Readings.ListReadings", kind="events").batch.events
    assert (event.animal, event.time.ToJsonString()) == ("bella", "2026-06-14T23:30:00Z")
    assert "today, 09:30 vaccination bella" in visitor.text("animal", animal="bella")
    assert visitor.farm.call("Herds.ListAnimals").total == 1


def test_a_file_is_previewed_with_its_errors_by_row_and_stored_only_when_asked(visitor):
    file = {"file": ("weights.csv", "Tag,time,Live Wt\n007,2026-06-14 08:00,1000\n008,2026-06-14 08:00,-4\n")}
    options = {"files": file, "map": "Tag=animal\r\nLive Wt=weight_kg:lb"}

    preview = words(visitor.post("import", action="preview", **options))
    assert re.search(r"1 good row 1 refused.*007 .*453\.59.*Refused rows Row Reason 3 weight_kg", preview)
    assert "No animals yet" in visitor.text("herd")

    assert "Imported: weights" in words(visitor.post("import", action="import", **options))
    assert [row["animal"] for row in visitor.rows("herd", download=1)] == ["007"]
    assert re.search("weight_kg.* weights.csv 3", visitor.text("rejects"))
    assert visitor.post("import", files={"file": ("x.csv", "a,b\n1,2\n")}).status_code == 400


def test_models_lists_what_answers_for_each_family(stocked):
    assert re.search(r"Animal forecast .*? 1 · \w+ Baseline Answering", stocked.text("models"))
