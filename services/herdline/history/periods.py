"""What the farm's stored readings say of a file that is too short to show its own spacing."""

from herdline.domain.kinds import Kind
from herdline.history import schema
from herdline.history.farm_history import Tx


def nearest_period_s(tx: Tx, kind: Kind, time_us: int) -> int | None:
    """The period of the last reading up to a time, else of the first one after it."""
    stored = schema.readings[kind]
    query, at_us = tx.select(stored, "period_s").limit(1), stored.c.time_us
    for near in (query.where(at_us <= time_us).order_by(at_us.desc()), query.order_by(at_us)):
        if (period_s := tx.run(near).scalar()) is not None:
            return period_s
    return None
