"""Changes other than readings, and what each makes due: assignments, settings and the live model."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.predictions import ModelVersion
from herdline.domain.time import DAY_US, FOREVER_US, MINUTE_US, Ints
from herdline.features.views import VIEWS, View
from herdline.history import herds, marks, readings, schema
from herdline.history.farm_history import Tx
from herdline.models.family import family_named
from herdline.models.step_family import StepFamily
from herdline.pipeline import behavior, budgets, ingest
from herdline.pipeline.schedule import Schedule, families_of


def assign(
    tx: Tx,
    schedule: Schedule,
    device: str,
    subject: Subject,
    name: str,
    start_us: int,
    end_us: int = FOREVER_US,
) -> None:
    """Assign a device, and recompute everyone who gains or loses its readings."""
    before = _holders(tx, device, subject)
    herds.assign(tx, device, subject, name, start_us, end_us)
    recount(tx, schedule, subject, np.union1d(before, _holders(tx, device, subject)))


def _holders(tx: Tx, device: str, subject: Subject) -> Ints:
    herd = herds.load(tx)
    rows = (table.filter(device=device, subject=subject.value) for table in (herd.assignments, herd.sources))
    ids = np.concatenate([found["subject_id"].to_numpy() for found in rows])
    return ids[ids > 0]


def recount(tx: Tx, schedule: Schedule, subject: Subject, ids: Ints) -> None:
    """Rebuild the marks of these sorted, distinct subjects from the readings that are now theirs."""
    views = [view for view in VIEWS.values() if view.subject is subject]
    for view in views:
        mark, zero = marks.of(tx, view.name, ids), np.zeros(len(ids), np.int64)
        blank = {name: zero for name in vars(mark) if name.endswith("_us")}
        marks.save(tx, view.name, replace(mark, **blank, stamp=mark.stamp + 1))
    herd = herds.load(tx)
    sources = herd.sources_of(subject, ids)
    edges = herd.assigned.filter(np.isin(herd.assigned["source"], sources)).select("start_us", "end_us")
    for kind in views[0].kinds:
        for start_us, end_us in pairwise(np.unique([0, *edges.to_numpy().ravel(), FOREVER_US]).tolist()):
            for source, _, last_us, _ in readings.extents(tx, kind, sources, start_us, end_us).iter_rows():
                first_us = max(start_us, last_us - 2 * DAY_US)
                ingest.mark_table(
                    tx, schedule, kind, readings.table(tx, kind, np.array([source]), first_us, end_us)
                )
    for view in views:
        _drop_orphaned_predictions(tx, view, ids)
    # Their herd mates' means and zeros, and the animals in a barn, rest on these readings too.
    for view in VIEWS.values():
        marks.reopen(tx, view.name, tx.now_us)


def _drop_orphaned_predictions(tx: Tx, view: View, ids: Ints) -> None:
    c, mark = schema.predictions.c, marks.of(tx, view.name, ids)
    names = [family.name for family in families_of(view)]
    for subject_id, until_us in zip(ids.tolist(), mark.until_us.tolist(), strict=True):
        tx.run(
            tx.delete(schema.predictions).where(
                c.family.in_(names), c.subject_id == subject_id, c.time_us > until_us
            )
        )


def configure(tx: Tx, settings: dict[str, Any]) -> None:
    """Replace the farm's settings."""
    if settings == tx.state.settings:
        return
    if settings.get("behavior_map") != tx.state.settings.get("behavior_map"):
        mark = marks.of(tx, budgets.JOB, herds.load(tx).sources_of(Subject.ANIMAL))
        mark = mark[mark.last_us > 0]
        everything, now_us = np.zeros(len(mark), np.int64), np.full(len(mark), tx.now_us)
        marks.save(tx, budgets.JOB, replace(mark, due_us=everything, ready_us=now_us, stamp=mark.stamp + 1))
    tx.state.settings = settings
    tx.revise()
    for view in VIEWS.values():
        marks.reopen(tx, view.name, tx.now_us)


def go_live(tx: Tx, model: ModelVersion, redo_past: bool = False) -> None:
    """Let a version answer from now on, and make each subject's newest answer again with it.

    With `redo_past`, behavior is also told again for all the acceleration that history still holds.
    """
    family = family_named(model.key.family)
    tx.state.live[family.name] = model.key.version
    if isinstance(family, StepFamily):
        marks.reopen(tx, family.view.name, tx.now_us)
    else:
        behavior.rescore(tx, 0 if redo_past else max(tx.state.scored_until_us - MINUTE_US, 0))
