"""What is removed in Herdline goes from the records of ICAR resources too.

Each record that loses something notes when, since a herd system sends its whole history again from time to time.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.event_keys import DETAIL
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.records import Spans
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.icar import identifiers, records
from herdline.history.icar.records import Record

_ROW = pl.Schema(
    {"source_id": pl.Int64, "time_us": pl.Int64, "event": pl.String, DETAIL: pl.String, "place": pl.Int64}
)


def of_readings(tx: Tx, kind: Kind, spans: Spans, gone: Callable[[pl.DataFrame], pl.Series]) -> None:
    """`gone` is given rows of these spans' sources, with the columns of their keys, and says which were removed."""
    herd = herds.load(tx)
    sources = herd.sources.with_row_index("source_id")[np.unique(spans.source)]
    sources = sources.filter(subject=Subject.ANIMAL.value)
    ids = set(sources["subject_id"])
    ids |= {number for number, into in herds.animal_names(herd).joined.items() if into in ids}
    if not (found := records.of_animals(tx, kind.name, ids, int(spans.start_us.min()))):
        return
    numbers = {
        (named, device): n for n, named, device in sources.select("source_id", "named", "device").rows()
    }
    entries = [entry for record in found for entry in record.entries]
    rows = [
        (numbers[sender], entry["time_us"], entry.get("event"), entry.get(DETAIL, ""), place)
        for place, entry in enumerate(entries)
        if (sender := (entry["animal"], entry.get("device", ""))) in numbers
    ]
    table, stays = pl.DataFrame(rows, _ROW, orient="row"), np.ones(len(entries), bool)
    stays[table.filter(gone(table))["place"].to_numpy()] = False
    each = np.split(stays, np.cumsum([len(record.entries) for record in found])[:-1])
    pairs = zip(found, each, strict=True)
    records.save(tx, [_with_only(tx, record, kept) for record, kept in pairs if not kept.all()])


def of_animals(tx: Tx, animal_ids: Collection[int]) -> None:
    """Their alerts must have been deleted already."""
    every_kind = (*kinds.KINDS, "devices", "movements")
    found = (record for kind in every_kind for record in records.of_animals(tx, kind, animal_ids))
    records.save(tx, [_with_only(tx, record, ()) for record in found if record.entries])
    identifiers.forget(tx, animal_ids)


def _with_only(tx: Tx, record: Record, kept: Iterable[bool]) -> Record:
    entries = list(compress(record.entries, kept))
    less = records.new(record.id, record.modified_us, record.kind, record.animal_id, entries)
    return replace(less, removed_us=tx.now_us)
