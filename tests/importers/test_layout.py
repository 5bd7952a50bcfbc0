"""What a file's headings and spacing say, and what is asked when they do not say enough."""

import pytest

from herdline.domain.errors import InvalidError
from tests.importers.makers import NOAA_IMPERIAL
from tests.importers.reading import read, workbook
from tests.rig import iso, us

T = "2026-03-14 08:00"
HOUR_US = 3_600_000_000


@pytest.mark.parametrize(
    ("text", "options", "column", "expected"),
    [
        (
            f"Cow,When,Live Wt\n7,{T},1000",
            {"map": ("when=time", "Live Wt=weight_kg:lb")},
            "weight_kg",
            453.59237,
        ),
        (f"Animal ID,Timestamp,Weight (lbs)\n7,{T},1000", {}, "weight_kg", 453.59237),
        (f"animal,time,weight\n,,lb\n7,{T},1000", {}, "weight_kg", 453.59237),
        (f"animal,time,weight\n7,{T},1000 lb", {}, "weight_kg", 453.59237),
        (f"time,Temperature °F\n{T},-40", {"barn": "B"}, "temp_c", -40),
        (f"time,T\n{T},101.3", {"map": ("T=body_temp_c:°F",), "animal": "7"}, "body_temp_c", 38.5),
        (f"time,x (m/s²),y (m/s²),z (m/s²)\n{T},0,0,9.80665", {"animal": "7"}, "z_g", 1),
        ("animal,time,Rumination (h)\n7,2026-03-14,8.5", {}, "rumination_min", 510),
        (f"barn,time,humidity\nB,{T},0.65", {"map": ("humidity=rh_pct:fraction",)}, "rh_pct", 65),
        (f"EID,time,weight_kg\n982 000123456789,{T},5", {}, "animal", "982000123456789"),
        (f"animal,time,weight_kg,water_l\n7,{T},500,20", {"kind": "water"}, "water_l", 20),
    ],
)
def test_a_vendors_headings_and_units_become_herdlines(text, options, column, expected):
    assert read(text, **options)[column] == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"animal,time,Live Wt\n7,{T},500", r'"Live Wt"\) match no kind.*--map'),
        (f"animal,time,barn,breed,Live Wt\n7,{T},B,Angus,500", "match no kind"),
        (f"animal,time\n7,{T}", "match no kind"),
        (f"animal,time,Wiederkauen,Battery\n7,{T},40,90", "match no kind"),
        (
            f"animal,time,weight\n7,{T},500",
            '"weight" names no unit: add --map "weight=weight_kg:kg" with one of kg, lb',
        ),
        (f"animal,time,weight_kg\n,,lb\n7,{T},500", 'has "lb" under it'),
        (f"animal,time,weight_kg,water_l\n7,{T},500,20", "fit water and weights.*--kind"),
        (f"device,time,temp_c\nS,{T},20", "fit climate and weather.*--kind"),
        (f"animal,time,weight_kg,Weight_kg\n7,{T},500,510", "both stand for weight_kg"),
        (f"time,co2_ppm\n{T},900", "--barn NAME"),
        (f"time,x_g,y_g,z_g\n{T},0,0,1", "--animal NAME"),
        ("animal,weight_kg\n7,500", "needs a column for time"),
        (f"barn,time,humidity\nB,{T},0.65", "fractions"),
        (f"place,time,temp_c\nA,{T},1\nB,{T},2\nC,{T},3", 'if "place" tells them apart'),
        ("animal,time,feed_kg\n7,2026-03-14,5\n7,2026-03-14,6", "same animal and day"),
        (
            "animal,time,x_g,y_g,z_g\n" + "".join(f"7,{T},0,0.{n},1\n" for n in range(10)),
            "each sample needs its own",
        ),
        ("animal,time,x_g,y_g,z_g\n" + "".join(f"7,{T}:00.{n:02},0,0,9.8\n" for n in range(100)), "m/s²"),
        (f'animal,time,weight_kg\n"7,{T},500\n8,{T},500', "row 2: a cell opens with"),
        (f"animal,time,weight_kg\nBl\xe5,{T},500".encode("cp1252"), "--encoding cp1252"),
        ("animal,time,x_g,y_g,z_g\n" + "".join(f"7,{1773493500 + n},0,0,1\n" for n in range(200)), "at 1 Hz"),
        (f"animal,time,weight_kg\n7,{T},500\n\nanimal,time,water_l\n7,{T},20", "row 4 starts a table"),
        ("", "empty"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_with_the_way_out(text, message):
    with pytest.raises(InvalidError, match=message):
        read(text)


def test_no_column_is_left_out_unseen():
    got = read(
        f"animal,time,feeding_min,ruminaton_min,feedings,,Notes\n7,{T},5,6,2,9,x",
        map=("Notes=", "Wt="),
        period="1h",
    )
    assert got.rows == [{"animal": "7", "time_us": us(T), "period_s": 3600, "feeding_min": 5}]
    assert '--map "ruminaton_min=rumination_min"' in got.notes
    assert all(part in got.notes for part in ('"feedings"', '"number 6"', '"Wt=" matches no heading'))
    assert "Notes" not in got.notes


def test_a_key_that_first_appears_on_the_last_line_is_read():
    lines = [f'{{"animal": {n}, "time": "{T}", "water_l": 5}}' for n in range(1, 200)]
    got = read("\n".join([*lines, "{oops", f'{{"animal": 0, "time": "{T}", "duration_s": 9}}']), "w.jsonl")
    assert (got["duration_s"][-1], list(got.rejects)) == (9, [200])


def test_a_quote_in_mid_cell_and_a_cell_of_two_lines_lose_no_row():
    got = read(f'animal,time,weight_kg,note\n7,{T},1,5" horn\n8,{T},2,"two\nlines"\n9,{T},-3,6" horn\n')
    assert (got["animal"], list(got.rejects)) == (["7", "8"], [4])


def test_the_named_encoding_is_used():
    assert read(f"animal\ttime\tweight_kg\nBlå\t{T}\t5".encode("utf-16"), encoding="utf-16")["animal"] == [
        "Blå"
    ]


def test_a_workbook_with_two_sheets_of_readings_asks_which():
    rows = [("animal", "time", "weight_kg"), ("7", T, 500)]
    content = workbook(
        About=[("Weighings of 2026",), ("Date", "Notes")], March=rows, April=[*rows[:1], ("8", T, 400)]
    )
    with pytest.raises(InvalidError, match=r'March, April all hold readings.*--sheet "March"'):
        read(content, "w.xlsx")
    assert read(content, "w.xlsx", sheet="April")["animal"] == ["8"]


def spaced(column, hours, value=5, **options):
    times = (iso(us("2026-03-10") + round(hour * HOUR_US)) for hour in hours)
    return read(f"animal,time,{column}\n" + "".join(f"7,{time},{value}\n" for time in times), **options)


HOURLY, DAILY = (us("2026-03-01T05:00"), 3600), (us("2026-03-01T12:00"), 86_400)


@pytest.mark.parametrize(
    ("column", "hours", "stored", "period_s"),
    [
        ("water_l", range(48), None, 3600),
        ("water_l", [h + 0.28 + h % 3 / 200 for h in range(48) if h != 20], None, 3600),
        ("water_l", [8, 9, 10], None, 3600),
        ("water_l", [8, 9, 10], (HOURLY[0], 0), 0),
        ("water_l", [8, 12, 16], None, 0),
        ("water_l", [24 * day + hour for day in range(9) for hour in (8, 12, 16)], None, 0),
        ("water_l", [72 * day + hour for day in range(9) for hour in (8, 9)], None, 0),
        ("water_l", [8.21, 8.71], None, 0),
        ("water_l", [8], None, 0),
        ("water_l", [8], HOURLY, 3600),
        ("water_l", [0], HOURLY, 3600),
        ("water_l", [8, 13, 17], HOURLY, 3600),
        ("water_l", [8.21], HOURLY, 0),
        ("dmi_kg", [0], None, 86_400),
        ("dmi_kg", [12, 36], None, 86_400),
        ("dmi_kg", [12], DAILY, 86_400),
        ("steps", [8], HOURLY, 3600),
        ("steps", [8, 10, 12], None, 7200),
        ("steps", [8, 8.25, 9, 9.25], None, 900),
        ("body_temp_c", [8.1, 9.7, 15], None, 0),
    ],
)
def test_spacing_and_the_farms_readings_tell_periods_from_visits(column, hours, stored, period_s):
    assert set(spaced(column, hours, 38, stored=stored)["period_s"]) == {period_s}


def test_a_date_alone_is_a_day_even_in_one_row_or_across_a_clock_change():
    assert read("animal,time,feeding_min\n7,2026-03-14,45", stored=HOURLY)["period_s"] == [86_400]
    days = "".join(f"7,2026-03-{day} 06:00,9\n" for day in range(27, 32))
    assert set(read(f"animal,time,dmi_kg\n{days}", zone="Europe/Rome")["period_s"]) == {86_400}


@pytest.mark.parametrize(
    ("column", "hours", "stored"),
    [
        ("water_l", [8, 32], HOURLY),
        ("feeding_min", [0], None),
        ("steps", [8], None),
        ("steps", [8.25], (us("2026-03-10T08:00"), 3600)),
        ("steps", [8, 8.3, 8.37, 9.9], None),
    ],
)
def test_an_unclear_period_is_asked_for(column, hours, stored):
    with pytest.raises(InvalidError, match="--period 1h"):
        spaced(column, hours, stored=stored)
    assert set(spaced(column, hours, stored=stored, period="1h")["period_s"]) == {3600}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (f"7,{T},1000", "animal,time,weight_kg:lb"),
        (f"7;x;{T};453,59237", "animal,,time,weight_kg"),
        (f"Waage\n\nKuh;Zeit;Gewicht\n7;{T};1000", "animal,time,weight_kg:lb"),
        (f"Report of 2026\nanimal,time,water_l\n7,{T},1000", "animal,time,weight_kg:lb"),
    ],
)
def test_columns_are_named_by_position_with_or_without_a_heading_row(text, columns):
    got = read(text, columns=columns)
    assert (got.rejects, got.rows) == ({}, [{"animal": "7", "time_us": us(T), "weight_kg": 453.59237}])


