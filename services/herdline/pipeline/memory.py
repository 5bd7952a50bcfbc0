"""What a process remembers of a farm. History is the truth: all of this is dropped when it may be stale."""

import json

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.kinds import Kind
from herdline.domain.predictions import ModelVersion
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.history import reader, versions
from herdline.history.farm_history import FarmHistory, Tx
from herdline.models.bundle import Bundle
from herdline.models.family import Family
from herdline.pipeline.recent_motion import RecentMotion

Change = tuple[Kind, Ints, Ints]
"""A kind, and the subject and time of each reading."""
_WRITES_KEPT = 10_000


class FarmMemory:
    """Any thread may call `wrote`; the rest is for the one thread that works off what is due."""

    def __init__(self, history: FarmHistory) -> None:
        self.history = history
        self.motion = RecentMotion()
        self.retry_us = 0
        """After a failure, nothing is tried before this."""
        self._data: FarmData | None = None
        self._revision = -1
        self._writes: dict[int, tuple[int, list[Change]]] = {}
        self._baselines: dict[str, ModelVersion] = {}

    def wrote(self, before: int, after: int, changes: list[Change]) -> None:
        """This process is taking the farm from one revision to another."""
        if self._data is not None and len(self._writes) < _WRITES_KEPT:
            self._writes[after] = (before, changes)

    def data(self, tx: Tx) -> FarmData:
        """The farm at its present revision: patched where every write since was ours, else read afresh."""
        revision, changes = tx.state.revision, []
        while revision != self._revision and revision in self._writes:
            revision, more = self._writes[revision]
            changes += more
        for seen in [after for after in list(self._writes) if after <= tx.state.revision]:
            del self._writes[seen]
        data, self._data = self._data, None
        if data is None or revision != self._revision or not _same_shape(data, tx):
            data = reader.farm_data(tx)
        else:
            for change in changes:
                data.changed(*change)
        self._data, self._revision = data, tx.state.revision
        return data

    def model(self, tx: Tx, family: Family) -> ModelVersion | None:
        """The farm's trained model, else the baseline; None if it sends nothing that the family can use."""
        if trained := versions.live(tx, family.name):
            return trained
        try:
            params = family.baseline_params(self.data(tx))
        except NotEnoughDataError:
            return None
        key = json.dumps([family.name, params])
        if key not in self._baselines:
            bundle = Bundle(family.manifest(family.baseline, params))
            with self.history.write() as writing:
                stored = versions.add(writing, bundle.manifest, bundle.to_bytes())
            self._baselines[key] = stored
        return self._baselines[key]


def _same_shape(data: FarmData, tx: Tx) -> bool:
    state = tx.state
    return (data.herd.revision, data.columns, data.settings) == (
        state.herd_revision,
        set(state.columns),
        state.settings,
    )
