"""Which days an animal's and a barn's pages show, and which model each line is from."""

import re

import pytest

from herdline.domain.time import MINUTE_US
from herdline.service.models import training
from herdline.training.recipe import Recipe
from tests.pages.visiting import hourly, hours_ago, open_site, words
from tests.rig import NOW_US, iso


def dates(response):
    return tuple(re.findall(r'type="date" name="\w+" value="(.*?)"', response.text))


@pytest.mark.parametrize("page", ["animal", "barn", "events"])
def test_dates_far_back_can_be_chosen_in_either_order(stocked, page):
    def shown(first, last, moved):
        return dates(
            stocked.get(page, animal="ewe-12", barn="east", to=last, moved=moved, days=3, **{"from": first})
        )

    assert shown("2026-01-05", "2026-06-15", "from") == ("2026-01-05", "2026-04-06")
    assert shown("2026-06-13", "2026-01-10", "to") == ("2026-01-08", "2026-01-10")
    assert shown("2026-01-05", "2026-01-10", "to") == ("2026-01-05", "2026-01-10")
    assert shown("2026-01-05", "2026-06-15", "to") == ("2026-03-16", "2026-06-15")


def test_a_later_weighing_with_only_a_date_is_shown_and_the_time_budget_still_is(visitor):
    visitor.farm.send(activity=hourly("bella", 800, 790, feeding_min=10))
    visitor.post(
        "import", files={"file": ("w.csv", "animal,date,weight_kg\nbella,2026-06-10,612\n")}, action="import"
    )
    assert sum(visitor.chart("animal", "budget", animal="bella")["data"][0]["y"]) == 110
    weight = visitor.chart("animal", "weight_kg", animal="bella")
    assert (weight["data"][0]["x"], weight["data"][0]["y"]) == (["2026-06-10 00:00:00"], [612])
    assert weight["layout"]["xaxis"]["range"] == ["2026-04-30 12:00:00", "2026-06-10 12:00:00"]


def test_a_barns_reading_at_midnight_is_shown(visitor):
    visitor.farm.send(climate=[{"barn": "east", "time": "2026-06-01T00:00:00+10:00", "temp_c": 12}])
    assert visitor.chart("barn", "temp_c", barn="east")["data"][0]["x"] == ["2026-06-01 00:00:00"]


def test_events_are_shown_after_the_readings_end_and_among_many_of_the_barns(visitor):
    visitor.farm.send(
        animals=[{"animal": "bella", "barn": "east"}],
        activity=hourly("bella", 4000, 3998, steps=1),
        climate=[{"barn": "east", "time": hours_ago(4000), "temp_c": 12}],
        events=[{"barn": "east", "time": hours_ago(n / 10), "event": f"feeding {n}."} for n in range(37)],
    )
    visitor.post("events", animal="bella", event="vaccination", time="2026-06-15T09:30")
    assert "today, 09:30 vaccination bella" in visitor.text("animal", animal="bella")
    assert len(re.findall(r"feeding \d+\.", visitor.text("barn", barn="east"))) == 37
    assert "vaccination" not in visitor.text("animal", animal="bella", to="2026-06-01")
    late = visitor.post("events", animal="bella", event="dehorning", time="2026-01-15T09:30")
    assert "09:30 dehorning bella" in words(visitor.http.get(late.headers["location"]))


def test_intake_is_called_an_estimate_on_a_farm_with_no_feed_data(visitor):
    visitor.farm.send(
        animals=[{"animal": "bull", "species": "cattle", "sex": "male"}],
        weights=[{"animal": "bull", "time": hours_ago(hours), "weight_kg": 400} for hours in (60, 30)],
    )
    said = visitor.text("animal", animal="bull")
    assert "Dry matter intake Estimate Not measured, but estimated, from the baseline" in said


def test_each_line_names_its_model_and_a_roll_back_sent_twice_takes_one_step(tmp_path):
    with open_site(tmp_path) as site:
        visitor, clock = site.visitor(farm := site.farm()), site.rig.clock

        def send(steps):
            times = [clock.now_us - step * 10 * MINUTE_US for step in steps]
            rows = (
                {"time": iso(t), "temp_c": 15 + abs((t - NOW_US) // (10 * MINUTE_US) % 144 - 72) / 6}
                for t in times
            )
            farm.send(climate=[{"barn": "east", **row} for row in rows])

        def go_on(steps):
            for _ in range(steps):
                clock.now_us += 10 * MINUTE_US
                send([0])

        send(range(144 * 8))
        for _ in range(2):
            go_on(1)
            training.train_model(farm.history, Recipe.of("barn_climate", "ridge", {}))
        for version in (2, 3):
            visitor.post("models", family="barn_climate", version=version)
        clock.now_us += 120 * MINUTE_US
        send(range(12))

        said = visitor.text("barn", barn="east")
        assert re.search(
            r"Earlier forecasts are from the baseline.*?\. The newest is from trained model 3", said
        )
        assert "Earlier forecast, baseline" in str(visitor.chart("barn", "temp_c", barn="east"))
        codes = [visitor.post("models", family="barn_climate", live=3).status_code for _ in range(2)]
        assert codes == [303, 409]
        assert re.search(r" 2 · \w+ Answering", visitor.text("models"))