def test_a_first_row_of_data_is_never_lost_to_columns():
    assert read("Daisy,\nRose,Angus", columns="animal,breed")["animal"] == ["Daisy", "Rose"]
    assert read("Daisy\nRose", columns="animal")["animal"] == ["Daisy", "Rose"]
    got = read(workbook(w=[(7, T, 500, "x"), (8, T, 400)]), "w.xlsx", columns="animal,time,weight_kg")
    assert (got["row"], '"number 4"' in got.notes) == ([1, 2], True)


def test_the_date_option_dates_a_weigh_day_but_not_a_dated_file():
    assert read("animal,weight_kg\n7,500", date="2026-03-14")["time_us"] == [us("2026-03-14")]
    got = read("animal,time,end,behavior\n7,8:00,8:05,grazing", date="2026-03-14")
    assert (got["time_us"], got["end_us"]) == ([us(T)], [us("2026-03-14T08:05")])
    for text, date in (("animal,date,weight_kg\n7,2026-03-15,5", "2026-03-14"), ("animal\n7", "14/03/2026")):
        with pytest.raises(InvalidError, match="--date"):
            read(text, date=date)


def test_delimited_text_that_is_named_as_a_workbook_is_read():
    assert read(f"animal\ttime\tweight_kg\n7\t{T}\t500", "w.xls")["weight_kg"] == [500]


def test_the_dates_option_reaches_an_agencys_file():
    got = read(NOAA_IMPERIAL.replace("2025-07-01T", "01/07/2025 "), dates="dmy")
    assert got["time_us"][0] == us("2025-07-01T10:40")
