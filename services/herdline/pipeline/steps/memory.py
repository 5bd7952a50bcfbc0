"""What a process remembers of a farm. History is the truth: all of this is dropped when it may be stale."""

import json
from collections import deque

from herdline.alerts.due import CORRECTED_US
from herdline.alerts.rule import JOBS
from herdline.alerts.watch import Watch
from herdline.domain.errors import NotEnoughDataError
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.kinds import Kind
from herdline.domain.predictions import ModelVersion, Params
from herdline.domain.records import Records, merge
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.models import versions
from herdline.history.readings import reader
from herdline.history.readings.tracks import ACCELERATION
from herdline.models import tags
from herdline.models.bundle import Bundle
from herdline.models.families.behavior import FAMILY as BEHAVIOR
from herdline.models.family import Family
from herdline.pipeline.collars.recent_motion import RecentMotion

Change = tuple[Kind, Ints, Ints]
"""A kind, and the source and time of each reading."""
_WRITES_KEPT = 10_000
_LOG_ROWS_KEPT, _LOG_ROW_SAMPLES_MAX = 16, 60_000


class FarmMemory:
    """Any thread may call `wrote` and `logged`. Of the rest, each lane has its own."""

    def __init__(self, history: FarmHistory) -> None:
        self.history = history
        self.motion, self.watch = RecentMotion(), Watch()
        self.turns: dict[tuple[str, bool], float] = {}
        """When each job, live or not, last had a slice."""
        self.compact_at = float("inf")
        self._logged: deque[tuple[int, int, Records]] = deque(maxlen=_LOG_ROWS_KEPT)
        self._data: FarmData | None = None
        self._revision, self._following = -1, False
        self._writes: dict[int, tuple[int, list[Change]]] = {}
        self._baselines: dict[str, ModelVersion] = {}

    def wrote(self, before: int, after: int, changes: list[Change]) -> None:
        """This process is taking the farm from one revision to another."""
        if self._following and len(self._writes) < _WRITES_KEPT:
            self._writes[after] = (before, changes)

    def logged(self, before: int, after: int, samples: Records) -> None:
        """This process has committed the row of acceleration that follows `before` in the log."""
        if len(samples) <= _LOG_ROW_SAMPLES_MAX:
            self._logged.append((before, after, samples))

    def unscored(self, tx: Tx) -> tuple[Records, int]:
        """The oldest acceleration that has no behavior, and its last number in the log; from memory if it is here."""
        through, parts = tx.state.scored_sequence, list[Records]()
        for before, after, samples in self._logged.copy():
            if before == through and after <= tx.state.signal_sequence:
                through, parts = after, [*parts, samples]
        while self._logged and self._logged[0][1] <= through:
            self._logged.popleft()
        if parts:
            return merge(parts), through
        return ACCELERATION.logged(tx, tx.state.scored_sequence, tx.state.signal_sequence)

    def data(self, tx: Tx) -> FarmData:
        """The farm at its present revision: patched where every write since was ours, else read afresh."""
        self._following = True
        revision, changes = tx.state.revision, []
        while revision != self._revision and revision in self._writes:
            revision, more = self._writes[revision]
            changes += more
        for seen in [after for after in list(self._writes) if after <= tx.state.revision]:
            del self._writes[seen]
        data, self._data = self._data, None
        if data is None or revision != self._revision or not _same_inputs(data, tx):
            data, self.watch = reader.farm_data(tx), Watch()
        else:
            if data.herd.revision != tx.state.herd_revision:
                self._follow(data, herds.load(tx))
            for kind, sources, time_us in changes:
                ids = data.herd.subject_of(sources, time_us)
                data.changed(kind, ids[ids != NOBODY], time_us[ids != NOBODY])
                if kind in tags.KINDS and len(time_us):
                    # A mark holds only the earliest change, so a correction would hide these from the watch.
                    self.watch.forget_outdated(int(time_us.min()))
        self._data, self._revision = data, tx.state.revision
        return data

    def _follow(self, data: FarmData, herd: Herd) -> None:
        """What the alert rules remember stands, unless the edit gave older readings to another or moved an animal."""
        before = len(data.herd.animals)
        found = data.follow(herd)
        self.watch.herd_edited(len(herd.animals) - before)
        if len(found.moves):
            for job in JOBS:
                self.watch.changed(job, max(int(found.moves["start_us"].to_numpy().min()), CORRECTED_US + 1))

    def model(self, tx: Tx, family: Family) -> ModelVersion | None:
        """The farm's trained model, else the baseline; None if it sends nothing that the family can use."""
        if trained := versions.live(tx, family.name):
            return trained
        try:
            params = family.baseline_params(self.data(tx))
        except NotEnoughDataError:
            return None
        return self._baseline(family, params)

    def behavior_model(self, tx: Tx) -> ModelVersion:
        """Its baseline needs none of the other lane's data."""
        return versions.live(tx, BEHAVIOR.name) or self._baseline(BEHAVIOR, BEHAVIOR.baseline_params(None))

    def _baseline(self, family: Family, params: Params) -> ModelVersion:
        key = json.dumps([family.name, params])
        if key not in self._baselines:
            bundle = Bundle(family.manifest(family.baseline, params))
            with self.history.write() as writing:
                stored = versions.add(writing, bundle.manifest, bundle.to_bytes())
            self._baselines[key] = stored
        return self._baselines[key]


def _same_inputs(data: FarmData, tx: Tx) -> bool:
    return (data.columns, data.settings) == (set(tx.state.columns), tx.state.settings)
