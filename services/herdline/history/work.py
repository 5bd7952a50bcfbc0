"""What is due, over all farms."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from herdline.history import marks
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory
from herdline.history.schema import farms
from herdline.history.schema import marks as table

SIGNAL, RESCORE = "signal", "rescore"
"""The jobs that give behavior. New acceleration has no marks: the farm's place in its log says what is due."""

_c = table.c
_GROUPS = _c.farm_id, _c.job, _c.urgent
_MARKED = select(*_GROUPS, func.min(_c.ready_us), func.count()).where(marks.READY).group_by(*_GROUPS)
_RESCORING, _OTHERS = _MARKED.where(_c.job == RESCORE), _MARKED.where(_c.job != RESCORE)
_UNSCORED = select(farms.c.id, farms.c.state).where(farms.c.signal_due == bindparam("due", True))


class Due(NamedTuple):
    """A farm's job. One that has both urgent marks and others is two of these."""

    farm: FarmHistory
    job: str
    urgent: bool
    since_us: int
    subjects: int


def unscored(history: History, among: Collection[int] | None) -> list[FarmSnapshot]:
    """The farms that have acceleration with no behavior yet."""
    with history.connect() as connection:
        rows = connection.execute(_UNSCORED).all()
    return [FarmSnapshot(history.farm(i), state) for i, state in rows if among is None or i in among]


def marked(history: History, among: Collection[int] | None, early_us: int, rescoring: bool) -> list[Due]:
    """The oldest first. See `marks.READY` for `early_us`."""
    now_us = history.clock()
    with history.connect() as connection:
        times = {"now_us": now_us, "by_us": max(now_us, early_us)}
        rows = connection.execute(_RESCORING if rescoring else _OTHERS, times).all()
    rows = sorted(rows, key=lambda row: (row[3], row))
    return [Due(history.farm(row[0]), *row[1:]) for row in rows if among is None or row[0] in among]
