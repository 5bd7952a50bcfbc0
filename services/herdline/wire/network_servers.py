"""The JSON events of ChirpStack v4 and The Things Stack. Each sends the same over HTTP and MQTT.

Both leave out a field that is zero or empty, and both add fields from release to release.
"""

import hashlib
from typing import Any

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError
from pydantic.alias_generators import to_camel

from herdline.domain.errors import InvalidError
from herdline.domain.ids import clean_id
from herdline.domain.time import DAY_US, EARLIEST_US, FOREVER_US, SECOND_US, to_us
from herdline.domain.uplinks import Uplink, eui_of

TYPE_TAG = "herdline-type"


class UnusableError(InvalidError):
    """An event of a known device that tells of a loss, or has nothing that could be mapped."""

    def __init__(self, eui: str, reason: str) -> None:
        super().__init__(reason)
        self.eui = eui


def _at(*path: str, default: Any = "") -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class _ChirpStackEvent(BaseModel, alias_generator=to_camel, allow_inf_nan=False):
    time: AwareDatetime | None = None
    eui: str = _at("deviceInfo", "devEui")
    profile: str = _at("deviceInfo", "deviceProfileName")
    tag: str = _at("deviceInfo", "tags", TYPE_TAG)
    f_cnt: int = 0
    f_port: int = 0
    data: str = ""
    object: dict[str, Any] | None = None
    integration_name: str = ""
    battery_level: float = 0
    """It is 0 on mains power, and where the device cannot measure it. The lowest true level is 0.4."""
    code: str | int = ""
    description: str = ""


class _ThingsStackUplink(BaseModel, allow_inf_nan=False):
    received_at: AwareDatetime | None = None
    f_cnt: int = 0
    f_port: int = 0
    frm_payload: str = ""
    decoded_payload: dict[str, Any] | None = None
    model: str = _at("version_ids", "model_id")
    tag: str = _at("attributes", TYPE_TAG)
    battery_pct: float | None = _at("last_battery_percentage", "value", default=None)
    battery_at: AwareDatetime | None = _at("last_battery_percentage", "received_at", default=None)


class _ThingsStackEvent(BaseModel):
    received_at: AwareDatetime | None = None
    eui: str = _at("end_device_ids", "dev_eui")
    device_id: str = _at("end_device_ids", "device_id")
    application: str = _at("end_device_ids", "application_ids", "application_id")
    uplink_message: _ThingsStackUplink | None = None


def uplink_of(event: dict[str, Any]) -> Uplink | None:
    """None for an event that holds no measurement, such as a join or the fate of a downlink."""
    try:
        if "deviceInfo" in event:
            return _from_chirpstack(_ChirpStackEvent.model_validate(event))
        if "end_device_ids" in event:
            return _from_things_stack(_ThingsStackEvent.model_validate(event))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    raise InvalidError(
        "the message is not an event of ChirpStack v4 (with deviceInfo) or The Things Stack"
        ' (with end_device_ids), nor a batch of readings, as in {"climate": [...]}'
    )


def _from_chirpstack(event: _ChirpStackEvent) -> Uplink | None:
    has_payload = bool(event.object or (event.f_port and event.data)) and not event.integration_name
    if not (has_payload or event.battery_level or event.code == "UPLINK_CODEC"):
        return None
    if not (eui := eui_of(event.eui)):
        raise InvalidError(f"deviceInfo.devEui {event.eui[:40]!r} is not an EUI")
    if event.code == "UPLINK_CODEC":
        raise UnusableError(eui, f"the device profile's codec failed: {event.description[:300]!r}")
    uplink = Uplink(eui=eui, types=_names(event.tag or event.profile), time_us=_time_us(eui, event.time))
    if has_payload:
        uplink.port, uplink.frame = event.f_port, _frame(event.f_cnt, event.data)
        uplink.decoded = event.object or {}
    else:
        uplink.battery = uplink.time_us, event.battery_level
    return uplink


def _from_things_stack(event: _ThingsStackEvent) -> Uplink | None:
    if not (up := event.uplink_message):
        return None
    if not (eui := eui_of(event.eui) or clean_id("device", event.device_id)):
        raise InvalidError("end_device_ids has neither a dev_eui nor a device_id")
    types = _names(up.tag) or _names(up.model, event.application)
    uplink = Uplink(eui=eui, types=types, time_us=_time_us(eui, up.received_at or event.received_at))
    if up.decoded_payload or (up.f_port and up.frm_payload):
        uplink.port, uplink.frame = up.f_port, _frame(up.f_cnt, up.frm_payload)
        uplink.decoded = up.decoded_payload or {}
    # Every uplink repeats the last level that the device was asked for, however long ago that was.
    if up.battery_pct is not None and up.battery_at and to_us(up.battery_at) > uplink.time_us - DAY_US:
        uplink.battery = _time_us(eui, up.battery_at), up.battery_pct
    return uplink if uplink.decoded is not None or uplink.battery else None


def _names(*texts: str) -> list[str]:
    return [name for text in texts if (name := clean_id("device type", text))]


def _time_us(eui: str, time: AwareDatetime | None) -> int:
    if time is None or not EARLIEST_US <= to_us(time) < FOREVER_US:
        raise UnusableError(eui, "the event has no usable time: check the gateway's clock")
    return to_us(time) // SECOND_US * SECOND_US


def _frame(counter: int, payload: str) -> str:
    """A device that forgets its counter while it sleeps sends 0 each time, and those are different frames."""
    return hashlib.sha256(f"{counter} {payload}".encode()).hexdigest()[:16] if counter else ""
