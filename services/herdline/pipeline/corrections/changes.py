"""What a change of a farm's settings or of its live model makes due."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.predictions import ModelVersion
from herdline.domain.time import MINUTE_US
from herdline.features.views import VIEWS
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.models.family import family_named
from herdline.models.step_family import StepFamily
from herdline.pipeline.collars import scoring
from herdline.pipeline.steps import budgets


def same_features(settings: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """The units in which figures are shown change none of them."""
    return {**settings, "units": ""} == {**other, "units": ""}


def configure(tx: Tx, settings: dict[str, Any]) -> None:
    """Replace the farm's settings."""
    if same_features(settings, tx.state.settings):
        tx.state.settings = settings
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

    With `redo_past`, it also reclassifies all stored acceleration.
    """
    family = family_named(model.key.family)
    tx.state.live[family.name] = model.key.version
    if isinstance(family, StepFamily):
        marks.reopen(tx, family.view.name, tx.now_us)
    else:
        scoring.rescore(tx, 0 if redo_past else max(tx.state.scored_until_us - MINUTE_US, 0))
