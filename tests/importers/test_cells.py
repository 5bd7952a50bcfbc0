"""Times, numbers and ids, one spelling at a time."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

from herdline.domain.errors import InvalidError
from herdline.domain.ids import clean_id
from tests.importers.reading import parquet, read, workbook
from tests.rig import us

WHEN = datetime.fromisoformat("2026-03-14T08:00")


def weighed(times=("2026-03-14",), weights=("500",), separator=";", **options):
    rows = [
        f'A{at}{separator}"{times[at % len(times)]}"{separator}"{weights[at % len(weights)]}"'
        for at in range(max(len(times), len(weights)))
    ]
    return read("\n".join([separator.join(["animal", "time", "weight_kg"]), *rows]), **options)


def test_each_usual_spelling_of_a_time_is_that_time():
    expected = {
        "2026-03-14T14:05+01:00": [
            *("2026-03-14 14:05", "2026-03-14T14:05:00.000", "2026/3/14 14:05", "2026.03.14 14.05.00"),
            *("14/03/2026 14:05", "14.03.2026, 14:05:00", "14-3-2026 2:05 PM", "14 Mar 2026 14:05"),
            *(
                "Sat, 14 March 2026 2:05:00 p.m.",
                "March 14th, 2026 14:05",
                "14-Mar-26 14:05",
                "14MAR2026 14:05",
            ),
            *("20260314T140500", "202603141405", "46095.586805556", "46095,58681", "2026-03-14T13:05:00Z"),
            *(
                "2026-03-14 13:05 UTC",
                "2026-03-14T08:05:00-0500",
                "2026-03-14 18:35+05:30",
                "2026-03-14 15:05 GMT+2",
            ),
            *("1773493500", "1773493500000", "20260314T130500Z"),
        ],
        "2026-03-14T00:00+01:00": [
            "2026-03-14",
            "20260314",
            "46095",
            "14/3/2026 12:00 AM",
            "2026-03-13 24:00",
        ],
        "2026-03-14T12:00:00.025+01:00": ["14/03/2026 12:00:00,025 pm"],
    }
    for moment, spellings in expected.items():
        got = weighed(spellings, zone="Europe/Rome")
        assert got.rejects == {}
        assert dict(zip(spellings, got["time_us"], strict=True)) == dict.fromkeys(spellings, us(moment))


@pytest.mark.parametrize(
    ("dates", "options", "first"),
    [
        (["03/04/2026", "13/04/2026"], {}, "2026-04-03"),
        (["03/04/2026", "03/14/2026"], {}, "2026-03-04"),
        (["03/04/2026"], {"dates": "dmy"}, "2026-04-03"),
        (["03/04/2026"], {"dates": "mdy"}, "2026-03-04"),
        (["03.04.2026"], {}, "2026-04-03"),
        (["14/03/26"], {}, "2026-03-14"),
        (["04/04/2026"], {}, "2026-04-04"),
        (["03/04/25", "14/04/25"], {}, "2025-04-03"),
        (["25/04/03", "25/04/14"], {"dates": "ymd"}, "2025-04-03"),
    ],
)
def test_day_and_month_follow_the_files_clue_or_the_option(dates, options, first):
    assert weighed(dates, **options)["time_us"][0] == us(first)


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["03/04/2026"], r'row 2: the date "03/04/2026" is ambiguous.*--dates dmy or --dates mdy'),
        (["25/04/03", "25/04/14"], "--dates dmy or --dates ymd"),
        (["26/03/14"], "--dates dmy or --dates ymd"),
        (["13/04/2026", "04/14/2026"], "day first in some rows"),
    ],
)
def test_an_ambiguous_date_names_the_option(dates, message):
    with pytest.raises(InvalidError, match=message):
        weighed(dates)


def test_a_date_column_and_a_time_column_make_one_time():
    got = read("Animal,Date,Time,Weight (kg)\nA,14/03/2026,8:00,500\nB,14/03/2026,43000,500")
    assert (got["time_us"], list(got.rejects)) == ([us("2026-03-14T08:00")], [3])
    rows = [("animal", "date", "time", "weight_kg"), ("A", date(2026, 3, 14), time(8), 500)]
    assert read(workbook(w=rows), "w.xlsx")["time_us"] == [us("2026-03-14T08:00")]


def test_the_files_clock_comes_from_its_heading_or_the_option():
    text = "animal,{},weight_kg\nA,2026-06-01 08:00,500"
    assert read(text.format("Time (UTC)"), zone="Europe/Rome")["time_us"] == [us("2026-06-01T08:00")]
    assert read(text.format("time"), zone="Europe/Rome", timezone="+01:00")["time_us"] == [
        us("2026-06-01T07:00")
    ]


NIGHT = "barn,time,temp_c\n" + "".join(
    f"B,2025-10-26 {clock},{at}\n"
    for at, clock in enumerate(["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"])
)


@pytest.mark.parametrize(
    ("rows", "minutes"),
    [
        ("A01:30 A02:00 A02:30 A02:00 A02:30 A03:00", [90, 120, 150, 180, 210, 240]),
        ("A01:00 B01:00 A02:00 B02:00 A02:00 B02:00", [60, 60, 120, 120, 180, 180]),
        ("A01:10 B01:20 A01:30 B02:40 A02:05 B03:00", [70, 80, 90, 160, 185, 240]),
        ("A01:30 A02:00 A02:30 A03:00", [90, 240]),
        ("A01:30 A02:00 A02:00 A02:30 A02:30 A03:00", [90, 240]),
        ("A03:00 A02:30 A02:00 A02:30 A02:00 A01:30", [240, 90]),
        ("A01:50 A02:40 B02:10 B03:10", [110, 250]),
        ("A01:50 A02:10 A02:10 A03:10", [110, 250]),
    ],
)
def test_the_repeated_hour_follows_the_rows_order_or_is_rejected_with_the_option(rows, minutes):
    lines = [f"{row[0]},2025-10-26 {row[1:]},20" for row in rows.split()]
    got = read("\n".join(["barn,time,temp_c", *lines]), zone="Europe/Rome")
    assert got["time_us"] == [us("2025-10-25T22:00") + 60_000_000 * minute for minute in minutes]
    assert len(got.rejects) == len(lines) - len(minutes)
    assert all("clock change repeats: add --repeated-hour" in reason for reason in got.rejects.values())


@pytest.mark.parametrize(
    ("choice", "half_hours"),
    [("order", [0, 1, 2, 3, 4, 5]), ("first", [0, 1, 2, 1, 2, 5]), ("second", [0, 3, 4, 3, 4, 5])],
)
def test_the_option_places_the_repeated_hour(choice, half_hours):
    got = read(NIGHT, zone="Europe/Rome", repeated_hour=choice)
    assert got["time_us"] == [us("2025-10-25T23:30") + 1_800_000_000 * half for half in half_hours]


def test_a_skipped_time_is_rejected_but_a_date_whose_midnight_is_skipped_is_not():
    assert "--timezone +01:00" in weighed(["2026-03-29 02:30"], zone="Europe/Rome").rejects[2]
    assert weighed(["2025-09-07"], zone="America/Santiago")["time_us"] == [us("2025-09-07T01:00-03:00")]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["512,5", "1.234,5", "1\u00a0234,5", "1.234", "1,234"], {}, [512.5, 1234.5, 1234.5, 1234, 1.234]),
        (["512.5", "1,234.5", "1'234.5", "1.234", "1,234"], {}, [512.5, 1234.5, 1234.5, 1.234, 1234]),
        (["1.234"], {"separator": ","}, [1.234]),
        (["512,250", "498,125"], {}, [512.25, 498.125]),
        (["1,234"], {"decimal": "comma"}, [1.234]),
        (["1,234"], {"decimal": "point"}, [1234]),
        (
            ["5.1e2", " 512 kg", "1000 lb", "1.250 kg", "\uff15\uff11\uff12"],
            {},
            [510, 512, 453.59237, 1.25, 512],
        ),
    ],
)
def test_each_usual_spelling_of_a_number_is_that_number(cells, options, expected):
    assert weighed(weights=cells, **options)["weight_kg"] == expected


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_a_mark_that_may_be_either_names_the_option(cell, separator):
    with pytest.raises(InvalidError, match=r"row 3: .*--decimal point or --decimal comma"):
        weighed(weights=["950", cell], separator=separator)


def test_impossible_values_and_times_are_rejected_by_row_and_the_rest_go_in():
    got = read(
        "Herd export\n\nanimal,time,feeding_min,period_s\nA,2026-03-14 08:00,30,3600\n\n"
        "B,2026-03-14 08:00,NaN,3600\nC,2026-03-14 08:00,-1,3600\nD,2026-03-14 08:00,70,3600\n"
        "E,1970-01-01 00:00,5,3600\nF,2027-03-14 08:00,5,3600\nG,2026-02-30 08:00,5,3600\n"
        "H,2026-03-14 08:00,about 5,3600\n9.82E+14,2026-03-14 08:00,5,3600\nI,2026-03-14 08:00,5,5,3600\n"
        "J,2026-03-14 08:00,5,inf\nK,2026-03-14 08:00,n/a,3600\nTotal,,105,\n"
    )
    causes = ["NaN", "outside", "does not fit", "before 1990", "future", "not a time", "not a number"]
    causes += ["lost its digits", "more cells", "period_s"]
    assert got["animal"] == ["A"]
    assert list(got.rejects) == list(range(6, 16))
    assert [
        cause for cause, reason in zip(causes, got.rejects.values(), strict=True) if cause not in reason
    ] == []
    assert "no value, skipped: 1 (row 16)" in got.notes


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *(
            (tag, "982000123456789")
            for tag in ("982 000123456789", "982.000123456789", "982-000-123-456-789")
        ),
        ("982000123456789.0", "982000123456789"),
        ("040 000123456789", "040000123456789"),
        *((same, same) for same in ("007", "NA", "12-345", "1.10", "3E12", "UK 123456 700001")),
        ("1,001", "1001"),
        ("Zoe\u0301", "Zo\u00e9"),
        ("\uff21\uff10\uff17", "A07"),
        ("\uff19\uff18\uff12\u3000000123456789", "982000123456789"),
    ],
)
def test_an_id_is_text_but_a_tag_matches_without_its_separators(text, name):
    assert clean_id("animal", text) == name


@pytest.mark.parametrize(("other", "how"), [("FAN", "letter case"), ("fan.", "a period at the end")])
def test_names_that_are_nearly_the_same_are_kept_apart_with_a_note(other, how):
    found = read(f"barn,time,event\nA,2026-03-14 08:00,fan\nA,2026-03-14 09:00,{other}\n")
    assert found["event"] == ["fan", other] and f"differ only in {how}" in found.notes


@pytest.mark.parametrize("text", ["9.82E+14", "9,82E+14", "9.82123e14", "982123000000000", "#N/A"])
def test_an_id_that_a_spreadsheet_ruined_is_refused(text):
    with pytest.raises(InvalidError, match="spreadsheet"):
        clean_id("animal", text)


def test_ids_that_were_stored_as_numbers_keep_their_digits_or_are_rejected():
    same = {"time": [WHEN] * 2, "weight_kg": pl.Series([17.7, 20], dtype=pl.Float32)}
    got = read(parquet(animal=[982000123456789.0, 12.5], **same), "w.parquet")
    assert (got["animal"], got["weight_kg"]) == (["982000123456789", "12.5"], [17.7, 20])
    got = read(parquet(animal=pl.Series([7, 982000123456789], dtype=pl.Float32), **same), "w.parquet")
    assert got["animal"] == ["7"]
    assert "lost its digits" in got.rejects[2]
    line = '{"animal": 12345678901234567890, "time": "2026-03-14", "weight_kg": 5}'
    assert read(line, "w.jsonl")["animal"] == ["12345678901234567890"]


def test_a_workbooks_cells_are_what_a_person_sees():
    rows = [
        ("barn", "time", "rh_pct"),
        ((7, "000"), WHEN, (0.655, "0.0%")),
        (982000123456789, WHEN, 70),
        ("B", WHEN, "#DIV/0!"),
    ]
    got = read(workbook(climate=rows), "c.xlsx")
    assert (got["barn"], got["rh_pct"]) == (["007", "982000123456789"], [65.5, 70])
    assert got.rejects == {4: 'rh_pct "#DIV/0!" is not a number'}


def test_a_workbook_tells_midnight_from_a_date_and_keeps_its_durations():
    def water(when):
        rows = [
            (),
            (None, "animal", "time", "water_l", "duration_s"),
            (None, (7, "000"), when, 5, time(0, 1, 35)),
        ]
        got = read(workbook(w=rows), "w.xlsx", stored=(us("2026-03-01T05:00"), 3600))
        return got.table.select("row", "animal", "period_s", "duration_s").row(0)

    assert water(date(2026, 3, 14)) == (3, "007", 86_400, 95)
    assert water(WHEN.replace(hour=0)) == (3, "007", 3600, 95)


@pytest.mark.parametrize(
    ("name", "message"), [("percent.xls", "rh_pct:fraction"), ("padded.xls", "as .xlsx")]
)
def test_an_xls_format_that_changes_a_cells_meaning_is_not_passed_over(name, message):
    with pytest.raises(InvalidError, match=message):
        read((Path(__file__).parent / "cases" / name).read_bytes(), name)


def test_durations_and_decimals_are_numbers():
    typed = parquet(
        animal=["A"], time=[WHEN], water_l=[Decimal("1.250")], duration_s=[timedelta(seconds=313)]
    )
    for got in (
        read(typed, "w.parquet"),
        read("animal,time,water_l,duration_s\nA,2026-03-14 08:00,1.25,0:05:13"),
    ):
        assert (got["water_l"], got["duration_s"]) == ([1.25], [313])


def test_an_id_that_was_guarded_from_a_spreadsheet_is_itself():
    assert read('animal\n="007"\n\'=1+1')["animal"] == ["007", "=1+1"]
    assert read(parquet(animal=["'=1+1"]), "a.parquet")["animal"] == ["'=1+1"]


def test_a_stored_time_far_outside_our_era_is_rejected_by_row():
    times = pl.Series([2**62, -(2**62)]).cast(pl.Datetime("ms"))
    got = read(parquet(animal=["A", "B"], time=times, water_l=[5, 5]), "w.parquet", zone="Europe/Rome")
    assert ("future" in got.rejects[1], "before 1990" in got.rejects[2]) == (True, True)


def test_a_missing_label_from_r_is_no_label():
    got = read("animal,barn,breed,eid\nA,NA,NA,NA\nB,north,Angus,982 000123456789")
    assert got.rows == [
        {"animal": "A", "barn": None, "breed": None, "eid": None},
        {"animal": "B", "barn": "north", "breed": "Angus", "eid": "982000123456789"},
    ]


def in_every_format(**columns):
    table = pl.DataFrame(columns)
    yield read(table.write_csv())
    yield read(table.write_ndjson(), "w.jsonl")
    yield read(parquet(**columns), "w.parquet")
    yield read(workbook(w=[table.columns, *table.rows()]), "w.xlsx")


def test_an_offset_that_no_clock_has_is_refused_in_every_format():
    offsets = ["+14:00", "+99:99", "+05:99", "+23:00", "-15", "+1430", " GMT+19"]
    times = [f"2026-03-14T08:00:00{offset}" for offset in offsets]
    for got in in_every_format(animal=list("ABCDEFG"), time=times, weight_kg=[500] * 7):
        assert got["time_us"] == [us("2026-03-13T18:00")]
        assert ["is not a time" in reason for reason in got.rejects.values()] == [True] * 6


def test_a_boolean_is_no_number_and_costs_only_its_own_value_in_every_format():
    for got in in_every_format(
        barn=["A", "B"], time=["2026-03-14"] * 2, temp_c=[20, None], rh_pct=[True, False]
    ):
        assert got.rows == [{"barn": "A", "time_us": us("2026-03-14"), "temp_c": 20}]
        assert [reason.lower() for reason in got.rejects.values()] == [
            'rh_pct "true" is not a number; the other values were kept',
            'rh_pct "false" is not a number',
        ]


def test_a_boolean_or_a_list_is_no_name_and_no_time():
    cells = [
        ("true", '"2026-03-14"'),
        ('["7"]', '"2026-03-14"'),
        ('{"id": 7}', '"2026-03-14"'),
        ("7", "true"),
    ]
    lines = [f'{{"animal": {animal}, "time": {time}, "weight_kg": 5}}' for animal, time in cells]
    assert list(read("\n".join(lines), "w.jsonl").rejects) == [1, 2, 3, 4]
