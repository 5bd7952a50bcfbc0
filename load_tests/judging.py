"""What it costs to judge a large herd with every rule on: `python -m load_tests.judging`.

It times the pipeline's own task, on a calm simulated herd whose features are not computed.
"""

import statistics
import tempfile
import time
from pathlib import Path

import typer

from herdline.alerts import due
from herdline.alerts.rule import ANIMALS
from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time
from herdline.domain.time import DAY_US, HOUR_US
from herdline.pipeline.steps.alerting import Alerting
from herdline.pipeline.steps.memory import FarmMemory
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan


def main(animals: int = 10_000, days: int = 12, calm: bool = True) -> None:
    plan = Plan(1, animals, calm=calm)
    now_us = parse_time("2026-06-15T12:00", plan.timezone)
    clock = ManualClock(now_us)
    with tempfile.TemporaryDirectory() as folder:
        pipeline = build_service(Settings.model_construct(data_dir=Path(folder)), clock).pipeline
        farm = pipeline.history.tenant("default").create_farm("large", plan.timezone, simulated=True)
        pipeline.ingest(farm, simulated.checked(simulated.herd(plan)))
        for day in range(-days, 0):
            start_us = now_us + day * DAY_US
            pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, start_us, start_us + DAY_US)))
        memory = FarmMemory(farm)

        def judge(changed_us: int) -> float:
            with farm.write() as tx:
                due.wake(tx, ANIMALS, changed_us=changed_us)
            began = time.process_time()
            Alerting(memory, pipeline.around, ANIMALS).commit()
            return time.process_time() - began

        typer.echo(f"After a start, with history to read: {judge(now_us):.2f} s of CPU")
        anew = statistics.median(judge(now_us - 5 * DAY_US) for _ in range(3))
        typer.echo(f"With each animal's usual to work out, once a day: {anew:.2f} s")
        typer.echo(f"Otherwise: {statistics.median(judge(now_us - HOUR_US) for _ in range(15)):.3f} s")


if __name__ == "__main__":
    typer.run(main)
