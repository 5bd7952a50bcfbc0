"""`make load`: collars through the whole cluster profile, with the generator on the same machine."""

import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import typer

from infra.local.stack import GRPC_PORT, Stack
from load_tests import farms as simulated
from load_tests.generator import RATE_HZ, Generator
from load_tests.usage import Usage
from load_tests.watcher import Seen, watch

WARM_UP_S = 15
"""The first seconds register the collars and load the models. They count towards `lost`, but not latency."""


def main(
    collars: int = 5000,
    duration: int = 300,
    out: Path = Path("result.json"),
    farms: int = 20,
    per_message: int = 50,
) -> None:
    plans = simulated.plans(farms, collars)
    with Stack() as stack, ThreadPoolExecutor(3) as threads:
        stack.start_servers()
        stack.start_ray()
        key = simulated.set_up(stack.settings, plans)
        for process in [stack.run(role) for role in ("stream", "worker", "gateway")]:
            process.wait_ready()
        generator, usage, stop = (
            Generator(stack.settings.kafka_servers, plans, per_message),
            Usage(stack),
            threading.Event(),
        )
        measured_from = int(time.time()) + 10 + WARM_UP_S
        seconds = range(measured_from - WARM_UP_S, measured_from + duration)
        sizes = {name: plan.animals for name, plan in plans.items()}
        sending, watching = (
            threads.submit(generator.run, seconds),
            threads.submit(watch, f"127.0.0.1:{GRPC_PORT}", key, sizes, seconds),
        )
        threads.submit(usage.sample_until, stop)
        try:
            time.sleep(measured_from - time.time())
            before = usage.cpu_s()
            sending.result()
            cores = {name: round((used - before[name]) / duration, 3) for name, used in usage.cpu_s().items()}
            seen = watching.result()
        finally:
            stop.set()
        rss_mb, kafka_mb = usage.rss_mb_now(), usage.kafka_mb()
        if seen.lost:
            typer.echo(stack.logs(), err=True)
    result = {
        "collars": collars,
        "farms": len(plans),
        "rate_hz": RATE_HZ,
        "per_message": per_message,
        "duration_s": duration,
        **_latencies(seen, measured_from),
        "lost": seen.lost,
        "peak_rss_mb": round(max(usage.rss_mb)),
        "rss_mb_by_minute": [round(mb) for mb in usage.rss_mb[::12]],
        "rss_mb_at_end": {name: round(mb) for name, mb in rss_mb.items()},
        "kafka_mb_per_collar_day": round(kafka_mb * 86_400 / (collars * len(seconds)), 1),
        "cores_used": cores,
        "cores": os.cpu_count(),
        "generator_late_s": round(generator.late_s, 3),
    }
    out.write_text(text := json.dumps(result, indent=2))
    typer.echo(text)


def _latencies(seen: Seen, measured_from: int) -> dict[str, float | None]:
    second, latency_s, count = np.array(seen.batches).reshape(-1, 3).T
    kept = second >= measured_from
    each = np.repeat(latency_s[kept], count[kept].astype(int))
    shares = {"p50_s": 0.5, "p99_s": 0.99, "max_s": 1}
    return {
        "predictions": len(each),
        **{
            name: round(float(np.quantile(each, share)), 3) if len(each) else None
            for name, share in shares.items()
        },
        "warm_up_max_s": round(float(latency_s[~kept].max(initial=0)), 3),
    }


if __name__ == "__main__":
    typer.run(main)
