"""The Import page's menus, sample files, and promise that it stores what it previewed."""

import html
import re

import pytest

from herdline.gateway.pages.import_samples import SAMPLES
from tests.pages.visiting import words


def hidden(response):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', response.text))


def offered(response):
    return set(map(html.unescape, re.findall(r'<option value="(.*?)"', response.text)))


def weights(farm):
    stored = farm.call("Readings.ListReadings", kind="weights").batch.weights
    return [(one.time.ToJsonString()[:10], round(one.weight_kg)) for one in stored]


def test_a_file_with_unknown_headings_gets_a_menu_for_each_column(visitor):
    file = {"file": ("w.csv", "Beast,When,Live Wt\n007,2026-06-14 18:00,1000\n")}
    asked = visitor.post("import", files=file)
    assert "name each with the menus below, or choose" in words(asked) and "--map" not in asked.text
    assert re.search(r"Beast .* 007 When .* Live Wt .* 1000", words(asked))
    chosen = ["Beast=animal", "When=time", "Live Wt=weight_kg:lb"]
    assert set(chosen) <= offered(asked)
    shown = visitor.post("import", files=file, map=chosen, **hidden(asked))
    assert re.findall(r'value="([^"]+)" selected', shown.text) == chosen
    visitor.post("import", files=file, map=chosen, action="import", **hidden(shown))
    assert weights(visitor.farm) == [("2026-06-14", 454)]


def test_the_menus_offer_the_farms_own_variables(visitor):
    gas = {"type": "amount", "unit": "g", "label": "<i>Gas"}
    visitor.farm.call("Declarations.SetVariable", name="methane_g", **gas)
    file = {"file": ("m.csv", "animal,time,CH4\n007,2026-06-14 18:00,31\n")}
    asked, chosen = visitor.post("import", files=file), ["CH4=methane_g"]
    assert set(chosen) <= offered(asked) and "&lt;i&gt;Gas, g" in asked.text
    shown = visitor.post("import", files=file, map=chosen, **hidden(asked))
    visitor.post("import", files=file, map=chosen, action="import", **hidden(shown))
    stored = visitor.farm.call("Readings.ListReadings", kind="animal_values").batch.animal_values
    assert [(one.variable, one.value) for one in stored] == [("methane_g", 31)]


def test_a_file_with_no_headings_gets_menus_too_and_keeps_its_first_row(visitor):
    file = {"file": ("w.csv", "007,wet,2026-06-13 18:00,500\n007,dry,2026-06-14 18:00,510\n")}
    asked, chosen = visitor.post("import", files=file), ["animal", "", "time", "weight_kg:kg"]
    assert asked.text.count('name="place"') == 4 and set(chosen) <= offered(asked)
    visitor.post("import", files=file, place=chosen, action="import")
    assert weights(visitor.farm) == [("2026-06-13", 500), ("2026-06-14", 510)]


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        (
            "animal,time,weight_kg\n007,03/04/2026,500",
            "choose “Day, month, year” or “Month, day, year” for the option “Date order”.",
        ),
        ("animal,time,feed_kg\n007,0:41:05,1", "as in “2026-03-31” for the option “Date”, or name"),
        ("time,steps\n2026-06-14 18:00,5", "“Animal” in its menu, or give it with the option “Animal”."),
        ("animal,time,Weight\n007,2026-06-14,500", 'choose “Weight, kg” in the menu of "Weight"'),
        ("animal,time,steps\n007,2026-06-14 18:00,5", "“1h” or “1d” for the option “Each row covers”."),
        ("007,2026-06-14 18:00,500", "name its 3 columns in order with the menus below."),
        ("animal,time,water_l\n007,2026-06-14 18:00,5", "the option “Each row covers” can change that."),
        (
            "animal,time,weight_kg\n007,2026-04-05 02:30,5",
            "or “Both, in order” for the option “Clock change”",
        ),
    ],
)
def test_advice_names_the_pages_own_fields(visitor, rows, advice):
    shown = words(visitor.post("import", files={"file": ("w.csv", rows)}, timezone="Australia/Sydney"))
    assert advice in shown and "--" not in shown


def test_an_option_changed_after_the_preview_gets_a_new_preview(visitor):
    file = {"file": ("w.csv", "animal,time,weight_kg\n007,03/04/2026 18:00,500\n")}
    shown = visitor.post("import", files=file, dates="dmy")
    again = visitor.post("import", files=file, dates="mdy", action="import", **hidden(shown))
    assert "nothing is stored yet" in words(again) and weights(visitor.farm) == []
    visitor.post("import", files=file, dates="mdy", action="import", **hidden(again))
    assert weights(visitor.farm) == [("2026-03-04", 500)]


def test_the_next_file_starts_with_fresh_options(visitor):
    rows, pounds = "animal,time,Weight\n007,2026-06-14 18:00,500 kg\n", "Weight=weight_kg:lb"
    first = visitor.post("import", files={"file": ("a.csv", rows.replace(" kg", ""))}, map=pounds)
    second = visitor.post("import", files={"file": ("b.csv", rows)}, map=pounds, **hidden(first))
    assert "226.79" in words(first) and "18:00:00+10:00 500.0" in words(second)


@pytest.mark.parametrize("units", ["metric", "us"])
def test_each_sample_file_imports_as_it_is(visitor, units):
    visitor.post("settings/units", units=units)
    for kind, rows in SAMPLES.items():
        content = visitor.get("import/sample", kind=kind).content
        result = visitor.farm.call("Imports.ImportFile", name="s.csv", encoded=content)
        assert (result.kind, result.accepted, result.rejected) == (kind, len(rows), 0)
        assert all(column.column for column in result.columns)
    assert weights(visitor.farm)[0] == ("2026-06-07", 610)
