"""Storing `features.packed_days`. They are a copy, and one that may be untrue is never read.

A change to a day's readings deletes its rows, in `Tx.revise`. An edit of the herd can give the same readings to
other animals, so each row also says whose they were.
"""

from collections.abc import Collection
from functools import cache, partial
from hashlib import blake2b
from importlib.metadata import version

import numpy as np
from sqlalchemy import BigInteger, bindparam, select

from herdline.domain.herd import Herd
from herdline.features.packed_days import PackedDay
from herdline.history.farm_history import Tx, own
from herdline.history.schema import PACKED_REACH_US
from herdline.history.schema import packed_days as table

_RELEASE = version("herdline").encode()
"""Another release may make other cells of the same readings."""
_c = table.c
_MEETING = (
    select(_c.sources, _c.digest, _c.start_us, _c.end_us, _c.rows, _c.data)
    .where(
        own(table),
        _c.name == bindparam("of_name"),
        _c.end_us > bindparam("from_us", type_=BigInteger),
        _c.start_us < bindparam("until_us", type_=BigInteger),
    )
    .order_by(_c.start_us)
)


def read(tx: Tx, herd: Herd, name: str, start_us: int, end_us: int) -> list[PackedDay]:
    found = tx.tuples(_MEETING, of_name=name, from_us=start_us, until_us=end_us)
    return [PackedDay(*day) for sources, digest, *day in found if digest == _digest(herd, sources, *day[:2])]


def keep_only(tx: Tx, herd: Herd, names: Collection[str], from_us: int) -> set[tuple[str, int]]:
    """Delete the days that are older, of other names, or untrue of this herd. Give the name and start of the rest."""
    kept, digest_of = set(), cache(partial(_digest, herd))
    for name, digest, *day in tx.tuples(tx.select(table, "name", "digest", "sources", "start_us", "end_us")):
        if name in names and day[1] >= from_us and digest == digest_of(*day):
            kept.add((name, day[1]))
        else:
            tx.run(tx.delete(table).where(_c.name == name, _c.start_us == day[1]))
    return kept


def save(tx: Tx, herd: Herd, name: str, day: PackedDay) -> None:
    row = {"name": name, "sources": len(herd.sources), **vars(day)}
    row["digest"] = _digest(herd, len(herd.sources), day.start_us, day.end_us)
    tx.upsert(table, {column: [value] for column, value in row.items()})
    tx.state.packed_until_us = max(tx.state.packed_until_us, day.end_us)


def _digest(herd: Herd, count: int, start_us: int, end_us: int) -> str:
    """All that cells take from the herd. Sources after the first `count` had no readings when the day was packed."""
    if count > len(herd.sources):
        return ""
    sources, from_us = np.arange(count), start_us - PACKED_REACH_US
    source, first_us, last_us, holder = (
        herd.assigned[name].to_numpy() for name in ("source", "start_us", "end_us", "subject_id")
    )
    held = np.stack([source, first_us.clip(from_us), last_us.clip(max=end_us), holder]).astype(np.int64)
    held = held[:, (held[0] < count) & (held[1] < held[2])]
    # Ranks and groups are numbered anew whenever a source is added, so only their order and their members count.
    rank = np.unique(np.append(0, herd.source_rank[:count]), return_inverse=True)[1]
    group = np.where(herd.twin_group[:count] < 0, -1 - sources, herd.twin_group[:count])
    _, first, member = np.unique(group, return_index=True, return_inverse=True)
    named = herd.sources["subject_id"].to_numpy()[:count]
    facts = (named, rank, first[member], held[:, np.lexsort(held[::-1])])
    return blake2b(_RELEASE + b"".join(fact.astype("<i8").tobytes() for fact in facts)).hexdigest()[:32]
