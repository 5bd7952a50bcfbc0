"""What falls due, and what stops being true, when readings are removed or put back as they were."""

from dataclasses import replace

import numpy as np
import polars as pl
from sqlalchemy import bindparam, func

from herdline.alerts import due
from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.records import Spans
from herdline.domain.selection import by_holder
from herdline.domain.time import FOREVER_US, SECOND_US, Grid, Ints, Steps
from herdline.features.views import VIEWS, View
from herdline.history import marks, schema
from herdline.history.alerts import rule_inputs
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.marks import Marks
from herdline.history.readings import reading_rows, track_erasure
from herdline.history.readings.tracks import BEHAVIOR
from herdline.history.work import RESCORE
from herdline.pipeline.collars.recent_motion import CONTEXT_US, whole
from herdline.pipeline.corrections import recount
from herdline.pipeline.schedule import families_of
from herdline.pipeline.steps import budgets
from herdline.pipeline.task import Surroundings


def of_readings(tx: Tx, around: Surroundings, kind: Kind, spans: Spans, since_us: int = 0) -> None:
    """Stored rows in these spans have gone or changed. Answers issued before `since_us` never saw them."""
    tx.revise()
    herd, schedule, shrank = herds.load(tx), around.schedule, reading_rows.drop_empty_columns(tx, kind)
    spans, holder = by_holder(herd, spans)
    for subject in kind.subjects:
        own = np.isin(spans.source, herd.sources_of(subject)) & (holder >= 0)
        views = [view for view in VIEWS.values() if view.subject is subject]
        if not own.any():
            continue
        ids, which = np.unique(holder[own], return_inverse=True)
        first_us, last_us = np.full(len(ids), FOREVER_US), np.zeros(len(ids), np.int64)
        np.minimum.at(first_us, which, spans.start_us[own])
        np.maximum.at(last_us, which, spans.end_us[own] - 1)
        if shrank:
            # A family may have lost the last input that it can use, and then nothing would overwrite its windows.
            named = {one: list(herd.names[one].texts[ids]) if one is subject else [] for one in Subject}
            around.online.delete(
                tx.farm, named, {f.name: subject for view in views for f in families_of(view)}
            )
        before = [marks.of(tx, view.name, ids) for view in views]
        # As for late readings, this reopens whoever else has them as an input.
        both_us = np.append(first_us, last_us)
        schedule.note_readings(tx, kind, np.tile(ids, 2), both_us, np.zeros_like(both_us))
        recount.recount(tx, schedule, subject, ids)
        for view, mark in zip(views, before, strict=True):
            if kind in view.kinds:
                _answer_again(tx, view, mark, first_us, last_us, since_us)
    due.record_changed(tx)


def _answer_again(tx: Tx, view: View, before: Marks, first_us: Ints, last_us: Ints, since_us: int) -> None:
    """Withdraw the answers for the changed steps, and make the recent answers from there on due again."""
    steps, ids, c = Steps(view.grid, tx.farm.timezone), before.subject_id, schema.predictions.c
    first_us, theirs = steps.start_us(steps.at(first_us)), c.family.in_([f.name for f in families_of(view)])
    query = tx.select(schema.predictions, "subject_id", func.min(c.time_us)).group_by("subject_id")
    query = query.where(theirs, tx.among(c.subject_id, ids), c.time_us >= int(first_us.min()))
    answered, answered_us = np.array(tx.tuples(query), np.int64).reshape(-1, 2).T
    if not len(answered):
        return
    rows = np.searchsorted(ids, answered)
    changed = c.time_us.between(bindparam("first_us"), bindparam("last_us")), c.issued_us >= since_us
    for family in families_of(view):
        withdraw = tx.delete(schema.predictions).where(
            c.family == family.name, c.subject_id == bindparam("of"), *changed
        )
        ranges = zip(answered.tolist(), first_us[rows].tolist(), last_us[rows].tolist(), strict=True)
        tx.connection.execute(withdraw, [{"of": i, "first_us": a, "last_us": b} for i, a, b in ranges])
    # A subject that has never published answers only its newest step, and has its online row blanked if it has
    # none. So only those that surely still have a closed step get their `published_us` back.
    mark, published_us = marks.of(tx, view.name, answered), before.published_us[rows]
    sure = (mark.until_us > 0) & (
        (steps.at(mark.last_us) <= steps.at(published_us)) | (published_us > last_us[rows])
    )
    due_us = np.minimum(before.due_us[rows], np.maximum(answered_us, first_us[rows]))
    again = replace(mark, published_us=published_us, due_us=due_us)
    marks.save(tx, view.name, again[sure])


def of_samples(tx: Tx, around: Surroundings, seconds: Spans, stretches: Spans, since_us: int = 0) -> None:
    """Samples in these whole seconds have gone or changed. `stretches` hold them, and bridge no empty hour."""
    track_erasure.erase_spans(tx, BEHAVIOR, seconds)
    source, time_us = rule_inputs.mating(tx, int(seconds.start_us.min()), int(seconds.end_us.max()))
    mating = pl.DataFrame({"source_id": source, "time_us": time_us})
    tx.delete_rows(rule_inputs.mating_seconds, mating.filter(seconds.overlap(source, time_us, time_us)))
    redo(tx, RESCORE, whole(replace(stretches, end_us=stretches.end_us + CONTEXT_US + SECOND_US)))
    steps = Steps(Grid.HOUR, tx.farm.timezone)
    first, stop = steps.at(stretches.start_us), steps.at(stretches.end_us - 1) + 1
    hours = Spans(stretches.source, steps.start_us(first), steps.start_us(stop))
    reading_rows.delete(tx, kinds.BUDGETS, hours)
    redo(tx, budgets.JOB, hours)
    of_readings(tx, around, kinds.BUDGETS, hours, since_us)


def redo(tx: Tx, job: str, spans: Spans) -> None:
    """Make a job on a track due for these spans, now."""
    sources, which = np.unique(spans.source.astype(np.int64), return_inverse=True)
    mark = marks.of(tx, job, sources)
    if job == RESCORE:  # There `until_us` is where the work ends.
        mark.until_us[mark.due_us >= FOREVER_US] = 0
        np.maximum.at(mark.until_us, which, spans.end_us)
    np.minimum.at(mark.due_us, which, spans.start_us)
    marks.save(tx, job, replace(mark, ready_us=np.minimum(mark.ready_us, tx.now_us), stamp=mark.stamp + 1))
