"""Which readings each of a farm's last writes changed. By it a process patches what it holds in memory.

A farm's rows are a ring, so the log never grows, and a reader that falls further behind reads the farm afresh.
"""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import BigInteger, Integer, LargeBinary, Text, select

from herdline.domain.kinds import Kind
from herdline.domain.records import Records
from herdline.domain.time import Ints
from herdline.history import schema
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own
from herdline.history.readings.track_codec import decode, encode
from herdline.history.schema import farm_table, key, required

_ROWS = 1000
_KINDS = {kind.name: kind for kind in schema.readings}

table = farm_table(
    "reading_changes",
    key("slot", Integer),
    required("revision_before", BigInteger),
    required("revision", BigInteger),
    required("kind", Text),
    required("traceparents", Text),
    required("data", LargeBinary),
    blobs=True,
)
_c = table.c
_AMONG = (
    select(_c.revision_before, _c.revision, _c.kind, _c.traceparents, _c.data)
    .where(own(table), among(_c.slot, "slots"))
    .order_by(_c.revision)
)


@dataclass(frozen=True)
class Change:
    kind: Kind
    sources: Ints
    time_us: Ints
    traceparents: list[str]


def add(tx: Tx, revision_before: int, change: Change) -> None:
    """This write took the farm from that revision to its present one."""
    records = Records(change.sources.astype(np.int32), change.time_us, np.empty((len(change.time_us), 0)))
    row = {
        "slot": tx.state.changes % _ROWS,
        "revision_before": revision_before,
        "revision": tx.state.revision,
        "kind": change.kind.name,
        "traceparents": " ".join(change.traceparents),
        "data": encode(records),
    }
    tx.upsert(table, {name: [value] for name, value in row.items()})
    tx.state.changes += 1


def since(tx: Tx, changes: int, revision: int) -> list[Change] | None:
    """All that has changed since the farm's state had these values; None if the log does not tell all of it."""
    numbers, found = range(changes, tx.state.changes)[-_ROWS:], []
    rows = tx.tuples(_AMONG, slots=[number % _ROWS for number in numbers]) if numbers else []
    for before, after, kind, traceparents, data in rows:
        if before != revision:
            return None
        records, revision = decode(data), after
        found.append(
            Change(_KINDS[kind], records.source.astype(np.int64), records.time_us, traceparents.split())
        )
    return found if revision == tx.state.revision else None
