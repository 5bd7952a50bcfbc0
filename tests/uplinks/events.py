"""Events in the formats that ChirpStack v4 and The Things Stack document, of made-up devices."""

import base64
import json
import zlib

from herdline.domain.time import SECOND_US, from_us

EUI = "a84041c5e1870b2d"


def _nanoseconds(time_us, zone):
    return f"{from_us(time_us):%Y-%m-%dT%H:%M:%S}.204816731{zone}"


def _payload(decoded):
    return base64.b64encode(zlib.crc32(json.dumps(decoded).encode()).to_bytes(4)).decode()


def _counter(time_us, f_cnt):
    return time_us // SECOND_US % 1_000_000 + 1 if f_cnt is None else f_cnt


def chirpstack_event(time_us, eui=EUI, profile="sensor", tags=None, **fields):
    return {
        "deduplicationId": "7b0f3c52-55d1-4f0e-9a41-0c6d8e2b9f13",
        "time": _nanoseconds(time_us, "+00:00"),
        "deviceInfo": {
            "tenantId": "1d6c0a77-3e52-4b19-8f60-5a2e7c91d4b8",
            "tenantName": "another-tenant",
            "applicationId": "c2a9e410-6b7d-4c35-a1f8-93d05e6b2c71",
            "applicationName": "Barns",
            "deviceProfileId": "90e4b6d3-2f18-47ac-b5c9-6e1a3d7f0852",
            "deviceProfileName": profile,
            "deviceName": "by the door",
            "devEui": eui,
            "deviceClassEnabled": "CLASS_A",
            "tags": tags or {},
        },
        **fields,
    }


def chirpstack(time_us, decoded, f_cnt=None, port=2, **device):
    """An `up` event."""
    return chirpstack_event(
        time_us,
        **device,
        devAddr="01b4e7c2",
        adr=True,
        dr=5,
        fCnt=_counter(time_us, f_cnt),
        fPort=port,
        confirmed=False,
        data=_payload(decoded),
        **({} if decoded is None else {"object": decoded}),
        rxInfo=[
            {
                "gatewayId": "24e124fffef80c11",
                "uplinkId": 40211,
                "rssi": -88,
                "snr": 7.2,
                "crcStatus": "CRC_OK",
            }
        ],
        txInfo={
            "frequency": 868300000,
            "modulation": {"lora": {"bandwidth": 125000, "spreadingFactor": 7, "codeRate": "CR_4_5"}},
        },
        regionConfigId="eu868",
    )


def chirpstack_status(time_us, level, **device):
    """With no level, of a device on mains power."""
    status = {"margin": 9, "externalPowerSource": not level, "batteryLevelUnavailable": False}
    return chirpstack_event(time_us, **device, **status, batteryLevel=level or 0.0)


def things_stack_event(time_us, eui=EUI, **fields):
    return {
        "end_device_ids": {
            "device_id": "bolus-17",
            "application_ids": {"application_id": "herd"},
            **({"dev_eui": eui.upper(), "join_eui": "A840410000000101"} if eui else {}),
            "dev_addr": "260B71D4",
        },
        "correlation_ids": ["gs:uplink:01JXSB7Q4M2W9T6K3V8C5N0RZD"],
        "received_at": _nanoseconds(time_us + SECOND_US, "Z"),
        **fields,
    }


def things_stack(time_us, decoded, f_cnt=None, model="sensor", eui=EUI, battery=None, **more):
    """An `uplink_message`. `battery` is a time and a level."""
    if model:
        more["version_ids"] = {"brand_id": "maker", "model_id": model, "band_id": "EU_863_870"}
    if battery:
        told = {"f_cnt": 3, "value": battery[1], "received_at": _nanoseconds(battery[0], "Z")}
        more["last_battery_percentage"] = told
    uplink = {
        "session_key_id": "AZdyq0vX3kR8mT1sLpW5nA==",
        "f_port": 2,
        "f_cnt": _counter(time_us, f_cnt),
        "frm_payload": _payload(decoded),
        "decoded_payload": decoded,
        "rx_metadata": [
            {"gateway_ids": {"gateway_id": "silo"}, "rssi": -97, "channel_rssi": -97, "snr": 4.5}
        ],
        "settings": {
            "data_rate": {"lora": {"bandwidth": 125000, "spreading_factor": 9}},
            "frequency": "867500000",
        },
        "received_at": _nanoseconds(time_us, "Z"),
        "consumed_airtime": "0.205824s",
        **more,
    }
    return things_stack_event(time_us, eui, uplink_message=uplink)
