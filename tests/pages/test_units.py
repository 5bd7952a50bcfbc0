"""A farm that shows pounds, gallons and °F."""

import re

import pytest

from herdline.domain.units import Units
from tests.pages.visiting import hourly, hours_ago, raise_alert, refresh_figures, words


@pytest.mark.parametrize(
    ("metric", "us"),
    [
        (
            "Body temperature averaged 40.0 °C in the 6 h to 12:00 on 15 Jun, against the usual 38.5.",
            "Body temperature averaged 104.0 °F in the 6 h to 12:00 on 15 Jun, against the usual 101.3.",
        ),
        (
            "It was -20 °C, which with wind of 9 m/s and 2.5 mm of rain feels like -40 °C; the limit is -10.",
            "It was -4 °F, which with wind of 20 mph and 0.10 in of rain feels like -40 °F; the limit is 14.",
        ),
        (
            "Milk was 24.0 kg, 20% below the usual 30.0. Conductivity was 6.5 mS/cm, 30% above the usual 5.0.",
            "Milk was 52.9 lb, 20% below the usual 66.1. Conductivity was 6.5 mS/cm, 30% above the usual 5.0.",
        ),
        ("Water was 20.0 L, 75% below the usual 80.0 L.", "Water was 5.3 gal, 75% below the usual 21.1 gal."),
        ("1,000 kg, +2.0 kg, and 0.5 °C above her usual", "2,205 lb, +4.4 lb, and 0.9 °F above her usual"),
        ("Rumination was 289 min, 30% below the usual 410.",) * 2,
        ("At 1.6 Mcal/kg, barn-2 Left and 3 Lambs",) * 2,
    ],
)
def test_a_sentence_is_given_in_us_units(metric, us):
    assert Units.US.text(metric) == us
    assert Units.METRIC.text(metric) == metric


def test_pages_charts_and_downloads_are_in_us_units_and_the_api_is_not(visitor):
    farm = visitor.farm
    farm.send(
        animals=[{"animal": "bella", "barn": "east"}],
        activity=hourly("bella", 30, 1, body_temp_c=40),
        weights=[
            {"animal": "bella", "time": hours_ago(h), "weight_kg": kg} for h, kg in ((170, 510), (2, 500))
        ],
        water=[{"animal": "bella", "time": hours_ago(30), "water_l": 37.854}],
        climate=[{"barn": "east", "time": hours_ago(0.2), "temp_c": 30}],
    )
    refresh_figures(farm)
    raise_alert(farm, "bella", "Body temperature was 40.0 °C.")
    assert visitor.post("settings/units", units="imperial").status_code == 400
    visitor.post("settings/units", units="us")

    assert "104.0 10.0 1,102.3 -22.0" in visitor.text("herd")
    assert "Temperature 86.0 °F" in visitor.text("barns") and "104.0 °F" in visitor.text("today")
    (row,) = visitor.rows("herd", download=1)
    assert (row["body_temp_f"], row["weight_lb"], row["weight_change_lb"]) == ("104.0", "1102.31", "-22.05")
    assert visitor.rows("barn", barn="east", download=1)[0]["temp_f"] == "86.0"
    for part, column in (("rhythm", "recent"), ("forecast", "body_temp_f"), ("forecast", "forecast")):
        assert {row[column] for row in visitor.rows("animal", animal="bella", download=part)} - {""} == {
            "104.0"
        }
    for name, unit, last in (("water_l", "gal", 10), ("forecast", "°F", 104), ("rhythm", "°F", 104)):
        figure = visitor.chart("animal", name, animal="bella")
        assert (figure["layout"]["yaxis"]["title"]["text"], figure["data"][-1]["y"][-1]) == (unit, last)
    for page in ("today", "herd", "animal", "barn", "models", "settings"):
        assert not re.search(r"(?<!liters, )°C|\bkg\b", visitor.text(page, animal="bella", barn="east")), page
    assert farm.call("Overview.SearchHerd").rows[0].figures["weight_kg"] == 500


def test_a_threshold_is_typed_in_fahrenheit_and_a_difference_is_not_shifted(visitor):
    visitor.post("settings/units", units="us")
    for rule, typed in (("fever", 104), ("body_temp", 1.8)):
        visitor.post("settings/rule", rule=rule, threshold=typed)
    rules = {rule.name: rule.threshold for rule in visitor.farm.call("Alerts.ListAlertRules").rules}
    assert (rules["fever"], rules["body_temp"]) == (40, 1)
    assert "is 1.8 °F above" in visitor.text("settings") and "is at 104 °F" in visitor.text("settings")
    assert "between 98.6 and 111.2 °F" in words(visitor.post("settings/rule", rule="fever", threshold=40))


def test_a_weight_in_pounds_comes_back_as_it_was_given(visitor):
    visitor.post("settings/units", units="us")
    visitor.post(
        "import", files={"file": ("w.csv", "animal,date,weight_lb\n007,2026-06-14,1412")}, action="import"
    )
    assert visitor.rows("herd", download=1)[0]["weight_lb"] == "1412.0"
