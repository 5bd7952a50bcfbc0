"""ActiGraph, NOAA and NASA files: made-up ones always, and the makers' own where they are at hand."""

import numpy as np
import polars as pl
import pytest

from herdline.domain.errors import InvalidError
from tests.importers.makers import (
    ACTILIFE,
    NASA_DAILY,
    NOAA_IMPERIAL,
    gt3x,
    packed_second,
    plain_second,
    record,
)
from tests.importers.reading import read
from tests.rig import us

AXES = ["x_g", "y_g", "z_g"]
HEAD, _, SAMPLES = ACTILIFE.partition("Accelerometer X,Accelerometer Y,Accelerometer Z\n")


@pytest.mark.parametrize(
    "text",
    [
        ACTILIFE,
        HEAD + SAMPLES,
        ACTILIFE.replace("d/M/yyyy", "M/d/yyyy").replace("3/4/2026", "4/3/2026"),
        ACTILIFE.replace("d/M/yyyy", "dd.MM.yyyy").replace("3/4/2026", "03.04.2026"),
        HEAD.replace("d/M/yyyy", "d-M-yyyy").replace("3/4/2026", "3-4-2026")
        + 'Accelerometer X,Accelerometer Y,Accelerometer Z\n"0,125","-0,5","1,004"\n0,0,0\n"0,25","-0,5","0,996"',
        HEAD.replace("10:00:00", "09:00:00")
        + "Timestamp,Accelerometer X,Accelerometer Y,Accelerometer Z\n"
        + "3/4/2026 10:00:00.000,0.125,-0.5,1.004\n3/4/2026 10:00:00.050,0.25,-0.5,0.996",
    ],
    ids=["plain", "no headings", "month first", "points", "decimal commas", "timestamps"],
)
def test_actilife_samples_get_their_times_and_filler_stays_a_gap(text):
    got, start_us = read(text, zone="Europe/Rome", animal="7"), us("2026-04-03T10:00+02:00")
    assert got.table.select("time_us", *AXES).rows() == [
        (start_us, 0.125, -0.5, 1.004),
        (start_us + 50_000, 0.25, -0.5, 0.996),
    ]


def test_actilife_epoch_counts_are_refused_as_such():
    with pytest.raises(InvalidError, match="epoch counts, not acceleration"):
        read(ACTILIFE.replace("00:00:00", "00:01:00"), animal="7")


