"""The pipeline's two verbs: take readings in, and work off what they made due.

The work has two lanes, which a server runs on a thread each. One turns acceleration into behavior. The other
does all else, so that nothing there, however long, holds up a collar's second.
"""

import logging
import time
from collections.abc import Collection, Iterator
from functools import partial

from herdline.alerts.rule import JOBS as ALERT_JOBS
from herdline.domain.errors import HerdlineError
from herdline.domain.progress import Progress, silent
from herdline.domain.readings import Readings
from herdline.domain.time import SECOND_US
from herdline.features.views import VIEWS
from herdline.history import marks
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.history.work import RESCORE, SIGNAL, Due, behavior_due, others_due
from herdline.models.runner import Runner
from herdline.pipeline import ingest
from herdline.pipeline.collars.scoring import NewBehavior, Rescore
from herdline.pipeline.freshness import Trails
from herdline.pipeline.lanes import Lane, RightOfWay, SpareTurns, staggered
from herdline.pipeline.passes import Make, Pass
from herdline.pipeline.schedule import SETTLE_US
from herdline.pipeline.steps.alerting import Alerting
from herdline.pipeline.steps.budgets import Budgets
from herdline.pipeline.steps.closed_steps import ClosedSteps
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Surroundings, Task
from herdline.runtime import telemetry

log = logging.getLogger(__name__)

SUBJECTS_PER_SLICE = 256
_LIVE_SLICE_S, _SLICE_S = 0.4, 0.03
"""The processor time in which a pass gathers what readings have just closed, and then whatever else is due."""
_COMPACT_EVERY_S = 60
_BACKOFF_US = SECOND_US


