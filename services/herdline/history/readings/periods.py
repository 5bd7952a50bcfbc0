"""What the farm's stored readings say of a file that is too short to show its own spacing."""

from sqlalchemy import or_

from herdline.domain.kinds import Kind
from herdline.history import schema
from herdline.history.farm_history import Tx


def nearest_period(tx: Tx, kind: Kind, time_us: int, columns: list[str]) -> tuple[int, int] | None:
    """The time and period of the last reading up to a time, else of the first one after it.

    With `columns`, only a reading that has one of them counts: hourly rumination says nothing of a file of steps.
    """
    stored = schema.readings[kind]
    query, at_us = tx.select(stored, "time_us", "period_s").limit(1), stored.c.time_us
    if columns:
        if not (sent := [name for name in columns if f"{kind.name}.{name}" in tx.state.columns]):
            return None
        query = query.where(or_(*(stored.c[name].is_not(None) for name in sent)))
    for near in (query.where(at_us <= time_us).order_by(at_us.desc()), query.order_by(at_us)):
        if found := tx.tuples(near):
            return found[0]
    return None
