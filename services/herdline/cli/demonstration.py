"""The demo: a simulated farm's past, then its present, second by second. The worker trains its models meanwhile."""

import threading
from collections.abc import Callable

import typer

from herdline.cli import processes
from herdline.cli.compose import build_service
from herdline.cli.terminal import progress_bars
from herdline.domain.access import Caller
from herdline.domain.predictions import Params
from herdline.domain.progress import Progress, silent
from herdline.domain.time import DAY_US, MINUTE_US, SECOND_US
from herdline.history.access import keys
from herdline.history.farm_history import FarmHistory
from herdline.history.models import model_records
from herdline.models.family import family_named
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime.settings import Settings
from herdline.simulator import episodes
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan

FARM = "demo"
_COLLARS = 12
_PAST_DAYS = 30
_IRREGULARITY = 0.4
"""Among cows as irregular as real ones the rules miss some heats and raise some false alerts, as on a real farm.
A demo should show what each alert looks like, so its cows are steadier."""
_QUICK_SETTINGS: dict[str, Params] = {
    "animal_state": {"trees": 20, "learning_rate": 0.25, "features": 20},
    "barn_climate": {"trees": 25, "learning_rate": 0.25, "features": 20},
    "intake": {"trees": 80, "learning_rate": 0.2},
}
"""Fewer, bolder trees than the defaults, so that nobody waits long to see trained models."""


def run(settings: Settings, seed: int) -> None:
    stop, service = processes.stop_signal(), build_service(settings)
    pipeline, now_s = service.pipeline, service.pipeline.history.clock() // SECOND_US
    with progress_bars() as progress:
        farm, plan = create_farm(pipeline, settings.tenant, seed, now_s, progress)
    _ask_for_quick_models(farm)
    key = keys.create(pipeline.history, Caller(settings.tenant), "demo")
    with (
        processes.embedded(service, stop) as at,
        processes.in_background("simulator", _sender(pipeline, farm, plan, now_s, stop), stop),
    ):
        cow, header = plan.animal_names[0], f"-H 'Authorization: Bearer {key}'"
        request = f'{{"farm": "{FARM}", "family": "stress", "subjects": ["{cow}"]}}'
        typer.echo(
            f"A simulated farm of {plan.animals} cows is live. One is in heat, one is about to calve, one is ill,"
            " and a barn's fans have stopped. Ctrl-C ends it.\n\n"
            f"Open this, which fills in the key, and log in (the API's reference is then at /docs):\n"
            f"  {at.http}/login#key={key}\n\n"
            f"Or try:\n  curl {header} '{at.http}/v1/farms/{FARM}/predict/behavior?subjects={cow}'\n"
            f"  grpcurl -plaintext {header} -d '{request}' {at.grpc} herdline.v1.Predictions/Predict\n\n"
            "Baselines answer, and say so, until each family's model is trained:"
        )
        _report_training(farm, stop)


def create_farm(
    pipeline: Pipeline, tenant: str, seed: int, now_s: int, progress: Progress = silent
) -> tuple[FarmHistory, Plan]:
    """The farm as the demo opens it: its past has been sent and worked through."""
    plan = episodes.with_troubles(
        Plan(seed, episodes_per_100_animal_days=0, faults_per_100_animal_days=0, irregularity=_IRREGULARITY),
        now_s * SECOND_US,
    )
    farm = pipeline.history.tenant(tenant).create_farm(FARM, plan.timezone, simulated=True)
    task, now_us = f"Simulating {_PAST_DAYS} days of {plan.animals} cows", now_s * SECOND_US
    progress(task, 0, 2)
    start_us = now_us - _PAST_DAYS * DAY_US
    pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | simulated.earlier_events(plan, start_us)))
    pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, start_us, now_us - DAY_US)))
    # The labelled recording is full of matings, so it ends too long ago to raise alerts.
    pipeline.ingest(
        farm, simulated.collar_readings(plan, _COLLARS, now_s - 7200, now_s - 6600, labelled=True)
    )
    pipeline.drain(farm, progress)
    progress(task, 1, 2)
    # Readings that follow earlier ones are answered step by step, which gives the pages a day of forecasts.
    pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, now_us - DAY_US, now_us)))
    pipeline.drain(farm, progress)
    progress(task, 2, 2)
    return farm, plan


def _ask_for_quick_models(farm: FarmHistory) -> None:
    with farm.write() as tx:
        for family, settings in _QUICK_SETTINGS.items():
            request = model_records.Request(tx.now_us, family_named(family).default, settings, 0, 0, None)
            model_records.save_request(tx, family, request)


def _sender(
    pipeline: Pipeline, farm: FarmHistory, plan: Plan, sent_s: int, stop: threading.Event
) -> Callable[[], None]:
    clock = pipeline.history.clock

    def send() -> None:
        nonlocal sent_s
        stop.wait(1 - clock() % SECOND_US / SECOND_US)
        # After a laptop's sleep it goes on from the present, as collars that were out of range would.
        now_s = clock() // SECOND_US
        if now_s > sent_s:
            pipeline.ingest(farm, simulated.collar_readings(plan, _COLLARS, max(sent_s, now_s - 60), now_s))
            tables = simulated.sensors(plan, sent_s * SECOND_US, now_s * SECOND_US, MINUTE_US)
            pipeline.ingest(farm, simulated.checked(tables))
            sent_s = now_s

    return send


def _report_training(farm: FarmHistory, stop: threading.Event) -> None:
    told: set[model_records.Run] = set()
    while not stop.wait(1):
        with farm.read() as tx:
            ended = {
                run
                for run in model_records.newest_runs(tx).values()
                if run.outcome != model_records.UNDER_WAY
            }
        for run in ended - told:
            typer.echo(f"  {run.family}: {run.outcome}")
        told = ended
