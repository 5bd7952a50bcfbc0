"""Milk, tags, due dates and treatments under the headings that herd programs give them."""

import re
from datetime import date, datetime

import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.importers.headings import Vocabulary
from herdline.importers.units import unit_names
from tests.importers.reading import parquet, read, workbook
from tests.rig import us


@pytest.mark.parametrize(
    ("heading", "cell", "column", "expected"),
    [
        ("Milk Yield (kg)", "31.5", "milk_kg", 31.5),
        ("Yield lbs", "100", "milk_kg", 45.359237),
        ("Milk (L)", "10", "milk_kg", 10.3),
        ("Milk (kg/d)", "30", "milk_kg", 30),
        ("Milk", "10 litres", "milk_kg", 10.3),
        ("EC", "5.2", "conductivity_mscm", 5.2),
        ("Conductivity (µS/cm)", "5200", "conductivity_mscm", 5.2),
        *(
            (f"SCC {unit}", "250", "somatic_cells_per_ml", 250_000)
            for unit in ("(x1000)", "('000)", "(×10³ cells/mL)", "(1000/ml)", "(10^3/mL)", "(cells/µl)")
        ),
        ("Somatic cell count (cells/mL)", "250000", "somatic_cells_per_ml", 250_000),
        ("Lying time (h)", "11.5", "lying_min", 690),
        ("Lying time (h/day)", "11.5", "lying_min", 690),
        ("Lying time (hh:mm)", "11:30", "lying_min", 690),
        ("Lying (h)", "11:30", "lying_min", 690),
        ("Lying", "11:30:30", "lying_min", 690.5),
        ("lying_min", "11h 30m", "lying_min", 690),
        ("Lying (mm:ss)", "11:30", "lying_min", 11.5),
        ("Lying Bouts", "9", "lying_bouts", 9),
        ("Activity", "412", "activity_index", 412),
        ("Activity (min)", "412", "active_min", 412),
        ("pH", "6.2", "rumen_ph", 6.2),
        ("Temperature (°F)", "101.3", "body_temp_c", 38.5),
        ("Battery", "87", "battery_pct", 87),
        ("Battery level (%)", "9", "battery_pct", 9),
    ],
)
def test_a_usual_heading_and_unit_need_no_option(heading, cell, column, expected):
    got = read(f"Cow,Date,{heading}\n7,2026-03-14,{cell}")
    assert (got.rejects, got[column]) == ({}, [pytest.approx(expected)])


def test_every_declared_heading_stands_for_its_own_column():
    for number in (number for kind in kinds.KINDS.values() for number in kind.numbers):
        for heading in number.also:
            unit = next(iter(unit_names(number.name)), "")
            assert Vocabulary(()).meaning(f"{heading} {unit}").column == number.name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SCC\n7,2026-03-14,250", '"SCC" names no unit'),
        ("somatic_cells_per_ml\n7,2026-03-14,250", "somatic_cells_per_ml:1000/ml"),
        ("Yield\n7,2026-03-14,30", "kg, lb, g, l"),
        ("Milk (kg/day)\n7,2026-03-14 05:10,30", "an amount per day"),
        ("milk_kg\n7,2026-03-14,14\n7,2026-03-14,12", "same animal and day"),
        ("Temperature (°C)\n7,2026-03-14,21", "body_temp_c"),
    ],
)
def test_an_unclear_amount_is_asked_about(text, message):
    with pytest.raises(InvalidError, match=re.escape(message)):
        read(f"Cow,Time,{text}")


@pytest.mark.parametrize(
    ("headings", "cells", "kind", "left_out"),
    [
        ("Milk (kg),pH,Temperature °C", "14,6.7,38", "milk", ["pH", "Temperature °C"]),
        ("steps,Battery", "140,3.6", "activity", ["Battery"]),
        ("steps,Activity", "140,high", "activity", ["Activity"]),
        ("steps,Temperature °C", "140,24", "activity", ["Temperature °C"]),
        ("feed_kg,Protein (%)", "14,16", "feed", ["Protein (%)"]),
    ],
)
def test_a_heading_that_means_something_else_here_is_left_out(headings, cells, kind, left_out):
    got = read(f"Cow,Time,{headings}\n7,2026-03-14 05:10,{cells}\n7,2026-03-14 06:10,{cells}")
    assert (got.kind, re.findall('left out the column "(.*?)"', got.notes)) == (kind, left_out)


def test_hot_air_is_still_air():
    for headings, cells, options in (("temp_c,rh_pct", "39,20", {}), ("temp_c", "39", {"kind": "weather"})):
        got = read(f"time,{headings}\n2026-03-14 14:00,{cells}", **options)
        assert (got.kind, got["temp_c"]) == ("weather", [39])


def test_milkings_at_regular_hours_are_visits_and_dates_are_days():
    rows = "".join(f"7,2026-03-{day} {hour}:00,14\n" for day in range(10, 20) for hour in (5, 17))
    assert set(read(f"animal,time,milk_kg\n{rows}")["period_s"]) == {0}
    assert read("animal,time,milk_kg\n7,2026-03-14,28")["period_s"] == [86_400]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-09-21",
        "21/09/2026",
        "9/21/26",
        "21.09.2026",
        "21-Sep-26",
        "20260921",
        "46286",
        "2026-09-21T00:00+12:00",
    ],
)
def test_a_due_date_takes_any_form_of_date(cell):
    got = read(f"Cow,Due Date,Lactation\n7,{cell},2")
    assert (got.kind, got["due_date"], got["parity"]) == ("animals", ["2026-09-21"], [2])


def test_a_stored_date_is_the_day_that_its_own_clock_showed():
    midnight = pl.Series([us("2022-04-23T00:00+12:00")]).cast(pl.Datetime("us", "Pacific/Auckland"))
    got = read(parquet(animal=["7"], birth_date=midnight, due_date=[date(2026, 9, 21)]), "a.parquet")
    assert (got["birth_date"], got["due_date"]) == (["2022-04-23"], ["2026-09-21"])
    rows = [("animal", "due_date"), (7, datetime.fromisoformat("2026-09-21T00:00"))]
    assert read(workbook(herd=rows), "a.xlsx")["due_date"] == ["2026-09-21"]


def test_a_treatment_keeps_its_note_dose_and_withholding():
    got = read(
        "Cow;Date;Event;Remarks;Dosage;Milk withhold (h);Meat withdrawal\n"
        '7;14.03.2026;treatment;"left hind;\nswollen";20 mL;96;28 days\n'
        "7;14.03.2026;treatment;;5 mL;ask vet;28 days\n8;14.03.2026;calving;;;;"
    )
    assert got.table.select("note", "dose", "milk_withheld_days", "meat_withheld_days").rows() == [
        ("left hind;\nswollen", "20 mL", 4, 28),
        (None, None, None, None),
    ]
    assert got.rejects == {3: 'milk_withheld_days "ask vet" is not a number'}


def test_a_treatment_that_was_saved_again_with_other_spaces_is_the_same_one():
    text = "animal,time,event,dose\n7,2026-03-14,treatment,20 mL"
    assert read(text)["detail"] == read(text.replace(" ", "\u00a0"))["detail"] != [""]
