"""Run the workload once, and write what it measured."""

import json
import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import grpc
import numpy as np
import typer
from sqlalchemy import func, select

from herdline.domain.access import Caller
from herdline.domain.time import SECOND_US
from herdline.history import schema
from herdline.history.access import keys
from herdline.history.database import History
from infra.local.stack import GRPC_PORT, Stack
from load_tests.herd import expected, prepare
from load_tests.herd.callers import Callers
from load_tests.herd.farms import HOUR_ENDS_US, START_US, TENANT, Farm, seconds, shared_out
from load_tests.herd.generator import Generator
from load_tests.herd.profiles import Cluster, Embedded, Profile
from load_tests.herd.usage import EVERY_S, Usage
from load_tests.herd.watcher import BEHAVIOR, Watcher

WARM_UP_S = {"cluster": 90, "embedded": 20}
"""Processes start, and load their models and farms. Answers due meanwhile count towards `lost`, but not latency."""
GIVE_UP_S = 120
"""After the last reading, the run ends once no answer has come for this long."""


def main(
    collars: int = 10_000,
    duration: int = 600,
    out: Path = Path("result.json"),
    tags: Annotated[
        int, typer.Option(help="Animals that report hourly. With none, collars run alone.")
    ] = 50_000,
    per_message: int = 50,
    predicts: Annotated[int, typer.Option(help="Calls a second.")] = 20,
    burst: Annotated[int, typer.Option(help="Hourly reports that come within one minute.")] = 0,
    replicas: Annotated[int, typer.Option(help="Of the stream service.")] = 1,
    stopped: Annotated[int, typer.Option(help="The stream starts so many seconds behind.")] = 0,
    embedded: Annotated[bool, typer.Option(help="The embedded profile, with collars alone.")] = False,
    keep: Annotated[Path | None, typer.Option(help="Keep the prepared farms here for later runs.")] = None,
) -> None:
    farms = shared_out(collars, 0 if embedded else tags, burst)
    with Stack() as stack:
        profile = (Embedded if embedded else Cluster)(stack)
        _prepare(profile, farms, keep)
        asked = {"profile": stack.settings.profile, "collars": collars, "tags": sum(f.tags for f in farms)}
        asked |= {"duration_s": duration, "per_message": per_message, "replicas": replicas}
        result = asked | _run(profile, farms, duration, per_message, predicts, replicas, stopped)
        if result["lost"]:
            typer.echo(stack.logs(), err=True)
    out.write_text(text := json.dumps(result, indent=2))
    typer.echo(text)


def _prepare(profile: Profile, farms: list[Farm], keep: Path | None) -> None:
    settings, folder = profile.stack.settings, keep or profile.stack.folder
    with_tags = folder / f"{settings.profile}-{sum(farm.tags for farm in farms)}"
    whole = folder / f"{with_tags.name}-{sum(farm.collars for farm in farms)}"
    if kept := next((state for state in (whole, with_tags) if state.exists()), None):
        profile.copy(kept, back=True)
    else:
        (models := folder / "models").mkdir(parents=True, exist_ok=True)
        typer.echo("Training each farm's models, and storing its history.", err=True)
        prepare.each_farm(partial(prepare.train_models, models), farms)
        prepare.each_farm(partial(prepare.add_tags, settings, models), farms)
        if keep:
            profile.copy(with_tags, back=False)
    if kept != whole:
        prepare.each_farm(partial(prepare.add_collars, settings), farms, 2 if settings.database_url else 1)
        if keep:
            profile.copy(whole, back=False)
    profile.start_models()


