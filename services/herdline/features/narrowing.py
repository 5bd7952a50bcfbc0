"""A farm cut down to a few subjects, so that reading their history costs nothing for the rest of the herd."""

from dataclasses import replace

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd, Names
from herdline.domain.time import Grid, Ints
from herdline.features.farm_data import FarmData
from herdline.features.series import Series


def series_of(data: FarmData, subject: Subject, ids: Ints, grid: Grid) -> Series:
    """The series of these sorted, distinct subjects, numbered from 1.

    It cannot see that the rest of a barn was drinking or eating, so a step with no visit may be a gap, not 0.
    """
    herd = _narrowed(data.herd, subject, ids)
    return FarmData(data.farm, herd, data.columns, data.settings, data.reader).series(subject, grid)


def _narrowed(herd: Herd, subject: Subject, ids: Ints) -> Herd:
    """The herd with only these subjects, numbered from 1. Others' readings belong to nobody."""
    number = pl.col("subject_id").replace_strict(ids, np.arange(1, len(ids) + 1), default=NOBODY)
    renumbered = pl.when(pl.col("subject") == subject.value).then(number).otherwise("subject_id")
    few = replace(
        herd,
        names={**herd.names, subject: Names(subject, herd.names[subject].texts[ids])},
        sources=herd.sources.with_columns(renumbered),
        assignments=herd.assignments.with_columns(renumbered),
    )
    if subject is not Subject.ANIMAL:
        return few
    stays = herd.stay_rows.filter(pl.col("animal_id").is_in(ids.tolist()))
    stays = stays.with_columns(animal_id=np.searchsorted(ids, stays["animal_id"].to_numpy()) + 1)
    return replace(few, animals=herd.animals[np.append(0, ids)], stay_rows=stays)
