"""Export adds to a reading what the farm knows of it. Coming back, that must not make it another reading."""

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd, Intervals
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, FOREVER_US, Ints
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import reading_rows


def as_first_sent(tx: Tx, kind: Kind, rows: pl.DataFrame) -> pl.DataFrame:
    """Without the names that assignments give, or the samples' labels that stored intervals give."""
    if kind in (kinds.ANIMALS, kinds.WEATHER) or not len(rows):
        return rows
    herd, time_us = herds.load(tx), rows["time_us"].fill_null(0).clip(0, FOREVER_US).to_numpy()
    for subject in kind.subjects:
        if "device" in rows and subject.value in rows and len(herd.assigned):
            named = _ids(herd, subject, rows[subject.value])
            alone = _sources(herd, subject, rows["device"], np.zeros_like(named))
            given = (alone >= 0) & (named > 0) & (_sources(herd, subject, rows["device"], named) < 0)
            given[given] = herd.subject_of(alone[given], time_us[given]) == named[given]
            rows = rows.with_columns(rows[subject.value].set(pl.Series(given), None))
    if kind is kinds.ACCELERATION and "behavior" in rows and _has_labels(tx, herd, rows, time_us):
        return rows.drop("behavior")
    return rows


def _has_labels(tx: Tx, herd: Herd, rows: pl.DataFrame, time_us: Ints) -> bool:
    blank = rows["behavior"].clear(len(rows))
    named = _ids(herd, Subject.ANIMAL, rows.get_column("animal", default=blank))
    source = _sources(herd, Subject.ANIMAL, rows.get_column("device", default=blank), named)
    start_us, end_us = int(time_us.min()) - DAY_US, int(time_us.max()) + 1
    labels = reading_rows.table(tx, kinds.LABELS, np.unique(source), start_us, end_us)
    intervals = Intervals(*labels.select("source_id", "time_us", "end_us").to_numpy().T)
    stored = labels["behavior"].extend_constant(None, 1)[intervals.row_at(source, time_us)]
    return (stored.eq_missing(rows["behavior"]) | rows["behavior"].is_null()).all()


def _ids(herd: Herd, subject: Subject, names: pl.Series) -> Ints:
    """0 for no name, and -1 for one that the farm does not know."""
    known = herd.names[subject].ids
    ids = {name: known.get(name, -1) for name in names.fill_null("").unique()}
    return names.fill_null("").replace_strict(ids, return_dtype=pl.Int64).to_numpy()


def _sources(herd: Herd, subject: Subject, devices: pl.Series, ids: Ints) -> Ints:
    """-1 where the farm has no such source."""
    pairs = pl.DataFrame({"device": devices.fill_null(""), "id": ids})
    distinct = pairs.unique()
    found = [herd.source_ids.get((subject.value, device, id_), -1) for device, id_ in distinct.iter_rows()]
    distinct = distinct.with_columns(source=pl.Series(found, dtype=pl.Int64))
    return pairs.join(distinct, on=["device", "id"], maintain_order="left")["source"].to_numpy()
