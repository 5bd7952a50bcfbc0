"""Per-second behavior added up to hourly time budgets, which then count as readings."""

from functools import partial

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.records import Spans
from herdline.domain.time import FOREVER_US, Grid, Steps, pair_key
from herdline.features.cells import COVERAGE_MIN
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.marks import Marks
from herdline.history.models import versions
from herdline.history.operations import retention
from herdline.history.readings import behavior_counts
from herdline.history.readings.tracks import BEHAVIOR
from herdline.pipeline import ingest
from herdline.pipeline.backlog_slices import take_stretches
from herdline.pipeline.task import Surroundings, Task

JOB = "budgets"
_HOURS_PER_SLICE = 128

_USUAL_LABELS = {
    "feeding_min": ("grazing", "feeding", "eating", "browsing", "foraging"),
    "rumination_min": ("ruminating", "rumination"),
    "resting_min": ("resting", "lying", "standing", "still", "sleeping", "idle", "inactive"),
    "active_min": ("active", "walking", "moving", "flehmen", "grooming"),
    "intense_min": ("running", "mating", "mounting", "fighting"),
    "drinking_min": ("drinking",),
}
DEFAULT_BEHAVIOR_MAP = {label: indicator for indicator, labels in _USUAL_LABELS.items() for label in labels}


def indicator_of(label: str, behavior_map: dict[str, str]) -> str:
    """The time budget that a label counts towards; empty if none."""
    return behavior_map.get(label, DEFAULT_BEHAVIOR_MAP.get(label.lower(), ""))


class Budgets(Task):
    """The closed hours of some sources: from their counts where those reach back, else from their seconds."""

    def __init__(self, tx: Tx, around: Surroundings, taken: Marks) -> None:
        self._farm, self._schedule, self._taken = tx.history, around.schedule, taken
        version, hours = tx.state.segments_version.get(BEHAVIOR.name), Steps(Grid.HOUR, tx.farm.timezone)
        first_open, self._timezone = self._schedule.first_open(hours, taken, tx.now_us), hours.timezone
        due = Spans(taken.subject_id, hours.start_us(hours.at(taken.due_us)), hours.start_us(first_open))
        old, more_us = due.start_us < behavior_counts.counted_from_us(tx), np.full(len(taken), FOREVER_US)
        counts = [behavior_counts.read(tx, due[~old & (due.start_us < due.end_us)])]
        self._overtaken = tx.present_state().segments_version.get(BEHAVIOR.name) != version
        if old.any():
            spans, more_us[old] = take_stretches(
                tx, BEHAVIOR, taken[old], due.end_us[old], _HOURS_PER_SLICE, hours
            )
            counts.append(behavior_counts.count(BEHAVIOR.read(tx, spans)))
        self._after = self._schedule.after(hours, taken, first_open, tx.now_us, more_us)
        self._table = _add_up(tx, hours, pl.concat(counts))

    def commit(self) -> None:
        if self._overtaken:
            return
        with self._farm.write() as tx:
            current = marks.unchanged(tx, JOB, self._taken) & (tx.farm.timezone == self._timezone)
            table = self._table.filter(np.isin(self._table["source_id"], self._taken.subject_id[current]))
            if len(table) and len(table := retention.fuller_than_stored(tx, table)):
                ingest.store_table(tx, self._schedule, kinds.BUDGETS, table)
            marks.save(tx, JOB, self._after[current])


def _add_up(tx: Tx, hours: Steps, counts: pl.DataFrame) -> pl.DataFrame:
    source, time_us, version, label, seconds, *sums = (column.to_numpy() for column in counts)
    hour_us = hours.start_us(hours.at(time_us))
    _, first, row = np.unique(pair_key(source, hour_us), return_index=True, return_inverse=True)
    add = partial(np.bincount, row, minlength=len(first))
    minutes, able_s = np.zeros((2, len(kinds.MINUTES), len(first)))
    for number in np.unique(version).tolist():
        labels, own = versions.get(tx, "behavior", number).manifest.params["labels"], version == number
        indicators = np.array(
            [indicator_of(one, tx.state.settings.get("behavior_map", {})) for one in labels]
        )
        for index, name in enumerate(kinds.MINUTES):
            if name in indicators:
                minutes[index] += add(seconds * own * (indicators == name).take(label, mode="clip")) / 60
                able_s[index] += add(seconds * own)
    # An indicator that the hour's model has no label for is missing, not zero.
    values = dict(zip(kinds.MINUTES, np.where(able_s >= COVERAGE_MIN * 3600, minutes, np.nan), strict=True))
    count = add(seconds)
    for name, milli_g in zip(("vm_g", "delta_vm_g"), sums, strict=True):
        values[name] = np.where(count >= COVERAGE_MIN * 3600, add(milli_g) / count / 1000, np.nan)
    keys = {"source_id": source[first], "time_us": hour_us[first], "period_s": np.full(len(first), 3600)}
    return pl.DataFrame({**keys, **values, "collar_coverage": count / 3600}, nan_to_null=True)
