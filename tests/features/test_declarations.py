"""A farm's own variables and features, from their declaration to their deletion."""

import io
import json
import zipfile

import polars as pl
import pytest

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US
from herdline.features.views import ANIMAL_DAILY
from herdline.history.corrections import removed
from herdline.history.operations import retention
from herdline.service.features import declarations
from herdline.wire.decode import decode
from herdline.wire.times import stamp
from tests.rig import NOW_US, iso, us


def declare(farm, name="methane_g", type="amount", **more):
    return farm.call("Declarations.SetVariable", name=name, type=type, **more)


def add(farm, variable, transform, window="", view="animal_daily"):
    fields = {"view": view, "variable": variable, "transform": transform, "window": window}
    return farm.call("Declarations.AddFeature", **fields).name


def value(time, number, variable="methane_g", animal="007", **more):
    return {
        "animal": animal,
        "time": iso(us(f"2026-06-{time}")),
        "variable": variable,
        "value": number,
        **more,
    }


def newest(farm, view="animal_daily", subject="007"):
    farm.drain()
    return farm.online(view)[subject][1]


def stored(farm):
    found = farm.call("Readings.ListReadings", kind="animal_values").batch.animal_values
    return sorted((one.variable, one.value) for one in found)


@pytest.fixture
def cow(farm):
    """Her methane adds up to 30, 70 and 50 on the last three days, and her score averages 3.5 on the last."""
    declare(farm, unit="g", high=2000)
    declare(farm, "score", "level", low=1, high=5)
    visits = [value("12T08:00", 30), value("13T08:00", 30, device="a"), value("13T09:00", 40, device="b")]
    scores = [value("14T08:00", 3, "score"), value("14T09:00", 4, "score")]
    farm.send(animal_values=[*visits, value("14T08:00", 50), *scores])
    return farm


def test_amounts_add_up_levels_are_averaged_and_a_new_feature_has_its_past(cow):
    assert (newest(cow)["methane_g"], newest(cow)["score"]) == (50, 3.5)
    assert newest(cow, "animal_hourly") == {"score": 4}

    name = add(cow, "methane_g", "sum", "2d")
    assert (name, newest(cow)[name]) == ("methane_g_sum_2d", 120)
    assert cow.features("animal_daily")[name].to_list() == [30, 100, 120]
    (series,) = cow.call("Features.ListFeatures", view="animal_daily", features=[name]).series
    assert [bucket.mean for bucket in series.buckets] == [30, 100, 120]

    cow.send(animal_values=[value("13T09:00", 45, device="b")])
    assert newest(cow)[name] == 125


def test_features_over_built_in_variables_need_no_variable_of_ones_own(farm):
    days = [iso(us(f"2026-06-{day:02}")) for day in (1, 5, 14)]
    farm.send(
        water=[
            {"animal": "007", "time": day, "period_s": 86400, "water_l": 10 + at}
            for at, day in enumerate(days)
        ],
        weather=[{"time": day, "period_s": 86400, "temp_c": 30, "rh_pct": 60} for day in days],
    )
    assert add(farm, "water_l", "mean", "10d") and add(farm, "thi", "lag", "9d", "farm_weather")
    assert newest(farm)["water_l_mean_10d"] == 11.5
    assert newest(farm, "farm_weather", "")["thi_lag_9d"] == pytest.approx(80.02, abs=0.005)


def test_a_barns_meters_add_up_its_sensors_are_averaged_and_neither_raises_an_alert(farm):
    declare(farm, "power_kwh", subject="barn")
    declare(farm, "noise_db", "level", subject="barn")
    name = add(farm, "power_kwh", "sum", "1h", "barn_climate")
    rows = [
        {"barn": "east", "device": device, "time": iso(NOW_US - 3 * HOUR_US - step * 10 * MINUTE_US)}
        | {"variable": variable, "value": number}
        for step in range(60)
        for device, number in (("a", 1), ("b", 2))
        for variable in ("power_kwh", "noise_db")
    ]
    farm.send(barn_values=rows)
    assert newest(farm, "barn_climate", "east") == {"power_kwh": 3, "noise_db": 1.5, name: 18}
    assert not farm.call("Alerts.ListAlerts").alerts


def test_each_bad_value_is_rejected_by_name_and_another_farms_variable_is_unknown(rig, cow):
    declare(cow, "noise_db", "level", subject="barn")
    rows = [value("14T10:00", 9, "score"), value("14T10:00", 1, "noise_db"), value("14T10:00", 2, "score")]
    encoded = json.dumps({"animal_values": rows}).encode()
    answer = cow.call("Readings.Ingest", encoded=encoded)
    assert (answer.accepted, [reject.index for reject in answer.rejects]) == (1, [0, 1])
    assert answer.rejects[0].reason == "score 9.0 is outside 1.0 to 5.0"
    assert answer.rejects[1].reason.startswith(
        '"noise_db" is not a declared variable of this farm\'s animals'
    )

    add(cow, "score", "max", "3d")
    for other in (rig.farm("south"), rig.farm("north", tenant="acme")):
        assert other.call("Readings.Ingest", encoded=encoded).accepted == 0
        assert not other.call("Declarations.ListDeclarations").ListFields()
        with pytest.raises(InvalidError, match="has no feature"):
            other.call("Features.GetFeatures", view="animal_daily", features=["score_max_3d"])


def test_a_change_keeps_what_it_leaves_out_and_reaches_the_features(cow):
    changed = cow.call("Declarations.SetVariable", name="methane_g", type="level")
    cow.call("Farms.UpdateFarm", settings={"ration_nem_mcal_kg": 1.5})
    assert (changed.unit, changed.high) == ("g", 2000)
    assert cow.call("Declarations.ListDeclarations").variables[0] == changed
    cow.send(animal_values=[value("14T09:00", 60)])
    assert newest(cow)["methane_g"] == 55
    with pytest.raises(ConflictError, match="delete it first"):
        declare(cow, subject="barn")


