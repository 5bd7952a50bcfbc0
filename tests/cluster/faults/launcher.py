"""A `herdline` command on a clock that the test moves, with traps that stop it at a chosen gap in its work.

Each process is forked from one that has imported the large libraries, which saves seconds at each restart.
"""

import multiprocessing
import os
import pkgutil
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from unittest.mock import patch

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["grpc", "kafka", "sqlalchemy.dialects.postgresql", "psycopg", "redis", "pytest"]
)
PLAIN_FARM = "hill"
"""It has only tags and collars. No barn's reading makes its animals due again, which would hide lost work."""


class SharedClock:
    """Runs at the wall's pace in every process, and jumps when told to."""

    def __init__(self, now_us):
        self._offset_us = _CONTEXT.RawValue("q", now_us - time.time_ns() // 1000)

    def __call__(self):
        return time.time_ns() // 1000 + self._offset_us.value

    def jump(self, by_us):
        self._offset_us.value += by_us


@dataclass(frozen=True)
class Gap:
    """The moment just before or after a call of `edge` whose arguments satisfy `when`."""

    side: str
    edge: str
    when: Callable[..., object] = lambda *_: True


def _plain_features(task, tx, current):
    return (tx.farm.name, task._view.name) == (PLAIN_FARM, "animal_hourly") and current.any()


GAPS = {
    "storing": Gap(
        "after", "pipeline.pipeline:Pipeline.store", lambda _, tx, *rest: tx.farm.name == PLAIN_FARM
    ),
    "stored": Gap("after", "stream.messages:take", lambda _, farm, *rest: farm.farm.name == PLAIN_FARM),
    "answered": Gap(
        "after", "models.remote:RemoteRunner.run", lambda _, jobs: jobs[0][0].family != "behavior"
    ),
    "published": Gap("after", "stream.outlets:KafkaOutputs.flush"),
    "writing-features": Gap(
        "before", "pipeline.steps.closed_steps:ClosedSteps._write_feast", _plain_features
    ),
    "features-written": Gap("after", "pipeline.steps.closed_steps:ClosedSteps._write_feast", _plain_features),
    "committed": Gap("after", "pipeline.steps.closed_steps:ClosedSteps.commit", lambda task: task.jobs),
    "compacting": Gap(
        "after",
        "history.farm_history:Tx.upsert",
        lambda _, table, *rest: table.name == "acceleration_segments",
    ),
    "alert-recorded": Gap(
        "after",
        "history.alerts.alert_rows:record",
        lambda tx, changes: any(c.what == "opened" for c in changes),
    ),
    "alert-sent": Gap("before", "history.alerts.outbox:mark_sent"),
}


class Trap:
    """Once set, the first process to reach the gap sends itself the signal."""

    def __init__(self):
        self._gap, self._signal, self._pid = (_CONTEXT.RawValue("i", -1) for _ in range(3))

    def set(self, name, number):
        self._pid.value, self._signal.value = 0, number
        self._gap.value = list(GAPS).index(name)

    def clear(self):
        self._gap.value = -1

    @property
    def caught(self):
        """The id of that process, or 0."""
        return self._pid.value

    def lay(self):
        for index, gap in enumerate(GAPS.values()):
            edge = f"herdline.{gap.edge}"
            patch(edge.replace(":", "."), self._around(pkgutil.resolve_name(edge), index, gap)).start()

    def _around(self, function, index, gap):
        def spring(side, arguments):
            if side == gap.side and self._gap.value == index and gap.when(*arguments):
                self.clear()
                self._pid.value = os.getpid()
                signal.raise_signal(self._signal.value)

        def trapped(*arguments, **named):
            spring("before", arguments)
            result = function(*arguments, **named)
            spring("after", arguments)
            return result

        return trapped


def launch(arguments, env, log, clock, trap):
    process = _CONTEXT.Process(target=_run, args=(arguments, env, log, clock, trap), daemon=False)
    process.start()
    return process


def _run(arguments, env, log, clock, trap):
    with log.open("ab") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    os.environ.update(env)
    patch("herdline.runtime.clock.wall_clock", clock).start()
    trap.lay()
    patch("herdline.cli.steps_process.serve", partial(_serve_steps, trap)).start()
    sys.argv = ["herdline", *map(str, arguments)]
    pkgutil.resolve_name("herdline.cli.main:main")()


def _serve_steps(trap, *arguments):
    """In the stream's second process."""
    patch("herdline.history.readings.compaction.EVERY_US", 3_000_000).start()
    trap.lay()
    pkgutil.resolve_name("herdline.cli.steps_process:serve")(*arguments)
