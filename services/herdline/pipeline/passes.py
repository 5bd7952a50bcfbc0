"""One pass over some farms' tasks, in the order that makes a crash at any point harmless."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from herdline.history.farm_history import Tx
from herdline.models.runner import Job, Outcome, Runner, rows_in
from herdline.pipeline.freshness import Trails
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Outputs, Task
from herdline.runtime import telemetry

_ROWS_PER_CALL, _GATHER_S = 2500, 0.05
"""A larger call would save little, and its first farms would wait for its last."""

Make = Callable[[Tx, FarmMemory], Task | None]


@dataclass(frozen=True)
class Pass:
    runner: Runner
    outputs: Outputs | None
    trails: Trails
    failed: Callable[[FarmMemory, Exception], None]
    """Told of one farm's failure, after which the others go on."""

    def run(self, due: Iterable[tuple[FarmMemory, Make]], seconds: float = float("inf")) -> bool:
        """Make tasks for so many seconds of processor time, and finish them; say whether there was any."""
        tasks, rows, started, made = list[tuple[FarmMemory, Task]](), 0, time.thread_time(), False
        for memory, make in due:
            if not tasks:
                finish_at = time.monotonic() + _GATHER_S
            with self._guard(memory), memory.history.read() as tx:
                if task := make(tx, memory):
                    tasks.append((memory, task))
                    rows, made = rows + sum(rows_in(inputs) for _, inputs in task.jobs), True
            if rows >= _ROWS_PER_CALL or time.monotonic() > finish_at:
                self._finish(tasks)
                tasks, rows = [], 0
            if time.thread_time() - started > seconds:
                break
        self._finish(tasks)
        return made

    def _finish(self, tasks: list[tuple[FarmMemory, Task]]) -> None:
        """The commit order: the models, then the output topics, then history and Feast with the marks."""
        jobs = [job for _, task in tasks for job in task.jobs]
        with self.trails.following(*(memory.history for memory, task in tasks if task.jobs)):
            outcomes, answered = iter(self._run_models(jobs) if jobs else ()), []
        for memory, task in tasks:
            own = [next(outcomes) for _ in task.jobs]
            with self._guard(memory), telemetry.stage("answer"):
                task.answer(own)
                answered.append((memory, task))
        if self.outputs and jobs:
            with telemetry.stage("publish"):
                self.outputs.flush()
        for memory, task in answered:
            with self._guard(memory), telemetry.stage("commit"):
                task.commit()

    def _run_models(self, jobs: list[Job]) -> list[Outcome]:
        telemetry.metrics.BATCH.record(sum(rows_in(inputs) for _, inputs in jobs), stage="models")
        with telemetry.stage("models"):
            return self.runner.run(jobs)

    @contextmanager
    def _guard(self, memory: FarmMemory) -> Iterator[None]:
        with self.trails.following(memory.history):
            try:
                yield
            except Exception as error:
                self.failed(memory, error)