def test_bad_declarations_are_refused_with_their_cause(farm, monkeypatch):
    declare(farm)
    for fields, cause in (
        ({"name": "Methane"}, "lowercase"),
        ({"name": "a" * 41}, "40 characters"),
        ({"name": "water_l"}, "Herdline's own"),
        ({"name": "step_start"}, "Herdline's own"),
        ({"name": "methane_g_mean_7d"}, "read as a feature"),
        ({"name": "weight_lb"}, "stands for weight_kg"),
        ({"name": "methaneg"}, "stands for methane_g"),
        ({"name": "x", "type": None}, "give a type"),
        ({"name": "x", "subject": "farm"}, "animal or barn"),
        ({"low": -1}, "cannot be negative"),
        ({"low": 5, "high": 5}, "less than"),
        ({"high": float("nan")}, "must be between"),
    ):
        with pytest.raises(InvalidError, match=cause):
            declare(farm, **fields)
    for terms, cause in (
        (("ethane", "mean", "2d"), "no variable"),
        (("methane_g", "mean", "2h", "barn_climate"), "no variable"),
        (("methane_g", "median", "2d"), "not a transform"),
        (("methane_g", "mean", "36h"), "whole days"),
        (("methane_g", "mean", "0d"), "whole days"),
        (("methane_g", "sd", "1d"), "two steps"),
        (("methane_g", "squared", "1d"), "no window"),
        (("methane_g", "mean", "169d"), "168d at most"),
        (("methane_g", "delta2", "4d", "animal_hourly"), "168h at most"),
    ):
        with pytest.raises(InvalidError, match=cause):
            add(farm, *terms)
    with pytest.raises(ConflictError, match="built in"):
        add(farm, "water_l", "mean", "7d")

    monkeypatch.setattr(declarations, "VARIABLES_MAX", 1)
    monkeypatch.setattr(declarations, "FEATURES_MAX", 1)
    assert add(farm, "methane_g", "mean", "168d") == add(farm, "methane_g", "mean", "168d")
    for one_more in (lambda: declare(farm, "score"), lambda: add(farm, "methane_g", "squared")):
        with pytest.raises(LimitError):
            one_more()


def test_what_is_deleted_leaves_history_and_the_online_store(rig, cow):
    def in_online_store(name):
        return rig.pipeline.around.online.read(cow.history.farm, ANIMAL_DAILY, ["007"], [name]).values.item()

    names = [add(cow, "methane_g", "sum", "2d"), add(cow, "score", "max", "2d")]
    cow.drain()
    assert list(map(in_online_store, names)) == [120, 3.5]
    cow.call("Declarations.DeleteFeature", view="animal_daily", name=names[1])
    preview = cow.call("Declarations.DeleteVariable", name="methane_g", validate_only=True)
    assert preview.what == "delete variable methane_g, with 4 values and the features methane_g_sum_2d"
    assert len(stored(cow)) == 6

    cow.call("Declarations.DeleteVariable", name="methane_g")
    assert (stored(cow), newest(cow)["score"]) == ([("score", 3), ("score", 4)], 3.5)
    assert [str(in_online_store(name)) for name in (*names, "methane_g")] == ["nan"] * 3
    assert not cow.call("Declarations.ListDeclarations").features
    with pytest.raises(NotFoundError):
        cow.call("Declarations.DeleteFeature", view="animal_daily", name="water_l_mean_7d")


def test_one_variables_values_are_removed_and_no_replay_brings_them_back(cow):
    result = cow.call(
        "Corrections.RemoveReadings",
        kind="animal_values",
        variable="methane_g",
        start=stamp(us("2026-06-14")),
    )
    assert (result.removed, newest(cow)["score"], "methane_g" in newest(cow)) == (1, 3.5, False)
    again = json.dumps({"animal_values": [value("14T08:00", 50), value("14T08:00", 3, "score")]}).encode()
    with cow.history.read() as tx:
        (left,) = removed.without_replays(tx, decode([again], NOW_US), 0).tables.values()
    assert left["variable"].to_list() == ["score"]


def test_values_follow_a_device_to_its_wearer(cow):
    cow.send(animal_values=[{**value("14T12:00", 5), "animal": "", "device": "tag"}])
    assert newest(cow)["methane_g"] == 50
    cow.call(
        "Farms.AssignDevice",
        assignment={"device": "tag", "animal": "007", "start": stamp(NOW_US - 9 * DAY_US)},
    )
    assert newest(cow)["methane_g"] == 55


def test_old_values_expire_with_the_other_readings(rig, cow):
    rig.clock.now_us += 60 * DAY_US
    cow.drain()
    assert sum(retention.expire_readings(cow.history, rig.clock.now_us - 40 * DAY_US)) == 6
    assert stored(cow) == []


def test_the_feature_export_has_a_range_of_steps_stamped_at_their_ends(cow):
    name, asked = add(cow, "methane_g", "sum", "2d"), {"start": stamp(us("2026-06-13T05:00"))}
    parts = cow.call("Features.ExportFeatures", views=["animal_daily"], end=stamp(us("2026-06-14")), **asked)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(part.data for part in parts)))
    (file,) = archive.namelist()
    rows = pl.read_parquet(archive.read(file)).select("animal", pl.col("step_end").dt.epoch(), name).rows()
    assert (file.partition("/")[0], rows) == ("animal_daily", [("007", us("2026-06-14"), 100)])
