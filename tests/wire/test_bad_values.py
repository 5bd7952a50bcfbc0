"""Values that cannot be true, in each way that they can come."""

import json

import polars as pl
import pytest

from herdline.cli.terminal import parse_time
from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.readings import Readings
from herdline.domain.validation import admit
from herdline.gateway.routes import routes
from herdline.wire.decode import decode
from tests.rig import NOW_US, us

TIME = "2026-06-10T08:00:00Z"
BLOCK = {"rate_hz": 10, "x_g": [0], "y_g": [0], "z_g": [1]}


def decoded(kind, **values):
    whose = {"weather": {}, "climate": {"barn": "b"}}.get(kind, {"animal": "a"})
    return decode([json.dumps({kind: [{**whose, "time": TIME, **values}]}).encode()], NOW_US)


@pytest.mark.parametrize(
    ("kind", "values", "reason"),
    [
        ("weights", {"weight_kg": True}, "weight_kg true is not a number"),
        ("water", {"water_l": 5, "periodS": True}, "periodS true is not a number"),
        ("acceleration", BLOCK | {"x_g": [False]}, "x_g false is not a number"),
        ("weights", {"weight_kg": 5, "time": "2026-06-10T08:00:00+99:99"}, "+99:99 is not an offset"),
        ("weights", {"weight_kg": 5, "time": "2026-06-10T08:00:00.5-05:60"}, "-05:60 is not an offset"),
        ("weights", {"weight_kg": 5, "time": "2026-06-10T08:00:00"}, "is not a time with an offset"),
        ("labels", {"behavior": "x", "end": "2026-06-10T08:00:00-20:00"}, "-20:00 is not an offset"),
        ("weights", {"weight": 5}, 'weights has no field "weight": did you mean weight_kg?'),
        ("weights", {"weight_kg": 5, "animal": 7}, "animal 7 is not text"),
        ("weather", {"temp_c_min": 20, "temp_c_max": 10}, "temp_c_min 20.0 is above temp_c_max 10.0"),
        ("weather", {"wind_ms_min": 9, "wind_ms_max": 2}, "wind_ms_min 9.0 is above"),
        ("water", {"period_s": 60, "duration_s": 90}, "duration_s 90.0 does not fit"),
        ("activity", {"lying_min": 61, "steps": 9}, "lying_min 61.0 does not fit in a period of 3600 s"),
        ("activity", {"steps": 5, "rumen_ph": 70, "time": "1971-01-01T00:00:00Z"}, "before 1990"),
        ("events", {"event": "treatment", "note": "x", "milk_withheld_days": -1}, "milk_withheld_days -1.0"),
        ("animals", {"due_date": "2026-02-30"}, "due_date must be a date"),
    ],
)
def test_a_reading_is_refused_with_its_cause(kind, values, reason):
    readings = decoded(kind, **values)
    (reject,) = readings.rejects
    assert reason in reject.reason
    assert (reject.partial, readings.accepted, readings.tables, readings.signals) == (False, 0, {}, [])


def test_impossible_values_cost_only_themselves_and_each_is_named():
    readings = decoded("weather", temp_c_min=20, temp_c_max=10, rh_pct=140, precip_mm=3)
    (row,), (reject,) = readings.tables[kinds.WEATHER].to_dicts(), readings.rejects
    assert {name: row[name] for name in kinds.WEATHER.number_names if row[name] is not None} == {
        "precip_mm": 3
    }
    assert (reject.partial, readings.accepted) == (True, 1)
    assert all(words in reject.reason for words in ("rh_pct 140", "temp_c_min 20", "other values were kept"))


def test_a_saturated_light_sensor_or_an_unread_cell_leaves_the_temperatures_in_their_order():
    rows = {
        "row": [2, 3, 4, 5],
        "temp_c": [19.5, 22, 23.5, None],
        "light_lux": [88_000, 220_445, None, None],
        "unread": [None, None, 'light_lux "max" is not a number', 'temp_c "err" is not a number'],
    }
    admit(
        readings := Readings(),
        kinds.CLIMATE,
        pl.DataFrame(rows).with_columns(barn=pl.lit("b"), time_us=us(TIME)),
        NOW_US,
    )
    assert readings.tables[kinds.CLIMATE].select("temp_c", "light_lux").rows() == [
        (19.5, 88_000),
        (22, None),
        (23.5, None),
    ]
    assert [(reject.row, reject.partial, reject.reason.split(";")[0]) for reject in readings.rejects] == [
        (3, True, "light_lux 220445.0 is outside 0 to 200000"),
        (4, True, 'light_lux "max" is not a number'),
        (5, False, 'temp_c "err" is not a number'),
    ]


@pytest.mark.parametrize(("level", "stored"), [(12, [12]), (120, [])])
def test_a_block_of_acceleration_carries_its_collars_battery(level, stored):
    readings = decoded("acceleration", **BLOCK, battery_pct=level)
    levels = [row["battery_pct"] for table in readings.tables.values() for row in table.to_dicts()]
    assert (levels, readings.accepted, len(readings.signals), len(readings.rejects)) == (
        stored,
        1,
        1,
        1 - len(stored),
    )


def test_a_dose_may_be_a_number_and_a_note_may_have_lines():
    readings = decoded("events", event="treatment", dose=20, note="left front\nswollen")
    assert readings.tables[kinds.EVENTS].select("dose", "note").row(0) == ("20", "left front\nswollen")


@pytest.mark.parametrize(
    ("method", "query", "body", "reason"),
    [
        ("Readings.ListReadings", [("start", "2026-06-10T08:00:00+99:99")], {}, r"\+99:99 is not an offset"),
        ("Herds.SaveAnimal", [], {"parity": True}, "parity true is not a number"),
        ("Herds.SaveAnimal", [], {"colour": "red"}, 'Herds.SaveAnimal has no field "colour": .*breed'),
    ],
)
def test_rest_refuses_the_same_in_any_request(method, query, body, reason):
    route = next(route for route in routes() if route.name == method)
    with pytest.raises(InvalidError, match=reason):
        route.request({}, query, json.dumps(body).encode())


def test_a_typed_time_takes_every_real_offset_and_no_other():
    for text in (
        "2026-06-30",
        "2026-06-30T14:00+14:00",
        "2026-06-30 14:00-0930",
        "2026-06-30T14:00:59.5+05:45",
    ):
        assert parse_time(text, "UTC") == us(text)
    for text in ("2026-06-30T14:00+05:99", "2026-06-30 14:00-23:00", "2026-06-30T14+0599"):
        with pytest.raises(InvalidError, match="not an offset"):
            parse_time(text, "UTC")
