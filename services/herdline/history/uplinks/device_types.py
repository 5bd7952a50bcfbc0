"""Each farm's mappings from a device type's decoded fields to readings."""

from sqlalchemy import LargeBinary, Text, select

from herdline.history.farm_history import Tx, own
from herdline.history.schema import farm_table, key, required

table = farm_table("device_types", key("name", Text), required("mapping", LargeBinary), blobs=True)
_EVERY = select(table.c.name, table.c.mapping).where(own(table))


def every(tx: Tx) -> dict[str, bytes]:
    """By name, each `DeviceType` message."""
    return dict(tx.tuples(_EVERY))


def save(tx: Tx, name: str, mapping: bytes) -> None:
    tx.upsert(table, {"name": [name], "mapping": [mapping]})


def delete(tx: Tx, name: str) -> None:
    tx.run(tx.delete(table).where(table.c.name == name))