def _run(
    profile: Profile,
    farms: list[Farm],
    duration: int,
    per_message: int,
    predicts: int,
    replicas: int,
    stopped: int,
) -> dict[str, Any]:
    stack, live_s = profile.stack, seconds(START_US) + stopped
    measured_s = live_s + (0 if stopped else WARM_UP_S[stack.settings.profile])
    end_s = measured_s + duration
    generator, usage, stop = Generator(farms, per_message, end_s * SECOND_US), Usage(stack), threading.Event()
    history = History(stack.settings.history_url)
    stored_before, disk_before = _stored(history), usage.disk_mb()
    # With a stop, the clock leaves time to put what was sent meanwhile into Kafka.
    shift_s = live_s - int(time.time()) - stopped // 10

    def now() -> float:
        return time.time() + shift_s

    profile.start_gateway(shift_s)
    key = keys.create(history, Caller(TENANT), "load test")
    channel = grpc.intercept_channel(grpc.insecure_channel(f"127.0.0.1:{GRPC_PORT}"), _WithKey(key))
    watcher, callers, sent = Watcher(channel, now), Callers(channel, farms), range(seconds(START_US), end_s)
    cluster = stack.settings.profile == "cluster"
    if not cluster:
        sent = range(int(now()) + 2, end_s)
    for farm, tables in generator.tables.items():
        watcher.expect_collars(farm.name, farm.collars, sent)
        watcher.steps.update(
            expected.answers(farm, tables, farm.collars > 0 and end_s >= seconds(HOUR_ENDS_US) and cluster)
        )
    profile.connect(channel, watcher, [farm.name for farm in farms])
    with ThreadPoolExecutor(6) as threads:
        sending = threads.submit(generator.run, profile.send, now, sent, measured_s)
        calling = threads.submit(callers.run, now, measured_s, end_s, predicts)
        beside = [threads.submit(watcher.run, behavior, stop) for behavior in (True, False)]
        beside += [threads.submit(profile.listen, watcher, stop), threads.submit(usage.sample_until, stop)]
        try:
            time.sleep(max(live_s - now(), 0))
            profile.start_streams(shift_s, replicas)
            time.sleep(max(measured_s - now(), 0))
            typer.echo("Measuring.", err=True)
            before = usage.cpu_s()
            sending.result(), calling.result()
            cores = {name: round((used - before[name]) / duration, 3) for name, used in usage.cpu_s().items()}
            while (watcher.steps or watcher.seconds) and now() < max(watcher.seen_at, end_s) + GIVE_UP_S:
                time.sleep(0.2)
            time.sleep(2)
        finally:
            stop.set()
        for thread in beside:
            thread.result()
    wanted = stored_before + Counter()
    for tables in generator.tables.values():
        wanted.update({kind.name: len(table) for kind, table in tables.items()})
    lost = {
        **watcher.lost(),
        "predict_calls": callers.asked - len(callers.seen),
        "readings": (wanted - _stored(history)).total(),
    }
    groups = {
        name: _latencies(seen, measured_s) for name, seen in {**watcher.seen, "predict": callers.seen}.items()
    }
    collar_days = sum(farm.collars for farm in farms) * len(sent) / 86_400
    behind_s = [due_s + late_s for due_s, late_s, _ in watcher.seen[BEHAVIOR] if late_s > 2]
    return {
        **{name: groups.get(BEHAVIOR, {}).get(name) for name in ("p50_s", "p99_s")},
        "lost": sum(lost.values()),
        "lost_by_kind": lost,
        "latency": groups,
        "last_behind_s": round(max(behind_s, default=live_s) - live_s),
        "peak_rss_mb": round(max(usage.rss_mb)),
        "rss_mb_by_minute": [round(mb) for mb in usage.rss_mb[:: 60 // EVERY_S]],
        "rss_mb_at_end": {name: round(mb) for name, mb in usage.rss_mb_now().items()},
        "pss_mb_by_minute": [round(mb) for mb in usage.pss_mb],
        "disk_mb_per_collar_day": {
            name: round((mb - disk_before[name]) / collar_days, 2)
            for name, mb in usage.disk_mb().items()
            if collar_days
        },
        "cores_used": cores,
        "cores": os.cpu_count(),
        "generator_late_s": round(generator.late_s, 3),
    }


class _WithKey(grpc.UnaryUnaryClientInterceptor, grpc.StreamUnaryClientInterceptor):
    def __init__(self, key: str) -> None:
        self._metadata = [("authorization", f"Bearer {key}")]

    def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        return continuation(details._replace(metadata=self._metadata), request)

    def intercept_stream_unary(self, continuation: Any, details: Any, requests: Any) -> Any:
        return self.intercept_unary_unary(continuation, details, requests)


def _stored(history: History) -> Counter[str]:
    with history.connect() as connection:
        count = select(func.count())
        return Counter({k.name: connection.scalar(count.select_from(t)) for k, t in schema.readings.items()})


def _latencies(seen: list[tuple[float, float, int]], from_s: float) -> dict[str, float]:
    due_s, late_s, count = np.array(seen).reshape(-1, 3).T
    kept = due_s >= from_s
    if not kept.any():
        return {}
    figures = np.quantile(late_s[kept], [0.5, 0.99, 1], weights=count[kept], method="inverted_cdf")
    return {
        "count": int(count[kept].sum()),
        **dict(zip(("p50_s", "p99_s", "max_s"), figures.round(3), strict=True)),
    }


if __name__ == "__main__":
    typer.run(main)
