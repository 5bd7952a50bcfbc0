"""The farm's today is Monday 15 June 2026."""

import pytest

from tests.pages.visiting import raise_alert, refresh_figures, words


def june(day, hour=8):
    return f"2026-06-{day:02}T{hour:02}:00:00Z"


def fill(farm):
    weights = {"cow-1": {2: 600, 4: 610, 8: 640, 14: 600}, "cow-2": {2: 500, 4: 480, 7: 500, 14: 502}}
    milk = [
        ("cow-1", 13, 6, 10, 4),
        ("cow-1", 13, 11, 20, 4),
        ("cow-2", 13, 6, 10, 6),
        ("cow-2", 14, 6, 12, 5),
    ]
    farm.send(
        animals=[{"animal": "cow-1", "barn": "east"}, {"animal": "cow-2", "barn": "west"}],
        weights=[
            {"animal": cow, "time": june(day), "weight_kg": kg}
            for cow, own in weights.items()
            for day, kg in own.items()
        ],
        milk=[{"animal": a, "time": june(d, h), "milk_kg": kg, "fat_pct": fat} for a, d, h, kg, fat in milk],
        events=[
            {"animal": "cow-1", "time": "2026-01-05T08:00:00Z", "event": "Calved"},
            {"animal": "cow-1", "time": june(10), "event": "Vaccinated", "note": "2 kg salt"},
            {"animal": "cow-2", "time": june(14), "event": "bulling"},
            {"barn": "east", "time": june(14), "event": "heater", "state": "on"},
        ],
    )
    refresh_figures(farm)
    return farm


@pytest.fixture(scope="module")
def dairy(site):
    return fill(site.farm())


def rows(farm, query, **arguments):
    return [list(row.cells) for row in farm.call("Assistant.RunQuery", query=query, **arguments).rows]


def test_weight_lost_counts_weighings_six_days_apart(dairy):
    expected = [["cow-1", "east", "-40.0 kg"], ["cow-2", "west", "+2.0 kg"]]
    assert rows(dairy, "rank_animals", figure="weight_change_kg") == expected
    week = {"first_day": "2026-06-09", "last_day": "today"}
    assert rows(dairy, "rank_animals", figure="weight_change_kg", **week) == expected


def test_a_ranking_is_of_the_days_that_were_chosen(dairy, stocked):
    days = {"first_day": "2026-06-01", "last_day": "2026-06-05"}
    assert rows(dairy, "rank_animals", figure="weight_change_kg", **days)[0] == ["cow-2", "west", "-20.0 kg"]
    assert rows(dairy, "rank_animals", figure="weight_kg", barn="east", **days) == [
        ["cow-1", "east", "610.0 kg"]
    ]
    assert rows(dairy, "rank_animals", figure="milk_kg", **days) == []
    assert rows(dairy, "rank_animals", figure="milk_kg")[0] == ["cow-2", "west", "11.0 kg"]
    page = stocked.post(
        "assistant", query="rank_animals", figure="rumination_min", order="highest", to="2026-06-13"
    )
    assert "ewe-9 is highest, at 720 min" in words(page)


def test_milk_is_summed_and_its_fat_is_weighted(dairy):
    assert rows(dairy, "milk") == [
        ["Sat 13 Jun 2026", "40.0", "2", "20.0", "4.50"],
        ["Sun 14 Jun 2026", "12.0", "1", "12.0", "5.00"],
    ]
    assert rows(dairy, "milk", barn="east") == [["Sat 13 Jun 2026", "30.0", "1", "30.0", "4.00"]]
    assert rows(dairy, "milk", animal="2", first_day="yesterday") == [["Sun 14 Jun 2026", "12.0", "5.00"]]


def test_events_and_heats_are_found_by_their_meaning(dairy):
    assert rows(dairy, "events", animal="1", event="calving") == [["Mon 5 Jan 2026", "cow-1", "Calved", ""]]
    assert [row[2] for row in rows(dairy, "events", barn="east")] == ["heater", "Vaccinated"]
    assert [row[2] for row in rows(dairy, "events", event="vaccination")] == ["Vaccinated"]
    assert rows(dairy, "heats") == [["Sun 14 Jun 2026", "cow-2", "logged", ""]]
    assert rows(dairy, "heats", barn="east") == []


def test_figures_are_in_the_farms_units_and_notes_as_written(site):
    farm = fill(site.farm())
    farm.call("Farms.UpdateFarm", settings={"units": "us"})
    raise_alert(farm, "cow-1")
    assert rows(farm, "rank_animals", figure="weight_change_kg")[0][2] == "-88.2 lb"
    assert farm.call(
        "Assistant.RunQuery", query="weight_change", animal="1", first_day="2026-06-08", last_day="today"
    ).summary == ("1,322.8 lb on Sun 14 Jun 2026: -88.2 lb since Mon 8 Jun 2026, or -14.70 lb a day.")
    assert "104.2 °F" in rows(farm, "open_alerts", animal="1")[0][3]
    assert rows(farm, "events", event="vaccination")[0][3] == "2 kg salt"
