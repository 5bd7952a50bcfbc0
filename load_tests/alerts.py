"""How many planted episodes are alerted, and how many alerts are false: `python -m load_tests.alerts`."""

import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import typer

from herdline.alerts import due
from herdline.alerts.replay import replay
from herdline.alerts.rule import ANIMALS
from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time, show_table
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history import marks
from herdline.history.farm_history import FarmHistory
from herdline.history.herd import herds
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan, Trouble
from herdline.simulator.scoring import Score, score

_PAST_DAYS = 21


def main(seed: int = 0, animals: int = 500, days: int = 30, start: str = "2026-06-01") -> None:
    """The farm has three weeks of history before the period starts, and no trained model."""
    plan = Plan(seed, animals)
    start_us = parse_time(start, plan.timezone)
    end_us = start_us + days * DAY_US
    clock = ManualClock(end_us)
    with tempfile.TemporaryDirectory() as folder:
        pipeline = build_service(Settings.model_construct(data_dir=Path(folder)), clock).pipeline
        farm = pipeline.history.tenant("default").create_farm("month", plan.timezone, simulated=True)
        first_us = start_us - _PAST_DAYS * DAY_US
        pipeline.ingest(
            farm, simulated.checked(simulated.herd(plan) | simulated.earlier_events(plan, first_us))
        )
        pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, first_us, end_us)))
        began = time.process_time()
        alerts = replay(farm, start_us, end_us)
        replay_s = time.process_time() - began
        with farm.read() as tx:
            scored = score(plan, herds.load(tx), alerts, start_us, end_us)
        pipeline.drain(farm)
        clock.now_us += HOUR_US
        hour = simulated.checked(simulated.sensors(plan, end_us, clock.now_us))
        began = time.process_time()
        pipeline.ingest(farm, hour)
        while _last_look_us(farm) < clock.now_us:
            pipeline.work()
        hour_s = time.process_time() - began
    report(scored, animals * days)
    typer.echo(f"{len(alerts)} alerts. The replay took {replay_s:.0f} s of CPU.")
    typer.echo(f"From the whole herd's next hour of readings to its alerts took {hour_s:.2f} s of CPU.")


def _last_look_us(farm: FarmHistory) -> int:
    with farm.read() as tx:
        return int(marks.of(tx, ANIMALS, due.FARM).published_us[0])


def report(scored: Score, animal_days: int) -> None:
    rows = []
    for trouble in (*Trouble, None):
        planted = [delay for episode, delay in scored.delays_h.items() if trouble in (episode.trouble, None)]
        alerted = [delay for delay in planted if delay is not None]
        share = f"{len(alerted) / len(planted):.1%}" if planted else ""
        rows.append(
            (trouble or "all", len(planted), len(alerted), share, f"{statistics.median(alerted or [0]):.1f}")
        )
    show_table("", ["episode", "planted", "alerted", "share", "median hours to the alert"], rows)
    by_rule = Counter(alert.signs[0].rule for alert in scored.false)
    typer.echo(
        f"{100 * len(scored.false) / animal_days:.2f} false alerts per 100 animal-days: {dict(by_rule)}."
    )
    typer.echo(f"{len(scored.repeated)} episodes had a second alert.")


if __name__ == "__main__":
    typer.run(main)