def test_gt3x_has_both_packings_and_holds_still_only_through_idle_sleep():
    sleep = [record(0x03, 2, b"\x08"), record(0x03, 4, b"\x09")]
    log = [plain_second(0, (64, -128, 256)), packed_second(1, (-64, 128, -256)), *sleep, b"\0\0"]
    got = read(gt3x([*log, record(0x00, 5, b"Z"), plain_second(9, (0, 0, 256))]), "a.gt3x", animal="7")
    seconds = got.table.group_by((pl.col("time_us") - us("2026-03-14T07:00")) // 10**6, *AXES).len()
    assert sorted(seconds.rows()) == [
        (0, 0.25, -0.5, 1, 30),
        *((second, -0.25, 0.5, -1, 30) for second in (1, 2, 3)),
        (9, 0, 0, 1, 30),
    ]


def test_gt3x_unpacks_the_example_in_its_makers_description():
    log = [record(0x00, 0, bytes.fromhex("00 60 08 EB D0 07 00 9E BF 00 70 08 EB F0"))]
    counts = read(gt3x(log), "a.gt3x", animal="7").table.select(AXES) * 256
    assert counts.rows() == [(8, 6, -323), (9, 7, -321), (8, 7, -321)]


def test_a_damaged_gt3x_record_costs_only_its_own_second():
    log = [plain_second(second, (1, 2, 256)) for second in range(3)]
    got = read(gt3x([log[0], log[1][:-1] + b"?", log[2]]), "a.gt3x", animal="7")
    assert (len(got.table), got.rejects) == (60, {31: "a record of log.bin is damaged"})


def test_a_gt3x_file_in_an_unknown_packing_is_refused_not_taken_for_empty():
    with pytest.raises(InvalidError, match="no acceleration"):
        read(gt3x([record(0x1B, 0, bytes(135))]), "a.gt3x", animal="7")


def test_noaa_observations_are_converted_in_standard_time_with_rain_counted_once():
    got = read(NOAA_IMPERIAL, zone="America/New_York")
    assert got["time_us"] == [
        us(f"2025-07-01T{clock}-05:00") for clock in ("10:40", "10:53", "11:53", "12:53")
    ]
    assert (got["temp_c"], got["precip_mm"]) == ([30, 25, None, None], [None, 2.54, 0, None])
    assert (got["wind_ms"], got["pressure_hpa"]) == (
        [4.4704, None, 0, None],
        [pytest.approx(982.05, abs=0.01)] * 4,
    )


def test_nasa_days_take_the_headers_units_and_fill_value():
    got = read(NASA_DAILY, zone="America/Chicago")
    assert got["time_us"] == [us("1984-02-29T00:00-06:00"), us("1984-03-01T00:00-06:00")]
    assert (got["pressure_hpa"], got["radiation_wm2"], got["precip_mm"]) == (
        [972.5, None],
        [100, None],
        [4.8, 0],
    )
    assert (got["period_s"], '"GWETTOP"' in got.notes) == ([86_400] * 2, True)


def test_nasa_hours_are_in_solar_time():
    text = NASA_DAILY.split("YEAR")[0] + "YEAR,MO,DY,HR,T2M,PRECTOTCORR\n2025,7,1,13,30.5,4.8"
    assert read(text, zone="America/Chicago").rows == [
        {
            "time_us": us("2025-07-01T13:00-06:00"),
            "period_s": 3600,
            "temp_c": 30.5,
            "precip_mm": pytest.approx(0.2),
        }
    ]


def sample(real_data, name, **options):
    path = real_data / "samples" / name
    got = read(path.read_bytes(), path.name, "America/New_York", **options)
    assert got.rejects == {}
    return got


@pytest.mark.real_data
def test_actigraphs_own_files_agree_with_each_other(real_data):
    raw, logged, stamped = (
        sample(real_data, f"actigraph/{name}", animal="7").table
        for name in ("exampleRAW.csv", "example.gt3x", "actigraph_timestamped.csv")
    )
    assert (len(raw), len(logged), raw["time_us"][0]) == (10_800, 16_200, us("2019-02-14T08:58-05:00"))
    assert logged["time_us"][:10_800].equals(raw["time_us"])
    np.testing.assert_allclose(logged[:10_800, AXES], raw[AXES], atol=0.001)
    assert stamped["time_us"][0] == us("2018-06-14T12:08:39.725-04:00")
    with pytest.raises(InvalidError, match="epoch counts"):
        sample(real_data, "actigraph/example1sec.csv", animal="7")


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "day", "observations", "mm_per_unit"),
    [("noaa-lcd-v1-imperial.csv", "2020-01-02", 389, 25.4), ("noaa-lcd-v2-metric.csv", "2023-01-02", 386, 1)],
)
def test_noaas_hourly_rain_adds_up_to_its_own_daily_summary(real_data, name, day, observations, mm_per_unit):
    got = sample(real_data, f"weather/{name}").table
    file = pl.read_csv(real_data / "samples/weather" / name, infer_schema=False)
    summary = file.filter(pl.col("DATE").str.starts_with(day))["DailyPrecipitation"].drop_nulls().item()
    of_day = got.filter(pl.col("time_us").is_between(us(f"{day}T00:00-05:00"), us(f"{day}T23:59-05:00")))
    assert len(got) == observations
    assert of_day["precip_mm"].sum() == pytest.approx(float(summary) * mm_per_unit, rel=0.05)
    assert got["pressure_hpa"].is_between(940, 1010).all()


@pytest.mark.real_data
def test_nasas_own_files_are_one_day_each(real_data):
    doy, ymd = (sample(real_data, f"weather/nasa-power-daily-{form}.csv") for form in ("doy", "ymd"))
    assert doy["time_us"] == ymd["time_us"] == [us("1983-01-01T00:00-05:00")]
    assert (doy["pressure_hpa"], doy["temp_c_max"], ymd["period_s"]) == ([692.3], [-22.7], [86_400])
