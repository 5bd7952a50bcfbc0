"""Short ways for a test to set a device type, send events and see what was stored."""

import json

from google.protobuf import json_format

from herdline.domain.time import MINUTE_US
from herdline.v1.uplinks_pb2 import DeviceType
from herdline.wire.times import stamp
from tests.rig import NOW_US
from tests.uplinks.events import EUI


def ago(minutes):
    return NOW_US - round(minutes * MINUTE_US)


def mapping(kind, columns, **more):
    """`columns` gives each column's field, or all of its mapping."""
    listed = [{"column": name, **({"field": c} if isinstance(c, str) else c)} for name, c in columns.items()]
    return {"kind": kind, "columns": listed, **more}


AIR = mapping("climate", {"temp_c": "temperature"})
STEPS = mapping("activity", {"steps": "steps"}, period_s=900)


def set_type(farm, *readings, name="sensor"):
    given = json_format.ParseDict({"name": name, "readings": list(readings)}, DeviceType())
    return farm.call("Uplinks.SetDeviceType", device_type=given)


def send(farm, *events):
    messages = [event if isinstance(event, bytes) else json.dumps(event).encode() for event in events]
    return farm.call("Uplinks.ReceiveUplinks", messages=messages)


def assign(farm, device=EUI, **holder):
    farm.call("Farms.AssignDevice", assignment={"device": device, "start": stamp(ago(100_000)), **holder})


def stored(farm, kind, *columns):
    """For each reading, how many minutes ago it starts, and these columns."""
    readings = getattr(farm.call("Readings.ListReadings", kind=kind, page_size=5000).batch, kind)
    return [
        ((NOW_US - r.time.ToMicroseconds()) / MINUTE_US, *(getattr(r, name) for name in columns))
        for r in readings
    ]


def rejects(farm):
    """Oldest first."""
    return farm.call("Readings.ListRejects").rejects[::-1]
