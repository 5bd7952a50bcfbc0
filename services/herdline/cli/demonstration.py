"""The demo: a simulated farm's past, then its present, second by second."""

import typer

from herdline.cli import processes
from herdline.cli.compose import build_service
from herdline.cli.terminal import progress_bars
from herdline.domain.access import Caller
from herdline.domain.time import DAY_US, MINUTE_US, SECOND_US
from herdline.history import keys
from herdline.runtime.settings import Settings
from herdline.service.models import train_model
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe

FARM = "demo"
_COLLARS = 12
_PAST_DAYS = 30


def run(settings: Settings, seed: int) -> None:
    stop, service, plan = processes.stop_signal(), build_service(settings), Plan(seed)
    pipeline, clock = service.pipeline, service.pipeline.history.clock
    farm = pipeline.history.tenant(settings.tenant).create_farm(FARM, plan.timezone, simulated=True)
    sent_s = clock() // SECOND_US
    with progress_bars() as progress:
        progress(f"Simulating {_PAST_DAYS} days of {plan.animals} cows", 0, 1)
        past = simulated.sensors(plan, sent_s * SECOND_US - _PAST_DAYS * DAY_US, sent_s * SECOND_US)
        pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | past))
        pipeline.ingest(farm, simulated.collar_readings(plan, _COLLARS, sent_s - 900, sent_s, labelled=True))
        train_model(farm, Recipe.of("behavior"), progress)
        pipeline.drain(farm, progress)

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

    key = keys.create(pipeline.history, Caller(settings.tenant), "demo")
    with processes.embedded(service, stop) as at, processes.in_background("simulator", send, stop):
        cow, header = plan.animal_names[0], f"-H 'Authorization: Bearer {key}'"
        request = f'{{"farm": "{FARM}", "family": "behavior", "subjects": ["{cow}"]}}'
        typer.echo(
            f"A simulated farm of {plan.animals} cows is live. Ctrl-C stops it.\n\n"
            f"Open {at.http}/docs, with the key {key}\n\n"
            f"curl {header} '{at.http}/v1/farms/{FARM}/predict/behavior?subjects={cow}'\n\n"
            f"grpcurl -plaintext {header} -d '{request}' {at.grpc} herdline.v1.Predictions/Predict\n"
        )
        stop.wait()
