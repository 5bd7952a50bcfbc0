"""Which sensors are heard, and which have gone quiet."""

import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, Grid, Steps
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import batteries, sensors
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import overview_pb2 as pb
from herdline.wire.times import stamp


@handles("Overview.ListSensors")
def list_sensors(call: Call, request: pb.ListSensorsRequest) -> pb.ListSensorsResponse:
    with call.farm(request.farm).read() as tx:
        sent = {column.partition(".")[0] for column in tx.state.columns}
        sent |= {kinds.ACCELERATION.name} if tx.state.signal_sequence else set()
        names = [name for name, kind in kinds.KINDS.items() if kind.sensors and name in sent]
        kind = kinds.kind_named(request.kind or next(iter(names), kinds.ACTIVITY.name))
        if not kind.sensors:
            raise InvalidError(f"{kind.name} do not come from sensors")
        table = _table(tx, kind, kind.sensors.quiet_after_us)
        if search := request.search.strip().lower():
            found = pl.col("device", "name").str.to_lowercase().str.contains(search, literal=True)
            table = table.filter(pl.any_horizontal(found))
        rows, next_page_token = paging.row_page(request, len(table), 50)
        page = table.sort("last_seen_us", "name", "device")[rows]
        # The hour that has just ended may still be on its way.
        hours = Steps(Grid.HOUR, tx.farm.timezone)
        end_us = int(hours.start_us(hours.at(tx.now_us - call.service.pipeline.around.schedule.grace_us)))
        covered = sensors.coverage(tx, kind, page["source_id"].to_numpy(), end_us - DAY_US, end_us)
        worn = [kinds.BATTERY] * (kind in (kinds.ACTIVITY, kinds.ACCELERATION))
        levels = batteries.newest(tx, page["source_id"].to_numpy(), tx.now_us + 1, [kind, *worn])
    page = page.join(levels, on="source_id", how="left", maintain_order="left")
    response = pb.ListSensorsResponse(
        next_page_token=next_page_token,
        total=len(table),
        quiet=int(table["quiet"].sum()),
        kind=kind.name,
        kinds=names,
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


def _table(tx: Tx, kind: Kind, quiet_after_us: int) -> pl.DataFrame:
    """The kind's sources, but for the quiet ones of animals that have left."""
    table = sensors.last_seen(tx, kind)
    herd = herds.load(tx)
    table = table.filter(pl.col("source_id") < len(herd.sources))
    source, (subject,) = table["source_id"].to_numpy(), kind.subjects
    ids = herd.subject_of(source, table["last_seen_us"].to_numpy() - 1000).clip(0)
    table = table.with_columns(
        device=herd.sources["device"][source],
        name=pl.Series(herd.names[subject].texts[ids], dtype=pl.String),
        quiet=pl.col("last_seen_us") < tx.now_us - quiet_after_us,
    )
    if subject is Subject.ANIMAL:
        table = table.filter(~pl.col("quiet") | pl.Series(herd.barn_of(ids, tx.now_us) != NOBODY))
    # One sensor is several sources if its readings have named the animal by several ids.
    return table.sort("last_seen_us").unique(["device", "name"], keep="last")
