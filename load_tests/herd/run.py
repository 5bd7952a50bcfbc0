"""One run of the workload, on farms that are prepared."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import grpc
import psutil
import typer
from sqlalchemy import func, select

from herdline.domain.access import Caller
from herdline.domain.time import DAY_US, SECOND_US
from herdline.history import schema
from herdline.history.access import keys
from herdline.history.database import History
from infra.local.stack import GRPC_PORT
from load_tests.herd import expected, host, report
from load_tests.herd.callers import Callers
from load_tests.herd.farms import HOUR_ENDS_US, START_US, TENANT, Farm, seconds
from load_tests.herd.faults import ALERTS
from load_tests.herd.generator import Generator
from load_tests.herd.profiles import Profile
from load_tests.herd.usage import Usage, disk
from load_tests.herd.watcher import Watcher

_GATEWAY_STARTS_S = 8
_GIVE_UP_S = 120
"""After the last reading, the run ends once no answer has come for this long."""
_LAST_ALERT_S = 35
"""The rules judge a calm herd every 30 s."""


@dataclass(frozen=True)
class Options:
    duration_s: int
    warm_up_s: int
    stopped_s: int
    drain_s: float
    per_message: int
    predicts_per_s: int
    replicas: int


class Run:
    def __init__(self, profile: Profile, farms: list[Farm], options: Options) -> None:
        self._profile, self._farms, self._options = profile, farms, options
        self._cluster = profile.stack.settings.profile == "cluster"
        self._live_s = seconds(START_US) + options.stopped_s
        self._measured_s = self._live_s + options.warm_up_s
        self._end_s = self._measured_s + options.duration_s
        self._generator = Generator(farms, options.per_message, self._end_s * SECOND_US)
        self._history, self._shift_s = History(profile.stack.settings.history_url), 0

    def now(self) -> float:
        return time.time() + self._shift_s

    def measure(self, generator_cores: set[int]) -> dict[str, Any]:
        profile, generator, faults = self._profile, self._generator, self._generator.faults
        stored_before, disk_before = self._stored(), disk(profile, 0)
        self._send_backlog()
        self._pin_stack()
        host.pin([psutil.Process()], generator_cores)
        self._shift_s = self._live_s - _GATEWAY_STARTS_S - int(time.time())
        profile.start_gateway(self._shift_s)
        key = keys.create(self._history, Caller(TENANT), "load test")
        channel = grpc.intercept_channel(grpc.insecure_channel(f"127.0.0.1:{GRPC_PORT}"), _WithKey(key))
        watcher, callers, faults.now = self._watcher(channel), Callers(channel, self._farms), self.now
        usage, speed = Usage(profile, self.now), host.Speed(profile.cores, self.now)
        times = self._drive(watcher, callers, usage, speed)
        if escaped := self._pin_stack():
            raise RuntimeError(f"{escaped} of the stack's threads ran on other cores than its own")

        wanted = stored_before + Counter()
        for tables in generator.tables.values():
            wanted.update({kind.name: len(table) for kind, table in tables.items()})
        left, ended_s = watcher.unanswered(), self.now()
        lost = {group: sum(count for _, count in own) for group, own in left.items() if own}
        lost |= {
            "predict_calls": callers.asked - len(callers.seen),
            "readings": (wanted - self._stored()).total(),
        }
        groups = {
            name: report.Waits(watcher.seen[name], left[name], ended_s) for name in {*watcher.seen, *left}
        }
        groups["predict"] = report.Waits(callers.seen, [], ended_s)
        groups[ALERTS] = report.Waits(faults.seen, [(due_s, 1) for due_s in faults.fevers.values()], ended_s)
        burst = any(farm.burst for farm in self._farms)
        return {
            "lost": sum(lost.values()),
            "lost_by_kind": lost,
            "faults": faults.outcome(channel),
            "disk_mb_per_collar_day": self._disk_since(disk_before),
            "generator_late_s": round(generator.late_s, 3),
            **report.figures(dict(sorted(groups.items())), usage, speed, times, burst),
        }

    def _send_backlog(self) -> None:
        """What came while the stream was stopped goes into Kafka before the clock starts."""
        for first_s in range(seconds(START_US), self._live_s, 10):
            self._generator.run(
                self._profile.send, lambda: 1e12, range(first_s, min(first_s + 10, self._live_s))
            )
            self._profile.flush()

    def _pin_stack(self) -> int:
        trees = (process.tree() for process in self._profile.stack.processes.values())
        return host.pin((process for tree in trees for process in tree), self._profile.cores)

    def _watcher(self, channel: grpc.Channel) -> Watcher:
        watcher, hour_ends = Watcher(channel, self.now), self._cluster and self._end_s > seconds(HOUR_ENDS_US)
        for farm, tables in self._generator.tables.items():
            watcher.expect_collars(farm.name, farm.sending_collars, range(seconds(START_US), self._end_s))
            watcher.steps.update(expected.answers(farm, tables, hour_ends))
        self._profile.connect(channel, watcher, [farm.name for farm in self._farms])
        return watcher

    def _drive(self, watcher: Watcher, callers: Callers, usage: Usage, speed: host.Speed) -> report.Times:
        profile, options, stop = self._profile, self._options, threading.Event()
        live = range(self._live_s, self._end_s)
        with ThreadPoolExecutor(7) as threads:
            try:
                busy = [
                    threads.submit(self._generator.run, profile.send, self.now, live, self._measured_s),
                    threads.submit(
                        callers.run, self.now, self._measured_s, self._end_s, options.predicts_per_s
                    ),
                ]
                beside = [threads.submit(watcher.run, behavior, stop) for behavior in (True, False)]
                beside += [
                    threads.submit(profile.listen, watcher, self._generator.faults, stop),
                    threads.submit(usage.sample_until, self._live_s, stop),
                    threads.submit(speed.sample_until, stop),
                ]
                time.sleep(max(self._live_s - self.now(), 0))
                started_s = self.now()
                profile.start_streams(self._shift_s, options.replicas)
                typer.echo(
                    f"The stream has started. Readings end in {self._end_s - started_s:.0f} s.", err=True
                )
                for thread in busy:
                    thread.result()
                finished_s = self._drain(watcher)
            finally:
                stop.set()
            for thread in beside:
                thread.result()
        return report.Times(started_s, self._measured_s, self._end_s, finished_s)

    def _drain(self, watcher: Watcher) -> float:
        """Wait for what is still due, and say when the last answer came."""
        last_s = self._end_s + self._options.drain_s
        while (watcher.steps or watcher.seconds) and self.now() < min(
            max(watcher.seen_at, self._end_s) + _GIVE_UP_S, last_s
        ):
            time.sleep(0.2)
        finished_s, fevers = self.now(), self._generator.faults.fevers
        while fevers and self.now() < min(finished_s + _LAST_ALERT_S, last_s):
            time.sleep(0.2)
        time.sleep(1)
        return finished_s

    def _stored(self) -> Counter[str]:
        """Readings of the last two days, which hold all that a run sends."""
        with self._history.connect() as connection:
            counts = {
                kind.name: select(func.count()).where(table.c.time_us > START_US - 2 * DAY_US)
                for kind, table in schema.readings.items()
            }
            return Counter({name: connection.scalar(count) or 0 for name, count in counts.items()})

    def _disk_since(self, before: dict[str, tuple[float, float]]) -> dict[str, float | None]:
        sent = sum(farm.sending_collars for farm in self._farms) * (self._end_s - seconds(START_US))
        grown = {
            n: (size - before[n][0], held - before[n][1])
            for n, (size, held) in disk(self._profile, sent).items()
        }
        return {
            n: round(size / 1e6 / held * 86_400, 2) if held else None for n, (size, held) in grown.items()
        }


class _WithKey(grpc.UnaryUnaryClientInterceptor, grpc.StreamUnaryClientInterceptor):
    def __init__(self, key: str) -> None:
        self._metadata = [("authorization", f"Bearer {key}")]

    def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        return continuation(details._replace(metadata=self._metadata), request)

    def intercept_stream_unary(self, continuation: Any, details: Any, requests: Any) -> Any:
        return self.intercept_unary_unary(continuation, details, requests)
