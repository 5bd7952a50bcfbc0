"""Which sensors are heard, and which have gone quiet."""

from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from herdline.domain import kinds, search
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.kinds import Kind
from herdline.domain.time import HOUR_US, MINUTE_US, Grid, Steps
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings import batteries, sensors
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import overview_pb2 as pb
from herdline.wire.times import stamp

_SOURCES_FEW = 1000
_kept_counts: WeakKeyDictionary[FarmHistory, dict[str, tuple[int, pb.SensorCount]]] = WeakKeyDictionary()


@handles("Overview.ListSensors")
def list_sensors(call: Call, request: pb.ListSensorsRequest) -> pb.ListSensorsResponse:
    with call.farm(request.farm).read() as tx:
        sent = {column.partition(".")[0] for column in tx.state.columns}
        sent |= {kinds.ACCELERATION.name} if tx.state.signal_sequence else set()
        names = [name for name, kind in kinds.KINDS.items() if kind.sensors and name in sent]
        kind = kinds.kind_named(request.kind or next(iter(names), kinds.ACTIVITY.name))
        if not kind.sensors:
            raise InvalidError(f"{kind.name} do not come from sensors")
        table = _table(tx, kind)
        counts = _counts(tx, names, _count(kind, table)) if request.count_kinds else []
        if request.search.strip():
            found = search.holds(search.folded(pl.col("device", "name")), request.search)
            table = table.filter(pl.any_horizontal(found))
        rows, next_page_token = paging.row_page(request, len(table), 50)
        page = table.sort("last_seen_us", "name", "device")[rows]
        # The hour that has just ended may still be on its way.
        hours = Steps(Grid.HOUR, tx.farm.timezone)
        end_us = int(hours.start_us(hours.at(tx.now_us - call.service.pipeline.around.schedule.grace_us)))
        # A tag that reports every few hours is judged up to its last report, until the next is due.
        seen_us, period_us = page["last_seen_us"].to_numpy(), page["period_us"].to_numpy()
        ends_us = np.where((period_us > HOUR_US) & (seen_us + period_us > end_us), seen_us, end_us)
        covered = sensors.coverage(tx, kind, page["source_id"].to_numpy(), ends_us)
        worn = [kinds.BATTERY] * (kind in (kinds.ACTIVITY, kinds.ACCELERATION))
        levels = batteries.newest(tx, page["source_id"].to_numpy(), tx.now_us + 1, [kind, *worn])
    page = page.join(levels, on="source_id", how="left", maintain_order="left")
    response = pb.ListSensorsResponse(
        next_page_token=next_page_token,
        total=len(table),
        quiet=int(table["quiet"].sum()),
        kind=kind.name,
        kinds=names,
        counts=counts,
    )
    for row in page.join(covered, on="source_id", how="left", maintain_order="left").rows(named=True):
        response.sensors.add(
            device=row["device"],
            subject=row["name"],
            last_seen=stamp(min(row["last_seen_us"], tx.now_us)),
            quiet=row["quiet"],
            coverage=None if kind.sensors.occasional else row["coverage"] or 0,
            readings=None if kind is kinds.ACCELERATION else row["readings"] or 0,
            battery_pct=row["battery_pct"],
        )
    return response


def _counts(tx: Tx, names: list[str], listed: pb.SensorCount) -> list[pb.SensorCount]:
    """Every kind's. Each costs as much as the list, so a large farm's are used again for a while."""
    kept = _kept_counts.setdefault(tx.history, {}) if len(herds.load(tx).sources) > _SOURCES_FEW else {}
    kept[listed.kind] = tx.now_us, listed
    for kind in map(kinds.kind_named, names):
        if kind.name not in kept or kept[kind.name][0] <= tx.now_us - MINUTE_US:
            kept[kind.name] = tx.now_us, _count(kind, _table(tx, kind))
    return [kept[name][1] for name in names]


def _count(kind: Kind, table: pl.DataFrame) -> pb.SensorCount:
    return pb.SensorCount(kind=kind.name, total=len(table), quiet=int(table["quiet"].sum()))


def _table(tx: Tx, kind: Kind) -> pl.DataFrame:
    """The kind's sources, but for the quiet ones of animals that have left."""
    assert kind.sensors
    # A reading that covers a day can be sent only once that day is over.
    due_us = pl.col("last_seen_us") + (pl.col("period_us") - HOUR_US).clip(0) * (not kind.sensors.occasional)
    table = sensors.last_seen(tx, kind)
    herd = herds.load(tx)
    table = table.filter(pl.col("source_id") < len(herd.sources))
    source, (subject,) = table["source_id"].to_numpy(), kind.subjects
    ids = herd.subject_of(source, table["last_seen_us"].to_numpy() - 1000).clip(0)
    table = table.with_columns(
        device=herd.sources["device"][source],
        name=pl.Series(herd.names[subject].texts[ids], dtype=pl.String),
        quiet=due_us < tx.now_us - kind.sensors.quiet_after_us,
    )
    if subject is Subject.ANIMAL:
        table = table.filter(~pl.col("quiet") | pl.Series(herd.barn_of(ids, tx.now_us) != NOBODY))
    # One sensor is several sources if its readings have named the animal by several ids.
    return table.sort("last_seen_us").unique(["device", "name"], keep="last")
