"""What importance and lag correlations cost, on simulated herds of two sizes: `python -m load_tests.analyses`."""

import tempfile
import time
from pathlib import Path

import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import parse_time
from herdline.domain import kinds
from herdline.domain.time import DAY_US
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.models.lags import lags_of
from herdline.service.models.training import farm_data
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.importance import measure_importance
from herdline.training.recipe import Recipe
from herdline.v1.analyses_pb2 import CorrelateLagsRequest


def main(small: int = 50, large: int = 500, days: int = 21, family: str = "stress") -> None:
    for animals in (small, large):
        plan = Plan(1, animals, calm=True)
        now_us = parse_time("2026-06-15T12:00", plan.timezone)
        sent = simulated.sensors(plan, now_us - days * DAY_US, now_us)
        kept = {kind: sent[kind] for kind in (kinds.ACTIVITY, kinds.CLIMATE)}
        with tempfile.TemporaryDirectory() as folder:
            settings = Settings.model_construct(data_dir=Path(folder))
            pipeline = build_service(settings, ManualClock(now_us)).pipeline
            farm = pipeline.history.tenant("default").create_farm("herd", plan.timezone, simulated=True)
            pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | kept))
            began = time.process_time()
            lags_of(farm, CorrelateLagsRequest(), None)
            between = time.process_time()
            measure_importance(farm_data(farm), Recipe.of(family))
            typer.echo(
                f"{animals} animals: lags {between - began:.2f} s of CPU,"
                f" importance of {family} {time.process_time() - between:.1f} s"
            )


if __name__ == "__main__":
    typer.run(main)