class Pipeline:
    def __init__(self, history: History, runner: Runner, around: Surroundings) -> None:
        self.history, self.runner, self.around = history, runner, around
        self._behavior, self._steps = Lane(), Lane()
        self.behind: Collection[int] = ()
        """Farms whose readings still wait outside. A look for alerts would take their sensors for silent."""
        self._memories: dict[int, FarmMemory] = {}
        self.right_of_way, self._spare = RightOfWay(), SpareTurns()
        self._trails = Trails(history.clock)

    def ingest(self, farm: FarmHistory, readings: Readings) -> None:
        """Store readings durably. Their features and predictions follow from `work`."""
        with farm.write() as tx:
            self.store(tx, readings)

    def store(self, tx: Tx, readings: Readings, arrived_us: int | None = None) -> None:
        with telemetry.stage("store"):
            ingest.store(tx, self._memory(tx.history), self.around.schedule, readings)
            self._trails.stored(tx, readings, arrived_us)
        for lane, given in ((self._behavior, readings.signals), (self._steps, readings.tables)):
            if given:
                tx.on_commit.append(lane.news.set)

    def wake(self) -> None:
        """Something other than a reading has made work due."""
        self._behavior.news.set()
        self._steps.news.set()

    def tend_behavior(self) -> None:
        """One round of a thread's loop."""
        self._behavior.pace(self.work_on_behavior, lull_s=0.02, gather_s=0.3)

    def tend_steps(self, farm_ids: Collection[int] | None = None) -> None:
        """One round of a thread's loop."""
        self._steps.pace(partial(self.work_on_steps, farm_ids), lull_s=0.05, gather_s=0.1)

    def work(self, farm_ids: Collection[int] | None = None) -> bool:
        """One bounded pass of each lane; say whether there was anything to do.

        A farm that fails is logged and tried again later. It holds up no other.
        """
        return self.work_on_behavior(farm_ids) | self.work_on_steps(farm_ids)

    def work_on_behavior(self, farm_ids: Collection[int] | None = None) -> bool:
        with self._behavior.working:
            due = behavior_due(self.history, farm_ids)
            with self.right_of_way.taken():
                worked = self._behavior_pass(
                    self._untroubled(self._behavior, due), self._shrugging(self._behavior)
                )
            self._trails.settle()
            return worked

    def work_on_steps(self, farm_ids: Collection[int] | None = None) -> bool:
        with self._steps.working:
            due = self._untroubled(self._steps, others_due(self.history, farm_ids))
            due = [one for one in due if not (one.job in ALERT_JOBS and one.farm.farm.id in self.behind)]
            pressing = [one for one in due if one.live or one.job in ALERT_JOBS]
            oldest = min(list(self._memories.values()), key=lambda memory: memory.compact_at, default=None)
            turn = self._spare.take(
                sum(one.live for one in due),
                bulk=len(pressing) < len(due),
                compaction=oldest is not None and oldest.compact_at <= time.monotonic(),
            )
            if worked := self._steps_pass(due if turn == "bulk" else pressing, self._shrugging(self._steps)):
                self._trails.settle()
            if oldest and turn == "compaction":
                oldest.compact_at = float("inf")
                self.right_of_way.give()
                if _compact(oldest.history):
                    oldest.compact_at = time.monotonic()
            return worked or turn == "compaction"

    def drain(self, farm: FarmHistory, progress: Progress = silent) -> None:
        """Do all that is due on one farm now, raising the first failure."""
        only, raising = [farm.farm.id], Pass(self.runner, self.around.outputs, self._trails, _raise)
        with farm.write() as tx:
            marks.hasten(tx, tx.now_us + SETTLE_US)
            through, started_us = tx.state.signal_sequence, tx.now_us
        most = 1
        while True:
            with farm.read() as tx:
                left = marks.count_ready(tx) + max(through - tx.state.scored_sequence, 0)
            most = max(most, left)
            progress("Computing features and predictions", most - left, most)
            with self._behavior.working, self._steps.working:
                if left:
                    self._behavior_pass(behavior_due(self.history, only), raising)
                    self._steps_pass(others_due(self.history, only), raising)
                while _compact(farm):
                    pass
            if not left:
                with farm.write() as tx:
                    # New budgets can reopen herd mates. A live farm does so forever, hence the limit.
                    if not marks.hasten(tx, min(tx.now_us, started_us + 10 * SETTLE_US) + SETTLE_US):
                        return

    def keep_only(self, farm_ids: Collection[int]) -> None:
        """Free the memory of farms that another process now owns."""
        for farm_id in set(self._memories) - set(farm_ids):
            self._memories.pop(farm_id, None)

    def _behavior_pass(self, due: list[Due], over: Pass) -> bool:
        """New acceleration, then one farm's slice of what a new model answers again."""
        for one in due:
            memory = self._memory(one.farm)
            memory.compact_at = min(memory.compact_at, staggered(one.farm.farm.id, _COMPACT_EVERY_S))
        new, again = ([one for one in due if one.job == job] for job in (SIGNAL, RESCORE))
        return over.run(self._in_turn(new)) | over.run(self._in_turn(again), 0)

    def _steps_pass(self, due: list[Due], over: Pass) -> bool:
        live, others = ([one for one in due if one.live == live] for live in (True, False))
        # One job a farm, the oldest. But a look for alerts does not wait for a whole herd's hour.
        others.sort(key=lambda one: (one.job in ALERT_JOBS, -one.since_us))
        others = list({one.farm: one for one in others}.values())
        return over.run(self._in_turn(live), _LIVE_SLICE_S) | over.run(self._in_turn(others), _SLICE_S)

    def _in_turn(self, due: list[Due]) -> Iterator[tuple[FarmMemory, Make]]:
        """Whichever has gone longest without a slice comes first."""
        for one in sorted(due, key=lambda one: self._memory(one.farm).turns.get((one.job, one.live), 0)):
            if one.job not in (SIGNAL, RESCORE):
                self.right_of_way.give()
            memory = self._memory(one.farm)
            memory.turns[one.job, one.live] = time.monotonic()
            yield memory, partial(self._task, one)

    def _task(self, due: Due, tx: Tx, memory: FarmMemory) -> Task | None:
        around = self.around
        if due.job in ALERT_JOBS:
            return Alerting(tx, memory, around, due.job)
        if due.job == SIGNAL:
            if tx.state.signal_sequence <= tx.state.scored_sequence:
                return None
            with telemetry.stage("features", work="behavior"):
                return NewBehavior(tx, memory, around)
        by_us, most = (
            (marks.LIVE_US, SUBJECTS_PER_SLICE) if due.live else (tx.now_us, SUBJECTS_PER_SLICE // 2)
        )
        if not len(taken := marks.ready(tx, due.job, by_us, most)):
            return None
        with telemetry.stage("features", work=due.job):
            if due.job in VIEWS:
                return ClosedSteps(tx, memory, around, VIEWS[due.job], taken)
            return (Rescore if due.job == RESCORE else Budgets)(tx, memory, around, taken)

    def _untroubled(self, lane: Lane, due: list[Due]) -> list[Due]:
        now_us = self.history.clock()
        return [one for one in due if lane.retry_us.get(one.farm.farm.id, 0) <= now_us]

    def _shrugging(self, lane: Lane) -> Pass:
        def shrug(memory: FarmMemory, error: Exception) -> None:
            farm, unexpected = memory.history.farm, None if isinstance(error, HerdlineError) else error
            log.error("%s/%s will be tried again: %s", farm.tenant, farm.name, error, exc_info=unexpected)
            lane.retry_us[farm.id] = self.history.clock() + _BACKOFF_US

        return Pass(self.runner, self.around.outputs, self._trails, shrug)

    def _memory(self, farm: FarmHistory) -> FarmMemory:
        return self._memories.get(farm.farm.id) or self._memories.setdefault(farm.farm.id, FarmMemory(farm))


def _compact(farm: FarmHistory) -> bool:
    with telemetry.stage("compact"):
        with farm.read() as tx:
            state = tx.state
        return ACCELERATION.compact(farm, state.scored_sequence) | BEHAVIOR.compact(farm, state.sequence)


def _raise(memory: FarmMemory, error: Exception) -> None:
    raise error
