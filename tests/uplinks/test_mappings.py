"""The shapes that decoders give, and mappings that could not work."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain.errors import InvalidError
from herdline.domain.time import SECOND_US
from herdline.domain.uplinks import Device
from herdline.service.uplinks import columns
from herdline.service.uplinks.mapping import Mapped
from herdline.v1.uplinks_pb2 import DeviceType
from herdline.wire.network_servers import uplink_of
from tests.rig import NOW_US, iso, us
from tests.uplinks.events import chirpstack, chirpstack_status
from tests.uplinks.network import AIR, STEPS, ago, assign, mapping, send, set_type, stored


def mapped(decoded, *readings):
    """Each reading's kind, minutes ago and values, and the problems, of an uplink that is received now."""
    columns.check(device_type := DeviceType(name="sensor", readings=readings), {})
    made = Mapped(device_type, uplink_of(chirpstack(NOW_US, decoded)), Device("d"), NOW_US)
    found = [
        (kind, (NOW_US - us(r["time"])) / 60e6, {n: v for n, v in r.items() if n not in ("device", "time")})
        for kind, r in made.readings()
    ]
    return found, made.problems


def test_fields_are_found_by_name_position_or_a_neighbors_value():
    decoded = {"PM2.5": 14, "probes": [3, 21.5], "values": [{"id": 4097.0, "v": 1}, {"id": 4098.0, "v": 64}]}
    air = mapping("climate", {"pm25_ugm3": "PM2.5", "temp_c": "probes.1", "rh_pct": "values.id=4098.v"})
    assert mapped(decoded, air) == ([("climate", 0, {"pm25_ugm3": 14, "temp_c": 21.5, "rh_pct": 64})], [])


def test_one_uplink_gives_two_kinds_in_their_own_units():
    weight = mapping("weights", {"weight_kg": {"field": "w", "unit": "lb", "scale": 10}})
    air = {
        "temp_c": {"field": "t", "unit": "°F"},
        "outdoor_temp_c": {"field": "probe", "missing": [327.67]},
        "rh_pct": "rh",
        "battery_pct": {"field": "volts", "empty": 2.6, "full": 3.6},
    }
    decoded = {"w": 100, "t": "68.0", "probe": 327.67, "rh": "NULL", "volts": 3.35}
    assert mapped(decoded, weight, mapping("climate", air)) == (
        [("weights", 0, {"weight_kg": 453.59237}), ("climate", 0, {"temp_c": 20, "battery_pct": 75})],
        [],
    )


@pytest.mark.parametrize(("newest_first", "expected"), [(False, [1, 2, 3]), (True, [3, 2, 1])])
def test_samples_with_no_time_lead_up_to_the_uplink_and_a_lone_value_is_of_the_present(
    newest_first, expected
):
    tag = mapping(
        "activity",
        {"steps": "steps.*", "battery_pct": "battery"},
        period_field="every",
        duration_unit="min",
        newest_first=newest_first,
    )
    found, _ = mapped({"steps": [1, 2, 3], "every": 20, "battery": 88}, tag)
    steps = [
        ("activity", m, {"period_s": 1200, "steps": n}) for m, n in zip((60, 40, 20), expected, strict=True)
    ]
    assert found == [*steps, ("battery", 0, {"battery_pct": 88})]


