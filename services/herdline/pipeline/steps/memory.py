"""What the steps' loop remembers of a farm. History is the truth: all of this is dropped when it may be stale."""

from collections import deque
from collections.abc import Iterator

from herdline.alerts.due import CORRECTED_US
from herdline.alerts.rule import JOBS
from herdline.alerts.watch import Watch
from herdline.domain.errors import NotEnoughDataError
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.predictions import ModelVersion
from herdline.features.farm_data import FarmData
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.models import versions
from herdline.history.readings import reader, reading_changes
from herdline.models import tags
from herdline.models.family import Family
from herdline.pipeline.baselines import baseline
from herdline.pipeline.corrections.changes import same_features
from herdline.runtime.telemetry.traces import FOLLOWED_MAX


class FarmMemory:
    def __init__(self, history: FarmHistory) -> None:
        self.history, self.watch = history, Watch()
        self._data: FarmData | None = None
        self._position = 0, 0
        self._traceparents: deque[str] = deque(maxlen=FOLLOWED_MAX)

    def data(self, tx: Tx) -> FarmData:
        """The farm at its present revision: patched where `reading_changes` tells what differs, else read afresh."""
        data, self._data = self._data, None
        if (
            data is None
            or not _same_inputs(data, tx)
            or (changes := reading_changes.since(tx, *self._position)) is None
        ):
            data, changes, self.watch = reader.farm_data(tx), [], Watch()
        if data.herd.revision != tx.state.herd_revision:
            self._follow(data, herds.load(tx))
        for change in changes:
            ids = data.herd.subject_of(change.sources, change.time_us)
            data.changed(change.kind, ids[ids != NOBODY], change.time_us[ids != NOBODY])
            self._traceparents.extend(change.traceparents)
            if change.kind in tags.KINDS and len(ids):
                # A mark holds only the earliest change, so a correction would hide these from the watch.
                self.watch.forget_outdated(int(change.time_us.min()))
        self._data, self._position = data, (tx.state.changes, tx.state.revision)
        return data

    def take_traceparents(self) -> Iterator[str]:
        """Those of the writes since they were last taken. Nothing is read unless they are asked for."""
        with self.history.read() as tx:
            self.data(tx)
        while self._traceparents:
            yield self._traceparents.popleft()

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
        try:
            return versions.live(tx, family.name) or baseline(
                tx, family, family.baseline_params(self.data(tx))
            )
        except NotEnoughDataError:
            return None


def _same_inputs(data: FarmData, tx: Tx) -> bool:
    return data.columns == set(tx.state.columns) and same_features(data.settings, tx.state.settings)
