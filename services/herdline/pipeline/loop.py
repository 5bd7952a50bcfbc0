"""The loop that collars and steps each run, in an order that makes a crash at any point harmless."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from herdline.domain.time import SECOND_US
from herdline.history.work import Due
from herdline.models.runner import Job, Outcome, Runner, rows_in
from herdline.pipeline.task import Share, Surroundings, Task
from herdline.runtime import telemetry
from herdline.runtime.clock import Clock
from herdline.runtime.telemetry import metrics

_GATHERING_US_MAX = 2 * SECOND_US
"""A farm's first task reads its past, which takes seconds. Many of those in one tick would look like a hang."""


class Queue(Protocol):
    """One loop's work."""

    name: str

    def due(self, share: Share) -> list[Due]: ...

    def choose(self, due: list[Due], share: Share) -> list[Due]:
        """What one tick takes of it, in order."""

    def traceparents(self, due: Due) -> Iterable[str]:
        """The traces that wait on this work."""

    def task(self, due: Due, share: Share) -> Task | None: ...


class Loop:
    def __init__(self, queue: Queue, clock: Clock, runner: Runner, around: Surroundings) -> None:
        self._queue, self._clock, self._runner, self._around = queue, clock, runner, around
        self._ticking = threading.Lock()
        self._retry_us: dict[tuple[object, ...], tuple[int, int]] = {}
        """For a farm's job that failed: when it is tried again, and since when it has been due."""
        self._traces: dict[Due, telemetry.Traces] = {}
        self._raising = False
        self._due: list[Due] = []
        self._left_over = False

    def run(self, share: Share) -> None:
        """One tick, and the rest of its time asleep, so that what comes meanwhile is worked on together."""
        next_s = time.monotonic() + self._around.schedule.pace.tick_s
        if not (self.tick(share) and self._left_over):
            time.sleep(max(next_s - time.monotonic(), 0))

    def tick(self, share: Share, raising: bool = False) -> bool:
        """Do a bounded amount of what is due; say whether there was any.

        A job that fails holds up no other. It is logged and tried again later, unless the caller is `raising`.
        """
        with self._ticking:
            self._raising, self._traces = raising, {}
            self._due = self._queue.due(share)
            due = self._not_backing_off(self._due)
            chosen, tasks = self._queue.choose(due, share), list[tuple[Due, Task]]()
            most = self._around.schedule.pace.batch_subjects
            self._left_over = len(chosen) < len(due) or any(one.subjects > most for one in chosen)
            until_us = self._clock() + _GATHERING_US_MAX
            for one in chosen:
                if tasks and self._clock() > until_us:
                    self._left_over = True
                    break
                with self._guard(one):
                    self._traces[one] = telemetry.sampled(self._queue.traceparents(one))
                    with telemetry.following(self._traces[one]), telemetry.stage("features", work=one.job):
                        if task := self._queue.task(one, share):
                            tasks.append((one, task))
            self._finish(tasks)
            return bool(chosen)

    def late_farms(self, by_s: float) -> set[int]:
        """Those whose urgent work had waited so long at the last tick."""
        since_us = self._clock() - by_s * SECOND_US
        return {one.farm.farm.id for one in self._due if one.urgent and one.since_us < since_us}

    def _finish(self, tasks: list[tuple[Due, Task]]) -> None:
        """The commit order: the models, then the output topics, then history with the marks."""
        jobs = [job for _, task in tasks for job in task.jobs]
        with telemetry.following(span for one, task in tasks if task.jobs for span in self._traces[one]):
            outcomes, answered = iter(self._run_models(jobs) if jobs else ()), []
        for one, task in tasks:
            own = [next(outcomes) for _ in task.jobs]
            with self._guard(one), telemetry.stage("answer"):
                task.answer(own)
                answered.append((one, task))
        if self._around.outputs and jobs:
            with telemetry.stage("publish"):
                self._around.outputs.flush()
        for one, task in answered:
            with self._guard(one), telemetry.stage("commit"):
                task.commit()
                since_us = self._retry_us.pop(one[:3], (0, one.since_us))[1]
                if one.urgent:
                    metrics.FRESHNESS.record(max(self._clock() - since_us, 0) / SECOND_US)

    def _run_models(self, jobs: list[Job]) -> list[Outcome]:
        metrics.BATCH.record(sum(rows_in(inputs) for _, inputs in jobs), stage="models")
        with telemetry.stage("models"):
            return self._runner.run(jobs)

    def _not_backing_off(self, due: list[Due]) -> list[Due]:
        now_us = self._clock()
        self._retry_us = {one[:3]: self._retry_us[one[:3]] for one in due if one[:3] in self._retry_us}
        times = [self._retry_us.get(one[:3], (0, one.since_us)) for one in due]
        oldest_us = min([now_us, *(since_us for _, since_us in times)])
        metrics.BACKLOG.record((now_us - oldest_us) / SECOND_US, loop=self._queue.name)
        return [one for one, (at_us, _) in zip(due, times, strict=True) if self._raising or at_us <= now_us]

    @contextmanager
    def _guard(self, one: Due) -> Iterator[None]:
        try:
            with telemetry.following(self._traces.get(one, ())):
                yield
        except Exception as error:
            if self._raising:
                raise
            one.farm.log_failure(error)
            retry_us = self._clock() + round(self._around.schedule.pace.retry_s * SECOND_US)
            self._retry_us[one[:3]] = retry_us, self._retry_us.get(one[:3], (0, one.since_us))[1]
