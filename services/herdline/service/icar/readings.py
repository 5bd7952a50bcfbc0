"""Resources that become readings and events.

A stored row may hold values from several resources, and from files. So a version that is replaced or deleted takes
back only the values that it gave, and whatever the farm's other resources say about that row stands.
"""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from herdline.domain.event_keys import DETAIL
from herdline.domain.farm import Subject
from herdline.domain.kinds import EVENTS, Kind
from herdline.domain.readings import Readings
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.icar import records
from herdline.history.readings import reading_rows
from herdline.pipeline.corrections import removal
from herdline.pipeline.pipeline import Pipeline
from herdline.service.icar import naming
from herdline.service.icar.items import Item, checked, table_of
from herdline.wire.icar.resource import Conversion, Row

_KEY = ("animal", "device", "time_us", "period_s", "event", DETAIL)


def prepare(farm: FarmHistory, kind: Kind, items: Sequence[Item]) -> None:
    """Give each item its rows as `entries`."""
    rows = []
    for item in (item for item in items if item.resource):
        conversion, animal = Conversion(farm.farm.timezone), {"animal": item.resource.animal.id}
        rows += [(item, row | animal) for row in item.resource.rows(conversion)]
        for detail in conversion.left_out:
            item.warn(detail)
    for item, own in checked(farm, kind, rows).items():
        item.entries = own


def store(tx: Tx, pipeline: Pipeline, kind: Kind, items: Sequence[Item]) -> int:
    """Return how many stored rows lost a value."""
    filled = [item for item in items if item.entries]
    names = naming.names_of(tx, {item.resource.animal.pair for item in filled})
    for item in filled:
        for row in item.entries:
            row["animal"] = names[item.resource.animal.pair]
    new = [row for item in filled for row in item.entries]
    kept, removed = _take_back(tx, pipeline, kind, items, _outdated(items, new))
    if rows := [*kept, *new]:
        table = table_of(kind, rows, **({DETAIL: pl.String} if kind is EVENTS else {}))
        pipeline.store(tx, Readings({kind: table}, accepted=len(new)))
    ids = herds.animal_names(herds.load(tx)).ids
    for item in filled:
        item.animal_id = ids[names[item.resource.animal.pair]]
    naming.note_seen(tx, {one: ids[name] for one, name in names.items()})
    records.save(tx, [item.record(kind.name) for item in items])
    return removed


def _key(row: Row) -> tuple:
    return tuple(row.get(name) or None for name in _KEY)


def _outdated(items: Sequence[Item], new: Sequence[Row]) -> list[Row]:
    """The rows of earlier versions, but for those whose every value the new ones overwrite anyway."""
    if not (old := [row for item in items if item.old for row in item.old.entries]):
        return []
    overwritten = defaultdict[tuple, set[str]](set)
    for row in new:
        overwritten[_key(row)].update(row)
    return [row for row in old if not row.keys() <= overwritten[_key(row)]]


def _take_back(
    tx: Tx, pipeline: Pipeline, kind: Kind, items: Sequence[Item], outdated: Sequence[Row]
) -> tuple[list[Row], int]:
    """Remove the stored rows that have these values. Return what must be stored again, and how many rows went."""
    if not outdated:
        return [], 0
    given = defaultdict[tuple, set[tuple]](set)
    for row in outdated:
        given[_key(row)].update(row.items())
    stored, hit, rest = _stored(tx, kind, outdated), [], []
    for row in stored.iter_rows(named=True):
        ours = given[_key(row)]
        taken = [name for name in kind.value_columns if (name, row[name]) in ours]
        hit.append(bool(taken))
        # An event goes whole.
        if taken and not kind.required:
            rest.append(row | dict.fromkeys(taken))
    if not any(hit):
        return [], 0
    gone = stored.filter(pl.Series(hit))
    removal.remove_rows(tx, pipeline.around, kind, gone)
    keys, replaced = set(map(_key, gone.iter_rows(named=True))), {item.result.id for item in items}
    animal_ids = {item.old.animal_id for item in items if item.old}
    others = records.of_animals(tx, kind.name, animal_ids, int(gone["time_us"].to_numpy().min()))
    again = [row for one in others if one.id not in replaced for row in one.entries if _key(row) in keys]
    rest = [row for row in rest if any(row[name] is not None for name in kind.value_columns)]
    return [*again, *rest], len(gone)


def _stored(tx: Tx, kind: Kind, rows: Sequence[Row]) -> pl.DataFrame:
    """The stored rows of these rows' sources and times, with `animal` and `device`."""
    sources = herds.load(tx).sources.with_row_index("source_id").filter(subject=Subject.ANIMAL.value)
    sources = sources.select(pl.col("source_id").cast(pl.Int64), "device", animal="named")
    wanted = table_of(kind, rows).select("animal", pl.col("device").fill_null(""), "time_us").unique()
    if (wanted := wanted.join(sources, ["animal", "device"])).is_empty():
        return wanted
    stored = reading_rows.near(tx, kind, wanted).join(wanted, ["source_id", "time_us"])
    return stored.with_columns(pl.col("device").replace("", None))
