"""Durable marks of what is due, so that derived work is made up after a crash or an outage."""

from dataclasses import dataclass, fields, replace

import numpy as np
from sqlalchemy import Select, case, func

from herdline.domain.time import FOREVER_US, Ints
from herdline.history.farm_history import Tx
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
    """When it can be worked on. Live readings have 0, which puts them first."""
    stamp: Ints
    """Rises with each change, so that work on older inputs does not clear the mark."""

    def __len__(self) -> int:
        return len(self.subject_id)

    def __getitem__(self, rows: np.ndarray) -> "Marks":
        return Marks(*(column[rows] for column in vars(self).values()))


_NAMES = [field.name for field in fields(Marks)]
_OPTIONAL = ("due_us", "ready_us")
_COLUMNS = [func.coalesce(marks.c[n], FOREVER_US) if n in _OPTIONAL else marks.c[n] for n in _NAMES]


def _fetch(tx: Tx, query: Select) -> Marks:
    return Marks(*np.array(tx.tuples(query), np.int64).reshape(-1, len(_NAMES)).T)


def of(tx: Tx, job: str, ids: Ints) -> Marks:
    """The marks of these sorted, distinct subjects; blank for one that has none yet."""
    found = _fetch(
        tx, tx.select(marks, *_COLUMNS).where(marks.c.job == job, tx.among(marks.c.subject_id, ids))
    )
    columns = {name: np.full(len(ids), FOREVER_US if name in _OPTIONAL else 0) for name in _NAMES}
    for name, column in columns.items():
        column[np.searchsorted(ids, found.subject_id)] = getattr(found, name)
    return replace(Marks(**columns), subject_id=ids)


def ready_jobs(tx: Tx) -> list[tuple[str, int]]:
    """Each job with something ready, and since when; the most urgent first."""
    since = func.min(marks.c.ready_us)
    query = tx.select(marks, "job", since).where(marks.c.ready_us <= tx.now_us).group_by("job")
    return tx.tuples(query.order_by(since, "job"))


def ready(tx: Tx, job: str, limit: int) -> Marks:
    query = tx.select(marks, *_COLUMNS).where(marks.c.job == job, marks.c.ready_us <= tx.now_us)
    found = _fetch(tx, query.order_by("ready_us", "subject_id").limit(limit))
    return found[np.argsort(found.subject_id)]


def newest_us(tx: Tx) -> int:
    """The start of the farm's newest reading."""
    return tx.run(tx.select(marks, func.max(marks.c.last_us))).scalar() or 0


def count_ready(tx: Tx) -> int:
    return tx.run(tx.select(marks, func.count()).where(marks.c.ready_us <= tx.now_us)).scalar()


def save(tx: Tx, job: str, changed: Marks) -> None:
    columns = dict(vars(changed))
    for name in _OPTIONAL:
        columns[name] = [None if value >= FOREVER_US else value for value in columns[name].tolist()]
    tx.upsert(marks, columns, job=job)


def unchanged(tx: Tx, job: str, taken: Marks) -> np.ndarray:
    """Which of these marks no one has changed since they were read."""
    return of(tx, job, taken.subject_id).stamp == taken.stamp


def reopen(tx: Tx, job: str, ready_us: int, start_us: int = 1, end_us: int = FOREVER_US) -> None:
    """Make the newest step due again for every subject whose newest step starts in this range."""
    c = marks.c
    query = tx.update(marks).where(c.job == job, c.published_us >= max(start_us, 1), c.published_us < end_us)
    tx.run(
        query.values(
            due_us=case((c.due_us < c.published_us, c.due_us), else_=c.published_us),
            ready_us=case((c.ready_us < ready_us, c.ready_us), else_=ready_us),
            stamp=c.stamp + 1,
        )
    )


def hasten(tx: Tx, before_us: int) -> int:
    """Make what was reopened and would be ready by a time ready now; return how many marks that was."""
    c = marks.c
    waiting = (c.ready_us > tx.now_us) & (c.ready_us <= before_us) & (c.due_us <= c.published_us)
    return tx.run(tx.update(marks).where(waiting).values(ready_us=tx.now_us)).rowcount
