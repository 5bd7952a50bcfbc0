"""Files that come close to another meaning, and must not be given it."""

import pytest

from herdline.domain.errors import InvalidError
from tests.importers.reading import read
from tests.importers.test_history import stored, upload
from tests.rig import us


def test_one_row_an_animal_needs_its_period_until_the_farm_has_such_readings(farm):
    upload(farm, "animal,time,rumination_min\na,2026-03-14 05:00,20\na,2026-03-14 06:00,20")
    day = "animal,time,steps\na,2026-03-{0} 06:00,5000\nb,2026-03-{0} 06:00,5500"
    with pytest.raises(InvalidError, match="--period 1d"):
        upload(farm, day.format(14))
    upload(farm, day.format(14), period="1d")
    upload(farm, day.format(15))
    assert stored(farm, "activity").drop_nulls("steps")["period_s"].to_list() == [86_400] * 4


@pytest.mark.parametrize(("second", "period_s"), [("14 23:50", 0), ("15 00:10", 86_400)])
def test_two_visits_nearly_a_day_apart_are_not_days(second, period_s):
    got = read(f"animal,time,feed_kg\na,2026-03-14 00:10,2\na,2026-03-{second},1")
    assert got["period_s"] == [period_s] * 2


@pytest.mark.parametrize(
    "text",
    [
        "DateTimeUTC,temp_c\n2025-07-15 06:00,18",
        "Time (Z),temp_c\n2025-07-15 06:00,18",
        "time,temp_c,Time zone\n2025-07-15 06:00,18,UTC",
        "time,temp_c,tz\n2025-07-15 08:00,18,Europe/Rome",
    ],
)
def test_a_zone_in_a_heading_or_a_column_is_used(text):
    assert read(text, zone="America/Chicago", barn="b")["time_us"] == [us("2025-07-15T06:00")]


def test_a_bolus_just_after_a_drink_is_not_the_weather():
    text = "time,Temperature (C),pH\n2026-01-12 06:00,36.5,6.1\n2026-01-12 06:10,34.9,6.2"
    with pytest.raises(InvalidError, match="body_temp_c"):
        read(text)
    assert read(text, animal="a")["body_temp_c"] == [36.5, 34.9]


def test_a_tag_that_lost_its_first_zero_reaches_its_animal_and_no_tag_is_nobody(farm):
    upload(farm, "animal,eid\na,036000555000114")
    answer = upload(farm, "EID,time,weight_kg\n36000555000114,2026-03-14,300\nNo Tag,2026-03-14,310")
    assert (stored(farm, "weights")["animal"].to_list(), answer.rejected) == (["a"], 1)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("animal,date,Which,water_l\na,2026-03-14,x,45\na,2026-03-14,y,45", "device"),
        ("animal,date,Which,event\na,2026-03-14,x,treatment\na,2026-03-14,y,treatment", "state"),
    ],
)
def test_rows_that_differ_only_in_an_unknown_column_are_not_stored_as_one(text, column):
    with pytest.raises(InvalidError, match=f'--map "Which={column}"'):
        read(text)
    assert read(text, map=(f"Which={column}",))[column] == ["x", "y"]
    assert read(text.replace(",y,", ",x,")).rejects == {}


def test_a_collars_battery_comes_in_with_its_samples_and_goes_with_them(farm):
    rows = ["00:00.0,0,0,1,51", "00:00.1,0,0,1,50", "10:00.0,0,0,1,ERR", "20:30.0,,,,49", "30:00.0,0,0,1,"]
    text = "time,x_g,y_g,z_g,Battery (%)" + "".join(f"\n2026-03-14 08:{row}" for row in rows)
    answer = upload(farm, text, animal="a")
    assert (answer.accepted, [(reject.row, reject.partial) for reject in answer.rejects]) == (4, [(4, True)])
    levels = stored(farm, "battery").select("time_us", "battery_pct").rows()
    assert levels == [(us("2026-03-14T08:00"), 50), (us("2026-03-14T08:20"), 49)]
    farm.call("Corrections.UndoImport")
    assert not farm.call("Readings.ListReadings", kind="battery").batch.battery
