"""Files laid out as loggers, scales and feed bins write them, with invented ids and values, into a real farm."""

from pathlib import Path

import polars as pl
import pytest

from herdline.domain.errors import InvalidError
from tests.importers.test_history import stored, upload
from tests.rig import us

CASES = Path(__file__).parent / "cases"
HOBO_C, HOBO_F = (
    "Temp, °C (LGR S/N: 555001, SEN S/N: 555001)",
    "Temp, °F (LGR S/N: 55500222, SEN S/N: 55500222, LBL: ridge)",
)


@pytest.fixture
def farm_in(rig):
    rig.clock.now_us = us("2026-09-01")
    return lambda zone: rig.farm("north", zone)


def send(farm, name, **options):
    return upload(farm, (CASES / name).read_bytes(), name, **options)


def every(first, seconds, count):
    return [us(first) + round(at * seconds * 1e6) for at in range(count)]


RIGHT = {
    "bolus_as_weather.xlsx": (
        ("Europe/Vienna", "activity", {"animal": "Q41", "period": "10min"}),
        {
            "animal": ["Q41"] * 6,
            "time_us": every("2026-01-12T06:03+01:00", 600, 6),
            "period_s": [600] * 6,
            "body_temp_c": [38.71, 38.94, 39.02, 35.4, 37.85, 38.66],
            "rumen_ph": [6.3] * 6,
        },
    ),
    "offset_in_heading.csv": (
        (
            "America/Chicago",
            "climate",
            {"barn": "calf", "map": ["Date Time, GMT-06:00=time", f"{HOBO_C}=temp_c"]},
        ),
        {
            "barn": ["calf"] * 3,
            "time_us": every("2025-07-15T00:00-05:00", 3600, 3),
            "temp_c": [24.6, 23.9, 23.1],
        },
    ),
    "animal_na.csv": (
        ("Europe/Amsterdam", "feed", {}),
        {
            "animal": ["P71", "P72"],
            "time_us": [us("2026-03-18T06:10+01:00"), us("2026-03-18T06:48+01:00")],
            "period_s": [0, 0],
            "feed_kg": [0.31, 0.4],
        },
    ),
    "unread_tag_zero.csv": (
        ("America/Vancouver", "feed", {}),
        {
            "animal": ["301", "302"],
            "time_us": [us("2026-03-16T04:10:12-07:00"), us("2026-03-16T05:44:02-07:00")],
            "period_s": [0, 0],
            "feed_kg": [1.2, 2.1],
        },
    ),
    "padded_eid.csv": (
        ("Pacific/Auckland", "weights", {}),
        {"animal": ["R13", "R14"], "time_us": [us("2026-07-27T00:00+12:00")] * 2, "weight_kg": [331.5, 347]},
    ),
    "blank_vid.csv": (
        ("Pacific/Auckland", "weights", {}),
        {"animal": ["R13", "R14"], "time_us": [us("2026-08-24T00:00+12:00")] * 2, "weight_kg": [338, 352.5]},
    ),
    "minutes_seconds.csv": (
        ("Europe/Zurich", "activity", {"animal": "K5", "map": ["Lying=resting_min"]}),
        {
            "animal": ["K5"] * 4,
            "time_us": every("2026-03-17T09:00+01:00", 60, 4),
            "period_s": [60] * 4,
            "resting_min": [1, 0.75, 0, 0.125],
            "steps": [0, 2, 9, 4],
        },
    ),
    "no_headings.csv": (
        ("Europe/London", "acceleration", {"animal": "L2", "columns": "time,x_g,y_g,z_g"}),
        {
            "animal": ["L2"] * 5,
            "time_us": every("2026-04-20T10:00+01:00", 0.1, 5),
            "x_g": [0.1, 0.11, 0.12, 0.13, 0.14],
            "y_g": [-0.9, -0.89, -0.88, -0.87, -0.86],
            "z_g": [0.3, 0.31, 0.32, 0.33, 0.34],
        },
    ),
    "date_in_name_260315.csv": (
        ("America/Vancouver", "feed", {"date": "2026-03-15"}),
        {
            "animal": ["301", "301", "302"],
            "time_us": [us(f"2026-03-15T{clock}-07:00") for clock in ("00:41:05", "17:20:11", "05:02:40")],
            "period_s": [0, 0, 0],
            "duration_s": [95, 188, 310],
            "feed_kg": [0.8, 1.5, 2.6],
        },
    ),
    "old_excel.xls": (
        (
            "Europe/Berlin",
            "activity",
            {"map": ["Kuh=animal", "Tag der Messung=date", "Uhrzeit=time", "Wiederkauen=rumination_min"]},
        ),
        {
            "animal": ["88"] * 3,
            "time_us": every("2026-03-17T00:00+01:00", 7200, 3),
            "period_s": [7200] * 3,
            "rumination_min": [41, 55, 62],
        },
    ),
    "plain_text.DAT": (
        ("Europe/Berlin", "water", {}),
        {
            "animal": ["301", "302"],
            "time_us": [us("2026-03-15T06:41:05+01:00"), us("2026-03-15T07:02:40+01:00")],
            "period_s": [0, 0],
            "water_l": [7.5, 11],
        },
    ),
    "long_heading.csv": (
        ("America/New_York", "climate", {"barn": "b1", "map": [f"{HOBO_F}=temp_c:F"]}),
        {"barn": ["b1"] * 2, "time_us": every("2026-01-20T06:00-05:00", 3600, 2), "temp_c": [5, 6]},
    ),
    "wrong_sheet.xlsx": (
        ("Europe/Copenhagen", "climate", {"barn": "s1", "map": ["Ch: 1 - Temperature (°C)=temp_c"]}),
        {"barn": ["s1"] * 3, "time_us": every("2026-05-18T09:00+02:00", 600, 3), "temp_c": [17.5, 17.75, 18]},
    ),
    "saturated_light.csv": (
        ("America/Denver", "climate", {}),
        {
            "barn": ["yard"] * 3,
            "time_us": every("2026-06-16T11:00-06:00", 3600, 3),
            "temp_c": [19.5, 22, 23.5],
            "light_lux": [88_000, None, 143_000],
        },
    ),
}
REJECTED = {"animal_na.csv": [3, 5], "unread_tag_zero.csv": [2, 4, 6], "saturated_light.csv": [3]}


