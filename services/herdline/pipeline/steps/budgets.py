"""Per-second behavior added up to hourly time budgets, which then count as readings."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.predictions import Second
from herdline.domain.records import Records, runs
from herdline.domain.time import Grid, Steps, pair_key
from herdline.features.cells import COVERAGE_MIN
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.marks import Marks
from herdline.history.models import versions
from herdline.history.operations import retention
from herdline.history.readings.tracks import BEHAVIOR
from herdline.models.runner import Job, Outcome
from herdline.pipeline import ingest
from herdline.pipeline.backlog_slices import take_stretches
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Surroundings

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


class Budgets:
    """The closed hours of some sources."""

    def __init__(self, tx: Tx, memory: FarmMemory, around: Surroundings, taken: Marks) -> None:
        self._memory, self._schedule = memory, around.schedule
        self.jobs: list[Job] = []
        hours = Steps(Grid.HOUR, tx.farm.timezone)
        self._taken, self._timezone = taken, hours.timezone
        first_open = self._schedule.first_open(hours, self._taken, tx.now_us)
        spans, more_us = take_stretches(
            tx, BEHAVIOR, self._taken, hours.start_us(first_open), _HOURS_PER_SLICE, hours
        )
        self._after = self._schedule.after(hours, self._taken, first_open, more_us)
        self._table = _add_up(tx, hours, BEHAVIOR.read(tx, spans))

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        """It asks no model."""

    def commit(self) -> None:
        with self._memory.history.write() as tx:
            current = marks.unchanged(tx, JOB, self._taken) & (tx.farm.timezone == self._timezone)
            table = self._table.filter(np.isin(self._table["source_id"], self._taken.subject_id[current]))
            if len(table) and len(table := retention.fuller_than_stored(tx, table)):
                ingest.store_table(tx, self._memory, self._schedule, kinds.BUDGETS, table)
            marks.save(tx, JOB, self._after[current])


def _add_up(tx: Tx, hours: Steps, seconds: Records) -> pl.DataFrame:
    hour_us = hours.start_us(hours.at(seconds.time_us))
    first, stop = runs(pair_key(seconds.source, hour_us))
    count = stop - first
    row = np.repeat(np.arange(len(first)), count)
    minutes = np.zeros((len(kinds.MINUTES), len(first)))
    told = np.zeros_like(minutes)
    for version in np.unique(seconds.values[:, Second.VERSION]).tolist():
        labels = versions.get(tx, "behavior", version).manifest.params["labels"]
        own = seconds.values[:, Second.VERSION] == version
        pairs = row[own] * len(labels) + seconds.values[own, Second.LABEL]
        by_label = np.bincount(pairs, minlength=len(first) * len(labels)).reshape(len(first), -1)
        indicators = np.array(
            [indicator_of(label, tx.state.settings.get("behavior_map", {})) for label in labels]
        )
        for index, name in enumerate(kinds.MINUTES):
            if name in indicators:
                minutes[index] += by_label[:, indicators == name].sum(axis=1) / 60
                told[index] += by_label.sum(axis=1)
    # An indicator that the hour's model could not have told is missing, not zero.
    values = dict(zip(kinds.MINUTES, np.where(told >= COVERAGE_MIN * 3600, minutes, np.nan), strict=True))
    for name, channel in (("vm_g", Second.VM_MILLI_G), ("delta_vm_g", Second.DELTA_VM_MILLI_G)):
        mean_g = np.bincount(row, seconds.values[:, channel], len(first)) / count / 1000
        values[name] = np.where(count >= COVERAGE_MIN * 3600, mean_g, np.nan)
    keys = {
        "source_id": seconds.source[first],
        "time_us": hour_us[first],
        "period_s": np.full(len(first), 3600),
    }
    return pl.DataFrame({**keys, **values, "collar_coverage": count / 3600}, nan_to_null=True)
