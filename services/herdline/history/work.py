"""What is due, over all farms."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Executable,
    Text,
    bindparam,
    func,
    literal,
    literal_column,
    select,
    union_all,
)

from herdline.history.database import History
from herdline.history.farm_history import FarmHistory
from herdline.history.marks import LIVE_US
from herdline.history.schema import farms, marks

SIGNAL, RESCORE = "signal", "rescore"
"""The jobs that give behavior. New acceleration has no marks: the farm's place in its log says what is due."""

_c = marks.c
_READY = (
    select(_c.farm_id, _c.job, func.min(_c.ready_us))
    .where(_c.ready_us <= bindparam("now_us"))
    .group_by(_c.farm_id, _c.job)
)
_SIGNAL = select(farms.c.id, literal(SIGNAL, Text), literal(LIVE_US, BigInteger)).where(farms.c.signal_due)
_BEHAVIOR = union_all(_SIGNAL, _READY.where(_c.job == RESCORE))
# As a parameter, PostgreSQL would come to plan for any value of it, and read every mark.
_LIVE_US = literal_column(str(LIVE_US), BigInteger)
_OTHERS = union_all(
    *(_READY.where(_c.job != RESCORE, part) for part in (_c.ready_us == _LIVE_US, _c.ready_us > _LIVE_US))
)


class Due(NamedTuple):
    farm: FarmHistory
    job: str
    since_us: int

    @property
    def live(self) -> bool:
        return self.since_us == LIVE_US


def behavior_due(history: History, among: Collection[int] | None) -> list[Due]:
    return _due(history, _BEHAVIOR, among)


def others_due(history: History, among: Collection[int] | None) -> list[Due]:
    """A job that has both live marks and others is there twice."""
    return _due(history, _OTHERS, among)


def _due(history: History, query: Executable, among: Collection[int] | None) -> list[Due]:
    with history.connect() as connection:
        rows = sorted(connection.execute(query, {"now_us": history.clock()}))
    return [Due(history.farm(i), job, since_us) for i, job, since_us in rows if among is None or i in among]
