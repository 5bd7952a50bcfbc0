"""How many planted episodes are alerted, and how many alerts are false: `python -m load_tests.alerts`."""

import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time, show_table
from herdline.domain.time import DAY_US
from herdline.history import herds
from herdline.pipeline.alerts.replay import replay
from herdline.pipeline.alerts.usual import DAYS
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan, Trouble
from herdline.simulator.scoring import Score, score


def main(seed: int = 0, animals: int = 500, days: int = 30, start: str = "2026-06-01") -> None:
    """The farm has the history that a forecast needs before the period starts, and no trained model."""
    plan = Plan(seed, animals)
    start_us = parse_time(start, plan.timezone)
    end_us = start_us + days * DAY_US
    with tempfile.TemporaryDirectory() as folder:
        pipeline = build_service(Settings(data_dir=Path(folder))).pipeline
        farm = pipeline.history.tenant("default").create_farm("month", plan.timezone, simulated=True)
        readings = simulated.herd(plan) | simulated.sensors(plan, start_us - (DAYS + 1) * DAY_US, end_us)
        pipeline.ingest(farm, simulated.checked(readings))
        began = time.process_time()
        alerts = replay(farm, start_us, end_us)
        replay_s = time.process_time() - began
        with farm.read() as tx:
            scored = score(plan, herds.load(tx), alerts, start_us, end_us)
    report(scored, days)
    typer.echo(f"{len(alerts)} alerts. The replay took {replay_s:.0f} s of CPU.")


def report(scored: Score, days: int) -> None:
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
    typer.echo(f"{len(scored.false) / days:.2f} false alerts a day: {dict(by_rule)}.")
    typer.echo(f"{len(scored.repeated)} episodes had a second alert.")


if __name__ == "__main__":
    typer.run(main)