@pytest.mark.parametrize("name", RIGHT)
def test_each_file_is_stored_as_it_was_meant(farm_in, name):
    (zone, kind, options), expected = RIGHT[name]
    farm = farm_in(zone)
    if kind == "weights":
        send(farm, "padded_eid_herd.csv")
    answer = send(farm, name, **options)
    assert (answer.kind, [reject.row for reject in answer.rejects]) == (kind, REJECTED.get(name, []))
    assert stored(farm, kind).select(list(expected)).to_dict(as_series=False) == expected
    assert set(stored(farm, "animals")["animal"]) == set(expected.get("animal", []))


def test_two_hourly_rows_cover_two_hours(farm_in):
    farm = farm_in("Europe/Berlin")
    send(farm, "two_hourly.csv")
    rows, written = stored(farm, "activity"), pl.read_csv(CASES / "two_hourly.csv").sort("animal", "time")
    assert rows["period_s"].to_list() == [7200] * 360
    assert rows["rumination_min"].to_list() == written["rumination_min"].to_list()


@pytest.mark.parametrize(
    ("name", "options", "parts"),
    [
        ("bolus_as_weather.xlsx", {}, ['--map "temperature °C=body_temp_c" and --animal']),
        ("no_headings.csv", {"animal": "L2"}, ["no heading row", "--columns"]),
        ("no_headings.csv", {"animal": "L2", "map": ["0.1=x_g", "-0.9=y_g", "0.3=z_g"]}, ["no heading row"]),
        ("date_in_name_260315.csv", {}, ['"0:41:05" have no date', "--date"]),
        ("long_heading.csv", {}, [f'"{HOBO_F}"']),
        ("long_heading.csv", {"map": [f"{HOBO_F[:40]}=temp_c:F"]}, ["matches no heading"]),
        ("wrong_sheet.xlsx", {}, ['the sheet "Events" and not Data', "--sheet"]),
    ],
)
def test_a_refusal_names_the_cause_and_the_way_out(farm_in, name, options, parts):
    farm = farm_in("Europe/Vienna")
    with pytest.raises(InvalidError) as refusal:
        send(farm, name, **options)
    assert [part for part in parts if part not in str(refusal.value)] == []
    assert not len(stored(farm, "weather"))
