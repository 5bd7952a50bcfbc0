"""Durable marks of what is due, so that derived work is made up after a crash or an outage."""

from dataclasses import dataclass, fields, replace

import numpy as np
from sqlalchemy import BigInteger, Connection, Select, bindparam, case, func, select

from herdline.domain.time import FOREVER_US, Ints
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own
from herdline.history.schema import marks


@dataclass(frozen=True)
class Marks:
    """Where one job stands for some subjects. FOREVER_US in `due_us` and `ready_us` means nothing is due."""

    subject_id: Ints
    last_us: Ints
    """The start of the newest reading."""
    covered_us: Ints
    """The furthest that any reading reaches. Steps that end by then are closed."""
    until_us: Ints
    """The last moment whose step can have a value, which may be after the newest reading."""
    published_us: Ints
    """The start of the newest step that was published, or 0."""
    due_us: Ints
    """The earliest change that is not yet published."""
    ready_us: Ints
    """When it can be worked on."""
    urgent: np.ndarray
    """Whether a reading has just closed it, which puts it before all else."""
    stamp: Ints
    """Rises with each change, so that work on older inputs does not clear the mark."""

    def __len__(self) -> int:
        return len(self.subject_id)

    def __getitem__(self, rows: np.ndarray) -> "Marks":
        return Marks(*(column[rows] for column in vars(self).values()))


_NAMES = [field.name for field in fields(Marks)]
_OPTIONAL = ("due_us", "ready_us")
_COLUMNS = [func.coalesce(marks.c[n], FOREVER_US) if n in _OPTIONAL else marks.c[n] for n in _NAMES]


_c = marks.c
_BY_US, _START_US, _END_US = (bindparam(name, type_=BigInteger) for name in ("by_us", "start_us", "end_us"))
_JOB = own(marks) & (_c.job == bindparam("of_job"))
_OF = select(*_COLUMNS).where(_JOB, among(_c.subject_id, "ids"))
_PAUSED = _c.urgent | (_c.due_us <= _c.published_us)
READY = (_c.ready_us <= _BY_US) & ((_c.ready_us <= bindparam("now_us")) | _PAUSED)
"""Ready now, or by `by_us` if it only pauses for more to gather. No open step is ever taken early."""
_READY = select(*_COLUMNS).where(_JOB, READY, _c.urgent == bindparam("is_urgent"))
_READY = _READY.order_by(_c.ready_us).limit(bindparam("most"))
_REOPEN_ANY = (
    marks.update()
    .where(_c.published_us >= _START_US, _c.published_us < _END_US)
    .values(
        due_us=case((_c.due_us < _c.published_us, _c.due_us), else_=_c.published_us),
        ready_us=case((_c.ready_us < _BY_US, _c.ready_us), else_=_BY_US),
        stamp=_c.stamp + 1,
    )
)
_REOPEN = _REOPEN_ANY.where(_JOB)


def _fetch(tx: Tx, query: Select, **given: object) -> Marks:
    return Marks(*np.array(tx.tuples(query, **given), np.int64).reshape(-1, len(_NAMES)).T)


def of(tx: Tx, job: str, ids: Ints) -> Marks:
    """The marks of these sorted, distinct subjects; blank for one that has none yet."""
    found = _fetch(tx, _OF, of_job=job, ids=ids.tolist())
    if len(found) == len(ids):
        return found[np.argsort(found.subject_id)]
    columns = {name: np.full(len(ids), FOREVER_US if name in _OPTIONAL else 0) for name in _NAMES}
    for name, column in columns.items():
        column[np.searchsorted(ids, found.subject_id)] = getattr(found, name)
    return replace(Marks(**columns), subject_id=ids)


def ready(tx: Tx, job: str, most: int, urgent: bool = False, early_us: int = 0) -> Marks:
    """Those that have been ready for longest."""
    times = {"now_us": tx.now_us, "by_us": max(tx.now_us, early_us)}
    found = _fetch(tx, _READY, of_job=job, is_urgent=urgent, most=most, **times)
    return found[np.argsort(found.subject_id)]


def newest_us(tx: Tx) -> int:
    """The start of the farm's newest reading."""
    return tx.run(tx.select(marks, func.max(marks.c.last_us))).scalar() or 0


def count_ready(tx: Tx, early_us: int = 0) -> int:
    query = tx.select(marks, func.count()).where(READY)
    return tx.run(query, now_us=tx.now_us, by_us=max(tx.now_us, early_us)).scalar()


def save(tx: Tx, job: str, changed: Marks) -> None:
    columns = vars(changed) | {"urgent": changed.urgent.astype(bool)}
    for name in _OPTIONAL:
        columns[name] = [None if value >= FOREVER_US else value for value in columns[name].tolist()]
    tx.upsert(marks, columns, job=job)
    if job in (until_us := tx.state.published_until_us):
        until_us[job] = int(changed.published_us.max(initial=until_us[job]))


def unchanged(tx: Tx, job: str, taken: Marks) -> np.ndarray:
    """Which of these marks no one has changed since they were read."""
    return of(tx, job, taken.subject_id).stamp == taken.stamp


def reopen(tx: Tx, job: str, ready_us: int, start_us: int = 1, end_us: int = FOREVER_US) -> None:
    """Make the newest step due again for every subject whose newest step starts in this range."""
    if job not in (until_us := tx.state.published_until_us):
        until_us[job] = tx.run(tx.select(marks, func.max(_c.published_us)).where(_c.job == job)).scalar() or 0
    # Most readings are of a step that nobody has published, and the search would go through the whole herd.
    if start_us <= until_us[job]:
        tx.run(_REOPEN, of_job=job, by_us=ready_us, start_us=max(start_us, 1), end_us=end_us)
    _, earliest_us = tx.state.reopened.get(job, (0, FOREVER_US))
    tx.state.reopened[job] = [tx.next_sequence(), min(earliest_us, max(start_us, 1))]


def carry_on(tx: Tx, newest_us: int, ready_us: int) -> None:
    """The farm has a reading at this time. Reopen the jobs that were held back for want of one."""
    for job in [job for job, from_us in tx.state.held_back.items() if newest_us >= from_us]:
        del tx.state.held_back[job]
        reopen(tx, job, ready_us)


def reopen_every_farm(connection: Connection, jobs: list[str], ready_us: int) -> None:
    """Make every subject's newest step due again, while no work is under way."""
    times = {"by_us": ready_us, "start_us": 1, "end_us": FOREVER_US}
    connection.execute(_REOPEN_ANY.where(_c.job.in_(jobs)), times)


def with_missed(tx: Tx, job: str, after: Marks, since: int, ready_us: int) -> Marks:
    """Marks to save, with any reopening after sequence number `since`, which could not yet see their new step."""
    number, start_us = tx.state.reopened.get(job, (0, FOREVER_US))
    if number <= since:
        tx.state.reopened.pop(job, None)
        return after
    missed = after.published_us >= start_us
    return replace(
        after,
        due_us=np.where(missed, np.minimum(after.due_us, after.published_us), after.due_us),
        ready_us=np.where(missed, np.minimum(after.ready_us, ready_us), after.ready_us),
    )
