"""Uplinks that no mapping could read. A network server does not send them again, so they wait here for one."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, LargeBinary

from herdline.domain.uplinks import Uplink
from herdline.history.farm_history import Tx
from herdline.history.schema import farm_table, key, required

KEPT = 10_000
_BYTES_MAX = 16_000
"""Far more than a decoder makes of a LoRaWAN frame, which has 242 bytes at most."""

table = farm_table(
    "waiting_uplinks",
    key("sequence", BigInteger),
    required("arrived_us", BigInteger),
    required("uplink", LargeBinary),
    blobs=True,
)


def add(tx: Tx, uplinks: Sequence[Uplink]) -> None:
    packed = [data for uplink in uplinks if len(data := uplink.model_dump_json().encode()) <= _BYTES_MAX]
    if not packed:
        return
    first = tx.next_sequence(len(packed))
    rows = {"sequence": [*range(first, first + len(packed))], "uplink": packed}
    tx.upsert(table, rows, arrived_us=tx.now_us)
    oldest = tx.select(table, "sequence").order_by(table.c.sequence.desc()).offset(KEPT).limit(1)
    tx.run(tx.delete(table).where(table.c.sequence <= oldest.scalar_subquery()))


def every(tx: Tx) -> dict[int, Uplink]:
    """By sequence number, in the order of their arrival."""
    rows = tx.tuples(tx.select(table, "sequence", "uplink").order_by("sequence"))
    return {sequence: Uplink.model_validate_json(data) for sequence, data in rows}


def delete(tx: Tx, sequences: Sequence[int]) -> None:
    if sequences:
        tx.run(tx.delete(table).where(tx.among(table.c.sequence, sequences)))
