"""Changing a farm's time zone. Readings keep their instants; the hours and days laid over them move."""

from dataclasses import replace

import numpy as np

from herdline.alerts import due
from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.records import Spans, runs
from herdline.domain.time import FOREVER_US, HOUR_US, Grid, Steps
from herdline.features.views import VIEWS, View
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import reading_rows
from herdline.history.readings.tracks import BEHAVIOR
from herdline.pipeline.corrections import aftermath
from herdline.pipeline.schedule import families_of
from herdline.pipeline.steps import budgets
from herdline.pipeline.task import Surroundings


def change(tx: Tx, around: Surroundings, timezone: str) -> None:
    old_hours, new_hours = Steps(Grid.HOUR, tx.farm.timezone), Steps(Grid.HOUR, timezone)
    tx.run(schema.farms.update().where(schema.farms.c.id == tx.farm.id).values(timezone=timezone))
    tx.state.timezone, tx.farm = timezone, replace(tx.farm, timezone=timezone)
    tx.on_commit.append(lambda: tx.history.follow_timezone(timezone))
    herds.changed(tx)
    tx.revise()
    if old_hours.start_us(old_hours.at(tx.now_us)) != new_hours.start_us(new_hours.at(tx.now_us)):
        _add_up_hours_again(tx, around)
    c = schema.marks.c
    for view in VIEWS.values():
        _drop_answers_off_the_grid(tx, view)
        afresh = {"published_us": 0, "due_us": 0, "ready_us": tx.now_us, "stamp": c.stamp + 1}
        tx.run(tx.update(schema.marks).where(c.job == view.name).values(afresh))
    due.record_changed(tx)


def _add_up_hours_again(tx: Tx, around: Surroundings) -> None:
    """The zones differ by part of an hour. Budgets whose seconds have expired keep the hours that they have."""
    kept = BEHAVIOR.stretches(tx, herds.load(tx).sources_of(Subject.ANIMAL))
    if len(first := kept[runs(kept.source)[0]]):
        hours = Spans(first.source, (first.start_us - HOUR_US + 1).clip(0), np.full(len(first), FOREVER_US))
        reading_rows.delete(tx, kinds.BUDGETS, hours)
        aftermath.redo(tx, budgets.JOB, hours)
        aftermath.of_readings(tx, around, kinds.BUDGETS, hours, since_us=FOREVER_US)


def _drop_answers_off_the_grid(tx: Tx, view: View) -> None:
    """They are for steps that the farm no longer has."""
    table, steps = schema.predictions, Steps(view.grid, tx.farm.timezone)
    theirs = table.c.family.in_([family.name for family in families_of(view)])
    origin_us = np.array(tx.tuples(tx.select(table, "time_us").where(theirs).distinct()), np.int64).ravel()
    if len(origin_us) and len(off := origin_us[steps.start_us(steps.at(origin_us)) != origin_us]):
        tx.run(tx.delete(table).where(theirs, tx.among(table.c.time_us, off)))
