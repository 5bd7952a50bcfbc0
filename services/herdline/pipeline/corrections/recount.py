"""What falls due when readings change hands or go, at a cost that follows the animals concerned."""

from dataclasses import replace

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, SECOND_US, Ints
from herdline.features.views import ANIMAL_DAILY, VIEWS, View
from herdline.history import marks, schema
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import reading_rows
from herdline.pipeline.schedule import Schedule, families_of

MATES_PER_ANIMAL = 256
"""One animal among more than this hardly moves their means, so their answers wait for their next step."""
_MATES_REACH_US = 32 * DAY_US


def recount(tx: Tx, schedule: Schedule, subject: Subject, ids: Ints) -> None:
    """Rebuild the marks of these sorted, distinct subjects, and make due what others derive from their readings."""
    rebuild_marks(tx, schedule, subject, ids)
    reopen_dependents(tx, subject, ids)


def rebuild_marks(tx: Tx, schedule: Schedule, subject: Subject, ids: Ints, since_us: int = 0) -> None:
    """From the readings that are now theirs, which differ from `since_us` on.

    One who has none left gets an empty row of online features.
    """
    views, due_us = [view for view in VIEWS.values() if view.subject is subject], {}
    for view in views:
        mark, zero = marks.of(tx, view.name, ids), np.zeros(len(ids), np.int64)
        due_us[view] = np.minimum(mark.due_us, since_us)
        blank = {name: zero for name in vars(mark) if name.endswith("_us")}
        marks.save(tx, view.name, replace(mark, **blank, stamp=mark.stamp + 1))
    herd = herds.load(tx)
    periods = herd.periods_of(herd.sources_of(subject, ids)).filter(pl.col("subject_id").is_in(ids.tolist()))
    for kind in dict.fromkeys(kind for view in views for kind in view.with_own_kinds):
        if len(periods) and (tables := _last_days(tx, kind, periods)):
            table = pl.concat(tables)
            time_us = table["time_us"].to_numpy()
            period_us = table["period_s"].to_numpy() * SECOND_US if kind.has_period else 0 * time_us
            schedule.note_own(tx, kind, herd.subject_of(table["source_id"], time_us), time_us, period_us)
    for view in views:
        mark = replace(marks.of(tx, view.name, ids), due_us=due_us[view])
        marks.save(
            tx, view.name, replace(mark, ready_us=np.full(len(ids), tx.now_us), urgent=np.ones(len(ids)))
        )
        _drop_orphaned_predictions(tx, view, mark)


def drop_marks(tx: Tx, subject: Subject, ids: Ints) -> None:
    """Of subjects that were deleted. Work on them that is under way is then not stored."""
    c, jobs = schema.marks.c, [view.name for view in VIEWS.values() if view.subject is subject]
    if len(ids):
        tx.run(tx.delete(schema.marks).where(c.job.in_(jobs), tx.among(c.subject_id, ids)))


def _last_days(tx: Tx, kind: Kind, periods: pl.DataFrame) -> list[pl.DataFrame]:
    """The last days of readings in each period of a source, which is all that a mark rests on."""
    tables = []
    for (start_us, end_us), alike in periods.group_by("start_us", "end_us"):
        found = reading_rows.extents(tx, kind, alike["source"].to_numpy(), start_us, end_us)
        for (day,), some in found.group_by(pl.col("last_us") // DAY_US):
            first_us = max(start_us, (day - 2) * DAY_US)
            tables.append(reading_rows.table(tx, kind, some["source_id"].to_numpy(), first_us, end_us))
    return tables


def _drop_orphaned_predictions(tx: Tx, view: View, mark: marks.Marks) -> None:
    c, ids, until_us = schema.predictions.c, mark.subject_id, mark.until_us
    of_view = c.family.in_([family.name for family in families_of(view)])
    for last_us in np.unique(until_us).tolist():
        theirs = tx.among(c.subject_id, ids[until_us == last_us])
        tx.run(tx.delete(schema.predictions).where(of_view, theirs, c.time_us > last_us))


def reopen_dependents(tx: Tx, subject: Subject, ids: Ints, before: Herd | None = None) -> None:
    """Herd mates' means and zeros rest on an animal's readings, and a barn's animals on its climate.

    With the herd as it was `before` an edit, the barns that the animals were in count too.
    """
    herd = herds.load(tx)
    most = MATES_PER_ANIMAL * len(ids)
    if subject is Subject.FARM or len(herd.animals) <= most:
        for view in VIEWS.values():
            marks.reopen(tx, view.name, tx.now_us)
        return
    last_stays = herd.stays.unique("animal_id", keep="last")
    barn_of = np.zeros(len(herd.animals), np.int64)
    barn_of[last_stays["animal_id"].to_numpy()] = last_stays["barn_id"].to_numpy()
    if subject is Subject.BARN:
        barns = np.append(ids, 0)
    else:
        since_us = int(marks.of(tx, ANIMAL_DAILY.name, ids).last_us.min()) - _MATES_REACH_US
        recent = pl.col("animal_id").is_in(ids.tolist()) & (pl.col("end_us") > since_us)
        visited = (one.stays.filter(recent)["barn_id"] for one in (herd, before or herd))
        barns = np.concatenate([barn_of[ids], *visited]).astype(np.int64)
        barns = barns[np.bincount(barn_of, minlength=len(herd.names[Subject.BARN]))[barns] <= most]
    reopen_animals(tx, np.flatnonzero(np.isin(barn_of, barns)))


def reopen_animals(tx: Tx, ids: Ints) -> None:
    """Make the newest step of these sorted, distinct animals due again."""
    for view in VIEWS.values():
        if view.subject is Subject.ANIMAL:
            mark = marks.of(tx, view.name, ids)
            mark = mark[mark.last_us > 0]
            # Where nothing is published yet, the new stamp alone has work that is under way done again.
            published = mark.published_us > 0
            due_us = np.where(published, np.minimum(mark.due_us, mark.published_us), mark.due_us)
            ready_us = np.where(published, np.minimum(mark.ready_us, tx.now_us), mark.ready_us)
            if len(mark):
                marks.save(
                    tx, view.name, replace(mark, due_us=due_us, ready_us=ready_us, stamp=mark.stamp + 1)
                )
