"""The pipeline's two verbs: take readings in, and work off what they made due.

The work has two loops. One turns acceleration into behavior. The other does all else, so that nothing there,
however long, holds up a collar's second.
"""

from collections.abc import Collection
from dataclasses import replace

from herdline.alerts.rule import JOBS as ALERT_JOBS
from herdline.domain.progress import Progress, silent
from herdline.domain.readings import Readings
from herdline.history import marks
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.readings import compaction
from herdline.models.runner import Runner
from herdline.pipeline import ingest
from herdline.pipeline.collars.queue import CollarsQueue
from herdline.pipeline.loop import Loop
from herdline.pipeline.schedule import SETTLE_US
from herdline.pipeline.steps.queue import StepsQueue
from herdline.pipeline.task import Share, Surroundings
from herdline.runtime import telemetry
from herdline.runtime.telemetry import metrics

_EVERYTHING = Share()


class Pipeline:
    def __init__(self, history: History, runner: Runner, around: Surroundings) -> None:
        self.history, self.runner, self.around = history, runner, around
        self._queues = CollarsQueue(history, around), StepsQueue(history, around)
        self.collars, self.steps = (Loop(queue, history.clock, runner, around) for queue in self._queues)

    def ingest(self, farm: FarmHistory, readings: Readings) -> None:
        """Store readings durably. Their features and predictions follow from `work`."""
        with farm.write() as tx:
            self.store(tx, readings)

    def store(self, tx: Tx, readings: Readings, arrived_us: int | None = None) -> None:
        tx.arrived_us = min(arrived_us or tx.now_us, tx.now_us)
        with telemetry.stage("store"):
            ingest.store(tx, self.around.schedule, readings, self._queues[0].stored)
        metrics.READINGS.record(readings.accepted, tenant=tx.farm.tenant)
        metrics.REJECTS.record(len(readings.rejects), tenant=tx.farm.tenant)

    def work(self, share: Share = _EVERYTHING) -> bool:
        """One tick of each loop; say whether there was anything to do."""
        return self.collars.tick(share) | self.steps.tick(share)

    def drain(self, farm: FarmHistory, progress: Progress = silent) -> None:
        """Tick until nothing is due on one farm, raising the first failure. Its alerts are judged last."""
        only, most, started_us = [farm.farm.id], 1, farm.clock()
        while True:
            # New readings reopen herd mates. A live farm has them forever, hence the limit.
            share = Share(only, only, min(farm.clock(), started_us + 10 * SETTLE_US) + SETTLE_US)
            with farm.read() as tx:
                left = (
                    marks.count_ready(tx, share.early_us)
                    + tx.state.signal_sequence
                    - tx.state.scored_sequence
                )
            progress("Computing features and predictions", (most := max(most, left)) - left, most)
            if self.collars.tick(share, raising=True):
                while compaction.compact(farm):
                    pass
            elif not self.steps.tick(share, raising=True):
                break
        for _ in ALERT_JOBS:
            self.steps.tick(replace(share, behind=()), raising=True)
        progress("Computing features and predictions", most, most)

    def keep_only(self, farm_ids: Collection[int]) -> None:
        """Free the memory of farms that are deleted, or that another process now owns."""
        for queue in self._queues:
            for farm_id in set(queue.memories) - set(farm_ids):
                queue.memories.pop(farm_id, None)
