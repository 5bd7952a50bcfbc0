"""The pipeline's two verbs: take readings in, and work off what they made due."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from herdline.domain import kinds
from herdline.domain.errors import HerdlineError
from herdline.domain.progress import Progress, silent
from herdline.domain.readings import Readings
from herdline.domain.time import SECOND_US
from herdline.features.views import VIEWS
from herdline.history import marks
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.tracks import ACCELERATION, BEHAVIOR
from herdline.models.runner import Job, Outcome, Runner, rows_in
from herdline.pipeline import identities, ingest
from herdline.pipeline.alerts.due import JOBS as ALERT_JOBS
from herdline.pipeline.alerts.task import Alerting
from herdline.pipeline.behavior import RESCORE, NewBehavior, Rescore
from herdline.pipeline.budgets import Budgets
from herdline.pipeline.memory import FarmMemory
from herdline.pipeline.schedule import SETTLE_US
from herdline.pipeline.steps import ClosedSteps
from herdline.pipeline.task import Surroundings, Task
from herdline.pipeline.trails import Trails
from herdline.runtime import telemetry

log = logging.getLogger(__name__)

SLICE_S = 0.1
"""How long one pass may gather work other than live behavior."""
COMPACT_EVERY_S = 60
_ROWS_PER_CALL = 50_000
_BACKOFF_US = SECOND_US


class Pipeline:
    def __init__(self, history: History, runner: Runner, around: Surroundings) -> None:
        self.history, self.runner, self.around = history, runner, around
        self.wake = threading.Event()
        """Set when there may be new work."""
        self._memories: dict[int, FarmMemory] = {}
        self._turn: dict[int, float] = {}
        self._compact_at: dict[int, float] = {}
        self._working = threading.Lock()
        self._trails = Trails(history.clock)

    def ingest(self, farm: FarmHistory, readings: Readings) -> None:
        """Store readings durably. Their features and predictions follow from `work`."""
        with farm.write() as tx:
            self.store(tx, readings)
        self.wake.set()

    def store(self, tx: Tx, readings: Readings, arrived_us: int | None = None) -> None:
        with telemetry.stage("store"):
            ingest.store(tx, self._memory(tx.history), self.around.schedule, readings)
            self._trails.stored(tx, readings, arrived_us)
        if kinds.ANIMALS in readings.tables:
            identities.unite_by_tag(tx, self.around.schedule)

    def work(self, farm_ids: Collection[int] | None = None) -> bool:
        """One bounded pass, live behavior first; say whether there was anything to do.

        A farm that fails is logged and tried again later. It holds up no other.
        """
        with self._working:
            now_us = self.history.clock()
            due = (self._memory(farm) for farm in self.history.farms_with_work(farm_ids))
            memories = [memory for memory in due if memory.retry_us <= now_us]
            worked = self._pass(memories, self._shrug)
            self._trails.settle()
            return worked | self._compact_one()

    def drain(self, farm: FarmHistory, progress: Progress = silent) -> None:
        """Do all that is due on one farm now, raising the first failure."""
        memory = self._memory(farm)
        with farm.write() as tx:
            marks.hasten(tx, tx.now_us + SETTLE_US)
            through, started_us = tx.state.signal_sequence, tx.now_us
        most = 1
        while True:
            with farm.read() as tx:
                left = marks.count_ready(tx) + max(through - tx.state.scored_sequence, 0)
            most = max(most, left)
            progress("Computing features and predictions", most - left, most)
            with self._working:
                if left:
                    self._pass([memory], _raise)
                while self._compact(farm):
                    pass
            if not left:
                with farm.write() as tx:
                    # New budgets can reopen herd mates. A live farm does so forever, hence the limit.
                    if not marks.hasten(tx, min(tx.now_us, started_us + 10 * SETTLE_US) + SETTLE_US):
                        return

    def keep_only(self, farm_ids: Collection[int]) -> None:
        """Free the memory of farms that another process now owns."""
        for table in (self._memories, self._turn, self._compact_at):
            for farm_id in table.keys() - set(farm_ids):
                del table[farm_id]

    def _pass(self, memories: list[FarmMemory], failed: Callable[[FarmMemory, Exception], None]) -> bool:
        @contextmanager
        def guard(memory: FarmMemory) -> Iterator[None]:
            with self._trails.following(memory.history):
                try:
                    yield
                except Exception as error:
                    failed(memory, error)

        def gather(make: Callable[[Tx, FarmMemory], Task | None], seconds: float) -> bool:
            tasks, rows, started, made = [], 0, time.monotonic(), False
            for memory in sorted(memories, key=lambda memory: self._turn.get(memory.history.farm.id, 0)):
                with guard(memory), memory.history.read() as tx:
                    if task := make(tx, memory):
                        tasks.append((memory, task))
                        rows, made = rows + sum(rows_in(inputs) for _, inputs in task.jobs), True
                if rows > _ROWS_PER_CALL:
                    finish(tasks)
                    tasks, rows = [], 0
                if time.monotonic() - started > seconds:
                    break
            finish(tasks)
            return made

        def finish(tasks: list[tuple[FarmMemory, Task]]) -> None:
            """The commit order: the models, then the output topics, then history and Feast with the marks."""
            jobs = [job for _, task in tasks for job in task.jobs]
            with self._trails.following(*(memory.history for memory, task in tasks if task.jobs)):
                outcomes, answered = iter(self._run_models(jobs) if jobs else ()), []
            for memory, task in tasks:
                own = [next(outcomes) for _ in task.jobs]
                with guard(memory), telemetry.stage("answer"):
                    task.answer(own)
                    answered.append((memory, task))
            if self.around.outputs and jobs:
                with telemetry.stage("publish"):
                    self.around.outputs.flush()
            for memory, task in answered:
                self._compact_at.setdefault(memory.history.farm.id, time.monotonic() + COMPACT_EVERY_S)
                with guard(memory), telemetry.stage("commit"):
                    task.commit()

        return gather(self._new_behavior, float("inf")) | gather(self._most_urgent, SLICE_S)

    def _run_models(self, jobs: list[Job]) -> list[Outcome]:
        telemetry.metrics.BATCH.record(sum(rows_in(inputs) for _, inputs in jobs), stage="models")
        with telemetry.stage("models"):
            return self.runner.run(jobs)

    def _new_behavior(self, tx: Tx, memory: FarmMemory) -> Task | None:
        if tx.state.signal_sequence <= tx.state.scored_sequence:
            return None
        with telemetry.stage("features", work="behavior"):
            return NewBehavior(tx, memory, self.around)

    def _most_urgent(self, tx: Tx, memory: FarmMemory) -> Task | None:
        jobs = marks.ready_jobs(tx)
        if not jobs:
            return None
        self._turn[tx.farm.id] = time.monotonic()
        job = jobs[0][0]
        if job in ALERT_JOBS:
            return Alerting(tx, memory, self.around, job)
        with telemetry.stage("features", work=job):
            if job in VIEWS:
                return ClosedSteps(tx, memory, self.around, VIEWS[job])
            return Rescore(tx, memory, self.around) if job == RESCORE else Budgets(tx, memory, self.around)

    def _compact_one(self) -> bool:
        farm_id = min(self._compact_at, key=self._compact_at.__getitem__, default=None)
        if farm_id is None or self._compact_at[farm_id] > time.monotonic():
            return False
        del self._compact_at[farm_id]
        if self._compact(self.history.farm(farm_id)):
            self._compact_at[farm_id] = time.monotonic()
        return True

    def _compact(self, farm: FarmHistory) -> bool:
        with telemetry.stage("compact"), farm.write() as tx:
            return ACCELERATION.compact(tx, tx.state.scored_sequence) | BEHAVIOR.compact(
                tx, tx.state.sequence
            )

    def _shrug(self, memory: FarmMemory, error: Exception) -> None:
        farm, expected = memory.history.farm, isinstance(error, HerdlineError)
        log.error(
            "%s/%s will be tried again: %s",
            farm.tenant,
            farm.name,
            error,
            exc_info=None if expected else error,
        )
        memory.retry_us = self.history.clock() + _BACKOFF_US

    def _memory(self, farm: FarmHistory) -> FarmMemory:
        return self._memories.get(farm.farm.id) or self._memories.setdefault(farm.farm.id, FarmMemory(farm))


def _raise(memory: FarmMemory, error: Exception) -> None:
    raise error
