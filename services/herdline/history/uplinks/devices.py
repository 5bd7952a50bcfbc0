"""What is remembered of each LoRaWAN device from one uplink to the next."""

import json
from collections.abc import Collection, Mapping

import polars as pl
from sqlalchemy import Text, select

from herdline.domain.uplinks import EUI_SEPARATORS, Device, eui_of
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own
from herdline.history.herd import herds
from herdline.history.schema import farm_table, key, required

table = farm_table(
    "uplink_devices", key("eui", Text), required("name", Text), required("memory", Text), blobs=True
)
_SOME = select(table.c.eui, table.c.name, table.c.memory).where(own(table), among(table.c.eui, "euis"))


def load(tx: Tx, euis: Collection[str]) -> dict[str, Device]:
    """By EUI. A new device is named as the farm's records already spell it, or else by its EUI in lower case."""
    found = {eui: Device(name, **json.loads(memory)) for eui, name, memory in tx.tuples(_SOME, euis=[*euis])}
    if new := [eui for eui in euis if eui not in found]:
        herd = herds.load(tx)
        names = pl.concat([herd.sources.select("device"), herd.assignment_rows.select("device")])
        plain = pl.col("device").str.replace_all(EUI_SEPARATORS, "").str.to_lowercase()
        spelled = dict(names.select(plain.alias("eui"), "device").filter(pl.col("eui").is_in(new)).rows())
        found |= {eui: Device(spelled.get(eui, eui)) for eui in new}
    return found


def save(tx: Tx, devices: Mapping[str, Device]) -> None:
    if not devices:
        return
    memories = ({"frames": d.frames, "totals": d.totals, "battery": d.battery} for d in devices.values())
    names = [device.name for device in devices.values()]
    tx.upsert(table, {"eui": [*devices], "name": names, "memory": [*map(json.dumps, memories)]})


def name_of(tx: Tx, text: str) -> str:
    """The name that a device's uplinks are stored under, however its EUI is written. Other names are unchanged."""
    found = tx.tuples(_SOME, euis=[eui]) if (eui := eui_of(text)) else []
    return found[0][1] if found else text