@pytest.mark.parametrize(
    ("time", "options"),
    [
        (ago(120) / SECOND_US, {"time_field": "log.*.t"}),
        (str(ago(120) // 1000), {"time_field": "log.*.t"}),
        ("2026-06-15T12:00:00+02:00", {"time_field": "log.*.t"}),
        ("2026-06-15 06:00:00", {"time_field": "log.*.t", "timezone": "America/New_York"}),
        (iso(ago(135)), {"time_field": "log.*.t", "time_is_start": True}),
        (2, {"age_field": "log.*.t", "duration_unit": "h"}),
    ],
)
def test_a_devices_own_time_is_used_in_each_form(time, options):
    tag = mapping("activity", {"steps": "log.*.n"}, period_s=900, **options)
    assert mapped({"log": [{"t": time, "n": 9}]}, tag) == (
        [("activity", 135, {"period_s": 900, "steps": 9})],
        [],
    )


@pytest.mark.parametrize(
    ("time", "cause"),
    [
        (86_400, "clock unset"),
        (1e300, "in the future"),
        (None, "a sample has no log.*.t"),
        ("2026-06-15 06:00", "give the mapping a timezone"),
        ("noon", "is not a time"),
    ],
)
def test_a_sample_with_a_bad_time_is_refused_alone(time, cause):
    decoded = {"log": [{"t": time, "c": 1}, {"t": iso(ago(10)), "c": 2}]}
    found, (problem,) = mapped(decoded, mapping("climate", {"temp_c": "log.*.c"}, time_field="log.*.t"))
    assert (found, cause in problem) == ([("climate", 10, {"temp_c": 2})], True)


@pytest.mark.parametrize("time_is_start", [False, True])
def test_an_uplink_without_its_time_field_ends_when_it_was_received(time_is_start):
    found, _ = mapped({"steps": 4}, {**STEPS, "time_field": "t", "time_is_start": time_is_start})
    assert found == [("activity", 15, {"period_s": 900, "steps": 4})]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (mapping("acceleration", {"x_g": "x"}), "uplinks cannot give"),
        (mapping("climate", {"temperature": "t"}), "has no column 'temperature'"),
        (mapping("climate", {"temp_c": {"field": "t", "unit": "lb"}}), "not a unit of temp_c"),
        (mapping("climate", {"temp_c": {"field": "t", "cumulative": True}}), "cannot be cumulative"),
        (mapping("climate", {"battery_pct": {"field": "v", "full": 3.6}}), "go together"),
        (mapping("climate", {"temp_c": "t.*"}), "several samples need times"),
        (mapping("climate", {"temp_c": "a.*.b.*"}, spacing_s=60), "is not a field"),
        (mapping("activity", {"steps": "n"}), "counted over a period"),
        (mapping("barn_values", {"h2s_ppm": "gas"}), "herdline variable set"),
        ({**AIR, "period_s": 600}, "climate has no period"),
        ({**AIR, "timezone": "CEST"}, "not a time zone"),
    ],
)
def test_a_mapping_that_could_not_work_is_refused_with_its_cause(wrong, cause):
    with pytest.raises(InvalidError, match=cause):
        columns.check(DeviceType(name="sensor", readings=[wrong]), {})


def test_the_manuals_mapping_reads_its_tag():
    manual = (Path(__file__).parents[2] / "docs/devices.md").read_text()
    readings = json.loads(re.search(r"```json(.*?)```", manual, re.DOTALL)[1])["readings"]
    log = [{"time": iso(ago(15)), "chewing": 360, "temp": 32767}, {"time": iso(ago(0)), "temp": 3860}]
    assert mapped({"log": log, "step_total": 5000, "volts": 3.2, "air": 9}, *readings) == (
        [
            ("activity", 30, {"period_s": 900, "rumination_min": 6}),
            ("activity", 15, {"period_s": 900, "body_temp_c": 38.6}),
            ("battery", 0, {"battery_pct": 50}),
        ],
        [],
    )


def test_a_farms_own_variables_can_be_mapped(farm):
    for name in ("h2s_ppm", "noise_db"):
        farm.call("Declarations.SetVariable", name=name, type="level", subject="barn")
    set_type(farm, mapping("barn_values", {"h2s_ppm": {"field": "gas", "scale": 0.1}, "noise_db": "noise"}))
    assign(farm, barn="east")
    send(farm, chirpstack(ago(10), {"gas": 25, "noise": 61}), chirpstack_status(ago(5), 70))
    assert stored(farm, "barn_values", "variable", "value") == [(10, "h2s_ppm", 2.5), (10, "noise_db", 61)]
    assert stored(farm, "climate", "battery_pct") == [(5, 70)]


def test_the_command_sets_lists_and_deletes_types(rig, farm, tmp_path, monkeypatch):
    monkeypatch.setenv("HERDLINE_DATA_DIR", str(rig.settings.data_dir))
    monkeypatch.setattr("herdline.cli.compose.build_service", lambda settings: rig.service)
    app = create_app()

    def run(*words):
        result = CliRunner().invoke(app, ["device-type", *words, "--farm", "north"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assign(farm, barn="east")
    send(farm, chirpstack(ago(10), {"air": {"temp": 50}}, profile="Air 1/2"))
    assert '{"air":{"temp":50}}' in run("list")
    assert "gave 1 readings" in run("set", "Air 1/2", "--kind", "climate", "--map", "air.temp=temp_c:F")
    assert stored(farm, "climate", "temp_c") == [(10, 10)]
    (file := tmp_path / "tag.json").write_text(json.dumps({"readings": [STEPS]}))
    run("set", "tag", "--file", str(file))
    run("set", "door", "--ignore")
    run("delete", "Air 1/2")
    listed = json.loads(run("list", "--json"))["device_types"]
    assert [(own["name"], len(own["readings"])) for own in listed] == [("door", 0), ("tag", 1)]
