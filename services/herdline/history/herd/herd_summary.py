"""Each animal's newest figures, kept ready so that a whole herd can be sorted in one read."""

import numpy as np
import polars as pl
from sqlalchemy import BigInteger, Column, Double, Integer, Table, and_, or_

from herdline.domain.time import MINUTE_US, Ints
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY, View
from herdline.history.farm_history import Tx
from herdline.history.schema import farm_table, key, marks, required

DAY_TOTALS = ("rumination_min", "feeding_min", "active_min")
GROUPS = {
    ANIMAL_HOURLY: {"activity": (*(f"{name}_24h" for name in DAY_TOTALS), "body_temp_c")},
    ANIMAL_DAILY: {
        "activity": (*DAY_TOTALS, "rumination_min_mean_7d", "feeding_min_mean_7d"),
        "water": ("water_l",),
        "feed": ("dmi_kg", "feed_kg"),
        "weights": ("weight_kg_last_120d", "weight_kg_delta_7d"),
    },
}
"""Each group has a column such as `water_us`: the start of the step that its figures are of, or 0."""
FEATURES = {view: sum(groups.values(), ()) for view, groups in GROUPS.items()}
_CORRECTIONS_WAIT_US = 2 * MINUTE_US
_WEIGHED = -1
"""In place of a row's step, from a weighing until the row is next worked out."""


def _table(view: View) -> Table:
    return farm_table(
        f"figures_{view.name}",
        key("subject_id", Integer),
        *(required(name, BigInteger) for name in ("step_us", "stamp", "copied_us")),
        *(Column(name, Double) for name in FEATURES[view]),
        *(Column(f"{group}_us", BigInteger) for group in GROUPS[view]),
    )


_TABLES = {view: _table(view) for view in FEATURES}


def outdated(tx: Tx, view: View, limit: int) -> pl.DataFrame:
    """subject_id, step_us and stamp of animals with a new step or, less urgently, any other change."""
    table, c = _TABLES[view], marks.c
    own = and_(table.c.farm_id == c.farm_id, table.c.subject_id == c.subject_id)
    corrected = and_(table.c.stamp != c.stamp, table.c.copied_us <= tx.now_us - _CORRECTIONS_WAIT_US)
    query = tx.select(marks, "subject_id", c.published_us.label("step_us"), "stamp").outerjoin(table, own)
    changed = or_(table.c.step_us.is_(None), table.c.step_us != c.published_us, corrected)
    return tx.frame(query.where(c.job == view.name, changed).limit(limit))


def note_weighings(tx: Tx, ids: Ints) -> None:
    """Whoever weighs an animal looks for the weight at once, so these rows are known to be out of date."""
    if len(ids := np.unique(ids)):
        rows = {"subject_id": ids, "step_us": np.full(len(ids), _WEIGHED)}
        tx.upsert(_TABLES[ANIMAL_DAILY], rows, stamp=0, copied_us=0)


def just_weighed(tx: Tx, limit: int) -> Ints:
    table = _TABLES[ANIMAL_DAILY]
    query = tx.select(table, "subject_id").where(table.c.step_us == _WEIGHED).order_by("subject_id")
    return tx.frame(query.limit(limit))["subject_id"].to_numpy()


def save(tx: Tx, view: View, rows: pl.DataFrame) -> None:
    tx.upsert(_TABLES[view], rows, copied_us=tx.now_us)


def read(tx: Tx, view: View) -> pl.DataFrame:
    """subject_id, the view's features, and their groups' times."""
    times = [f"{group}_us" for group in GROUPS[view]]
    rows = tx.frame(tx.select(_TABLES[view], "subject_id", *FEATURES[view], *times))
    return rows.with_columns(pl.col(times).fill_null(0))


def last_seen(tx: Tx) -> pl.DataFrame:
    """subject_id and last_seen_us. The daily view takes every reading of an animal, whatever its period."""
    query = tx.select(marks, "subject_id", marks.c.covered_us.label("last_seen_us"))
    seen = tx.frame(query.where(marks.c.job == ANIMAL_DAILY.name, marks.c.covered_us > 0))
    return seen.with_columns(pl.col("last_seen_us").clip(upper_bound=tx.now_us))
